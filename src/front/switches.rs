//! Turns each switch into compares and two-way branches.
//!
//! Lanes may differ in their case, so there are no jump tables. Neighbouring cases become ranges, and a binary search
//! narrows those down to a few, which are tried in turn: a chain takes half the compares that a tree does, and has
//! only one edge to the default.

use indexmap::IndexMap;
use num_bigint::BigInt;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::engine::{Build, MirBuilder, Refusal};
use crate::mir::{BlockId, Function, InstId, PhiInput, VReg, ops};
use crate::tables::builtin::op;
use crate::tables::{Predicate, Ty};
use crate::target::Subtarget;

/// The most ranges that are tried in turn.
const LONGEST_CHAIN: usize = 8;

pub struct Case {
    /// Signed.
    pub value: BigInt,
    pub to: BlockId,
}

/// An edge from the compares to a case or the default.
pub struct Jump {
    pub from: BlockId,
    pub to: BlockId,
}

/// Both ends are included.
#[derive(Clone)]
struct Interval {
    low: BigInt,
    high: BigInt,
}

impl Interval {
    fn size(&self) -> BigInt {
        &self.high - &self.low + 1
    }
}

struct Range {
    values: Interval,
    to: BlockId,
}

/// For one successor of switches: the blocks that now jump to it, by the block that held the switch.
type NewSources = FxHashMap<BlockId, SmallVec<[BlockId; 1]>>;

pub fn run(function: &mut Function, target: &Subtarget<'_>) -> Result<(), Refusal> {
    let last_insts = function.layout.iter().filter_map(|block| function[*block].insts.last().copied());
    let switches: Vec<InstId> = last_insts.filter(|inst| function[*inst].opcode == op::G_SWITCH).collect();
    if switches.is_empty() {
        return Ok(());
    }
    let mut successors: IndexMap<BlockId, NewSources, FxBuildHasher> = IndexMap::default();
    let mut builder = MirBuilder::new(function, target);
    for switch in switches {
        let block = builder.f[switch].block;
        for edge in builder.f[block].successors() {
            successors.entry(edge.to).or_default().insert(block, SmallVec::new());
        }
        for jump in lower(&mut builder, switch) {
            successors.entry(jump.to).or_default().entry(block).or_default().push(jump.from);
        }
    }
    for (block, sources) in successors {
        for phi in function.phis(block).to_vec() {
            let mut inputs = Vec::new();
            for PhiInput { value, from } in function.phi_inputs(phi) {
                let sources = sources.get(&from).map_or(std::slice::from_ref(&from), |new| &new[..]);
                inputs.extend(sources.iter().map(|from| PhiInput { value, from: *from }));
            }
            function.set_phi_inputs(phi, &inputs);
        }
    }
    function.remove_unreachable_blocks();
    function.finish_layout(target.tables);
    Ok(())
}

fn lower(builder: &mut MirBuilder<'_>, switch: InstId) -> Vec<Jump> {
    let function = &*builder.f;
    let (block, inputs) = (function[switch].block, function.inputs(switch));
    let (Some(value), Some(default)) = (inputs[0].reg(), inputs[1].block()) else { return Vec::new() };
    let cases: Vec<Case> = (inputs[2..].as_chunks().0.iter())
        .filter_map(|[value, to]| Some(Case { value: function.big_int(*value)?, to: to.block()? }))
        .filter(|case| case.to != default)
        .collect();
    let is_unreachable =
        function[default].insts.first().is_some_and(|first| function[*first].opcode == op::G_UNREACHABLE);
    let default = Some(default).filter(|_| !is_unreachable || cases.is_empty());
    builder.inherit_from(switch);
    builder.f[block].insts.pop();
    builder.f.erase(switch);
    builder.f.set_successors(block, []);
    build_compares(builder, block, value, cases, default)
}

