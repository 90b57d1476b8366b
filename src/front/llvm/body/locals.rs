//! A function's values and blocks, by name or number.

use rustc_hash::FxHashMap;

use super::{Fault, Parsed, Translator, Value};
use crate::front::llvm::lexer::Token;
use crate::front::llvm::names::Name;
use crate::front::llvm::outline::defined_twice;
use crate::front::llvm::types::Type;
use crate::mir::BlockId;
use crate::mir::TextId;

#[derive(Clone, Copy, Debug)]
enum Meaning {
    Value(Value),
    Block(BlockId),
}

#[derive(Clone, Copy, Debug)]
struct Local {
    meaning: Meaning,
    is_defined: bool,
}

#[derive(Debug, Default)]
pub struct Locals<'a> {
    /// Those of the numbered ones that were defined in turn, as nearly all are.
    in_turn: Vec<Local>,
    others: FxHashMap<Name<'a>, Local>,
    next_number: u32,
    /// Each name that was used before its definition, and where.
    early_uses: Vec<(&'a str, usize)>,
}

impl<'a> Locals<'a> {
    #[inline]
    fn get(&self, name: &Name<'a>) -> Option<Local> {
        match *name {
            Name::Number(number) if let Some(local) = self.in_turn.get(number as usize) => Some(*local),
            _ => self.others.get(name).copied(),
        }
    }

    /// Gives what the name meant before.
    #[inline]
    fn define(&mut self, name: Name<'a>, meaning: Meaning) -> Option<Local> {
        let local = Local { meaning, is_defined: true };
        if name != Name::Number(self.in_turn.len() as u32) {
            return self.others.insert(name, local);
        }
        self.in_turn.push(local);
        if self.others.is_empty() { None } else { self.others.remove(&name) }
    }

    /// The name for a definition, which is the next number if `spelling` is empty.
    #[inline]
    fn name_for(&mut self, spelling: &'a str, at: usize) -> Parsed<Name<'a>> {
        let name = if spelling.is_empty() { Name::Number(self.next_number) } else { Name::of(spelling) };
        if let Name::Number(number) = name {
            if number < self.next_number || number == u32::MAX {
                return Fault::malformed(at, format!("numbers must rise; the next is `%{}`", self.next_number));
            }
            self.next_number = number + 1;
        }
        Ok(name)
    }

    fn use_early(&mut self, spelling: &'a str, at: usize, meaning: Meaning) {
        self.others.insert(Name::of(&spelling[1..]), Local { meaning, is_defined: false });
        self.early_uses.push((spelling, at));
    }
}

impl<'a> Translator<'a> {
    /// Reads a `%name` that must have this type.
    #[inline]
    pub(super) fn local(&mut self, ty: Type) -> Parsed<Value> {
        let (at, spelling) = (self.lexer.at, self.lexer.take());
        match self.locals.get(&Name::of(&spelling[1..])).map(|local| local.meaning) {
            Some(Meaning::Value(value)) if value.ty == ty => Ok(value),
            Some(other) => self.mismatch(at, spelling, other, ty),
            None => {
                let value = self.new_value(ty);
                self.locals.use_early(spelling, at, Meaning::Value(value));
                Ok(value)
            }
        }
    }

    #[cold]
    fn mismatch<T>(&self, at: usize, spelling: &str, elsewhere: Meaning, here: Type) -> Parsed<T> {
        let other = if let Meaning::Value(value) = elsewhere { value.ty } else { Type::Label };
        let (here, other) = (self.types.show(here), self.types.show(other));
        Fault::malformed(at, format!("`{spelling}` has the type `{here}` here, but `{other}` earlier"))
    }

    /// `spelling` has its `%`, or is empty.
    #[inline]
    pub(super) fn define(&mut self, spelling: &'a str, at: usize, value: Value) -> Parsed<()> {
        let name = self.locals.name_for(spelling.get(1..).unwrap_or_default(), at)?;
        if self.names_registers {
            self.name_registers(spelling, value);
        }
        match self.locals.define(name, Meaning::Value(value)) {
            None => Ok(()),
            Some(Local { is_defined: true, .. }) => defined_twice(at, spelling),
            Some(Local { meaning: Meaning::Value(early), .. }) if early.ty == value.ty => {
                let pairs = self.leaves_of(early).into_iter().zip(self.leaves_of(value));
                pairs.for_each(|(early, real)| self.b.f.alias(early, real));
                Ok(())
            }
            Some(early) => self.mismatch(at, spelling, early.meaning, value.ty),
        }
    }

    #[cold]
    fn name_registers(&mut self, spelling: &str, value: Value) {
        let name = self.b.f.add_text(spelling.get(1..).unwrap_or_default());
        for reg in self.leaves_of(value) {
            if self.b.f[reg].name == TextId::NONE {
                self.b.f[reg].name = name;
            }
        }
    }

    /// Reads a block's `%name`.
    pub(super) fn block(&mut self) -> Parsed<BlockId> {
        if self.lexer.token != Token::Local {
            return self.lexer.expected("the name of a block");
        }
        let (at, spelling) = (self.lexer.at, self.lexer.take());
        match self.locals.get(&Name::of(&spelling[1..])).map(|local| local.meaning) {
            Some(Meaning::Block(block)) => Ok(block),
            Some(other) => self.mismatch(at, spelling, other, Type::Label),
            None => {
                let block = self.b.f.new_block();
                self.locals.use_early(spelling, at, Meaning::Block(block));
                Ok(block)
            }
        }
    }

    /// Reads a block's label, if it has one.
    pub(super) fn start_block(&mut self) -> Parsed<()> {
        let (at, line) = (self.lexer.at, self.lexer.line);
        let label = if self.lexer.token == Token::Label { self.lexer.take() } else { ":" };
        let spelling = &label[..label.len() - 1];
        let name = self.locals.name_for(spelling, at)?;
        let block = match self.locals.get(&name) {
            None => self.b.f.new_block(),
            Some(Local { is_defined: true, .. }) => return defined_twice(at, &format!("%{spelling}")),
            Some(Local { meaning: Meaning::Block(block), .. }) => block,
            Some(early) => return self.mismatch(at, &format!("%{spelling}"), early.meaning, Type::Label),
        };
        self.locals.define(name, Meaning::Block(block));
        self.layout.push(block);
        (self.b.block, self.b.f[block].line) = (block, line);
        Ok(())
    }

    /// Checks that all names have been defined, and puts the real registers in the place of the early ones.
    pub(super) fn finish_locals(&mut self) -> Parsed<()> {
        for (spelling, at) in &self.locals.early_uses {
            if !self.locals.get(&Name::of(&spelling[1..])).is_some_and(|local| local.is_defined) {
                return Fault::malformed(*at, format!("`{spelling}` is not defined"));
            }
        }
        self.b.f.resolve_all_operands();
        Ok(())
    }
}
