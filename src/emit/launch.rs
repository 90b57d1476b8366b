//! What a runtime reads of one kernel, for the simulator to start it from.

use super::kernel::{Kernel, ModuleTraits};
use super::metadata;
use super::resources::{Member, Survey, total_usage};
use crate::mir::Function;
use crate::tables::DESCRIPTOR_BYTES;
use crate::target::Subtarget;

/// As a code object has them, but for what depends on the code's size and place.
pub struct KernelImage {
    pub descriptor: [u8; DESCRIPTOR_BYTES],
    /// The MessagePack document, with just this kernel.
    pub metadata: Vec<u8>,
}

/// The first of `functions` is the kernel, and the others are the rest of its module. All are final code.
pub fn describe_kernel(functions: &[(&Function, &Subtarget<'_>)]) -> Result<KernelImage, String> {
    let surveys: Vec<_> = functions.iter().map(|(function, target)| Survey::of(function, target)).collect();
    let members: Vec<_> = (functions.iter().zip(&surveys))
        .map(|((function, target), survey)| Member { info: &function.info, target, survey })
        .collect();
    let (member, usage) = members.first().zip(total_usage(&members)?.first().copied()).ok_or("there is no kernel")?;
    let module = &member.info.module;
    let kernel = Kernel::new(*member, usage, 0, ModuleTraits::of(module))?;
    Ok(KernelImage {
        descriptor: kernel.descriptor.bytes(),
        metadata: metadata::document(module, "", &[kernel]).to_msgpack(),
    })
}
