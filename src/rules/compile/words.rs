//! The records of the schema that stand for a value in Rust. Each is known by its name.

use crate::rules::tablegen::Record;
use crate::tables::source::Checked;
use crate::tables::{Bank, FieldKind, Measure, Place, SourceType, Stage, State, SyntaxStyle, ValueType};

pub trait Word: Copy + 'static {
    const NAMES: &[(&str, Self)];

    fn of(record: &Record<'_>) -> Checked<Self> {
        match Self::NAMES.iter().find(|(name, _)| **name == *record.name) {
            Some((_, value)) => Ok(*value),
            None => record.at.mistake(format!("`{}` needs Rust code, which this build lacks", record.name)),
        }
    }
}

impl Word for Bank {
    const NAMES: &[(&str, Bank)] = &[
        ("no_bank", Bank::None),
        ("sgpr", Bank::Sgpr),
        ("vgpr", Bank::Vgpr),
        ("vcc", Bank::Vcc),
        ("agpr", Bank::Agpr),
    ];
}

impl Word for Measure {
    const NAMES: &[(&str, Measure)] = &[
        ("by_bits", Measure::Bits),
        ("by_element_bits", Measure::ElementBits),
        ("by_lanes", Measure::Lanes),
        ("by_space", Measure::Space),
    ];
}

impl Word for Place {
    const NAMES: &[(&str, Place)] = &[
        ("Anywhere", Place::Anywhere),
        ("Sgpr", Place::Sgpr),
        ("Vgpr", Place::Vgpr),
        ("Vcc", Place::Vcc),
        ("Agpr", Place::Agpr),
        ("Waterfall", Place::Waterfall),
        ("VgprBits", Place::VgprBits),
        ("VgprOrSgpr", Place::VgprOrSgpr),
        ("Scc", Place::Scc),
    ];
}

impl Word for State {
    const NAMES: &[(&str, State)] =
        &[("Always", State::empty()), ("Uniform", State::UNIFORM), ("AllScalar", State::ALL_SCALAR)];
}

impl Word for Stage {
    const NAMES: &[(&str, Stage)] = &[
        ("legalize_stage", Stage::Legalize),
        ("combine_stage", Stage::Combine),
        ("regbank_stage", Stage::RegBank),
        ("select_stage", Stage::Select),
        ("simplify_stage", Stage::Simplify),
        ("expand_stage", Stage::Expand),
        ("back_end_stage", Stage::BackEnd),
    ];
}

impl Word for ValueType {
    const NAMES: &[(&str, ValueType)] = &[
        ("reg_t", ValueType::Reg),
        ("int_t", ValueType::Int),
        ("real_t", ValueType::Real),
        ("type_t", ValueType::Type),
        ("test_t", ValueType::Test),
        ("opcode_t", ValueType::Opcode),
        ("class_t", ValueType::Class),
        ("bank_t", ValueType::Bank),
        ("part_t", ValueType::Part),
        ("phys_t", ValueType::Phys),
        ("block_t", ValueType::Block),
        ("operand_t", ValueType::Operand),
        ("nothing_t", ValueType::Nothing),
    ];
}

impl Word for FieldKind {
    const NAMES: &[(&str, FieldKind)] = &[
        ("register_field", FieldKind::Register),
        ("inline_source_field", FieldKind::InlineSource),
        ("source_field", FieldKind::Source),
        ("unsigned_field", FieldKind::Unsigned),
        ("signed_field", FieldKind::Signed),
        ("short_field", FieldKind::Short),
        ("signed_short_field", FieldKind::SignedShort),
        ("literal_field", FieldKind::Literal),
        ("tied_to_result_field", FieldKind::TiedToResult),
        ("tied_to_source_field", FieldKind::TiedToSource),
        ("unused_field", FieldKind::Unused),
    ];
}

impl Word for SourceType {
    const NAMES: &[(&str, SourceType)] = &[
        ("src_b32", SourceType::B32),
        ("src_i16", SourceType::I16),
        ("src_f16", SourceType::F16),
        ("src_bf16", SourceType::Bf16),
        ("src_v2f16", SourceType::V2f16),
        ("src_v2bf16", SourceType::V2bf16),
        ("src_u64", SourceType::U64),
        ("src_i64", SourceType::I64),
        ("src_f64", SourceType::F64),
    ];
}

impl Word for SyntaxStyle {
    const NAMES: &[(&str, SyntaxStyle)] = &[
        ("operand_style", SyntaxStyle::Operand),
        ("modified_style", SyntaxStyle::Modified),
        ("vcc_result_style", SyntaxStyle::VccResult),
        ("vcc_source_style", SyntaxStyle::VccSource),
        ("decimal_style", SyntaxStyle::Decimal),
        ("hex_style", SyntaxStyle::Hex),
        ("fallback_style", SyntaxStyle::Fallback),
        ("word_style", SyntaxStyle::Word),
        ("call_style", SyntaxStyle::Call),
        ("list_style", SyntaxStyle::List),
        ("per_source_style", SyntaxStyle::PerSource),
        ("op_sel_style", SyntaxStyle::OpSel),
        ("hardware_register_style", SyntaxStyle::HardwareRegister),
        ("address_style", SyntaxStyle::Address),
        ("channel_style", SyntaxStyle::Channel),
    ];
}
