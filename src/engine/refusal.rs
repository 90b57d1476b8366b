use crate::mir::text::print::inst_text;
use crate::mir::{Function, InstId, Refused};
use crate::tables::Tables;

/// Why a pass cannot take a function.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub inst: Option<InstId>,
    pub cause: String,
}

impl Refusal {
    pub fn at(inst: InstId, cause: impl Into<String>) -> Refusal {
        Refusal { inst: Some(inst), cause: cause.into() }
    }

    pub fn of_function(cause: impl Into<String>) -> Refusal {
        Refusal { inst: None, cause: cause.into() }
    }

    /// With the line and the text of its instruction, so that it outlives the function.
    pub fn locate(self, function: &Function, tables: &Tables) -> Refused {
        let inst = self.inst.filter(|inst| function.insts.contains_key(*inst));
        let first_line = || function.layout.first().map_or(0, |entry| function[*entry].line);
        let line = inst.map_or_else(first_line, |inst| function[inst].line);
        let instruction = inst.map(|inst| inst_text(function, tables, inst));
        Refused { line, instruction, cause: self.cause, advice: None }
    }

    /// Marks the function. A pass may have left it in any state, so no other sees it again.
    pub fn record(self, function: &mut Function, tables: &Tables) {
        let refused = self.locate(function, tables);
        function.refused.get_or_insert(Box::new(refused));
    }
}
