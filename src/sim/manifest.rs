//! What a kernel's descriptor and metadata tell the runtime and the hardware.
//!
//! They are read from their bytes, by LLVM's AMDGPUUsage ("Kernel Descriptor", "Initial Kernel Execution State" and "Code
//! Object V5 Metadata"), and nothing here asks the ABI that wrote them.

use rmpv::Value;

use super::launch::Limits;
use super::mode::Mode;
use super::{Ran, Stop};
use crate::emit::launch::KernelImage;
use crate::mir::Argument;
use crate::mir::SpecialArgument::{self, *};
use crate::tables::builtin::condition;
use crate::tables::{PhysReg, RegFile};
use crate::target::Subtarget;

/// The user SGPRs, each with its size in dwords, in the order of their bits among the kernel's properties.
const USER_SGPRS: [(SpecialArgument, u32); 7] = [
    (PrivateSegmentBuffer, 4),
    (DispatchPtr, 2),
    (QueuePtr, 2),
    (KernargSegmentPtr, 2),
    (DispatchId, 2),
    (FlatScratchInit, 2),
    (PrivateSegmentSize, 1),
];

/// The first bits of the descriptor's words.
const GROUP_SEGMENT_SIZE: usize = 0;
const PRIVATE_SEGMENT_SIZE: usize = 32;
const KERNARG_SIZE: usize = 64;
const RSRC3: usize = 352;
const RSRC1: usize = 384;
const RSRC2: usize = 416;
const PROPERTIES: usize = 448;
const PRELOAD: usize = 464;

/// A kernel descriptor.
struct Descriptor<'a>(&'a [u8; 64]);

/// An argument that the runtime adds to the kernel's own.
#[derive(Clone, Debug)]
pub struct HiddenArgument {
    /// Its `.value_kind`, without the `hidden_`.
    pub kind: String,
    pub offset: u64,
    pub bytes: u64,
}

pub struct Manifest {
    /// The registers that the hardware fills.
    pub registers: Vec<(SpecialArgument, Argument)>,
    /// The dwords of the kernel's arguments that it loads into SGPRs.
    pub preloaded: std::ops::Range<u32>,
    pub mode: Mode,
    pub limits: Limits,
    pub kernarg_bytes: u64,
    pub argument_offsets: Vec<u64>,
    pub hidden_arguments: Vec<HiddenArgument>,
}

fn refuse<T>(cause: impl Into<String>) -> Ran<T> {
    Err(Stop::Launch(cause.into()))
}

fn number(map: &Value, key: &str) -> Ran<u64> {
    map[key].as_u64().map_or_else(|| refuse(format!("its metadata lacks `{key}`")), Ok)
}

