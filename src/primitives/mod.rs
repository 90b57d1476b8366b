//! The small values that both the rule compiler and the IR speak in.

mod bank;
mod phys;
mod predicate;
mod ty;

pub use bank::Bank;
pub use phys::{PhysReg, RegFile, SubReg};
pub use predicate::Predicate;
pub use ty::{Shape, Ty};
