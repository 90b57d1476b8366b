//! An explanation as plain text, a line of the input at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use wavesel::{Explanation, Line, Pass};

use super::{Choice, by_origin, divergence_note, remark_notes};

pub fn write_function(
    function: &Explanation,
    origins: &BTreeSet<u32>,
    choice: &Choice,
    is_ir: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "function {} on {}", function.function, function.gpu)?;
    let stages: Vec<BTreeMap<u32, Vec<&Line>>> = function.stages.iter().map(|stage| by_origin(&stage.lines)).collect();
    for &origin in origins {
        let lines: Vec<&[&Line]> =
            stages.iter().map(|stage| stage.get(&origin).map_or(&[][..], Vec::as_slice)).collect();
        let inputs: Vec<&Line> = lines[0].iter().copied().filter(|line| choice.takes_instruction(line)).collect();
        let is_brief = origins.len() > 1 || inputs.len() > 1;
        writeln!(out)?;
        if let Some(input) = function.input.get(&origin).filter(|_| is_ir) {
            writeln!(out, "line {origin}: {}", input.text)?;
            input.source_location.iter().try_for_each(|location| writeln!(out, "  from {location}"))?;
        }
        for input in inputs {
            match is_ir {
                true => writeln!(out, "  translated: {}", input.text)?,
                false => writeln!(out, "line {origin}: {}", input.text)?,
            }
            divergence_note(function, input, is_brief).iter().try_for_each(|note| write_note(note, out))?;
        }
        remark_notes(function, origin).iter().try_for_each(|note| write_note(note, out))?;
        write_stages(function, &lines, out)?;
    }
    Ok(())
}

fn write_note(note: &str, out: &mut dyn Write) -> io::Result<()> {
    note.lines().try_for_each(|line| writeln!(out, "  {line}"))
}

/// Of the back end's many passes, it shows those that change the instructions, and then the final code.
fn write_stages(function: &Explanation, lines: &[&[&Line]], out: &mut dyn Write) -> io::Result<()> {
    for (index, stage) in function.stages.iter().enumerate().skip(1) {
        let texts = |index: usize| lines[index].iter().map(|line| &line.text);
        let is_selection = Pass::PIPELINE.iter().any(|pass| pass.name() == stage.name);
        if texts(index).eq(texts(index - 1)) && !is_selection {
            continue;
        }
        if lines[index].is_empty() {
            writeln!(out, "  after {}: nothing; it is dead, or part of another instruction", stage.name)?;
            continue;
        }
        writeln!(out, "  after {}:", stage.name)?;
        texts(index).try_for_each(|text| writeln!(out, "    {text}"))?;
    }
    let last = lines.last().into_iter().copied().flatten();
    for (index, (line, live)) in last.filter_map(|line| Some((line, line.pressure?))).enumerate() {
        if index == 0 {
            writeln!(out, "  in the end:")?;
        }
        let text = line.assembly.as_ref().unwrap_or(&line.text);
        writeln!(out, "    {text:<48} ; {} VGPRs and {} SGPRs live", live.vgprs, live.sgprs)?;
    }
    Ok(())
}