impl Descriptor<'_> {
    fn field(&self, first: usize, width: usize) -> u32 {
        let bit = |at: usize| u32::from(self.0[at / 8] >> (at % 8) & 1);
        (0..width).map(|index| bit(first + index) << index).sum()
    }

    fn is_set(&self, bit: usize) -> bool {
        self.field(bit, 1) != 0
    }

    fn has_scratch(&self) -> bool {
        self.is_set(RSRC2)
    }

    fn preloaded(&self) -> std::ops::Range<u32> {
        let first = self.field(PRELOAD + 7, 9);
        first..first + self.field(PRELOAD, 7)
    }

    fn sgprs(&self, target: &Subtarget<'_>) -> Ran<Vec<(SpecialArgument, Argument)>> {
        let mut placed = Vec::new();
        let mut place = |next: u32, (argument, dwords): (SpecialArgument, u32)| {
            placed.push((argument, Argument::in_register(PhysReg::new(RegFile::Sgpr, next, dwords))));
            next + dwords
        };
        let user = (PROPERTIES..).zip(USER_SGPRS).filter(|(bit, _)| self.is_set(*bit)).map(|(_, sgprs)| sgprs);
        let mut asked = user.fold(0, &mut place);
        if !self.preloaded().is_empty() {
            asked = place(asked, (FirstPreloaded, 1)) - 1 + self.preloaded().len() as u32;
        }
        let user_count = self.field(RSRC2 + 1, 5);
        if asked > user_count {
            return refuse(format!("its descriptor asks for {asked} user SGPRs, and declares {user_count}"));
        }
        // With architected SGPRs, the ids of the work-group are in trap temporaries.
        let has_ids = !target.has(condition::ARCHITECTED_SGPRS);
        let system = [
            (WorkGroupIdX, has_ids && self.is_set(RSRC2 + 7)),
            (WorkGroupIdY, has_ids && self.is_set(RSRC2 + 8)),
            (WorkGroupIdZ, has_ids && self.is_set(RSRC2 + 9)),
            (WorkGroupInfo, self.is_set(RSRC2 + 10)),
            (PrivateSegmentWaveByteOffset, self.has_scratch() && !target.has(condition::ARCHITECTED_FLAT_SCRATCH)),
        ];
        let enabled = system.into_iter().filter(|(_, is_enabled)| *is_enabled);
        let count = enabled.map(|(argument, _)| (argument, 1)).fold(user_count, &mut place);
        if target.has(condition::USER_SGPR_INIT16_BUG) && target.wave_size() == 32 && count < 16 {
            return refuse(format!("this GPU must start a wave of 32 lanes with 16 SGPRs, not {count}"));
        }
        Ok(placed)
    }

    fn work_item_ids(&self, target: &Subtarget<'_>) -> impl Iterator<Item = (SpecialArgument, Argument)> {
        let is_packed = target.has(condition::PACKED_TID);
        (0..=self.field(RSRC2 + 11, 2)).zip(SpecialArgument::WORK_ITEM_IDS).map(move |(axis, id)| match is_packed {
            true => (id, Argument::in_bits(PhysReg::new(RegFile::Vgpr, 0, 1), 0x3ff << (10 * axis))),
            false => (id, Argument::in_register(PhysReg::new(RegFile::Vgpr, axis, 1))),
        })
    }

    fn mode(&self, target: &Subtarget<'_>) -> Mode {
        // gfx12 has given the bits for the clamp and the IEEE mode to other uses, and always clamps a NaN to zero.
        let [clamps, is_ieee] = [21, 23].map(|bit| target.has(condition::GFX12_UP) || self.is_set(RSRC1 + bit));
        Mode::new(self.field(RSRC1 + 12, 8), clamps, is_ieee)
    }

    /// A runtime may take the sizes of the segments from either place.
    fn limits(&self, kernel: &Value, target: &Subtarget<'_>) -> Ran<Limits> {
        let is_unified = target.has(condition::GFX90A_INSTS);
        let granule = if is_unified || target.wave_size() == 32 { 8 } else { 4 };
        let vector = (self.field(RSRC1, 6) + 1) * granule;
        let first_agpr = ((self.field(RSRC3, 6) + 1) * 4).min(vector);
        let size = |first: usize, key: &str| Ok(number(kernel, key)?.min(self.field(first, 32).into()));
        let is_dynamic = self.is_set(PROPERTIES + 11) && kernel[".uses_dynamic_stack"].as_bool() == Some(true);
        Ok(Limits {
            sgprs: if target.has(condition::GFX10_UP) { u32::MAX } else { (self.field(RSRC1 + 6, 4) + 1) * 8 },
            vgprs: if is_unified { first_agpr } else { vector },
            agprs: if is_unified { vector - first_agpr } else { vector },
            lds_bytes: size(GROUP_SEGMENT_SIZE, ".group_segment_fixed_size")?,
            scratch_bytes: match (self.has_scratch(), is_dynamic) {
                (false, _) => 0,
                (true, true) => u64::MAX,
                (true, false) => size(PRIVATE_SEGMENT_SIZE, ".private_segment_fixed_size")?,
            },
            group_size: number(kernel, ".max_flat_workgroup_size")?,
        })
    }
}

impl Manifest {
    pub fn read(image: &KernelImage, target: &Subtarget<'_>) -> Ran<Manifest> {
        let descriptor = Descriptor(&image.descriptor);
        let Ok(document) = rmpv::decode::read_value(&mut &image.metadata[..]) else {
            return refuse("its metadata is not MessagePack");
        };
        let kernel = &document["amdhsa.kernels"][0];
        let lanes = if descriptor.is_set(PROPERTIES + 10) { 32 } else { 64 };
        if [lanes, number(kernel, ".wavefront_size")?] != [target.wave_size().into(); 2] {
            return refuse(format!("its code is for waves of {} lanes, but it declares others", target.wave_size()));
        }
        let (mut argument_offsets, mut hidden_arguments) = (Vec::new(), Vec::new());
        for argument in kernel[".args"].as_array().into_iter().flatten() {
            let (offset, bytes) = (number(argument, ".offset")?, number(argument, ".size")?);
            match argument[".value_kind"].as_str().and_then(|kind| kind.strip_prefix("hidden_")) {
                Some(kind) => hidden_arguments.push(HiddenArgument { kind: kind.to_owned(), offset, bytes }),
                None => argument_offsets.push(offset),
            }
        }
        Ok(Manifest {
            registers: descriptor.sgprs(target)?.into_iter().chain(descriptor.work_item_ids(target)).collect(),
            preloaded: descriptor.preloaded(),
            mode: descriptor.mode(target),
            limits: descriptor.limits(kernel, target)?,
            kernarg_bytes: number(kernel, ".kernarg_segment_size")?.min(descriptor.field(KERNARG_SIZE, 32).into()),
            argument_offsets,
            hidden_arguments,
        })
    }
}
