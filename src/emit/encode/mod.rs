//! Turns final code into bytes.
//!
//! Nothing here knows an instruction: each operand becomes a code, and the layout of its format says where the bits of
//! that code go. A bit with nowhere to go is an error, so no operand is ever cut short.

pub(super) mod constants;
pub(super) mod instruction;
pub(super) mod operands;

use instruction::{Encoded, Reference};

use crate::engine::Refusal;
use crate::mir::{BlockId, Function, InstId, Operand, RELOCATIONS};
use crate::tables::Opcode;
use crate::target::Subtarget;

/// No instruction has more bytes.
pub const MAX_INSTRUCTION_BYTES: usize = 4 * crate::tables::MAX_INSTRUCTION_DWORDS;

/// A function's machine code.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

/// A literal that the linker fills in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Of the literal, from the start of the function.
    pub offset: u32,
    pub kind: RelocationKind,
    /// The symbol's key in the module, with its `@`.
    pub symbol: String,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    Rel32Lo,
    Rel32Hi,
    GotPcRel32Lo,
    GotPcRel32Hi,
    Abs32Lo,
    Abs32Hi,
}

impl RelocationKind {
    /// The kind that a symbol operand's `relocation` names.
    pub(super) fn of_operand(relocation: u8) -> Option<RelocationKind> {
        Some(match *RELOCATIONS.get(usize::from(relocation).checked_sub(1)?)? {
            "amdgpu-rel32-lo" => RelocationKind::Rel32Lo,
            "amdgpu-rel32-hi" => RelocationKind::Rel32Hi,
            "amdgpu-gotprel32-lo" => RelocationKind::GotPcRel32Lo,
            "amdgpu-gotprel32-hi" => RelocationKind::GotPcRel32Hi,
            "amdgpu-abs32-lo" => RelocationKind::Abs32Lo,
            "amdgpu-abs32-hi" => RelocationKind::Abs32Hi,
            _ => return None,
        })
    }

    /// What follows the symbol in assembly.
    pub(super) fn specifier(self) -> &'static str {
        match self {
            RelocationKind::Rel32Lo => "@rel32@lo",
            RelocationKind::Rel32Hi => "@rel32@hi",
            RelocationKind::GotPcRel32Lo => "@gotpcrel32@lo",
            RelocationKind::GotPcRel32Hi => "@gotpcrel32@hi",
            RelocationKind::Abs32Lo => "@abs32@lo",
            RelocationKind::Abs32Hi => "@abs32@hi",
        }
    }
}

/// A branch whose distance is not filled in yet.
struct Branch {
    inst: InstId,
    offset: usize,
    target: BlockId,
}

pub fn encode(function: &Function, target: &Subtarget<'_>) -> Result<Code, Refusal> {
    let mut code = Code { bytes: Vec::with_capacity(function.insts.len() * 8), relocations: Vec::new() };
    let mut block_offsets = Vec::with_capacity(function.layout.len());
    let mut branches = Vec::new();
    for &block in &function.layout {
        block_offsets.push(code.bytes.len());
        for &inst in &function[block].insts {
            let encoded = encode_inst(function, target, inst)?;
            let offset = code.bytes.len();
            for dword in encoded.dwords() {
                code.bytes.extend_from_slice(&dword.to_le_bytes());
            }
            match encoded.reference {
                Some(Reference::Block(target)) => branches.push(Branch { inst, offset, target }),
                Some(Reference::Symbol { name, kind, addend }) => code.relocations.push(Relocation {
                    offset: code.bytes.len() as u32 - 4,
                    kind,
                    symbol: function.text(name).to_owned(),
                    addend,
                }),
                None => {}
            }
        }
    }
    for Branch { inst, offset, target } in branches {
        let destination = function.blocks.get(target).and_then(|block| block_offsets.get(block.position as usize));
        let Some(distance) = destination.and_then(|destination| branch_distance(offset, *destination)) else {
            return Err(Refusal::at(inst, "the target of this branch is out of its reach"));
        };
        code.bytes[offset..offset + 2].copy_from_slice(&distance.to_le_bytes());
    }
    Ok(code)
}

/// What a branch at the offset `from` holds to reach `to`: the dwords from its own end.
pub fn branch_distance(from: usize, to: usize) -> Option<i16> {
    i16::try_from((to as i64 - from as i64) / 4 - 1).ok()
}

/// The bytes of one instruction.
pub fn size(function: &Function, target: &Subtarget<'_>, inst: InstId) -> Result<usize, Refusal> {
    encode_inst(function, target, inst).map(|encoded| encoded.dwords().len() * 4)
}

pub(super) fn explicit_operands(function: &Function, inst: InstId) -> &[Operand] {
    let all = function.all_operands(inst);
    &all[..all.len() - usize::from(function[inst].implicits)]
}

#[inline]
pub(super) fn encode_inst(function: &Function, target: &Subtarget<'_>, inst: InstId) -> Result<Encoded, Refusal> {
    instruction::encode(target, function[inst].opcode, explicit_operands(function, inst))
        .map_err(|flaw| refusal(function, target, inst, flaw))
}

#[cold]
pub(super) fn refusal(function: &Function, target: &Subtarget<'_>, inst: InstId, flaw: operands::Flaw) -> Refusal {
    let spelling = match function[inst].opcode {
        Opcode(0) => function.text(function[inst].spelling),
        known => target.tables.spelling(known),
    };
    Refusal::at(inst, format!("`{spelling}` {}", flaw.describe(target)))
}
