//! The register allocator, under constraints that selection alone seldom makes. The allocation checker is the judge.

use std::fmt::Write;

use pretty_assertions::assert_eq;
use wavesel::Pass;

use crate::random::{Random, cases};
use crate::support::{Ran, assert_contains, selector_with, wavesel};

/// A kernel of empty inline assembly, which asks for tuples, ties, early clobbers and fixed registers in any file.
struct Kernel {
    random: Random,
    text: String,
    names: usize,
    /// The constraint letter of each variable.
    variables: Vec<char>,
    files: &'static [char],
}

impl Kernel {
    fn value(&mut self, instruction: &str) -> String {
        self.names += 1;
        writeln!(self.text, "  %v{} = {instruction}", self.names).unwrap();
        format!("%v{}", self.names)
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "  {line}").unwrap();
    }

    /// Only a scalar goes into a scalar variable or operand.
    fn variable(&mut self, is_scalar: bool) -> usize {
        let fitting = (0..self.variables.len()).filter(|index| (self.variables[*index] == 's') == is_scalar);
        self.random.pick(&fitting.collect::<Vec<_>>())
    }

    fn scalar(&mut self, file: char) -> String {
        let is_scalar = file == 's' || self.random.below(8) == 0;
        let variable = self.variable(is_scalar);
        match self.random.below(12) {
            0 => (self.random.below(3) * 1000).to_string(),
            _ => self.value(&format!("load i32, ptr addrspace(5) %x{variable}")),
        }
    }

    fn tuple(&mut self, file: char, width: usize) -> String {
        let mut tuple = "poison".to_owned();
        for index in 0..width {
            let element = self.scalar(file);
            if index == 0 || self.random.below(10) > 0 {
                tuple = self.value(&format!("insertelement <{width} x i32> {tuple}, i32 {element}, i32 {index}"));
            }
        }
        format!("<{width} x i32> {tuple}")
    }

    fn assembly(&mut self, is_divergent: bool) {
        let file = self.random.pick(&self.files[usize::from(is_divergent)..]);
        let width = self.random.pick(&[1, 1, 2, 2, 3, 4]);
        let mut constraints = vec![format!("={}{file}", self.random.pick(&["", "", "&"]))];
        let mut inputs = Vec::new();
        if self.random.below(3) == 0 {
            constraints.push("0".to_owned());
            inputs.push(self.tuple(file, width));
        }
        for _ in 0..self.random.below(3) {
            let (file, width) = (self.random.pick(self.files), self.random.pick(&[1, 2, 4]));
            constraints.push(file.to_string());
            inputs.push(self.tuple(file, width));
        }
        match self.random.below(16) {
            0 => constraints.push("~{v3},~{s8},~{vcc}".to_owned()),
            1 => {
                constraints.push("{v2}".to_owned());
                inputs.push(self.tuple('v', 1));
            }
            _ => {}
        }
        let (constraints, inputs) = (constraints.join(","), inputs.join(", "));
        let result = self.value(&format!("call <{width} x i32> asm sideeffect \"\", \"{constraints}\"({inputs})"));
        for index in 0..width {
            let element = self.value(&format!("extractelement <{width} x i32> {result}, i32 {index}"));
            let variable = self.variable(file == 's');
            self.line(&format!("store i32 {element}, ptr addrspace(5) %x{variable}"));
        }
    }

    /// Makes cycles among the phis.
    fn exchange(&mut self, is_scalar: bool) {
        let pair = [self.variable(is_scalar), self.variable(is_scalar)];
        let [a, b] = pair.map(|variable| self.value(&format!("load i32, ptr addrspace(5) %x{variable}")));
        self.line(&format!(
            "store i32 {b}, ptr addrspace(5) %x{}\n  store i32 {a}, ptr addrspace(5) %x{}",
            pair[0], pair[1]
        ));
    }

    fn branch(&mut self, is_divergent: bool, targets: [String; 2]) {
        let file = if is_divergent { 'v' } else { 's' };
        let value = self.value(&format!("call i32 asm sideeffect \"\", \"={file}\"()"));
        let condition = self.value(&format!("icmp eq i32 {value}, 0"));
        self.line(&format!("br i1 {condition}, label %{}, label %{}", targets[0], targets[1]));
    }

    fn statements(&mut self, depth: usize, is_divergent: bool) {
        for _ in 0..=self.random.below(4) {
            self.names += 1;
            let (name, diverges) = (self.names, self.random.below(2) == 0);
            match self.random.below(if depth < 3 { 9 } else { 6 }) {
                0..=3 => self.assembly(is_divergent),
                4 => self.exchange(false),
                5 => self.exchange(!is_divergent),
                6 => {
                    self.line(&format!("br label %loop{name}\nloop{name}:"));
                    self.statements(depth + 1, is_divergent || diverges);
                    self.branch(diverges, [format!("loop{name}"), format!("end{name}")]);
                    self.line(&format!("end{name}:"));
                }
                arms => {
                    self.branch(
                        diverges,
                        [format!("arm7.{name}"), format!("{}{name}", if arms == 8 { "arm8." } else { "end" })],
                    );
                    for arm in 7..=arms {
                        self.line(&format!("arm{arm}.{name}:"));
                        self.statements(depth + 1, is_divergent || diverges);
                        self.line(&format!("br label %end{name}"));
                    }
                    self.line(&format!("end{name}:"));
                }
            }
        }
    }

    fn generate(seed: u64, files: &'static [char]) -> String {
        let mut random = Random(seed);
        let variables = (0..random.pick(&[6, 24, 60])).map(|index| files[index % files.len()]).collect();
        let vgprs = random.pick(&[20, 24, 64]);
        let mut kernel = Kernel { random, text: String::new(), names: 0, variables, files };
        for (variable, file) in kernel.variables.clone().into_iter().enumerate() {
            let first = kernel.value(&format!("call i32 asm sideeffect \"\", \"={file}\"()"));
            kernel.line(&format!(
                "%x{variable} = alloca i32, addrspace(5)\n  store i32 {first}, ptr addrspace(5) %x{variable}"
            ));
        }
        (0..3).for_each(|_| kernel.statements(0, false));
        for (variable, file) in kernel.variables.clone().into_iter().enumerate() {
            let last = kernel.value(&format!("load i32, ptr addrspace(5) %x{variable}"));
            kernel.line(&format!("call void asm sideeffect \"\", \"{file}\"(i32 {last})"));
        }
        let attributes = format!("\"amdgpu-num-vgpr\"=\"{vgprs}\" \"amdgpu-num-sgpr\"=\"28\"");
        format!("define amdgpu_kernel void @k() {attributes} {{\n{}  ret void\n}}\n", kernel.text)
    }
}

