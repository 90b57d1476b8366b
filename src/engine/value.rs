//! How the values of rules become a native's arguments, and its result a value.

use super::Cx;
use crate::mir::{BlockId, FloatFormat, Operand, VReg};
use crate::primitives::{PhysReg, Predicate, SubReg, Ty};
use crate::rules::tables::{Arg, ClassId, Opcode};

/// `None` means that the native has no answer.
pub type NativeFn = fn(&mut Cx<'_>, &[Arg]) -> Option<Operand>;

/// A type that a native may take.
pub trait Parameter: Sized {
    fn from_value(cx: &Cx<'_>, value: Operand) -> Option<Self>;
}

macro_rules! parameters {
    ($($ty:ty: |$cx:pat_param, $value:ident| $convert:expr;)*) => {$(
        impl Parameter for $ty {
            #[inline]
            fn from_value($cx: &Cx<'_>, $value: Operand) -> Option<$ty> {
                $convert
            }
        }
    )*};
}

parameters! {
    Operand: |_, value| Some(value);
    VReg: |_, value| value.reg();
    PhysReg: |_, value| value.phys();
    BlockId: |_, value| value.block();
    i64: |_, value| if let Operand::Compare(test) = value { Some(test.0.into()) } else { value.int() };
    u32: |_, value| value.int()?.try_into().ok();
    bool: |_, value| value.int().map(|value| value != 0);
    f64: |_, value| if let Operand::Float(format, bits) = value { Some(format.decode(bits)) } else { None };
    // A register stands for its type.
    Ty: |cx, value| if let Operand::Type(ty) = value { Some(ty) } else { value.reg().map(|reg| cx.ty(reg)) };
    Predicate: |_, value| if let Operand::Compare(test) = value { Some(test) } else { Predicate::from_code(value.int()?) };
    SubReg: |_, value| if let Operand::Part(part) = value { Some(part) } else { None };
    ClassId: |_, value| if let Operand::Class(class) = value { Some(class) } else { None };
    Opcode: |_, value| if let Operand::Opcode(opcode) = value { Some(opcode) } else { None };
}

/// A type that a native may return. An action that returns `()` has defined the root's results itself.
pub trait Outcome {
    fn value(self) -> Option<Operand>;
}

impl<T: Into<Operand>> Outcome for T {
    fn value(self) -> Option<Operand> {
        Some(self.into())
    }
}

impl<T: Into<Operand>> Outcome for Option<T> {
    fn value(self) -> Option<Operand> {
        self.map(T::into)
    }
}

impl From<()> for Operand {
    fn from((): ()) -> Operand {
        Operand::None
    }
}

impl From<f64> for Operand {
    fn from(value: f64) -> Operand {
        Operand::Float(FloatFormat::Double, value.to_bits())
    }
}

impl Cx<'_> {
    #[inline]
    pub fn argument<T: Parameter>(&self, args: &[Arg], index: usize) -> Option<T> {
        T::from_value(self, self.evaluate(*args.get(index)?))
    }

    #[inline]
    pub(super) fn slot(&self, slot: u8) -> Operand {
        self.slots[self.base + usize::from(slot)]
    }

    #[inline(always)]
    pub(super) fn evaluate(&self, arg: Arg) -> Operand {
        match arg {
            Arg::At(slot) | Arg::Root(slot) => match self.slot(slot) {
                Operand::Reg { reg, part, .. } => Operand::part_of(self.f.resolve(reg), part),
                value => value,
            },
            Arg::Int(value) => Operand::Imm(value),
            _ => self.evaluate_rarer(arg),
        }
    }

    fn evaluate_rarer(&self, arg: Arg) -> Operand {
        match arg {
            Arg::Real(bits) => Operand::Float(FloatFormat::Double, bits),
            Arg::Type(ty) => ty.into(),
            Arg::Compare(test) => test.into(),
            Arg::Fixed(reg) => reg.into(),
            Arg::Mask(reg) => self.target.mask(reg).into(),
            Arg::Part(part) => part.into(),
            Arg::PartOf(slot, part) => match self.slot(slot) {
                Operand::Reg { reg, part: outer, .. } => {
                    Operand::part_of(self.f.resolve(reg), SubReg { start: outer.start + part.start, ..part })
                }
                _ => Operand::None,
            },
            Arg::Class(class) => self.target.class(class).into(),
            Arg::Op(opcode) => self.target.pick(opcode).into(),
            Arg::Setting(setting) => self.setting(setting).into(),
            Arg::Holds(condition) => self.has(condition).into(),
            Arg::Infer | Arg::At(_) | Arg::Root(_) | Arg::Int(_) => Operand::None,
        }
    }
}
