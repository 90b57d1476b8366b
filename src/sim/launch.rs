//! What a work-group finds when it starts: ids, pointers to its arguments, and seeded registers.

use std::ops::Range;

use super::manifest::{HiddenArgument, Manifest};
use super::memory::{Address, LOCAL_APERTURE, Memory, PRIVATE_APERTURE, Space};
use super::mode::Mode;
use super::number::{Flavour, mix};
use super::program::{Code, Program, RegisterCounts, TargetFunction};
use super::stage::Stage;
use super::{Ran, Stop, scratch};
use crate::mir::{Argument, SpecialArgument};
use crate::tables::builtin::condition;
use crate::tables::{PhysReg, RegFile};
use crate::target::abi;

pub const KERNARG: u64 = 0x10_0000_0000;
const DISPATCH_PACKET: u64 = 0x11_0000_0000;
const QUEUE: u64 = 0x12_0000_0000;
/// The first buffer; each further one is this far on.
pub const BUFFERS: u64 = 0x20_0000_0000;
/// A runtime allocates the segment of the arguments in units of this size, so a wide load may pass its end.
const KERNARG_GRANULE: u64 = 64;
/// The size of the implicit arguments.
const IMPLICIT_BYTES: usize = 256;
/// Those that are not zero, each with its offset and size.
const USUAL_HIDDEN_ARGUMENTS: [(&str, u64, u64); 10] = [
    ("block_count_x", 0, 4),
    ("block_count_y", 4, 4),
    ("block_count_z", 8, 4),
    ("group_size_x", 12, 2),
    ("group_size_y", 14, 2),
    ("group_size_z", 16, 2),
    ("grid_dims", 64, 2),
    ("private_base", 192, 4),
    ("shared_base", 196, 4),
    ("queue_ptr", 200, 8),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The inputs are the user's, and so must the results be: nothing may be made up.
    Run,
    /// The inputs are drawn at random, and any address holds data.
    Check,
}

/// How much of each resource a wave has been given.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    pub lds_bytes: u64,
    /// Of one work-item.
    pub scratch_bytes: u64,
    pub group_size: u64,
}

impl Limits {
    const NONE: Limits = Limits {
        sgprs: u32::MAX,
        vgprs: u32::MAX,
        agprs: u32::MAX,
        lds_bytes: u64::MAX,
        scratch_bytes: u64::MAX,
        group_size: u64::MAX,
    };

    /// Stops at a function that names a register which the wave does not have.
    pub fn admit(&self, program: &Program<'_>) -> Ran {
        let RegisterCounts { sgprs, vgprs, agprs } = program.register_counts;
        let files = [("SGPRs", sgprs, self.sgprs), ("VGPRs", vgprs, self.vgprs), ("AGPRs", agprs, self.agprs)];
        let exceeded = files.into_iter().find(|(_, needed, declared)| needed > declared);
        exceeded.map_or(Ok(()), |(what, _, declared)| Err(Stop::BeyondLimit { what, declared: declared.into() }))
    }
}

/// A VGPR that starts with `first` in the first lane, and with `stride` more in each further one.
#[derive(Clone, Copy, Debug)]
pub struct StridedInput {
    pub reg: PhysReg,
    pub first: u32,
    pub stride: u32,
}

#[derive(Clone, Debug)]
pub struct Launch {
    pub purpose: Purpose,
    pub seed: u64,
    /// What undefined bits hold follows from this.
    pub garbage: u64,
    pub flavour: Flavour,
    /// Whether a VGPR starts with one value in all lanes.
    pub is_uniform: bool,
    /// Whether each pair of registers starts as a flat pointer into the LDS.
    pub points_into_lds: bool,
    pub strided_inputs: Vec<StridedInput>,
    /// The lanes of each wave that start active, if the group has them.
    pub exec: u64,
    pub mode: Mode,
    pub group_size: [u32; 3],
    pub group_id: [u32; 3],
    pub groups: [u32; 3],
    pub wave_size: u32,
    /// Without a runtime, the sizes of the dispatch lie ahead of the kernel's own arguments.
    has_leading_sizes: bool,
    /// Where the implicit arguments follow the kernel's own.
    pub implicit_offset: u64,
    /// The special arguments that the entry function has.
    pub arguments: Vec<(SpecialArgument, Argument)>,
    /// Where each of a kernel's own arguments lies in its segment.
    pub argument_offsets: Vec<u64>,
    /// If the launch is from a manifest, the only implicit arguments that the runtime writes. The hardware then sets no
    /// register but those of `arguments`, either.
    hidden_arguments: Option<Vec<HiddenArgument>>,
    /// The dwords of the kernel's arguments that the hardware loads into SGPRs, from the one at `first_preloaded`.
    preloaded: Vec<u32>,
    first_preloaded: u64,
    /// Where a function that is not a kernel is given its wave's descriptor of scratch.
    scratch_descriptor: Option<PhysReg>,
    has_flat_scratch: bool,
    pub limits: Limits,
    pub step_limit: u64,
    /// In a run, global memory ends outside these ranges.
    pub bounds: Vec<Range<u64>>,
}

