//! The operands of ALU instructions: sources and their modifiers, halves, clamping, and conditions.

use smallvec::SmallVec;

use super::alu_names::{Compute, Decoded, parse};
use super::reals::{self, Kind};
use super::{Action, action, alu_float, alu_integer, rounding, shuffles};
use crate::mir::{FloatFormat, Operand};
use crate::sim::Ran;
use crate::sim::exec::Exec;
use crate::sim::mode::Kept;
use crate::sim::number::{Num, mask};
use crate::sim::program::Storage;
use crate::tables::builtin::condition;
use crate::tables::{Form, PhysReg, RegFile, Role};

/// In the first source's modifiers: the result goes to the high half of its register.
const SELECTS_HIGH_RESULT: i64 = 8;

/// Generic instructions that stand for one machine instruction. `*` is the size of their first input.
#[rustfmt::skip]
const STAND_INS: [(&str, &str); 43] = [
    ("rcp", "V_RCP_F*"), ("rsq", "V_RSQ_F*"), ("sqrt", "V_SQRT_F*"), ("log", "V_LOG_F*"), ("exp2", "V_EXP_F*"), ("sin", "V_SIN_F*"),
    ("cos", "V_COS_F*"), ("fract", "V_FRACT_F*"), ("frexp.mant", "V_FREXP_MANT_F*"), ("frexp.exp", "V_FREXP_EXP_I32_F*"),
    ("fmed3", "V_MED3_F*"), ("class", "V_CMP_CLASS_F*"), ("div.scale", "V_DIV_SCALE_F*"), ("div.fmas", "V_DIV_FMAS_F*"),
    ("div.fixup", "V_DIV_FIXUP_F*"), ("fmul.legacy", "V_MUL_LEGACY_F32"), ("fma.legacy", "V_FMA_LEGACY_F32"), ("fmad.ftz", "V_MAD_F*"),
    ("rcp.legacy", "V_RCP_LEGACY_F32"), ("rsq.legacy", "V_RSQ_LEGACY_F32"), ("log.clamp", "V_LOG_CLAMP_F32"),
    ("mul.u24", "V_MUL_U64_U24"), ("mul.i24", "V_MUL_I64_I24"), ("mulhi.u24", "V_MUL_HI_U32_U24"), ("mulhi.i24", "V_MUL_HI_I32_I24"),
    ("ubfe", "V_BFE_U*"), ("sbfe", "V_BFE_I*"), ("sffbh", "V_FFBH_I32"), ("alignbyte", "V_ALIGNBYTE_B32"), ("perm", "V_PERM_B32"),
    ("lerp", "V_LERP_U8"), ("sad.u8", "V_SAD_U8"), ("sad.hi.u8", "V_SAD_HI_U8"), ("sad.u16", "V_SAD_U16"), ("msad.u8", "V_MSAD_U8"),
    ("RCP_IFLAG", "V_RCP_IFLAG_F32"), ("CLAMP", "V_CLAMP_F*"), ("FMED3", "V_MED3_F*"), ("SMED3", "V_MED3_I*"), ("UMED3", "V_MED3_U*"),
    ("FMIN_LEGACY", "V_MIN_LEGACY_F32"), ("FMAX_LEGACY", "V_MAX_LEGACY_F32"), ("CVT_PK_I16_I32", "V_CVT_PK_I16_I32"),
];

#[derive(Clone, Copy)]
struct AluInput {
    operand: Operand,
    modifiers: i64,
    /// Each lane reads its own bit.
    is_mask: bool,
}

/// What an instruction's immediates say.
#[derive(Clone, Copy, Default)]
struct Controls {
    clamps: bool,
    scale: f64,
    truth_table: Option<i64>,
    has_op_sel: bool,
}

fn implicit(x: &Exec<'_, '_>, reg: PhysReg, is_def: bool) -> Option<Operand> {
    let function = x.program.function;
    let mut implicit = function.all_operands(x.inst).iter().rev().take(function[x.inst].implicits.into());
    let is_it = |operand: &&Operand| operand.phys().is_some_and(|own| own.overlaps(reg)) && operand.is_def() == is_def;
    implicit.find(is_it).map(|_| reg.into())
}

