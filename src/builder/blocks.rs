//! Blocks, branches and variables: control flow of any shape.
//!
//! Reads and writes of variables are only noted. They become registers and phis when the function is whole, so a block
//! need not be sealed, and blocks may be filled in any order.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::{Builder, Call, Owner, Value};
use crate::analysis::Cfg;
use crate::front::variables::ssa::{self, Ssa};
use crate::mir::{BlockId, Function, Operand, ops, sign_extend};
use crate::tables::builtin::op;
use crate::tables::{Opcode, Ty};

/// A basic block of the function being built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    index: usize,
    owner: Owner,
}

/// A name for values of one type, which may be set any number of times. Each lane has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    index: usize,
    ty: Ty,
    owner: Owner,
}

impl Variable {
    /// The type of its values.
    pub fn ty(self) -> Ty {
        self.ty
    }
}

#[derive(Debug)]
struct BlockState {
    id: BlockId,
    created_by: Call,
    is_laid_out: bool,
    ended_by: Option<Call>,
}

#[derive(Debug)]
pub(super) struct Graph {
    /// The entry is the first.
    blocks: Vec<BlockState>,
    current: usize,
    ssa: Ssa,
    variables: Vec<ssa::Variable>,
}

impl Graph {
    pub fn new(function: &mut Function, created_by: Call) -> Graph {
        let id = function.new_block();
        function[id].line = 1;
        function.append_block(id);
        let entry = BlockState { id, created_by, is_laid_out: true, ended_by: None };
        Graph { blocks: vec![entry], current: 0, ssa: Ssa::default(), variables: Vec::new() }
    }
}

/// Blocks. Each ends with one terminator: `jump`, `branch`, `switch`, `ret`, `unreachable` or `trap`. Lanes may part at
/// any branch. Code that no path reaches is dropped.
impl Builder<'_> {
    /// A new, empty block.
    #[track_caller]
    pub fn create_block(&mut self) -> Block {
        self.enter("create_block");
        self.new_block()
    }

    /// Makes the code from here on go to the end of this block. Blocks lie in the order in which they are first entered.
    #[track_caller]
    pub fn switch_to_block(&mut self, block: Block) {
        self.enter("switch_to_block");
        self.go_to(block);
    }

    /// The block that code goes to.
    pub fn current_block(&self) -> Block {
        Block { index: self.graph.current, owner: self.owner }
    }

    /// Whether the current block has its terminator, and so takes no more code.
    pub fn is_terminated(&self) -> bool {
        self.graph.blocks[self.graph.current].ended_by.is_some()
    }

    /// Ends the block, and goes on in another.
    #[track_caller]
    pub fn jump(&mut self, to: Block) {
        self.enter("jump");
        self.end_with_jump(to);
    }

    /// Ends the block, and goes on in one of two.
    #[track_caller]
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.enter("branch");
        self.end_with_branch(condition, if_true, if_false);
    }

    /// Ends the block, and goes on in that of the case which equals the integer, or else in `otherwise`.
    #[track_caller]
    pub fn switch(&mut self, value: Value, cases: &[(i64, Block)], otherwise: Block) {
        self.enter("switch");
        self.require_scalar("what a switch tests", value.ty);
        let (bits, default) = (value.ty.bits(), self.target_of(otherwise));
        let mut inputs = vec![self.operand(value), default.into()];
        let (mut numbers, mut successors) = (FxHashSet::default(), IndexSet::from([default]));
        for &(number, block) in cases {
            let (case, to) = (sign_extend(number, bits), self.target_of(block));
            let fits = case == number || (number > 0 && number.unbounded_shr(bits) == 0);
            self.require(fits, || format!("the case {number} does not fit `{}`", value.ty));
            self.require(numbers.insert(case), || format!("it has the case {number} twice"));
            inputs.extend([Operand::Int { bits, value: case }, to.into()]);
            successors.insert(to);
        }
        match successors.len() {
            1 => self.end_with_jump(otherwise),
            _ => self.terminate(op::G_SWITCH, &inputs, &Vec::from_iter(successors)),
        }
    }

    /// Ends a block, with the promise that no lane comes to its end.
    #[track_caller]
    pub fn unreachable(&mut self) {
        self.enter("unreachable");
        self.terminate(op::G_UNREACHABLE, &[], &[]);
    }

    /// Ends the block, and aborts the dispatch if a lane comes here.
    #[track_caller]
    pub fn trap(&mut self) {
        self.enter("trap");
        self.append(op::G_TRAP, &[], &[]);
        self.terminate(op::G_UNREACHABLE, &[], &[]);
    }

    pub(super) fn new_block(&mut self) -> Block {
        let id = self.function.new_block();
        self.graph.blocks.push(BlockState { id, created_by: self.call, is_laid_out: false, ended_by: None });
        Block { index: self.graph.blocks.len() - 1, owner: self.owner }
    }

    fn index_of(&mut self, block: Block) -> usize {
        let is_own = block.owner == self.owner && block.index < self.graph.blocks.len();
        self.require(is_own, || "a block comes from another function".to_owned());
        if is_own { block.index } else { 0 }
    }

    fn target_of(&mut self, block: Block) -> BlockId {
        let index = self.index_of(block);
        self.require(index != 0, || "nothing may branch to the entry block; `create_block` gives another".to_owned());
        self.graph.blocks[index].id
    }

    pub(super) fn go_to(&mut self, block: Block) {
        self.graph.current = self.index_of(block);
        self.lay_out(self.graph.current);
    }

    fn lay_out(&mut self, index: usize) {
        let line = self.next_number();
        let state = &mut self.graph.blocks[index];
        if !std::mem::replace(&mut state.is_laid_out, true) {
            self.function[state.id].line = line;
            self.function.append_block(state.id);
        }
    }

    /// The current block, which must still take code.
    pub(super) fn open_block(&mut self) -> BlockId {
        let BlockState { id, ended_by, .. } = self.graph.blocks[self.graph.current];
        if let Some(end) = ended_by {
            self.require(false, || format!("{end} has ended the block; go to another with `switch_to_block`"));
        }
        id
    }

    pub(super) fn terminate(&mut self, opcode: Opcode, inputs: &[Operand], successors: &[BlockId]) {
        self.append(opcode, &[], inputs);
        let state = &mut self.graph.blocks[self.graph.current];
        state.ended_by = Some(self.call);
        self.function.set_even_successors(state.id, successors);
    }

    pub(super) fn end_with_jump(&mut self, to: Block) {
        let to = self.target_of(to);
        self.terminate(op::G_BR, ops![to], &[to]);
    }

    pub(super) fn end_with_branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.require_condition(condition.ty);
        if if_true == if_false {
            return self.end_with_jump(if_true);
        }
        let (condition, if_true, if_false) = (self.reg(condition), self.target_of(if_true), self.target_of(if_false));
        self.append(op::G_BRCOND, &[], ops![condition, if_true]);
        self.terminate(op::G_BR, ops![if_false], &[if_true, if_false]);
    }

    /// Checks that each block that is reached has ended, drops the others, and puts the variables in SSA form.
    pub(super) fn complete_graph(&mut self) {
        (0..self.graph.blocks.len()).for_each(|index| self.lay_out(index));
        let entry = self.function.layout[0];
        self.function[entry].insts.splice(0..0, self.prologue.drain(..));
        let cfg = Cfg::new(&self.function);
        let is_reached = |state: &&BlockState| cfg.rank(&self.function, state.id) < cfg.reachable;
        let open = self.graph.blocks.iter().filter(is_reached).find(|state| state.ended_by.is_none());
        if let Some(&BlockState { created_by, .. }) = open {
            self.require(false, || format!("a block from {created_by} has no terminator, such as `jump` or `ret`"));
        }
        if let (None, Some(target)) = (&self.error, &self.target) {
            std::mem::take(&mut self.graph.ssa).finish(&mut self.function, target, &cfg);
            self.function.remove_unreachable_blocks();
        }
    }
}

