//! Numbers the dwords of selected SSA code.
//!
//! Copies and sequences only rename bits, so their results get the numbers of their inputs. What is left are the dwords
//! that real instructions compute, and the moves between register files and between halves.

use smallvec::SmallVec;

use crate::analysis::{Cfg, Rank};
use crate::engine::Refusal;
use crate::mir::{Flags, Function, InstId, Operand, RegFlags, VReg};
use crate::tables::builtin::op;
use crate::tables::{Bank, Span, SubReg, Tables};

/// One dword, from its definition on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Value(pub u32);

impl Value {
    /// Any register serves for it.
    pub const UNDEFINED: Value = Value(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_defined(self) -> bool {
        self != Value::UNDEFINED
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum File {
    #[default]
    Sgpr,
    Vgpr,
    Agpr,
    /// VGPRs whose inactive lanes matter.
    WholeWave,
}

impl File {
    pub const COUNT: usize = 4;
}

/// A value, or for a 16-bit operand the half of it that is meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dword {
    pub value: Value,
    pub is_high: bool,
}

impl From<Value> for Dword {
    fn from(value: Value) -> Dword {
        Dword { value, is_high: false }
    }
}

pub type Dwords = SmallVec<[Dword; 8]>;

#[derive(Clone, Copy, Debug, Default)]
pub struct ValueInfo {
    pub file: File,
    pub block: Rank,
    pub constant: Option<i32>,
}

/// What a copy or a sequence cannot do by renaming.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub site: InstId,
    pub to: Dword,
    pub from: Dword,
    /// If only a half moves, the value that supplies the other half.
    pub keeps: Option<Value>,
}

#[derive(Debug, Default)]
pub struct Values {
    pub info: Vec<ValueInfo>,
    /// In the order of their instructions in `Cfg::order`.
    pub moves: Vec<Move>,
    /// By register. Empty if nothing defines it.
    runs: Vec<Span<Dword>>,
    dwords: Vec<Dword>,
    /// For new values and moves.
    pub block: Rank,
    pub site: InstId,
}

/// Whether an instruction only renames bits, or else gives undefined ones.
pub fn is_transparent(function: &Function, inst: InstId) -> bool {
    match function[inst].opcode {
        op::COPY => function.all_operands(inst).iter().take(2).all(|operand| operand.reg().is_some()),
        op::IMPLICIT_DEF => function.results(inst).iter().all(|result| result.reg().is_some()),
        opcode => matches!(opcode, op::REG_SEQUENCE | op::INSERT_SUBREG),
    }
}

/// The width of a virtual register operand.
pub fn bits_of(function: &Function, tables: &Tables, reg: VReg, part: SubReg) -> u32 {
    if part.is_whole() { tables[function[reg].class].bits.into() } else { part.bits() }
}

/// The file of a register that `inst` defines. A class that allows VGPRs and AGPRs gets VGPRs.
pub fn file_of(function: &Function, tables: &Tables, inst: InstId, reg: VReg) -> File {
    let (banks, inst) = (tables[function[reg].class].banks, &function[inst]);
    match banks & Bank::Vgpr.bit() != 0 {
        true if inst.flags.contains(Flags::WHOLE_WAVE) || inst.opcode == op::V_WRITELANE_B32 => File::WholeWave,
        true => File::Vgpr,
        false if banks & Bank::Agpr.bit() != 0 => File::Agpr,
        false => File::Sgpr,
    }
}

impl Values {
    /// Leaves out unreachable blocks.
    pub fn new(function: &Function, tables: &Tables, cfg: &Cfg) -> Result<Values, Refusal> {
        let mut values = Values { runs: vec![Span::default(); function.regs.len()], ..Values::default() };
        values.info.reserve(function.insts.len());
        values.info.push(ValueInfo::default());
        values.dwords.reserve(2 * function.insts.len());
        for (rank, block) in (0..cfg.reachable).zip(&cfg.order) {
            for &inst in &function[*block].insts {
                (values.block, values.site) = (rank, inst);
                for operand in function.all_operands(inst) {
                    if let Operand::Reg { reg, part, flags, .. } = *operand
                        && flags.contains(RegFlags::DEF)
                    {
                        values.define(function, tables, reg, part)?;
                    }
                }
            }
        }
        Ok(values)
    }

    fn define(&mut self, function: &Function, tables: &Tables, reg: VReg, part: SubReg) -> Result<(), Refusal> {
        let (inst, bits) = (self.site, bits_of(function, tables, reg, SubReg::WHOLE));
        if bits < 16 || !part.is_whole() {
            return Err(Refusal::at(inst, "the allocator takes only whole results, each with a class of registers"));
        }
        let (file, first) = (file_of(function, tables, inst, reg), self.dwords.len());
        if is_transparent(function, inst) {
            let dwords = self.renamed(function, bits, file)?;
            self.dwords.extend_from_slice(&dwords);
        } else {
            let constant = match (function[inst].opcode, function.inputs(inst)) {
                (op::S_MOV_B32 | op::V_MOV_B32_E32, [Operand::Imm(number)]) => Some(*number as i32),
                _ => None,
            };
            for _ in 0..bits.div_ceil(32) {
                let value = self.add(file);
                self.info[value.index()].constant = constant;
                self.dwords.push(value.into());
            }
        }
        self.runs[reg.index()] = Span::since(first, &self.dwords);
        Ok(())
    }