#[test]
fn any_constraints_are_met_under_any_control_flow() {
    let mut seen = String::new();
    for (first, gpu) in (0..).zip(["gfx908", "gfx942", "gfx1100"]) {
        let selector = selector_with(gpu, |options| options.passes = Pass::all().collect());
        let files: &[char] = if gpu == "gfx1100" { &['s', 'v'] } else { &['s', 'v', 'a'] };
        for seed in (first..cases(45)).step_by(3) {
            let kernel = Kernel::generate(seed, files);
            let output =
                selector.process("k.ll", &kernel).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{kernel}"));
            assert_eq!(output.remarks, [], "seed {seed}:\n{kernel}");
            seen += &output.text;
        }
    }
    for path in ["V_SWAP_B32", "V_WRITELANE_B32", "V_ACCVGPR_MOV_B32", "SCRATCH_STORE_DWORD", "BUFFER_STORE_DWORD"] {
        assert!(seen.contains(path), "no kernel needs {path}");
    }
}

#[test]
fn a_frozen_value_is_the_same_in_each_use() {
    let kernel = "define amdgpu_kernel void @k(ptr addrspace(1) %out) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %half = insertelement <2 x i32> poison, i32 %id, i32 0
      %frozen = freeze <2 x i32> %half
      store volatile <2 x i32> %frozen, ptr addrspace(1) %out
      %high = extractelement <2 x i32> %frozen, i32 1
      call void asm sideeffect \"v_nop\", \"\"()
      store volatile i32 %high, ptr addrspace(1) %out
      ret void
    }";
    let code = wavesel(&["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-stop-after=lower-copies"], kernel).out;
    let stored = |opcode: &str| code.split(opcode).nth(1).unwrap().split(", ").nth(1).unwrap();
    let (pair, high) = (stored("GLOBAL_STORE_DWORDX2_SADDR "), stored("GLOBAL_STORE_DWORD_SADDR "));
    assert_eq!(pair.rsplit('_').next(), high.strip_prefix('$'), "{code}");
}

