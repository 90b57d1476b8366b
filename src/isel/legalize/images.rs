//! Puts the addresses and the data of an image intrinsic in whole registers, in the form that LLVM's later stages read.

use smallvec::SmallVec;

use crate::engine::{Build, Rewriter, Site};
use crate::isel::amdgpu::image::{BIAS, COORDINATE, GRADIENT, HALF_COORDINATES, HALF_GRADIENTS, Image};
use crate::mir::{Operand, VReg, ops};
use crate::tables::Opcode;
use crate::tables::builtin::{op, operand, property, setting};
use crate::tables::{PhysReg, Ty};

type Registers = SmallVec<[VReg; 8]>;

fn dwords(count: u32) -> Ty {
    Ty::S32.times(count)
}

/// Packed halves keep their element type, for which there are better instructions than shifts and masks.
fn packed(count: u32, is_half: bool) -> Ty {
    if is_half { Ty::S16.times(2 * count) } else { dwords(count) }
}

fn halves_per_register(cx: &Site<'_>) -> i64 {
    cx.setting(setting::HALVES_PER_TEXEL_REGISTER)
}

pub fn has_status(cx: &Site<'_>) -> bool {
    cx.f.results(cx.root()).len() > 1
}

pub fn with_status(_: &Site<'_>, data: Ty) -> Ty {
    dwords(data.dwords() + 1)
}

pub fn split_status(cx: &mut Rewriter<'_>, result: VReg, loaded: VReg) -> Option<()> {
    let data = cx.slice(loaded, 0, cx.ty(result));
    cx.replace(result, data);
    define_status(cx, loaded)
}

fn define_status(cx: &mut Rewriter<'_>, loaded: VReg) -> Option<()> {
    let result =
        cx.result(cx.root(), 1).filter(|result| cx.ty(*result) == Ty::S32 && cx.f.results(cx.root()).len() == 2)?;
    let status = cx.piece(loaded, cx.ty(loaded).dwords() - 1, Ty::S32);
    cx.replace(result, status);
    Some(())
}

pub fn legalize_image(cx: &mut Rewriter<'_>) -> Option<()> {
    let root = cx.root();
    let image: Image<'_> = Image::new(cx.tables, cx.f[root].opcode);
    let mut inputs: Vec<Operand> = cx.f.inputs(root).to_vec();
    let flags: i64 = pack_address(cx, image, &mut inputs)?;
    inputs.push(flags.into());
    let data = cx.result(root, 0).or(cx.input(root, 0)).map_or(Ty::S32, |data| cx.ty(data));
    if image.is(property::ATOMIC) {
        return atomic(cx, image, inputs, data);
    }
    let is_half = data.element() == Ty::S16 && image.has_format() && halves_per_register(cx) > 0;
    if data.lanes() > 4 || !(is_half || data.element() == Ty::S32) {
        return cx.fail(format!("this GPU has no texels of type `{data}`"));
    }
    match cx.result(root, 0) {
        Some(result) => load(cx, image, inputs, result)?,
        None if image.has(operand::VDATA) => store(cx, image, inputs)?,
        None => emit(cx, op::G_AMDGPU_INTRIN_IMAGE_LOAD_NORET, image, &[], inputs),
    }
    Some(())
}

fn emit(cx: &mut Rewriter<'_>, opcode: Opcode, image: Image<'_>, results: &[Operand], mut inputs: Vec<Operand>) {
    let name = format!("intrinsic(@{})", cx.tables.spelling(image.intrinsic));
    inputs.insert(0, Operand::Text(cx.f.add_text(&name)));
    cx.emit(opcode, results, &inputs);
}

/// Pairs 16-bit parts, and joins the dwords that the encoding cannot name one by one. Gives the flags.
fn pack_address(cx: &mut Rewriter<'_>, image: Image<'_>, inputs: &mut [Operand]) -> Option<i64> {
    let parts: SmallVec<[(Option<u8>, VReg); 12]> =
        image.address().map(|at| Some((image.part(at), inputs.get(at)?.reg()?))).collect::<Option<_>>()?;
    let flags: i64 = half_flags(cx, &parts)?;
    let mut words: Registers = Registers::new();
    for group in parts.chunk_by(|a, b| a.0 == b.0) {
        // The horizontal and the vertical gradients each start a dword.
        let run: usize = if group[0].0 == Some(GRADIENT) { group.len().div_ceil(2) } else { group.len() };
        let per_word: usize = if cx.ty(group[0].1) == Ty::S16 { 2 } else { 1 };
        for word in group.chunks(run).flat_map(|run| run.chunks(per_word)) {
            let parts: Registers = word.iter().map(|part| part.1).collect();
            let unit = packed(1, flags != 0);
            words.push(if let [only] = parts[..] { cx.slice(only, 0, unit) } else { cx.join(unit, &parts) });
        }
    }
    if words.len() > image.address_limit(cx) {
        let apart = image.addresses_apart(cx).min(words.len() - 1);
        let rest: VReg = cx.join(packed((words.len() - apart) as u32, flags != 0), &words[apart..]);
        words.truncate(apart);
        words.push(rest);
    }
    let mut words = words.into_iter().map(Operand::from);
    inputs[image.address()].fill_with(|| words.next().unwrap_or(PhysReg::NONE.into()));
    Some(flags)
}

