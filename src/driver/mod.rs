//! Options, the list of passes, files and threads, remarks and explanations.

pub mod catalog;
pub mod check;
pub mod compile;
pub mod explanation;
pub mod file;
mod input;
mod natives;
pub mod options;
mod own_rules;
mod parallel;
pub mod remark;
mod resource_usage;
pub mod selector;
mod simulation;
mod translate;
pub mod view;
#[cfg(test)]
mod witness;