impl Launch {
    /// The launch of the code's entry function: from its descriptor and metadata if it has them, or else from its header.
    pub fn new(code: &Code<'_>, purpose: Purpose, step_limit: u64) -> Ran<Launch> {
        let mut launch = Launch::from_header(&code.entry, purpose, step_limit);
        if let Some(image) = &code.image {
            launch.follow(Manifest::read(image, &code.entry.target)?)?;
            // The dispatch adds the room for the arrays of dynamic size.
            if code.entry.has_dynamic_lds() {
                launch.limits.lds_bytes = u64::MAX;
            }
        }
        Ok(launch)
    }

    fn from_header(
        TargetFunction { function, target }: &TargetFunction<'_>,
        purpose: Purpose,
        step_limit: u64,
    ) -> Launch {
        let implicit_offset = abi::implicit_offset(&function.info, target);
        let kernarg_end = KERNARG + implicit_offset + IMPLICIT_BYTES as u64;
        let offsets = function.info.signature.kernarg_offsets();
        let is_framed = Stage::of(function) >= Stage::Framed && !function.info.is_entry;
        Launch {
            purpose,
            seed: 0,
            garbage: 0,
            flavour: Flavour::Mixed,
            is_uniform: false,
            points_into_lds: false,
            strided_inputs: Vec::new(),
            exec: u64::MAX,
            mode: Mode::of(&function.info),
            group_size: [1; 3],
            group_id: [0; 3],
            groups: [1; 3],
            wave_size: target.wave_size(),
            has_leading_sizes: abi::explicit_offset(target) != 0,
            implicit_offset,
            arguments: function.info.arguments.iter().collect(),
            preloaded: vec![0; function.info.preloaded_kernarg_sgprs.min(32) as usize],
            first_preloaded: 0,
            argument_offsets: offsets.map(|(_, offset)| abi::explicit_offset(target) + offset).collect(),
            hidden_arguments: None,
            scratch_descriptor: function
                .info
                .scratch_descriptor
                .filter(|_| is_framed && !target.has(condition::USES_FLAT_SCRATCH)),
            has_flat_scratch: is_framed,
            limits: Limits::NONE,
            step_limit,
            bounds: vec![KERNARG..kernarg_end, DISPATCH_PACKET..DISPATCH_PACKET + 64, QUEUE..QUEUE + 128],
        }
    }

    fn follow(&mut self, manifest: Manifest) -> Ran {
        let (listed, taken) = (manifest.argument_offsets.len(), self.argument_offsets.len());
        if listed != taken {
            return Err(Stop::Launch(format!("its metadata lists {listed} of its {taken} arguments")));
        }
        (self.arguments, self.argument_offsets) = (manifest.registers, manifest.argument_offsets);
        (self.mode, self.limits) = (manifest.mode, manifest.limits);
        self.hidden_arguments = Some(manifest.hidden_arguments);
        (self.first_preloaded, self.preloaded) = (manifest.preloaded.start.into(), vec![0; manifest.preloaded.len()]);
        self.bounds[0].end = KERNARG + manifest.kernarg_bytes.next_multiple_of(KERNARG_GRANULE);
        Ok(())
    }

    pub fn items(&self) -> u32 {
        self.group_size.iter().product()
    }

    pub fn place_of(&self, argument: SpecialArgument) -> Option<Argument> {
        self.arguments.iter().find(|(own, _)| *own == argument).map(|(_, place)| *place)
    }

