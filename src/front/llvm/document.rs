//! Writes the IR document that goes ahead of translated functions in a MIR file.
//!
//! llc takes from it the variables, and each function's convention, arguments and attributes. The input's own text will
//! not do: it may be in a spelling that llc 22 cannot read, and the front end's passes have changed the module. So the
//! document is written from the `Module`, with bodies that only stop llc from using them.

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::lexer::Lexer;
use super::metadata::{SourceFile, SourceLocation};
use super::types::Single;
use super::{IrFile, LOCATION_KEYWORD};
use crate::mir::module::{
    Attributes, Datum, Declaration, FunctionFlags, Global, GlobalKind, Initializer, Layout, Linkage, MemoryEffects,
    Module, Parameter, ParameterFlags, Relocation, ValueType, Variable, Visibility, escape,
};
use crate::mir::{CallingConvention, Function, Inst, SyncScope, TextId};
use crate::tables::Ty;
use crate::tables::builtin::op;

/// llc compiles the IR of a function that wavesel has failed on. This makes that an error, and not an empty function.
const BODY: &str = r#"call void asm sideeffect ".error \22wavesel has not selected this function\22", ""()"#;
const DEBUG_VERSION: &str = "Debug Info Version";

struct Writer<'a> {
    /// `None` for built code.
    file: Option<&'a IrFile<'a>>,
    module: &'a Module,
    out: String,
    groups: IndexSet<String, FxBuildHasher>,
    /// The metadata nodes, numbered from `first_node`.
    nodes: IndexSet<String, FxBuildHasher>,
    first_node: usize,
    /// The number of the compile unit, once a function has a source location.
    unit: Option<usize>,
    /// Whether a body must still name the scopes, so that llc gives them the numbers that the fences have.
    owes_scopes: bool,
}

/// The document from its `|` on. It renumbers the functions' source locations to match.
pub fn write(file: Option<&IrFile<'_>>, module: &Module, triple: &str, functions: &mut [Function]) -> String {
    let numbers = module.strings.keys().filter_map(|key| key[1..].parse::<usize>().ok());
    let first_node = numbers.max().map_or(0, |last| last + 1);
    let (groups, nodes) = Default::default();
    let is_fence = |inst: &Inst| matches!(inst.opcode, op::G_FENCE | op::ATOMIC_FENCE);
    let owes_scopes = functions.iter().any(|function| function.insts.values().any(is_fence));
    let mut writer = Writer { file, module, out: "|\n".to_owned(), groups, nodes, first_node, unit: None, owes_scopes };
    writer.line(format_args!("target triple = \"{}\"", escape(triple.as_bytes())));
    module.assembly.iter().for_each(|line| writer.line(format_args!("module asm \"{}\"", escape(line.as_bytes()))));
    let mut bodies: FxHashMap<String, &mut Function> =
        functions.iter_mut().map(|function| (function.info.symbol.clone(), function)).collect();
    // The lists that only keep other globals alive have done their work.
    for (symbol, global) in module.globals.iter().filter(|(symbol, _)| !symbol.starts_with("@llvm.")) {
        match &global.kind {
            GlobalKind::Variable(variable) => writer.variable(symbol, global, variable),
            GlobalKind::Function(declaration) => writer.function(symbol, global, declaration, bodies.remove(symbol)),
            GlobalKind::Alias { target, offset } => writer.alias(symbol, global, target, *offset),
        }
    }
    // Where the runtime links the LDS, selected code names this.
    writer.line(format_args!("declare i32 {}()", crate::target::abi::LINKED_LDS_BYTES));
    writer.finish()
}

fn pointer_type(space: u32) -> Single {
    Single::plain(Ty::pointer(space))
}

/// A type of just this size and alignment.
fn blob(Layout { bytes, align }: Layout) -> String {
    format!("{{ [0 x <{align} x i8>], [{bytes} x i8] }}")
}

fn type_text(value: &ValueType, if_empty: &str) -> String {
    match value.leaves.first() {
        _ if value.is_aggregate => blob(value.layout),
        Some(leaf) => Single { ty: leaf.ty, float: leaf.float, is_vector: leaf.ty.is_vector() }.to_string(),
        None => if_empty.to_owned(),
    }
}

