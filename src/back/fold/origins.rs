//! Where each dword of a register comes from, through copies, sequences and moves of constants.

use std::ops::Range;

use crate::back::values::bits_of;
use crate::mir::{Flags, Function, InstId, Operand, VReg};
use crate::tables::builtin::{op, property};
use crate::tables::{SubReg, Tables};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dword {
    pub reg: VReg,
    pub index: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Unknown,
    Undefined,
    Constant(i32),
}

#[derive(Clone, Copy, Debug)]
pub struct Trace {
    /// The first register that holds it, of those in this one's file.
    pub in_file: Dword,
    /// What was copied into this file, if it comes from another.
    pub outside: Option<Dword>,
    pub content: Content,
}

impl Trace {
    fn own(reg: VReg, index: u32, content: Content) -> Trace {
        Trace { in_file: Dword { reg, index: index as u8 }, outside: None, content }
    }
}

pub struct Origins {
    /// By register: its run of `traces`, which is empty if an instruction computes it.
    runs: Vec<Range<u32>>,
    traces: Vec<Trace>,
}

impl Origins {
    pub fn new(function: &Function) -> Origins {
        Origins { runs: vec![0..0; function.regs.len()], traces: Vec::with_capacity(function.insts.len()) }
    }

    /// Empty if nothing is known. A 16-bit register has one trace, whose low half counts; a high half has none.
    #[inline]
    pub fn of(&self, reg: VReg, part: SubReg) -> &[Trace] {
        let Some(run) = self.runs.get(reg.index()).filter(|run| !run.is_empty()) else { return &[] };
        let all = &self.traces[run.start as usize..run.end as usize];
        let first = (part.offset() / 32) as usize;
        match part.bits() {
            0 => all,
            _ if !part.offset().is_multiple_of(32) => &[],
            bits => all.get(first..first + bits.div_ceil(32) as usize).unwrap_or_default(),
        }
    }

    /// Notes the result of an instruction that only moves bits.
    #[inline]
    pub fn record(&mut self, function: &Function, tables: &Tables, inst: InstId) {
        let opcode = function[inst].opcode;
        let moves_bits = matches!(opcode, op::COPY | op::REG_SEQUENCE | op::INSERT_SUBREG | op::IMPLICIT_DEF);
        if (moves_bits || tables.is(opcode, property::PLAIN_MOVE))
            && !function[inst].flags.contains(Flags::WHOLE_WAVE)
            && let Some(result) = function.results(inst).first().and_then(|result| result.whole_reg())
        {
            let start = self.traces.len();
            let dwords = bits_of(function, tables, result, SubReg::WHOLE).div_ceil(32);
            self.traces.extend((0..dwords).map(|index| Trace::own(result, index, Content::Undefined)));
            if self.trace(function, tables, inst, result, start).is_some() {
                self.runs.resize(self.runs.len().max(result.index() + 1), 0..0);
                self.runs[result.index()] = start as u32..self.traces.len() as u32;
            } else {
                self.traces.truncate(start);
            }
        }
    }

    /// Fills the traces from `start` on.
    fn trace(&mut self, function: &Function, tables: &Tables, inst: InstId, result: VReg, start: usize) -> Option<()> {
        let mut copy = |from: Operand, to: SubReg| self.copy(function, tables, from, result, start, to);
        match (function[inst].opcode, function.inputs(inst)) {
            (op::IMPLICIT_DEF, _) => Some(()),
            // One that reads `exec` keeps each lane's value from the last iteration that the lane took part in.
            (op::COPY, &[from]) if function[inst].implicits == 0 => copy(from, SubReg::WHOLE),
            (op::INSERT_SUBREG, &[whole, from, Operand::Part(to)]) => copy(whole, SubReg::WHOLE).and(copy(from, to)),
            (op::REG_SEQUENCE, pairs) => pairs.chunks(2).try_for_each(|pair| match *pair {
                [from, Operand::Part(to)] => copy(from, to),
                _ => None,
            }),
            (_, &[Operand::Imm(value)] | &[Operand::Imm(0), Operand::Imm(value), Operand::Imm(0)]) => {
                for (trace, shift) in self.traces[start..].iter_mut().zip([0, 32]) {
                    trace.content = Content::Constant((value >> shift) as i32);
                }
                Some(())
            }
            _ => None,
        }
    }

    fn copy(
        &mut self,
        function: &Function,
        tables: &Tables,
        from: Operand,
        result: VReg,
        start: usize,
        to: SubReg,
    ) -> Option<()> {
        let Operand::Reg { reg, part, .. } = from else { return None };
        let (from_bits, to_bits) = (bits_of(function, tables, reg, part), bits_of(function, tables, result, to));
        let is_whole_wave = function.def_of(reg).is_some_and(|def| function[def].flags.contains(Flags::WHOLE_WAVE));
        let joins_halves = !to.is_whole() && !to_bits.is_multiple_of(32);
        if joins_halves || is_whole_wave || from_bits < to_bits || !part.offset().is_multiple_of(32) {
            return None;
        }
        let (bank, known) = (function[result].bank, self.runs.get(reg.index()).cloned().unwrap_or_default());
        for step in 0..to_bits.div_ceil(32) {
            let (source, target) = (part.offset() / 32 + step, to.offset() / 32 + step);
            let plain = Trace::own(reg, source, Content::Unknown);
            let at = known.start + source;
            let mut trace = if at < known.end { self.traces[at as usize] } else { plain };
            let own = Dword { reg: result, index: target as u8 };
            if function[reg].bank != bank {
                let returned = trace.outside.filter(|outside| function[outside.reg].bank == bank);
                (trace.in_file, trace.outside) = (returned.unwrap_or(own), Some(plain.in_file));
            }
            // A dword cannot stand for a 16-bit register.
            if to_bits < 32 {
                trace.in_file = own;
            }
            *self.traces.get_mut(start + target as usize)? = trace;
        }
        Some(())
    }
}

/// The run of one register that these dwords are, in order.
#[inline]
pub fn run_of(
    function: &Function,
    tables: &Tables,
    mut dwords: impl ExactSizeIterator<Item = Option<Dword>>,
) -> Option<Operand> {
    let bits = dwords.len() as u32 * 32;
    let first = dwords.next()??;
    if !dwords.zip(first.index + 1..).all(|(dword, index)| dword == Some(Dword { index, ..first })) {
        return None;
    }
    let is_whole = bits_of(function, tables, first.reg, SubReg::WHOLE) <= bits;
    let part = if is_whole { SubReg::WHOLE } else { SubReg::dwords(u32::from(first.index) * 32, bits) };
    Some(Operand::part_of(first.reg, part))
}

/// The number that one dword or two make, sign-extended. Any bits serve for what is undefined, unless all is.
pub fn constant_of(traces: &[Trace]) -> Option<i64> {
    use Content::{Constant, Undefined};
    match (traces.first()?.content, traces.get(1).map(|high| high.content), traces.len()) {
        (Constant(low), None | Some(Undefined), ..=2) => Some(low.into()),
        (Constant(low), Some(Constant(high)), 2) => Some(i64::from(high) << 32 | i64::from(low as u32)),
        _ => None,
    }
}
