//! The second pass over a module: its variables, aliases, the headers of its functions, and its named metadata.

use std::sync::Arc;

use super::initializers::{self, Evaluator};
use super::lexer::{Lexer, Token};
use super::outline::{self, Outline, Part};
use super::type_syntax::address_space;
use super::types::{Composite, Type, Types};
use super::{Fault, MAX_DATA_BYTES, Parsed, Purpose, attributes, metadata, names};
use crate::mir::module::{
    Datum, Declaration, Global, GlobalKind, Initializer, Layout, Linkage, Module, Parameter, Signature, Variable,
    Visibility,
};
use crate::tables::builtin::constant;

/// What C++ puts in the slots of a vtable that no valid program calls. As in GCC, they need not be linked in.
const NEVER_CALLED: [&str; 2] = ["@__cxa_pure_virtual", "@__cxa_deleted_virtual"];

/// What is needed to read a function's body.
#[derive(Debug)]
pub struct Definition<'a> {
    pub symbol: String,
    pub result: Type,
    pub parameters: Vec<FormalParameter<'a>>,
    /// The offsets of the function's name and of the body's `{`.
    pub at: usize,
    pub body: usize,
    /// The line of that `{`, if bodies are to be read.
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct FormalParameter<'a> {
    pub ty: Type,
    /// With its `%`, or empty.
    pub name: &'a str,
    pub at: usize,
}

struct Reader<'a, 'o> {
    outline: &'o mut Outline<'a>,
    lexer: Lexer<'a>,
    purpose: Purpose,
    module: Module,
    definitions: Vec<Definition<'a>>,
    /// The symbols in initializers and aliases, which must turn out to be defined.
    references: Vec<Lexer<'a>>,
    data_left: u64,
}

pub fn read<'a>(
    outline: &mut Outline<'a>,
    lexer: Lexer<'a>,
    purpose: Purpose,
) -> Parsed<(Module, Vec<Definition<'a>>)> {
    let mut module = Module::default();
    (module.triple, module.assembly) = (outline.triple.take(), std::mem::take(&mut outline.assembly));
    let parts = std::mem::take(&mut outline.parts);
    let (definitions, references) = Default::default();
    let mut reader = Reader { outline, lexer, purpose, module, definitions, references, data_left: MAX_DATA_BYTES };
    for (part, start) in parts {
        reader.lexer = lexer.moved_to(start);
        match part {
            Part::Type => reader.outline.types.named(&mut reader.lexer, 0).map(drop)?,
            Part::Global => reader.global()?,
            Part::Function => reader.function()?,
            Part::NamedMetadata => reader.named_metadata()?,
            Part::StringNode => reader.string_node(),
        }
    }
    if let Some(unknown) =
        reader.references.iter().find(|name| !reader.module.globals.contains_key(&*names::symbol(name.text(), purpose)))
    {
        return Fault::malformed(unknown.at, format!("`{}` is not defined", unknown.text()));
    }
    if !reader.module.strings.is_empty() && lexer.mentions("@llvm.amdgcn.reloc.constant") {
        declare_relocated_constants(&mut reader.module);
    }
    Ok((reader.module, reader.definitions))
}

