//! A function's document. The header is written from the `FunctionInfo`, in the order in which llc writes it, and each
//! key that wavesel does not interpret follows the key that it followed in the input.

use std::collections::BTreeMap;
use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::Printer;
use crate::mir::{
    Argument, FloatMode, Function, LiveIn, Progress, RegInfo, Section, SpecialArgument, StackObject, StackObjectKind,
    TextId, VReg,
};
use crate::tables::{Bank, PhysReg};

/// llc starts values in this column, counted from their key.
const VALUE_COLUMN: usize = 17;

/// The registers that the code or the live-ins name, unless the code says all that there is to say of them.
fn listed_registers(function: &Function, simplify: bool) -> impl Iterator<Item = (VReg, &RegInfo)> {
    (0..).map(VReg).zip(&function.regs).filter(move |(reg, info)| {
        let is_live_in = || function.info.live_ins.iter().any(|live_in| live_in.value == Some(*reg));
        let is_defined = function.def_of(*reg).is_some();
        (is_defined || info.uses > 0 || is_live_in())
            && !(simplify && info.bank == Bank::None && is_defined)
            && info.name == TextId::NONE
    })
}

/// The text as a YAML scalar.
fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
        && !["true", "false", "null"].iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain {
        text.to_owned()
    } else if text.contains(|letter: char| letter.is_ascii_control()) {
        let escaped = |letter: char| match letter {
            '"' | '\\' => format!("\\{letter}"),
            _ if letter.is_ascii_control() => format!("\\x{:02X}", u32::from(letter)),
            _ => letter.to_string(),
        };
        format!("\"{}\"", text.chars().map(escaped).collect::<String>())
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}

/// Writes the keys of one section.
struct Keys<'p, 'a> {
    printer: &'p mut Printer<'a>,
    section: Section,
    /// Whether to leave out a key whose value llc assumes anyway.
    simplify: bool,
}

