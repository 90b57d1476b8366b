//! The built-in rules, as `build.rs` compiled them, and a constant for each name in them.

#![allow(dead_code, reason = "most names are used by rules alone")]

use std::borrow::Cow;

use crate::rules::tables::Tables;

include!(concat!(env!("OUT_DIR"), "/sources.rs"));
include!(concat!(env!("OUT_DIR"), "/names.rs"));

#[cfg(static_tables)]
pub fn tables() -> Cow<'static, Tables> {
    Cow::Borrowed(&generated::TABLES)
}

#[cfg(not(static_tables))]
pub fn tables() -> Cow<'static, Tables> {
    let mut bytes: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tables.bin"));
    Cow::Owned(crate::rules::packed::Packed::unpack(&mut bytes).unwrap_or_default())
}

#[cfg(static_tables)]
mod generated {
    use std::borrow::Cow;

    use crate::primitives::{PhysReg, Predicate, RegFile, SubReg, Ty};
    use crate::rules::source::Location;
    use crate::rules::tables::Stage::*;
    use crate::rules::tables::{Arg::*, ConditionTest::*, Measure::*, Role::*, Step::*, TypeTest::*, *};

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}
