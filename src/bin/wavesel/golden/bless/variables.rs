//! FileCheck variables for a function's virtual registers, so that directives outlast a renumbering.

use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use regex::{Captures, Regex};

use super::generate::{REGISTER, regex};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// `COPY`, `COPY1` and so on, after the instruction that defines the register, as LLVM's script has it.
    ByOpcode,
    /// `R0`, `R1` and so on.
    ByPosition,
}

impl Naming {
    /// A file keeps the naming that it has, so that blessing changes only the lines whose code has changed.
    pub fn of(text: &str) -> Naming {
        if text.contains("[[R0:%") { Naming::ByPosition } else { Naming::ByOpcode }
    }
}

/// The results of an instruction, and its opcode, which is the first word after them that is no flag.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| regex("^([^=]*) = (?:[a-z-]+ )*([A-Z][A-Za-z0-9_]*)"));

const SHORT_NAMES: [(&str, &str); 11] = [
    ("IMPLICIT_DEF", "DEF"),
    ("GLOBAL_VALUE", "GV"),
    ("CONSTANT", "C"),
    ("FCONSTANT", "C"),
    ("MERGE_VALUES", "MV"),
    ("UNMERGE_VALUES", "UV"),
    ("INTRINSIC", "INT"),
    ("INTRINSIC_W_SIDE_EFFECTS", "INT"),
    ("INSERT_VECTOR_ELT", "IVEC"),
    ("EXTRACT_VECTOR_ELT", "EVEC"),
    ("SHUFFLE_VECTOR", "SHUF"),
];

fn stem_of(opcode: &str) -> String {
    let name = opcode.strip_prefix("G_").unwrap_or(opcode);
    let name = SHORT_NAMES.iter().find(|(long, _)| *long == name).map_or(name, |(_, short)| short);
    // A count will follow.
    if name.ends_with(|last: char| last.is_ascii_digit()) { format!("{name}_") } else { name.to_owned() }
}

pub struct Variables {
    /// By register, for `Naming::ByOpcode`.
    names: IndexMap<String, String>,
    seen: IndexSet<String>,
}

impl Variables {
    pub fn new(body: &[&str], naming: Naming) -> Variables {
        let (mut names, mut counts) = (IndexMap::new(), IndexMap::<String, usize>::new());
        for definition in
            body.iter().filter(|_| naming == Naming::ByOpcode).filter_map(|line| DEFINITION.captures(line))
        {
            let stem = stem_of(&definition[2]);
            for register in REGISTER.find_iter(&definition[1]) {
                names.entry(register.as_str().to_owned()).or_insert_with(|| {
                    match *counts.entry(stem.clone()).and_modify(|count| *count += 1).or_default() {
                        0 => stem.clone(),
                        count => format!("{stem}{count}"),
                    }
                });
            }
        }
        Variables { names, seen: IndexSet::new() }
    }

    /// The first mention of a register defines its variable.
    pub fn replace(&mut self, line: &str) -> String {
        let variable = |found: &Captures<'_>| {
            let (position, is_first) = self.seen.insert_full(found[0].to_owned());
            let name = self.names.get(&found[0]).cloned().unwrap_or_else(|| format!("R{position}"));
            if is_first { format!("[[{name}:%[0-9]+]]") } else { format!("[[{name}]]") }
        };
        REGISTER.replace_all(line, variable).into_owned()
    }
}
