//! The tables as they apply to one GPU and one function.

pub mod abi;
mod budget;
mod choice;
mod encodings;
mod inline;
mod sets;
mod subtarget;

pub use budget::Budget;
pub use choice::{TargetChoice, UnknownGpu};
pub use subtarget::{Conditions, Subtarget};
