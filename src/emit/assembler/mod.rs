//! Reads a line of assembly as an instruction.
//!
//! A mnemonic may stand for several instructions, which differ in their operands or their size. Each is tried, from the
//! shortest, against the syntax that the printer follows; the first that takes the whole line and has an encoding wins.

mod reader;
mod tokens;

use reader::Reader;

use super::encode::instruction;
use super::encode::operands::Row;
use crate::mir::Operand;
use crate::tables::builtin::{constant, operand, property, setting};
use crate::tables::{Implicit, Mnemonic, Opcode, PhysReg, Tables};
use crate::target::Subtarget;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assembled {
    pub opcode: Opcode,
    /// Results first, and without the implicit ones.
    pub operands: Vec<Operand>,
}

/// Why an instruction does not fit a line.
struct Misfit {
    /// How many tokens it took first.
    progress: usize,
    cause: String,
}

pub fn without_comment(line: &str) -> &str {
    line.split(';').next().and_then(|code| code.split("//").next()).unwrap_or_default().trim()
}

/// The instruction on a line, if it has more than a comment. An error is a sentence.
pub fn assemble(target: &Subtarget<'_>, line: &str) -> Result<Option<Assembled>, String> {
    let code = without_comment(line);
    let (word, rest) = code.split_once(char::is_whitespace).unwrap_or((code, ""));
    if word.is_empty() || word.starts_with('#') {
        return Ok(None);
    }
    if word.starts_with('.') || word.contains(':') {
        return Err("labels and directives are not supported".to_owned());
    }
    let tokens = tokens::split(rest);
    let mut nearest: Option<Misfit> = None;
    for row in candidates(target, &word.to_ascii_lowercase()) {
        // A plain instruction has a twin among the terminators, whose misfit would say nothing of the line.
        if nearest.is_some() && target.tables.is(row.opcode, property::TERMINATOR) {
            continue;
        }
        match fit(row, &tokens) {
            Ok(operands) => return Ok(Some(Assembled { opcode: row.opcode, operands })),
            Err(misfit) if nearest.as_ref().is_some_and(|nearest| nearest.progress > misfit.progress) => {}
            Err(misfit) => nearest = Some(misfit),
        }
    }
    Err(nearest.map_or_else(
        || format!("`{word}` is no instruction that can be assembled for {}", target.gpu),
        |misfit| misfit.cause,
    ))
}

fn spelled<'a>(tables: &'a Tables, mnemonic: &'a str) -> impl Iterator<Item = &'a Mnemonic> {
    let first = tables.mnemonics.partition_point(|row| tables.name(row.text) < mnemonic);
    tables.mnemonics[first..].iter().take_while(move |row| tables.name(row.text) == mnemonic)
}

/// The instructions of this GPU that any generation calls `word`, which may end in the name of a form, such as `_e64`.
fn candidates<'a>(target: &'a Subtarget<'a>, word: &'a str) -> impl Iterator<Item = Row<'a>> {
    let tables = target.tables;
    let (stem, form) = word.split_at(word.rfind('_').unwrap_or(0));
    let row_of = move |mnemonic: &Mnemonic| Row::new(target, mnemonic.opcode, target.encoding(mnemonic.opcode)?).ok();
    let has_form = move |row: &Row<'_>| {
        tables.name(row.encoding.mnemonic_suffix) == form || tables.spelling(row.opcode).ends_with(form)
    };
    spelled(tables, word).filter_map(row_of).chain(spelled(tables, stem).filter_map(row_of).filter(has_form))
}

fn fit(row: Row<'_>, tokens: &[String]) -> Result<Vec<Operand>, Misfit> {
    let (target, tables) = (row.target, row.target.tables);
    if tables.is(row.opcode, property::TERMINATOR | property::CALL) {
        return Err(Misfit { progress: 0, cause: "branches, calls and returns are not supported".to_owned() });
    }
    let mut reader = Reader::new(row, tokens);
    let operands = reader.read().map_err(|cause| Misfit { progress: reader.progress(), cause })?;
    let misfit = |cause: &str| Misfit { progress: tokens.len() + 1, cause: format!("the instruction {cause}") };
    let encoded = instruction::encode(target, row.opcode, &operands).map_err(|flaw| misfit(&flaw.describe(target)))?;
    if tables.format(row.opcode).is_valu()
        && scalar_reads(row, &operands) + usize::from(encoded.literal.is_some()) > bus_limit(row)
    {
        return Err(misfit("reads more SGPRs and literals than the constant bus carries"));
    }
    let policy = row.defs.iter().position(|def| def.name == operand::CPOL).and_then(|index| operands[index].int());
    let asks_for_result = policy.is_some_and(|policy| policy & constant::RETURNING_POLICY != 0);
    if asks_for_result && tables.is(row.opcode, property::ATOMIC) && tables[row.opcode].results == 0 {
        return Err(misfit("asks for the old value, but has no register for it"));
    }
    Ok(operands)
}

fn bus_limit(row: Row<'_>) -> usize {
    let limit = row.target.setting(setting::CONSTANT_BUS_LIMIT) as usize;
    if row.target.tables.is(row.opcode, property::ONE_SCALAR_INPUT) { 1 } else { limit }
}

/// How many different scalar registers a vector instruction reads over the constant bus.
fn scalar_reads(row: Row<'_>, operands: &[Operand]) -> usize {
    let tables = row.target.tables;
    // An instruction for one lane, which ignores `exec`, has a way of its own to that lane's number in `m0`.
    let picks_lane = !tables.implicits_of(row.opcode).any(|implicit| implicit == Implicit::Use(PhysReg::EXEC));
    let is_free = |reg: PhysReg| reg.is_per_lane() || reg == PhysReg::NULL || (picks_lane && reg == PhysReg::M0);
    let vcc = tables.implicits_of(row.opcode).find(|implicit| *implicit == Implicit::Use(PhysReg::VCC));
    let inputs = operands[tables[row.opcode].results.into()..].iter().filter_map(|input| input.phys());
    let mut read: Vec<PhysReg> = Vec::new();
    for reg in inputs.chain(vcc.map(|_| row.target.mask(PhysReg::VCC))) {
        if !is_free(reg) && !read.contains(&reg) {
            read.push(reg);
        }
    }
    read.len()
}
