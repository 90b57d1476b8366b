//! The values that had best share a register: those that phis, ties and copies connect.

use super::code::{Code, Constraints, Member, Position, Slot};
use super::ranges::Ranges;
use super::set::Register;
use crate::back::values::Value;

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// The value that stands for the web.
    root: Value,
    /// The phi or the result that takes this value over.
    feeds: Value,
    /// The member that is defined next.
    next: Value,
    /// Only in a root: the first member that may still be to come, the widest tuple of any member, and the register
    /// that a member has last had or been promised.
    upcoming: Value,
    tuple: Option<Member>,
    register: Option<Register>,
}

#[derive(Debug)]
pub struct Webs(Vec<Node>);

impl Webs {
    pub fn new(code: &Code, ranges: &Ranges) -> Webs {
        let alone = |value: u32| Node { root: Value(value), tuple: code.tuple_of(Value(value)), ..Node::default() };
        let mut webs = Webs((0..code.values.info.len() as u32).map(alone).collect());
        let (mut members, mut fixed) = (Vec::new(), Vec::new());
        let mut connect = |input: Value, result: Value| {
            if ranges[input].is_used && ranges[result].is_used && !webs.0[input.index()].feeds.is_defined() {
                webs.unite(input, result);
                members.extend([input, result]);
            }
        };
        for step in &code.steps {
            let slots = step.slots.of(&code.slots);
            for slot in slots.iter().filter(|slot| !slot.is(Constraints::DEF)) {
                let is_copied = step.is_move && slot.is(Constraints::FIXED) && slot.file == slots[0].file;
                if slot.is(Constraints::TIED) || is_copied {
                    let results = code.values_of(&slots[usize::from(slot.partner)]);
                    let pairs = code.values_of(slot).iter().zip(results).enumerate();
                    pairs
                        .filter(|(index, _)| slot.dies(*index))
                        .for_each(|(_, (input, result))| connect(*input, *result));
                } else if slot.is(Constraints::FIXED) {
                    fixed.push(slot);
                }
            }
        }
        for input in &code.phi_inputs {
            // A value that outlives the phi cannot have its register.
            if !ranges.is_live_in(code.values[input.phi].block, input.value)
                && code.values[input.value].constant.is_none()
            {
                connect(input.value, input.phi);
            }
        }
        webs.list_members(code, ranges, members);
        fixed.into_iter().rev().for_each(|slot| webs.promise(code, slot, slot.register));
        webs
    }

    fn find(&mut self, mut value: Value) -> Value {
        while self.0[value.index()].root != value {
            let above = self.0[self.0[value.index()].root.index()].root;
            self.0[value.index()].root = above;
            value = above;
        }
        value
    }

    fn unite(&mut self, input: Value, result: Value) {
        self.0[input.index()].feeds = result;
        let (a, b) = (self.find(input), self.find(result));
        self.0[b.index()].root = a;
    }

    fn list_members(&mut self, code: &Code, ranges: &Ranges, mut members: Vec<Value>) {
        members.sort_unstable_by_key(|value| (ranges[*value].from, value.0));
        members.dedup();
        let width = |tuple: &Option<Member>| tuple.map(|member| code.slots[member.slot as usize].len);
        for member in members.into_iter().rev() {
            let root = self.find(member);
            let web = &mut self.0[root.index()];
            web.tuple = std::cmp::max_by_key(web.tuple, code.tuple_of(member), width);
            let next = std::mem::replace(&mut web.upcoming, member);
            (self.0[member.index()].root, self.0[member.index()].next) = (root, next);
        }
    }

    #[inline]
    fn web(&self, value: Value) -> &Node {
        &self.0[self.0[value.index()].root.index()]
    }

    /// The values that take this one over, as far as is worth following.
    #[inline]
    pub fn heirs(&self, value: Value) -> impl Iterator<Item = Value> {
        const FURTHEST: usize = 6;
        let heir = |value: &Value| Some(self.0[value.index()].feeds).filter(|heir| heir.is_defined());
        std::iter::successors(heir(&value), heir).take(FURTHEST)
    }

    #[inline]
    pub fn tuple(&self, value: Value) -> Option<Member> {
        self.web(value).tuple
    }

    #[inline]
    pub fn register(&self, value: Value) -> Option<Register> {
        self.web(value).register
    }

    #[inline]
    pub fn set_register(&mut self, value: Value, register: Register) {
        let root = self.0[value.index()].root;
        self.0[root.index()].register = Some(register);
    }

    pub fn forget_register(&mut self, value: Value) {
        let root = self.0[value.index()].root;
        self.0[root.index()].register = None;
    }

    fn promise(&mut self, code: &Code, slot: &Slot, first: Register) {
        for (register, value) in (first..).zip(code.values_of(slot)).filter(|(_, value)| value.is_defined()) {
            self.set_register(*value, register);
        }
    }

    /// Where the web's next member is defined, from `now` on. Calls come in the order of their positions.
    #[inline]
    pub fn next_definition(&mut self, value: Value, now: Position, ranges: &Ranges) -> Option<Position> {
        let root = self.0[value.index()].root.index();
        loop {
            let upcoming = Some(self.0[root].upcoming).filter(|upcoming| upcoming.is_defined())?;
            if ranges[upcoming].from >= now {
                return Some(ranges[upcoming].from);
            }
            self.0[root].upcoming = self.0[upcoming.index()].next;
        }
    }
}
