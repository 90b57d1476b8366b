//! The passes after selection, and the code objects.

mod allocation;
mod hazards;
mod memory_model;
mod simulator;
mod timing;
mod waits;
