//! Draws the inputs of one trial of a check.

use super::Ran;
use super::launch::{BUFFERS, KERNARG, Launch, Purpose, StridedInput};
use super::memory::Memory;
use super::mode::Mode;
use super::number::{Flavour, mask, mix};
use super::program::{Code, TargetFunction};
use super::symbols::Symbols;
use crate::mir::module::{Leaf, Parameter, ParameterFlags};
use crate::mir::{ArgumentSet, CallingConvention, Function, SpecialArgument};
use crate::tables::builtin::condition;
use crate::tables::{PhysReg, Ty};
use crate::target::abi::{self, Assigner, Location, Passing};

/// No more than this of a kernel's argument is drawn with care for its type.
const MOST_ARGUMENT_BYTES: u64 = 4096;

/// Eight trials in a row differ in kind: in their values, in the lanes that are active, and in the work-group.
pub struct Trial<'a> {
    pub number: u32,
    pub seed: u64,
    /// The function whose header says what inputs are allowed.
    pub reference: &'a TargetFunction<'a>,
}

impl Trial<'_> {
    fn kind(&self) -> u32 {
        self.number % 8
    }

    fn is_kernel(&self) -> bool {
        self.reference.function.info.convention == CallingConvention::Kernel
    }

    fn flavour(&self) -> Flavour {
        match (self.is_kernel(), self.kind()) {
            (_, 1) if Mode::dynamic_bits(&self.reference.function.info) != 0 => Flavour::TinyFloats,
            (true, 0 | 3 | 6) | (false, 5) => Flavour::SmallIntegers,
            (true, 1 | 4) | (false, 6) => Flavour::Floats,
            _ => Flavour::Mixed,
        }
    }

    fn group_size(&self) -> [u32; 3] {
        let info = &self.reference.function.info;
        let items = info.max_group_size(None).min(self.reference.target.wave_size());
        let has_rows = info.arguments.get(SpecialArgument::WorkItemIdY).is_some() && items >= 16;
        let height = if has_rows && self.number % 2 == 1 { 4 } else { 1 };
        info.group_size.map_or([items / height, height, 1], |size| size.map(|extent| extent.clamp(1, 1024)))
    }

    fn exec(&self, items: u32) -> u64 {
        let (present, random) = (mask(items.min(self.reference.target.wave_size())), mix(self.seed, 1));
        match self.kind() {
            2 | 5 if random & present != 0 => random & present,
            7 => 1 << (random % u64::from(present.count_ones())),
            _ => present,
        }
    }

    /// The trial for `code`, which says where its arguments are. `result` is what is being checked.
    pub fn prepare(&self, code: &Code<'_>, result: &Function, symbols: &Symbols<'_>) -> Ran<(Launch, Memory)> {
        let (info, target) = (&self.reference.function.info, &self.reference.target);
        let mut launch = Launch::new(code, Purpose::Check, 0)?;
        (launch.seed, launch.flavour) = (self.seed, self.flavour());
        (launch.group_size, launch.groups) = (self.group_size(), [2, 2, 1]);
        launch.group_id = [u32::from(self.kind() == 3), u32::from(self.kind() == 7), 0];
        launch.exec = self.exec(launch.items());
        launch.is_uniform = self.kind() == 4;
        // Only here does it matter to an access where a flat pointer leads.
        launch.points_into_lds = self.kind() == 3 && target.has(condition::LDS_MISALIGNED_BUG);
        launch.strided_inputs = self.unaliased_pointers();
        let dynamic = Mode::dynamic_bits(info);
        launch.mode.0 = launch.mode.0 & !dynamic | if self.number.is_multiple_of(3) { dynamic } else { 0 };

        // An ordinary function may use the registers of the arguments that it does not need for something else.
        let is_used = |reg: PhysReg| info.is_entry || result.info.live_ins.iter().any(|live_in| live_in.reg == reg);
        launch.arguments.retain(|(_, place)| place.reg.is_some_and(is_used));
        // An argument that the input has moved displaces the one that usually has its register.
        let all = launch.arguments.clone();
        launch.arguments.retain(|own| all.iter().rfind(|(_, place)| *place == own.1) == Some(own));

        let mut memory = Memory::new(self.seed, launch.flavour);
        symbols.initialize(&mut memory, true);
        let parameters = info.signature.parameters.iter().zip(&launch.argument_offsets);
        for (number, (parameter, offset)) in (1..).zip(parameters).filter(|_| self.is_kernel()) {
            self.draw_argument(&mut memory, parameter, number, KERNARG.wrapping_add(*offset));
        }
        launch.describe(&mut memory);
        Ok((launch, memory))
    }

    /// A callable function may rely on `noalias`, so each such pointer in VGPRs leads to a buffer of its own.
    fn unaliased_pointers(&self) -> Vec<StridedInput> {
        const FIRST_SHORT_BUFFER: u64 = 0x8_0000;
        const BYTES_PER_LANE: u32 = 256;
        let (info, target) = (&self.reference.function.info, &self.reference.target);
        let mut inputs = Vec::new();
        if info.is_entry {
            return inputs;
        }
        let mut assigner = Assigner::new(info.convention, ArgumentSet::default(), target);
        if abi::result_registers(info.convention, &info.signature.result, target).is_none() {
            assigner.result_pointer();
        }
        for (number, parameter) in (1..).zip(&info.signature.parameters) {
            let Some(Passing::Dwords(locations)) = assigner.parameter(parameter) else { continue };
            let address = if locations.len() == 1 { FIRST_SHORT_BUFFER + (number << 14) } else { BUFFERS * number };
            let dwords = [(address as u32, BYTES_PER_LANE), ((address >> 32) as u32, 0)];
            for (location, (first, stride)) in locations.into_iter().zip(dwords) {
                if let Location::Register(reg) = location
                    && reg.is_per_lane()
                    && parameter.flags.contains(ParameterFlags::NO_ALIAS)
                {
                    inputs.push(StridedInput { reg, first, stride });
                }
            }
        }
        inputs
    }

    /// From 1 to 44. Four trials in a row give it each remainder by 4, as alignment often depends on that.
    fn small_integer(&self, at: u64) -> u64 {
        let fours = match self.kind() {
            1 | 4 | 7 => 0,
            2 | 5 => mix(self.seed, at) % 3,
            0 | 3 => mix(self.seed, at) % 10,
            _ => 8 + mix(self.seed, at) % 3,
        };
        1 + 4 * fours + (mix(0, at) % 4 + u64::from(self.number)) % 4
    }

    /// Pointers lead to buffers of their own, and integers are small, so that loops end.
    fn draw_argument(&self, memory: &mut Memory, parameter: &Parameter, number: u64, start: u64) {
        let word = |offset: u64| Leaf { ty: Ty::S32, float: None, offset };
        let leaves: Vec<Leaf> = match parameter.flags.contains(ParameterFlags::BY_REFERENCE) {
            true => (0..parameter.kernarg_layout().bytes.min(MOST_ARGUMENT_BYTES) / 4).map(|at| word(at * 4)).collect(),
            false => parameter.value.leaves.iter().copied().filter(|leaf| leaf.offset < MOST_ARGUMENT_BYTES).collect(),
        };
        for Leaf { ty, float, offset } in leaves {
            let element_bytes = ty.element_bits().div_ceil(8).clamp(1, 8) as usize;
            for at in
                (start + offset..).step_by(element_bytes).take((ty.bits().div_ceil(8) as usize).div_ceil(element_bytes))
            {
                let random = mix(self.seed, at);
                let value = match (ty.space(), float) {
                    (Some(_), _) if element_bytes == 8 => BUFFERS * number,
                    (Some(_), _) => number << 12,
                    (_, Some(format)) => format.encode(f32::from_bits(Flavour::Floats.draw(random)).into()),
                    _ if ty == Ty::S1 => random % 2,
                    _ => self.small_integer(at),
                };
                memory.prepare(at, &value.to_le_bytes()[..element_bytes]);
            }
        }
    }
}
