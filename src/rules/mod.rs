//! TableGen source to checked tables. `build.rs` compiles this module too, so it uses only `primitives`.

mod compile;
pub mod source;
mod tablegen;
pub mod tables;

pub use compile::compile;
