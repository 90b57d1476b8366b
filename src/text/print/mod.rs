//! Prints MIR as llc 22 does.

mod body;
mod header;
mod inst;

use std::fmt::{Display, Write};

pub use body::{CERTAIN, implied_successors};

use crate::mir::{Function, InstId, Operand};
use crate::rules::tables::Tables;

pub struct Printer<'a> {
    function: &'a Function,
    tables: &'a Tables,
    out: &'a mut String,
    /// Whether every register shows its class or bank, and not only where it is defined.
    is_standalone: bool,
}

impl<'a> Printer<'a> {
    pub fn new(function: &'a Function, tables: &'a Tables, out: &'a mut String) -> Printer<'a> {
        Printer { function, tables, out, is_standalone: false }
    }

    #[inline]
    fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    #[inline]
    fn number(&mut self, value: impl itoa::Integer) {
        self.out.push_str(itoa::Buffer::new().format(value));
    }

    fn show(&mut self, value: impl Display) {
        // Writing to a string cannot fail.
        _ = write!(self.out, "{value}");
    }

    /// Prints each item, with commas between them.
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.put(", ");
            }
            print(self, item);
        }
    }
}

pub fn inst_text(function: &Function, tables: &Tables, inst: InstId) -> String {
    let mut out: String = String::new();
    Printer::new(function, tables, &mut out).inst(inst);
    out
}

/// The instruction as llc shows it outside a function.
pub fn standalone_text(function: &Function, tables: &Tables, inst: InstId) -> String {
    let mut out: String = String::new();
    Printer { function, tables, out: &mut out, is_standalone: true }.inst(inst);
    out
}

/// The operand alone; a register without its type.
pub fn operand_text(function: &Function, tables: &Tables, operand: Operand) -> String {
    let mut out: String = String::new();
    Printer::new(function, tables, &mut out).operand(operand);
    out
}
