//! The ways in to generic MIR, and the passes between them and selection.
//!
//! `llvm` and the builder give *unlowered* functions: any control flow, and the pseudos of `generic/front.td`. `PASSES`
//! takes those to what the legalizer expects. The passes do not know each other.

mod accesses;
pub mod address;
mod alias;
mod bits;
mod call_graph;
mod calls;
mod clobbers;
pub mod expand;
mod inline;
mod inputs;
pub mod intrinsic_access;
mod lds;
pub mod llvm;
mod localize;
mod optimize;
pub mod simplify;
mod spaces;
mod structurize;
mod switches;
mod uniform_atomics;
mod unit;
pub mod variables;

pub use unit::Unit;

use crate::engine::{Context, Log, Refusal};
use crate::mir::Function;
use crate::target::Subtarget;

/// How a pass is run. Those on one function run on threads.
#[derive(Clone, Copy, Debug)]
pub enum Run {
    Module(fn(&mut Unit<'_>)),
    Function(fn(&mut Function, &Subtarget<'_>) -> Result<(), Refusal>),
    /// One that applies rules.
    Rules(fn(&mut Function, Context<'_>, &mut Log)),
}

/// What a pass is needed for. Each of these needs those before it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// For a function to find its arguments and variables, which is enough for the simulator.
    Abi,
    Selection,
    /// Only for better code, so `-O0` and `optnone` leave it out.
    Speed,
}

#[derive(Clone, Copy, Debug)]
pub struct FrontPass {
    pub name: &'static str,
    pub need: Need,
    pub run: Run,
}

/// In the order in which they run.
pub const PASSES: &[FrontPass] = &[
    FrontPass { name: "always-inline", need: Need::Selection, run: Run::Module(inline::run) },
    FrontPass { name: "optimize", need: Need::Speed, run: Run::Rules(optimize::run) },
    FrontPass { name: "atomic-expand", need: Need::Selection, run: Run::Rules(expand::run) },
    FrontPass { name: "lower-switch", need: Need::Selection, run: Run::Function(switches::run) },
    FrontPass { name: "lay-out-lds", need: Need::Abi, run: Run::Module(lds::run) },
    FrontPass { name: "infer-inputs", need: Need::Abi, run: Run::Module(inputs::run) },
    FrontPass { name: "lower-calls", need: Need::Abi, run: Run::Function(calls::run) },
    FrontPass { name: "structurizecfg", need: Need::Selection, run: Run::Function(structurize::run) },
    FrontPass { name: "localizer", need: Need::Selection, run: Run::Rules(localize::run) },
];
