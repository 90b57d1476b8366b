//! Writes compiled rules as Rust. Only `build.rs` uses this module.

mod data;
mod matchers;
mod natives;
mod tree;

pub use data::{names, sources, tables};
pub use matchers::matchers;
pub use natives::natives;
