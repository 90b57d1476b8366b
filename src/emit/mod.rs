//! From final code to assembly, a relocatable object or a loadable one.
//!
//! `encode` and `syntax` give one function's bytes and text. `resources` and `kernel` find what each kernel needs,
//! which `descriptor` and `metadata` tell the hardware and the runtime. `layout` puts all of it in sections, and
//! `assembly`, `elf` or `link` writes those.

pub mod assembler;
mod assembly;
mod code_object;
mod descriptor;
mod elf;
pub mod encode;
mod kernel;
pub mod launch;
mod layout;
mod link;
mod metadata;
mod names;
pub mod occupancy;
mod resources;
pub mod syntax;
mod target_id;
#[cfg(test)]
mod tests;

pub use assembly::label_prefix;
pub use code_object::{CodeObject, EncodedFunction};
pub use kernel::{ArgumentInfo, KernelInfo};
pub use occupancy::OccupancyLimit;
pub use target_id::{TargetId, check_gpu};
