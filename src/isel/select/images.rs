//! Finds the image instruction that takes an access's data and address, and fills the operands that its row names.

use smallvec::SmallVec;

use super::sequences::copy_part;
use crate::engine::{Build, Rewriter, Site};
use crate::isel::amdgpu::image::{HALF_COORDINATES, HALF_GRADIENTS, Image};
use crate::mir::{InstId, Operand, RegFlags, VReg, ops};
use crate::tables::builtin::{class, constant, op, operand, property, setting};
use crate::tables::{Opcode, OperandName, Role, SubReg, Ty};

/// The bit of the cache policy that makes an atomic return the old value.
const RETURNS: i64 = 1;
/// The bits of an intrinsic's `texfail`, which ask for a status on a missing texel and on a clamped level.
const TFE: i64 = 1;
const LWE: i64 = 2;
/// Four channels and a status. More would run into the next field of a key.
const MOST_DATA_DWORDS: u32 = 5;

/// What the root asks for.
struct Access<'a> {
    image: Image<'a>,
    /// The intrinsic's inputs.
    inputs: SmallVec<[Operand; 20]>,
    address: SmallVec<[VReg; 12]>,
    /// `HALF_COORDINATES` and `HALF_GRADIENTS`.
    flags: i64,
    has_half_data: bool,
    /// None for an atomic whose result is unused.
    result: Option<VReg>,
    data_dwords: u32,
}

