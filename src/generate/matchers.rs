//! Writes each opcode's rules as a Rust function that finds the first one to fit.
//!
//! A slot becomes the variable `s7`, its type and bank `t7`, and the opcode that it comes from `m7`. Only the slots
//! that a rule's result reads are stored, once the rule fits. The steps mean what `engine/interpret.rs` makes of them.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::tree::{Node, Test, arrange, compared_predicate};
use crate::primitives::Shape;
use crate::rules::tables::{
    Arg, Entry, FragmentDef, FragmentId, NativeId, Opcode, Properties, ROOT_SLOTS, Slot, Span, Stage, Step, Tables,
    TypeTest,
};

/// `MATCHERS`, with one function for each stage.
pub fn matchers(tables: &Tables) -> String {
    let mut out: String = (0..).zip(tables.fragments.iter()).map(|(id, def)| fragment(tables, id, def)).collect();
    let mut stages: String = String::new();
    for stage in Stage::ALL {
        // Many opcodes have the same tests, and differ only in what they build.
        let mut bodies: IndexMap<String, Vec<Opcode>> = IndexMap::new();
        for opcode in (0..tables.opcodes.len() as u16).map(Opcode) {
            let entries: &[Entry] = tables.entries_of(opcode, stage).of(&tables.entries);
            if !entries.is_empty() {
                bodies.entry(root_body(tables, opcode, entries)).or_default().push(opcode);
            }
        }
        let mut arms: String = String::new();
        for (body, opcodes) in bodies {
            let name: String = format!("{stage:?}_{}", tables.name(tables[opcodes[0]].name));
            let numbers: Vec<String> = opcodes.iter().map(|opcode| opcode.0.to_string()).collect();
            arms += &format!("{} => {name}(cx, operands, state),\n", numbers.join(" | "));
            out +=
                &format!("#[inline(never)]\nfn {name}(cx: &mut Cx<'_>, operands: Span, state: u8) -> Option<u32> {{\n");
            out += &format!("{body}None\n}}\n");
        }
        stages += &format!("|cx, opcode, operands, state| match opcode.0 {{\n{arms}_ => None,\n}},\n");
    }
    out + &format!("pub static MATCHERS: [Matcher; {}] = [\n{stages}];\n", Stage::ALL.len())
}

fn root_body(tables: &Tables, opcode: Opcode, entries: &[Entry]) -> String {
    let steps = entries.iter().flat_map(|entry| entry.matching.of(&tables.steps));
    let used: BTreeSet<Slot> = steps.flat_map(|step| slots_read(tables, *step)).collect();
    let is_shifted: bool = has_property(tables, opcode, "VariadicResults");
    let load = |slot: &Slot| match is_shifted {
        true => format!("let s{slot} = cx.root_operand({slot});\n"),
        false => format!("let s{slot} = cx.operand_in(operands, {slot});\n"),
    };
    let writer: Writer<'_> = Writer { tables, entries, fragment: None };
    used.range(..ROOT_SLOTS as Slot).map(load).collect::<String>()
        + &writer.nodes(&arrange(tables, entries, ROOT_SLOTS as Slot), Variables::default())
}

fn fragment(tables: &Tables, id: u16, def: &FragmentDef) -> String {
    let writer: Writer<'_> = Writer { tables, entries: def.cases.of(&tables.entries), fragment: Some(FragmentId(id)) };
    let given: Variables = Variables { slots: BTreeSet::from([0]), ..Variables::default() };
    format!(
        "#[inline(never)]\nfn fragment_{id}(cx: &mut Cx<'_>, s0: Operand, at: u8) -> Option<[Operand; {}]> {{\n{}None\n}}\n",
        early_outputs(tables, FragmentId(id)).len(),
        writer.nodes(&arrange(tables, writer.entries, 1), given),
    )
}

fn has_property(tables: &Tables, opcode: Opcode, name: &str) -> bool {
    let bit: Option<usize> = tables.properties.iter().position(|property| tables.name(*property) == name);
    bit.is_some_and(|bit| tables[opcode].properties.has_any(Properties(1 << bit)))
}

