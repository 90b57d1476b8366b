//! Runs the rule tables: finds an instruction's rule, and builds what the rule says.

mod apply;
mod build;
mod cx;
mod explain;
mod inspect;
mod interpret;
mod join;
pub mod natives;
mod runs;
mod slice;
mod steps;
mod value;
mod walk;

pub use apply::{Applied, Matcher};
pub use cx::{Cx, Event, Failure, Linked, Log};
pub use explain::{NearMiss, describe_condition};
pub use runs::{Run, Runs, Source};
pub use value::{NativeFn, Outcome, Parameter, is_yes};
