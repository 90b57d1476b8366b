//! Runs a kernel on the caller's buffers.

use super::launch::{BUFFERS, KERNARG, Launch, Purpose};
use super::memory::{Address, Memory, Space};
use super::number::Flavour;
use super::program::{Code, Executable};
use super::symbols::Symbols;
use super::wave::{Flow, Machine, run_group};
use super::{Ran, Stop};
use crate::mir::module::Parameter;
use crate::mir::{CallingConvention, Function};

/// One argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KernelArgument {
    /// Global memory, which the kernel gets a pointer to. A run changes it in place.
    Buffer(Vec<u8>),
    /// A value, as its little-endian bytes.
    Scalar(Vec<u8>),
}

/// The size of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dispatch {
    /// How many work-groups there are along each axis.
    pub groups: [u32; 3],
    /// How many work-items a group has along each axis; at most 1024 in all.
    pub group_size: [u32; 3],
    /// The most instructions that all waves together may execute. 100 million by default.
    pub step_limit: u64,
}

impl Dispatch {
    /// `groups` groups of `group_size` work-items.
    pub fn new(groups: [u32; 3], group_size: [u32; 3]) -> Dispatch {
        Dispatch { groups, group_size, step_limit: 100_000_000 }
    }
}

fn check_argument(number: usize, parameter: &Parameter, argument: &KernelArgument) -> Result<(), String> {
    let size = parameter.kernarg_layout().bytes;
    let is_pointer = parameter.is_kernarg_pointer() && size == 8;
    // A vector of three elements, or a structure, may end in padding.
    let ends = parameter.value.leaves.iter().map(|leaf| leaf.offset + u64::from(leaf.ty.bits().div_ceil(8)));
    let unpadded = ends.max().filter(|_| parameter.pointee.is_none()).unwrap_or(size);
    match argument {
        KernelArgument::Buffer(_) if !is_pointer => Err(format!("argument {number} is no pointer to global memory")),
        KernelArgument::Scalar(bytes) if ![size, unpadded].contains(&(bytes.len() as u64)) => {
            Err(format!("argument {number} has {size} bytes, not {}", bytes.len()))
        }
        _ => Ok(()),
    }
}

fn check_launch(kernel: &Function, dispatch: &Dispatch, arguments: &[KernelArgument]) -> Result<(), String> {
    let (parameters, most) = (&kernel.info.signature.parameters, kernel.info.max_group_size(None).min(1024));
    if kernel.info.convention != CallingConvention::Kernel {
        return Err("it is not a kernel".to_owned());
    }
    if !(1..=most).contains(&dispatch.group_size.into_iter().fold(1, u32::saturating_mul)) {
        return Err(format!("a group has 1 to {most} work-items"));
    }
    if let Some([x, y, z]) = kernel.info.group_size.filter(|required| *required != dispatch.group_size) {
        return Err(format!("it requires groups of {x},{y},{z} work-items"));
    }
    if arguments.len() != parameters.len() {
        return Err(format!("it takes {} arguments, not {}", parameters.len(), arguments.len()));
    }
    let mut numbered = (1..).zip(parameters.iter().zip(arguments));
    numbered.try_for_each(|(number, (parameter, argument))| check_argument(number, parameter, argument))
}

fn run_groups(code: &Code<'_>, dispatch: &Dispatch, arguments: &[KernelArgument]) -> Ran<Memory> {
    let (kernel, target) = (code.entry.function, &code.entry.target);
    let symbols = Symbols::new(kernel, kernel);
    let executable = Executable::new(code, &symbols)?;
    let mut launch = Launch::new(code, Purpose::Run, dispatch.step_limit)?;
    (launch.groups, launch.group_size) = (dispatch.groups, dispatch.group_size);
    let mut memory = Memory::new(0, Flavour::Mixed);
    for (number, (offset, argument)) in (1..).zip(launch.argument_offsets.iter().zip(arguments)) {
        let (slot, address) = (KERNARG.wrapping_add(*offset), BUFFERS * number);
        match argument {
            KernelArgument::Scalar(bytes) => memory.prepare(slot, bytes),
            KernelArgument::Buffer(bytes) => {
                memory.prepare(slot, &address.to_le_bytes());
                memory.prepare(address, bytes);
                launch.bounds.push(address..address + bytes.len() as u64);
            }
        }
    }
    launch.bounds.extend(symbols.initialize(&mut memory, false));
    launch.describe(&mut memory);

    let mut machine = Machine::new(memory);
    let [width, height, depth] = dispatch.groups;
    for id in (0..depth).flat_map(|z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z]))) {
        launch.group_id = id;
        machine.steps += 1;
        let waves = run_group(&executable, &launch, &mut machine, launch.items().div_ceil(target.wave_size()))?;
        if let Some(wave) = waves.iter().find(|wave| wave.flow == Flow::Trap) {
            return Err(Stop::Trap(wave.frame.program.function.name.clone()));
        }
        machine.memory.forget(|space| space != Space::Global);
    }
    Ok(machine.memory)
}

/// Runs all work-groups of a kernel, and leaves in each buffer what they have made of it.
pub fn run_kernel(code: &Code<'_>, dispatch: &Dispatch, arguments: &mut [KernelArgument]) -> Result<(), String> {
    check_launch(code.entry.function, dispatch, arguments)?;
    let memory = run_groups(code, dispatch, arguments).map_err(|stop| stop.to_string())?;
    for (number, argument) in (1..).zip(arguments) {
        if let KernelArgument::Buffer(bytes) = argument {
            for (at, byte) in (BUFFERS * number..).zip(bytes) {
                *byte = memory.byte(Address(Space::Global, at)).value;
            }
        }
    }
    Ok(())
}
