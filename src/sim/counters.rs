//! The counters of memory operations, and the results that a wave has not yet waited for.
//!
//! A load takes effect at once here, but nothing may touch its result until a wait proves that the hardware would have
//! delivered it. By the ISA manuals, vector memory returns its loads in order, and so does the LDS. Scalar loads return in
//! any order, as do flat ones on gfx9, so only a wait for zero says anything of them.

use std::ops::Range;

use super::exec::Exec;
use super::memory::{Address, Space};
use super::{Ran, Stop};
use crate::mir::text::print::inst_text;
use crate::mir::{Operand, RegFlags};
use crate::tables::PhysReg;
use crate::tables::builtin::{condition, constant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Counter {
    /// `vmcnt` or `loadcnt`.
    Vector,
    /// The LDS's share of `lgkmcnt`, or `dscnt`.
    Local,
    /// The scalar unit's share of `lgkmcnt`, or `kmcnt`.
    Scalar,
}

/// What an instruction has to do with the counters, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    None,
    /// Its operands only describe other code.
    Marker,
    /// What it passes may still be on its way, as every function begins with a wait.
    Call,
    ScalarLoad,
    Local,
    Vector,
    Flat,
    LoadToLds,
    /// `GLOBAL_INV` counts as a load.
    Invalidation,
    Wait(Wait),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Combined,
    Vector,
    LocalAndScalar,
    Local,
    Scalar,
    VectorAndLocal,
}

impl Counting {
    pub fn of(name: &str) -> Counting {
        let name = name.trim_end_matches("_soft");
        let words: Vec<&str> = name.split('_').collect();
        let accesses = ["LOAD", "STORE", "ATOMIC"].iter().any(|verb| words.contains(verb));
        match words[..] {
            ["S", "WAITCNT"] => Counting::Wait(Wait::Combined),
            ["S", "WAITCNT", "VMCNT"] | ["S", "WAIT", "LOADCNT"] => Counting::Wait(Wait::Vector),
            ["S", "WAITCNT", "LGKMCNT"] => Counting::Wait(Wait::LocalAndScalar),
            ["S", "WAIT", "DSCNT"] | ["S", "WAIT", "STORECNT", "DSCNT"] => Counting::Wait(Wait::Local),
            ["S", "WAIT", "KMCNT"] => Counting::Wait(Wait::Scalar),
            ["S", "WAIT", "LOADCNT", "DSCNT"] => Counting::Wait(Wait::VectorAndLocal),
            ["BUNDLE" | "KILL" | "DBG" | "IMPLICIT", ..] | ["S", "ENDPGM"] => Counting::Marker,
            ["SI", "CALL" | "TCRETURN", ..] => Counting::Call,
            ["GLOBAL", "INV"] => Counting::Invalidation,
            ["S", ..] if accesses => Counting::ScalarLoad,
            ["DS", ..] => Counting::Local,
            ["IMAGE", ..] => Counting::Vector,
            ["FLAT", ..] => Counting::Flat,
            [..] if accesses && words.contains(&"LDS") => Counting::LoadToLds,
            ["GLOBAL" | "SCRATCH" | "BUFFER" | "TBUFFER", ..] if accesses => Counting::Vector,
            _ => Counting::None,
        }
    }
}

#[derive(Clone, Debug)]
enum Destination {
    Register(PhysReg),
    Lds(Range<u64>),
}

/// A result that is on its way.
#[derive(Clone, Debug)]
struct Pending {
    destination: Destination,
    counter: Counter,
    /// Its place among the counter's operations that return in order, from 1.
    turn: Option<u64>,
}

#[derive(Debug, Default)]
pub struct Counters {
    /// By counter: how many operations that return in order have been issued.
    issued: [u64; 3],
    pending: Vec<Pending>,
    /// Where the current instruction's lanes have accessed memory.
    pub accessed: Vec<Address>,
}

impl Counters {
    fn wait(&mut self, counter: Counter, most: i64) {
        let issued = self.issued[counter as usize];
        let has_arrived = |pending: &Pending| pending.turn.map_or(most == 0, |turn| issued - turn >= most as u64);
        self.pending.retain(|pending| pending.counter != counter || !has_arrived(pending));
    }

    fn issue(&mut self, counter: Counter, is_in_order: bool, destination: Option<Destination>) {
        self.issued[counter as usize] += u64::from(is_in_order);
        let turn = is_in_order.then_some(self.issued[counter as usize]);
        self.pending.extend(destination.map(|destination| Pending { destination, counter, turn }));
    }
}

impl Exec<'_, '_> {
    fn not_awaited(&self, what: String) -> Stop {
        let function = self.program.function;
        Stop::NotAwaited { what, instruction: inst_text(function, self.program.target.tables, self.inst) }
    }

    /// The counter on which the instruction's result comes after those of all earlier loads.
    fn queue(&self, counting: Counting) -> Option<Counter> {
        match counting {
            Counting::Local => Some(Counter::Local),
            // gfx12 counts its loads in order, but may write their results in any.
            Counting::Vector | Counting::Flat if !self.has(condition::GFX12_UP) => Some(Counter::Vector),
            _ => None,
        }
    }

