//! Replaces each branch that cannot reach its target with a jump to a computed address.
//!
//! A branch reaches 128 KiB either way. A longer one moves the others apart, so if any is too far, all are measured
//! again as if each had grown. That settles them in two walks, however they depend on each other.

use slotmap::SecondaryMap;

use crate::emit::encode::{self, MAX_INSTRUCTION_BYTES, branch_distance};
use crate::engine::{Build, Context, Log, MirBuilder, Refusal};
use crate::mir::{BlockId, Function, InstId, Operand, ops};
use crate::tables::builtin::{condition, constant, op, property};
use crate::tables::{Opcode, PhysReg};
use crate::target::Subtarget;

/// No long jump adds more bytes.
const MOST_GROWTH: usize = 32;
/// Stands for a distance until it is known. Like any that is far enough to matter, it is a literal.
const UNKNOWN_DISTANCE: i64 = 1 << 20;

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let target = context.target;
    if branch_distance(0, function.insts.len() * MAX_INSTRUCTION_BYTES).is_some() {
        return Ok(());
    }
    if Offsets::measure(function, target, 0)?.far_branches(function).is_empty() {
        return Ok(());
    }
    let far = Offsets::measure(function, target, MOST_GROWTH)?.far_branches(function);
    let Some(address) = function.info.registers.temporary_sgprs else {
        return Err(Refusal::of_function("a branch is out of reach, and no SGPRs are free for a long one"));
    };
    let mut relaxer = Relaxer { b: MirBuilder::new(function, target), address, layout: Vec::new(), jumps: Vec::new() };
    let blocks = relaxer.b.f.layout.to_vec();
    for block in blocks {
        relaxer.relax_block(block, &far)?;
    }
    let Relaxer { layout, jumps, .. } = relaxer;
    function.set_layout(layout);
    let offsets = Offsets::measure(function, target, 0)?;
    for jump in jumps {
        let origin = offsets.insts[jump.read_pc] + encode::size(function, target, jump.read_pc)?;
        let distance = offsets.blocks[jump.target] as i64 - origin as i64;
        function.set_operand(jump.add_low, 2, (distance as i32).into());
        function.set_operand(jump.add_high, 2, (distance >> 32).into());
    }
    Ok(())
}

fn branch_target(function: &Function, inst: InstId) -> Option<BlockId> {
    function.inputs(inst).first()?.block()
}

/// Where each block and instruction starts.
struct Offsets {
    blocks: SecondaryMap<BlockId, usize>,
    insts: SecondaryMap<InstId, usize>,
}

impl Offsets {
    /// With `growth` more bytes after each branch.
    fn measure(function: &Function, target: &Subtarget<'_>, growth: usize) -> Result<Offsets, Refusal> {
        let mut offsets =
            Offsets { blocks: SecondaryMap::new(), insts: SecondaryMap::with_capacity(function.insts.capacity()) };
        let mut offset = 0;
        for &block in &function.layout {
            offsets.blocks.insert(block, offset);
            for &inst in &function[block].insts {
                offsets.insts.insert(inst, offset);
                offset += encode::size(function, target, inst)? + branch_target(function, inst).map_or(0, |_| growth);
            }
        }
        Ok(offsets)
    }

    /// Each with its target.
    fn far_branches(&self, function: &Function) -> SecondaryMap<InstId, BlockId> {
        let branches = function.all_insts().filter_map(|inst| Some((inst, branch_target(function, inst)?)));
        branches.filter(|(inst, to)| branch_distance(self.insts[*inst], self.blocks[*to]).is_none()).collect()
    }
}

struct LongJump {
    target: BlockId,
    read_pc: InstId,
    add_low: InstId,
    add_high: InstId,
}

struct Relaxer<'a> {
    b: MirBuilder<'a>,
    /// The pair of SGPRs that the address is computed in.
    address: PhysReg,
    layout: Vec<BlockId>,
    jumps: Vec<LongJump>,
}

