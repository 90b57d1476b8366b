//! Which memory an instruction may read or write.
//!
//! Two accesses can meet only if they share both a kind of memory and an object. The objects that are told apart are
//! `noalias` parameters, stack objects and variables of the module. Each has a bit, as long as bits last, so that any
//! number of accesses has one small summary and no pass compares accesses in pairs.

use std::ops::{BitOr, BitOrAssign};

use rustc_hash::FxHashMap;

use super::address::{PlainAccess, input};
use crate::analysis::Cfg;
use crate::mir::module::ParameterFlags;
use crate::mir::{Access, Function, InstId, MemOperand, Operand, VReg};
use crate::tables::builtin::{constant, kind, op, property};
use crate::tables::{Form, Ty};
use crate::target::Subtarget;

/// A set of objects.
type Objects = u32;

/// All memory that has no bit of its own.
const UNNAMED: Objects = 1;
/// Stands for every object whose address may have been stored, or passed on as a number.
const ANY_ESCAPED: Objects = 2;
/// After this many rounds through the loops of a function, any pointer may point anywhere.
const MAX_ROUNDS: usize = 6;

/// A set of objects for each of global memory, the LDS, private memory and the GDS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Locations(u128);

impl Locations {
    pub const NONE: Locations = Locations(0);
    pub const ALL: Locations = Locations(!0);
    const GLOBAL: Locations = Locations(Objects::MAX as u128);

    fn new(pointer: Ty, objects: Objects, target: &Subtarget<'_>) -> Locations {
        let within = |memory: u32| Locations(u128::from(objects) << (memory * Objects::BITS));
        match pointer.space().map(i64::from) {
            Some(constant::LOCAL_SPACE) => within(1),
            Some(constant::PRIVATE_SPACE) => within(2),
            Some(constant::REGION_SPACE) => within(3),
            _ if target.type_is(pointer, kind::GLOBAL_POINTER) => within(0),
            Some(constant::BUFFER_RESOURCE_SPACE) => within(0),
            _ => within(0) | within(1) | within(2),
        }
    }