/// Each with a space before it.
fn parameter_attributes(parameter: &Parameter) -> String {
    let has = |(_, flag): &&(&str, ParameterFlags)| parameter.flags.contains(*flag);
    let mut text: String = ParameterFlags::KEYWORDS.iter().filter(has).flat_map(|(word, _)| [" ", word]).collect();
    if let Some(((word, _), pointee)) = ParameterFlags::WITH_TYPE.iter().find(has).zip(parameter.pointee) {
        _ = write!(text, " {word}({})", blob(pointee));
    }
    if let Some(align) = parameter.align {
        _ = write!(text, " align {align}");
    }
    if parameter.flags.contains(ParameterFlags::HIDDEN) {
        text.push_str(" \"amdgpu-hidden-argument\"");
    }
    text
}

fn parameter_text(parameter: &Parameter) -> String {
    let name =
        if parameter.name.is_empty() { String::new() } else { format!(" %\"{}\"", escape(parameter.name.as_bytes())) };
    type_text(&parameter.value, "{}") + &parameter_attributes(parameter) + &name
}

fn attributes_text(attributes: &Attributes) -> String {
    let flags = FunctionFlags::KEYWORDS.iter().filter(|(_, flag)| attributes.flags.contains(*flag));
    let mut text: String = flags.flat_map(|(word, _)| [" ", word]).collect();
    text.push_str(match attributes.memory {
        MemoryEffects::None => " memory(none)",
        MemoryEffects::Reads => " memory(read)",
        MemoryEffects::ReadsAndWrites => "",
    });
    for (name, value) in &attributes.strings {
        _ = write!(text, " \"{}\"", escape(name.as_bytes()));
        if !value.is_empty() {
            _ = write!(text, "=\"{}\"", escape(value.as_bytes()));
        }
    }
    text
}

/// Each with a space after it.
fn linkage_text(global: &Global, linkage: Linkage) -> String {
    let keyword = Linkage::KEYWORDS.iter().find(|(_, known)| *known == linkage && linkage != Linkage::External);
    let visibility = match global.visibility {
        Visibility::Default => None,
        Visibility::Hidden => Some("hidden"),
        Visibility::Protected => Some("protected"),
    };
    let words = [keyword.map(|(word, _)| *word), global.is_dso_local.then_some("dso_local"), visibility];
    words.into_iter().flatten().flat_map(|word| [word, " "]).collect()
}

fn tuple_text(tuple: &[Datum]) -> String {
    let datum = |datum: &Datum| match datum {
        Datum::Integer { bits, value } => format!("i{bits} {value}"),
        Datum::String(bytes) => format!("!\"{}\"", escape(bytes)),
    };
    format!("!{{{}}}", tuple.iter().map(datum).collect::<Vec<_>>().join(", "))
}

