//! Random operands for any instruction, within what LLVM accepts of it.

use super::random::Random;
use crate::emit::encode::operands::Row;
use crate::mir::{BlockId, FloatFormat, Operand, TextId};
use crate::tables::builtin::{condition, property};
use crate::tables::{
    Bank, FieldKind, Format, Implicit, Opcode, OperandDef, OperandField, PhysReg, RegFile, SourceType, SyntaxStyle,
};
use crate::target::Subtarget;

struct Chooser<'a> {
    target: &'a Subtarget<'a>,
    random: &'a mut Random,
    spelling: &'a str,
    format: Format,
    block: BlockId,
    symbol: TextId,
    /// Registers are handed out in order, so that none overlap and the halves of a pair use different banks.
    next_vgpr: u32,
    next_sgpr: u32,
    /// Whether a vector instruction can read another SGPR, and whether there is room for a literal.
    has_free_bus: bool,
    has_free_literal: bool,
    /// Whether an access has its data in AGPRs.
    uses_agprs: bool,
    literal: i64,
}

pub fn operands(
    target: &Subtarget<'_>,
    opcode: Opcode,
    random: &mut Random,
    block: BlockId,
    symbol: TextId,
) -> Vec<Operand> {
    let tables = target.tables;
    let (defs, format) = (tables.operands_of(opcode), tables.format(opcode));
    let is_scalar = |def: &OperandDef| def.role().class().is_some_and(|class| tables[class].banks == Bank::Sgpr.bit());
    let has_literal = defs.iter().any(|def| tables.name(tables[def.name]).starts_with("imm"));
    let reads_vcc = tables.implicits_of(opcode).any(|implicit| implicit == Implicit::Use(PhysReg::VCC));
    let uses_bus = reads_vcc || has_literal || defs[tables[opcode].results.into()..].iter().any(is_scalar);
    let is_narrow = defs
        .iter()
        .filter_map(|def| def.role().class())
        .any(|class| tables.name(tables[class].name).ends_with("lo128"));
    // LLVM has other opcodes for these with AGPRs.
    let has_agpr_twin = tables.is(opcode, property::ATOMIC)
        || ["WRITE2", "PERMUTE"].iter().any(|part| tables.spelling(opcode).contains(part));
    let mut chooser = Chooser {
        target,
        spelling: tables.spelling(opcode),
        format,
        block,
        symbol,
        next_vgpr: random.below(if is_narrow { 110 } else { 160 }) as u32,
        next_sgpr: random.below(60) as u32,
        has_free_bus: !uses_bus,
        has_free_literal: !has_literal && (!format.is_valu() || !uses_bus),
        uses_agprs: target.has(condition::GFX90A_INSTS)
            && (format.is_vmem() || format == Format::Ds)
            && !has_agpr_twin
            && random.below(2) == 0,
        literal: 0x1234 + random.below(0x4000) as i64,
        random,
    };
    let Some(halves) = tables.halves(opcode) else {
        return chooser.row(Row::new(target, opcode, target.encoding(opcode).unwrap()).unwrap(), None);
    };
    let encodings = tables.machine_def(opcode).encodings.of(&tables.encodings);
    let base = chooser.next_vgpr;
    let results = [base, base + 1].map(|index| Operand::from(PhysReg::new(RegFile::Vgpr, index, 1)));
    let inputs = [0, 1].map(|half| {
        chooser.next_vgpr = base + 4 + half as u32 * 17;
        chooser.row(Row::new(target, halves[half], &encodings[half]).unwrap(), Some(results[half])).split_off(1)
    });
    [results.to_vec(), inputs.concat()].concat()
}

