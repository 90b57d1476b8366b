//! Products of matrices that are spread over the lanes of a wave.

use smallvec::SmallVec;

use super::{Builder, Value};
use crate::mir::Operand;
use crate::tables::builtin::{op, operand, setting};
use crate::tables::{Opcode, Ty};

/// One of the GPUs' dense products of a `side` by `depth` matrix and a `depth` by `side` one.
///
/// A name gives the family, the sum's elements, the extents, and the factors' elements. WMMA is on gfx11 and gfx12, and
/// MFMA on gfx908 to gfx950. `docs/builder.md` says which lane holds what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatrixShape {
    opcode: Opcode,
    family: Family,
    side: u32,
    depth: u32,
    sum_bits: u32,
    factor_bits: u32,
    is_signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Family {
    Wmma,
    Mfma,
}

/// What each lane holds of a product's matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatrixTypes {
    /// Of either factor. Elements of less than 16 bits are packed into dwords.
    pub factor: Ty,
    /// Of the sum.
    pub sum: Ty,
}

macro_rules! shapes {
    ($family:ident: $($name:ident => $opcode:ident($sum:literal, $side:literal, $depth:literal, $factor:literal),)*) => {$(
        #[doc = concat!("A sum of ", $sum, "-bit elements, from factors of ", $side, " by ", $depth, ".")]
        pub const $name: MatrixShape = MatrixShape {
            opcode: op::$opcode,
            family: Family::$family,
            side: $side,
            depth: $depth,
            sum_bits: $sum,
            factor_bits: $factor,
            is_signed: true,
        };
    )*};
}

impl MatrixShape {
    shapes! { Wmma:
        WMMA_F32_16X16X16_F16 => AMDGCN_WMMA_F32_16X16X16_F16(32, 16, 16, 16),
        WMMA_F32_16X16X16_BF16 => AMDGCN_WMMA_F32_16X16X16_BF16(32, 16, 16, 16),
        WMMA_F16_16X16X16_F16 => AMDGCN_WMMA_F16_16X16X16_F16(16, 16, 16, 16),
        WMMA_BF16_16X16X16_BF16 => AMDGCN_WMMA_BF16_16X16X16_BF16(16, 16, 16, 16),
        WMMA_I32_16X16X16_I8 => AMDGCN_WMMA_I32_16X16X16_IU8(32, 16, 16, 8),
        WMMA_I32_16X16X16_I4 => AMDGCN_WMMA_I32_16X16X16_IU4(32, 16, 16, 4),
        WMMA_F32_16X16X16_FP8 => AMDGCN_WMMA_F32_16X16X16_FP8_FP8(32, 16, 16, 8),
        WMMA_F32_16X16X16_BF8 => AMDGCN_WMMA_F32_16X16X16_BF8_BF8(32, 16, 16, 8),
    }

    /// As `WMMA_I32_16X16X16_I8`, from unsigned factors.
    pub const WMMA_I32_16X16X16_U8: MatrixShape = MatrixShape { is_signed: false, ..Self::WMMA_I32_16X16X16_I8 };
    /// As `WMMA_I32_16X16X16_I4`, from unsigned factors.
    pub const WMMA_I32_16X16X16_U4: MatrixShape = MatrixShape { is_signed: false, ..Self::WMMA_I32_16X16X16_I4 };

