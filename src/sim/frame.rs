//! The state of one function in a wave, and how calls and returns pass between two of them.
//!
//! Until functions have prologues, each frame has physical registers of its own. A callee finds just those that the
//! call names, and the caller gets back just those that the call defines. From then on there is one file, which a call
//! hands to the callee and a return hands back.
//!
//! The stack grows upward. A caller leaves arguments at its stack pointer, which is where the callee's frame starts.

use std::collections::BTreeMap;

use super::exec::Exec;
use super::launch::Purpose;
use super::memory::{Address, Space};
use super::number::{Num, lanes_of, mask};
use super::program::Program;
use super::registers::{Cell, PhysicalRegs, dwords_of};
use super::stage::Stage;
use super::wave::Flow;
use super::{Ran, Stop};
use crate::analysis::Rank;
use crate::mir::{BlockId, CallingConvention, InstId, Operand, RegisterMask, StackObject, StackObjectKind};
use crate::tables::builtin::{condition, constant};
use crate::tables::{PhysReg, RegFile};

pub const MAX_CALL_DEPTH: usize = 4096;
/// Where the stack begins, clear of the small addresses that inputs hold.
const STACK: u64 = 0x10_0000;
const STACK_ALIGNMENT: u64 = 16;
/// No object is given more room than this, so that the stack pointer does not overflow.
const LARGEST_OBJECT: u64 = 1 << 24;

/// The room between two objects that the simulator places, so that an access just outside one hits no other.
const GAP: u64 = 256;
/// No more than this above the stack pointer is taken to be the arguments of a call.
const OUTGOING_ARGUMENTS: u64 = 1024;
/// Plus the depth of the call: the address that it returns to.
const RETURN_ADDRESS: u64 = 0x6ab_cdef_0000;
const LINK: PhysReg = PhysReg::new(RegFile::Sgpr, 30, 2);

/// A call that a function waits for.
#[derive(Clone, Copy)]
struct Call {
    inst: InstId,
    /// The lanes that were active at the call.
    exec: u64,
    /// Those that are in the callee now.
    running: u64,
    /// Those that call another function through the same pointer, and have yet to.
    pending: u64,
}

pub struct Frame<'a> {
    pub program: &'a Program<'a>,
    pub block: BlockId,
    /// The index of the next instruction in the block.
    pub position: usize,
    /// By register, then lane, then dword. Empty until it is touched. A phi's next value follows all registers.
    pub regs: Vec<Vec<Cell>>,
    pub physical: PhysicalRegs,
    /// What each spill slot holds in each lane, until spills are lowered.
    pub spill_slots: BTreeMap<u32, Vec<Num>>,
    /// The lanes that were active ahead of the block's terminators, once those have begun.
    pub lanes_at_end: Option<u64>,
    /// What `exec` becomes when the block ends.
    pub next_exec: Option<u64>,
    /// In a block that ends in an `else`, the lanes that came through the `then`.
    pub then_lanes: u64,
    /// In unstructured code, the lanes that wait at each block.
    pub waiting: BTreeMap<Rank, u64>,
    /// The stack pointer on entry, in bytes of one lane.
    base: u64,
    /// The address of each stack object that is not fixed, by its index.
    objects: BTreeMap<u32, u64>,
    call: Option<Call>,
}

/// Whether the address is in the frame of a function that has been called, or of the one that a run starts in.
pub fn is_on_stack(Address(space, at): Address) -> bool {
    matches!(space, Space::Private(_)) && (STACK..STACK * 256).contains(&at)
}

fn stack_pointer(program: &Program<'_>) -> PhysReg {
    program.function.info.stack_pointer.or(PhysReg::from_name("sp_reg")).unwrap_or(PhysReg::NONE)
}

/// With buffer instructions, the stack pointer counts the bytes of all lanes.
fn stack_shift(program: &Program<'_>) -> u32 {
    if program.target.has(condition::USES_FLAT_SCRATCH) { 0 } else { program.target.wave_size().ilog2() }
}

