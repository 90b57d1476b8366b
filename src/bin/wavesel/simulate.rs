//! `wavesel run`: compiles a kernel and executes it in the simulator.

use std::path::Path;

use clap::{ArgAction, ArgMatches, Command, value_parser};
use wavesel::{CallingConvention, Dispatch, Function, KernelArgument, RemarkKind, Selector};

use crate::flags::{self, value};
use crate::kernel_arguments::{self, Given};
use crate::{Failure, Streams, files};

const EXAMPLE: &str = "\
Example:
  wavesel run -mcpu=gfx1100 examples/saxpy.mir --group-size 4 \\
    --arg f32:2 --arg 'f32[]:1,2,3,4' --arg 'f32[4]:10' --arg u32:4";

fn extent(text: &str) -> Result<[u32; 3], String> {
    let given: Vec<u32> =
        text.split(',').map(str::parse).collect::<Result<_, _>>().map_err(|error| format!("{error}"))?;
    if given.len() > 3 {
        Err("there are three axes".to_owned())
    } else {
        Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(1)))
    }
}

pub fn command() -> Command {
    Command::new("run")
        .about("Compiles a kernel, executes it in the simulator, and prints its buffers")
        .defer(with_flags)
}

fn with_flags(command: Command) -> Command {
    command
        .after_help(format!("{}\n\n{EXAMPLE}", kernel_arguments::HELP))
        .arg(flags::input())
        .arg(value("kernel", "NAME", "The kernel to run, if the file has several"))
        .arg(value("groups", "X,Y,Z", "The number of work-groups").default_value("1").value_parser(extent))
        .arg(value("group-size", "X,Y,Z", "The size of a work-group").default_value("64").value_parser(extent))
        .arg(value("arg", "ARGUMENT", "The kernel's next argument").action(ArgAction::Append))
        .arg(
            value("save", "N=FILE", "Write argument N, counted from 1, to a file instead of printing it")
                .action(ArgAction::Append),
        )
        .arg(value("step-limit", "N", "Give up after this many instructions").value_parser(value_parser!(u32)))
        .args(flags::target())
        .args(flags::stages())
}

/// The kernel that has the name, or else the only one.
fn find_kernel<'a>(functions: &'a [Function], wanted: Option<&String>, file: &str) -> Result<&'a Function, String> {
    let fits = |function: &&Function| match wanted {
        Some(name) => function.name() == name,
        None => functions.len() == 1 || function.convention() == CallingConvention::Kernel,
    };
    match (&functions.iter().filter(fits).collect::<Vec<_>>()[..], wanted) {
        ([kernel], _) => Ok(kernel),
        ([], Some(name)) => Err(format!("`{file}` has no function `{name}`")),
        (kernels, _) => Err(format!("`{file}` has {} kernels; name one with `--kernel`", kernels.len())),
    }
}

fn dispatch(matches: &ArgMatches) -> Dispatch {
    let [groups, group_size] = ["groups", "group-size"].map(|flag| matches.get_one(flag).copied().unwrap_or([1; 3]));
    let mut dispatch = Dispatch::new(groups, group_size);
    dispatch.step_limit = matches.get_one::<u32>("step-limit").map_or(dispatch.step_limit, |limit| (*limit).into());
    dispatch
}

/// For each argument, the file that it is to be saved in.
fn saves<'a>(matches: &'a ArgMatches, arguments: &[KernelArgument]) -> Result<Vec<Option<&'a Path>>, String> {
    let mut paths = vec![None; arguments.len()];
    for save in matches.get_many::<String>("save").into_iter().flatten() {
        let (index, path) = save
            .split_once('=')
            .and_then(|(number, path)| Some((number.parse::<usize>().ok()?.checked_sub(1)?, path)))
            .filter(|(index, _)| matches!(arguments.get(*index), Some(KernelArgument::Buffer(_))))
            .ok_or_else(|| format!("`--save {save}` names no buffer"))?;
        paths[index] = Some(Path::new(path));
    }
    Ok(paths)
}

/// Unless a flag says where to stop, LLVM IR goes on to final code where wavesel writes code objects.
pub fn to_the_end(selector: Selector, matches: &ArgMatches, name: &str, text: &str) -> Result<Selector, Failure> {
    let further = if flags::has_stop(matches) { None } else { selector.with_back_end_for(name, text)? };
    Ok(further.unwrap_or(selector))
}

pub fn run(matches: &ArgMatches, streams: &mut Streams<'_>) -> Result<(), Failure> {
    let selector = Selector::new(&flags::options(matches)?)?;
    let (name, text) = files::read_input(matches.get_one("input"), streams)?;
    let selector = to_the_end(selector, matches, &name, &text)?;
    let functions = selector.read(&name, &text)?;
    let kernel = selector.select(find_kernel(&functions, matches.get_one("kernel"), &name)?)?;
    if let Some(failure) = kernel.remarks.iter().find(|remark| remark.kind == RemarkKind::Missed) {
        return Err(failure.to_string().into());
    }
    // One that cannot be selected is an error only if it is called.
    let callable = functions.iter().filter(|function| function.convention() != CallingConvention::Kernel);
    let selections = callable.map(|callee| selector.select(callee)).collect::<Result<Vec<_>, _>>()?;
    let (callees, remarks): (Vec<_>, Vec<_>) = selections.into_iter().map(|own| (own.function, own.remarks)).unzip();

    let given = matches.get_many::<String>("arg").into_iter().flatten().map(|text| kernel_arguments::parse(text));
    let (elements, mut arguments): (Vec<_>, Vec<_>) =
        given.map(|given| given.map(|Given { element, argument }| (element, argument))).collect::<Result<_, _>>()?;
    let saves = saves(matches, &arguments)?;
    if let Err(error) = selector.simulate_with_callees(&kernel.function, &callees, &dispatch(matches), &mut arguments) {
        let mut failures = remarks.iter().flatten().filter(|remark| remark.kind == RemarkKind::Missed);
        failures.try_for_each(|failure| writeln!(streams.err, "{failure}"))?;
        return Err(error.into());
    }
    for (index, argument) in arguments.iter().enumerate() {
        match (argument, saves[index]) {
            (KernelArgument::Buffer(bytes), Some(path)) => files::write(path, bytes)?,
            (KernelArgument::Buffer(bytes), None) => {
                writeln!(streams.out, "argument {}: {}", index + 1, elements[index].show(bytes))?;
            }
            _ => {}
        }
    }
    Ok(())
}
