//! Where a lane is in its wave, its group and the grid, and how it sees the other lanes of its wave.

use super::{AccessOptions, Builder, Reduction, Value};
use crate::mir::{CallingConvention, ops};
use crate::tables::builtin::op;
use crate::tables::{Opcode, Predicate, Ty};

/// A dimension of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    /// The first, along which neighbouring lanes lie.
    X,
    /// The second.
    Y,
    /// The third.
    Z,
}

const ITEM_IDS: [Opcode; 3] = [op::AMDGCN_WORKITEM_ID_X, op::AMDGCN_WORKITEM_ID_Y, op::AMDGCN_WORKITEM_ID_Z];
const GROUP_IDS: [Opcode; 3] = [op::AMDGCN_WORKGROUP_ID_X, op::AMDGCN_WORKGROUP_ID_Y, op::AMDGCN_WORKGROUP_ID_Z];
const GROUP_SIZES: [Opcode; 3] = [op::R600_READ_LOCAL_SIZE_X, op::R600_READ_LOCAL_SIZE_Y, op::R600_READ_LOCAL_SIZE_Z];
const GROUP_COUNTS: [Opcode; 3] = [op::R600_READ_NGROUPS_X, op::R600_READ_NGROUPS_Y, op::R600_READ_NGROUPS_Z];
/// Where `grid_size_x` is in HSA's `hsa_kernel_dispatch_packet_t`.
const GRID_SIZE_OFFSET: i64 = 12;

/// Ids and sizes, for a kernel and the functions that it calls. Each is an `s32`.
impl Builder<'_> {
    /// The position of a kernel's work-item within its group.
    #[track_caller]
    pub fn work_item_id(&mut self, axis: Axis) -> Value {
        self.enter("work_item_id");
        self.along(axis, ITEM_IDS)
    }

    /// The position of a kernel's work-group within the grid.
    #[track_caller]
    pub fn work_group_id(&mut self, axis: Axis) -> Value {
        self.enter("work_group_id");
        self.along(axis, GROUP_IDS)
    }

    /// The position of a work-item within the grid.
    #[track_caller]
    pub fn global_id(&mut self, axis: Axis) -> Value {
        self.enter("global_id");
        let (group, size, item) = (self.along(axis, GROUP_IDS), self.items_per_group(axis), self.along(axis, ITEM_IDS));
        let first = self.apply(op::G_MUL, Ty::S32, &[group, size]);
        self.apply(op::G_ADD, Ty::S32, &[first, item])
    }

    /// How many work-items a group has. It is a constant after [`set_group_size`](Self::set_group_size).
    #[track_caller]
    pub fn group_size(&mut self, axis: Axis) -> Value {
        self.enter("group_size");
        self.items_per_group(axis)
    }

    /// How many work-groups the grid has.
    #[track_caller]
    pub fn group_count(&mut self, axis: Axis) -> Value {
        self.enter("group_count");
        self.along(axis, GROUP_COUNTS)
    }

    /// How many work-items the grid has, as the runtime's dispatch packet says.
    #[track_caller]
    pub fn grid_size(&mut self, axis: Axis) -> Value {
        self.enter("grid_size");
        let packet = self.compute(op::AMDGCN_DISPATCH_PTR, Ty::CONSTANT_POINTER, &[]);
        let offset = self.integer(Ty::S64, GRID_SIZE_OFFSET + 4 * axis as i64);
        let address = self.apply(op::G_PTR_ADD, packet.ty, &[packet, offset]);
        self.read(Ty::S32, address, AccessOptions::new())
    }

    fn along(&mut self, axis: Axis, opcodes: [Opcode; 3]) -> Value {
        let has_ids = matches!(self.function.info.convention, CallingConvention::Kernel | CallingConvention::Function);
        self.require(has_ids, || "only a kernel has ids; a shader gets them as arguments".to_owned());
        self.compute(opcodes[axis as usize], Ty::S32, &[])
    }

    fn items_per_group(&mut self, axis: Axis) -> Value {
        match self.function.info.group_size {
            Some(size) => self.integer(Ty::S32, size[axis as usize].into()),
            None => self.along(axis, GROUP_SIZES),
        }
    }
}