    /// Stops at an instruction that reads or writes a register whose load may still be on its way.
    pub fn require_awaited(&self, counting: Counting) -> Ran {
        if self.wave.counters.pending.is_empty() || counting == Counting::Marker {
            return Ok(());
        }
        let operands = self.program.function.all_operands(self.inst);
        let explicit = self.results.len() + self.inputs.len();
        let touched = if counting == Counting::None { operands } else { &operands[..explicit] };
        let is_kept_half = |operand: &Operand| self.named(&["vdst_in", "vdata_in", "in"]) == Some(*operand);
        for operand in touched.iter().filter(|operand| !operand.flags().contains(RegFlags::UNDEF)) {
            let Some(reg) = operand.phys() else { continue };
            for Pending { destination, counter, turn } in &self.wave.counters.pending {
                if matches!(destination, Destination::Register(loaded) if loaded.overlaps(reg)) {
                    let follows = turn.is_some() && self.queue(counting) == Some(*counter);
                    if !(follows && (operand.is_def() || is_kept_half(operand))) {
                        return Err(self.not_awaited(reg.to_string()));
                    }
                }
            }
        }
        Ok(())
    }

    fn wait(&mut self, wait: Wait) {
        let count = self.inputs.iter().find_map(|input| input.int()).unwrap_or(0);
        let (vector, local, scalar) = match wait {
            Wait::Combined => {
                let (vector, others) = match () {
                    () if self.has(condition::GFX12_UP) => (0, 0),
                    () if self.has(condition::GFX11_UP) => (count >> 10 & 63, count >> 4 & 63),
                    () if self.has(condition::GFX10_UP) => (count & 15 | count >> 10 & 48, count >> 8 & 63),
                    () => (count & 15 | count >> 10 & 48, count >> 8 & 15),
                };
                (Some(vector), Some(others), Some(others))
            }
            Wait::Vector => (Some(count & 63), None, None),
            Wait::LocalAndScalar => (None, Some(count & 63), Some(count & 63)),
            Wait::Local => (None, Some(count & 63), None),
            Wait::Scalar => (None, None, Some(count & 31)),
            Wait::VectorAndLocal => (Some(count >> 8 & 63), Some(count & 63), None),
        };
        for (counter, most) in [(Counter::Vector, vector), (Counter::Local, local), (Counter::Scalar, scalar)] {
            if let Some(most) = most {
                self.wave.counters.wait(counter, most);
            }
        }
    }

    /// Counts the instruction that has just run.
    pub fn count(&mut self, counting: Counting) -> Ran {
        let result = self.results.first().and_then(|result| result.phys()).map(Destination::Register);
        // From gfx10 on, stores have a counter of their own.
        let is_on_vector_counter = result.is_some() || !self.has(condition::GFX10_UP);
        let accessed = std::mem::take(&mut self.wave.counters.accessed);
        let in_lds = || accessed.iter().filter(|address| address.0 == Space::Local).map(|address| address.1);
        if counting != Counting::LoadToLds {
            for pending in &self.wave.counters.pending {
                if let Destination::Lds(range) = &pending.destination
                    && let Some(address) = in_lds().find(|address| range.contains(address))
                {
                    return Err(self.not_awaited(format!("the LDS at {address:#x}")));
                }
            }
        }
        match counting {
            Counting::Wait(wait) => self.wait(wait),
            Counting::ScalarLoad => self.wave.counters.issue(Counter::Scalar, false, result),
            Counting::Local => self.wave.counters.issue(Counter::Local, true, result),
            Counting::Vector if is_on_vector_counter => self.wave.counters.issue(Counter::Vector, true, result),
            Counting::Invalidation => self.wave.counters.issue(Counter::Vector, true, None),
            Counting::LoadToLds => {
                let filled = in_lds().min().zip(in_lds().max()).map(|(first, last)| Destination::Lds(first..last + 4));
                self.wave.counters.issue(Counter::Vector, true, filled);
            }
            Counting::Flat => {
                let is_in_order =
                    self.has(condition::GFX10_UP) || i64::from(self.access().space) != constant::FLAT_SPACE;
                let (local_lanes, counters) = (in_lds().count(), &mut self.wave.counters);
                counters.issue(Counter::Local, is_in_order, result.clone().filter(|_| local_lanes > 0));
                if is_on_vector_counter {
                    counters.issue(Counter::Vector, is_in_order, result.filter(|_| local_lanes < accessed.len()));
                }
            }
            Counting::None | Counting::Marker | Counting::Call | Counting::Vector => {}
        }
        self.wave.counters.accessed = accessed;
        self.wave.counters.accessed.clear();
        Ok(())
    }

    /// A caller takes it that no load is on its way when a function returns.
    pub fn require_all_awaited(&self) -> Ran {
        let loaded = self.wave.counters.pending.iter().find_map(|pending| match pending.destination {
            Destination::Register(reg) => Some(reg),
            Destination::Lds(_) => None,
        });
        loaded.map_or(Ok(()), |reg| Err(self.not_awaited(reg.to_string())))
    }
}