/// Gives each stack object an address, and then the top of the frame.
fn place_objects(program: &Program<'_>, base: u64, addresses: &mut BTreeMap<u32, u64>) -> u64 {
    let stack = &program.function.info.frame;
    let ends = stack.fixed.values().map(|object| object.bytes.saturating_add_signed(object.offset).min(LARGEST_OBJECT));
    let mut top = base + ends.max().unwrap_or(0);
    for (index, object) in &stack.objects {
        let address = top.next_multiple_of(object.align.min(STACK));
        addresses.insert(*index, address);
        top = address + object.bytes.min(LARGEST_OBJECT) + GAP;
    }
    top.next_multiple_of(STACK_ALIGNMENT)
}

/// Sets the pointers into a frame whose objects have their offsets.
fn stand_in_for_prologue(program: &Program<'_>, base: u64, physical: &mut PhysicalRegs) {
    let info = &program.function.info;
    let is_realigned = info.frame.align() > STACK_ALIGNMENT && !info.is_entry;
    let start = base.next_multiple_of(info.frame.align().min(STACK));
    let moves_on = info.is_entry || info.frame.has_calls || info.frame.is_dynamic() || is_realigned;
    let top =
        if moves_on { (start + u64::from(info.frame.stack_bytes)).next_multiple_of(STACK_ALIGNMENT) } else { base };
    let base_pointer = is_realigned.then_some(PhysReg::new(RegFile::Sgpr, constant::BASE_POINTER_SGPR as u32, 1));
    let frame_pointer = info.frame_pointer.filter(|_| moves_on && !info.is_entry);
    for (pointer, address) in [(Some(stack_pointer(program)), top), (frame_pointer, start), (base_pointer, base)] {
        if let Some(pointer) = pointer {
            physical.preset(pointer, (address << stack_shift(program)) as u32);
        }
    }
}

impl<'a> Frame<'a> {
    pub fn outermost(program: &'a Program<'a>) -> Frame<'a> {
        let owns_scratch = program.function.info.is_entry && program.stage >= Stage::FrameLaidOut;
        let mut physical = PhysicalRegs::default();
        physical.are_launched = true;
        if program.stage >= Stage::Framed && !owns_scratch {
            physical.preset(stack_pointer(program), (STACK << stack_shift(program)) as u32);
        }
        Frame::new(program, if owns_scratch { 0 } else { STACK }, physical)
    }

    fn new(program: &'a Program<'a>, base: u64, mut physical: PhysicalRegs) -> Frame<'a> {
        let mut objects = BTreeMap::new();
        match program.stage {
            Stage::Virtual => {
                let top = place_objects(program, base, &mut objects);
                physical.preset(stack_pointer(program), (top << stack_shift(program)) as u32);
            }
            Stage::FrameLaidOut | Stage::Allocated => stand_in_for_prologue(program, base, &mut physical),
            _ => {}
        }
        Frame {
            program,
            block: program.function.layout.first().copied().unwrap_or_default(),
            position: 0,
            regs: vec![Vec::new(); program.regs.len() * 2],
            physical,
            spill_slots: BTreeMap::new(),
            lanes_at_end: None,
            next_exec: None,
            then_lanes: 0,
            waiting: BTreeMap::new(),
            base,
            objects,
            call: None,
        }
    }

    pub fn object_address(&self, is_fixed: bool, index: u32) -> u64 {
        if !is_fixed {
            return self.objects.get(&index).copied().unwrap_or(self.base);
        }
        let object = self.program.function.info.frame.fixed.get(&index);
        self.base.wrapping_add_signed(object.map_or(0, |object| object.offset))
    }

    /// Whether the address may be that of one of the frame's variables or arguments.
    fn may_hold(&self, address: u64) -> bool {
        let stack = &self.program.function.info.frame;
        let holds = |is_fixed: bool, (index, object): (&u32, &StackObject)| {
            object.kind == StackObjectKind::VariableSized
                || address.wrapping_sub(self.object_address(is_fixed, *index)) < object.bytes
        };
        stack.objects.iter().any(|object| holds(false, object)) || stack.fixed.iter().any(|object| holds(true, object))
    }

    /// The dwords of physical registers that the function has touched, but for its stack pointer.
    pub fn inputs_read(&self) -> impl Iterator<Item = PhysReg> {
        self.physical.iter().map(|dword| dword.reg).filter(|dword| *dword != stack_pointer(self.program))
    }

    /// The lanes that a call through a divergent pointer has not served yet.
    pub fn pending_callers(&self) -> Option<u64> {
        self.call.map(|call| call.pending)
    }
}

