//! What a function's code depends on besides its instructions.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::module::{Attributes, DenormalMode, Denormals, Module, Signature};
use super::{Argument, CallingConvention, Frame, SpecialArgument, SpecialArguments, TextId, VReg};
use crate::tables::{PhysReg, Tables};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode {
    pub ieee: bool,
    pub dx10_clamp: bool,
    /// Whether denormal inputs, and then results, are kept.
    pub f32_denormals: [bool; 2],
    pub f64_f16_denormals: [bool; 2],
}

impl Default for FloatMode {
    fn default() -> FloatMode {
        FloatMode { ieee: true, dx10_clamp: true, f32_denormals: [true; 2], f64_f16_denormals: [true; 2] }
    }
}

/// A register that is live on entry, and the virtual register that it is copied to.
#[derive(Clone, Copy, Debug)]
pub struct LiveIn {
    pub reg: PhysReg,
    pub value: Option<VReg>,
}

/// The interpolants and other inputs of a pixel shader, a bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct PixelInputs {
    /// Those that have VGPRs.
    pub allocated: u32,
    /// Those that the hardware computes.
    pub enabled: u32,
}

impl PixelInputs {
    pub fn enable(&mut self, input: u32) {
        self.allocated |= 1_u32.unbounded_shl(input);
        self.enabled |= 1_u32.unbounded_shl(input);
    }
}

/// A mapping of the header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Document,
    Frame,
    Machine,
}

impl Section {
    pub fn indent(self) -> &'static str {
        if self == Section::Document { "" } else { "  " }
    }
}

/// Neighbouring keys of the header that wavesel does not interpret.
#[derive(Clone, Copy, Debug)]
pub struct OtherKeys {
    pub section: Section,
    /// The key that they follow, if any.
    pub after: TextId,
    /// Their whole lines.
    pub text: TextId,
}

/// What the passes around register allocation tell each other.
#[derive(Clone, Debug, Default)]
pub struct RegisterPlan {
    /// What the allocator must leave alone, besides the registers of the frame.
    pub reserved: Vec<PhysReg>,
    /// After allocation, an aligned pair that is free between any two instructions.
    pub temporary_sgprs: Option<PhysReg>,
    /// After allocation, those whose inactive lanes are written too.
    pub whole_wave_vgprs: Vec<PhysReg>,
    /// The same, where AGPRs can be written only from a VGPR.
    pub temporary_vgpr: Option<PhysReg>,
    /// The stack objects that stand for the lanes of `spill_lanes`, one after another, until copies are lowered.
    pub lane_objects: std::ops::Range<u32>,
    pub spill_lanes: Vec<PhysReg>,
    /// Those that inline assembly claims. The wave must have them, even if no instruction names them.
    pub clobbered: Vec<PhysReg>,
    /// After allocation, how many dwords of each file were spilled.
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
}

#[derive(Clone, Debug, Default)]
pub struct FunctionInfo {
    pub module: Arc<Module>,
    /// The function's key in the module, such as `@f`.
    pub symbol: String,
    pub signature: Arc<Signature>,
    pub attributes: Arc<Attributes>,
    pub convention: CallingConvention,
    pub is_entry: bool,
    pub mode: FloatMode,
    /// From `reqd_work_group_size`.
    pub group_size: Option<[u32; 3]>,
    pub arguments: SpecialArguments,
    pub live_ins: Vec<LiveIn>,
    pub frame: Frame,
    pub kernarg_bytes: u32,
    pub kernarg_align: u32,
    pub preloaded_kernarg_sgprs: u32,
    pub stack_argument_bytes: u32,
    pub returns_value: bool,
    /// How many SGPRs and VGPRs the hardware fills for a shader's parameters, used or not.
    pub dispatched_sgprs: u32,
    pub dispatched_vgprs: u32,
    pub pixel_inputs: PixelInputs,
    pub lds_bytes: u32,
    pub gds_bytes: u32,
    pub dynamic_lds_align: u32,
    /// The address that each LDS or GDS variable has been given.
    pub lds_addresses: IndexMap<String, u32, FxBuildHasher>,
    /// What a kernel passes to its callees as `llvm.amdgcn.lds.kernel.id`.
    pub lds_kernel_id: Option<u32>,
    /// The upper half of a 32-bit constant address.
    pub high_address_bits: u32,
    /// Each is `None` until frame lowering chooses it.
    pub scratch_descriptor: Option<PhysReg>,
    pub stack_pointer: Option<PhysReg>,
    pub frame_pointer: Option<PhysReg>,
    pub registers: RegisterPlan,
    pub is_whole_wave: bool,
    /// It has an `llvm.amdgcn.init.whole.wave`.
    pub starts_whole_wave: bool,
    /// Its blocks do not list the registers that are live into them.
    pub ignores_liveness: bool,
    /// If so, the keys that tell whether it has phis and virtual registers are among `other_keys`.
    pub was_read_selected: bool,
    pub other_keys: Vec<OtherKeys>,
}

impl FunctionInfo {
    /// Sets what the convention implies. As in llc, the IR's attributes have no say in the float mode of MIR.
    pub fn assume_defaults(&mut self, tables: &Tables) {
        let row = self.convention.row(tables);
        self.is_entry = self.convention.is_entry();
        self.is_whole_wave = self.convention == CallingConvention::WholeWave;
        self.dynamic_lds_align = 1;
        self.scratch_descriptor = row.scratch_descriptor.fixed();
        self.stack_pointer = row.stack_pointer.fixed();
        self.frame_pointer = row.frame_pointer.fixed();
        if row.passes_inputs.get() {
            let descriptor = self.scratch_descriptor.map(Argument::in_register);
            let descriptor = descriptor.map(|place| (SpecialArgument::PrivateSegmentBuffer, place));
            for (argument, place) in SpecialArgument::call_inputs(tables).chain(descriptor) {
                self.arguments.insert(argument, place);
            }
        }
    }

    /// Sets what the attributes say, for a function that has no header yet.
    pub fn apply_attributes(&mut self) {
        let attributes = &self.attributes;
        let kept = |Denormals { input, output }| [input, output].map(|mode| mode != DenormalMode::PreserveSign);
        self.mode.ieee = attributes.switch("amdgpu-ieee").unwrap_or(!self.convention.is_shader());
        self.mode.dx10_clamp = attributes.switch("amdgpu-dx10-clamp").unwrap_or(true);
        self.mode.f32_denormals = kept(attributes.f32_denormals());
        self.mode.f64_f16_denormals = kept(attributes.f64_f16_denormals());
        let number = |name: &str| {
            let first = attributes.get(name)?.split(',').next()?.trim();
            first.strip_prefix("0x").map_or_else(|| first.parse(), |digits| u32::from_str_radix(digits, 16)).ok()
        };
        self.high_address_bits = number("amdgpu-32bit-address-high-bits").unwrap_or(0);
        self.lds_bytes = number("amdgpu-lds-size").unwrap_or(0);
        self.gds_bytes = number("amdgpu-gds-size").unwrap_or(0);
        if self.convention == CallingConvention::Pixel {
            self.pixel_inputs.allocated = number("InitialPSInputAddr").unwrap_or(0);
        }
    }

    /// The most work-items that a group has along `axis`, or in all for `None`.
    pub fn max_group_size(&self, axis: Option<usize>) -> u32 {
        let required: Option<u32> =
            self.group_size.map(|size| axis.map_or(size.into_iter().fold(1, u32::saturating_mul), |axis| size[axis]));
        required.or_else(|| self.attributes.max_flat_group_size()).filter(|size| *size > 0).unwrap_or(1024)
    }
}