impl<'a> Access<'a> {
    fn of_root(cx: &mut Rewriter<'a>) -> Option<Access<'a>> {
        let (image, root) = (Image::of_legal_root(cx)?, cx.root());
        let [_, inputs @ .., flags] = cx.f.inputs(root) else { return None };
        let result = cx.result(root, 0).filter(|result| cx.f[*result].uses > 0 || !image.is(property::ATOMIC));
        let stored = image.position(operand::VDATA).and_then(|position| inputs[position].reg());
        Some(Access {
            image,
            inputs: inputs.into(),
            address: inputs[image.address()].iter().map_while(|part| part.reg()).collect(),
            flags: flags.int()?,
            has_half_data: cx.tables.is(cx.f[root].opcode, property::HALF_TEXELS),
            result,
            data_dwords: stored.or(result).map_or(0, |data| cx.ty(data).dwords()),
        })
    }

    fn input(&self, name: OperandName) -> Option<Operand> {
        self.inputs.get(self.image.position(name)?).copied()
    }

    fn number(&self, name: OperandName) -> Option<i64> {
        self.input(name)?.int()
    }

    fn instruction(&self, cx: &Site<'_>) -> Option<Opcode> {
        if self.data_dwords > MOST_DATA_DWORDS {
            return None;
        }
        let is_gather = self.image.is(property::FOUR_TEXELS);
        let spare = if is_gather && self.has_half_data { cx.setting(setting::SPARE_HALF_GATHER_REGISTERS) } else { 0 };
        let has_free_gradients = self.flags & HALF_GRADIENTS != 0 && Image::has_free_gradients(cx);
        let key = i64::from(self.data_dwords)
            + spare
            + i64::from(self.result.is_some()) * constant::IMAGE_RESULT_KEY
            + i64::from(has_free_gradients) * constant::IMAGE_HALVES_KEY
            + address_key(cx, &self.address);
        let find = |key: i64| cx.target.variant(self.image.intrinsic, key);
        // No gather has three dwords of data, so one with halves and a status takes four.
        find(key).or_else(|| find(key + 1).filter(|_| is_gather))
    }

    /// The value of one of the fields that follow the registers.
    fn field(&self, cx: &Site<'_>, name: OperandName) -> Option<i64> {
        let all_ones_if = |is_set: bool| -i64::from(is_set);
        let dimension = i64::from(cx.tables[self.image.intrinsic].key);
        Some(match name {
            operand::DMASK => self.number(operand::DMASK).unwrap_or((1 << self.data_dwords.min(4)) - 1),
            operand::DIM => dimension % constant::IMAGE_LAYERED_KEY,
            operand::DA => all_ones_if(dimension >= constant::IMAGE_LAYERED_KEY),
            operand::UNORM => (self.number(operand::UNORM) != Some(0)).into(),
            operand::CPOL => {
                let returns = self.image.is(property::ATOMIC) && self.result.is_some();
                self.number(operand::CPOL)? & cx.setting(setting::CACHE_POLICY_BITS) | (i64::from(returns) * RETURNS)
            }
            operand::R128 => 0,
            operand::A16 => all_ones_if(self.flags & HALF_COORDINATES != 0),
            operand::TFE => (self.number(operand::TEXFAIL)? & TFE != 0).into(),
            operand::LWE => (self.number(operand::TEXFAIL)? & LWE != 0).into(),
            operand::D16 => all_ones_if(self.has_half_data),
            _ => return None,
        })
    }
}

fn address_key(cx: &Site<'_>, address: &[VReg]) -> i64 {
    let dwords: u32 = address.iter().map(|part| cx.ty(*part).dwords()).sum();
    i64::from(dwords) * constant::IMAGE_ADDRESS_DWORD_KEY + address.len() as i64 * constant::IMAGE_ADDRESS_OPERAND_KEY
}

/// A 16-bit value may be in half a register, which no image instruction takes.
fn in_whole_register(cx: &mut Rewriter<'_>, value: VReg) -> Operand {
    if cx.ty(value) == Ty::S16 { cx.build(op::G_ANYEXT, Ty::S32, ops![value]).into() } else { value.into() }
}

/// Puts an operand in an even register, which no class can say: it becomes the low half of a pair that is read whole.
fn make_even(cx: &mut Rewriter<'_>, inst: InstId, index: usize) {
    let value = cx.f.all_operands(inst)[index];
    let low = cx.build_in(op::COPY, class::VGPR_32, &[value]);
    let high = cx.build_in(op::IMPLICIT_DEF, class::VGPR_32, &[]);
    let (sub0, sub1) = (SubReg::dwords(0, 32), SubReg::dwords(32, 32));
    let pair = cx.build_in(op::REG_SEQUENCE, class::VREG_64, ops![low, sub0, high, sub1]);
    cx.f.set_operand(inst, index, Operand::part_of(pair, sub0));
    cx.f.add_implicit(inst, pair.into());
}

pub fn image_instruction(cx: &mut Rewriter<'_>) -> Option<()> {
    let access = Access::of_root(cx)?;
    let Some(opcode) = access.instruction(cx) else {
        return cx.fail("this GPU has no such image instruction");
    };
    let declared = cx.tables.operands_of(opcode);
    let position = |name: OperandName| declared.iter().position(|operand| operand.name == name);
    let texfail = access.number(operand::TEXFAIL)?;
    let possible = match position(operand::TFE) {
        _ if access.image.is(property::ATOMIC) => 0,
        Some(_) => TFE | LWE,
        None => LWE,
    };
    if texfail & !possible != 0 {
        return cx.fail("this GPU cannot report that status");
    }

    let (results, inputs) = declared.split_at(cx.tables[opcode].results.into());
    let mut address = access.address.iter();
    let mut value = |name: OperandName, role: Role| match (name, role) {
        (operand::VDATA | operand::VDATA_IN, _) => Some(in_whole_register(cx, access.input(operand::VDATA)?.reg()?)),
        (operand::SRSRC, _) => access.input(operand::RSRC),
        (operand::SSAMP, _) => access.input(operand::SAMPLER),
        (_, Role::OfClass(_)) => Some(in_whole_register(cx, *address.next()?)),
        _ => access.field(cx, name).map(Operand::from),
    };
    let inputs: SmallVec<[Operand; 24]> =
        inputs.iter().map(|input| value(input.name, input.role())).collect::<Option<_>>()?;
    let loaded = results.first().and_then(|result| result.role().class()).map(|class| cx.new_in(class));
    let inst = cx.create(opcode, loaded.map(Operand::from).as_slice(), &inputs);
    if let Some(index) = position(operand::EVEN_VADDR) {
        make_even(cx, inst, index);
    }
    cx.submit(inst);
    if let Some((result, loaded)) = access.result.zip(loaded) {
        copy_part(cx, result, loaded, 0);
        // A compare-and-swap returns its value in the first half of its data, and llc says that the rest ends here.
        if access.image.is(property::ATOMIC) && cx.ty(result).dwords() < cx.ty(loaded).dwords() {
            let copy = cx.f.def_of(result)?;
            let half = cx.f.inputs(copy)[0].with_flags(RegFlags::KILLED);
            cx.f.set_operand(copy, 1, half);
        }
    }
    Some(())
}

pub fn ray_instruction(cx: &mut Rewriter<'_>, result: VReg) -> Option<()> {
    let root = cx.root();
    let inputs: SmallVec<[Operand; 16]> = cx.f.inputs(root).get(1..)?.into();
    let [address @ .., _descriptor, has_halves] = &inputs[..] else { return None };
    let address: SmallVec<[VReg; 12]> = address.iter().map(|part| part.reg()).collect::<Option<_>>()?;
    let key = address_key(cx, &address) + i64::from(has_halves.int()? != 0) * constant::IMAGE_HALVES_KEY;
    let Some(opcode) = cx.target.variant(cx.f[root].opcode, key) else {
        return cx.fail("this GPU cannot take a ray in these registers");
    };
    let found = cx.build_in(opcode, class::VREG_128, &inputs);
    cx.replace(result, found);
    Some(())
}
