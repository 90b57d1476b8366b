//! Writes final code as assembly that `llvm-mc` turns into the same bytes as the encoder.
//!
//! A layout's syntax is a list of items, each of which spells some bits of one field. Bits that no item can spell are an
//! error, as they are in the encoder.

pub(super) mod items;
mod writer;

use std::fmt::Write;

use writer::Writer;

use super::encode::operands::{Row, for_each_row, named_register};
use super::encode::{encode_inst, explicit_operands, refusal};
use crate::engine::Refusal;
use crate::mir::{BlockId, Function, InstId, Operand};
use crate::tables::{PhysReg, RegFile};
use crate::target::Subtarget;

/// How to spell what instructions refer to.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub function: &'a Function,
    /// A block's label is this and its position.
    pub label: &'a str,
    /// Appends the name of the symbol with this key in the module.
    pub symbol: &'a dyn Fn(&str, &mut String),
}

/// Appends a line for each instruction, and one for each label.
pub fn write_body(
    function: &Function,
    target: &Subtarget<'_>,
    label: &str,
    symbol: &dyn Fn(&str, &mut String),
    out: &mut String,
) -> Result<(), Refusal> {
    let names = Names { function, label, symbol };
    let is_reentered = |entry: BlockId| function.layout.iter().any(|block| function[*block].has_successor(entry));
    for (position, &block) in function.layout.iter().enumerate() {
        if position > 0 || is_reentered(block) {
            _ = writeln!(out, "{label}{position}:");
        }
        for &inst in &function[block].insts {
            if !encode_inst(function, target, inst)?.dwords().is_empty() {
                out.push('\t');
                write_inst(names, target, inst, out)?;
                out.push('\n');
            }
        }
    }
    Ok(())
}

pub fn write_inst(names: Names<'_>, target: &Subtarget<'_>, inst: InstId, out: &mut String) -> Result<(), Refusal> {
    let (function, mut separator) = (names.function, "");
    let write_row = |row: Row<'_>, operands: &[Operand]| {
        out.push_str(std::mem::replace(&mut separator, " :: "));
        Writer::new(row, operands, names, out)?.write()
    };
    for_each_row(target, function[inst].opcode, explicit_operands(function, inst), write_row)
        .map_err(|flaw| refusal(function, target, inst, flaw))
}

pub fn write_register(target: &Subtarget<'_>, reg: PhysReg, out: &mut String) {
    let file = match reg.file {
        RegFile::Sgpr => "s",
        RegFile::Vgpr => "v",
        RegFile::Agpr => "a",
        RegFile::Ttmp => "ttmp",
        RegFile::Named => {
            return match named_register(target, reg) {
                Some(row) => out.push_str(target.tables.name(row.assembly)),
                None => _ = reg.write_name(out),
            };
        }
    };
    out.push_str(file);
    let first = reg.index();
    match reg.bits() {
        16 if reg.is_per_lane() => _ = write!(out, "{first}.{}", if reg.start.is_multiple_of(2) { 'l' } else { 'h' }),
        ..=32 => out.push_str(itoa::Buffer::new().format(first)),
        bits => _ = write!(out, "[{first}:{}]", first + bits / 32 - 1),
    }
}
