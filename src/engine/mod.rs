//! Runs the rule tables: finds an instruction's rule, and builds what the rule says.
//!
//! Three layers, each of which derefs to the one before:
//!
//! - A [`MirBuilder`] adds instructions to a block and looks at definitions. It knows no rules.
//! - A [`Site`] is one instruction with the analyses around it. Patterns and guards see this, and can only read.
//! - A [`Rewriter`] applies rules for a [`Pass`], and hands what they build back to that pass.
//!
//! Nothing here knows a stage. A pass says how it works in a [`Policy`], and keeps its own state.

pub mod advice;
mod bits;
mod build;
mod builder;
mod emit;
mod inspect;
pub mod known_bits;
pub mod known_parts;
mod log;
mod matcher;
pub mod natives;
mod refusal;
mod rewriter;
mod site;
mod sweep;
mod value;
mod walk;

pub use bits::{Run, Runs, joins};
pub use build::Build;
pub use builder::{Direction, MirBuilder, Reused};
pub use log::{Event, Failure, Log};
pub use matcher::{NearMiss, describe_condition};
pub use refusal::Refusal;
pub use rewriter::{Applied, Context, Pass, Rewriter};
pub use site::{Policy, Site};
pub use sweep::{drop_erased, remove_dead, resolve_late_uses};
pub use value::{Call, NativeFn, Outcome, Value, declared};
