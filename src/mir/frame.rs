//! A function's stack frame.

use std::collections::BTreeMap;

use super::{Function, Operand, TextId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StackObjectKind {
    #[default]
    Plain,
    SpillSlot,
    /// Stands for what `G_DYN_STACKALLOC` takes, which makes the function keep a stack pointer.
    VariableSized,
}

impl StackObjectKind {
    pub const WORDS: [(StackObjectKind, &str); 3] =
        [(Self::Plain, "default"), (Self::SpillSlot, "spill-slot"), (Self::VariableSized, "variable-sized")];
}

#[derive(Clone, Copy, Debug, Default)]
pub struct StackObject {
    pub kind: StackObjectKind,
    /// For a fixed object, from the stack pointer on entry. The back end gives the others theirs.
    pub offset: i64,
    pub bytes: u64,
    pub align: u64,
    /// A fixed object that nothing writes.
    pub is_immutable: bool,
    /// The `alloca` that it comes from.
    pub name: TextId,
    /// The keys that wavesel does not interpret, each with its leading comma.
    pub other_keys: TextId,
}

impl StackObject {
    pub fn new(bytes: u64, align: u64) -> StackObject {
        StackObject { bytes, align, ..StackObject::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// By their numbers in `%stack.N`.
    pub objects: BTreeMap<u32, StackObject>,
    /// The arguments on the caller's part of the stack, by their numbers in `%fixed-stack.N`.
    pub fixed: BTreeMap<u32, StackObject>,
    /// The frame is aligned to this, if no object needs more. 0 asks for nothing.
    pub least_align: u64,
    /// A lane's bytes, without its callees' and the dynamic allocas. The back end sets it.
    pub stack_bytes: u32,
    /// Tail calls do not count.
    pub has_calls: bool,
    pub has_tail_call: bool,
    pub is_return_address_taken: bool,
}

impl Frame {
    pub fn object(&self, is_fixed: bool, index: u32) -> Option<&StackObject> {
        if is_fixed { self.fixed.get(&index) } else { self.objects.get(&index) }
    }

    /// The number that the next new object gets.
    pub fn next_index(&self) -> u32 {
        next_index(&self.objects)
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.fixed.is_empty()
    }

    /// Whether it has an alloca whose size is known only at run time.
    pub fn is_dynamic(&self) -> bool {
        self.objects.values().any(|object| object.kind == StackObjectKind::VariableSized)
    }

    pub fn align(&self) -> u64 {
        self.objects.values().map(|object| object.align).fold(self.least_align.max(1), u64::max)
    }
}

fn next_index(objects: &BTreeMap<u32, StackObject>) -> u32 {
    objects.last_key_value().map_or(0, |(last, _)| last.saturating_add(1))
}

fn push(objects: &mut BTreeMap<u32, StackObject>, object: StackObject) -> u32 {
    let index = next_index(objects);
    objects.insert(index, object);
    index
}

impl Function {
    /// Adds an unnamed object to the frame, and gives the operand of its `G_FRAME_INDEX`.
    pub(crate) fn add_stack_object(&mut self, object: StackObject) -> Operand {
        let object = StackObject { name: TextId::NONE, other_keys: TextId::NONE, ..object };
        let index = push(&mut self.info.frame.objects, object);
        Operand::Frame { is_fixed: false, index, spelling: self.add_text(&format!("%stack.{index}")) }
    }

    /// As `add_stack_object`, for an argument at a known offset.
    pub(crate) fn add_fixed_object(&mut self, object: StackObject) -> Operand {
        let index = push(&mut self.info.frame.fixed, object);
        Operand::Frame { is_fixed: true, index, spelling: self.add_text(&format!("%fixed-stack.{index}")) }
    }
}
