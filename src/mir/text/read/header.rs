//! The keys of a function's document, apart from its body.
//!
//! What wavesel interprets becomes part of the `FunctionInfo`. Any other key is kept as text, for the printer.

use std::borrow::Cow;
use std::fmt::Write;

use super::body::Reader;
use super::registers::physical;
use crate::mir::text::yaml::{Entry, Node, ParseResult, lines, parse_error};
use crate::mir::{
    Argument, FloatMode, FunctionInfo, LiveIn, OtherKeys, Section, SpecialArgument, StackObject, StackObjectKind, VReg,
};
use crate::tables::{PhysReg, RegFile};

/// The keys that llc has besides those that are read here. Any other is a misspelling, which would lose a fact.
#[rustfmt::skip]
const OTHER_FRAME_KEYS: [&str; 16] = [
    "isFrameAddressTaken", "hasStackMap", "hasPatchPoint", "offsetAdjustment", "adjustsStack",
    "stackProtector", "functionContext", "maxCallFrameSize", "cvBytesOfCalleeSavedRegisters", "hasOpaqueSPAdjustment",
    "hasVAStart", "hasMustTailInVarArgFunc", "isCalleeSavedInfoValid", "localFrameSize", "savePoint", "restorePoint",
];
#[rustfmt::skip]
const OTHER_MACHINE_KEYS: [&str; 16] = [
    "isChainFunction", "noSignedZerosFPMath", "memoryBound", "waveLimiter", "hasSpilledSGPRs", "hasSpilledVGPRs",
    "maxMemoryClusterDWords", "occupancy", "spillPhysVGPRs", "wwmReservedRegs", "scavengeFI", "vgprForAGPRCopy",
    "sgprForEXECCopy", "longBranchReservedReg", "dynamicVGPRBlockSize", "scratchReservedForDynamicVGPRs",
];
#[rustfmt::skip]
const OTHER_OBJECT_KEYS: [&str; 8] = [
    "stack-id", "isAliased", "callee-saved-register", "callee-saved-restored", "local-offset", "debug-info-variable",
    "debug-info-expression", "debug-info-location",
];

/// Says that the key has not been interpreted, if it is one of `others`.
fn check_other<'a>(key: &'a str, others: &[&str]) -> ParseResult<'a, bool> {
    if others.contains(&key) { Ok(false) } else { parse_error(key, format!("there is no key `{key}` here")) }
}

