//! One instruction's view of the wave: its operands, by lane and by bit.

use super::launch::{Launch, Purpose};
use super::memory::{Address, OFFSET_TABLE, Space};
use super::number::{Num, lanes_of, mask, mix};
use super::program::{Executable, Program, RegLayout, Storage, name_of};
use super::registers::{Cell, PhysicalDword};
use super::stage::Stage;
use super::wave::{Machine, Wave};
use super::{Ran, Stop};
use crate::mir::{Flags, InstId, MemOperand, Operand, RELOCATIONS, VReg};
use crate::tables::{ConditionId, OperandDef};
use crate::tables::{PhysReg, RegFile, Ty};

/// What `S_GETPC_B64` gives. Most sums with it carry into the high half.
pub const PROGRAM_COUNTER: u64 = 0x7ff_ffff_f000;

pub struct Exec<'a, 'w> {
    pub executable: &'a Executable<'a>,
    /// That of the wave's current frame.
    pub program: &'a Program<'a>,
    pub launch: &'w Launch,
    pub machine: &'w mut Machine,
    pub wave: &'w mut Wave<'a>,
    pub inst: InstId,
    pub results: &'a [Operand],
    pub inputs: &'a [Operand],
}

impl<'a> Exec<'a, '_> {
    pub fn size(&self) -> u32 {
        self.wave.outputs.len() as u32
    }

    pub fn has(&self, condition: ConditionId) -> bool {
        self.program.target.has(condition)
    }

    pub fn flagged(&self, flags: Flags) -> bool {
        self.program.function[self.inst].flags.contains(flags)
    }

    pub fn access(&self) -> MemOperand {
        self.program.function.memory_of(self.inst).first().copied().unwrap_or_default()
    }

    /// Each operand that the instruction's row declares, with its name.
    pub fn declared(&self) -> impl Iterator<Item = (&'a str, OperandDef, Operand)> + use<'a> {
        let (function, tables) = (self.program.function, self.program.target.tables);
        tables
            .operands_of(function[self.inst].opcode)
            .iter()
            .zip(function.all_operands(self.inst))
            .map(|(def, operand)| (tables.name(tables[def.name]), *def, *operand))
    }

    /// The operand that the instruction's row calls by one of these names.
    pub fn named(&self, names: &[&str]) -> Option<Operand> {
        self.declared().find(|operand| names.contains(&operand.0)).map(|operand| operand.2)
    }

    /// Bits of the operand that has one of these names; 0 if the instruction has none.
    pub fn part(&mut self, names: &[&str], lane: u32, offset: u32, width: u32) -> Num {
        let Some(operand) = self.named(names) else { return Num::default() };
        self.raw(operand, lane, offset, width.min(self.capacity(operand).saturating_sub(offset)))
    }

    /// An immediate by its name; 0 if the instruction has none.
    pub fn field(&self, name: &str) -> i64 {
        self.named(&[name]).and_then(Operand::int).unwrap_or(0)
    }

    pub fn unknown<T>(&self, form: &str) -> Ran<T> {
        Err(Stop::Unknown(format!("{} {form}", name_of(self.program.function, self.program.target.tables, self.inst))))
    }

    /// A phi's next value is stored as the phi is.
    fn own(&self, reg: VReg) -> usize {
        reg.index().checked_sub(self.program.regs.len()).unwrap_or(reg.index())
    }

    /// `Ty::NONE` unless the operand is a register with a type.
    pub fn ty(&self, operand: Operand) -> Ty {
        operand.whole_reg().map_or(Ty::NONE, |reg| self.program.function.regs[self.own(reg)].ty)
    }

    pub fn storage(&self, operand: Operand) -> Storage {
        match operand {
            Operand::Reg { reg, .. } => self.program.regs[self.own(reg)].storage,
            Operand::Phys { reg, .. } if reg.is_per_lane() => Storage::Lanes,
            _ => Storage::Scalar,
        }
    }

    /// The size of the operand's value in one lane.
    pub fn bits(&self, operand: Operand) -> u32 {
        match operand {
            Operand::Reg { part, .. } if !part.is_whole() => part.bits(),
            Operand::Reg { .. } if self.storage(operand) == Storage::Mask => 1,
            Operand::Reg { reg, .. } if self.ty(operand).is_none() => self.program.regs[self.own(reg)].bits,
            Operand::Reg { .. } => self.ty(operand).bits(),
            Operand::Phys { reg, .. } => reg.bits(),
            _ => 64,
        }
    }

    /// The size of the register, whatever its type.
    pub fn capacity(&self, operand: Operand) -> u32 {
        operand.whole_reg().map_or_else(|| self.bits(operand), |reg| self.program.regs[self.own(reg)].bits)
    }

    pub fn first_lane(&self) -> u32 {
        self.wave.exec.trailing_zeros() % 64
    }

    /// The lanes to compute `result` in. A scalar is computed once, even if no lane is active.
    pub fn lanes_for(&self, result: Operand) -> impl Iterator<Item = u32> + Clone + use<> {
        lanes_of(if self.storage(result) == Storage::Scalar { 1 << self.first_lane() } else { self.wave.exec })
    }

    /// The lanes to run the instruction in.
    pub fn lanes(&self) -> impl Iterator<Item = u32> + Clone + use<> {
        self.lanes_for(self.results.first().copied().unwrap_or(PhysReg::new(RegFile::Vgpr, 0, 1).into()))
    }

    pub fn garbage(&self, salt: u32) -> Num {
        Num { value: mix(mix(self.launch.garbage, self.machine.steps), salt.into()), undef: u64::MAX }
    }

    /// A dword of a physical register in the current frame.
    #[inline]
    pub fn physical(&mut self, dword: PhysReg) -> &mut PhysicalDword {
        let lanes = if dword.is_per_lane() { self.size() } else { 1 };
        let (launch, first_item, physical) = (self.launch, self.wave.first_item, &mut self.wave.frame.physical);
        let is_given = physical.are_launched || matches!(dword.file, RegFile::Named | RegFile::Ttmp);
        let initial = |lane: u32| match is_given {
            true => Cell { value: launch.input(dword, first_item + lane), undef: 0 },
            false => Cell { value: mix(launch.garbage, (dword.index() << 8 | lane).into()) as u32, undef: u32::MAX },
        };
        physical.touch(dword, || (0..lanes).map(initial).collect())
    }

    #[inline]
    fn cell(&mut self, operand: Operand, lane: u32, dword: u32, is_write: bool) -> Option<&mut Cell> {
        match operand {
            Operand::Reg { reg, .. } => {
                let RegLayout { storage, bits } = self.program.regs[self.own(reg)];
                let (lanes, dwords) = (if storage == Storage::Lanes { self.size() } else { 1 }, bits.div_ceil(32));
                let cells = &mut self.wave.frame.regs[reg.index()];
                if cells.is_empty() {
                    let garbage = |index: u32| mix(self.launch.garbage, u64::from(reg.0) << 32 | u64::from(index));
                    cells.extend(
                        (0..lanes * dwords).map(|index| Cell { value: garbage(index) as u32, undef: u32::MAX }),
                    );
                }
                cells.get_mut(((lane & (lanes - 1)) * dwords + dword) as usize).filter(|_| dword < dwords)
            }
            Operand::Phys { reg, .. } if is_write && reg.is_null() => None,
            Operand::Phys { reg, .. } if dword * 32 < reg.bits() => {
                let PhysicalDword { cells, is_written, .. } =
                    self.physical(PhysReg::new(reg.file, reg.index() + dword, 1));
                *is_written |= is_write;
                let index = lane as usize & (cells.len() - 1);
                cells.get_mut(index)
            }
            _ => None,
        }
    }

    fn start(operand: Operand) -> u32 {
        match operand {
            Operand::Reg { part, .. } => part.offset(),
            Operand::Phys { reg, .. } if reg.overlaps(PhysReg::EXEC) => u32::from(reg.start - PhysReg::EXEC.start) * 16,
            Operand::Phys { reg, .. } => u32::from(reg.start % 2) * 16,
            _ => 0,
        }
    }

    /// The address of the instruction's literal, if it follows an `S_GETPC_B64` in its block. Only the distance between
    /// the two is real.
    fn literal_address(&self) -> Option<u64> {
        let (function, tables) = (self.program.function, self.program.target.tables);
        let mut address = PROGRAM_COUNTER + 4;
        for &inst in function[self.wave.frame.block].insts[..self.wave.frame.position.saturating_sub(1)].iter().rev() {
            if name_of(function, tables, inst) == "S_GETPC_B64" {
                return Some(address).filter(|_| name_of(function, tables, self.inst).starts_with("S_ADD"));
            }
            let has_literal = function.inputs(inst).iter().any(|input| matches!(input, Operand::Symbol { .. }));
            address += if has_literal { 8 } else { 4 };
        }
        None
    }

    fn fixed(&self, operand: Operand) -> u64 {
        match operand {
            Operand::Symbol { name, relocation, offset } => {
                let (address, kind): (u64, &str) = (
                    self.executable.symbols.address(self.program.function.text(name)),
                    RELOCATIONS.get(usize::from(relocation).wrapping_sub(1)).unwrap_or(&""),
                );
                let literal = self.literal_address().filter(|_| kind.contains("rel"));
                let address = match (kind.contains("got"), literal) {
                    (true, None) => address | OFFSET_TABLE,
                    (true, Some(_)) => (address | OFFSET_TABLE).wrapping_add_signed(offset),
                    (false, _) => address.wrapping_add_signed(offset),
                };
                let address = address.wrapping_sub(literal.unwrap_or(0));
                if kind.ends_with("-hi") { address >> 32 } else { address }
            }
            Operand::Frame { is_fixed, index, .. } => self.wave.frame.object_address(is_fixed, index),
            Operand::Phys { .. } => self.wave.exec >> Self::start(operand),
            _ => operand.int().unwrap_or(0) as u64,
        }
    }

    /// Up to 64 bits of the register as the hardware holds it, or of a constant.
    pub fn raw(&mut self, operand: Operand, lane: u32, offset: u32, width: u32) -> Num {
        if operand.reg().is_none() && operand.phys().is_none_or(|reg| reg.overlaps(PhysReg::EXEC)) {
            return Num::of((self.fixed(operand) as i64 >> offset.min(63)) as u64 & mask(width));
        }
        let (start, mut done, mut value): (u32, u32, Num) = (Self::start(operand) + offset, 0, Num::default());
        while done < width {
            let position = start + done;
            let cell = self.cell(operand, lane, position / 32, false).copied();
            let part = cell.map_or_else(|| self.garbage(lane), Num::from);
            value = value.below(done, part.map(|bits| bits >> (position % 32)));
            done += 32 - position % 32;
        }
        value.map(|bits| bits & mask(width))
    }

    pub fn set_raw(&mut self, operand: Operand, lane: u32, offset: u32, width: u32, value: Num) {
        let (start, mut done): (u32, u32) = (Self::start(operand) + offset, 0);
        if operand.phys().is_some_and(|reg| reg.overlaps(PhysReg::EXEC)) {
            let changed: u64 = mask(width).unbounded_shl(start) & mask(self.size());
            self.machine.is_unsure |= value.undef.unbounded_shl(start) & changed != 0;
            self.wave.exec = self.wave.exec & !changed | value.value.unbounded_shl(start) & changed;
            return;
        }
        while done < width {
            let position: u32 = start + done;
            let (changed, part): (u32, Num) =
                ((mask(width - done) << (position % 32)) as u32, value.map(|bits| bits >> done << (position % 32)));
            if let Some(cell) = self.cell(operand, lane, position / 32, true) {
                cell.value = cell.value & !changed | part.value as u32 & changed;
                cell.undef = cell.undef & !changed | part.undef as u32 & changed;
            }
            done += 32 - position % 32;
        }
    }

    /// Up to 64 bits of a lane's value. In a lane mask that is the lane's bit.
    pub fn read(&mut self, operand: Operand, lane: u32, offset: u32, width: u32) -> Num {
        if self.storage(operand) == Storage::Mask {
            self.raw(operand, 0, lane, 1)
        } else {
            self.raw(operand, lane, offset, width)
        }
    }

    pub fn write(&mut self, operand: Operand, lane: u32, offset: u32, width: u32, value: Num) {
        if self.storage(operand) != Storage::Mask {
            return self.set_raw(operand, lane, offset, width, value);
        }
        // The code that will stand for a generic instruction may leave anything for the inactive lanes.
        if lane == self.first_lane() {
            self.set_raw(operand, 0, 0, self.size(), self.garbage(0));
        }
        self.set_raw(operand, 0, lane, 1, value);
    }

    /// A lane's whole value, of up to 64 bits.
    pub fn get(&mut self, operand: Operand, lane: u32) -> Num {
        self.read(operand, lane, 0, self.bits(operand).min(64))
    }

    pub fn set(&mut self, operand: Operand, lane: u32, value: Num) {
        self.write(operand, lane, 0, self.bits(operand).min(64), value);
    }

    /// A bit for each lane, from a scalar or from an `s1` that has no bank yet.
    pub fn lane_mask(&mut self, operand: Operand) -> Num {
        if self.storage(operand) != Storage::Lanes {
            return self.raw(operand, 0, 0, self.size());
        }
        (0..self.size()).fold(Num::default(), |low, lane| low.below(lane, self.raw(operand, lane, 0, 1)))
    }

    pub fn set_lane_mask(&mut self, operand: Operand, value: Num) {
        match self.storage(operand) {
            Storage::Lanes => lanes_of(self.wave.exec)
                .for_each(|lane| self.set_raw(operand, lane, 0, 1, value.map(|bits| bits >> lane))),
            _ => self.set_raw(operand, 0, 0, self.size(), value),
        }
    }

    /// Copies `width` bits of one lane, from one offset to another.
    pub fn move_bits(&mut self, to: (Operand, u32), from: (Operand, u32), lane: u32, width: u32) {
        for done in (0..width).step_by(64) {
            let part = self.read(from.0, lane, from.1 + done, (width - done).min(64));
            self.write(to.0, lane, to.1 + done, (width - done).min(64), part);
        }
    }

    /// What `COPY` does, in these lanes.
    pub fn copy(&mut self, to: Operand, from: Operand, lanes: u64) {
        let is_mask = |x: &Self, own: Operand, other: Operand| -> bool {
            let is_plain_scalar =
                x.storage(own) == Storage::Scalar && x.ty(own) != Ty::S1 && own.phys() != Some(PhysReg::SCC);
            x.storage(own) == Storage::Mask
                || (is_plain_scalar
                    && x.bits(own) >= x.size()
                    && x.bits(other) == 1
                    && x.storage(other) != Storage::Scalar)
        };
        if is_mask(self, from, to) && self.storage(to) == Storage::Lanes
            || is_mask(self, to, from) && (is_mask(self, from, to) || self.storage(from) == Storage::Lanes)
        {
            let value = self.lane_mask(from);
            return match self.storage(to) {
                Storage::Lanes => {
                    lanes_of(lanes).for_each(|lane| self.set_raw(to, lane, 0, 1, value.map(|bits| bits >> lane)))
                }
                _ => self.set_lane_mask(to, value),
            };
        }
        let lanes: u64 = if self.storage(to) == Storage::Scalar { 1 << self.first_lane() } else { lanes };
        for lane in lanes_of(lanes) {
            match (to.phys(), from.phys()) {
                (Some(PhysReg::SCC), _) => {
                    let value =
                        self.read(from, lane, 0, if self.ty(from) == Ty::S1 { 1 } else { self.capacity(from).min(64) });
                    self.set_raw(
                        to,
                        0,
                        0,
                        32,
                        Num::of(value.value != 0).undefined_if(!value.is_defined()).map(|bits| bits & 1),
                    );
                }
                (_, Some(PhysReg::SCC)) if self.storage(to) == Storage::Mask => {
                    let value = self.raw(from, 0, 0, 1);
                    self.write(to, lane, 0, 1, value);
                }
                _ => self.move_bits(
                    (to, 0),
                    (from, 0),
                    lane,
                    self.capacity(to).max(self.bits(to)).min(if self.storage(to) == Storage::Mask {
                        1
                    } else {
                        u32::MAX
                    }),
                ),
            }
        }
    }

    /// The address that a pointer of this LLVM address space gives a lane.
    pub fn address(&mut self, space: u32, pointer: Num, lane: u32) -> Ran<Address> {
        let high: u64 = if space == 6 { u64::from(self.program.function.info.high_address_bits) << 32 } else { 0 };
        let address = Address::new(space, pointer.value | high, self.wave.first_item + lane);
        self.machine.is_unsure |= !pointer.is_defined();
        if self.program.stage >= Stage::Awaited {
            self.wave.counters.accessed.push(address);
        }
        match address {
            Address(Space::Local, at) => self.machine.highest_in_lds = self.machine.highest_in_lds.max(at),
            Address(Space::Private(_), at) if !self.machine.is_unsure => {
                self.machine.is_unsure = self.strays_from_objects(at)
            }
            Address(..) => {}
        }
        let is_checked = self.launch.purpose == Purpose::Run && address.0 == Space::Global;
        if !is_checked || address.is_in_offset_table() || self.launch.bounds.iter().any(|own| own.contains(&address.1))
        {
            return Ok(address);
        }
        let symbol = self.executable.symbols.at(address.1);
        Err(symbol.map_or(Stop::Fault(address.1), |symbol| Stop::UnknownVariable(symbol.to_owned())))
    }

    /// Stops at an access that ends beyond the kernel's LDS or scratch.
    pub fn require_declared(&self, Address(space, start): Address, bits: u32) -> Ran {
        let (what, declared) = match space {
            Space::Local => ("bytes of LDS", self.launch.limits.lds_bytes),
            Space::Private(_) => ("bytes of scratch", self.launch.limits.scratch_bytes),
            Space::Global | Space::Region => return Ok(()),
        };
        // Both are allocated in whole dwords at the least.
        let is_within = start + u64::from(bits / 8) <= declared.checked_next_multiple_of(4).unwrap_or(declared);
        if is_within { Ok(()) } else { Err(Stop::BeyondLimit { what, declared }) }
    }

    /// Moves `bits` bits from memory to a register, at an offset in that.
    pub fn load(&mut self, to: (Operand, u32), from: Address, lane: u32, bits: u32) {
        for done in (0..bits).step_by(64) {
            let part: Num = self.machine.memory.load(from.plus((done / 8).into()), (bits - done).min(64).div_ceil(8));
            self.write(to.0, lane, to.1 + done, (bits - done).min(64), part);
        }
    }

    /// Moves `bits` bits to memory. The rest of the last byte is undefined.
    pub fn store(&mut self, to: Address, from: (Operand, u32), lane: u32, bits: u32) {
        for done in (0..bits).step_by(64) {
            let width: u32 = (bits - done).min(64);
            let part = self.read(from.0, lane, from.1 + done, width).below(width, Num { value: 0, undef: u64::MAX });
            self.machine.memory.store(
                to.plus((done / 8).into()),
                width.div_ceil(8),
                part,
                (self.machine.steps as u32, lane),
            );
        }
    }
}
