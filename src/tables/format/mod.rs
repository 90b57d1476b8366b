//! What the tables are made of. `build.rs` compiles this module too.

mod abi;
mod bank;
mod encodings;
mod flags;
mod gpus;
mod kinds;
mod matchers;
mod objects;
mod opcodes;
pub(crate) mod packed;
mod phys;
mod predicate;
mod rules;
pub mod source;
mod span;
mod store;
mod timing;
mod ty;

pub use abi::*;
pub use bank::Bank;
pub use encodings::*;
pub use flags::Flags;
pub use gpus::*;
pub use kinds::*;
pub use matchers::*;
pub use objects::*;
pub use opcodes::*;
pub use packed::Bit;
pub use phys::{PhysReg, RegFile, SubReg};
pub use predicate::Predicate;
pub use rules::*;
pub use span::{Span, Text};
pub use store::*;
pub use timing::*;
pub use ty::{Shape, Ty};