/// Variables. They cost nothing: the builder gives them registers and phis.
impl Builder<'_> {
    /// A new variable, which is set to a value here.
    #[track_caller]
    pub fn variable(&mut self, initial: Value) -> Variable {
        self.enter("variable");
        let variable = self.new_variable(initial.ty);
        self.assign(variable, initial);
        variable
    }

    /// A new variable, which is undefined until it is set.
    #[track_caller]
    pub fn declare_variable(&mut self, ty: Ty) -> Variable {
        self.enter("declare_variable");
        self.new_variable(ty)
    }

    /// The value that the variable was last set to, on the path that a lane has come by.
    #[track_caller]
    pub fn get(&mut self, variable: Variable) -> Value {
        self.enter("get");
        self.current_value(variable)
    }

    /// Gives the variable a value of its type.
    #[track_caller]
    pub fn set(&mut self, variable: Variable, value: Value) {
        self.enter("set");
        self.assign(variable, value);
    }

    pub(super) fn new_variable(&mut self, ty: Ty) -> Variable {
        let ty = self.valid(ty);
        self.graph.variables.push(self.graph.ssa.declare(ty));
        Variable { index: self.graph.variables.len() - 1, ty, owner: self.owner }
    }

    fn own_variable(&mut self, variable: Variable) -> ssa::Variable {
        let own = self.graph.variables.get(variable.index).copied();
        let own = own.filter(|own| variable.owner == self.owner && self.graph.ssa.ty(*own) == variable.ty);
        self.require(own.is_some(), || "a variable comes from another function".to_owned());
        own.unwrap_or_else(|| self.graph.ssa.declare(variable.ty))
    }

    pub(super) fn current_value(&mut self, variable: Variable) -> Value {
        let (own, block) = (self.own_variable(variable), self.open_block());
        let reg = self.graph.ssa.read(&mut self.function, own, block);
        self.value_of(reg)
    }

    pub(super) fn assign(&mut self, variable: Variable, value: Value) {
        self.require(value.ty == variable.ty, || format!("the variable is `{}`, not `{}`", variable.ty, value.ty));
        let (own, block, reg) = (self.own_variable(variable), self.open_block(), self.reg(value));
        self.graph.ssa.write(own, block, reg);
    }
}