impl Decoded {
    fn sources(&self, x: &Exec<'_, '_>, is_generic: bool) -> SmallVec<[AluInput; 4]> {
        let plain = |operand: Operand| AluInput { operand, modifiers: 0, is_mask: false };
        if is_generic {
            return x.inputs.iter().copied().filter(|input| input.reg().is_some()).map(plain).collect();
        }
        let (mut found, mut modifiers): (SmallVec<[AluInput; 4]>, i64) = (SmallVec::new(), 0);
        if self.is_positional {
            found.extend(x.inputs.iter().copied().map(plain));
        }
        for (name, declared, operand) in x.declared().skip(x.results.len()).take_while(|_| !self.is_positional) {
            let role = declared.role();
            let is_mask = role.is_lane_mask();
            if name.ends_with("_modifiers") {
                modifiers = operand.int().unwrap_or(0);
            } else if (matches!(role, Role::OfClass(_)) || name.starts_with("src"))
                && !name.ends_with("_in")
                && name != "old"
            {
                found.push(AluInput { operand, modifiers: std::mem::take(&mut modifiers), is_mask });
            }
        }
        if let Some(AluInput { operand: Operand::Imm(value), .. }) =
            found.last_mut().filter(|_| self.has_short_constant)
        {
            *value = if let Kind::Signed(_) = self.from[0] { (*value as i16).into() } else { *value & 0xffff };
        }
        // Other instructions have these operands only to show a register as live.
        if matches!(self.name.as_str(), "CSELECT" | "CNDMASK" | "ADDC" | "SUBB" | "SUBBREV" | "DIV_FMAS") {
            let condition = implicit(x, if self.is_scalar { PhysReg::SCC } else { PhysReg::VCC }, false);
            found.extend(condition.map(|operand| AluInput { is_mask: !self.is_scalar, ..plain(operand) }));
        }
        found
    }

    fn controls(&self, x: &Exec<'_, '_>) -> Controls {
        let mut controls = Controls { scale: 1.0, ..Controls::default() };
        for (name, _, operand) in x.declared().take_while(|_| !self.is_positional) {
            match (name, operand.int()) {
                ("clamp", Some(value)) => controls.clamps = value != 0,
                ("omod", Some(value)) => controls.scale = [1.0, 2.0, 4.0, 0.5][value as usize & 3],
                ("bitop3", table) => controls.truth_table = table,
                ("op_sel", _) => controls.has_op_sel = true,
                _ => {}
            }
        }
        controls
    }

    fn read(&self, x: &mut Exec<'_, '_>, source: AluInput, mut kind: Kind, lane: u32, half: u32) -> (Num, Kind) {
        let AluInput { operand, modifiers, is_mask } = source;
        if is_mask {
            return (x.lane_mask(operand).map(|bits| bits >> lane & 1), Kind::Unsigned(1));
        }
        if self.is_mixed && modifiers & 8 != 0 {
            kind = Kind::Real(FloatFormat::Half);
        }
        let is_high =
            modifiers >> (2 + half) & 1 != 0 && (self.is_packed || kind.bits() == 16) && x.capacity(operand) > 16;
        let is_generic = !x.ty(operand).is_none()
            && x.program.target.tables[x.program.function[x.inst].opcode].form() != Form::Machine;
        let width: u32 = kind.bits().min(if is_generic { x.bits(operand) } else { x.capacity(operand) });
        let mut value = if is_generic {
            x.read(operand, lane, half * width, width)
        } else {
            x.raw(operand, lane, if is_high { width } else { 0 }, width)
        };
        let sign: u64 = 1 << (kind.bits() - 1);
        let (is_negated, is_absolute) =
            if self.is_packed { (modifiers >> half & 1 != 0, false) } else { (modifiers & 1 != 0, modifiers & 2 != 0) };
        if is_absolute {
            value = value.map(|bits| bits & !sign);
        }
        value.value ^= if is_negated { sign } else { 0 };
        (value, kind)
    }

    /// The result, and the condition that goes with it.
    fn integer(
        &self,
        (run, condition): (alu_integer::Operation, alu_integer::Condition),
        inputs: &[(Num, Kind)],
        Controls { clamps, truth_table, .. }: Controls,
    ) -> (Num, bool) {
        let extend = |bits: u64, kind: Kind| -> i128 {
            if let Kind::Signed(width) = kind {
                Num::of(bits).signed(width).into()
            } else {
                (bits & mask(kind.bits())).into()
            }
        };
        let values: [i128; 3] =
            std::array::from_fn(|index| inputs.get(index).map_or(0, |(bits, kind)| extend(bits.value, *kind)));
        let mut exact: i128 = run(values, self.from[0].bits().next_power_of_two());
        if let Some(table) = truth_table {
            exact = (0..8).filter(|row| table >> row & 1 != 0).fold(0, |all, row| {
                all | (0..3).fold(-1, |term, at| term & if row >> (2 - at) & 1 != 0 { values[at] } else { !values[at] })
            });
        }
        let (least, most): (i128, i128) = if let Kind::Signed(bits) = self.to {
            (-1 << (bits - 1), mask(bits - 1).into())
        } else {
            (0, mask(self.to.bits()).into())
        };
        let bits: u64 = (if clamps { exact.clamp(least, most) } else { exact }) as u64 & mask(self.to.bits());
        let undef: u64 = inputs.iter().fold(0, |undef, input| undef | input.0.undef);
        let value = if undef != 0 && self.name == "MOV" {
            Num { value: bits, undef }
        } else {
            Num::of(bits).undefined_if(undef != 0)
        };
        (value, condition(values, exact, extend(bits, self.to)))
    }