    /// The value of a special argument for a work-item.
    pub fn special(&self, argument: SpecialArgument, item: u32) -> Option<u64> {
        use SpecialArgument::*;
        let [width, height, _] = self.group_size;
        Some(match argument {
            KernargSegmentPtr => KERNARG,
            ImplicitArgPtr => KERNARG + self.implicit_offset,
            DispatchPtr => DISPATCH_PACKET,
            QueuePtr => QUEUE,
            DispatchId | LdsKernelId | ImplicitBufferPtr => mix(self.seed, argument as u64) & 0xffff_fff0,
            WorkGroupIdX => self.group_id[0].into(),
            WorkGroupIdY => self.group_id[1].into(),
            WorkGroupIdZ => self.group_id[2].into(),
            WorkItemIdX => (item % width).into(),
            WorkItemIdY => (item / width % height).into(),
            WorkItemIdZ => (item / width / height).into(),
            FlatScratchInit => scratch::BASE,
            PrivateSegmentWaveByteOffset => scratch::wave_base(item / self.wave_size) - scratch::BASE,
            _ => return None,
        })
    }

    /// A dword of the registers through which the function reaches scratch.
    fn scratch_input(&self, dword: PhysReg, item: u32) -> Option<u32> {
        let base = scratch::wave_base(item / self.wave_size);
        let part = |reg: Option<PhysReg>, value: u128| {
            reg.filter(|reg| reg.overlaps(dword))
                .map(|reg| value.unbounded_shr((dword.index() - reg.index()) * 32) as u32)
        };
        let of_kernel = self.place_of(SpecialArgument::PrivateSegmentBuffer).and_then(|place| place.reg);
        part(self.scratch_descriptor, scratch::descriptor(base))
            .or_else(|| part(of_kernel, scratch::descriptor(scratch::BASE)))
            .or_else(|| part(Some(PhysReg::FLAT_SCRATCH).filter(|_| self.has_flat_scratch), base.into()))
    }

    /// What the special arguments put into a dword, of which several may each have some bits.
    fn special_in(&self, dword: PhysReg, item: u32) -> Option<u32> {
        let part = |(argument, Argument { reg, mask, .. }): &(SpecialArgument, Argument)| {
            let first = reg.filter(|reg| reg.overlaps(dword))?.index();
            let value = self.special(*argument, item)?.unbounded_shr((dword.index() - first) * 32) as u32;
            Some(value.unbounded_shl(mask.trailing_zeros()))
        };
        let preloaded = || {
            let first = self.place_of(SpecialArgument::FirstPreloaded)?.reg.filter(|reg| reg.file == dword.file)?;
            self.preloaded.get(dword.index().checked_sub(first.index())? as usize).copied()
        };
        self.arguments.iter().filter_map(part).reduce(|a, b| a | b).or_else(preloaded)
    }

    /// For a dword of `$private_rsrc_reg`, the SGPR in which the function is given that part of its descriptor.
    fn behind_placeholder(&self, dword: PhysReg) -> Option<PhysReg> {
        let placeholder = PhysReg::from_name("private_rsrc_reg").filter(|reg| reg.overlaps(dword))?;
        let given = self.place_of(SpecialArgument::PrivateSegmentBuffer)?.reg?;
        Some(PhysReg::new(RegFile::Sgpr, given.index() + dword.index() - placeholder.index(), 1))
    }

    /// A dword of a physical register on entry.
    pub fn input(&self, dword: PhysReg, item: u32) -> u32 {
        let dword = Some(dword)
            .filter(|own| own.file == RegFile::Named)
            .and_then(|own| self.behind_placeholder(own))
            .unwrap_or(dword);
        let is_named = |name: &str| PhysReg::from_name(name) == Some(dword);
        let (file, index) = (dword.file, dword.index());
        let lane = if dword.is_per_lane() && !self.is_uniform { item } else { 0 };
        let drawn = self.flavour.draw(mix(mix(self.seed, (file as u64) << 32 | u64::from(index)), lane.into()));
        let strided = self.strided_inputs.iter().find(|input| input.reg == dword);
        let given = strided.map(|input| input.first + input.stride * lane);
        let given = given.or_else(|| self.scratch_input(dword, item)).or_else(|| self.special_in(dword, item));
        given.unwrap_or_else(|| match (file, index) {
            (RegFile::Ttmp, 7) => self.group_id[1] | self.group_id[2] << 16,
            (RegFile::Ttmp, 8) => (item / self.wave_size) << 25,
            (RegFile::Ttmp, 9) => self.group_id[0],
            (RegFile::Named, _) if is_named("src_shared_base_hi") => LOCAL_APERTURE as u32,
            (RegFile::Named, _) if is_named("src_private_base_hi") => PRIVATE_APERTURE as u32,
            (RegFile::Named, _) if is_named("src_shared_base_lo") || is_named("src_private_base_lo") => 0,
            _ if dword.is_null() || dword == PhysReg::NONE => 0,
            _ if dword == PhysReg::SCC => drawn & 1,
            _ if self.hidden_arguments.is_some() => mix(mix(self.garbage, index.into()), item.into()) as u32,
            _ if self.points_into_lds => [drawn & 0xfffc, LOCAL_APERTURE as u32][index as usize % 2],
            // In some trials a pair of registers holds a small 64-bit number.
            _ if index % 2 == 1 && mix(self.seed, (index << 8 | lane).into()).is_multiple_of(4) => 0,
            _ => drawn,
        })
    }

