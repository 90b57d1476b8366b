//! The tables as bytes, for builds without optimization.
//!
//! rustc takes a minute over the tables as static data, which is worth it only in a release build.

#![allow(dead_code, reason = "build.rs packs, and only some builds of the library unpack")]

use std::borrow::Cow;

use super::source::Location;
use super::tables::*;
use crate::primitives::{PhysReg, Predicate, RegFile, SubReg, Ty};

pub trait Packed: Sized {
    fn pack(&self, out: &mut Vec<u8>);
    fn unpack(bytes: &mut &[u8]) -> Option<Self>;
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Packed for $ty {
            fn pack(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            #[inline]
            fn unpack(bytes: &mut &[u8]) -> Option<$ty> {
                let own: &[u8; size_of::<$ty>()];
                (own, *bytes) = bytes.split_first_chunk()?;
                Some(<$ty>::from_le_bytes(*own))
            }
        }
    )*};
}
numbers!(u8, u16, u32, u64, i32, i64);

/// Each type with its fields, by name or by position.
macro_rules! structs {
    ($($ty:ident { $($field:tt)* })*) => {$(
        impl Packed for $ty {
            fn pack(&self, out: &mut Vec<u8>) {
                $(self.$field.pack(out);)*
            }

            fn unpack(bytes: &mut &[u8]) -> Option<$ty> {
                Some($ty { $($field: Packed::unpack(bytes)?),* })
            }
        }
    )*};
}
pub(super) use structs;

/// Each type with its variants, and their fields with a name to bind each to.
macro_rules! enums {
    ($($ty:ident { $($variant:ident $(($($field:tt $name:ident),*))?)* })*) => {$(
        const _: () = {
            enum Tag { $($variant),* }

            impl Packed for $ty {
                fn pack(&self, out: &mut Vec<u8>) {
                    match self {
                        $($ty::$variant { $($($field: $name),*)? } => {
                            out.push(Tag::$variant as u8);
                            $($($name.pack(out);)*)?
                        })*
                    }
                }

                fn unpack(bytes: &mut &[u8]) -> Option<$ty> {
                    match u8::unpack(bytes)? {
                        $(tag if tag == Tag::$variant as u8 => Some($ty::$variant { $($($field: Packed::unpack(bytes)?),*)? }),)*
                        _ => None,
                    }
                }
            }
        };
    )*};
}

structs! {
    Span { 0 1 } Ty { 0 } Predicate { 0 } Properties { 0 } Choice { 0 1 } OperandDef { 0 1 } Filter { 0 1 2 3 }
    Opcode { 0 } ConditionId { 0 } KindId { 0 } ClassId { 0 } SettingId { 0 } NativeId { 0 } FragmentId { 0 } RuleId { 0 }
    OperandName { 0 }
    PhysReg { file halves start }
    SubReg { start halves }
    Location { file column line }
    ConditionDef { name meaning test }
    GpuDef { name is_alias features }
    SettingDef { name choices }
    KindDef { name banks shapes test }
    ClassDef { name bits banks allocatable substitutes }
    ClassRow { bank kind class needs }
    OpcodeDef { name spelling form results probes needs properties operands implicits choices }
    Implicit { reg is_def }
    NativeDef { name module meaning parameters }
    FragmentDef { name cases }
    RuleDef { name at stage is_disabled }
    Entry { rule needs matching emit places }
}

enums! {
    RegFile { Sgpr Vgpr Agpr Ttmp Named }
    Measure { Bits ElementBits Lanes Space }
    Form { Generic Intrinsic Machine Choice }
    Stage { Legalize Combine RegBank Select }
    Place { Anywhere Sgpr Vgpr Vcc Agpr Waterfall VgprBits Scc }
    ConditionTest { Feature(0 a) Circumstance NoneOf(0 a) AnyOf(0 a) AllOf(0 a) }
    Role { Typed(0 a, 1 b) OfKind(0 a) OfClass(0 a) Immediate Optional(0 a) Free }
    TypeTest {
        Exactly(0 a) Between(0 a, 1 b, 2 c) MultipleOf(0 a, 1 b) PowerOfTwo(0 a) Dwords(0 a) Either(0 a) Both(0 a) Except(0 a)
        Elements(0 a)
    }
    Step {
        HasKind(0 a, 1 b) HasInputs(0 a) Open(value a, opcode b, result c, inputs d, to e) UsedOnce(0 a) Constant(0 a, 1 b)
        Equals(0 a, 1 b) Test(0 a, 1 b, 2 c) Call(0 a, 1 b, 2 c) Enter(0 a, 1 b, 2 c) Move(0 a, 1 b) Yield(0 a, 1 b)
        Build(opcode a, args b, results c, to d, manner e, needs f, skip g)
    }
    Arg {
        At(0 a) Int(0 a) Real(0 a) Type(0 a) Compare(0 a) Fixed(0 a) Mask(0 a) Part(0 a) PartOf(0 a, 1 b) Class(0 a) Op(0 a)
        Setting(0 a) Holds(0 a) Infer Root(0 a)
    }
}

impl Packed for bool {
    fn pack(&self, out: &mut Vec<u8>) {
        out.push((*self).into());
    }

    fn unpack(bytes: &mut &[u8]) -> Option<bool> {
        u8::unpack(bytes).map(|byte| byte != 0)
    }
}

impl<A: Packed, B: Packed> Packed for (A, B) {
    fn pack(&self, out: &mut Vec<u8>) {
        self.0.pack(out);
        self.1.pack(out);
    }

    fn unpack(bytes: &mut &[u8]) -> Option<(A, B)> {
        Some((A::unpack(bytes)?, B::unpack(bytes)?))
    }
}

impl<T: Packed> Packed for [T; 2] {
    fn pack(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.pack(out));
    }

    fn unpack(bytes: &mut &[u8]) -> Option<[T; 2]> {
        <(T, T)>::unpack(bytes).map(Into::into)
    }
}

impl<T: Packed + Clone> Packed for Cow<'static, [T]> {
    fn pack(&self, out: &mut Vec<u8>) {
        (self.len() as u32).pack(out);
        self.iter().for_each(|item| item.pack(out));
    }

    fn unpack(bytes: &mut &[u8]) -> Option<Self> {
        (0..u32::unpack(bytes)?).map(|_| T::unpack(bytes)).collect()
    }
}

impl Packed for Cow<'static, str> {
    fn pack(&self, out: &mut Vec<u8>) {
        (self.len() as u32).pack(out);
        out.extend(self.bytes());
    }

    fn unpack(bytes: &mut &[u8]) -> Option<Self> {
        let length: usize = u32::unpack(bytes)? as usize;
        Some(str::from_utf8(bytes.split_off(..length)?).ok()?.to_owned().into())
    }
}