    /// The result of the transparent instruction at `site`.
    fn renamed(&mut self, function: &Function, bits: u32, file: File) -> Result<Dwords, Refusal> {
        let mut result: Dwords = smallvec::smallvec![Dword::default(); bits.div_ceil(32) as usize];
        let (whole, parts) = match (function[self.site].opcode, function.inputs(self.site)) {
            (op::REG_SEQUENCE, parts) => (None, parts),
            (_, inputs) => inputs.split_first().map_or((None, inputs), |(whole, parts)| (Some(whole), parts)),
        };
        if let Some(whole) = whole {
            self.copy_into(&mut result, *whole, file)?;
        }
        let mut halves: Option<[Dword; 2]> = None;
        for &[input, place] in parts.as_chunks::<2>().0 {
            let Operand::Part(part) = place else { return Err(Refusal::at(self.site, "a subregister has no name")) };
            let start = (part.offset() / 32) as usize;
            let end = (start + part.bits().div_ceil(32) as usize).min(result.len());
            let place: &mut [Dword] = if part.bits() == 16 {
                let halves = halves.get_or_insert([result[0], Dword { is_high: true, ..result[0] }]);
                std::slice::from_mut(&mut halves[usize::from(part.offset() > 0)])
            } else {
                &mut result[start.min(end)..end]
            };
            self.copy_into(place, input, file)?;
        }
        if let Some([low, high]) = halves {
            result[0] = self.join(low, high).into();
        } else if bits > 16 && result[0].is_high {
            result[0] = self.join(result[0], Dword::default()).into();
        }
        Ok(result)
    }

    fn copy_into(&mut self, place: &mut [Dword], input: Operand, file: File) -> Result<(), Refusal> {
        if input.reg().is_none() {
            return Err(Refusal::at(self.site, "the allocator takes only virtual registers in a sequence"));
        }
        for (index, dword) in place.iter_mut().enumerate() {
            *dword = self.in_file(self.dword_of(input, index), file)?;
        }
        Ok(())
    }

    /// The dwords that a register operand lies in. None if it is undefined.
    #[inline]
    pub fn dwords_of(&self, operand: Operand) -> &[Dword] {
        let (Operand::Reg { reg, part, .. }, false) = (operand, operand.is_undefined_use()) else { return &[] };
        let all = self.runs[reg.index()].of(&self.dwords);
        if part.is_whole() {
            return all;
        }
        let rest = all.get((part.offset() / 32) as usize..).unwrap_or_default();
        &rest[..rest.len().min(part.bits().div_ceil(32) as usize)]
    }

    /// One dword of a register operand, from the start of its part; undefined beyond the end of the register.
    #[inline]
    pub fn dword_of(&self, operand: Operand, index: usize) -> Dword {
        let (Operand::Reg { reg, part, .. }, false) = (operand, operand.is_undefined_use()) else {
            return Dword::default();
        };
        let dword = self.runs[reg.index()].of(&self.dwords).get(index + (part.offset() / 32) as usize);
        dword.map_or_else(Dword::default, |dword| Dword { is_high: dword.is_high || part.offset() % 32 != 0, ..*dword })
    }

    pub fn add(&mut self, file: File) -> Value {
        self.info.push(ValueInfo { file, block: self.block, constant: None });
        Value(self.info.len() as u32 - 1)
    }

    /// `dword`, moved if it is in another file.
    #[inline]
    pub fn in_file(&mut self, dword: Dword, file: File) -> Result<Dword, Refusal> {
        if !dword.value.is_defined() || self[dword.value].file == file {
            Ok(dword)
        } else if file == File::Sgpr {
            Err(Refusal::at(self.site, "it copies a vector register to a scalar one"))
        } else {
            Ok(Dword { value: self.duplicate(dword.value, file), ..dword })
        }
    }

    pub fn duplicate(&mut self, value: Value, file: File) -> Value {
        let copy = self.add(file);
        // Only these two files can be given any constant by one instruction.
        self.info[copy.index()].constant = self[value].constant.filter(|_| matches!(file, File::Sgpr | File::Vgpr));
        self.moves.push(Move { site: self.site, to: copy.into(), from: value.into(), keeps: None });
        copy
    }

    /// Gives one dword of a register to another value, for the uses that have not been looked up yet.
    pub fn replace(&mut self, reg: VReg, index: usize, value: Value) {
        self.dwords[self.runs[reg.index()].start as usize + index] = value.into();
    }

    /// The dword with these two halves. One that is in its place already supplies the register.
    pub fn join(&mut self, low: Dword, high: Dword) -> Value {
        let halves = [(low, false), (high, true)];
        let in_place = halves.iter().find(|(half, is_high)| half.is_high == *is_high && half.value.is_defined());
        let kept = in_place.map_or(Value::UNDEFINED, |(half, _)| half.value);
        let mut joined = kept;
        for (from, is_high) in halves {
            if from.value.is_defined() && from != (Dword { value: kept, is_high }) {
                let value = self.add(self[from.value].file);
                self.moves.push(Move { site: self.site, to: Dword { value, is_high }, from, keeps: Some(joined) });
                joined = value;
            }
        }
        joined
    }
}

impl std::ops::Index<Value> for Values {
    type Output = ValueInfo;

    #[inline]
    fn index(&self, value: Value) -> &ValueInfo {
        &self.info[value.index()]
    }
}
