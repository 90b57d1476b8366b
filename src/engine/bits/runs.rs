//! Finds where the bits of a value come from.
//!
//! Truncations, extensions, casts, merges and unmerges only move bits. Looking through them lets them cancel as
//! they are made, and those that nothing needs then die.

use smallvec::SmallVec;

use crate::engine::Site;
use crate::mir::{InstId, Operand, RegInfo, VReg};
use crate::tables::Opcode;
use crate::tables::Ty;
use crate::tables::builtin::op;

/// Bounds the search, so that a long chain of casts costs a constant for each user.
const REACH: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Undefined,
    Zeros,
    /// A register, from this bit on. Bits past its end are undefined.
    Bits(VReg, u32),
}

/// Neighbouring bits with one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub content: Content,
    pub bits: u32,
}

pub type Runs = SmallVec<[Run; 8]>;

impl Content {
    fn skip(self, bits: u32) -> Content {
        if let Content::Bits(reg, offset) = self { Content::Bits(reg, offset.saturating_add(bits)) } else { self }
    }
}

impl Run {
    pub fn of(reg: VReg, offset: u32, bits: u32) -> Run {
        Run { content: Content::Bits(reg, offset), bits }
    }

    pub fn undefined(bits: u32) -> Run {
        Run { content: Content::Undefined, bits }
    }

    /// The three operands that stand for the run in a `PIECES`.
    pub(super) fn operands(self) -> [Operand; 3] {
        match self.content {
            Content::Bits(reg, offset) => [reg.into(), offset.into(), self.bits.into()],
            other => [(other == Content::Zeros).into(), 0.into(), self.bits.into()],
        }
    }

    fn from_operands([source, offset, bits]: &[Operand; 3]) -> Run {
        let number = |operand: &Operand| -> u32 { operand.int().unwrap_or_default() as u32 };
        let content: Content = match source.reg() {
            Some(reg) => Content::Bits(reg, number(offset)),
            None if number(source) == 1 => Content::Zeros,
            None => Content::Undefined,
        };
        Run { content, bits: number(bits) }
    }
}

/// The `bits` from `offset` on of what the runs make when laid end to end.
pub(super) fn window(runs: impl IntoIterator<Item = Run>, offset: u32, bits: u32) -> Runs {
    let (mut found, mut start): (Runs, u32) = (Runs::new(), 0);
    for run in runs {
        let (from, to): (u32, u32) = (start.max(offset), (start + run.bits).min(offset + bits));
        if from < to {
            found.push(Run { content: run.content.skip(from - start), bits: to - from });
        }
        start += run.bits;
        if start >= offset + bits {
            break;
        }
    }
    found
}

/// Whether the instruction only lays its inputs end to end.
pub fn joins(opcode: Opcode) -> bool {
    matches!(
        opcode,
        op::PIECES | op::G_MERGE_VALUES | op::G_BUILD_VECTOR | op::G_BUILD_VECTOR_TRUNC | op::G_CONCAT_VECTORS
    )
}