impl Relaxer<'_> {
    /// Each far branch ends its block, which falls through to a new one with the jump. A conditional one is inverted,
    /// to skip that.
    fn relax_block(&mut self, block: BlockId, far: &SecondaryMap<InstId, BlockId>) -> Result<(), Refusal> {
        self.layout.push(block);
        if !self.b.f[block].insts.iter().any(|inst| far.contains_key(*inst)) {
            return Ok(());
        }
        let following = self.b.f.block_after(block);
        let insts = self.b.open_block(block);
        for (index, &inst) in insts.iter().enumerate() {
            let Some(&target) = far.get(inst) else {
                self.b.f[inst].block = self.b.block;
                self.b.place(inst);
                continue;
            };
            self.b.inherit_from(inst);
            let (opcode, jump) = (self.b.f[inst].opcode, self.new_block_like(block));
            let rest = (index + 1 < insts.len()).then(|| self.new_block_like(block));
            if !self.b.tables.is(opcode, property::BARRIER) {
                let opposite = self.b.target.variant(opcode, i64::from(self.b.tables[opcode].key ^ 1));
                let Some((opposite, onward)) = opposite.zip(rest.or(following)) else {
                    return Err(Refusal::at(inst, "this branch is out of reach, and cannot be inverted"));
                };
                self.b.emit(opposite, &[], ops![onward]);
            }
            self.b.f.erase(inst);
            self.close_block(Some(jump));
            self.open_new_block(jump);
            self.long_jump(target);
            let Some(rest) = rest else { return Ok(()) };
            self.open_new_block(rest);
        }
        self.close_block(following);
        Ok(())
    }

    fn new_block_like(&mut self, model: BlockId) -> BlockId {
        let new = self.b.f.new_block();
        self.b.f[new].line = self.b.f[model].line;
        new
    }

    fn open_new_block(&mut self, block: BlockId) {
        self.layout.push(block);
        self.b.open_block(block);
    }

    /// Gives the block the successors that its branches name, and `following` if it falls through.
    fn close_block(&mut self, following: Option<BlockId>) {
        let b = &mut self.b;
        let falls_through = b.out.last().is_none_or(|last| !b.tables.is(b.f[*last].opcode, property::BARRIER));
        let mut successors = Vec::new();
        for to in b.out.iter().filter_map(|inst| branch_target(b.f, *inst)).chain(following.filter(|_| falls_through)) {
            if !successors.contains(&to) {
                successors.push(to);
            }
        }
        b.close_block(Vec::new());
        b.f.set_even_successors(b.block, &successors);
    }

    /// Fills and closes the block.
    fn long_jump(&mut self, target: BlockId) {
        let [low, high] = [0, 1].map(|dword| PhysReg::new(self.address.file, self.address.index() + dword, 1));
        let read_pc = self.add(op::S_GETPC_B64, ops![self.address], &[]);
        self.await_scalar_writes();
        let add_low = self.add(op::S_ADD_U32, ops![low], ops![low, UNKNOWN_DISTANCE]);
        self.b.keep_scc(add_low);
        let add_high = self.add(op::S_ADDC_U32, ops![high], ops![high, 0]);
        self.await_scalar_writes();
        self.add(op::S_SETPC_B64, &[], ops![self.address]);
        self.b.close_block(Vec::new());
        self.b.f.set_even_successors(self.b.block, &[target]);
        self.jumps.push(LongJump { target, read_pc, add_low, add_high });
    }

    fn add(&mut self, opcode: Opcode, results: &[Operand], inputs: &[Operand]) -> InstId {
        let inst = self.b.create(opcode, results, inputs);
        self.b.place(inst);
        inst
    }

    /// The pass for hazards has run already.
    fn await_scalar_writes(&mut self) {
        if self.b.has(condition::LONG_JUMPS_WAIT) {
            self.b.emit(op::S_WAITCNT_DEPCTR, &[], ops![constant::SCALAR_WRITES_DONE]);
        }
    }
}
