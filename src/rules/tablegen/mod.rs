//! Reads the TableGen language into records. Knows nothing of the schema.

mod ast;
mod evaluate;
mod lexer;
mod names;
mod operators;
mod parser;
mod statements;
mod value;

pub use statements::read;
pub use value::{Dag, Record, RecordId, Records, Value};
