//! What holds an instruction in its place, besides its virtual registers.

use crate::mir::{Access, Flags, Function, InstId, MemOperand, Operand, RegFlags};
use crate::tables::builtin::{constant, operand, property};
use crate::tables::{Format, OperandName, PhysReg, RegFile, Tables};

bitflags::bitflags! {
    /// The physical registers whose writers may move.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Specials: u8 {
        const SCC = 1;
        const VCC = 1 << 1;
        const M0 = 1 << 2;
    }

    /// Kinds of memory, no two of which overlap.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Memories: u8 {
        const GLOBAL = 1;
        const LDS = 1 << 1;
        const PRIVATE = 1 << 2;
        const GDS = 1 << 3;
    }
}

impl Specials {
    fn of(reg: PhysReg) -> Specials {
        match reg {
            PhysReg::SCC => Specials::SCC,
            PhysReg::M0 => Specials::M0,
            _ if reg.overlaps(PhysReg::VCC) => Specials::VCC,
            _ => Specials::empty(),
        }
    }
}

impl Memories {
    fn of(memory: &MemOperand) -> Memories {
        match i64::from(memory.space) {
            constant::FLAT_SPACE => Memories::GLOBAL | Memories::LDS | Memories::PRIVATE,
            constant::LOCAL_SPACE => Memories::LDS,
            constant::PRIVATE_SPACE => Memories::PRIVATE,
            constant::REGION_SPACE => Memories::GDS,
            _ => Memories::GLOBAL,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MemoryEffect {
    /// Also that of a load from memory that never changes.
    #[default]
    None,
    Reads(Memories),
    /// No store before it writes what it reads, but one after it may.
    ReadsUnclobbered(Memories),
    Writes(Memories),
    /// No access may pass it: a barrier, a fence, or a volatile or atomic access.
    Orders,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Effects {
    /// Nothing may pass it.
    pub is_boundary: bool,
    pub reads: Specials,
    /// Those whose new value may be read.
    pub writes: Specials,
    pub clobbers: Specials,
    pub memory: MemoryEffect,
}

impl Effects {
    pub fn of(function: &Function, tables: &Tables, inst: InstId) -> Effects {
        let is = |any| tables.is(function[inst].opcode, any);
        let mut effects = Effects {
            is_boundary: function[inst].flags.contains(Flags::WHOLE_WAVE)
                || is(property::TERMINATOR | property::CALL)
                || (is(property::SIDE_EFFECTS) && !is(property::ORDERS_ONLY_MEMORY)),
            memory: memory_effect(function, tables, inst),
            ..Effects::default()
        };
        for operand in function.all_operands(inst) {
            let Operand::Phys { reg, flags, .. } = *operand else { continue };
            let special = Specials::of(reg);
            if !flags.contains(RegFlags::DEF) {
                effects.reads |= special;
                // An argument or a result is copied before the allocator gives its register away.
                let is_allocatable = matches!(reg.file, RegFile::Sgpr | RegFile::Vgpr | RegFile::Agpr);
                effects.is_boundary |= is_allocatable && tables.format(function[inst].opcode) == Format::None;
            } else if special.is_empty() {
                effects.is_boundary = true;
            } else if flags.contains(RegFlags::DEAD) {
                effects.clobbers |= special;
            } else {
                effects.writes |= special;
            }
        }
        effects
    }
}

fn memory_effect(function: &Function, tables: &Tables, inst: InstId) -> MemoryEffect {
    let is = |any| tables.is(function[inst].opcode, any);
    if !is(property::MAY_LOAD | property::MAY_STORE | property::SIDE_EFFECTS) {
        return MemoryEffect::None;
    }
    let memory = function.memory_of(inst);
    if is(property::SIDE_EFFECTS | property::ATOMIC) || memory.is_empty() || !memory.iter().all(MemOperand::is_simple) {
        return MemoryEffect::Orders;
    }
    let touched = memory.iter().map(Memories::of).collect();
    let is_unchanging = |memory: &MemOperand| {
        memory.access.contains(Access::INVARIANT)
            || matches!(memory.space.into(), constant::CONSTANT_SPACE | constant::CONSTANT32_SPACE)
    };
    if is(property::MAY_STORE) {
        MemoryEffect::Writes(touched)
    } else if memory.iter().all(is_unchanging) {
        MemoryEffect::None
    } else if memory.iter().all(|memory| memory.access.contains(Access::NO_CLOBBER)) {
        MemoryEffect::ReadsUnclobbered(touched)
    } else {
        MemoryEffect::Reads(touched)
    }
}

/// What is known of where an access goes.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    avoided_objects: u32,
    extent: Option<Extent>,
}

impl Footprint {
    /// The instruction must have a memory operand.
    pub fn of(function: &Function, tables: &Tables, inst: InstId) -> Footprint {
        let avoided_objects = function.memory_of(inst).iter().fold(!0, |all, memory| all & memory.avoided_objects);
        Footprint { avoided_objects, extent: Extent::of(function, tables, inst) }
    }

    pub fn is_apart_from(&self, other: &Footprint) -> bool {
        self.avoided_objects | other.avoided_objects == !0
            || self.extent.zip(other.extent).is_some_and(|(own, other)| own.is_apart_from(&other))
    }
}

/// The bytes that an access covers, at a constant offset from its registers.
#[derive(Clone, Copy, Debug)]
struct Extent {
    format: Format,
    base: [Operand; 2],
    start: i64,
    end: i64,
}

impl Extent {
    fn of(function: &Function, tables: &Tables, inst: InstId) -> Option<Extent> {
        let (opcode, [memory]) = (function[inst].opcode, function.memory_of(inst)) else { return None };
        let named = |name: OperandName| {
            let position = tables.operands_of(opcode).iter().position(|def| def.name == name);
            position.and_then(|position| function.all_operands(inst).get(position).copied()).unwrap_or_default()
        };
        let format = tables.format(opcode);
        let base = match format {
            Format::Ds => [named(operand::ADDR), Operand::None],
            Format::Flat | Format::Global | Format::Scratch => [named(operand::VADDR), named(operand::SADDR)],
            // Any other buffer may have a stride, or an index in the place of an offset.
            Format::Mubuf if Memories::of(memory) == Memories::PRIVATE => {
                [named(operand::VADDR), named(operand::SOFFSET)]
            }
            _ => return None,
        };
        let start = named(operand::OFFSET).int().filter(|_| memory.bytes() > 0)?;
        Some(Extent { format, base, start, end: start.saturating_add(memory.bytes().into()) })
    }

    fn is_apart_from(&self, other: &Extent) -> bool {
        self.format == other.format && self.base == other.base && (self.end <= other.start || other.end <= self.start)
    }
}
