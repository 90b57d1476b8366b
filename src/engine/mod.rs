//! Runs the rule tables: finds an instruction's rule, and builds what the rule says.

mod build;
mod cx;
mod explain;
mod inspect;
mod join;
mod matcher;
pub mod natives;
mod runs;
mod slice;
mod value;
mod walk;

pub use cx::{Cx, Event, Failure, Job, Log};
pub use explain::{NearMiss, describe_condition};
pub use runs::{Run, Runs, Source};
pub use value::{NativeFn, Outcome};
