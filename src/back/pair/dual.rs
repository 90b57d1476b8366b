//! Which two vector instructions can issue together, and the instruction that they become.
//!
//! The halves share the ports of the register file and the constant bus. Each port serves one bank in a cycle, so the
//! two VGPRs in the same place must lie in different banks.

use smallvec::SmallVec;

use crate::mir::{Function, Inst, InstId, Operand, RegFlags};
use crate::tables::builtin::{condition, constant, op};
use crate::tables::{Format, Implicit, Opcode, PhysReg, Span};
use crate::target::Subtarget;

/// How many banks the port of each input tells apart. The results have two.
const BANKS: [u32; 3] = [4, 4, 2];
const SCALAR_INPUTS: usize = 2;

/// An instruction that can be half of a pair.
#[derive(Clone, Copy)]
pub struct Half {
    inst: InstId,
    opcode: Opcode,
    result: PhysReg,
    /// Those that it lacks are `Operand::None`.
    inputs: [Operand; 3],
}

fn vgpr(operand: Operand) -> Option<u32> {
    operand.phys().filter(|reg| reg.is_per_lane()).map(PhysReg::index)
}

impl Half {
    pub fn of(function: &Function, target: &Subtarget<'_>, inst: InstId) -> Option<Half> {
        let Inst { opcode, implicits, .. } = function[inst];
        let is_plain = matches!(target.tables.format(opcode), Format::Vop1 | Format::Vop2)
            && u32::from(implicits) == target.tables[opcode].implicits.len;
        // Whatever can be the first half can be the second too.
        is_plain.then(|| target.dual(op::V_MOV_B32_E32, opcode))??;
        let inputs = std::array::from_fn(|index| function.inputs(inst).get(index).copied().unwrap_or_default());
        Some(Half { inst, opcode, result: function.results(inst).first()?.phys()?, inputs })
    }

    fn exchanged(&self, target: &Subtarget<'_>) -> Option<Half> {
        let [first, second, third] = self.inputs;
        vgpr(first).and(vgpr(second))?;
        let opcode = match target.tables.long_form(self.opcode) {
            Some(long) => target.short_form(target.other_form(long, constant::EXCHANGED_FORM)?)?,
            // A multiply-add with a literal addend.
            None => self.opcode,
        };
        Some(Half { opcode, inputs: [second, first, third], ..*self })
    }

    fn reads(&self, reg: PhysReg) -> bool {
        self.inputs.iter().any(|input| input.phys() == Some(reg))
    }
}

/// The first half is called X in AMD's manuals, and the second Y.
pub struct Pair {
    opcode: Opcode,
    halves: [Half; 2],
}

impl Pair {
    /// `later` must not read the result of `earlier`.
    #[inline]
    pub fn of(target: &Subtarget<'_>, earlier: &Half, later: &Half) -> Option<Pair> {
        if earlier.result.index() % 2 == later.result.index() % 2 {
            return None;
        }
        let (earlier, later) = if have_own_banks(target, earlier, later) {
            (*earlier, *later)
        } else if let Some(later) = later.exchanged(target).filter(|later| have_own_banks(target, earlier, later)) {
            (*earlier, later)
        } else {
            (earlier.exchanged(target).filter(|earlier| have_own_banks(target, earlier, later))?, *later)
        };
        // The first half must not overwrite a source of the second.
        let in_order = |x: Half, y: Half| {
            let opcode = target.dual(x.opcode, y.opcode).filter(|_| !y.reads(x.result))?;
            Some(Pair { opcode, halves: [x, y] })
        };
        in_order(earlier, later).or_else(|| in_order(later, earlier)).filter(|pair| pair.fits_bus(target))
    }

    fn fits_bus(&self, target: &Subtarget<'_>) -> bool {
        let mut registers: SmallVec<[PhysReg; 4]> = SmallVec::new();
        let mut literal = None;
        for half in &self.halves {
            for (index, input) in half.inputs.into_iter().enumerate() {
                match input {
                    Operand::None => {}
                    Operand::Phys { reg, .. } if reg.is_per_lane() || registers.contains(&reg) => {}
                    Operand::Phys { reg, .. } => registers.push(reg),
                    // Only the first source has codes for inline constants.
                    Operand::Imm(value) if index == 0 && target.is_inline(value, 32) => {}
                    Operand::Imm(value) if *literal.get_or_insert(value) == value => {}
                    _ => return false,
                }
            }
            let reads_mask = target.tables.implicits_of(half.opcode).any(|implicit| implicit.reg() == PhysReg::VCC);
            registers.extend(reads_mask.then_some(PhysReg::VCC));
        }
        registers.len() + usize::from(literal.is_some()) <= SCALAR_INPUTS
    }

    /// Replaces both halves. The caller puts the result in their place.
    pub fn build(self, function: &mut Function, target: &Subtarget<'_>) -> InstId {
        let [x, y] = self.halves;
        let results = [x, y].map(|half| Operand::from(half.result).with_flags(RegFlags::DEF));
        let inputs = x.inputs.into_iter().chain(y.inputs).filter(|input| *input != Operand::None);
        let implicits = target.tables.implicits_of(self.opcode).map(Implicit::reg);
        let implicits = implicits.map(|reg| Operand::from(reg).with_flags(RegFlags::IMPLICIT));
        let pair = Inst {
            opcode: self.opcode,
            results: 2,
            implicits: target.tables[self.opcode].implicits.len as u16,
            flags: function[x.inst].flags | function[y.inst].flags,
            operands: Span::append(&mut function.operands, results.into_iter().chain(inputs).chain(implicits)),
            ..function[x.inst]
        };
        function.erase(y.inst);
        function[x.inst] = pair;
        x.inst
    }
}

fn have_own_banks(target: &Subtarget<'_>, one: &Half, other: &Half) -> bool {
    let are_moves = one.opcode == op::V_MOV_B32_E32 && other.opcode == op::V_MOV_B32_E32;
    let collides = |index: usize| match (vgpr(one.inputs[index]), vgpr(other.inputs[index])) {
        (Some(one), Some(other)) => one % BANKS[index] == other % BANKS[index],
        _ => false,
    };
    (are_moves && target.has(condition::DUAL_MOVES_SHARE_BANKS)) || !(0..BANKS.len()).any(collides)
}