impl<'a> Reader<'a, '_> {
    fn add(&mut self, name: Lexer<'a>, global: Global) -> Parsed<()> {
        match self.module.globals.insert(names::symbol(name.text(), self.purpose).into_owned(), global) {
            Some(_) => outline::defined_twice(name.at, name.text()),
            None => Ok(()),
        }
    }

    /// Reads the words that all globals may have. Tells whether the linkage is one of a declaration.
    fn prefix(&mut self) -> (Global, bool) {
        const VISIBILITIES: [(&str, Visibility); 3] =
            [("default", Visibility::Default), ("hidden", Visibility::Hidden), ("protected", Visibility::Protected)];
        let linkage = self.lexer.eat_among(&Linkage::KEYWORDS);
        let is_dso_local = self.lexer.eat_among(&[("dso_local", true), ("dso_preemptable", false)]) == Some(true);
        let visibility = self.lexer.eat_among(&VISIBILITIES).unwrap_or_default();
        self.lexer.eat_among(&[("dllimport", ()), ("dllexport", ())]);
        let plain = Global::internal(0, 1, GlobalKind::Variable(Variable::default()));
        let global = Global { linkage: linkage.unwrap_or_default(), visibility, is_dso_local, ..plain };
        (global, matches!(linkage, Some(Linkage::External | Linkage::ExternWeak)))
    }

    fn placement(&mut self, global: &mut Global) -> Parsed<()> {
        self.lexer.eat_among(&[("unnamed_addr", ()), ("local_unnamed_addr", ())]);
        address_space(&mut self.lexer).map(|space| global.space = space.unwrap_or(0))
    }

    /// Reads one of the things that may follow a variable or a function's parameters, if one is there.
    fn trailer(&mut self, global: &mut Global) -> Parsed<bool> {
        let lexer = &mut self.lexer;
        match lexer.word() {
            "align" => global.align = lexer.take_and(Lexer::alignment)?,
            "section" => global.section = Some(lexer.take_and(Lexer::string)?),
            "partition" | "gc" | "code_model" => _ = lexer.take_and(Lexer::bytes)?,
            "comdat" | "prefalign" => attributes::skip_attribute(lexer)?,
            word if word.starts_with("no_sanitize") || word.starts_with("sanitize_") => lexer.advance(),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn global(&mut self) -> Parsed<()> {
        let name = self.lexer;
        self.lexer = name.ahead().ahead();
        let (mut global, is_external) = self.prefix();
        if self.lexer.word() == "thread_local" {
            self.refuse(self.lexer.at, "thread-local variables")?;
            attributes::skip_attribute(&mut self.lexer)?;
        }
        self.placement(&mut global)?;
        let is_externally_initialized = self.lexer.eat_word("externally_initialized");
        match self.lexer.word() {
            "global" | "constant" => {
                let is_constant = self.lexer.take() == "constant";
                let variable = Variable { is_constant, is_externally_initialized, ..Variable::default() };
                self.variable(name, &mut global, variable, is_external)?;
            }
            "alias" => self.alias(&mut global)?,
            "ifunc" => return Fault::unsupported(self.lexer.at, "`ifunc`"),
            _ => return self.lexer.expected("`global`, `constant` or `alias`"),
        }
        attributes::function(&mut self.lexer, &self.outline.groups)?;
        outline::expect_end(&self.lexer)?;
        self.add(name, global)
    }

    /// Fails if `what` would be lost.
    fn refuse(&self, at: usize, what: &str) -> Parsed<()> {
        if self.purpose == Purpose::Translation { Fault::unsupported(at, what) } else { Ok(()) }
    }

    fn evaluator(&mut self) -> Evaluator<'a, '_> {
        Evaluator::new(
            &mut self.lexer,
            &mut self.outline.types,
            &mut self.references,
            &mut self.data_left,
            self.purpose,
        )
    }

    fn variable(
        &mut self,
        name: Lexer<'a>,
        global: &mut Global,
        mut variable: Variable,
        is_external: bool,
    ) -> Parsed<()> {
        let (at, ty) = (self.lexer.at, self.outline.types.read(&mut self.lexer)?);
        let types = &self.outline.types;
        let layout = if is_external { types.layout(ty).unwrap_or_default() } else { types.sized(ty, at)? };
        (variable.bytes, global.align, variable.is_named_barrier) = (layout.bytes, layout.align, is_barrier(types, ty));
        if !is_external && self.purpose == Purpose::Translation {
            global.align = preferred_align(types, ty, layout);
        }
        if !is_external {
            // A list such as `llvm.used` only keeps what it names alive, so a cast in it does not matter.
            variable.initializer = self.initializer(ty, name.text().starts_with("@llvm."))?;
        }
        if matches!(name.text(), "@llvm.global_ctors" | "@llvm.global_dtors") && layout.bytes > 0 {
            self.refuse(name.at, "global constructors and destructors")?;
        }
        while self.lexer.eat(b',') {
            if self.lexer.token == Token::Metadata {
                let (key, node) = (self.lexer.take(), self.outline.metadata.reference(&mut self.lexer)?);
                if key == "!absolute_symbol" {
                    let ranges = self.outline.metadata.ranges(node).unwrap_or_default();
                    variable.address = ranges.first().filter(|all| all.start != -1).map(|range| range.start as u64);
                }
            } else if !self.trailer(global)? {
                return self.lexer.expected("`align`, `section`, `comdat` or metadata");
            }
        }
        global.kind = GlobalKind::Variable(variable);
        Ok(())
    }

    fn initializer(&mut self, ty: Type, ignores_casts: bool) -> Parsed<Initializer> {
        let start = self.lexer;
        if self.lexer.eat_word("undef") || self.lexer.eat_word("poison") {
            return Ok(Initializer::Undefined);
        }
        if self.purpose != Purpose::Selection {
            match self.evaluator().initializer(ty, ignores_casts) {
                Err(fault) if fault.is_unsupported && self.purpose != Purpose::Translation => self.lexer = start,
                outcome => return outcome,
            }
        }
        initializers::skip_constant(&mut self.lexer).map(|()| Initializer::Unknown)
    }

    fn alias(&mut self, global: &mut Global) -> Parsed<()> {
        self.lexer.advance();
        self.outline.types.read(&mut self.lexer)?;
        self.lexer.expect(b',')?;
        let at = self.lexer.at;
        let (ty, address) = self.evaluator().aliasee()?;
        let (Some(space), Some(target)) = (ty.ty.space(), address.symbol) else {
            return Fault::malformed(at, "an alias names a place in another global");
        };
        (global.space, global.kind) = (space, GlobalKind::Alias { target, offset: address.addend });
        while self.lexer.eat(b',') && self.trailer(global)? {}
        Ok(())
    }

    fn attachments(&mut self, declaration: &mut Declaration) -> Parsed<()> {
        while self.lexer.token == Token::Metadata {
            let (key, node) = (self.lexer.take(), self.outline.metadata.reference(&mut self.lexer)?);
            declaration.metadata.extend(self.outline.metadata.tuple(node).map(|tuple| (key[1..].to_owned(), tuple)));
        }
        Ok(())
    }

    fn function(&mut self) -> Parsed<()> {
        let is_defined = self.lexer.take() == "define";
        let mut declaration = Declaration { is_defined, ..Declaration::default() };
        self.attachments(&mut declaration)?;
        let (mut global, _) = self.prefix();
        let mut signature = Signature { convention: attributes::convention(&mut self.lexer)?, ..Signature::default() };
        attributes::parameter(&mut self.lexer, &mut self.outline.types, &mut signature.result)?;
        let result = self.outline.types.read(&mut self.lexer)?;
        signature.result.value = self.outline.types.flatten(result);
        let name = self.lexer;
        if name.token != Token::Global {
            return name.expected("the function's name");
        }
        self.lexer.advance();
        let parameters = self.parameters(&mut signature)?;
        self.placement(&mut global)?;
        declaration.attributes = attributes::function(&mut self.lexer, &self.outline.groups)?.unwrap_or_default();
        while self.trailer(&mut global)? {}
        while matches!(self.lexer.word(), "personality" | "prefix" | "prologue") {
            if self.lexer.word() != "personality" {
                self.refuse(self.lexer.at, "data ahead of a function")?;
            }
            self.lexer.advance();
            self.outline.types.read(&mut self.lexer)?;
            initializers::skip_constant(&mut self.lexer)?;
        }
        if is_defined {
            self.attachments(&mut declaration)?;
            if !self.lexer.sees(b'{') {
                return self.lexer.expected("an attribute, or the `{` of the function's body");
            }
            let symbol = names::symbol(name.text(), self.purpose).into_owned();
            let (counted, mut line) = self.definitions.last().map_or((0, 1), |last| (last.body, last.line));
            if self.purpose == Purpose::Translation {
                line += super::count_lines(self.lexer.text_before(counted));
            }
            self.definitions.push(Definition { symbol, result, parameters, at: name.at, body: self.lexer.at, line });
        } else {
            outline::expect_end(&self.lexer)?;
        }
        if name.text().starts_with("@llvm.") && !is_defined {
            return Ok(());
        }
        if !is_defined && NEVER_CALLED.contains(&name.text()) {
            global.linkage = Linkage::ExternWeak;
        }
        declaration.signature = Arc::new(signature);
        self.add(name, Global { kind: GlobalKind::Function(declaration), ..global })
    }

    fn parameters(&mut self, signature: &mut Signature) -> Parsed<Vec<FormalParameter<'a>>> {
        let (lexer, types) = (&mut self.lexer, &mut self.outline.types);
        let mut formals = Vec::new();
        lexer.expect(b'(')?;
        while lexer.has_item(b')', formals.is_empty())? {
            signature.is_variadic = lexer.eat_word("...");
            if signature.is_variadic {
                return lexer.expect(b')').map(|()| formals);
            }
            let (at, ty) = (lexer.at, types.read(lexer)?);
            if ty == Type::Void {
                return Fault::malformed(at, "a parameter cannot be `void`");
            }
            let mut parameter = Parameter { value: types.flatten(ty), ..Parameter::default() };
            attributes::parameter(lexer, types, &mut parameter)?;
            let name = if lexer.token == Token::Local { lexer.take() } else { "" };
            if let names::Name::Text(text) = names::Name::of(name.get(1..).unwrap_or_default()) {
                parameter.name = String::from_utf8_lossy(&text).into_owned();
            }
            formals.push(FormalParameter { ty, name, at });
            signature.parameters.push(parameter);
        }
        Ok(formals)
    }

    fn named_metadata(&mut self) -> Parsed<()> {
        let name = self.lexer.take();
        [b'=', b'!', b'{'].into_iter().try_for_each(|mark| self.lexer.expect(mark))?;
        let (mut tuples, mut is_first) = (Vec::new(), true);
        while self.lexer.has_item(b'}', std::mem::take(&mut is_first))? {
            let node = self.outline.metadata.reference(&mut self.lexer)?;
            tuples.extend(self.outline.metadata.tuple(node));
        }
        for flag in tuples.iter().filter(|_| name == "!llvm.module.flags") {
            if let [_, Datum::String(key), Datum::Integer { value, .. }] = flag.as_slice()
                && key.ends_with(b"code_object_version")
            {
                self.module.code_object_version = u32::try_from(value / 100).ok();
            }
        }
        self.module.named_metadata.entry(name[1..].to_owned()).or_default().extend(tuples);
        Ok(())
    }

    fn string_node(&mut self) {
        if let Some((number, text)) = metadata::node_number(&self.lexer).zip(self.outline.metadata.string(self.lexer)) {
            self.module.strings.insert(format!("!{number}"), text);
        }
    }
}

