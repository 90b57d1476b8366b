//! Tells where the pressure peaks, and why each value was spilled.

use indexmap::IndexMap;

use super::Problem;
use super::assignment::{Eviction, Store};
use super::code::{Constraints, Position};
use super::files::Files;
use crate::back::values::{File, Value};
use crate::engine::Event;
use crate::mir::Function;
use crate::tables::Stage;

/// How many lines of the values at a peak are named.
const MOST_NAMED: usize = 8;

struct Reporter<'a> {
    function: &'a Function,
    problem: &'a Problem<'a>,
}

/// Must run before the function is rewritten.
pub fn remarks(function: &Function, problem: &Problem<'_>, files: &Files) -> Vec<Event> {
    let reporter = Reporter { function, problem };
    let peaks = [File::Vgpr, File::Agpr, File::Sgpr].into_iter().filter_map(|file| reporter.peak(file));
    peaks.chain(reporter.spills(files)).collect()
}

fn cost(name: &'static str, line: u32, message: String) -> Event {
    Event::Cost { stage: Stage::BackEnd, line, name, message }
}

fn registers(count: usize, file: File) -> String {
    let name = match file {
        File::Sgpr => "SGPR",
        File::Vgpr | File::WholeWave => "VGPR",
        File::Agpr => "AGPR",
    };
    format!("{count} {name}{}", if count == 1 { "" } else { "s" })
}

impl Reporter<'_> {
    fn block_at(&self, position: Position) -> usize {
        self.problem.code.blocks.partition_point(|block| block.steps.end <= position)
    }

    /// A step without an instruction has the line of the next one.
    fn line_at(&self, position: Position) -> u32 {
        let (code, rank) = (&self.problem.code, self.block_at(position));
        let steps = &code.steps[position as usize..code.blocks[rank].steps.end as usize];
        let inst = steps.iter().find_map(|step| step.inst).or(code.blocks[rank].terminators.first().copied());
        inst.map_or(self.function[self.problem.cfg.order[rank]].line, |inst| self.function[inst].line)
    }

    fn line_of(&self, value: Value) -> u32 {
        self.line_at(self.problem.ranges[value].from)
    }

    /// With the results of the step, or else with its operands, whichever are more.
    fn live_at(&self, position: Position, file: File) -> Vec<Value> {
        let Problem { code, ranges, .. } = self.problem;
        let rank = self.block_at(position);
        let phis = code.phis_of(rank as u32, file).filter(|phi| ranges[*phi].is_used);
        let entering = ranges.live_in(rank as u32).filter(|value| code.values[*value].file == file).chain(phis);
        let mut live: indexmap::IndexSet<Value> = entering.collect();
        let mut before = Vec::new();
        for step in code.blocks[rank].steps.start..=position {
            if step == position {
                before.extend(&live);
            }
            for slot in code.slots_at(step).iter().filter(|slot| slot.file == file) {
                for (index, value) in code.values_of(slot).iter().enumerate() {
                    if slot.is(Constraints::DEF) && (step == position || !slot.dies(index)) {
                        live.insert(*value);
                    } else if slot.dies(index) {
                        live.swap_remove(value);
                    }
                }
            }
        }
        std::cmp::max_by_key(before, live.into_iter().collect(), Vec::len)
    }

    fn peak(&self, file: File) -> Option<Event> {
        let position = self.problem.ranges.peaks[file as usize];
        let live = self.live_at(position, file);
        let mut by_line = IndexMap::<u32, usize>::new();
        live.iter().for_each(|value| *by_line.entry(self.line_of(*value)).or_default() += 1);
        by_line.sort_by(|line_a, a, line_b, b| b.cmp(a).then(line_a.cmp(line_b)));
        let mut parts: Vec<String> =
            by_line.iter().take(MOST_NAMED).map(|(line, count)| format!("{count} from line {line}")).collect();
        if by_line.len() > MOST_NAMED {
            let others: usize = by_line.values().skip(MOST_NAMED).sum();
            parts.push(format!("{others} from {} other lines", by_line.len() - MOST_NAMED));
        }
        let message = format!("the pressure peaks here, at {}: {}", registers(live.len(), file), parts.join(", "));
        (!live.is_empty()).then(|| cost("RegisterPressure", self.line_at(position), message))
    }

    /// One remark for the dwords that an instruction defines.
    fn spills(&self, files: &Files) -> Vec<Event> {
        let Problem { code, ranges, out, .. } = self.problem;
        let mut by_definition = IndexMap::<(Position, File), (Eviction, usize)>::new();
        for eviction in &out.evictions {
            let key = (ranges[eviction.value].from, code.values[eviction.value].file);
            by_definition.entry(key).or_insert((*eviction, 0)).1 += 1;
        }
        by_definition.sort_keys();
        let remark = |((defined, file), (eviction, count)): ((Position, File), (Eviction, usize))| {
            let place = match file {
                File::Sgpr => "lanes of a VGPR",
                _ if files.is_in_agpr(eviction.value) => "AGPRs",
                _ => "scratch",
            };
            let message = format!("spills {} to {place}: {}", registers(count, file), self.cause(eviction, file));
            cost("Spill", self.line_at(defined), message)
        };
        by_definition.into_iter().map(remark).collect()
    }

    fn cause(&self, Eviction { value, at, available }: Eviction, file: File) -> String {
        let Problem { code, out, .. } = self.problem;
        let (line, available) = (self.line_at(at), registers(available as usize, file));
        if out.values[value.index()].store == Store::OnEdges {
            return format!("more values meet here than the function's {available} hold");
        }
        if code.steps[at as usize].preserves.is_some() {
            return format!("it lives across the call on line {line}, and the registers that calls preserve are taken");
        }
        let next_use = match out.uses_of(code, value).iter().find(|position| **position >= at) {
            Some(position) => format!("until line {}", self.line_at(*position)),
            None => "until a loop's next round".to_owned(),
        };
        format!("on line {line} the function's {available} do not suffice, and this value is not needed {next_use}")
    }
}
