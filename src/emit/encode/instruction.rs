//! Puts the codes of one instruction's operands together.

use super::RelocationKind;
use super::operands::{Coded, Flaw, Row, for_each_row};
use crate::mir::{BlockId, Operand, TextId};
use crate::tables::builtin::operand;
use crate::tables::{BitRun, MAX_INSTRUCTION_DWORDS, Opcode, Span};
use crate::target::Subtarget;

/// What an instruction names but cannot hold yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference {
    /// Its distance goes into the first 16 bits.
    Block(BlockId),
    /// Its address goes into the literal.
    Symbol { name: TextId, kind: RelocationKind, addend: i64 },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Encoded {
    /// With room for a literal after any layout.
    dwords: [u32; MAX_INSTRUCTION_DWORDS + 1],
    count: usize,
    pub literal: Option<u32>,
    pub reference: Option<Reference>,
}

/// The bit of a code that says that the instruction has the operand.
const PRESENT: u64 = 1 << 32;

#[inline]
pub fn encode(target: &Subtarget<'_>, opcode: Opcode, operands: &[Operand]) -> Result<Encoded, Flaw> {
    let mut encoded = Encoded::default();
    for_each_row(target, opcode, operands, |row, operands| encoded.add_row(row, operands))?;
    if let Some(literal) = encoded.literal {
        encoded.dwords[encoded.count] = literal;
        encoded.count += 1;
    }
    Ok(encoded)
}

impl Encoded {
    pub fn dwords(&self) -> &[u32] {
        &self.dwords[..self.count]
    }

    #[inline]
    fn add_row(&mut self, row: Row<'_>, operands: &[Operand]) -> Result<(), Flaw> {
        let (tables, layout) = (row.target.tables, row.layout);
        let runs = |span: Span<BitRun>| span.of(&tables.bit_runs);
        self.dwords[0] |= layout.base[0];
        self.dwords[1] |= layout.base[1];
        self.count = layout.dwords.into();
        self.place(runs(layout.opcode), row.encoding.number.into());
        let mut absent = layout.defaulted;
        row.for_each_code(operands, |_, field, coded| {
            absent &= !(1 << field);
            self.place(runs(row.fields[field].runs), u64::from(coded.code) | PRESENT);
            self.add_literal(coded)
        })?;
        for (field, code) in row.fixed_operands() {
            absent &= !(1 << field);
            self.place(runs(row.fields[field].runs), u64::from(code) | PRESENT);
        }
        while absent != 0 {
            let field = &row.fields[absent.trailing_zeros() as usize];
            self.place(runs(field.runs), field.absent.into());
            absent &= absent - 1;
        }
        let extra = self.count - usize::from(layout.dwords);
        if extra > 0
            && let Some(field) = tables.field_of(layout, operand::EXTRA_DWORDS)
        {
            self.place(runs(row.fields[field].runs), extra as u64);
        }
        Ok(())
    }

    #[inline]
    fn place(&mut self, runs: &[BitRun], code: u64) {
        for run in runs {
            let bits = (code >> run.from) as u32 ^ if run.is_inverted.get() { u32::MAX } else { 0 };
            self.dwords[usize::from(run.dword)] |= (bits & run.mask) << run.shift;
            self.count = self.count.max(usize::from(run.dword) + 1);
        }
    }

    /// Several sources may share the literal.
    #[inline]
    fn add_literal(&mut self, coded: Coded) -> Result<(), Flaw> {
        if coded.literal.is_none() && coded.reference.is_none() {
            return Ok(());
        }
        if self.literal.is_some() && (self.literal, self.reference) != (coded.literal, coded.reference) {
            return Err(Flaw::TwoLiterals);
        }
        (self.literal, self.reference) = (coded.literal, coded.reference);
        Ok(())
    }
}