#[test]
fn remarks_tell_where_the_pressure_peaks_and_what_is_spilled() {
    let kernel = "define amdgpu_kernel void @k() \"amdgpu-num-vgpr\"=\"12\" {
      %early = call <8 x i32> asm sideeffect \"\", \"=v\"()
      %late = call <8 x i32> asm sideeffect \"\", \"=v\"()
      call void asm sideeffect \"\", \"v\"(<8 x i32> %late)
      call void asm sideeffect \"\", \"v\"(<8 x i32> %early)
      ret void
    }";
    let flags =
        ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-stop-after=regalloc", "-pass-remarks-analysis=regalloc"];
    let remarks = wavesel(&flags, kernel).err;
    assert_contains(&remarks, "the pressure peaks here, at 16 VGPRs: 8 from line 2, 8 from line 3");
    assert_contains(
        &remarks,
        "spills 4 VGPRs to scratch: on line 3 the function's 12 VGPRs do not suffice, and this value is not needed until line 5",
    );
}

fn allocate(block: &str) -> Ran {
    wavesel(
        &["-mcpu=gfx1030", "-run-pass=regalloc", "-verify-machineinstrs"],
        &format!("name: f\nbody: |\n  bb.0:{block}"),
    )
}

#[test]
fn an_indexed_move_counts_from_its_own_tuple() {
    let code = "
    %0:vreg_96 = COPY $vgpr0_vgpr1_vgpr2
    %1:vreg_96 = REG_SEQUENCE %0.sub0, %subreg.sub0, %0.sub0, %subreg.sub1, %0.sub0, %subreg.sub2
    $m0 = COPY $sgpr4
    %2:vgpr_32 = V_MOVRELS_B32_e32 %1.sub0, implicit $m0, implicit $exec, implicit %1
    $vgpr0_vgpr1_vgpr2 = COPY %0
    $vgpr3 = COPY %2
    SI_RETURN implicit $vgpr0_vgpr1_vgpr2, implicit $vgpr3
";
    let ran = allocate(code);
    assert_eq!((ran.status, ran.err.as_str()), (Some(0), ""));
}

#[test]
fn the_undefined_half_of_a_pair_avoids_a_register_that_is_being_loaded() {
    let code = "
    %0:vgpr_32 = COPY $vgpr0
    %1:vreg_64 = COPY $vgpr2_vgpr3
    %2:vgpr_32 = GLOBAL_LOAD_DWORD %1, 0, 0, implicit $exec
    %3:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, undef %9:vgpr_32, %subreg.sub1
    %4:vreg_64 = V_LSHLREV_B64_e64 32, %3, implicit $exec
    GLOBAL_STORE_DWORD %4, %2, 0, 0, implicit $exec
    SI_RETURN
";
    let allocated = allocate(code).out;
    assert_contains(&allocated, "$vgpr1 = GLOBAL_LOAD_DWORD");
    assert_contains(&allocated, "V_LSHLREV_B64_e64 32, $vgpr2_vgpr3");
}
