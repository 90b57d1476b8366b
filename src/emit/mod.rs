//! From final code to assembly, a relocatable object or a loadable one.
#![expect(dead_code)]

pub mod assembler;
mod descriptor;
pub mod encode;
mod kernel;
pub mod launch;
mod metadata;
mod names;
mod occupancy;
mod resources;
pub mod syntax;
mod target_id;

pub use target_id::{TargetId, check_gpu};
