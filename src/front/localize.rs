//! Gives each block its own copy of the constants that it uses, just before the first use.
//!
//! One instruction makes such a value again, which costs less than a register for the whole function.

use crate::engine::{Build, Context, Log, MirBuilder, remove_dead};
use crate::mir::{BlockId, Function, InstId, Operand, VReg, ops};
use crate::tables::builtin::{op, property};

#[derive(Clone, Copy)]
struct LocalCopy {
    block: BlockId,
    reg: VReg,
}

/// Where a phi takes a constant from a block.
struct PhiUse {
    from: BlockId,
    phi: InstId,
    position: usize,
}

struct Localizer<'a> {
    builder: MirBuilder<'a>,
    /// The latest of each register.
    copies: Vec<Option<LocalCopy>>,
}

/// Deletes dead code first.
pub fn run(function: &mut Function, Context { target, .. }: Context<'_>, _: &mut Log) {
    remove_dead(function, target.tables);
    let mut phi_uses = Vec::new();
    for &phi in function.layout.iter().flat_map(|block| function.phis(*block)) {
        let inputs = function.phi_inputs(phi).enumerate();
        phi_uses.extend(inputs.map(|(index, input)| PhiUse { from: input.from, phi, position: 1 + 2 * index }));
    }
    phi_uses.sort_by_key(|used| function[used.from].position);
    let mut phi_uses = phi_uses.into_iter().peekable();
    let (layout, copies) = (function.layout.to_vec(), vec![None; function.regs.len()]);
    let mut localizer = Localizer { builder: MirBuilder::new(function, target), copies };
    let mut originals = Vec::new();
    for block in layout {
        let insts = localizer.builder.open_block(block);
        let is_terminator = |inst: &&InstId| target.tables.is_terminator(localizer.builder.f, **inst);
        let (body, terminators) = insts.split_at(insts.len() - insts.iter().rev().take_while(is_terminator).count());
        for &inst in body {
            match localizer.builder.f[inst].opcode {
                opcode if target.tables.is(opcode, property::REMATERIALIZABLE) => originals.push(inst),
                op::G_PHI => localizer.builder.place(inst),
                _ => {
                    localizer.localize_all(inst);
                    localizer.builder.place(inst);
                }
            }
        }
        while let Some(used) = phi_uses.next_if(|used| used.from == block) {
            if let Some(constant) = localizer.constant_in(localizer.builder.f.all_operands(used.phi)[used.position]) {
                localizer.localize(used.phi, used.position, constant);
            }
        }
        terminators.iter().for_each(|inst| localizer.localize_all(*inst));
        terminators.iter().for_each(|inst| localizer.builder.place(*inst));
        localizer.builder.close_block(insts);
    }
    originals.into_iter().for_each(|inst| function.erase(inst));
}

impl Localizer<'_> {
    fn localize_all(&mut self, inst: InstId) {
        for (position, at) in self.builder.f[inst].operands.range().enumerate() {
            if let Some(constant) = self.constant_in(self.builder.f.operands[at]) {
                self.localize(inst, position, constant);
            }
        }
    }

    #[inline]
    fn constant_in(&self, operand: Operand) -> Option<VReg> {
        let MirBuilder { f: function, tables, .. } = &self.builder;
        let reg = function.resolve(operand.used_reg()?);
        tables.is(function[reg].def_opcode, property::REMATERIALIZABLE).then_some(reg)
    }

    fn localize(&mut self, inst: InstId, position: usize, reg: VReg) {
        let builder = &mut self.builder;
        let info = builder.f[reg];
        let copy = self.copies[reg.index()].filter(|copy| copy.block == builder.block).unwrap_or_else(|| {
            let inputs = builder.f.inputs(info.def).first().copied();
            let copy = builder.f.new_reg(info.ty);
            builder.inherit_from(inst);
            builder.emit(info.def_opcode, ops![copy], inputs.as_slice());
            LocalCopy { block: builder.block, reg: copy }
        });
        self.copies[reg.index()] = Some(copy);
        builder.f.set_reg(inst, position, copy.reg);
    }
}
