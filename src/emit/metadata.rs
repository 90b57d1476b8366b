//! The note from which a runtime learns each kernel's arguments and needs.
//!
//! One tree is written as MessagePack for an object and as YAML for assembly, so the two cannot differ.

use std::fmt::Write;

use super::kernel::{ArgumentInfo, Kernel, argument_note, pointer_space};
use crate::mir::FunctionInfo;
use crate::mir::module::{Datum, Module, Parameter, ParameterFlags};
use crate::tables::builtin::{condition, constant, setting};

/// That of the metadata's format in code objects 5 and 6.
const VERSION: [u64; 2] = [1, 2];

#[derive(Debug)]
pub enum Node {
    Bool(bool),
    Number(u64),
    Text(String),
    List(Vec<Node>),
    /// In the order of the keys, as LLVM has them.
    Map(Vec<(&'static str, Node)>),
}

#[derive(Default)]
struct Entries(Vec<(&'static str, Node)>);

impl Entries {
    fn number(&mut self, key: &'static str, value: impl Into<u64>) {
        self.0.push((key, Node::Number(value.into())));
    }

    /// An empty text is left out.
    fn text(&mut self, key: &'static str, text: &str) {
        self.0.extend((!text.is_empty()).then(|| (key, Node::Text(text.to_owned()))));
    }

    fn add(&mut self, key: &'static str, node: Option<Node>) {
        self.0.extend(node.map(|node| (key, node)));
    }

    fn into_map(mut self) -> Node {
        self.0.sort_unstable_by_key(|(key, _)| *key);
        Node::Map(self.0)
    }
}

fn numbers(tuple: &[Datum]) -> Option<Node> {
    let number = |datum: &Datum| match datum {
        Datum::Integer { value, .. } => Some(Node::Number(u64::from(*value as u32))),
        Datum::String(_) => None,
    };
    tuple.iter().map(number).collect::<Option<_>>().map(Node::List)
}

fn space_name(space: i64) -> &'static str {
    match space {
        constant::FLAT_SPACE => "generic",
        constant::GLOBAL_SPACE => "global",
        constant::REGION_SPACE => "region",
        constant::LOCAL_SPACE => "local",
        constant::CONSTANT_SPACE => "constant",
        constant::PRIVATE_SPACE => "private",
        _ => "",
    }
}

/// What is known of one of the kernel's own arguments besides its place.
fn add_qualifiers(entries: &mut Entries, info: &FunctionInfo, index: usize, parameter: &Parameter, kind: &str) {
    entries.text(".type_name", &argument_note(info, "kernel_arg_type", index));
    let access = argument_note(info, "kernel_arg_access_qual", index);
    if ["read_only", "write_only", "read_write"].contains(&access.as_str()) {
        entries.text(".access", &access);
    }
    let qualifiers = argument_note(info, "kernel_arg_type_qual", index);
    for key in [".is_const", ".is_restrict", ".is_volatile", ".is_pipe"] {
        let is_stated = qualifiers.split(' ').any(|word| key.strip_prefix(".is_") == Some(word));
        entries.add(key, is_stated.then_some(Node::Bool(true)));
    }
    let Some(space) = pointer_space(parameter) else { return };
    if ["global_buffer", "dynamic_shared_pointer"].contains(&kind) {
        entries.text(".address_space", space_name(space));
    }
    if space == constant::LOCAL_SPACE {
        entries.number(".pointee_align", parameter.align.unwrap_or(1));
    }
    if parameter.flags.contains(ParameterFlags::NO_ALIAS) {
        if parameter.flags.intersects(ParameterFlags::READ_ONLY | ParameterFlags::READ_NONE) {
            entries.text(".actual_access", "read_only");
        } else if parameter.flags.contains(ParameterFlags::WRITE_ONLY) {
            entries.text(".actual_access", "write_only");
        }
    }
}

fn argument_node(info: &FunctionInfo, index: usize, argument: &ArgumentInfo) -> Node {
    let mut entries = Entries::default();
    entries.text(".name", &argument.name);
    entries.number(".offset", argument.offset);
    entries.number(".size", argument.bytes);
    entries.text(".value_kind", &argument.kind);
    if let Some(parameter) = info.signature.parameters.get(index) {
        add_qualifiers(&mut entries, info, index, parameter, &argument.kind);
    }
    entries.into_map()
}

/// What the source program has stated of the kernel.
fn add_attributes(entries: &mut Entries, info: &FunctionInfo) {
    let opencl = info.module.named_metadata.get("opencl.ocl.version");
    if let Some(version) = opencl.and_then(|versions| numbers(versions.first()?.get(..2)?)) {
        entries.text(".language", "OpenCL C");
        entries.add(".language_version", Some(version));
    }
    let required = info.group_size.map(|size| Node::List(size.map(|extent| Node::Number(extent.into())).into()));
    entries.add(".reqd_workgroup_size", required);
    let declaration = info.module.global(&info.symbol).and_then(|global| global.declaration());
    let hint = declaration.and_then(|declaration| declaration.metadata.get("work_group_size_hint"));
    entries.add(".workgroup_size_hint", hint.filter(|hint| hint.len() == 3).and_then(|hint| numbers(hint)));
    for (axis, key) in
        [".max_num_workgroups_x", ".max_num_workgroups_y", ".max_num_workgroups_z"].into_iter().enumerate()
    {
        let most =
            info.attributes.number("amdgpu-max-num-workgroups", axis).filter(|most| ![0, u32::MAX].contains(most));
        entries.add(key, most.map(|most| Node::Number(most.into())));
    }
    if info.attributes.switch("uniform-work-group-size") == Some(true) {
        entries.number(".uniform_work_group_size", 1_u32);
    }
    if info.attributes.get("device-init").is_some() {
        entries.text(".kind", "init");
    } else if info.attributes.get("device-fini").is_some() {
        entries.text(".kind", "fini");
    }
}

fn kernel_node(Kernel { facts, member, total_vgprs, .. }: &Kernel<'_>) -> Node {
    let (info, target) = (member.info, member.target);
    let mut entries = Entries::default();
    let arguments = facts.arguments.iter().enumerate().map(|(index, argument)| argument_node(info, index, argument));
    entries.add(".args", Some(Node::List(arguments.collect())));
    entries.text(".name", &facts.name);
    entries.text(".symbol", &format!("{}.kd", facts.name));
    entries.number(".kernarg_segment_size", facts.kernarg_bytes);
    entries.number(".kernarg_segment_align", facts.kernarg_align);
    entries.number(".group_segment_fixed_size", facts.lds_bytes);
    entries.number(".private_segment_fixed_size", facts.scratch_bytes);
    entries.add(".uses_dynamic_stack", Some(Node::Bool(facts.has_dynamic_stack)));
    entries.number(".wavefront_size", facts.wave_size);
    entries.number(".max_flat_workgroup_size", facts.max_group_size);
    entries.number(".sgpr_count", facts.sgprs);
    entries.number(".vgpr_count", *total_vgprs);
    entries.number(".sgpr_spill_count", facts.spilled_sgprs);
    entries.number(".vgpr_spill_count", facts.spilled_vgprs);
    if target.setting(setting::AGPR_COUNT) > 0 {
        entries.number(".agpr_count", facts.agprs);
    }
    if target.has(condition::HAS_WGP_CHOICE) {
        entries.number(".workgroup_processor_mode", target.has(condition::WGP_MODE));
    }
    add_attributes(&mut entries, info);
    entries.into_map()
}

pub fn document(module: &Module, target_id: &str, kernels: &[Kernel<'_>]) -> Node {
    let mut entries = Entries::default();
    entries.add("amdhsa.version", Some(Node::List(VERSION.map(Node::Number).into())));
    entries.text("amdhsa.target", target_id);
    entries.add("amdhsa.kernels", Some(Node::List(kernels.iter().map(kernel_node).collect())));
    let format = |tuple: &Vec<Datum>| match tuple.first()? {
        Datum::String(bytes) => Some(Node::Text(String::from_utf8_lossy(bytes).into_owned())),
        Datum::Integer { .. } => None,
    };
    let formats = module.named_metadata.get("llvm.printf.fmts");
    entries.add("amdhsa.printf", formats.map(|formats| Node::List(formats.iter().filter_map(format).collect())));
    entries.into_map()
}

/// Whether both YAML and the assembler take the text, as it stands, for a string.
fn is_plain(text: &str) -> bool {
    const VALUES: [&str; 12] = ["true", "false", "y", "n", "yes", "no", "on", "off", "null", "inf", "infinity", "nan"];
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
        && !VALUES.iter().any(|value| value.eq_ignore_ascii_case(text))
}

fn write_yaml_text(text: &str, out: &mut String) {
    if is_plain(text) {
        return out.push_str(text);
    }
    out.push_str("!str \"");
    for letter in text.chars() {
        match letter {
            ' '..='~' if !matches!(letter, '"' | '\\') => out.push(letter),
            _ => _ = write!(out, "\\U{:08x}", u32::from(letter)),
        }
    }
    out.push('"');
}

impl Node {
    pub fn to_msgpack(&self) -> Vec<u8> {
        let mut out = rmp::encode::ByteBuf::with_capacity(1024);
        self.write_msgpack(&mut out);
        out.into_vec()
    }

    /// Writing to memory cannot fail.
    fn write_msgpack(&self, out: &mut rmp::encode::ByteBuf) {
        match self {
            Node::Bool(value) => _ = rmp::encode::write_bool(out, *value),
            Node::Number(value) => _ = rmp::encode::write_uint(out, *value),
            Node::Text(text) => _ = rmp::encode::write_str(out, text),
            Node::List(items) => {
                _ = rmp::encode::write_array_len(out, items.len() as u32);
                items.iter().for_each(|item| item.write_msgpack(out));
            }
            Node::Map(entries) => {
                _ = rmp::encode::write_map_len(out, entries.len() as u32);
                for (key, value) in entries {
                    _ = rmp::encode::write_str(out, key);
                    value.write_msgpack(out);
                }
            }
        }
    }

    /// Continues the current line, and ends it. Further lines start at column `indent`.
    pub fn write_yaml(&self, indent: usize, out: &mut String) {
        let start_line =
            |out: &mut String, position: usize| out.extend(std::iter::repeat_n(' ', indent * position.min(1)));
        match self {
            Node::Bool(value) => _ = writeln!(out, "{value}"),
            Node::Number(value) => _ = writeln!(out, "{value}"),
            Node::Text(text) => {
                write_yaml_text(text, out);
                out.push('\n');
            }
            Node::List(items) if items.is_empty() => out.push_str("[]\n"),
            Node::List(items) => {
                for (position, item) in items.iter().enumerate() {
                    start_line(out, position);
                    out.push_str("- ");
                    item.write_yaml(indent + 2, out);
                }
            }
            Node::Map(entries) => {
                for (position, (key, value)) in entries.iter().enumerate() {
                    start_line(out, position);
                    match value {
                        Node::List(items) if !items.is_empty() => _ = write!(out, "{key}:\n{:1$}", "", indent + 2),
                        _ => _ = write!(out, "{key}: "),
                    }
                    value.write_yaml(indent + 2, out);
                }
            }
        }
    }
}