    shapes! { Mfma:
        MFMA_F32_16X16X4_F32 => AMDGCN_MFMA_F32_16X16X4F32(32, 16, 4, 32),
        MFMA_F32_32X32X2_F32 => AMDGCN_MFMA_F32_32X32X2F32(32, 32, 2, 32),
        MFMA_F64_16X16X4_F64 => AMDGCN_MFMA_F64_16X16X4F64(64, 16, 4, 64),
        MFMA_F32_16X16X16_F16 => AMDGCN_MFMA_F32_16X16X16F16(32, 16, 16, 16),
        MFMA_F32_32X32X8_F16 => AMDGCN_MFMA_F32_32X32X8F16(32, 32, 8, 16),
        MFMA_F32_16X16X32_F16 => AMDGCN_MFMA_F32_16X16X32_F16(32, 16, 32, 16),
        MFMA_F32_32X32X16_F16 => AMDGCN_MFMA_F32_32X32X16_F16(32, 32, 16, 16),
        MFMA_F32_16X16X16_BF16 => AMDGCN_MFMA_F32_16X16X16BF16_1K(32, 16, 16, 16),
        MFMA_F32_32X32X8_BF16 => AMDGCN_MFMA_F32_32X32X8BF16_1K(32, 32, 8, 16),
        MFMA_F32_16X16X32_BF16 => AMDGCN_MFMA_F32_16X16X32_BF16(32, 16, 32, 16),
        MFMA_F32_32X32X16_BF16 => AMDGCN_MFMA_F32_32X32X16_BF16(32, 32, 16, 16),
        MFMA_I32_16X16X16_I8 => AMDGCN_MFMA_I32_16X16X16I8(32, 16, 16, 8),
        MFMA_I32_32X32X8_I8 => AMDGCN_MFMA_I32_32X32X8I8(32, 32, 8, 8),
        MFMA_I32_16X16X32_I8 => AMDGCN_MFMA_I32_16X16X32_I8(32, 16, 32, 8),
        MFMA_I32_32X32X16_I8 => AMDGCN_MFMA_I32_32X32X16_I8(32, 32, 16, 8),
        MFMA_I32_16X16X64_I8 => AMDGCN_MFMA_I32_16X16X64_I8(32, 16, 64, 8),
        MFMA_I32_32X32X32_I8 => AMDGCN_MFMA_I32_32X32X32_I8(32, 32, 32, 8),
        MFMA_F32_16X16X32_FP8 => AMDGCN_MFMA_F32_16X16X32_FP8_FP8(32, 16, 32, 8),
        MFMA_F32_32X32X16_FP8 => AMDGCN_MFMA_F32_32X32X16_FP8_FP8(32, 32, 16, 8),
        MFMA_F32_16X16X32_BF8 => AMDGCN_MFMA_F32_16X16X32_BF8_BF8(32, 16, 32, 8),
        MFMA_F32_32X32X16_BF8 => AMDGCN_MFMA_F32_32X32X16_BF8_BF8(32, 32, 16, 8),
    }
}

impl Builder<'_> {
    /// The types that [`matrix_product`](Self::matrix_product) takes and gives on this GPU.
    pub fn matrix_types(&self, shape: MatrixShape) -> MatrixTypes {
        let MatrixShape { side, depth, sum_bits, factor_bits, .. } = shape;
        let (factor_lanes, sum_pitch) = match (shape.family, &self.target) {
            (Family::Wmma, Some(target)) => {
                let [lanes, pitch] = [setting::WMMA_FACTOR_LANES, setting::WMMA_SUM_PITCH].map(|it| target.setting(it));
                ((lanes as u32).max(1), sum_bits.max(pitch as u32))
            }
            _ => (self.wave_size(), sum_bits),
        };
        let factor_element = if factor_bits < 16 { Ty::S32 } else { Ty::scalar(factor_bits) };
        MatrixTypes {
            factor: factor_element.times(side * depth * factor_bits / factor_lanes / factor_element.bits()),
            sum: Ty::scalar(sum_bits).times(side * side * sum_pitch / self.wave_size() / sum_bits),
        }
    }

    /// `a * b + c` on matrices, of which each lane holds a part. All lanes of the wave must be active.
    #[track_caller]
    pub fn matrix_product(&mut self, shape: MatrixShape, a: Value, b: Value, c: Value) -> Value {
        self.enter("matrix_product");
        let MatrixTypes { factor, sum } = self.matrix_types(shape);
        self.require_types("the matrices are", &[a, b, c], &[factor, factor, sum]);
        let declared = &self.tables.operands_of(shape.opcode)[1..];
        let inputs: SmallVec<[Operand; 6]> = declared
            .iter()
            .map(|input| match input.name {
                operand::A => self.operand(a),
                operand::B => self.operand(b),
                operand::C => self.operand(c),
                // llc holds an `i1` that is true as -1.
                operand::A_SIGNED | operand::B_SIGNED => Operand::Imm(-i64::from(shape.is_signed)),
                _ => Operand::Imm(0),
            })
            .collect();
        self.compute(shape.opcode, sum, &inputs)
    }
}