impl Chooser<'_> {
    fn row(&mut self, row: Row<'_>, result: Option<Operand>) -> Vec<Operand> {
        let tables = self.target.tables;
        let field_of = |def: &OperandDef| row.field_of(def).map(|field| &row.fields[field]);
        let mut operands: Vec<Operand> = result.into_iter().collect();
        for (index, def) in row.defs.iter().enumerate().skip(operands.len()) {
            let is_input = index >= tables[row.opcode].results.into();
            operands.push(field_of(def).map_or(Operand::Imm(0), |field| self.operand(row, def, field, is_input)));
        }
        for (index, def) in row.defs.iter().enumerate() {
            let repeated = field_of(def).and_then(|field| row.tied_operand(field.kind.get()));
            let tied = (0..3)
                .find(|result| self.format != Format::Vopd && tables.tied_input(row.opcode, *result) == Some(index));
            if let Some(twin) = repeated.or(tied) {
                operands[index] = operands[twin];
            }
        }
        operands
    }

    fn register(&mut self, file: RegFile, bits: u32) -> Operand {
        let dwords = bits.div_ceil(32);
        let next = if file == RegFile::Sgpr { &mut self.next_sgpr } else { &mut self.next_vgpr };
        let is_paired = self.spelling.contains("_gfx90a") || self.spelling.contains("GWS");
        let first = next.next_multiple_of(if dwords > 2 { 4 } else { dwords.max(1 + u32::from(is_paired)) });
        *next = first + if self.format == Format::Vopd { 4 } else { dwords };
        let whole = PhysReg::new(file, first, dwords);
        match bits == 16 && file == RegFile::Vgpr {
            true => PhysReg { halves: 1, start: whole.start + self.random.below(2) as u16, ..whole }.into(),
            false => whole.into(),
        }
    }

    fn operand(&mut self, row: Row<'_>, def: &OperandDef, field: &OperandField, is_input: bool) -> Operand {
        let tables = self.target.tables;
        let (name, kind) = (tables.name(tables[def.name]), field.kind.get());
        let Some(class) = def.role().class().map(|class| tables[self.target.class(class)]) else {
            return match kind {
                FieldKind::Short if name == "target" => self.block.into(),
                FieldKind::Literal => self.literal.into(),
                FieldKind::Source => Operand::Imm(-1),
                FieldKind::Unused => Operand::Imm(0),
                _ => self.number(row, name, field).into(),
            };
        };
        let (bits, has) = (u32::from(class.bits), |bank: Bank| class.banks & bank.bit() != 0);
        if self.spelling == "V_WRITELANE_B32" && name == "src1" {
            return PhysReg::M0.into();
        }
        if self.spelling.starts_with("S_WAITCNT_") {
            return PhysReg::NULL.into();
        }
        let is_source = is_input && matches!(kind, FieldKind::Source | FieldKind::InlineSource) && has(Bank::Sgpr);
        let takes_any = is_source && (self.format.is_salu() || has(Bank::Vgpr)) && !self.is_address_only();
        match self.random.below(8) {
            0 | 1 if takes_any => return self.inline_constant(row, def).into(),
            2 if takes_any && kind == FieldKind::Source && self.has_free_literal && self.format != Format::Vopd => {
                (self.has_free_literal, self.has_free_bus) = (false, false);
                return self.literal(row, def);
            }
            3 | 4 if takes_any && bits <= 64 && (self.has_free_bus || self.format.is_salu()) => {
                (self.has_free_bus, self.has_free_literal) = (false, self.has_free_literal && self.format.is_salu());
                let names: &[&str] =
                    if bits == 64 { &["vcc", "exec", "ttmp2_ttmp3"] } else { &["vcc_hi", "m0", "exec_lo", "ttmp7"] };
                let named = PhysReg::from_name(self.random.pick(names)).unwrap();
                return if self.random.below(2) == 0 { named.into() } else { self.register(RegFile::Sgpr, bits) };
            }
            _ => {}
        }
        let is_data = self.uses_agprs && field.covered & 1 << 9 != 0;
        let file = match (has(Bank::Vgpr), has(Bank::Agpr)) {
            (true, true) if self.random.below(2) == 0 => RegFile::Agpr,
            (true, _) if is_data => RegFile::Agpr,
            (true, _) => RegFile::Vgpr,
            (false, true) => RegFile::Agpr,
            (false, false) => RegFile::Sgpr,
        };
        self.register(file, bits)
    }

    /// Their sources are scalar or vector by class, but must be plain registers.
    fn is_address_only(&self) -> bool {
        ["SETPC", "SI_CALL", "SI_TCRETURN", "MOVREL", "_indirect_", "ACCVGPR", "SETREG", "_sdwa"]
            .iter()
            .any(|part| self.spelling.contains(part))
    }

    fn inline_constant(&mut self, row: Row<'_>, def: &OperandDef) -> i64 {
        let format = match self.target.source_type(row.encoding, def) {
            SourceType::F16 | SourceType::V2f16 => Some(FloatFormat::Half),
            SourceType::Bf16 | SourceType::V2bf16 => Some(FloatFormat::BFloat),
            SourceType::F64 | SourceType::U64 | SourceType::I64 => Some(FloatFormat::Double),
            SourceType::B32 => Some(FloatFormat::Single),
            SourceType::I16 | SourceType::OfClass => None,
        };
        match format.filter(|_| self.random.below(2) == 0) {
            Some(format) => format.encode(self.random.pick(&[0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0])) as i64,
            None => self.random.below(81) as i64 - 16,
        }
    }

    fn literal(&mut self, row: Row<'_>, def: &OperandDef) -> Operand {
        match self.target.source_type(row.encoding, def) {
            SourceType::F64 => (0x4049_0fdb_i64 << 32).into(),
            SourceType::B32 if self.spelling == "S_ADD_U32" || self.spelling == "S_MOV_B32" => {
                Operand::Symbol { name: self.symbol, relocation: self.random.pick(&[2, 3, 5, 6, 8, 9]), offset: 4 }
            }
            SourceType::B32 => self.random.pick(&[0x1234_5678, -17, 65]).into(),
            _ => self.literal.into(),
        }
    }

    fn number(&mut self, row: Row<'_>, name: &str, field: &OperandField) -> i64 {
        let (tables, spelling) = (self.target.tables, self.spelling);
        let any = (self.random.bits() as u32 & field.covered) as i64;
        let has_operand = |name: &str| row.defs.iter().any(|def| tables.name(tables[def.name]) == name);
        match name {
            _ if name.ends_with("_modifiers") && spelling.contains("DOT2_") && self.format == Format::Vop3p => 8,
            _ if name.ends_with("_modifiers") => {
                any & self.modifier_bits(name, has_operand("op_sel"), has_operand("neg_hi"))
            }
            "cpol" => self.cache_policy(row, any),
            "offset" if field.kind.get() == FieldKind::Signed && !spelling.starts_with("S_BUFFER") => {
                any - i64::from(field.covered / 2) - 1
            }
            "offset" if self.format == Format::Smem => any / 2,
            "control" => self.random.pick(&[any & 0xff, 0x101, 0x11f, 0x12a, 0x140, 0x141]),
            "fi" if spelling.contains("dpp8") => self.random.pick(&[0xe9, 0xea]),
            "gds" => any & i64::from(self.target.has(condition::HAS_GDS)),
            "omod" if spelling.contains("_sdwa") || spelling.contains("_I16_F16") => 0,
            "src0_sel" => any % 6,
            "tgt" => self.random.pick(&[0, 7, 8, 12, 15]),
            "en" => 15,
            "compr" | "tfe" | "lwe" | "d16" | "r128" => self.image_flag(name),
            "dmask" => self.channel_mask(row),
            "a16" if spelling.contains("BVH") => spelling.contains("_a16").into(),
            "dim" if spelling.contains("MSAA") => 6 + any % 2,
            "attr" => any % 33,
            "vsrc" => any % 3,
            "format" => 1 + any % 60,
            "cbsz" | "blgp" if spelling.contains("F8F6F4") => {
                let at = spelling.find("F8F6F4_f").unwrap() + if name == "cbsz" { 8 } else { 11 };
                ["8", "", "6", "", "4"].iter().position(|dwords| *dwords == &spelling[at..=at]).unwrap() as i64
            }
            "index_key" => any % 2,
            "message" => self.random.pick(if spelling.contains("RTN") { &[128, 131] } else { &[1, 9] }),
            _ if spelling == "S_DELAY_ALU" => (any % 12) | (any % 6) << 4 | (any % 11) << 7,
            // Half of the waits have no bits outside their counters.
            _ => {
                let items = row.layout.syntax.of(&tables.syntax);
                let parts =
                    items.iter().find(|item| item.style.get() == SyntaxStyle::Fallback && self.random.below(2) == 0);
                parts.map_or(any, |parts| any & parts.mask)
            }
        }
    }

    /// The modifiers that LLVM gives a meaning to in this source.
    fn modifier_bits(&self, name: &str, has_op_sel: bool, has_neg_hi: bool) -> i64 {
        let spelling = self.spelling;
        let contains = |parts: &[&str]| parts.iter().any(|part| spelling.contains(part));
        let is_first = name == "src0_modifiers";
        let has_float_sources =
            ["F16", "F32", "F64"].iter().any(|ty| contains(&[&format!("_{ty}_")]) || spelling.ends_with(ty))
                && !contains(&["CVT_", "DOT", "MFMA", "WMMA"]);
        let is_float = has_float_sources && (is_first || !contains(&["LDEXP", "CLASS", "TRIG_PREOP", "MAC_"]));
        let signs = match self.format {
            Format::Wmma if contains(&["_IU"]) => i64::from(name != "src2_modifiers"),
            Format::Wmma | Format::Vop3p if !has_float_sources => i64::from(has_neg_hi && contains(&["F16"])) * 3,
            _ => i64::from(is_float) * 3,
        };
        let halves = match self.format {
            Format::Mfma => 12,
            Format::Vop3p if has_op_sel && !contains(&["DOT"]) => 12,
            Format::Vop3 | Format::Vinterp
                if has_op_sel && !contains(&["_t16", "DOT", "CVT_", "MAC_", "PERMLANE", "ALIGN"]) =>
            {
                4 | i64::from(is_first) << 3
            }
            Format::Vop3 if contains(&["PERMLANE"]) && name != "src2_modifiers" => 4,
            _ => 0,
        };
        signs | halves
    }

    fn cache_policy(&mut self, row: Row<'_>, any: i64) -> i64 {
        let (tables, def) = (self.target.tables, &self.target.tables[row.opcode]);
        let is_atomic = tables.is(row.opcode, property::ATOMIC);
        if !self.target.has(condition::GFX12_UP) {
            let has_scc = self.target.has(condition::GFX940_INSTS);
            let allowed = if has_scc { any } else { any & !16 };
            return if is_atomic { allowed & !5 | i64::from(def.results) } else { allowed };
        }
        let scope = any & 0x18;
        match () {
            // llvm-mc mistakes a returning nontemporal atomic in the widest scope for a bypass.
            () if is_atomic => (if scope == 0x18 { scope } else { scope | any & 2 }) | i64::from(def.results),
            () if tables.is(row.opcode, property::MAY_LOAD | property::MAY_STORE) => scope | ((any & 7) % 7),
            () => scope,
        }
    }

    /// A status needs a dword of its own, so only the widest loads get one.
    fn image_flag(&mut self, name: &str) -> i64 {
        let data = self.spelling.split("_V").nth(1).filter(|_| self.format == Format::Mimg);
        let is_gather = self.spelling.contains("GATHER") || self.spelling.contains("MSAA_LOAD_V");
        match (name, data.map(|data| &data[..1])) {
            ("tfe", Some("5")) => 1,
            ("tfe", Some("3")) | ("d16", Some("2" | "3")) => is_gather.into(),
            _ => 0,
        }
    }

    fn channel_mask(&mut self, row: Row<'_>) -> i64 {
        let tables = self.target.tables;
        let data = row.defs.first().filter(|first| tables.name(tables[first.name]) == "vdata");
        let dwords = data.and_then(|data| data.role().class()).map_or(0, |class| tables[class].bits / 32);
        if self.spelling.contains("GATHER") || self.spelling.contains("MSAA_LOAD_V") {
            1 << self.random.below(4)
        } else {
            (1 << dwords.clamp(1, 4)) - 1
        }
    }
}