fn half_flags(cx: &mut Rewriter<'_>, parts: &[(Option<u8>, VReg)]) -> Option<i64> {
    let is_half = |wanted: u8| parts.iter().find(|part| part.0 == Some(wanted)).map(|part| cx.ty(part.1) == Ty::S16);
    let coordinates = is_half(COORDINATE)?;
    let is_apart = Image::has_free_gradients(cx);
    let gradients = is_half(GRADIENT).unwrap_or(coordinates && !is_apart);
    let is_possible: bool = parts.iter().all(|part| [Ty::S16, Ty::S32].contains(&cx.ty(part.1)))
        && (!coordinates || cx.setting(setting::NARROWEST_COORDINATE) == 16)
        && (is_apart || gradients == coordinates)
        && is_half(BIAS).is_none_or(|bias| bias == coordinates);
    if !is_possible {
        return cx.fail("this GPU cannot take an image address of these types");
    }
    Some(i64::from(coordinates) * HALF_COORDINATES + i64::from(gradients) * HALF_GRADIENTS)
}

fn atomic(cx: &mut Rewriter<'_>, image: Image<'_>, mut inputs: Vec<Operand>, data: Ty) -> Option<()> {
    let compares = image.has(operand::CMP);
    if ![32, 64].contains(&data.bits()) || (compares && data.is_vector()) {
        return cx.fail(format!("no image atomic works on `{data}`"));
    }
    if compares {
        let pair: VReg = cx.join(data.times(2), &[inputs[0].reg()?, inputs[1].reg()?]);
        (inputs[0], inputs[1]) = (pair.into(), PhysReg::NONE.into());
    }
    let result = cx.result(cx.root(), 0)?;
    emit(cx, op::G_AMDGPU_INTRIN_IMAGE_LOAD, image, ops![result], inputs);
    Some(())
}

fn load(cx: &mut Rewriter<'_>, image: Image<'_>, mut inputs: Vec<Operand>, result: VReg) -> Option<()> {
    let (ty, mask): (Ty, i64) = (cx.ty(result), inputs[0].int()? & 15);
    if has_status(cx) != (inputs[image.position(operand::TEXFAIL)?].int()? != 0) {
        return cx.fail("an image load has a second result just if it asks for the status");
    }
    if mask == 0 && !image.is(property::FOUR_TEXELS) {
        if !has_status(cx) {
            let nothing = cx.undef(ty);
            cx.replace(result, nothing);
            return Some(());
        }
        // The hardware reads at least one channel.
        inputs[0] = 1.into();
    }
    let channels: u32 = if image.is(property::FOUR_TEXELS) { 4 } else { mask.count_ones().max(1) };
    let is_half = ty.element() == Ty::S16;
    let is_unpacked = is_half && halves_per_register(cx) == 1;
    let count: u32 = if is_half && !is_unpacked { channels.div_ceil(2) } else { channels };
    let words = dwords(count + u32::from(has_status(cx)));
    let loaded = cx.f.new_reg(words);
    let opcode = if is_half { op::G_AMDGPU_INTRIN_IMAGE_LOAD_D16 } else { op::G_AMDGPU_INTRIN_IMAGE_LOAD };
    emit(cx, opcode, image, ops![loaded], inputs);
    let data: VReg = if is_unpacked {
        let halves: Registers = (0..ty.lanes()).map(|lane| cx.slice(loaded, lane * 32, Ty::S16)).collect();
        cx.join(ty, &halves)
    } else {
        cx.slice(loaded, 0, ty)
    };
    cx.replace(result, data);
    if has_status(cx) { define_status(cx, loaded) } else { Some(()) }
}

fn store(cx: &mut Rewriter<'_>, image: Image<'_>, mut inputs: Vec<Operand>) -> Option<()> {
    let data = inputs[0].reg()?;
    let is_half = cx.ty(data).element() == Ty::S16;
    // The hardware reads a register for each channel of the mask, and the assembler insists on just those.
    let channels: u32 = (inputs[1].int()? & 15).count_ones().max(1);
    let words: VReg = if is_half && halves_per_register(cx) == 1 {
        let halves = cx.split(data, Ty::S16);
        let words: Registers =
            halves.into_iter().take(channels as usize).map(|half| cx.slice(half, 0, Ty::S32)).collect();
        cx.join(dwords(channels), &words)
    } else {
        let is_short = is_half && cx.setting(setting::HALVES_PER_STORED_REGISTER) == 2;
        cx.slice(data, 0, packed(if is_short { channels.div_ceil(2) } else { channels }, is_half))
    };
    inputs[0] = words.into();
    let opcode = if is_half { op::G_AMDGPU_INTRIN_IMAGE_STORE_D16 } else { op::G_AMDGPU_INTRIN_IMAGE_STORE };
    emit(cx, opcode, image, &[], inputs);
    Some(())
}