fn flag(node: Node<'_>) -> ParseResult<'_, bool> {
    node.parse("`true` or `false`")
}

/// A number as llc reads it: in the radix that `0x`, `0b`, `0o` or a leading zero gives, or else decimal.
fn number<T: TryFrom<i128>>(node: Node<'_>) -> ParseResult<'_, T> {
    let text = node.scalar();
    let (sign, unsigned) = text.strip_prefix('-').map_or((1, &*text), |rest| (-1, rest));
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', b'o', ..] => (8, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    match u64::from_str_radix(digits, radix).map(|value| T::try_from(sign * i128::from(value))) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(_)) => parse_error(node.trimmed().text, "this number is out of range"),
        Err(_) => parse_error(node.trimmed().text, "expected a number"),
    }
}

/// 0 asks for none.
fn alignment<T: TryFrom<i128>>(node: Node<'_>) -> ParseResult<'_, T> {
    match number::<u64>(node)?.count_ones() {
        0 | 1 => number(node),
        _ => parse_error(node.trimmed().text, "an alignment is a power of two"),
    }
}

fn physical_in(node: Node<'_>) -> ParseResult<'_, PhysReg> {
    physical(node.scalar().trim_start_matches('$'), node.trimmed().text)
}

/// `None` for the placeholder that stands until frame lowering chooses the register.
fn chosen_sgpr(node: Node<'_>) -> ParseResult<'_, Option<PhysReg>> {
    Ok(Some(physical_in(node)?).filter(|reg| reg.file == RegFile::Sgpr))
}

/// Appends the entry's lines, moved to the indentation of its section.
fn append_entry(text: &mut String, entry: &Entry<'_>, section: Section) {
    let old_indent = entry.value.start_column() - entry.text.find(':').unwrap_or(0) - 1;
    for (index, line) in lines(entry.text).map(str::trim_ascii_end).enumerate().filter(|(_, line)| !line.is_empty()) {
        let margin =
            if index == 0 { 0 } else { line.bytes().take(old_indent).take_while(|byte| *byte == b' ').count() };
        text.extend([section.indent(), &line[margin..], "\n"]);
    }
}

impl<'a> Reader<'a, '_> {
    pub fn header(&mut self, keys: &[Entry<'a>]) -> ParseResult<'a, ()> {
        self.function.info.assume_defaults(self.tables);
        self.function.info.ignores_liveness = true;
        if let Some(entry) = keys.iter().find(|entry| entry.key == "selected") {
            self.function.info.was_read_selected = flag(entry.value)?;
        }
        self.section(Section::Document, keys, Self::document_key)
    }

    /// Gives each entry to `interpret`, and keeps those that it does not know.
    fn section(
        &mut self,
        section: Section,
        entries: &[Entry<'a>],
        interpret: fn(&mut Self, &'a str, Node<'a>) -> ParseResult<'a, bool>,
    ) -> ParseResult<'a, ()> {
        let mut previous = "";
        let mut text = String::new();
        for (index, entry) in entries.iter().enumerate() {
            // The document's own keys have been checked.
            if section != Section::Document && entries[..index].iter().any(|earlier| earlier.key == entry.key) {
                return parse_error(entry.text, format!("`{}` is given twice", entry.key));
            }
            if !interpret(self, entry.key, entry.value)? {
                append_entry(&mut text, entry, section);
            } else if !matches!(entry.key, "body" | "noPhis" | "noVRegs") {
                self.keep(section, previous, &mut text);
                previous = entry.key;
            }
        }
        self.keep(section, previous, &mut text);
        Ok(())
    }

    fn keep(&mut self, section: Section, previous: &str, text: &mut String) {
        if !text.is_empty() {
            let keys =
                OtherKeys { section, after: self.function.add_text(previous), text: self.function.add_text(text) };
            self.function.info.other_keys.push(keys);
            text.clear();
        }
    }

    fn document_key(&mut self, key: &'a str, value: Node<'a>) -> ParseResult<'a, bool> {
        match key {
            "name" | "body" => {}
            "legalized" => self.function.progress.legalized = flag(value)?,
            "regBankSelected" => self.function.progress.banks_selected = flag(value)?,
            "selected" => self.function.progress.selected = flag(value)?,
            "failedISel" => self.function.progress.failed = flag(value)?,
            "tracksRegLiveness" => self.function.info.ignores_liveness = !flag(value)?,
            "noPhis" | "noVRegs" if !self.function.info.was_read_selected => {}
            "registers" => value.items()?.into_iter().try_for_each(|item| self.declared_register(item))?,
            "liveins" => value.items()?.into_iter().try_for_each(|item| self.live_in(item))?,
            "stack" => value.items()?.into_iter().try_for_each(|item| self.stack_object(item, false))?,
            "fixedStack" => value.items()?.into_iter().try_for_each(|item| self.stack_object(item, true))?,
            "frameInfo" => self.section(Section::Frame, &value.entries()?, Self::frame_key)?,
            "machineFunctionInfo" => {
                // Once this key is there, what it leaves out has YAML's defaults and not the calling convention's.
                let info = &mut self.function.info;
                info.is_entry = false;
                (info.scratch_descriptor, info.stack_pointer, info.frame_pointer) = (None, None, None);
                self.section(Section::Machine, &value.entries()?, Self::machine_key)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn frame_key(&mut self, key: &'a str, value: Node<'a>) -> ParseResult<'a, bool> {
        let frame = &mut self.function.info.frame;
        match key {
            "isReturnAddressTaken" => frame.is_return_address_taken = flag(value)?,
            "stackSize" => frame.stack_bytes = number(value)?,
            "maxAlignment" => frame.least_align = alignment(value)?,
            "hasCalls" => frame.has_calls = flag(value)?,
            "hasTailCall" => frame.has_tail_call = flag(value)?,
            _ => return check_other(key, &OTHER_FRAME_KEYS),
        }
        Ok(true)
    }

    fn machine_key(&mut self, key: &'a str, value: Node<'a>) -> ParseResult<'a, bool> {
        let info = &mut self.function.info;
        match key {
            "explicitKernArgSize" => info.kernarg_bytes = number(value)?,
            "maxKernArgAlign" => info.kernarg_align = alignment(value)?,
            "ldsSize" => info.lds_bytes = number(value)?,
            "gdsSize" => info.gds_bytes = number(value)?,
            "dynLDSAlign" => info.dynamic_lds_align = alignment(value)?,
            "isEntryFunction" => info.is_entry = flag(value)?,
            "numWaveDispatchSGPRs" => info.dispatched_sgprs = number(value)?,
            "numWaveDispatchVGPRs" => info.dispatched_vgprs = number(value)?,
            "scratchRSrcReg" => info.scratch_descriptor = chosen_sgpr(value)?,
            "frameOffsetReg" => info.frame_pointer = chosen_sgpr(value)?,
            "stackPtrOffsetReg" => info.stack_pointer = chosen_sgpr(value)?,
            "bytesInStackArgArea" => info.stack_argument_bytes = number(value)?,
            "returnsVoid" => info.returns_value = !flag(value)?,
            "argumentInfo" => special_arguments(value, info)?,
            "psInputAddr" => info.pixel_inputs.allocated = number(value)?,
            "psInputEnable" => info.pixel_inputs.enabled = number(value)?,
            "mode" => float_mode(value, &mut info.mode)?,
            "highBitsOf32BitAddress" => info.high_address_bits = number(value)?,
            "hasInitWholeWave" => info.starts_whole_wave = flag(value)?,
            "numKernargPreloadSGPRs" => info.preloaded_kernarg_sgprs = number(value)?,
            "isWholeWaveFunction" => info.is_whole_wave = flag(value)?,
            _ => return check_other(key, &OTHER_MACHINE_KEYS),
        }
        Ok(true)
    }

    fn register_in(&mut self, node: Node<'a>) -> ParseResult<'a, Option<VReg>> {
        match node.scalar() {
            Cow::Borrowed("") => Ok(None),
            Cow::Borrowed(name) => Ok(Some(self.virtual_register(name.trim_start_matches('%')))),
            Cow::Owned(_) => parse_error(node.text, "expected a register"),
        }
    }

    fn declared_register(&mut self, item: Node<'a>) -> ParseResult<'a, ()> {
        // Most lines of a large file's header say nothing.
        let is_blank = |rest: &str| {
            rest.as_bytes()[rest.bytes().take_while(u8::is_ascii_digit).count()..].starts_with(b", class: _,")
        };
        if item.text.strip_prefix(" { id: ").is_some_and(is_blank) {
            return Ok(());
        }
        let fields = item.known_entries(&["id", "class", "preferred-register", "flags"])?;
        let find = |key: &str| fields.iter().find(|field| field.key == key).map(|field| field.value);
        match (find("id").map(|id| self.register_in(id)).transpose()?.flatten(), find("class")) {
            (Some(reg), Some(class)) => self.constrain(reg, &class.scalar(), class.trimmed().text),
            _ => parse_error(item.trimmed().text, "a register needs an `id` and a `class`"),
        }
    }

    fn live_in(&mut self, item: Node<'a>) -> ParseResult<'a, ()> {
        let mut live_in = LiveIn { reg: PhysReg::NONE, value: None };
        for Entry { key, value, .. } in item.known_entries(&["reg", "virtual-reg"])? {
            match key {
                "reg" => live_in.reg = physical_in(value)?,
                _ => live_in.value = self.register_in(value)?,
            }
        }
        self.function.info.live_ins.push(live_in);
        Ok(())
    }

    fn stack_object(&mut self, item: Node<'a>, is_fixed: bool) -> ParseResult<'a, ()> {
        let mut index = 0;
        let mut object = StackObject::new(0, 1);
        let mut others = String::new();
        for Entry { key, value, .. } in item.entries()? {
            match key {
                "id" => index = number(value)?,
                "name" => object.name = self.function.add_text(&value.scalar()),
                "type" => object.kind = stack_object_kind(value)?,
                "offset" => object.offset = number(value)?,
                "size" => object.bytes = number(value)?,
                "alignment" => object.align = alignment::<u64>(value)?.max(1),
                "isImmutable" => object.is_immutable = flag(value)?,
                _ => {
                    check_other(key, &OTHER_OBJECT_KEYS)?;
                    let quote = if value.trimmed().text.starts_with(['\'', '"']) { "'" } else { "" };
                    _ = write!(others, ", {key}: {quote}{}{quote}", value.scalar().replace('\'', "''"));
                }
            }
        }
        object.other_keys = self.function.add_text(&others);
        let frame = &mut self.function.info.frame;
        match if is_fixed { frame.fixed.insert(index, object) } else { frame.objects.insert(index, object) } {
            Some(_) => parse_error(item.trimmed().text, format!("there are two stack objects with the id {index}")),
            None => Ok(()),
        }
    }
}

fn stack_object_kind(node: Node<'_>) -> ParseResult<'_, StackObjectKind> {
    match StackObjectKind::WORDS.iter().find(|(_, word)| *word == node.scalar()) {
        Some((kind, _)) => Ok(*kind),
        None => parse_error(node.trimmed().text, "expected `default`, `spill-slot` or `variable-sized`"),
    }
}

fn special_arguments<'a>(node: Node<'a>, info: &mut FunctionInfo) -> ParseResult<'a, ()> {
    for Entry { key, value, .. } in node.entries()? {
        match SpecialArgument::KEYS.iter().find(|(_, known)| *known == key) {
            Some((name, _)) => info.arguments.insert(*name, argument(value)?),
            None => return parse_error(key, format!("there is no argument `{key}`")),
        }
    }
    Ok(())
}

fn argument(node: Node<'_>) -> ParseResult<'_, Argument> {
    let mut argument = Argument { reg: None, stack_offset: 0, mask: u32::MAX };
    for Entry { key, value, .. } in node.entries()? {
        match key {
            "reg" => argument.reg = Some(physical_in(value)?),
            "offset" => argument.stack_offset = number(value)?,
            "mask" => argument.mask = number(value)?,
            _ => return parse_error(key, "expected `reg`, `offset` or `mask`"),
        }
    }
    Ok(argument)
}

fn float_mode<'a>(node: Node<'a>, mode: &mut FloatMode) -> ParseResult<'a, ()> {
    for Entry { key, value, .. } in node.entries()? {
        *match key {
            "ieee" => &mut mode.ieee,
            "dx10-clamp" => &mut mode.dx10_clamp,
            "fp32-input-denormals" => &mut mode.f32_denormals[0],
            "fp32-output-denormals" => &mut mode.f32_denormals[1],
            "fp64-fp16-input-denormals" => &mut mode.f64_f16_denormals[0],
            "fp64-fp16-output-denormals" => &mut mode.f64_f16_denormals[1],
            _ => return parse_error(key, format!("there is no mode `{key}`")),
        } = flag(value)?;
    }
    Ok(())
}
