//! TableGen source to checked tables. `build.rs` compiles this module too, so it uses only `primitives`.

mod compile;
pub mod source;
mod tablegen;
pub mod tables;
#[cfg(test)]
mod tests;

pub use compile::compile;