fn slots_read(tables: &Tables, step: Step) -> Vec<Slot> {
    let (own, args): (Option<Slot>, Span) = match step {
        Step::HasInputs(_) => (None, Span::default()),
        Step::HasKind(slot, _) | Step::UsedOnce(slot) | Step::Constant(slot, _) => (Some(slot), Span::default()),
        Step::Open { value, .. } | Step::Enter(_, value, _) => (Some(value), Span::default()),
        Step::Equals(slot, args) | Step::Yield(slot, args) => (Some(slot), args),
        Step::Test(_, args, _) | Step::Call(_, args, _) | Step::Move(args, _) | Step::Build { args, .. } => {
            (None, args)
        }
    };
    let slot_of = |arg: &Arg| if let Arg::At(slot) | Arg::PartOf(slot, _) = *arg { Some(slot) } else { None };
    own.into_iter().chain(args.of(&tables.args).iter().filter_map(slot_of)).collect()
}

/// The slots of the outputs that no case builds. A fragment returns these, and stores the others.
fn early_outputs(tables: &Tables, fragment: FragmentId) -> Vec<Slot> {
    let late = || tables[fragment].cases.of(&tables.entries).iter().flat_map(|case| case.emit.of(&tables.steps));
    (1..=tables[fragment].outputs)
        .filter(|slot| !late().any(|step| matches!(step, Step::Move(_, to) if to == slot)))
        .collect()
}

/// Whether the step leaves something behind, which must be undone if a later one fails.
fn has_effects(tables: &Tables, step: Step) -> bool {
    let is_effectful = |case: &Entry| -> bool {
        case.emit.1 > 0 || case.matching.of(&tables.steps).iter().any(|step| has_effects(tables, *step))
    };
    match step {
        Step::Open { opcode, .. } => has_property(tables, opcode, "MayLoad"),
        Step::Enter(fragment, ..) => tables[fragment].cases.of(&tables.entries).iter().any(is_effectful),
        _ => false,
    }
}

/// What has been declared at some point of a function.
#[derive(Clone, Default)]
struct Variables {
    /// Without those of the root, which the engine stores itself.
    slots: BTreeSet<Slot>,
    derived: BTreeSet<String>,
}

struct Writer<'a> {
    tables: &'a Tables,
    entries: &'a [Entry],
    fragment: Option<FragmentId>,
}

