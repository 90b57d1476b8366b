//! Faults that are planted in the bytes of a kernel's descriptor and metadata.

use pretty_assertions::assert_eq;

use super::{Dispatch, KernelArgument, run_kernel};
use crate::emit::launch::KernelImage;
use crate::{Options, Pass, Selector};

/// It needs the ids on two axes, an implicit argument, scratch, the LDS, denormals, and a dozen registers of each kind.
const KERNEL: &str = r#"
@shared = addrspace(3) global [2 x i32] poison

define amdgpu_kernel void @k(ptr addrspace(1) %out, float %tiny) {
  call void asm sideeffect "v_mov_b32 v11, 0\0As_mov_b32 s11, 0", "~{v11},~{s11}"()
  %row = call i32 @llvm.amdgcn.workitem.id.y()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %implicit
  %slot = alloca i32, addrspace(5)
  store volatile i32 %groups, ptr addrspace(5) %slot
  %kept = load volatile i32, ptr addrspace(5) %slot
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %row
  store volatile i32 %kept, ptr addrspace(3) %own
  %two = load volatile i32, ptr addrspace(3) %own
  %twice = fadd float %tiny, %tiny
  %bits = bitcast float %twice to i32
  %result = add i32 %two, %bits
  %place = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %group, i32 %row
  store i32 %result, ptr addrspace(1) %place
  ret void
}
"#;

fn run(gpu: &str, plant: impl Fn(&mut KernelImage)) -> Result<Vec<u8>, String> {
    let selector = Selector::new(&Options { passes: Pass::all().collect(), ..Options::for_gpu(gpu) }).unwrap();
    let kernel = selector.select(&selector.read("kernel", KERNEL).unwrap()[0]).unwrap().function;
    let mut code = selector.code(&kernel, &[]).unwrap();
    plant(code.image.as_mut().unwrap());
    let mut arguments = [KernelArgument::Buffer(vec![0; 16]), KernelArgument::Scalar(vec![3, 0, 0, 0])];
    run_kernel(&code, &Dispatch::new([2, 1, 1], [1, 2, 1]), &mut arguments)?;
    let [KernelArgument::Buffer(bytes), _] = arguments else { panic!() };
    Ok(bytes)
}

fn right() -> Result<Vec<u8>, String> {
    Ok([8, 0, 0, 0].repeat(4))
}

fn clearing(bits: std::ops::Range<usize>) -> impl Fn(&mut KernelImage) {
    move |image| bits.clone().for_each(|bit| image.descriptor[bit / 8] &= !(1 << (bit % 8)))
}

fn renaming(old: &str, new: &str) -> impl Fn(&mut KernelImage) {
    move |image| {
        let at = image.metadata.windows(old.len()).position(|bytes| bytes == old.as_bytes()).unwrap();
        image.metadata[at..at + old.len()].copy_from_slice(new.as_bytes());
    }
}

#[test]
fn a_resource_that_is_not_declared_is_a_fault() {
    for (gpu, bits, cause) in [
        ("gfx900", 0..32, "0 bytes of LDS"),
        ("gfx900", 32..64, "0 bytes of scratch"),
        ("gfx900", 384..390, "4 VGPRs"),
        ("gfx900", 390..394, "8 SGPRs"),
        ("gfx900", 417..422, "user SGPRs"),
        ("gfx942", 352..358, "4 VGPRs"),
        ("gfx1100", 416..417, "0 bytes of scratch"),
        ("gfx1100", 458..459, "waves of 32 lanes"),
    ] {
        assert_eq!(run(gpu, |_| {}), right());
        let error = run(gpu, clearing(bits)).unwrap_err();
        assert!(error.contains(cause), "{gpu}: {error}");
    }
}

#[test]
fn an_input_that_is_not_asked_for_is_not_there() {
    // The denormal mode, the wave's offset in scratch, the id of the group, the second id of the item, the arguments.
    for bits in [400..402, 416..417, 423..424, 427..429, 451..452] {
        assert_ne!(run("gfx1030", clearing(bits.clone())), right(), "{bits:?}");
    }
    assert_eq!(run("gfx1030", |_| {}), right());
    assert_ne!(run("gfx1030", renaming("hidden_block_count_x", "hidden_global_offset")), right());
}
