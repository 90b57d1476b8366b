//! What the passes for waits and hazards share. Each follows some state of the hardware through allocated code, and
//! inserts instructions where that state demands them.

mod flow;
mod insert;
mod slots;

pub use flow::{Flow, follow};
pub use insert::{Insertion, build_with_operand, rebuild};
pub use slots::{SlotSet, Slots};