impl Writer<'_> {
    fn nodes(&self, nodes: &[Node], mut variables: Variables) -> String {
        let mut out: String = String::new();
        for node in nodes {
            match node {
                Node::Found(position) => out += &self.found(*position, &variables),
                Node::If(test, children) => {
                    let derived: Option<String> = match *test {
                        Test::MadeBy(slot, _) => Some(format!("let m{slot} = cx.maker(s{slot});\n")),
                        Test::Step(Step::HasKind(slot, _)) => Some(format!("let t{slot} = cx.traits(s{slot});\n")),
                        _ => None,
                    };
                    out.extend(derived.filter(|declaration| variables.derived.insert(declaration.clone())));
                    out += &self.test(*test, children, variables.clone());
                }
            }
        }
        out
    }

    fn test(&self, test: Test, children: &[Node], mut variables: Variables) -> String {
        let (condition, defined): (String, Vec<Slot>) = match test {
            Test::Needs(condition) => (format!("cx.has({condition:?})"), Vec::new()),
            Test::State(wanted) => (format!("state & {wanted} == {wanted}"), Vec::new()),
            Test::MadeBy(slot, opcode) => (format!("m{slot}.0 == {}", opcode.0), Vec::new()),
            Test::Step(step) => self.step(step),
        };
        variables.slots.extend(defined);
        let code: String = format!("if {condition} {{\n{}}}\n", self.nodes(children, variables));
        match test {
            Test::Step(step) if has_effects(self.tables, step) => {
                format!("let mark = cx.mark();\n{code}cx.undo(mark);\n")
            }
            _ => code,
        }
    }

    /// The step as the condition of an `if`, and the slots that it gives a value.
    fn step(&self, step: Step) -> (String, Vec<Slot>) {
        let tables: &Tables = self.tables;
        let plain = |condition: String| (condition, Vec::new());
        if let Some((slot, predicate)) = compared_predicate(tables, step) {
            return plain(format!("matches!(s{slot}, Operand::{predicate:?})"));
        }
        match step {
            Step::HasKind(slot, kind) => {
                let quick: String = format!("t{slot} & {:#x} == 0", tables[kind].excluded_traits());
                let rare: u64 = Shape::RARE.bit();
                if tables[kind].shapes & rare == 0 || matches!(tables[kind].test, TypeTest::Both(Span(_, 0))) {
                    plain(quick)
                } else {
                    plain(format!("{quick} && (t{slot} & {rare:#x} == 0 || cx.has_kind(s{slot}, {kind:?}))"))
                }
            }
            Step::HasInputs(count) => plain(format!("cx.has_inputs({count})")),
            Step::Open { value, result, inputs, to, .. } => {
                let load = |index: u8| format!(" && let s{} = cx.operand_in(inputs, {index})", to + 1 + index);
                let loads: String = (0..inputs).map(load).collect();
                let open: String = format!("let Some((reg, inputs)) = cx.open(s{value}, {result}, {inputs})");
                (format!("{open} && let s{to} = Operand::from(reg){loads}"), (to..=to + inputs).collect())
            }
            Step::UsedOnce(slot) => plain(format!("cx.has_one_use(s{slot})")),
            Step::Constant(slot, to) => (format!("let Some(s{to}) = cx.number_in(s{slot})"), vec![to]),
            Step::Equals(slot, wanted) => plain(format!("cx.is_same(s{slot}{})", self.arguments(wanted))),
            Step::Test(native, args, expected) => plain(format!("is_yes({}) == {expected}", self.call(native, args))),
            Step::Call(native, args, to) => (format!("let Some(s{to}) = {}", self.call(native, args)), vec![to]),
            Step::Enter(fragment, value, first) => {
                let outputs: Vec<Slot> = early_outputs(tables, fragment).iter().map(|slot| first + slot).collect();
                let (names, at): (String, String) = (names(&outputs), self.position(first));
                (format!("let Some([{names}]) = fragment_{}(cx, s{value}, {at})", fragment.0), outputs)
            }
            Step::Move(value, to) => (format!("let s{to} = {}", self.argument(value.of(&tables.args)[0])), vec![to]),
            Step::Build { .. } | Step::Yield(..) => plain("false".to_owned()),
        }
    }

    fn call(&self, native: NativeId, args: Span) -> String {
        format!("native_{}(cx{})", self.tables.name(self.tables[native].name), self.arguments(args))
    }

    fn arguments(&self, args: Span) -> String {
        args.of(&self.tables.args).iter().map(|arg| format!(", {}", self.argument(*arg))).collect()
    }

    fn argument(&self, arg: Arg) -> String {
        match arg {
            Arg::At(slot) => format!("cx.value(s{slot})"),
            Arg::PartOf(slot, part) => format!("cx.part(s{slot}, {part:?})"),
            Arg::Int(value) => format!("Operand::Imm({value})"),
            Arg::Type(_) | Arg::Compare(_) => format!("Operand::{arg:?}"),
            _ => format!("cx.evaluate(Arg::{arg:?})"),
        }
    }

    /// Where a slot of this function lies among those of the whole rule.
    fn position(&self, slot: Slot) -> String {
        if self.fragment.is_some() { format!("at + {slot}") } else { slot.to_string() }
    }

    fn found(&self, position: usize, variables: &Variables) -> String {
        let (tables, emit): (&Tables, Span) = (self.tables, self.entries[position].emit);
        let mut wanted: BTreeSet<Slot> =
            emit.of(&tables.steps).iter().flat_map(|step| slots_read(tables, *step)).collect();
        let mut ending: String = format!("return Some({position});\n");
        if let Some(fragment) = self.fragment {
            let early: Vec<Slot> = early_outputs(tables, fragment);
            wanted.extend((1..=tables[fragment].outputs).filter(|slot| !early.contains(slot)));
            let deferral: String = if emit.1 > 0 { format!("cx.defer({emit:?}, at);\n") } else { String::new() };
            ending = format!("{deferral}return Some([{}]);\n", names(&early));
        }
        let store = |slot: &Slot| format!("cx.store({}, s{slot});\n", self.position(*slot));
        wanted.intersection(&variables.slots).map(store).collect::<String>() + &ending
    }
}

fn names(slots: &[Slot]) -> String {
    slots.iter().map(|slot| format!("s{slot}, ")).collect()
}
