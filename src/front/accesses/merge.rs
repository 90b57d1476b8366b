//! Merges the loads, and the stores, of neighbouring bytes within a block.
//!
//! Merged loads take the place of the first, and merged stores that of the last. One walk collects chains of accesses
//! through one base, and ends a chain at whatever its members could not move past. Each chain is then cut into runs
//! that the GPU can move at once.

use std::ops::Range;

use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::engine::{Build, MirBuilder};
use crate::front::address::{Displaced, PlainAccess};
use crate::front::alias::{Aliases, Effects, Locations, is_read_only};
use crate::front::bits;
use crate::mir::{Access, BlockId, Function, InstId, MemOperand, VReg, ops};
use crate::tables::Ty;
use crate::tables::builtin::{constant, kind, op, setting};
use crate::target::Subtarget;

/// These bound the work for each access.
const MAX_OPEN_CHAINS: usize = 32;
const MAX_MEMBERS: usize = 256;

/// Accesses merge only if they agree in these.
const POLICY: Access = Access::NON_TEMPORAL.union(Access::LAST_USE).union(Access::STORE);

#[derive(Clone)]
struct Member {
    /// In its block.
    position: usize,
    /// From the chain's base.
    bytes: Range<i64>,
    access: PlainAccess,
}

struct Chain {
    base: VReg,
    policy: Access,
    locations: Locations,
    members: Vec<Member>,
    /// In a chain of loads, what has been stored through its base and may end up after its first member.
    stored: Vec<Range<i64>>,
}

fn overlap(a: &Range<i64>, b: &Range<i64>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Chain {
    fn is_store(&self) -> bool {
        self.policy.contains(Access::STORE)
    }

    fn conflicts_with(&self, effects: &Effects) -> bool {
        effects.synchronizes
            || effects.writes.meets(self.locations)
            || (self.is_store() && effects.reads.meets(self.locations))
    }

    /// For an access through the same base.
    fn conflicts_at(&self, new: &Member) -> bool {
        if self.members.len() + self.stored.len() >= MAX_MEMBERS {
            true
        } else if self.is_store() {
            self.members.iter().any(|member| overlap(&member.bytes, &new.bytes))
        } else {
            !new.access.is_store && self.stored.iter().any(|stored| overlap(stored, &new.bytes))
        }
    }
}

/// Accesses of consecutive bytes, in the order of their addresses, that become one.
struct Run {
    members: SmallVec<[Member; 4]>,
    align: u64,
}

impl Run {
    /// The member whose place it takes.
    fn anchor(&self) -> &Member {
        let order = |member: &&Member| if member.access.is_store { !member.position } else { member.position };
        self.members.iter().min_by_key(order).unwrap_or(&self.members[0])
    }
}

pub fn run(function: &mut Function, target: &Subtarget<'_>, cfg: &Cfg) {
    let aliases = Aliases::new(function, target, cfg);
    let mut finder = Finder { target, aliases, open: Vec::new(), runs: Vec::new() };
    // All are found first, as `aliases` does not know the pointers that merged loads give.
    let found: Vec<Vec<Run>> = cfg.order.iter().map(|block| finder.runs_in(function, *block)).collect();
    let mut builder = MirBuilder::new(function, target);
    for (&block, mut runs) in cfg.order.iter().zip(found).filter(|(_, runs)| !runs.is_empty()) {
        runs.sort_by_cached_key(|run| run.anchor().position);
        let insts = builder.open_block(block);
        let mut is_merged = vec![false; insts.len()];
        runs.iter().flat_map(|run| &run.members).for_each(|member| is_merged[member.position] = true);
        let mut runs = runs.iter().map(|run| (run.anchor().position, run)).peekable();
        for (position, &inst) in insts.iter().enumerate() {
            if let Some((_, run)) = runs.next_if(|(anchor, _)| *anchor == position) {
                merge(&mut builder, inst, run);
            }
            if is_merged[position] { builder.f.erase(inst) } else { builder.place(inst) }
        }
        builder.close_block(insts);
    }
}

fn merge(builder: &mut MirBuilder<'_>, inst: InstId, run: &Run) {
    builder.inherit_from(inst);
    let (first, anchor) = (&run.members[0], run.anchor());
    let types = || run.members.iter().map(|member| builder.ty(member.access.value));
    let element = 1 << types().fold(64, |bits, ty| bits | ty.element_bits()).trailing_zeros().max(3);
    let ty = Ty::scalar(element).times(types().map(Ty::bits).sum::<u32>() / element);
    let access = run.members.iter().fold(Access::all(), |access, member| access & member.access.memory.access);
    let memory = MemOperand::new(access, ty, first.access.memory.space, run.align);
    if first.access.is_store {
        let values: SmallVec<[VReg; 8]> = run.members.iter().map(|member| member.access.value).collect();
        let whole = bits::join(builder, ty, &values);
        builder.emit_access(op::G_STORE, &[], ops![whole, first.access.address], memory);
    } else {
        // The first member's own address may not be computed yet.
        let address = bits::offset_within(builder, anchor.access.address, first.bytes.start - anchor.bytes.start);
        let whole = builder.f.new_reg(ty);
        builder.emit_access(op::G_LOAD, ops![whole], ops![address], memory);
        for Member { bytes, access, .. } in &run.members {
            let part =
                bits::extract(builder, whole, (bytes.start - first.bytes.start) as u32, builder.ty(access.value));
            builder.f.alias(access.value, part);
        }
    }
}

struct Finder<'a> {
    target: &'a Subtarget<'a>,
    aliases: Aliases<'a>,
    open: Vec<Chain>,
    runs: Vec<Run>,
}

