//! Whether what one run showed is allowed by what the reference showed.

use std::collections::BTreeSet;

use super::check::Level;
use super::frame::is_on_stack;
use super::memory::{Address, Memory, Space};
use super::mode::Mode;
use super::number::{Num, mask};
use super::program::Program;
use super::wave::{Flow, Machine, Output, Wave};
use crate::mir::FloatFormat;
use crate::mir::text::print::inst_text;
use crate::tables::{PhysReg, RegFile};

/// One value that differs.
#[derive(Clone, Debug)]
pub struct Difference {
    pub what: String,
    /// All the lanes in which it differs; empty for memory and scalars.
    pub lanes: Vec<u32>,
    pub expected: String,
    pub found: String,
}

impl Difference {
    /// One in how the run as a whole ends.
    pub fn in_run(expected: &str, found: &str) -> Difference {
        Difference { what: "the run".to_owned(), lanes: Vec::new(), expected: expected.into(), found: found.into() }
    }
}

pub struct Outcome<'a> {
    pub wave: Wave<'a>,
    pub machine: Machine,
}

/// The undefined bits of a computed NaN: all but its exponent and the highest set bit of its fraction. Whatever they
/// hold, it is a NaN, so an integer that happens to have the same undefined bits is not misread.
pub fn nan_bits(format: FloatFormat, nan: u64) -> u64 {
    let exponent: u64 = format.encode(f64::INFINITY);
    let fraction: u64 = nan & mask(exponent.trailing_zeros());
    mask(format.bits()) & !exponent & !fraction.checked_ilog2().map_or(0, |highest| 1 << highest)
}

pub fn is_any_nan(number: Num, format: FloatFormat) -> bool {
    number.undef == nan_bits(format, number.value) && format.decode(number.value).is_nan()
}

/// Undefined low bits mark an inexact float, whose error may carry into the bits above them.
pub fn is_inexact(number: Num, bits: u32) -> bool {
    number.undef & 1 == 1 && number.undef & number.undef.wrapping_add(1) == 0 && number.undef < mask(bits) >> 4
}

/// Compares the byte at `index`. The functions give the bytes at any index, for floats that span several.
fn allows(index: i64, expected: &dyn Fn(i64) -> Num, found: &dyn Fn(i64) -> Num) -> bool {
    let window = |bytes: &dyn Fn(i64) -> Num, start: i64, size: u32| {
        (0..size).fold(Num::default(), |low, at| low.below(at * 8, bytes(start + i64::from(at))))
    };
    let floats = || {
        FloatFormat::ALL.into_iter().flat_map(|format| {
            (0..format.bits() / 8)
                .map(move |back| {
                    [expected, found].map(|bytes| window(bytes, index - i64::from(back), format.bits() / 8))
                })
                .map(move |pair| (format, pair))
        })
    };
    let (wanted, given) = (expected(index), found(index));
    (wanted.value ^ given.value) & !wanted.undef == 0
        || floats().any(|(format, [a, b])| {
            (is_inexact(a, format.bits()) && a.value.abs_diff(b.value) <= a.undef + 1)
                || (is_any_nan(a, format) && format.decode(b.value).is_nan())
        })
}

fn allows_dwords(expected: &[Num], found: &[Num], bits: u32) -> bool {
    let byte = |dwords: &[Num], index: i64| -> Num {
        let dword = usize::try_from(index).ok().and_then(|index| dwords.get(index / 4));
        dword.map_or(Num::default(), |dword| {
            dword.map(|all| all >> (index % 4 * 8) & mask(bits.saturating_sub(index as u32 * 8).min(8)))
        })
    };
    expected == found
        || (0..bits.div_ceil(8).into()).all(|index| allows(index, &|at| byte(expected, at), &|at| byte(found, at)))
}

/// In hexadecimal, high dwords first, with `?` for a digit that is wholly undefined.
fn show(dwords: &[Num], marks_undefined: bool) -> String {
    let digit = |dword: &Num, shift: u32| {
        if marks_undefined && dword.undef >> shift & 15 == 15 {
            '?'
        } else {
            char::from_digit((dword.value >> shift & 15) as u32, 16).unwrap_or('?')
        }
    };
    format!(
        "0x{}",
        dwords
            .iter()
            .rev()
            .map(|dword| (0..8).rev().map(|place| digit(dword, place * 4)).collect())
            .collect::<Vec<String>>()
            .join("_")
    )
}

/// What a lane showed as its `index`th output, in the form of the reference's.
fn output_like(result: &Wave<'_>, lane: u32, index: usize, wanted: &Output<'_>) -> Option<Vec<Num>> {
    let given = result.outputs[lane as usize].get(index)?;
    if wanted.bits != 1 || wanted.is_scalar || !given.is_scalar || given.bits == 1 {
        return Some(given.dwords.clone());
    }
    // Selected code does not say which scalars are lane masks. A uniform condition without a bank may become either.
    let Program { function, claimed_uniform, .. } = wanted.program;
    let reg = function.all_operands(wanted.inst)[wanted.operand].reg();
    let may_be_word = reg.is_some_and(|reg| claimed_uniform.get(reg.index()) == Some(&true));
    if may_be_word && allows_dwords(&wanted.dwords, &given.dwords, 1) {
        return Some(given.dwords.clone());
    }
    Some(vec![given.dwords.get(lane as usize / 32)?.map(|bits| bits >> (lane % 32) & 1)])
}

