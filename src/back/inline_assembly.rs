//! Replaces inline assembly with the instructions that it spells.
//!
//! That happens once its operands have registers, and after the passes that would rewrite the instructions. The passes
//! for waits and hazards then see them like any other, and the object's register counts include what they touch.

use std::fmt::Write;

use crate::emit::{assembler, syntax};
use crate::engine::{Build, Context, Log, MirBuilder, Refusal};
use crate::mir::module::unescape;
use crate::mir::{Function, InstId, Operand};
use crate::tables::PhysReg;
use crate::tables::builtin::op;
use crate::target::Subtarget;

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    if function.insts.values().all(|inst| inst.opcode != op::INLINEASM) {
        return Ok(());
    }
    let mut b = MirBuilder::new(function, context.target);
    for position in 0..b.f.layout.len() {
        let insts = b.open_block(b.f.layout[position]);
        for &inst in &insts {
            if b.f[inst].opcode == op::INLINEASM {
                expand(&mut b, inst).map_err(|cause| Refusal::at(inst, cause))?;
            } else {
                b.place(inst);
            }
        }
        b.close_block(insts);
    }
    Ok(())
}

fn expand(b: &mut MirBuilder<'_>, inst: InstId) -> Result<(), String> {
    let operands = b.f.all_operands(inst);
    let Some(Operand::Text(text)) = operands.first() else { return Err("this inline assembly has no text".to_owned()) };
    let quoted = b.f.text(*text).trim_start_matches('&');
    let text = quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(quoted);
    let text = String::from_utf8_lossy(&unescape(text)).into_owned();
    let arguments = arguments(operands);
    let clobbered = clobbered_registers(operands);
    b.f.info.registers.clobbered.extend(clobbered);
    b.inherit_from(inst);
    for (index, template) in text.lines().enumerate() {
        let at = |line: &str, cause: String| {
            format!("line {} of this inline assembly, `{}`: {cause}", index + 1, line.trim())
        };
        let line = substitute(b.target, template, &arguments).map_err(|cause| at(template, cause))?;
        if let Some(assembled) = assembler::assemble(b.target, &line).map_err(|cause| at(&line, cause))? {
            let (results, inputs) = assembled.operands.split_at(b.tables[assembled.opcode].results.into());
            let new = b.create(assembled.opcode, results, inputs);
            b.keep_scc(new);
            b.place(new);
        }
    }
    b.f.erase(inst);
    Ok(())
}

/// After the text and its flags come groups of operands, each led by a word with its kind and its length.
fn groups(operands: &[Operand]) -> impl Iterator<Item = (i64, Operand)> {
    let mut rest = operands.get(2..).unwrap_or_default();
    std::iter::from_fn(move || {
        let [Operand::Imm(word), following @ ..] = rest else { return None };
        rest = following.get((word >> 3 & 0x1fff) as usize..).unwrap_or_default();
        Some((word & 7, following.first().copied().unwrap_or_default()))
    })
}

/// What `$0`, `$1` and so on stand for.
fn arguments(operands: &[Operand]) -> Vec<Operand> {
    groups(operands).map(|(_, first)| first).collect()
}

fn clobbered_registers(operands: &[Operand]) -> Vec<PhysReg> {
    const CLOBBER: i64 = 4;
    groups(operands).filter(|(kind, _)| *kind == CLOBBER).filter_map(|(_, first)| first.phys()).collect()
}

/// The line with its operands spelled out. `${0:c}` is a number in decimal, and `${0:n}` its negation.
fn substitute(target: &Subtarget<'_>, template: &str, arguments: &[Operand]) -> Result<String, String> {
    let (mut line, mut rest) = (String::new(), assembler::without_comment(template));
    while let Some((before, after)) = rest.split_once('$') {
        line.push_str(before);
        let reference;
        (reference, rest) = match after.strip_prefix('{') {
            Some(braced) => braced.split_once('}').ok_or("a `${` is not closed")?,
            None => after.split_at(after.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(after.len())),
        };
        let (number, modifier) = reference.split_once(':').unwrap_or((reference, ""));
        match (number.parse().ok().and_then(|number: usize| arguments.get(number)), modifier) {
            (Some(Operand::Phys { reg, .. }), "" | "r") => syntax::write_register(target, *reg, &mut line),
            (Some(Operand::Imm(value)), "" | "c" | "r") => _ = write!(line, "{value}"),
            (Some(Operand::Imm(value)), "n") => _ = write!(line, "{}", value.wrapping_neg()),
            _ => return Err(format!("`${{{reference}}}` stands for no register or number")),
        }
    }
    Ok(line + rest)
}
