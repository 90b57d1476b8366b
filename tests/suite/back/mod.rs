//! The passes after selection, and the code objects.

mod hazards;
mod memory_model;
mod timing;
mod waits;
mod simulator;
