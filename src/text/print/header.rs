//! A function's document: the keys that it was read with, changed only where the function has.

use super::Printer;
use crate::mir::{Argument, FunctionInfo, Progress, TextId, VReg};
use crate::primitives::Bank;
use crate::text::yaml::{Entry, Node, lines};

/// A key, and the text to write after its colon.
type Patch<'k> = (&'k str, String);

/// llc starts values in this column, counted from their key.
const VALUE_COLUMN: usize = 17;

fn value_text(key: &str, value: impl std::fmt::Display) -> String {
    format!("{:width$}{value}\n", "", width = VALUE_COLUMN.saturating_sub(key.len() + 1).max(1))
}

fn patch<'k>(key: &'k str, value: impl std::fmt::Display) -> Patch<'k> {
    (key, value_text(key, value))
}

/// Writes a mapping at `indent`: its entries, with `patches` in place of those of the same key or after them all.
fn write_mapping(out: &mut String, entries: &[Entry<'_>], old_indent: usize, indent: usize, patches: &[Patch<'_>]) {
    let write_patch = |out: &mut String, (key, value): &Patch<'_>| out.extend([&" ".repeat(indent), *key, ":", value]);
    for entry in entries {
        if let Some(patch) = patches.iter().find(|patch| patch.0 == entry.key) {
            write_patch(out, patch);
            continue;
        }
        for (index, line) in lines(entry.text).enumerate().filter(|pair| !pair.1.trim_ascii().is_empty()) {
            let own: usize =
                if index == 0 { 0 } else { line.bytes().take(old_indent).take_while(|byte| *byte == b' ').count() };
            out.extend(std::iter::repeat_n(' ', indent));
            out.extend([line[own..].trim_ascii_end(), "\n"]);
        }
    }
    patches
        .iter()
        .filter(|patch| entries.iter().all(|entry| entry.key != patch.0))
        .for_each(|patch| write_patch(out, patch));
}

/// The text of a nested mapping with patches.
fn patched(node: Option<Node<'_>>, indent: usize, patches: &[Patch<'_>]) -> String {
    let (node, mut text): (Node<'_>, String) = (node.unwrap_or_default(), "\n".to_owned());
    write_mapping(&mut text, &node.entries().unwrap_or_default(), node.column(), indent, patches);
    text
}

fn find<'a>(entries: &[Entry<'a>], key: &str) -> Option<Node<'a>> {
    entries.iter().find(|entry| entry.key == key).map(|entry| entry.value)
}

fn argument_text(argument: &Argument) -> String {
    let place: String =
        argument.reg.map_or_else(|| format!("offset: {}", argument.stack_offset), |reg| format!("reg: '{reg}'"));
    if argument.mask == u32::MAX { format!("{{ {place} }}") } else { format!("{{ {place}, mask: {} }}", argument.mask) }
}

/// The keys of `machineFunctionInfo` that differ from `before`; all that matter if `is_new`.
fn info_patches<'k>(
    info: &'k FunctionInfo,
    before: &FunctionInfo,
    entries: &[Entry<'_>],
    is_new: bool,
) -> Vec<Patch<'k>> {
    let numbers = |info: &FunctionInfo| -> [u32; 5] {
        [info.kernarg_bytes, info.lds_bytes, info.gds_bytes, info.dynamic_lds_align, info.preloaded_kernarg_sgprs]
    };
    let keys: [&str; 5] = ["explicitKernArgSize", "ldsSize", "gdsSize", "dynLDSAlign", "numKernargPreloadSGPRs"];
    let changed = keys.into_iter().zip(numbers(info)).zip(numbers(before)).filter(|((_, new), old)| new != old);
    let mut patches: Vec<Patch<'k>> = changed.map(|((key, new), _)| patch(key, new)).collect();
    patches.extend(info.function_facts.iter().map(|key| patch(key, true)));
    let is_changed =
        |(name, argument): &(&String, &Argument)| -> bool { before.arguments.get(*name) != Some(argument) };
    let arguments: Vec<Patch<'_>> =
        info.arguments.iter().filter(is_changed).map(|(name, place)| patch(name, argument_text(place))).collect();
    if !arguments.is_empty() {
        patches.push(("argumentInfo", patched(find(entries, "argumentInfo"), 4, &arguments)));
    }
    if let Some(descriptor) = info.scratch_descriptor.filter(|_| !is_new && before.scratch_descriptor.is_none()) {
        patches.push(patch("scratchRSrcReg", format_args!("'{descriptor}'")));
    }
    // Adding the key makes llc forget what it took from the IR, so that has to be said too.
    if is_new && !patches.is_empty() {
        let registers = [
            ("scratchRSrcReg", info.scratch_descriptor),
            ("frameOffsetReg", info.frame_pointer),
            ("stackPtrOffsetReg", info.stack_pointer),
        ];
        patches.extend(registers.into_iter().filter_map(|(key, reg)| Some(patch(key, format_args!("'{}'", reg?)))));
        let mode: [Patch<'_>; 6] = [
            patch("ieee", info.mode.ieee),
            patch("dx10-clamp", info.mode.dx10_clamp),
            patch("fp32-input-denormals", info.mode.f32_denormals[0]),
            patch("fp32-output-denormals", info.mode.f32_denormals[1]),
            patch("fp64-fp16-input-denormals", info.mode.f64_f16_denormals[0]),
            patch("fp64-fp16-output-denormals", info.mode.f64_f16_denormals[1]),
        ];
        patches.extend([patch("isEntryFunction", info.is_entry), ("mode", patched(None, 4, &mode))]);
    }
    patches
}