    fn float(&self, x: &Exec<'_, '_>, inputs: &[(Num, Kind)], Controls { clamps, scale, .. }: Controls) -> (Num, bool) {
        let (mode, format) = (x.wave.mode, self.from[0].format().or(self.to.format()).unwrap_or(FloatFormat::Single));
        let context = alu_float::Context {
            format,
            mode,
            // gfx12 has no IEEE mode; its minimum and maximum pass over every NaN.
            is_ieee: mode.is_ieee() && !x.has(condition::GFX12_UP),
            is_scaled: inputs.get(3).is_some_and(|(flag, _)| flag.value != 0),
        };
        let always_flushes = alu_float::always_flushes(&self.name, format);
        let kept = |own: FloatFormat| match self.name.as_str() {
            // `v_mad_mix*` flushes its halves too.
            _ if always_flushes && (own == format || self.is_mixed) => Kept { inputs: false, results: false },
            "CMP_CLASS" | "DIV_SCALE" => Kept { inputs: true, results: true },
            _ => mode.denormals(own),
        };
        let value = reals::settle(inputs, self.to, |mut values| {
            for (value, (_, kind)) in values.iter_mut().zip(inputs) {
                *value = kind.format().filter(|own| !kept(*own).inputs).map_or(*value, |own| reals::flush(own, *value));
            }
            let value = match self.compute {
                Compute::Float(run) => rounding::directed(&self.name, values, mode.direction(format))
                    .unwrap_or_else(|| run(values, context)),
                Compute::Test(outcomes) => reals::compares(outcomes, values[0], values[1]),
                Compute::Integer(..) => 0.0,
            };
            let Some(to) = self.to.format() else { return (value, 0.0) };
            let round = |to: FloatFormat, value: f64| rounding::rounded(to, value, mode.direction(to));
            // A mixed instruction rounds to f32 first.
            let value = round(to, round(if self.is_mixed { format } else { to }, value) * scale);
            let value = if kept(to).results { value } else { reals::flush(to, value) };
            (if clamps { alu_float::clamp(value, mode) } else { value }, 0.0)
        });
        let is_scaled = || {
            alu_float::div_scale(
                std::array::from_fn(|index| inputs.get(index).map_or(0.0, |(bits, kind)| kind.decode(bits.value))),
                format,
            )
            .1
        };
        (value, if self.name == "DIV_SCALE" { is_scaled() } else { value.value != 0 })
    }

    /// One lane's result, and the condition that goes with it. The first source comes from the lane `first_from`, or is zero.
    fn compute_lane(
        &self,
        x: &mut Exec<'_, '_>,
        sources: &[AluInput],
        controls: Controls,
        halves: u32,
        (lane, first_from): (u32, Option<u32>),
    ) -> (Num, Num) {
        let (mut whole, mut flag) = (Num::default(), Num::default());
        let mut inputs = [(Num::default(), self.to); 4];
        for half in 0..halves {
            for (index, (input, source)) in inputs.iter_mut().zip(sources).enumerate() {
                let kind = self.from[index.min(2)];
                *input = match (index, first_from) {
                    (0, None) => self.read(x, AluInput { operand: Operand::Imm(0), ..*source }, kind, lane, half),
                    (0, Some(other)) => self.read(x, *source, kind, other, half),
                    _ => self.read(x, *source, kind, lane, half),
                };
            }
            let inputs = &inputs[..sources.len().min(4)];
            let (value, holds) = match self.compute {
                Compute::Integer(run, condition) => self.integer((run, condition), inputs, controls),
                _ => self.float(x, inputs, controls),
            };
            whole = whole.below(half * self.to.bits(), value);
            flag = Num::of(holds).undefined_if(!value.is_defined()).map(|bit| bit & 1);
        }
        (whole, flag)
    }