impl Outcome<'_> {
    pub fn first_difference(&self, result: &Outcome<'_>, lanes: &[u32], level: Level) -> Option<Difference> {
        let has_same_registers = level == Level::Machine && self.wave.flow == Flow::End;
        self.ending_difference(result)
            .or_else(|| self.output_difference(result, lanes))
            .or_else(|| self.register_difference(result, lanes).filter(|_| has_same_registers))
            .or_else(|| self.memory_difference(result, level))
            .or_else(|| self.mode_difference(result))
    }

    fn ending_difference(&self, result: &Outcome<'_>) -> Option<Difference> {
        let [expected, found] = [self, result].map(|own| if own.wave.flow == Flow::Trap { "a trap" } else { "an end" });
        (expected != found).then(|| Difference::in_run(expected, found))
    }

    /// A caller goes on in the mode that the function leaves.
    fn mode_difference(&self, result: &Outcome<'_>) -> Option<Difference> {
        let [expected, found] = [self, result].map(|own| format!("{:#x}", own.wave.mode.0 & Mode::MODELLED));
        let differs = expected != found && !self.wave.frame.program.function.info.is_entry;
        differs.then(|| Difference { what: "`$mode` at the end".to_owned(), lanes: Vec::new(), expected, found })
    }

    fn output_difference(&self, result: &Outcome<'_>, lanes: &[u32]) -> Option<Difference> {
        let outputs = |lane: u32| &self.wave.outputs[lane as usize];
        let differs = |lane: u32, index: usize| match outputs(lane).get(index) {
            Some(wanted) => !output_like(&result.wave, lane, index, wanted)
                .is_some_and(|given| allows_dwords(&wanted.dwords, &given, wanted.bits)),
            None => result.wave.outputs[lane as usize].len() > index,
        };
        let first_in = |lane: &u32| Some((*lane, (0..=outputs(*lane).len()).find(|index| differs(*lane, *index))?));
        let (lane, index) = lanes.iter().find_map(first_in)?;
        let lanes = lanes.iter().copied().filter(|lane| differs(*lane, index)).collect();
        let Some(wanted) = outputs(lane).get(index) else {
            let what = "the number of values that leave the function".to_owned();
            return Some(Difference { what, lanes, expected: index.to_string(), found: "more".to_owned() });
        };
        let inst = inst_text(wanted.program.function, wanted.program.target.tables, wanted.inst);
        let given = output_like(&result.wave, lane, index, wanted);
        Some(Difference {
            what: format!("operand {} of `{inst}`", wanted.operand),
            lanes,
            expected: show(&wanted.dwords, true),
            found: given.map_or("nothing".to_owned(), |given| show(&given, false)),
        })
    }

    /// Compares each run of numbered registers that the reference has written, as they are at the end.
    fn register_difference(&self, result: &Outcome<'_>, lanes: &[u32]) -> Option<Difference> {
        let is_numbered = |dword: &PhysReg| matches!(dword.file, RegFile::Sgpr | RegFile::Vgpr | RegFile::Agpr);
        let physical = self.wave.frame.physical.iter();
        let mut written: Vec<PhysReg> =
            physical.filter(|dword| dword.is_written && is_numbered(&dword.reg)).map(|dword| dword.reg).collect();
        written.sort_by_key(|dword| (dword.file as u8, dword.index()));
        let runs = written.chunk_by(|a, b| a.file == b.file && a.index() + 1 == b.index());
        runs.flat_map(|run| run.chunks(32)).find_map(|run| {
            let dwords = |wave: &Wave<'_>, lane: u32| -> Vec<Num> {
                let cell = |dword: &PhysReg| {
                    wave.frame.physical.get(*dword).map(|own| own.cells[lane as usize % own.cells.len()])
                };
                run.iter().map(|dword| cell(dword).unwrap_or_default().into()).collect()
            };
            let reg = PhysReg::new(run[0].file, run[0].index(), run.len() as u32);
            let differs =
                |lane: &u32| !allows_dwords(&dwords(&self.wave, *lane), &dwords(&result.wave, *lane), reg.bits());
            let lanes: Vec<u32> = lanes.iter().copied().filter(differs).collect();
            let first = *lanes.first()?;
            Some(Difference {
                what: format!("`{reg}` at the end"),
                lanes: if reg.is_per_lane() { lanes } else { Vec::new() },
                expected: show(&dwords(&self.wave, first), true),
                found: show(&dwords(&result.wave, first), false),
            })
        })
    }

    /// Whether the memory is still there once the function has ended.
    fn outlives_function(&self, at: Address) -> bool {
        let is_entry = self.wave.callers.first().unwrap_or(&self.wave.frame).program.function.info.is_entry;
        match at.0 {
            Space::Local => !is_entry,
            Space::Private(_) => !is_entry && !is_on_stack(at),
            Space::Global | Space::Region => true,
        }
    }

    fn memory_difference(&self, result: &Outcome<'_>, level: Level) -> Option<Difference> {
        let (wanted, given) = (&self.machine.memory, &result.machine.memory);
        let byte = |memory: &Memory, at: Address, index: i64| memory.load(at.plus(index as u64), 1);
        let differs = |at: &Address| {
            (level == Level::Machine || self.outlives_function(*at))
                && !allows(0, &|index| byte(wanted, *at, index), &|index| byte(given, *at, index))
        };
        let Address(space, at) = wanted.written().chain(given.written()).filter(differs).min()?;
        let start = Address(space, at & !3);
        let writers: BTreeSet<u32> = wanted.written().filter(differs).map(|at| wanted.byte(at).lane.into()).collect();
        let (name, lanes) = match space {
            Space::Global => ("global memory", Vec::from_iter(writers)),
            Space::Local => ("LDS", Vec::from_iter(writers)),
            Space::Region => ("GDS", Vec::from_iter(writers)),
            Space::Private(item) => ("scratch", vec![item]),
        };
        Some(Difference {
            what: format!("{name} at {:#x}", start.1),
            lanes,
            expected: show(&[wanted.load(start, 4)], true),
            found: show(&[given.load(start, 4)], false),
        })
    }
}