impl<'a> Keys<'_, 'a> {
    fn value(&mut self, key: &str, value: impl Display) {
        self.printer.key(self.section.indent(), key);
        self.printer.show(format_args!("{value}\n"));
        self.others_after(key);
    }

    fn unless<T: Display + PartialEq>(&mut self, key: &str, value: T, assumed: T) {
        if self.simplify && value == assumed { self.others_after(key) } else { self.value(key, value) }
    }

    fn register(&mut self, key: &str, reg: Option<PhysReg>, placeholder: &str) {
        match reg {
            Some(reg) => self.value(key, format_args!("'{reg}'")),
            None => self.unless(key, placeholder, placeholder),
        }
    }

    /// A key whose value is the lines that `print` writes. `empty` stands for none.
    fn nested(&mut self, key: &str, empty: Option<&str>, print: impl FnOnce(&mut Printer<'a>)) {
        let start = self.printer.out.len();
        self.printer.show(format_args!("{}{key}:\n", self.section.indent()));
        let first_line = self.printer.out.len();
        print(self.printer);
        if self.printer.out.len() == first_line {
            self.printer.out.truncate(start);
            if let Some(empty) = empty {
                return self.unless(key, empty, empty);
            }
        }
        self.others_after(key);
    }

    fn section(&mut self, key: &str, section: Section, print: fn(&mut Keys<'_, 'a>)) {
        let simplify = self.simplify;
        self.nested(key, None, |printer| {
            let mut keys = Keys { printer, section, simplify };
            keys.others_after("");
            print(&mut keys);
        });
    }

    fn others_after(&mut self, key: &str) {
        let function = self.printer.function;
        for others in &function.info.other_keys {
            if others.section == self.section && function.text(others.after) == key {
                self.printer.renumbered(function.text(others.text));
            }
        }
    }

    fn document(&mut self) {
        let function = self.printer.function;
        let (info, simplify) = (&function.info, self.simplify);
        let Progress { legalized, banks_selected, selected, allocated, failed, .. } = function.progress;
        self.value("name", scalar(&function.name));
        self.others_after("");
        self.unless("legalized", legalized, false);
        self.unless("regBankSelected", banks_selected, false);
        self.unless("selected", selected, false);
        self.unless("failedISel", failed, false);
        self.unless("tracksRegLiveness", !info.ignores_liveness, false);
        // Left to itself, llc would conclude these from the code, and then object when a later pass adds a phi.
        if !info.was_read_selected {
            self.value("noPhis", allocated);
            self.value("noVRegs", allocated);
        }
        self.nested("registers", Some("[]"), |printer| printer.registers(simplify));
        self.nested("liveins", Some("[]"), Printer::function_live_ins);
        self.section("frameInfo", Section::Frame, Keys::frame);
        self.nested("fixedStack", Some("[]"), |printer| printer.stack_objects(&info.frame.fixed));
        self.nested("stack", Some("[]"), |printer| printer.stack_objects(&info.frame.objects));
        self.section("machineFunctionInfo", Section::Machine, Keys::machine);
    }

    fn frame(keys: &mut Keys<'_, 'a>) {
        let frame = &keys.printer.function.info.frame;
        keys.unless("isReturnAddressTaken", frame.is_return_address_taken, false);
        keys.unless("stackSize", frame.stack_bytes, 0);
        keys.unless("maxAlignment", frame.align(), 1);
        keys.unless("hasCalls", frame.has_calls, false);
        keys.unless("hasTailCall", frame.has_tail_call, false);
    }

    fn machine(keys: &mut Keys<'_, 'a>) {
        let info = &keys.printer.function.info;
        let simplify = keys.simplify;
        keys.unless("explicitKernArgSize", info.kernarg_bytes, 0);
        keys.unless("maxKernArgAlign", info.kernarg_align.max(1), 1);
        keys.unless("ldsSize", info.lds_bytes, 0);
        keys.unless("gdsSize", info.gds_bytes, 0);
        keys.unless("dynLDSAlign", info.dynamic_lds_align.max(1), 1);
        // This key is never left out, because without the section the reader assumes the convention's defaults.
        keys.value("isEntryFunction", info.is_entry);
        keys.unless("numWaveDispatchSGPRs", info.dispatched_sgprs, 0);
        keys.unless("numWaveDispatchVGPRs", info.dispatched_vgprs, 0);
        keys.register("scratchRSrcReg", info.scratch_descriptor, "'$private_rsrc_reg'");
        keys.register("frameOffsetReg", info.frame_pointer, "'$fp_reg'");
        keys.register("stackPtrOffsetReg", info.stack_pointer, "'$sp_reg'");
        keys.unless("bytesInStackArgArea", info.stack_argument_bytes, 0);
        keys.unless("returnsVoid", !info.returns_value, true);
        keys.nested("argumentInfo", None, Printer::special_arguments);
        keys.unless("psInputAddr", info.pixel_inputs.allocated, 0);
        keys.unless("psInputEnable", info.pixel_inputs.enabled, 0);
        keys.nested("mode", None, |printer| printer.float_mode(info.mode, simplify));
        keys.unless("highBitsOf32BitAddress", info.high_address_bits, 0);
        keys.unless("hasInitWholeWave", info.starts_whole_wave, false);
        keys.unless("numKernargPreloadSGPRs", info.preloaded_kernarg_sgprs, 0);
        keys.unless("isWholeWaveFunction", info.is_whole_wave, false);
    }
}