/// Ends `block`, which has no successors yet, with a jump to the case for `value`. Phis are left to the caller.
///
/// Without a default, there must be cases, and the value must be one of them.
pub fn build_compares(
    builder: &mut MirBuilder<'_>,
    block: BlockId,
    value: VReg,
    mut cases: Vec<Case>,
    default: Option<BlockId>,
) -> Vec<Jump> {
    cases.sort_by(|a, b| a.value.cmp(&b.value));
    let mut ranges: Vec<Range> = Vec::new();
    for Case { value, to } in cases {
        match ranges.last_mut() {
            Some(last) if last.to == to && &last.values.high + 1 == value => last.values.high = value,
            _ => ranges.push(Range { values: Interval { low: value.clone(), high: value }, to }),
        }
    }
    let half = BigInt::from(1) << (builder.ty(value).bits() - 1);
    let mut compares = Compares { builder, value, default, jumps: Vec::new() };
    compares.search(block, &ranges, Interval { low: -&half, high: half - 1 });
    compares.jumps
}

struct Compares<'a, 'b> {
    builder: &'a mut MirBuilder<'b>,
    value: VReg,
    default: Option<BlockId>,
    jumps: Vec<Jump>,
}

impl Compares<'_, '_> {
    /// `possible` holds the values that can come to `block`. The recursion is as deep as the search.
    fn search(&mut self, block: BlockId, ranges: &[Range], possible: Interval) {
        if ranges.len() <= LONGEST_CHAIN {
            return self.chain(block, ranges, &possible);
        }
        let (lower, upper) = ranges.split_at(ranges.len() / 2);
        let (value, pivot) = (self.value, &upper[0].values.low);
        let is_lower = self.builder.at_end_of(block, |builder| compare(builder, Predicate::SLT, value, pivot));
        let (upper_block, lower_block) = (self.builder.f.add_block_after(block), self.builder.f.add_block_after(block));
        self.builder.f.end_with_branch(block, is_lower, lower_block, upper_block);
        self.search(lower_block, lower, Interval { low: possible.low, high: pivot - 1 });
        self.search(upper_block, upper, Interval { low: pivot.clone(), high: possible.high });
    }

    fn chain(&mut self, mut block: BlockId, ranges: &[Range], possible: &Interval) {
        let mut groups: IndexMap<BlockId, Vec<&Interval>, FxBuildHasher> = IndexMap::default();
        for range in ranges {
            groups.entry(range.to).or_default().push(&range.values);
        }
        let is_exhaustive = ranges.iter().map(|range| range.values.size()).sum::<BigInt>() == possible.size();
        let default = self.default.filter(|_| !is_exhaustive);
        let Some(last) = default.or_else(|| groups.pop().map(|(to, _)| to)) else { return };
        if groups.is_empty() {
            self.builder.f.end_with_jump(block, last);
        }
        for (index, (&to, intervals)) in groups.iter().enumerate() {
            let value = self.value;
            let is_case = self.builder.at_end_of(block, |builder| {
                let first = is_within(builder, value, intervals[0]);
                intervals[1..].iter().fold(first, |so_far, interval| {
                    let next = is_within(builder, value, interval);
                    builder.build(op::G_OR, Ty::S1, ops![so_far, next])
                })
            });
            self.jumps.push(Jump { from: block, to });
            if index + 1 == groups.len() {
                self.builder.f.end_with_branch(block, is_case, to, last);
            } else {
                let next = self.builder.f.add_block_after(block);
                self.builder.f.end_with_branch(block, is_case, to, next);
                block = next;
            }
        }
        self.jumps.push(Jump { from: block, to: last });
    }
}

fn constant(builder: &mut MirBuilder<'_>, ty: Ty, value: &BigInt) -> VReg {
    let operand = builder.f.add_int(ty.bits(), value.clone());
    builder.literal(ty, operand)
}

fn compare(builder: &mut MirBuilder<'_>, test: Predicate, value: VReg, with: &BigInt) -> VReg {
    let with = constant(builder, builder.ty(value), with);
    builder.build(op::G_ICMP, Ty::S1, ops![test, value, with])
}

fn is_within(builder: &mut MirBuilder<'_>, value: VReg, interval: &Interval) -> VReg {
    if interval.low == interval.high {
        return compare(builder, Predicate::EQ, value, &interval.low);
    }
    let ty = builder.ty(value);
    let offset = if interval.low == BigInt::ZERO {
        value
    } else {
        let low = constant(builder, ty, &interval.low);
        builder.build(op::G_SUB, ty, ops![value, low])
    };
    compare(builder, Predicate::ULE, offset, &(&interval.high - &interval.low))
}
