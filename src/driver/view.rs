//! A function's instructions as data, and as text.

use std::fmt;

use crate::driver::selector::Selector;
use crate::front::llvm::write_document;
use crate::mir::text::print::{Printer, inst_text, operand_text};
use crate::mir::{Function, InstId, Operand as Stored, RegFlags, RegInfo};
use crate::sim::name_of;
use crate::tables::{Bank, Ty};
use crate::tables::{ClassId, Tables};

/// One instruction of a function. `Display` gives its MIR.
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    function: &'a Function,
    tables: &'a Tables,
    id: InstId,
}

/// A virtual register, as one instruction names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Register<'a> {
    /// It is the same wherever the register is named.
    pub number: usize,
    /// Its type, until it is selected.
    pub ty: Option<Ty>,
    /// Its bank.
    pub bank: Bank,
    /// Its class, such as `vgpr_32`, once it has one.
    pub class: Option<&'a str>,
    /// The position and the size in bits of the subregister that is meant, if one is.
    pub part: Option<(u32, u32)>,
}

/// An operand of an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand<'a> {
    /// A virtual register.
    Virtual(Register<'a>),
    /// A physical register, by its name, such as `$exec`.
    Physical(String),
    /// An immediate, or the bits of a constant, sign-extended.
    Number(i64),
    /// A block, by its position.
    Block(usize),
    /// Anything else, as MIR spells it.
    Other(String),
}

impl<'a> Instruction<'a> {
    /// The name of its opcode, or of its intrinsic.
    pub fn opcode(&self) -> &'a str {
        name_of(self.function, self.tables, self.id)
    }

    /// The position of its block in the function.
    pub fn block(&self) -> usize {
        self.function[self.function[self.id].block].position as usize
    }

    /// The line of the input that it comes from, as in [`Remark::line`](crate::Remark::line).
    pub fn origin(&self) -> u32 {
        self.function[self.id].line
    }

    /// What it defines explicitly.
    pub fn results(&self) -> impl Iterator<Item = Operand<'a>> + use<'a> {
        self.view(self.function.results(self.id), |_| true)
    }

    /// Its explicit operands after the opcode.
    pub fn inputs(&self) -> impl Iterator<Item = Operand<'a>> + use<'a> {
        self.view(self.function.inputs(self.id), |_| true)
    }

    /// The registers that it reads implicitly.
    pub fn implicit_reads(&self) -> impl Iterator<Item = Operand<'a>> + use<'a> {
        self.view(self.function.all_operands(self.id), |operand| {
            operand.flags().contains(RegFlags::IMPLICIT) && !operand.is_def()
        })
    }

    /// The registers that it writes implicitly.
    pub fn implicit_writes(&self) -> impl Iterator<Item = Operand<'a>> + use<'a> {
        self.view(self.function.all_operands(self.id), |operand| {
            operand.flags().contains(RegFlags::IMPLICIT) && operand.is_def()
        })
    }

    fn view(
        &self,
        operands: &'a [Stored],
        is_wanted: fn(&&Stored) -> bool,
    ) -> impl Iterator<Item = Operand<'a>> + use<'a> {
        let Instruction { function, tables, .. } = *self;
        operands.iter().filter(is_wanted).map(move |operand| match *operand {
            Stored::Reg { reg, part, .. } => {
                let RegInfo { ty, bank, class, .. } = function[reg];
                let class = (class != ClassId::NONE).then(|| tables.name(tables[class].name));
                let part: Option<(u32, u32)> = (!part.is_whole()).then(|| (part.offset(), part.bits()));
                Operand::Virtual(Register { number: reg.index(), ty: (!ty.is_none()).then_some(ty), bank, class, part })
            }
            Stored::Phys { reg, .. } => Operand::Physical(reg.to_string()),
            Stored::Block(block) => Operand::Block(function[block].position as usize),
            other => other.int().map_or_else(|| Operand::Other(operand_text(function, tables, other)), Operand::Number),
        })
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&inst_text(self.function, self.tables, self.id))
    }
}

impl fmt::Debug for Instruction<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl Function {
    /// The function's name, without an `@`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether a pass has failed on it.
    pub fn has_failed(&self) -> bool {
        self.progress.failed
    }

    /// How the function is entered.
    pub fn convention(&self) -> crate::CallingConvention {
        self.info.convention
    }

    /// For each block in order, the positions of the blocks that may follow it.
    pub fn successors(&self) -> impl Iterator<Item = Vec<usize>> {
        self.layout
            .iter()
            .map(|block| self[*block].successors().iter().map(|edge| self[edge.to].position as usize).collect())
    }
}

impl Selector {
    /// The instructions of a function that this selector has built, read or selected, in order.
    pub fn instructions<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = Instruction<'a>> {
        let known = function.all_insts().filter(|_| self.owns(function).is_ok());
        known.map(move |id| Instruction { function, tables: &self.tables, id })
    }

    /// A MIR file that holds the function, for llc to go on with.
    pub fn print(&self, function: &Function) -> Result<String, crate::Error> {
        self.owns(function)?;
        let ir = match &function.ir_document {
            Some(document) => document.trim_ascii_end().to_owned(),
            None => {
                let (module, mut defined) = (&function.info.module, [function.clone()]);
                let document = write_document(None, module, &self.choice.triple_for_llc(module), &mut defined);
                document.trim_ascii_end().to_owned()
            }
        };
        let ir = if ir.is_empty() { ir } else { format!("--- {ir}\n...\n") };
        let print = |printer: &mut Printer<'_>| printer.document(self.options.simplify);
        Ok(ir + &Printer::text(&*self.for_text(function)?, &self.tables, print))
    }
}