impl Writer<'_> {
    fn line(&mut self, text: std::fmt::Arguments<'_>) {
        // Writing to memory cannot fail.
        _ = writeln!(self.out, "  {text}");
    }

    fn node(&mut self, text: String) -> usize {
        self.first_node + self.nodes.insert_full(text).0
    }

    /// The type and the value of a pointer into a global.
    fn address(&self, symbol: &str, offset: i64) -> String {
        let ty = pointer_type(self.module.global(symbol).map_or(0, |global| global.space));
        if offset == 0 {
            format!("{ty} {symbol}")
        } else {
            format!("{ty} getelementptr (i8, {ty} {symbol}, i64 {offset})")
        }
    }

    /// The type and the value of a packed structure that has these bytes.
    fn data(&self, size: u64, bytes: &[u8], relocations: &[Relocation]) -> String {
        let (mut types, mut values, mut done) = (Vec::new(), Vec::new(), 0);
        let mut add = |ty: String, value: String| {
            values.push(format!("{ty} {value}"));
            types.push(ty);
        };
        for relocation in relocations.iter().map(Some).chain([None]) {
            let end = relocation.map_or(size, |relocation| relocation.offset);
            let written = &bytes[bytes.len().min(done as usize)..bytes.len().min(end as usize)];
            let zeros = end - done - written.len() as u64;
            if !written.is_empty() {
                add(format!("[{} x i8]", written.len()), format!("c\"{}\"", escape(written)));
            }
            if zeros > 0 {
                add(format!("[{zeros} x i8]"), "zeroinitializer".to_owned());
            }
            if let Some(Relocation { bytes, symbol, addend, .. }) = relocation {
                add(
                    format!("i{}", 8 * bytes),
                    format!("ptrtoint ({} to i{})", self.address(symbol, *addend), 8 * bytes),
                );
                done = end + u64::from(*bytes);
            }
        }
        format!("<{{ {} }}> <{{ {} }}>", types.join(", "), values.join(", "))
    }

    fn variable(&mut self, symbol: &str, global: &Global, variable: &Variable) {
        let array = format!("[{} x i8]", variable.bytes);
        let contents = match &variable.initializer {
            Initializer::External => array,
            Initializer::Undefined | Initializer::Unknown => array + " poison",
            Initializer::Data { bytes, relocations } => self.data(variable.bytes, bytes, relocations),
        };
        let is_external = matches!(variable.initializer, Initializer::External) && global.linkage == Linkage::External;
        let mut text = format!(
            "{symbol} = {}{}addrspace({}) {}{} {contents}",
            if is_external { "external " } else { "" },
            linkage_text(global, global.linkage),
            global.space,
            if variable.is_externally_initialized { "externally_initialized " } else { "" },
            if variable.is_constant { "constant" } else { "global" },
        );
        if let Some(section) = &global.section {
            _ = write!(text, ", section \"{}\"", escape(section.as_bytes()));
        }
        _ = write!(text, ", align {}", global.align);
        if let Some(address) = variable.address {
            let bits = Ty::pointer(global.space).bits();
            _ = write!(text, ", !absolute_symbol !{{i{bits} {address}, i{bits} {}}}", address.wrapping_add(1));
        }
        self.line(format_args!("{text}"));
    }

    fn alias(&mut self, symbol: &str, global: &Global, target: &str, offset: i64) {
        let Some(named) = self.module.global(target) else { return };
        let ty = if named.declaration().is_some() { "void ()" } else { "i8" };
        let mut address = self.address(target, offset);
        if named.space != global.space {
            address = format!("addrspacecast ({address} to {})", pointer_type(global.space));
        } else if let Some(start) = address.find("getelementptr").filter(|_| offset != 0) {
            address.drain(..start);
        }
        self.line(format_args!("{symbol} = {}alias {ty}, {address}", linkage_text(global, global.linkage)));
    }

    fn function(&mut self, symbol: &str, global: &Global, declaration: &Declaration, body: Option<&mut Function>) {
        let signature = &declaration.signature;
        let is_declared = body.is_none();
        let linkage =
            if is_declared && global.linkage != Linkage::ExternWeak { Linkage::External } else { global.linkage };
        let convention = CallingConvention::KEYWORDS.iter().find(|(_, known)| *known == signature.convention);
        let parameters =
            signature.parameters.iter().map(parameter_text).chain(signature.is_variadic.then(|| "...".to_owned()));
        let attributes = body.as_ref().map_or(&declaration.attributes, |function| &function.info.attributes);
        let mut text = format!(
            "{} {}{}{} {} {symbol}({})",
            if is_declared { "declare" } else { "define" },
            linkage_text(global, linkage),
            convention.map_or("ccc", |(word, _)| word),
            parameter_attributes(&signature.result),
            type_text(&signature.result.value, "void"),
            parameters.collect::<Vec<_>>().join(", "),
        );
        if global.space != 0 {
            _ = write!(text, " addrspace({})", global.space);
        }
        if let Some(group) = Some(attributes_text(attributes)).filter(|group| !group.is_empty()) {
            _ = write!(text, " #{}", self.groups.insert_full(group).0);
        }
        if let Some(section) = &global.section {
            _ = write!(text, " section \"{}\"", escape(section.as_bytes()));
        }
        if global.align > 1 {
            _ = write!(text, " align {}", global.align);
        }
        if let Some(function) = body {
            for (key, tuple) in &declaration.metadata {
                _ = write!(text, " !{key} !{}", self.node(tuple_text(tuple)));
            }
            if let Some(subprogram) = self.source_locations(function) {
                _ = write!(text, " !dbg !{subprogram}");
            }
            text.push_str(" {\n");
            if std::mem::take(&mut self.owes_scopes) {
                SyncScope::NAMES
                    .iter()
                    .for_each(|(name, _)| _ = writeln!(text, "    fence syncscope(\"{name}\") acquire"));
            }
            _ = write!(text, "    {BODY}\n    unreachable\n  }}");
        }
        self.line(format_args!("{text}"));
    }

    fn source_file(&mut self, SourceFile { name, directory }: &SourceFile) -> usize {
        let (name, directory) = (escape(name.as_bytes()), escape(directory.as_bytes()));
        self.node(format!("!DIFile(filename: \"{name}\", directory: \"{directory}\")"))
    }

    /// Gives each location a node of this document, within one subprogram, whose number is the result.
    fn source_locations(&mut self, function: &mut Function) -> Option<usize> {
        let mut renumbered = FxHashMap::from_iter([(TextId::NONE, TextId::NONE)]);
        let mut subprogram = None;
        for inst in function.all_insts().collect::<Vec<_>>() {
            let old = function[inst].suffix;
            function[inst].suffix = *renumbered.entry(old).or_insert_with(|| {
                let node = function.text(old).strip_prefix(LOCATION_KEYWORD).unwrap_or_default();
                let Some(location) = self.file.and_then(|file| file.metadata.source_location(Lexer::new(node, 0, 1)))
                else {
                    return TextId::NONE;
                };
                let file = self.source_file(&location.file);
                let outer = *subprogram.get_or_insert_with(|| self.subprogram(&function.name, file, location.line));
                let scope = self.node(format!("!DILexicalBlockFile(scope: !{outer}, file: !{file}, discriminator: 0)"));
                let SourceLocation { line, column, .. } = location;
                let column = u16::try_from(column).unwrap_or(0);
                let node = self.node(format!("!DILocation(line: {line}, column: {column}, scope: !{scope})"));
                function.add_text(&format!("{LOCATION_KEYWORD}!{node}"))
            });
        }
        subprogram
    }

    fn subprogram(&mut self, name: &str, file: usize, line: u32) -> usize {
        let unit = self.unit.unwrap_or_else(|| {
            self.node(format!(
                "distinct !DICompileUnit(language: DW_LANG_C, file: !{file}, emissionKind: LineTablesOnly)"
            ))
        });
        self.unit = Some(unit);
        self.node(format!(
            "distinct !DISubprogram(name: \"{}\", file: !{file}, line: {line}, type: !DISubroutineType(types: !{{}}), \
             scopeLine: {line}, spFlags: DISPFlagDefinition, unit: !{unit})",
            escape(name.as_bytes())
        ))
    }

    fn finish(mut self) -> String {
        let mut lists = self.module.named_metadata.clone();
        if let Some(unit) = self.unit {
            self.line(format_args!("!llvm.dbg.cu = !{{!{unit}}}"));
            let flags = lists.entry("llvm.module.flags".to_owned()).or_default();
            let key = Datum::String(DEBUG_VERSION.into());
            flags.retain(|flag| !flag.contains(&key));
            flags.push(vec![Datum::Integer { bits: 32, value: 2 }, key, Datum::Integer { bits: 32, value: 3 }]);
        }
        for (name, tuples) in lists.iter().filter(|(_, tuples)| !tuples.is_empty()) {
            let mut seen = FxHashSet::default();
            let nodes = tuples.iter().map(|tuple| self.node(tuple_text(tuple)));
            let nodes = nodes.filter(|node| name != "llvm.module.flags" || seen.insert(*node));
            let list = nodes.map(|node| format!("!{node}")).collect::<Vec<_>>().join(", ");
            self.line(format_args!("!{name} = !{{{list}}}"));
        }
        for (number, group) in std::mem::take(&mut self.groups).iter().enumerate() {
            self.line(format_args!("attributes #{number} = {{{group} }}"));
        }
        for (key, text) in &self.module.strings {
            self.line(format_args!("{key} = !{{!\"{}\"}}", escape(text.as_bytes())));
        }
        for (number, node) in (self.first_node..).zip(std::mem::take(&mut self.nodes)) {
            self.line(format_args!("!{number} = {node}"));
        }
        self.out
    }
}