impl Finder<'_> {
    fn runs_in(&mut self, function: &Function, block: BlockId) -> Vec<Run> {
        for (position, &inst) in function[block].insts.iter().enumerate() {
            let effects = self.aliases.effects(function, inst);
            if !effects.synchronizes && effects.reads | effects.writes == Locations::NONE {
                continue;
            }
            let is_whole_bytes = |access: &PlainAccess| access.memory.ty.element_bits().is_multiple_of(8);
            if let Some(access) = PlainAccess::of(function, inst).filter(is_whole_bytes)
                && let Displaced { base, offset } = Displaced::of(function, access.address)
                && offset.unsigned_abs() < 1 << 30
            {
                let bytes = offset..offset + i64::from(access.memory.bytes());
                self.add(function, base, Member { position, bytes, access }, &effects);
            } else {
                self.end_chains(function, |chain| chain.conflicts_with(&effects));
            }
        }
        self.end_chains(function, |_| true);
        std::mem::take(&mut self.runs)
    }

    fn add(&mut self, function: &Function, base: VReg, new: Member, effects: &Effects) {
        self.end_chains(function, |chain| {
            if chain.base == base { chain.conflicts_at(&new) } else { chain.conflicts_with(effects) }
        });
        if new.access.is_store {
            for chain in self.open.iter_mut().filter(|chain| chain.base == base && !chain.is_store()) {
                chain.stored.push(new.bytes.clone());
            }
        }
        let policy = new.access.memory.access & POLICY;
        let is_read_only = !new.access.is_store && is_read_only(function[base].ty, Access::empty());
        if let Some(chain) = self.open.iter_mut().find(|chain| chain.base == base && chain.policy == policy) {
            return chain.members.push(new);
        }
        if self.open.len() == MAX_OPEN_CHAINS {
            let oldest = self.open.remove(0);
            self.cut(function, oldest);
        }
        let stores = self.open.iter().filter(|chain| chain.base == base && chain.is_store() && !new.access.is_store);
        let stored = stores.flat_map(|chain| &chain.members).map(|member| member.bytes.clone()).collect();
        let locations = if is_read_only { Locations::NONE } else { effects.reads | effects.writes };
        self.open.push(Chain { base, policy, locations, members: vec![new], stored });
    }

    fn end_chains(&mut self, function: &Function, mut ends: impl FnMut(&Chain) -> bool) {
        let mut open = std::mem::take(&mut self.open);
        open.extract_if(.., |chain| ends(chain)).for_each(|chain| self.cut(function, chain));
        self.open = open;
    }

    /// Takes the longest run that can start at each member in turn.
    fn cut(&mut self, function: &Function, mut chain: Chain) {
        if chain.members.len() < 2 {
            return;
        }
        let Some(limits) = Limits::of(function[chain.base].ty, chain.is_store(), self.target) else { return };
        chain.members.sort_by_key(|member| member.bytes.start);
        // The best aligned member tells the alignment of all.
        let Some(best) = chain.members.iter().max_by_key(|member| member.access.memory.align()) else { return };
        let mut rest = &chain.members[..];
        while let [first, ..] = rest {
            let implied = best.access.memory.align() | (first.bytes.start - best.bytes.start) as u64;
            let align = first.access.memory.align().max(1 << implied.trailing_zeros());
            let mut count = 1;
            for (index, [before, next]) in rest.array_windows().enumerate() {
                let bytes = (next.bytes.end - first.bytes.start) as u64;
                if before.bytes.end != next.bytes.start || bytes > limits.widest {
                    break;
                }
                if limits.allow(bytes, align) {
                    count = index + 2;
                }
            }
            if count > 1 {
                self.runs.push(Run { members: rest[..count].into(), align });
            }
            rest = &rest[count..];
        }
    }
}

/// What one instruction can move in an address space, in bytes.
struct Limits {
    widest: u64,
    /// What a dword needs.
    align: u64,
    /// Whether a wider access must be aligned to half its size.
    is_paired: bool,
}

impl Limits {
    fn of(pointer: Ty, is_store: bool, target: &Subtarget<'_>) -> Option<Limits> {
        let (widest, align) = match i64::from(pointer.space()?) {
            constant::FLAT_SPACE => (setting::WIDEST_FLAT, setting::SCRATCH_ALIGNMENT),
            constant::PRIVATE_SPACE => (setting::WIDEST_PRIVATE, setting::SCRATCH_ALIGNMENT),
            constant::LOCAL_SPACE | constant::REGION_SPACE => (setting::WIDEST_DS, setting::MERGED_DS_ALIGNMENT),
            _ if !target.type_is(pointer, kind::GLOBAL_POINTER) => return None,
            _ if is_store => (setting::WIDEST_MERGED_STORE, setting::GLOBAL_ALIGNMENT),
            _ => (setting::WIDEST_MERGED_LOAD, setting::GLOBAL_ALIGNMENT),
        };
        let is_paired = target.type_is(pointer, kind::DS_POINTER);
        Some(Limits { widest: target.setting(widest) as u64 / 8, align: target.setting(align) as u64, is_paired })
    }

    fn allow(&self, bytes: u64, align: u64) -> bool {
        let needed = match bytes {
            12 if self.is_paired => 16,
            _ if self.is_paired => self.align.max(bytes / 2),
            _ => self.align,
        };
        (bytes.is_power_of_two() || bytes == 12) && align >= needed.min(bytes.next_power_of_two())
    }
}