impl Site<'_> {
    pub fn all_of(&self, reg: VReg) -> Run {
        Run::of(reg, 0, self.ty(reg).bits())
    }

    /// The run without what lies past the end of its register.
    pub(super) fn clipped(&self, run: Run) -> Run {
        let Content::Bits(reg, offset) = run.content else { return run };
        match self.ty(reg).bits().saturating_sub(offset) {
            0 => Run::undefined(run.bits),
            left => Run::of(self.f.resolve(reg), offset, run.bits.min(left)),
        }
    }

    /// Some bits of the result of an instruction that lays its inputs end to end.
    pub fn joined_by(&self, def: InstId, offset: u32, bits: u32) -> Option<Runs> {
        let inputs: &[Operand] = self.f.inputs(def);
        match self.f[def].opcode {
            op::PIECES => Some(window(inputs.as_chunks::<3>().0.iter().map(Run::from_operands), offset, bits)),
            opcode if joins(opcode) => {
                let stride: u32 = self.ty(self.result(def, 0)?).bits() / inputs.len() as u32;
                let parts = inputs.iter().skip((offset / stride) as usize).filter_map(|input| input.reg());
                Some(window(parts.map(|part| Run::of(part, 0, stride)), offset % stride, bits))
            }
            _ => None,
        }
    }

    /// The same bits one instruction earlier, if that only moved them and took them all from one place.
    fn earlier(&self, run: Run) -> Option<Run> {
        let Content::Bits(reg, offset) = run.content else { return None };
        let RegInfo { def, def_opcode, ty: have, .. } = self.f[reg];
        let input_bits = || -> Option<u32> { Some(self.ty(self.input(def, 0)?).bits()) };
        let in_input = || -> Option<Run> { Some(Run::of(self.input(def, 0)?, offset, run.bits)) };
        let found: Run = match def_opcode {
            op::G_IMPLICIT_DEF => return Some(Run::undefined(run.bits)),
            op::COPY if self.source(reg) != reg => in_input()?,
            op::G_BITCAST => in_input()?,
            op::G_PTRTOINT | op::G_INTTOPTR if input_bits()? == have.bits() => in_input()?,
            op::G_TRUNC | op::G_ANYEXT if have.is_scalar() => in_input()?,
            op::G_ZEXT | op::G_SEXT if have.is_scalar() && offset + run.bits <= input_bits()? => in_input()?,
            op::G_ZEXT if have.is_scalar() && offset >= input_bits()? => Run { content: Content::Zeros, ..run },
            _ if !joins(def_opcode) => return None,
            _ => match self.joined_by(def, offset, run.bits)?[..] {
                [] => Run::undefined(run.bits),
                [only] => only,
                _ => return None,
            },
        };
        self.may_fold(def).then(|| self.clipped(found))
    }

    /// Each place that holds the run, back to the first. Later ones may be shorter: the rest is undefined.
    pub(super) fn trail(&self, run: Run) -> impl Iterator<Item = Run> {
        std::iter::successors(Some(self.clipped(run)), |run| self.earlier(*run)).take(REACH)
    }

    pub(super) fn traced(&self, run: Run) -> Run {
        self.trail(run).last().unwrap_or(run)
    }

    fn position_among_results(&self, def: InstId, reg: VReg) -> Option<usize> {
        let results: &[Operand] = self.f.results(def);
        // Results are mostly numbered in a row, and there may be thousands.
        let likely: usize = reg.index().wrapping_sub(results.first()?.reg()?.index());
        let is_at = |index: &usize| -> bool { results.get(*index).is_some_and(|result| result.reg() == Some(reg)) };
        [likely].into_iter().chain(0..results.len()).find(is_at)
    }

    /// Where a traced run lies in the value that it was cut from, by unmerges and shifts.
    fn origin(&self, run: Run) -> Run {
        let uncut = |run: &Run| -> Option<Run> {
            let Content::Bits(reg, offset) = run.content else { return None };
            let (def, width): (InstId, u32) = (self.f.def_of(reg)?, self.ty(reg).bits());
            let skipped: u32 = match self.f[def].opcode {
                op::G_UNMERGE_VALUES => self.position_among_results(def, reg)? as u32 * width,
                op::G_LSHR if self.ty(reg) == Ty::S32 => u32::try_from(self.constant_of(self.input(def, 1)?)?)
                    .ok()
                    .filter(|by| by.saturating_add(offset + run.bits) <= width)?,
                _ => return None,
            };
            let found = self.traced(Run::of(self.input(def, 0)?, skipped + offset, run.bits));
            (found.bits == run.bits && self.may_fold(def)).then_some(found)
        };
        std::iter::successors(Some(run), uncut).take(4).last().unwrap_or(run)
    }

    /// The same bits without `PIECES` or an undefined end, and with neighbours from one value as one run.
    pub(super) fn simplified(&self, runs: &[Run]) -> Runs {
        let (mut simple, mut last): (Runs, Option<Run>) = (Runs::new(), None);
        let mut pending: Runs = runs.iter().rev().copied().filter(|run| run.bits > 0).collect();
        while let Some(run) = pending.pop() {
            let traced = self.traced(run);
            if traced.bits < run.bits {
                pending.push(Run::undefined(run.bits - traced.bits));
            }
            if let Some(parts) = self.deferred(traced) {
                let missing: u32 = traced.bits - parts.iter().map(|part| part.bits).sum::<u32>();
                pending.extend((missing > 0).then(|| Run::undefined(missing)));
                pending.extend(parts.into_iter().rev());
                continue;
            }
            let origin = self.origin(traced);
            if let (Some(before), Some(slot)) = (last.as_mut(), simple.last_mut())
                && before.content.skip(before.bits) == origin.content
            {
                before.bits += origin.bits;
                *slot = *before;
                continue;
            }
            // A register that the caller had may well be of the type that it will need.
            let is_kept =
                matches!(traced.content, Content::Bits(..)) && traced.bits == run.bits && self.deferred(run).is_none();
            simple.push(if is_kept { self.clipped(run) } else { traced });
            last = Some(origin);
        }
        if simple.last().is_some_and(|run| run.content == Content::Undefined) {
            simple.pop();
        }
        simple
    }

    fn deferred(&self, run: Run) -> Option<Runs> {
        let Content::Bits(reg, offset) = run.content else { return None };
        let def = self.f.def_of(self.f.resolve(reg)).filter(|def| self.f[*def].opcode == op::PIECES)?;
        self.joined_by(def, offset, run.bits)
    }

    /// The value of a constant run of up to 64 bits, zero-extended. Undefined bits count as zeros.
    pub(super) fn known_value(&self, run: Run) -> Option<u64> {
        let traced = Some(self.traced(run)).filter(|traced| traced.bits <= 64)?;
        let Content::Bits(reg, offset) = traced.content else { return Some(0) };
        let value: i64 = self.constant_operand(reg)?.int()?;
        Some(value.unbounded_shr(offset) as u64 & !u64::MAX.unbounded_shl(traced.bits))
    }
}
