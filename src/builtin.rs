//! The built-in rules, as `build.rs` compiled them, and a constant for each name in them.

#![allow(dead_code, reason = "most names are used by rules alone")]

pub use generated::TABLES;

include!(concat!(env!("OUT_DIR"), "/sources.rs"));
include!(concat!(env!("OUT_DIR"), "/names.rs"));

#[allow(clippy::all, reason = "generated")]
mod generated {
    use std::borrow::Cow;

    use crate::primitives::RegFile::*;
    use crate::primitives::{PhysReg, Predicate, SubReg, Ty};
    use crate::rules::source::Location;
    use crate::rules::tables::Stage::*;
    use crate::rules::tables::{Arg::*, ConditionTest::*, Measure::*, Role::*, Step::*, TypeTest::*, *};

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}