/// `llvm.amdgcn.reloc.constant` names a symbol that the module need not declare. Bodies are read later, so any node
/// with a string may turn out to be such a name.
fn declare_relocated_constants(module: &mut Module) {
    let is_plain = |name: &&String| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"$._".contains(&byte))
    };
    for name in module.strings.values().filter(is_plain) {
        module.globals.entry(format!("@{name}")).or_insert_with(|| Global {
            space: constant::GLOBAL_SPACE as u32,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            is_dso_local: false,
            align: 4,
            section: None,
            kind: GlobalKind::Variable(Variable { bytes: 4, ..Variable::default() }),
        });
    }
}

fn is_barrier(types: &Types<'_>, ty: Type) -> bool {
    let firsts = std::iter::successors(Some(ty), |outer| Some(types.member(*outer, 0)?.ty));
    let innermost = firsts.last().and_then(|ty| types.composite(ty));
    matches!(innermost, Some(Composite::Foreign { spelling, .. }) if spelling.contains("amdgcn.named.barrier"))
}

/// What LLVM gives a definition that states no alignment. Its optimizer may have relied on that.
fn preferred_align(types: &Types<'_>, ty: Type, layout: Layout) -> u64 {
    let element = |outer: &Type| match types.composite(*outer) {
        Some(Composite::Array { element, .. }) => Some(*element),
        _ => None,
    };
    let innermost = std::iter::successors(Some(ty), element).last().and_then(|ty| types.composite(ty));
    let least = match innermost {
        _ if layout.bytes > 16 => 16,
        Some(Composite::Struct { .. }) => 8,
        _ => 1,
    };
    layout.align.max(least)
}