impl Printer<'_> {
    /// As `document`, from the text of a document that has been read before.
    pub fn document_with(&mut self, text: &str, before: &FunctionInfo, simplify: bool) {
        self.document(&Node::new(text).entries().unwrap_or_default(), before, simplify);
    }

    /// Prints the function. `keys` and `before` are its header as it was read.
    pub fn document(&mut self, keys: &[Entry<'_>], before: &FunctionInfo, simplify: bool) {
        let info: &FunctionInfo = &self.function.info;
        let Progress { legalized, banks_selected, selected, failed } = self.function.progress;
        let progress = [
            ("legalized", legalized),
            ("regBankSelected", banks_selected),
            ("selected", selected),
            ("failedISel", failed),
        ];
        let mut patches: Vec<Patch<'_>> = Vec::new();
        if keys.is_empty() {
            patches.extend([
                patch("name", format_args!("'{}'", self.function.name.replace('\'', "''"))),
                patch("tracksRegLiveness", true),
            ]);
        }
        patches.extend(
            progress
                .into_iter()
                .filter(|(key, holds)| *holds || find(keys, key).is_some())
                .map(|(key, holds)| patch(key, holds)),
        );
        // These are derived from the code, and selection may add phis or registers.
        patches.extend(
            ["noPhis", "noVRegs"]
                .into_iter()
                .filter(|key| legalized && find(keys, key).is_some())
                .map(|key| patch(key, false)),
        );
        patches.push(("registers", self.listing(|printer| printer.registers(simplify))));
        patches.push(("liveins", self.listing(|printer| printer.function_live_ins())));
        patches.retain(|(key, value)| !value.ends_with("[]\n") || find(keys, key).is_some());
        if !info.frame_facts.is_empty() {
            let facts: Vec<Patch<'_>> = info.frame_facts.iter().map(|key| patch(key, true)).collect();
            patches.push(("frameInfo", patched(find(keys, "frameInfo"), 2, &facts)));
        }
        let node: Option<Node<'_>> = find(keys, "machineFunctionInfo");
        let changes: Vec<Patch<'_>> =
            info_patches(info, before, &node.and_then(|node| node.entries().ok()).unwrap_or_default(), node.is_none());
        if !changes.is_empty() {
            patches.push(("machineFunctionInfo", patched(node, 2, &changes)));
        }
        patches.extend(find(keys, "jumpTable").map(|table| ("jumpTable", self.renumbered(table.text))));
        let header: Vec<Entry<'_>> = keys.iter().filter(|entry| entry.key != "body").copied().collect();
        let old_indent: usize =
            keys.first().map_or(0, |first| first.value.start_column() - first.text.find(':').unwrap_or(0) - 1);
        self.put("---\n");
        write_mapping(self.out, &header, old_indent, 0, &patches);
        self.body(simplify);
        self.put("...\n");
    }

    fn listing(&self, items: impl FnOnce(&mut Printer<'_>)) -> String {
        let mut text: String = "\n".to_owned();
        items(&mut Printer::new(self.function, self.tables, &mut text));
        if text.len() > 1 { text } else { " []\n".to_owned() }
    }

    /// The registers that the code or the live-ins name.
    fn registers(&mut self, simplify: bool) {
        for reg in (0..self.function.regs.len() as u32).map(VReg) {
            let is_live_in = || self.function.info.live_ins.iter().any(|live_in| live_in.1 == Some(reg));
            let is_named: bool = self.function.def_of(reg).is_some() || self.function[reg].uses > 0 || is_live_in();
            let says_nothing: bool =
                simplify && self.function[reg].bank == Bank::None && self.function.def_of(reg).is_some();
            if is_named && !says_nothing && self.function[reg].name == TextId::NONE {
                self.put("  - { id: ");
                self.number(reg.0);
                self.put(", class: ");
                self.constraint(reg);
                self.put(if simplify { " }\n" } else { ", preferred-register: '', flags: [  ] }\n" });
            }
        }
    }

    fn function_live_ins(&mut self) {
        for (phys, reg) in &self.function.info.live_ins {
            self.show(format_args!("  - {{ reg: '{phys}'"));
            // llc would take a register with no class and no type for a mistake.
            if let Some(reg) = reg.filter(|reg| {
                self.function[*reg].bank != Bank::None
                    || self.function.def_of(*reg).is_some()
                    || !self.function.progress.selected
            }) {
                self.put(", virtual-reg: '");
                self.operand(reg.into());
                self.put("'");
            }
            self.put(" }\n");
        }
    }

    /// The text with each `%bb.N` of the input changed to that block's number now.
    fn renumbered(&self, text: &str) -> String {
        let mut parts: std::str::Split<'_, &str> = text.split("%bb.");
        let first: String = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |out, part| {
            let (digits, rest): (&str, &str) = part.split_at(part.bytes().take_while(u8::is_ascii_digit).count());
            let position: Option<usize> =
                self.function.layout.iter().position(|block| self.function[*block].number == digits.parse().ok());
            format!("{out}%bb.{}{rest}", position.map_or_else(|| digits.to_owned(), |position| position.to_string()))
        })
    }
}