impl Printer<'_> {
    pub fn document(&mut self, simplify: bool) {
        self.put("---\n");
        Keys { printer: self, section: Section::Document, simplify }.document();
        self.body(simplify);
        self.put("...\n");
    }

    /// Writes all that stands before the key's value.
    fn key(&mut self, indent: &str, key: &str) {
        [indent, key, ":"].into_iter().for_each(|part| self.put(part));
        let padding = VALUE_COLUMN.saturating_sub(key.len() + 1).max(1);
        self.out.resize(self.out.len() + padding, b' ');
    }

    fn registers(&mut self, simplify: bool) {
        for (reg, info) in listed_registers(self.function, simplify) {
            self.put("  - { id: ");
            self.index(reg.0);
            self.put(", class: ");
            self.constraint(info);
            if simplify { self.put(" }\n") } else { self.put(", preferred-register: '', flags: [  ] }\n") }
        }
    }

    fn function_live_ins(&mut self) {
        let function = self.function;
        // llc would take a register with no class and no type for a mistake.
        let is_known = |value: &VReg| {
            function[*value].bank != Bank::None || function.def_of(*value).is_some() || !function.progress.selected
        };
        for LiveIn { reg, value } in &function.info.live_ins {
            self.show(format_args!("  - {{ reg: '{reg}'"));
            if let Some(value) = value.filter(is_known) {
                self.put(", virtual-reg: '");
                self.operand(value.into());
                self.put("'");
            }
            self.put(" }\n");
        }
    }

    fn stack_objects(&mut self, objects: &BTreeMap<u32, StackObject>) {
        let function = self.function;
        for (index, object) in objects {
            self.show(format_args!("  - {{ id: {index}"));
            if object.name != TextId::NONE {
                self.show(format_args!(", name: {}", scalar(function.text(object.name))));
            }
            for (_, word) in StackObjectKind::WORDS.iter().filter(|(kind, _)| *kind == object.kind) {
                self.show(format_args!(", type: {word}, offset: {}", object.offset));
            }
            if object.kind != StackObjectKind::VariableSized {
                self.show(format_args!(", size: {}", object.bytes));
            }
            self.show(format_args!(", alignment: {}", object.align.max(1)));
            self.put(if object.is_immutable { ", isImmutable: true" } else { "" });
            self.put(function.text(object.other_keys));
            self.put(" }\n");
        }
    }

    fn special_arguments(&mut self) {
        for (argument, key) in SpecialArgument::KEYS {
            let Some(Argument { reg, stack_offset, mask }) = self.function.info.arguments.get(argument) else {
                continue;
            };
            self.key("    ", key);
            match reg {
                Some(reg) => self.show(format_args!("{{ reg: '{reg}'")),
                None => self.show(format_args!("{{ offset: {stack_offset}")),
            }
            if mask != u32::MAX {
                self.show(format_args!(", mask: {mask}"));
            }
            self.put(" }\n");
        }
    }

    fn float_mode(&mut self, mode: FloatMode, simplify: bool) {
        let keys = [
            ("ieee", mode.ieee),
            ("dx10-clamp", mode.dx10_clamp),
            ("fp32-input-denormals", mode.f32_denormals[0]),
            ("fp32-output-denormals", mode.f32_denormals[1]),
            ("fp64-fp16-input-denormals", mode.f64_f16_denormals[0]),
            ("fp64-fp16-output-denormals", mode.f64_f16_denormals[1]),
        ];
        for (key, holds) in keys.into_iter().filter(|(_, holds)| !(simplify && *holds)) {
            self.key("    ", key);
            self.put(if holds { "true\n" } else { "false\n" });
        }
    }

    /// Prints the text with each `%bb.N` of the input, as a jump table has them, changed to that block's number now.
    fn renumbered(&mut self, text: &str) {
        let Some((start, rest)) = text.split_once("%bb.") else { return self.put(text) };
        let function = self.function;
        let blocks = function.layout.iter().map(|block| &function[*block]);
        let positions: FxHashMap<u32, u32> = blocks.filter_map(|block| Some((block.number?, block.position))).collect();
        self.put(start);
        for part in rest.split("%bb.") {
            let (digits, rest) = part.split_at(part.bytes().take_while(u8::is_ascii_digit).count());
            match digits.parse().ok().and_then(|number| positions.get(&number)) {
                Some(position) => self.show(format_args!("%bb.{position}{rest}")),
                None => self.show(format_args!("%bb.{part}")),
            }
        }
    }
}
