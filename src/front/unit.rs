//! A module with its functions, for the passes that need all of them.

use std::sync::Arc;

use crate::engine::Refusal;
use crate::mir::Function;
use crate::mir::module::Module;
use crate::target::Subtarget;

pub struct Unit<'a> {
    pub module: Module,
    /// Those that have not been refused, in the module's order.
    pub functions: Vec<Function>,
    pub targets: Vec<Arc<Subtarget<'a>>>,
}

impl<'a> Unit<'a> {
    pub fn target(&self, index: usize) -> Arc<Subtarget<'a>> {
        self.targets[index].clone()
    }

    pub fn refuse(&mut self, index: usize, refusal: Refusal) {
        refusal.record(&mut self.functions[index], self.targets[index].tables);
    }

    /// Takes the other functions out of the module.
    pub fn retain(&mut self, is_kept: &[bool]) {
        let dropped = self.functions.iter().zip(is_kept).filter(|(_, is_kept)| !**is_kept);
        let symbols: rustc_hash::FxHashSet<&str> = dropped.map(|(function, _)| function.info.symbol.as_str()).collect();
        self.module.globals.retain(|symbol, _| !symbols.contains(symbol.as_str()));
        let (mut for_functions, mut for_targets) = (is_kept.iter(), is_kept.iter());
        self.functions.retain(|_| for_functions.next() == Some(&true));
        self.targets.retain(|_| for_targets.next() == Some(&true));
    }
}