    /// The value of the implicit argument of this kind. There are no buffers for printing, host calls or a heap.
    fn hidden_value(&self, kind: &str) -> u64 {
        let on_axis = |prefix: &str, values: [u32; 3]| {
            let axis = kind.strip_prefix(prefix)?;
            Some(values[["x", "y", "z"].iter().position(|known| *known == axis)?].into())
        };
        match kind {
            "grid_dims" => {
                (1..3).rfind(|axis| self.group_size[*axis] > 1 || self.groups[*axis] > 1).unwrap_or(0) as u64 + 1
            }
            "private_base" => PRIVATE_APERTURE,
            "shared_base" => LOCAL_APERTURE,
            "queue_ptr" => QUEUE,
            _ => on_axis("block_count_", self.groups).or(on_axis("group_size_", self.group_size)).unwrap_or(0),
        }
    }

    fn write_implicit_arguments(&self, memory: &mut Memory) {
        let write = |memory: &mut Memory, kind: &str, offset: u64, bytes: u64| {
            memory
                .prepare(KERNARG.wrapping_add(offset), &self.hidden_value(kind).to_le_bytes()[..bytes.min(8) as usize])
        };
        let Some(listed) = &self.hidden_arguments else {
            memory.prepare(KERNARG + self.implicit_offset, &[0; IMPLICIT_BYTES]);
            return USUAL_HIDDEN_ARGUMENTS
                .into_iter()
                .for_each(|(kind, offset, bytes)| write(memory, kind, self.implicit_offset + offset, bytes));
        };
        memory.prepare(KERNARG + self.implicit_offset, &[0xa5; IMPLICIT_BYTES]);
        listed.iter().for_each(|argument| write(memory, &argument.kind, argument.offset, argument.bytes));
    }

    /// Writes the dispatch packet, the queue and the implicit arguments, as the HSA runtime lays them out.
    /// The kernel's own arguments must be in memory already.
    pub fn describe(&mut self, memory: &mut Memory) {
        self.write_implicit_arguments(memory);
        // Code reads the third size of the group together with the reserved zeros after it.
        memory.prepare(DISPATCH_PACKET + 10, &[0; 2]);
        for (axis, (size, count)) in (0..).zip(self.group_size.into_iter().zip(self.groups)) {
            memory.prepare(DISPATCH_PACKET + 4 + 2 * axis, &(size as u16).to_le_bytes());
            memory.prepare(DISPATCH_PACKET + 12 + 4 * axis, &size.wrapping_mul(count).to_le_bytes());
            if self.has_leading_sizes {
                for (offset, value) in [(0, count), (12, size.wrapping_mul(count)), (24, size)] {
                    memory.prepare(KERNARG + offset + 4 * axis, &value.to_le_bytes());
                }
            }
        }
        memory.prepare(DISPATCH_PACKET + 2, &(self.hidden_value("grid_dims") as u16).to_le_bytes());
        for (aperture, offset) in [(LOCAL_APERTURE, 0x40), (PRIVATE_APERTURE, 0x44)] {
            memory.prepare(QUEUE + offset, &(aperture as u32).to_le_bytes());
        }
        for (index, dword) in (self.first_preloaded..).zip(&mut self.preloaded) {
            *dword = memory.load(Address(Space::Global, KERNARG + 4 * index), 4).value as u32;
        }
    }
}
