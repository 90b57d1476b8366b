//! Orders the blocks, and leaves as few branches as it can.
//!
//! The order is that of the graph's analysis, in which a loop is one run and all other edges lead forward. While edges
//! change, each block ends in a jump, so that none depends on its place; `drop_jumps` removes those to the next block.

use slotmap::SecondaryMap;

use crate::engine::{Build, Context, Log, MirBuilder, Refusal};
use crate::mir::{BlockId, Flags, Function, InstId, MemOperand, ops};
use crate::tables::builtin::{constant, op, property};
use crate::tables::{Format, Tables};

pub fn place_blocks(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let (order, tables) = (&context.cfg.order, context.target.tables);
    if order.len() == 1 {
        return Ok(());
    }
    for &block in order {
        function.jump_to_successor(block, tables);
    }
    function.set_layout(order.clone());
    thread_jumps(function, order);
    for &block in order.iter().rev() {
        drop_short_skip(function, tables, block);
    }
    function.remove_unreachable_blocks();
    merge_blocks(function, tables);
    Ok(())
}

/// The jump that ends a block, with its target.
fn jump_of(function: &Function, block: BlockId) -> Option<(InstId, BlockId)> {
    let jump = *function[block].insts.last().filter(|last| function[**last].opcode == op::S_BRANCH)?;
    Some((jump, function.inputs(jump).first()?.block()?))
}

/// The conditional branch before that jump, with its target.
fn branch_of(function: &Function, block: BlockId) -> Option<(InstId, BlockId)> {
    let [.., branch, _] = function[block].insts[..] else { return None };
    Some((branch, function.inputs(branch).first()?.block()?))
}

/// Leaves only the jump of a block that `branch_of` has answered for.
fn erase_branch(function: &mut Function, block: BlockId, jump_target: BlockId) {
    let index = function[block].insts.len() - 2;
    let branch = function[block].insts.remove(index);
    function.erase(branch);
    function.set_even_successors(block, &[jump_target]);
}

/// Leads each edge past the blocks that only jump on. Going backward, those have been led past theirs already.
fn thread_jumps(function: &mut Function, order: &[BlockId]) {
    for &block in order.iter().rev() {
        for index in (0..function[block].successors().len()).rev() {
            let to = function[block].successors()[index].to;
            if let Some((_, beyond)) = jump_of(function, to).filter(|_| function[to].insts.len() == 1) {
                function.retarget_edge(block, to, beyond);
            }
        }
        if let (Some((_, to)), Some(_), [_]) =
            (jump_of(function, block), branch_of(function, block), function[block].successors())
        {
            erase_branch(function, block, to);
        }
    }
}

/// What the instruction costs when no lane is active, counted in plain ones. `None` if it must not run then.
fn cost_without_lanes(function: &Function, tables: &Tables, inst: InstId) -> Option<i64> {
    let opcode = function[inst].opcode;
    let is_unfit = tables.is(opcode, property::CONVERGENT | property::TERMINATOR)
        || (tables.is(opcode, property::SIDE_EFFECTS) && !tables.is(opcode, property::CHANGES_EXEC))
        || function[inst].flags.contains(Flags::WHOLE_WAVE);
    if is_unfit {
        return None;
    }
    if !tables.is(opcode, property::MAY_LOAD | property::MAY_STORE) {
        return Some(1);
    }
    let is_plain_lds = |memory: &MemOperand| memory.is_simple() && constant::LOCAL_SPACE == memory.space.into();
    let is_lds = tables.format(opcode) == Format::Ds && function.memory_of(inst).first().is_some_and(is_plain_lds);
    is_lds.then_some(constant::UNSKIPPED_LDS_COST)
}

/// Removes the branch around a masked region that is quicker to run through.
fn drop_short_skip(function: &mut Function, tables: &Tables, block: BlockId) -> Option<()> {
    let (_, end) = branch_of(function, block).filter(|(branch, _)| function[*branch].opcode == op::S_CBRANCH_EXECZ)?;
    let (_, first) = jump_of(function, block).filter(|_| function[block].successors().len() == 2)?;
    let (mut current, mut room) = (first, constant::MOST_UNSKIPPED_INSTRUCTIONS);
    while current != end {
        let (_, next) = jump_of(function, current)?;
        let (_, body) = function[current].insts.split_last()?;
        // An endless loop of empty blocks must use up the room too.
        room -= i64::from(body.is_empty());
        for &inst in body {
            room = Some(room - cost_without_lanes(function, tables, inst)?).filter(|room| *room >= 0)?;
        }
        current = Some(next).filter(|_| room >= 0)?;
    }
    erase_branch(function, block, first);
    Some(())
}

/// Appends each block to its only predecessor, if that has no other successor.
fn merge_blocks(function: &mut Function, tables: &Tables) {
    let mut edges_into: SecondaryMap<BlockId, u32> = function.layout.iter().map(|block| (*block, 0)).collect();
    edges_into[function.layout[0]] += 1;
    for edge in function.layout.iter().flat_map(|block| function[*block].successors()) {
        edges_into[edge.to] += 1;
    }
    let revision = function.revision();
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        while let Some((jump, next)) = jump_of(function, block)
            && edges_into[next] == 1
            && function[block].insts.iter().rev().nth(1).is_none_or(|inst| !tables.is_terminator(function, *inst))
        {
            function[block].insts.pop();
            function.erase(jump);
            for inst in std::mem::take(&mut function[next].insts) {
                function[inst].block = block;
                function[block].insts.push(inst);
            }
            function.move_successors(next, block);
        }
    }
    if function.revision() != revision {
        function.remove_unreachable_blocks();
    }
}

/// Removes the jumps to the next block, and turns a branch around where that lets its block fall through.
pub fn drop_jumps(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let mut b = MirBuilder::new(function, context.target);
    for position in 0..b.f.layout.len() {
        let block = b.f.layout[position];
        if b.f[block].successors().is_empty() {
            close_dead_end(&mut b, block);
        }
        let (Some((jump, to)), Some(next)) = (jump_of(b.f, block), b.f.block_after(block)) else { continue };
        if to == next || invert_branch(&mut b, block, next, to).is_some() {
            b.f[block].insts.pop();
            b.f.erase(jump);
        }
    }
    Ok(())
}

/// Makes a branch to `old` one to `new` on the opposite condition.
fn invert_branch(b: &mut MirBuilder<'_>, block: BlockId, old: BlockId, new: BlockId) -> Option<()> {
    let (branch, _) = branch_of(b.f, block).filter(|(_, to)| *to == old)?;
    b.f[branch].opcode = b.target.opposite_branch(b.f[branch].opcode)?;
    b.f.set_operand(branch, 0, new.into());
    Some(())
}

/// A wave that comes to an `unreachable` must not run on into whatever code follows.
fn close_dead_end(b: &mut MirBuilder<'_>, block: BlockId) {
    let last = b.f[block].insts.last().copied();
    if last.is_none_or(|last| !b.tables.is(b.f[last].opcode, property::BARRIER)) {
        b.origin.line = last.map_or(b.f[block].line, |last| b.f[last].line);
        b.at_end_of(block, |b| b.emit(op::S_ENDPGM, &[], ops![0]));
    }
}
