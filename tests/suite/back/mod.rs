//! The passes after selection, and the code objects.

mod allocation;
mod damaged;
mod encodings;
mod hazards;
mod intrinsics;
mod loader;
mod lowering;
mod memory_model;
mod objects;
mod scheduling;
mod simulator;
mod timing;
mod waits;