    /// The position and the width of what a machine instruction writes of its result.
    fn written(&self, x: &Exec<'_, '_>, result: Operand, sources: &[AluInput], controls: Controls) -> (u32, u32) {
        let width = self.to.bits() * if self.is_packed { 2 } else { 1 };
        if width != 16 || x.capacity(result) == 16 {
            return (0, width.min(x.capacity(result)));
        }
        let selects_high =
            !self.is_mixed && sources.first().is_some_and(|own| own.modifiers & SELECTS_HIGH_RESULT != 0);
        // From gfx10 on, a 16-bit vector instruction leaves the other half of its register alone; on gfx9, only one that
        // can choose its half does.
        let keeps_other_half = self.is_mixed || controls.has_op_sel || x.has(condition::GFX10_UP);
        match () {
            () if selects_high || self.writes_high_half => (16, 16),
            () if keeps_other_half && x.storage(result) != Storage::Scalar => (0, 16),
            () => (0, 32),
        }
    }

    fn run(&self, x: &mut Exec<'_, '_>, is_generic: bool) -> Ran {
        if x.wave.indexed_operands.is_some() && !self.is_scalar {
            return x.unknown("in index mode");
        }
        let (mut sources, controls) = (self.sources(x, is_generic), self.controls(x));
        if let (true, "DIV_SCALE", &[dividend, divisor]) = (is_generic, self.name.as_str(), &sources[..]) {
            sources = [if x.inputs[2].int() == Some(0) { divisor } else { dividend }, divisor, dividend][..].into();
        }
        let is_test = self.to == Kind::Unsigned(1) && !is_generic;
        let result = x.results.first().copied().filter(|_| !is_test);
        let sets_vcc = !self.is_scalar && self.name != "MOV";
        let flag = x
            .results
            .get(usize::from(!is_test))
            .copied()
            .or_else(|| implicit(x, PhysReg::VCC, true).filter(|_| sets_vcc));
        let scc = implicit(x, PhysReg::SCC, true);
        let halves = match result {
            _ if self.is_packed => 2,
            Some(result) if is_generic && self.name == "CLAMP" => x.ty(result).lanes(),
            _ => 1,
        };
        let (offset, width) = result.map_or((0, 0), |result| self.written(x, result, &sources, controls));
        let kept = if self.is_dpp || width == 16 {
            x.named(&["old", "vdst_in"]).filter(|_| !self.is_positional)
        } else {
            None
        };

        // Nothing is written until all lanes have read, as one may read another's register.
        let mut flags = Num::default();
        let mut values: SmallVec<[(u32, Option<Num>); 64]> = SmallVec::new();
        for lane in x.lanes_for(result.or(scc).unwrap_or(PhysReg::new(RegFile::Vgpr, 0, 1).into())) {
            let first_from =
                match if self.is_dpp { shuffles::dpp(x, lane) } else { Some(shuffles::LaneOrigin::Lane(lane)) } {
                    Some(shuffles::LaneOrigin::Lane(other)) => Some(other),
                    Some(shuffles::LaneOrigin::Zero) => None,
                    Some(shuffles::LaneOrigin::Old) => {
                        values.push((lane, None));
                        continue;
                    }
                    _ => return x.unknown("with this control"),
                };
            let (value, holds) = self.compute_lane(x, &sources, controls, halves, (lane, first_from));
            values.push((lane, Some(value)));
            flags = flags.below(lane, holds);
        }
        for (result, (lane, value)) in
            result.into_iter().flat_map(|result| values.iter().map(move |own| (result, *own)))
        {
            if let Some(kept) = kept {
                x.move_bits((result, 0), (kept, 0), lane, x.capacity(result));
            }
            match value {
                Some(value) if is_generic => x.set(result, lane, value),
                Some(value) => {
                    x.set_raw(result, lane, offset, width, value.map(|bits| bits & mask(self.to.bits() * halves)))
                }
                None => {}
            }
        }
        flag.into_iter()
            .chain(self.writes_exec.then_some(PhysReg::EXEC.into()))
            .for_each(|flag| x.set_lane_mask(flag, flags));
        scc.into_iter().for_each(|scc| x.set_raw(scc, 0, 0, 32, flags.map(|bits| u64::from(bits != 0))));
        Ok(())
    }
}

pub fn decode(name: &str) -> Option<Action> {
    let generic = name.strip_prefix("llvm.amdgcn.").or(name.strip_prefix("G_AMDGPU_"));
    let template: String = match generic {
        Some(short) if short.starts_with("CVT_F32_UBYTE") => format!("V_{short}"),
        Some(short) => STAND_INS.iter().find(|pair| pair.0 == short)?.1.to_owned(),
        None => return parse(name).and_then(|decoded| action(move |x| decoded.run(x, false))),
    };
    action(move |x| match parse(&template.replace('*', &x.ty(x.inputs[0]).element_bits().to_string())) {
        Some(decoded) => decoded.run(x, true),
        None => x.unknown("on this type"),
    })
}