impl<'a> Exec<'a, '_> {
    /// The first free address of a lane's stack.
    pub fn stack_top(&mut self) -> Num {
        let shift = stack_shift(self.program);
        self.raw(stack_pointer(self.program).into(), 0, 0, 32).map(|bits| bits >> shift)
    }

    pub fn set_stack_top(&mut self, top: Num) {
        let shift = stack_shift(self.program);
        self.set_raw(stack_pointer(self.program).into(), 0, 0, 32, top.map(|bits| bits << shift));
    }

    /// Whether a check has led a kernel outside its variables, where what it hits depends on how they are laid out.
    pub fn strays_from_objects(&mut self, address: u64) -> bool {
        if self.launch.purpose == Purpose::Run || self.executable.stands_in || self.program.stage > Stage::Virtual {
            return false;
        }
        let is_argument = address.wrapping_sub(self.stack_top().value) < OUTGOING_ARGUMENTS;
        let is_callers = !self.executable.entry.function.info.is_entry && address < STACK;
        !(is_argument
            || is_callers
            || self.wave.callers.iter().chain([&self.wave.frame]).rev().any(|own| own.may_hold(address)))
    }

    /// The dwords of the numbered registers that an instruction defines, or reads.
    fn passed_dwords(&self, inst: InstId, is_def: bool) -> impl Iterator<Item = PhysReg> + use<'a> {
        let operands = self.program.function.all_operands(inst).iter().filter(move |own| own.is_def() == is_def);
        operands.filter_map(|operand| operand.phys()).filter(|reg| reg.file != RegFile::Named).flat_map(dwords_of)
    }

    fn callee_frame(&mut self, callee: &'a Program<'a>, base: u64) -> Ran<Frame<'a>> {
        if callee.function.layout.is_empty() {
            return Err(Stop::NoCallee(callee.function.name.clone()));
        }
        self.launch.limits.admit(callee)?;
        if self.program.stage >= Stage::Framed {
            return Ok(Frame::new(callee, base, std::mem::take(&mut self.wave.frame.physical)));
        }
        let mut passed = PhysicalRegs::default();
        for dword in self.passed_dwords(self.inst, false) {
            passed.touch(dword, || self.physical(dword).cells.clone());
        }
        Ok(Frame::new(callee, base, passed))
    }

    /// Starts `callee` in the lanes `running`. The call is executed again for the lanes `pending`.
    pub fn call(&mut self, callee: &'a Program<'a>, running: u64, pending: u64) -> Ran {
        if self.wave.callers.len() == MAX_CALL_DEPTH {
            return Err(Stop::TooDeep);
        }
        let base = self.stack_top().value;
        if self.program.stage >= Stage::Framed {
            self.set_raw(self.results[0], 0, 0, 64, Num::of(RETURN_ADDRESS + self.wave.callers.len() as u64));
        }
        let frame = self.callee_frame(callee, base)?;
        let exec = self.wave.frame.call.map_or(self.wave.exec, |call| call.exec);
        self.wave.frame.call = Some(Call { inst: self.inst, exec, running, pending });
        self.wave.callers.push(std::mem::replace(&mut self.wave.frame, frame));
        (self.program, self.wave.exec) = (callee, running);
        Ok(())
    }

    /// Puts `callee` in the place of this function, with a frame that starts `shift` bytes from this one's start.
    pub fn tail_call(&mut self, callee: &'a Program<'a>, shift: i64) -> Ran {
        self.wave.frame = self.callee_frame(callee, self.wave.frame.base.wrapping_add_signed(shift) & 0xffff_ffff)?;
        self.program = callee;
        Ok(())
    }

    fn not_preserved(&self, reg: PhysReg) -> Ran {
        Err(Stop::NotPreserved { function: self.program.function.name.clone(), what: reg.to_string() })
    }

    /// Holds a function with a prologue to the calling convention, as it jumps to `address`.
    pub fn require_proper_return(&mut self, address: u64) -> Ran {
        self.require_all_awaited()?;
        let (launch, first_item) = (self.launch, self.wave.first_item);
        let expected = match self.wave.callers.len().checked_sub(1) {
            Some(depth) => RETURN_ADDRESS + depth as u64,
            None => (0..).zip(dwords_of(LINK)).map(|(at, dword)| u64::from(launch.input(dword, 0)) << (32 * at)).sum(),
        };
        if address != expected {
            return self.not_preserved(LINK);
        }
        // Where the caller is at hand, it goes wrong by itself.
        if !self.wave.callers.is_empty() || self.program.function.info.convention != CallingConvention::Function {
            return Ok(());
        }
        if self.wave.exec != launch.exec & mask(self.size()) {
            return Err(Stop::LostLanes(self.program.function.name.clone()));
        }
        if self.stack_top().value != STACK {
            return self.not_preserved(stack_pointer(self.program));
        }
        let kept =
            if self.has(condition::GFX90A_INSTS) { RegisterMask::FunctionWithAgprs } else { RegisterMask::Function };
        let written =
            self.wave.frame.physical.iter().filter(|own| own.is_written && own.reg != stack_pointer(self.program));
        for dword in written.filter(|own| !own.reg.overlaps(LINK)) {
            // Every VGPR must come back as it was in the lanes that are not active.
            let kept_lanes = match dword.reg.file {
                _ if kept.preserves(dword.reg) => u64::MAX,
                RegFile::Vgpr | RegFile::Agpr => !self.wave.exec,
                _ => 0,
            };
            let is_changed = |lane: u32| dword.cells[lane as usize].value != launch.input(dword.reg, first_item + lane);
            if lanes_of(kept_lanes & mask(dword.cells.len() as u32)).any(is_changed) {
                return self.not_preserved(dword.reg);
            }
        }
        Ok(())
    }

    /// Fills the registers that the call does not preserve with garbage.
    fn clobber(&mut self, call: Call) {
        let operands = self.program.function.all_operands(call.inst);
        let Some(&Operand::Mask(kept)) = operands.iter().find(|own| matches!(own, Operand::Mask(_))) else { return };
        let descriptor = self.program.function.info.scratch_descriptor.unwrap_or(PhysReg::NONE);
        let is_lost = |dword: &PhysReg| match dword.file {
            RegFile::Named | RegFile::Ttmp => dword.overlaps(PhysReg::VCC),
            _ => !kept.preserves(*dword) && !descriptor.overlaps(*dword),
        };
        let lost: Vec<PhysReg> = self.wave.frame.physical.iter().map(|dword| dword.reg).filter(is_lost).collect();
        for dword in lost {
            for lane in lanes_of(if dword.is_per_lane() { call.running } else { 1 }) {
                self.set_raw(dword.into(), lane, 0, 32, self.garbage(dword.index() << 8 | lane));
            }
        }
    }

    fn take_results(&mut self, call: Call, callee: PhysicalRegs) {
        if self.program.stage >= Stage::Framed {
            self.wave.frame.physical = callee;
            return;
        }
        if self.program.stage == Stage::Allocated {
            self.clobber(call);
        }
        for dword in self.passed_dwords(call.inst, true) {
            for lane in lanes_of(if dword.is_per_lane() { call.running } else { 1 }) {
                let cell = callee.get(dword).map(|result| result.cells[lane as usize]);
                let value = cell.map_or_else(|| self.garbage(lane), Num::from);
                self.set_raw(Operand::from(dword), lane, 0, 32, value);
            }
        }
    }

    /// Returns from the function, in the active lanes.
    pub fn leave(&mut self) -> Ran {
        if self.resume_waiting_lanes() {
            return Ok(());
        }
        let Some((caller, call)) = self.wave.callers.pop().and_then(|frame| frame.call.map(|call| (frame, call)))
        else {
            self.wave.flow = Flow::End;
            return Ok(());
        };
        if self.wave.exec != call.running && !self.executable.is_unstructured {
            return Err(Stop::LostLanes(self.program.function.name.clone()));
        }
        let callee = std::mem::replace(&mut self.wave.frame, caller);
        self.program = self.wave.frame.program;
        self.take_results(call, callee.physical);
        self.wave.exec = call.exec;
        if call.pending == 0 {
            self.wave.frame.call = None;
        } else {
            self.wave.frame.position -= 1;
        }
        Ok(())
    }
}
