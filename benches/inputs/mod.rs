//! What the benchmarks run on.

#[path = "../../examples/kernels/mod.rs"]
mod kernels;

use std::collections::BTreeSet;

use wavesel::{Function, Options, Selector};

pub const GPU: &str = "gfx1030";

/// A MIR file with `copies` of each example kernel.
pub fn kernel_file(copies: usize) -> Result<String, wavesel::Error> {
    let selector: Selector = Selector::new(&Options::for_gpu(GPU))?;
    let (mut definitions, mut documents): (String, String) = Default::default();
    // Variables, declarations and attributes, each line once.
    let mut shared: BTreeSet<String> = BTreeSet::new();
    for (number, build) in kernels::ALL.iter().enumerate() {
        let kernel: Function = build(&selector)?;
        let text: String = selector.print(&kernel)?.replace(" #0 ", &format!(" #{number} "));
        let (ir, document) = text.split_once("\n...\n").unwrap_or_default();
        let (before, rest) = ir.split_at(ir.find("  define").unwrap_or(0));
        let (definition, after) = rest.split_once("\n  }\n").unwrap_or_default();
        shared.extend(before.lines().skip(1).chain(after.lines()).map(|line| format!("{line}\n")));
        for name in (0..copies).map(|copy| format!("{}_{copy}", kernel.name())) {
            definitions += &(definition.replacen(kernel.name(), &name, 1) + "\n  }\n");
            documents += &document.replacen(kernel.name(), &name, 1);
        }
    }
    let (triple, shared): (Vec<String>, Vec<String>) = shared.into_iter().partition(|line| line.contains(" triple = "));
    Ok(format!("--- |\n{}{definitions}{}...\n{documents}", triple.concat(), shared.concat()))
}