    pub fn meets(self, other: Locations) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Locations {
    type Output = Locations;

    fn bitor(self, other: Locations) -> Locations {
        Locations(self.0 | other.0)
    }
}

impl BitOrAssign for Locations {
    fn bitor_assign(&mut self, other: Locations) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Effects {
    pub reads: Locations,
    pub writes: Locations,
    /// It may order this lane's accesses with those of others, so none may move past it.
    pub synchronizes: bool,
}

/// Whether no store can change what a load at this address reads.
pub fn is_read_only(address: Ty, access: Access) -> bool {
    let is_constant = |space: u32| [constant::CONSTANT_SPACE, constant::CONSTANT32_SPACE].contains(&space.into());
    access.contains(Access::INVARIANT) || address.space().is_some_and(is_constant)
}

/// Where among all its operands a generic load, store or atomic has its address.
pub fn address_position(function: &Function, target: &Subtarget<'_>, inst: InstId) -> Option<usize> {
    let opcode = function[inst].opcode;
    let is_atomic = target.tables.is(opcode, property::ATOMIC) && target.tables[opcode].form() == Form::Generic;
    let position = match opcode {
        op::G_LOAD | op::G_SEXTLOAD | op::G_ZEXTLOAD | op::G_STORE => 1,
        _ if is_atomic => function[inst].results.into(),
        _ => return None,
    };
    Some(position).filter(|position| {
        function.all_operands(inst)[*position].reg().is_some_and(|reg| function[reg].ty.is_pointer())
    })
}

/// Whether an instruction's result points into the same objects as the pointers among its inputs.
pub fn passes_pointer_on(function: &Function, inst: InstId) -> bool {
    matches!(
        function[inst].opcode,
        op::G_PTR_ADD
            | op::G_PTRMASK
            | op::G_ADDRSPACE_CAST
            | op::G_SELECT
            | op::G_PHI
            | op::G_FREEZE
            | op::G_ASSERT_ALIGN
    )
}

#[derive(PartialEq, Eq, Hash)]
enum Object<'a> {
    Parameter(i64),
    Stack(u32),
    Variable(&'a str),
}

pub struct Aliases<'a> {
    target: &'a Subtarget<'a>,
    /// By register.
    pointees: Vec<Objects>,
    /// The module's variables, which any parameter may point into.
    variables: Objects,
    escaped: Objects,
    has_named_objects: bool,
}

impl<'a> Aliases<'a> {
    pub fn new(function: &Function, target: &'a Subtarget<'a>, cfg: &Cfg) -> Aliases<'a> {
        let pointees = vec![0; function.regs.len()];
        let mut aliases = Aliases { target, pointees, variables: 0, escaped: 0, has_named_objects: false };
        let mut bits = FxHashMap::default();
        let (mut derived, mut handed_on) = (Vec::new(), Vec::new());
        for &inst in cfg.order.iter().flat_map(|block| &function[*block].insts) {
            for (position, operand) in function.all_operands(inst).iter().enumerate() {
                let Some(reg) = operand.reg().filter(|reg| function[*reg].ty.space().is_some()) else { continue };
                let derives = passes_pointer_on(function, inst);
                match operand.used_reg() {
                    None if !operand.is_def() => {}
                    None if derives => derived.push(reg),
                    None => aliases.pointees[reg.index()] = aliases.root(function, inst, &mut bits),
                    Some(_) if derives || function[inst].opcode == op::G_ICMP => {}
                    Some(_) if address_position(function, target, inst) == Some(position) => {}
                    Some(_) => handed_on.push(function.resolve(reg)),
                }
            }
        }
        aliases.has_named_objects = !bits.is_empty();
        if !(0..MAX_ROUNDS).any(|_| aliases.propagate(function, &derived)) {
            aliases.pointees.fill(Objects::MAX);
            aliases.escaped = Objects::MAX;
        }
        aliases.escaped =
            handed_on.iter().fold(aliases.escaped, |escaped, reg| escaped | aliases.pointees[reg.index()]);
        aliases
    }

