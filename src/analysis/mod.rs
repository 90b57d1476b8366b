//! Facts about a function's control flow and values.

mod bits;
mod cache;
mod causes;
mod cfg;
mod cycles;
mod divergence;
mod dominators;
mod forest;
mod groups;
mod joins;
mod liveness;
mod report;
mod search;
mod sources;
#[cfg(test)]
mod tests;
mod uniformity;
mod verify;

pub use bits::{Known, low_bits};
pub use cache::CfgCache;
pub use causes::{Cause, Dependence, causes_of_divergence};
pub use cfg::{Cfg, Rank};
pub use cycles::Cycle;
pub use divergence::Divergence;
pub use groups::Groups;
pub use liveness::Liveness;
pub use report::uniformity_report;
pub use sources::is_source_of_divergence;
pub use verify::{VerifyError, verify, verify_ssa};
