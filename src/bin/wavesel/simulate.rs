//! `wavesel run`: selects a kernel and executes it in the simulator.

use std::path::Path;

use clap::{ArgAction, ArgMatches, Command, value_parser};
use wavesel::{Dispatch, Function, KernelArgument, RemarkKind, Selection, Selector};

use crate::flags::{self, value};
use crate::{Failure, Streams, files};

const ARGUMENTS: &str = "\
Arguments:
  f32:2.5         a scalar; the types are i8, u8, i16, u16, i32, u32, i64, u64, f32 and f64
  u32[]:1,2,3     a buffer with these elements
  f32[64]         a buffer of 64 zeros; f32[64]:1,2 repeats 1,2 to fill it
  u8[]:@in.bin    a buffer with the bytes of a file

Example:
  wavesel run -mcpu=gfx1100 examples/kernels/saxpy.mir --group-size 4 \\
    --arg f32:2 --arg 'f32[]:1,2,3,4' --arg 'f32[4]:10' --arg u32:4";

/// The most bytes that a buffer may be declared with.
const LARGEST_BUFFER: usize = 64 << 20;

/// An element type: its name, its size, and its conversions from and to text.
struct Element(&'static str, usize, fn(&str) -> Option<Vec<u8>>, fn(&[u8]) -> Option<String>);

macro_rules! elements {
    ($($ty:ty),*) => {[$(Element(
        stringify!($ty),
        size_of::<$ty>(),
        |text| text.trim().parse::<$ty>().ok().map(|value| value.to_le_bytes().into()),
        |bytes| bytes.try_into().ok().map(|bytes| <$ty>::from_le_bytes(bytes).to_string()),
    )),*]};
}

static ELEMENTS: [Element; 10] = elements!(i8, u8, i16, u16, i32, u32, i64, u64, f32, f64);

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
        .about("Selects a kernel, executes it in the simulator, and prints its buffers")
        .defer(with_flags)
}

fn with_flags(command: Command) -> Command {
    command
        .after_help(ARGUMENTS)
        .arg(flags::input())
        .arg(value("kernel", "NAME", "The kernel to run, if the file has several functions"))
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

fn argument(text: &str) -> Result<(&'static Element, KernelArgument), Failure> {
    let mistake =
        |cause: &str| -> Failure { format!("in the argument `{text}`: {cause}; see `wavesel run --help`").into() };
    let (shape, values): (&str, &str) = text.split_once(':').unwrap_or((text, "0"));
    let (name, length): (&str, Option<&str>) =
        shape.split_once('[').map_or((shape, None), |(name, rest)| (name, Some(rest.trim_end_matches(']'))));
    let element: &Element =
        ELEMENTS.iter().find(|element| element.0 == name).ok_or_else(|| mistake("the type is unknown"))?;
    let bytes: Vec<u8> = match values.strip_prefix('@') {
        Some(path) => std::fs::read(path).map_err(|error| format!("cannot read `{path}`: {error}"))?,
        None => values
            .split(',')
            .map(element.2)
            .collect::<Option<Vec<Vec<u8>>>>()
            .ok_or_else(|| mistake("a value is not of that type"))?
            .concat(),
    };
    let size = |count: &str| count.parse::<usize>().ok()?.checked_mul(element.1).filter(|size| *size <= LARGEST_BUFFER);
    Ok((
        element,
        match length {
            None => KernelArgument::Scalar(bytes),
            Some("") => KernelArgument::Buffer(bytes),
            Some(count) => KernelArgument::Buffer(
                bytes
                    .into_iter()
                    .cycle()
                    .take(size(count).ok_or_else(|| mistake("the length is no number, or is over 64 MiB"))?)
                    .collect(),
            ),
        },
    ))
}

pub fn run(matches: &ArgMatches, streams: &mut Streams<'_>) -> Result<(), Failure> {
    let selector: Selector = Selector::new(&flags::options(matches)?)?;
    let (name, text): (String, String) = files::read_input(matches.get_one("input"), streams)?;
    let mut functions: Vec<Function> = selector.read(&name, &text)?;
    functions.retain(|function| matches.get_one::<String>("kernel").is_none_or(|wanted| function.name() == wanted));
    let [kernel] = &functions[..] else {
        return Err(format!("{} functions of `{name}` fit; name one with `--kernel`", functions.len()).into());
    };
    let selection: Selection = selector.select(kernel)?;
    if let Some(failure) = selection.remarks.iter().find(|remark| remark.kind == RemarkKind::Missed) {
        return Err(failure.to_string().into());
    }
    let given = |flag: &str| matches.get_many::<String>(flag).into_iter().flatten();
    let (elements, mut arguments): (Vec<&Element>, Vec<KernelArgument>) =
        given("arg").map(|text| argument(text)).collect::<Result<_, Failure>>()?;
    let is_buffer = |number: &usize| matches!(arguments.get(number.wrapping_sub(1)), Some(KernelArgument::Buffer(_)));
    let saves = given("save").map(|save| {
        save.split_once('=')
            .and_then(|(number, path)| Some((number.parse().ok().filter(is_buffer)?, Path::new(path))))
            .ok_or(format!("`--save {save}` names no buffer"))
    });
    let saves: Vec<(usize, &Path)> = saves.collect::<Result<_, String>>()?;
    let [groups, group_size]: [[u32; 3]; 2] =
        ["groups", "group-size"].map(|flag| matches.get_one(flag).copied().unwrap_or([1; 3]));
    let mut dispatch: Dispatch = Dispatch::new(groups, group_size);
    dispatch.step_limit = matches.get_one::<u32>("step-limit").map_or(dispatch.step_limit, |limit| (*limit).into());
    selector.simulate(&selection.function, &dispatch, &mut arguments)?;
    for (number, (element, argument)) in (1..).zip(elements.into_iter().zip(arguments)) {
        match (argument, saves.iter().find(|save| save.0 == number)) {
            (KernelArgument::Buffer(bytes), Some((_, path))) => files::write(path, &bytes)?,
            (KernelArgument::Buffer(bytes), None) => writeln!(
                streams.out,
                "argument {number}: {}",
                bytes.chunks(element.1).filter_map(element.3).collect::<Vec<String>>().join(" ")
            )?,
            _ => {}
        }
    }
    Ok(())
}