    /// What a pointer that comes from no other may point into.
    fn root<'f>(&mut self, function: &'f Function, inst: InstId, bits: &mut FxHashMap<Object<'f>, Objects>) -> Objects {
        let object = match (function[inst].opcode, function.inputs(inst)) {
            (op::G_PARAMETER, [Operand::Imm(index), _]) => {
                let parameter = function.info.signature.parameters.get(*index as usize);
                if !parameter.is_some_and(|parameter| parameter.flags.contains(ParameterFlags::NO_ALIAS)) {
                    return UNNAMED;
                }
                Object::Parameter(*index)
            }
            (op::G_FRAME_INDEX, [Operand::Frame { is_fixed: false, index, .. }]) => Object::Stack(*index),
            (op::G_GLOBAL_VALUE, [Operand::Symbol { name, .. }]) => {
                // All arrays of the dynamic LDS start at one address, and the linker may join what it can replace.
                let symbol = function.text(*name);
                let global = function.info.module.global(symbol);
                if !global.is_some_and(|global| global.bytes() > 0 && global.linkage.is_internal()) {
                    return UNNAMED;
                }
                Object::Variable(symbol)
            }
            _ => return ANY_ESCAPED,
        };
        let is_variable = matches!(object, Object::Variable(_));
        let next = (2 * ANY_ESCAPED).checked_shl(bits.len() as u32).filter(|bit| *bit != 0).unwrap_or(UNNAMED);
        let bit = *bits.entry(object).or_insert(next);
        self.variables |= if is_variable { bit } else { 0 };
        bit
    }

    /// Says whether all was settled already.
    fn propagate(&mut self, function: &Function, derived: &[VReg]) -> bool {
        let mut is_settled = true;
        for result in derived {
            let inputs = function.inputs(function[*result].def).iter().filter_map(|input| input.reg());
            let objects = inputs.fold(0, |objects, reg| objects | self.pointees[function.resolve(reg).index()]);
            is_settled &= std::mem::replace(&mut self.pointees[result.index()], objects) == objects;
        }
        is_settled
    }

    fn widened(&self, mut objects: Objects) -> Objects {
        if objects & ANY_ESCAPED != 0 {
            objects |= self.escaped | UNNAMED;
        }
        if objects & UNNAMED != 0 { objects | self.variables } else { objects }
    }

    fn objects(&self, function: &Function, pointer: VReg) -> Objects {
        self.widened(self.pointees.get(function.resolve(pointer).index()).copied().unwrap_or(Objects::MAX))
    }

    /// What an access through this pointer may touch.
    pub fn locations(&self, function: &Function, pointer: VReg) -> Locations {
        Locations::new(function[pointer].ty, self.objects(function, pointer), self.target)
    }

    /// Tells the scheduler which objects each plain access avoids, as it cannot follow the pointers of selected code.
    pub fn describe_accesses(&self, function: &mut Function) {
        if !self.has_named_objects {
            return;
        }
        let accesses: Vec<(InstId, PlainAccess)> =
            function.all_insts().filter_map(|inst| Some((inst, PlainAccess::of(function, inst)?))).collect();
        for (inst, PlainAccess { address, memory, .. }) in accesses {
            let avoided_objects = !self.objects(function, address);
            function[inst].memory = function.add_memory(MemOperand { avoided_objects, ..memory });
        }
    }

    #[inline(always)]
    pub fn effects(&self, function: &Function, inst: InstId) -> Effects {
        let any = property::MAY_LOAD | property::MAY_STORE | property::SIDE_EFFECTS;
        if self.target.tables.is(function[inst].opcode, any) {
            self.effects_of_access(function, inst)
        } else {
            Effects::default()
        }
    }

    fn effects_of_access(&self, function: &Function, inst: InstId) -> Effects {
        let is = |any| self.target.tables.is(function[inst].opcode, any);
        let memory = function.memory_of(inst);
        let synchronizes = memory.iter().any(|memory| !memory.is_simple());
        let through = |index| input(function, inst, index).map_or(Locations::ALL, |reg| self.locations(function, reg));
        let touched = match address_position(function, self.target, inst) {
            Some(position) => through(position - usize::from(function[inst].results)),
            None if is(property::WRITES_NO_MEMORY) => return Effects { synchronizes: true, ..Effects::default() },
            None => match function[inst].opcode {
                op::G_MEMSET => return Effects { reads: Locations::NONE, writes: through(0), synchronizes },
                op::G_MEMCPY | op::G_MEMCPY_INLINE | op::G_MEMMOVE => {
                    return Effects { reads: through(1), writes: through(0), synchronizes };
                }
                _ if is(property::SIDE_EFFECTS) => {
                    return Effects { reads: Locations::ALL, writes: Locations::ALL, synchronizes: true };
                }
                _ => self.touched_by_intrinsic(function, inst),
            },
        };
        let mut effects = Effects {
            reads: if is(property::MAY_LOAD) { touched } else { Locations::NONE },
            writes: if is(property::MAY_STORE) { touched } else { Locations::NONE },
            synchronizes: synchronizes || is(property::ATOMIC),
        };
        // By an atomic read a lane may learn of what the host, or another kernel, has written meanwhile.
        if effects.reads.meets(Locations::GLOBAL) && memory.iter().any(|memory| memory.is_atomic()) {
            effects.writes |= Locations::new(Ty::GLOBAL_POINTER, self.widened(ANY_ESCAPED), self.target);
        }
        effects
    }

    /// Besides its pointers, an intrinsic may have a descriptor of global memory.
    fn touched_by_intrinsic(&self, function: &Function, inst: InstId) -> Locations {
        let regs = function.inputs(inst).iter().filter_map(|input| input.reg());
        let pointers = regs.filter(|reg| function[*reg].ty.is_pointer());
        let described = Locations::new(Ty::GLOBAL_POINTER, self.widened(ANY_ESCAPED), self.target);
        pointers.fold(described, |touched, pointer| touched | self.locations(function, pointer))
    }
}
