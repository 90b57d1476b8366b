//! The instructions and intrinsics that have no method of their own, by name.

use super::{Builder, Value};
use crate::front::intrinsic_access;
use crate::mir::{Access, Operand};
use crate::tables::builtin::{op, property};
use crate::tables::source::suggestion;
use crate::tables::{Form, Opcode, Predicate, Span, Tables, Ty};

const MAX_RESULTS: usize = 4096;

/// An operand for [`Builder::instruction`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// A register.
    Value(Value),
    /// An immediate.
    Number(i64),
    /// The condition of a compare.
    Predicate(Predicate),
    /// The mask of a shuffle; -1 is undefined.
    Lanes(Vec<i32>),
}

impl From<Value> for Input {
    fn from(value: Value) -> Input {
        Input::Value(value)
    }
}

/// What to use for an instruction that needs more than a list of `Input`s can say.
fn substitute(tables: &Tables, opcode: Opcode) -> Option<&'static str> {
    let is = |any| tables.is(opcode, any);
    Some(match (tables[opcode].form(), opcode) {
        (Form::Intrinsic, _) => return None,
        (Form::Machine | Form::Choice, _) => "only selection makes the GPU's instructions; name an intrinsic",
        (_, op::G_CONSTANT | op::G_FCONSTANT) => "use `int` or `float`",
        (_, op::G_FRAME_INDEX) => "use `private_array`",
        (_, op::G_GLOBAL_VALUE | op::G_CONSTANT_POOL) => "use `address_of` or `constant_table`",
        (_, op::G_PARAMETER) => "use `argument`",
        (_, op::G_CALL) => "use `call`",
        (_, op::G_MEMCPY | op::G_MEMCPY_INLINE | op::G_MEMMOVE) => "use `memcpy` or `memmove`",
        (_, op::G_MEMSET | op::G_BZERO) => "use `memset`",
        (_, op::G_BLOCK_ADDR | op::G_JUMP_TABLE) => "use `switch`",
        (_, op::G_READ_REGISTER | op::G_WRITE_REGISTER) => "it cannot name a register",
        (_, op::PIECES) => "use `vector` and `bitcast`",
        _ if is(property::TERMINATOR) => "use `jump`, `branch`, `switch` or `ret`",
        _ if is(property::PHI) => "use a `variable`",
        _ if is(property::CALLS_INTRINSIC) => "name the intrinsic itself",
        _ if is(property::ATOMIC) => "use `atomic` or `compare_exchange`",
        _ if is(property::MAY_LOAD | property::MAY_STORE) => "use `load`, `store` or an intrinsic",
        _ => return None,
    })
}

impl Builder<'_> {
    /// Any of the GPU's intrinsics, by its name without types, or a generic instruction by its name in MIR. Branches,
    /// phis, constants and plain accesses to memory have only their own methods.
    ///
    /// ```
    /// # use wavesel::{Options, Selector, Ty};
    /// # let selector = Selector::new(&Options::for_gpu("gfx900"))?;
    /// # let mut b = selector.kernel("k");
    /// let x = b.argument(Ty::S32);
    /// let sum_and_carry = b.instruction("G_UADDO", &[Ty::S32, Ty::S1], &[x.into(), x.into()]);
    /// assert_eq!(sum_and_carry[1].ty(), Ty::S1);
    /// # b.finish()?;
    /// # Ok::<(), wavesel::Error>(())
    /// ```
    #[track_caller]
    pub fn instruction(&mut self, name: &str, results: &[Ty], inputs: &[Input]) -> Vec<Value> {
        self.enter("instruction");
        self.require(results.len() <= MAX_RESULTS, || format!("an instruction has at most {MAX_RESULTS} results"));
        let results: Vec<Value> = results.iter().map(|ty| self.fresh(*ty)).collect();
        let Some(opcode) = self.opcode_named(name).filter(|_| results.len() <= MAX_RESULTS) else { return results };
        let mut operands: Vec<Operand> = inputs.iter().map(|input| self.input(input)).collect();
        if let (op::G_DYN_STACKALLOC, [Input::Value(bytes), ..]) = (opcode, inputs) {
            operands[0] = self.round_to_stack(*bytes).reg.into();
        }
        self.append_intrinsic(opcode, &results, &operands, Access::empty());
        results
    }

    /// Appends an instruction, with the access to memory that its row implies.
    pub(super) fn append_intrinsic(&mut self, opcode: Opcode, results: &[Value], inputs: &[Operand], known: Access) {
        let inst = self.append(opcode, results, inputs);
        intrinsic_access::attach(&mut self.function, self.tables, inst, known);
    }

    fn opcode_named(&mut self, name: &str) -> Option<Opcode> {
        let (tables, target) = (self.tables, self.target.as_ref()?);
        let find = |name: &str| tables.opcode(name).map(|opcode| target.pick(opcode));
        let why_not = match find(name) {
            Some(opcode) => match substitute(tables, opcode) {
                None => return Some(opcode),
                Some(advice) => format!("; {advice}"),
            },
            None => {
                let is_accepted = |known: &&str| find(known).is_some_and(|opcode| substitute(tables, opcode).is_none());
                suggestion(name, tables.opcodes.iter().map(|def| tables.name(def.spelling)).filter(is_accepted))
            }
        };
        self.require(false, || format!("the builder cannot make a `{name}`{why_not}"));
        None
    }

    fn input(&mut self, input: &Input) -> Operand {
        match input {
            Input::Value(value) => self.operand(*value),
            Input::Number(number) => Operand::Imm(*number),
            Input::Predicate(test) => Operand::Compare(*test),
            Input::Lanes(lanes) => {
                Operand::Lanes(Span::append(&mut self.function.lanes, lanes.iter().map(|lane| (*lane).max(-1))))
            }
        }
    }
}
