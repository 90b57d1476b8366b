//! From final code to assembly, a relocatable object or a loadable one.
#![expect(dead_code)]

mod descriptor;
mod kernel;
pub mod launch;
mod metadata;
mod names;
mod occupancy;
mod resources;
mod target_id;

pub use target_id::check_gpu;