/// Operations on a wave. They see the lanes that are active: those that run the same block in the same iteration.
impl Builder<'_> {
    /// How many lanes a wave of this function has: 32 or 64.
    pub fn wave_size(&self) -> u32 {
        self.target.as_ref().map_or(64, |target| target.wave_size())
    }

    /// The number of the lane within its wave.
    #[track_caller]
    pub fn lane_id(&mut self) -> Value {
        self.enter("lane_id");
        self.own_lane()
    }

    /// A bit for each lane in which the condition holds. It has as many bits as the wave has lanes.
    #[track_caller]
    pub fn ballot(&mut self, condition: Value) -> Value {
        self.enter("ballot");
        self.votes(condition)
    }

    /// Whether the condition holds in any lane.
    #[track_caller]
    pub fn wave_any(&mut self, condition: Value) -> Value {
        self.enter("wave_any");
        self.compare_votes(Predicate::NE, condition)
    }

    /// Whether the condition holds in all lanes.
    #[track_caller]
    pub fn wave_all(&mut self, condition: Value) -> Value {
        self.enter("wave_all");
        let fails = self.inverted(condition);
        self.compare_votes(Predicate::EQ, fails)
    }

    /// The value of the first lane. The compiler then knows it to be the same in all, and keeps it in SGPRs.
    #[track_caller]
    pub fn read_first_lane(&mut self, value: Value) -> Value {
        self.enter("read_first_lane");
        self.apply(op::AMDGCN_READFIRSTLANE, value.ty, &[value])
    }

    /// The value of one lane, whose `s32` number is the same in all.
    #[track_caller]
    pub fn read_lane(&mut self, value: Value, lane: Value) -> Value {
        self.enter("read_lane");
        self.apply(op::AMDGCN_READLANE, value.ty, &[value, lane])
    }

    /// The value of the lane that each lane names with an `s32`. It is undefined if that lane is not active.
    #[track_caller]
    pub fn wave_shuffle(&mut self, value: Value, lane: Value) -> Value {
        self.enter("wave_shuffle");
        self.apply(op::AMDGCN_WAVE_SHUFFLE, value.ty, &[value, lane])
    }

    /// The value of the lane whose number differs in the bits of `mask`: one step of a butterfly.
    #[track_caller]
    pub fn wave_shuffle_xor(&mut self, value: Value, mask: u32) -> Value {
        self.enter("wave_shuffle_xor");
        let lanes = self.wave_size();
        self.require(mask < lanes, || format!("a wave has {lanes} lanes, so the mask cannot be {mask}"));
        let (own, mask) = (self.own_lane(), self.integer(Ty::S32, mask.into()));
        let partner = self.apply(op::G_XOR, Ty::S32, &[own, mask]);
        self.apply(op::AMDGCN_WAVE_SHUFFLE, value.ty, &[value, partner])
    }

    /// Reduces the values of the lanes to one, which all get. It takes an integer of up to 32 bits or of 64, or a float
    /// of 16 or 32.
    #[track_caller]
    pub fn wave_reduce(&mut self, reduction: Reduction, value: Value) -> Value {
        const ANY_STRATEGY: i64 = 0;
        self.enter("wave_reduce");
        self.require(!value.ty.is_vector(), || format!("`{}` is a vector; `reduce` makes one value of it", value.ty));
        let (opcode, input) = (self.reduction_of(reduction, value.ty).of_wave, self.operand(value));
        self.compute(opcode, value.ty, ops![input, ANY_STRATEGY])
    }

    fn own_lane(&mut self) -> Value {
        let (all, zero) = (self.integer(Ty::S32, -1), self.integer(Ty::S32, 0));
        let low = self.apply(op::AMDGCN_MBCNT_LO, Ty::S32, &[all, zero]);
        if self.wave_size() == 32 { low } else { self.apply(op::AMDGCN_MBCNT_HI, Ty::S32, &[all, low]) }
    }

    fn votes(&mut self, condition: Value) -> Value {
        self.require_condition(condition.ty);
        self.apply(op::AMDGCN_BALLOT, Ty::scalar(self.wave_size()), &[condition])
    }

    fn compare_votes(&mut self, test: Predicate, condition: Value) -> Value {
        let votes = self.votes(condition);
        let none = self.integer(votes.ty, 0);
        self.compared(test, votes, none)
    }
}
