//! The built-in rules as code: the Rust function of each native, and the matchers that `src/generate` writes.

#![allow(clippy::all, irrefutable_let_patterns, non_snake_case, unreachable_code, unused, reason = "generated")]

use crate::engine::{Cx, Matcher, NativeFn, Outcome, Parameter, is_yes};
use crate::mir::Operand;
use crate::primitives::RegFile::*;
use crate::primitives::{PhysReg, Predicate, SubReg, Ty};
use crate::rules::tables::{Arg, ClassId, ConditionId, KindId, Opcode, SettingId, Span};

include!(concat!(env!("OUT_DIR"), "/linked.rs"));
