//! Structured branches and loops, as blocks and variables.

use std::ops::Range;

use super::{Block, Builder, Value, Variable, types_of};
use crate::front::address::constant_of;
use crate::tables::builtin::op;
use crate::tables::{Predicate, Ty};

/// A loop whose body is being built.
#[derive(Clone, Debug)]
pub(super) struct Loop {
    /// Where `continue_loop` and `break_loop` go.
    next: Block,
    exit: Block,
    carried: Vec<Variable>,
}

/// Branches. A body may end early, with `ret`, `break_loop` or `continue_loop`; any values that it gives are then unused.
impl Builder<'_> {
    /// Runs `body` in the lanes where `condition` holds.
    #[track_caller]
    pub fn if_then(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        self.enter("if_then");
        self.guarded(condition, body);
    }

    /// Runs one body in each lane.
    #[track_caller]
    pub fn if_then_else(&mut self, condition: Value, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        self.enter("if_then_else");
        self.either(condition, then, otherwise);
    }

    /// Runs `body` in the lanes where `condition` holds, and gives its values there and `otherwise` elsewhere.
    #[track_caller]
    pub fn when(
        &mut self,
        condition: Value,
        otherwise: &[Value],
        body: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        self.enter("when");
        let results = self.variables_from(otherwise);
        self.guarded(condition, |b| b.run_into(&results, body));
        self.current_values(&results)
    }

    /// Runs one body in each lane, and gives its values, which have these types.
    #[track_caller]
    pub fn if_else(
        &mut self,
        condition: Value,
        types: &[Ty],
        then: impl FnOnce(&mut Self) -> Vec<Value>,
        otherwise: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        self.enter("if_else");
        let results: Vec<Variable> = types.iter().map(|ty| self.new_variable(*ty)).collect();
        self.either(condition, |b| b.run_into(&results, then), |b| b.run_into(&results, otherwise));
        self.current_values(&results)
    }

    /// Leaves the function with these results, in the lanes where `condition` holds.
    #[track_caller]
    pub fn return_if(&mut self, condition: Value, results: &[Value]) {
        self.enter("return_if");
        self.guarded(condition, |b| b.leave(results));
    }

    /// Runs the caller's code. What follows is again the work of the call in hand.
    fn run<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let call = self.call;
        let outcome = body(self);
        self.call = call;
        outcome
    }

    fn run_into(&mut self, variables: &[Variable], body: impl FnOnce(&mut Self) -> Vec<Value>) {
        let values = self.run(body);
        if !self.is_terminated() {
            self.assign_all("a body gives", variables, &values);
        }
    }

    /// Fills a block, and goes on to another unless the body has left.
    fn fill(&mut self, block: Block, body: impl FnOnce(&mut Self), next: Block) {
        self.go_to(block);
        self.run(body);
        if !self.is_terminated() {
            self.end_with_jump(next);
        }
    }

    fn guarded(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let (inside, join) = (self.new_block(), self.new_block());
        self.end_with_branch(condition, inside, join);
        self.fill(inside, body, join);
        self.go_to(join);
    }

    fn either(&mut self, condition: Value, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let (if_true, if_false, join) = (self.new_block(), self.new_block(), self.new_block());
        self.end_with_branch(condition, if_true, if_false);
        self.fill(if_true, then, join);
        self.fill(if_false, otherwise, join);
        self.go_to(join);
    }

    fn variables_from(&mut self, values: &[Value]) -> Vec<Variable> {
        let variables: Vec<Variable> = types_of(values).into_iter().map(|ty| self.new_variable(ty)).collect();
        variables.iter().zip(values).for_each(|(variable, value)| self.assign(*variable, *value));
        variables
    }

    fn assign_all(&mut self, what: &str, variables: &[Variable], values: &[Value]) {
        self.require_types(what, values, &variables.iter().map(|variable| variable.ty()).collect::<Vec<_>>());
        variables.iter().zip(values).for_each(|(variable, value)| self.assign(*variable, *value));
    }

    fn current_values(&mut self, variables: &[Variable]) -> Vec<Value> {
        variables.iter().map(|variable| self.current_value(*variable)).collect()
    }
}

/// Loops. Each lane leaves a loop in its own time, and waits at its end for the others.
impl Builder<'_> {
    /// Runs `body` again and again, until it breaks or returns.
    #[track_caller]
    pub fn repeat(&mut self, body: impl FnOnce(&mut Self)) {
        self.enter("repeat");
        self.endless(Vec::new(), body);
    }

    /// Runs `body` as long as `condition`, which is computed before each round, holds.
    #[track_caller]
    pub fn while_loop(&mut self, condition: impl FnOnce(&mut Self) -> Value, body: impl FnOnce(&mut Self)) {
        self.enter("while_loop");
        self.endless(Vec::new(), |b| {
            let goes_on = b.run(condition);
            let (inside, exit) = (b.new_block(), b.innermost().exit);
            b.end_with_branch(goes_on, inside, exit);
            b.go_to(inside);
            body(b);
        });
    }

    /// Runs `body` for each `step`th index of a range. All three are unsigned, and may differ between lanes.
    #[track_caller]
    pub fn for_range(&mut self, range: Range<Value>, step: Value, body: impl FnOnce(&mut Self, Value)) {
        self.enter("for_range");
        self.counted(range, step, Vec::new(), body);
    }

    /// Runs `body` for each index from 0 up to the unsigned `count`, which may differ between lanes.
    ///
    /// `body` gets the index and the loop's values, which start as `initial`, and gives their next ones.
    #[track_caller]
    pub fn for_each(
        &mut self,
        count: Value,
        initial: &[Value],
        body: impl FnOnce(&mut Self, Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        self.enter("for_each");
        let (zero, one) = (self.integer(count.ty, 0), self.integer(count.ty, 1));
        let carried = self.variables_from(initial);
        self.counted(zero..count, one, carried.clone(), |b, index| {
            let values = b.current_values(&carried);
            b.run_into(&carried, |b| body(b, index, &values));
        });
        self.current_values(&carried)
    }

    /// A loop that runs at least once.
    ///
    /// `body` gets the loop's values, which start as `initial`. It gives a condition that ends the loop for a lane, and
    /// the next values. Each lane's last such values are the result.
    #[track_caller]
    pub fn repeat_until(
        &mut self,
        initial: &[Value],
        body: impl FnOnce(&mut Self, &[Value]) -> (Value, Vec<Value>),
    ) -> Vec<Value> {
        self.enter("repeat_until");
        let carried = self.variables_from(initial);
        self.endless(carried.clone(), |b| {
            let values = b.current_values(&carried);
            let (is_done, values) = b.run(|b| body(b, &values));
            if !b.is_terminated() {
                b.assign_all("a body gives", &carried, &values);
                let Loop { next, exit, .. } = b.innermost();
                b.end_with_branch(is_done, exit, next);
            }
        });
        self.current_values(&carried)
    }

    /// Ends the block, and leaves the innermost loop. Its values stay as the round got them.
    #[track_caller]
    pub fn break_loop(&mut self) {
        self.enter("break_loop");
        let exit = self.innermost().exit;
        self.end_with_jump(exit);
    }

    /// As [`break_loop`](Self::break_loop), with these as the result of a `for_each` or a `repeat_until`.
    #[track_caller]
    pub fn break_with(&mut self, values: &[Value]) {
        self.enter("break_with");
        let Loop { exit, carried, .. } = self.innermost();
        self.assign_all("it gives", &carried, values);
        self.end_with_jump(exit);
    }

    /// Leaves the innermost loop in the lanes where `condition` holds.
    #[track_caller]
    pub fn break_if(&mut self, condition: Value) {
        self.enter("break_if");
        let exit = self.innermost().exit;
        self.jump_if(condition, exit);
    }

    /// Ends the block, and starts the next round of the innermost loop. Its values stay as this round got them.
    #[track_caller]
    pub fn continue_loop(&mut self) {
        self.enter("continue_loop");
        let next = self.innermost().next;
        self.end_with_jump(next);
    }

    /// As [`continue_loop`](Self::continue_loop), with these as the next values of a `for_each` or a `repeat_until`.
    #[track_caller]
    pub fn continue_with(&mut self, values: &[Value]) {
        self.enter("continue_with");
        let Loop { next, carried, .. } = self.innermost();
        self.assign_all("it gives", &carried, values);
        self.end_with_jump(next);
    }

    /// Starts the next round of the innermost loop in the lanes where `condition` holds.
    #[track_caller]
    pub fn continue_if(&mut self, condition: Value) {
        self.enter("continue_if");
        let next = self.innermost().next;
        self.jump_if(condition, next);
    }

    fn jump_if(&mut self, condition: Value, to: Block) {
        let rest = self.new_block();
        self.end_with_branch(condition, to, rest);
        self.go_to(rest);
    }

    fn innermost(&mut self) -> Loop {
        self.require(!self.loops.is_empty(), || "it is in no loop's body; `jump` goes to any block".to_owned());
        let here = self.current_block();
        self.loops.last().cloned().unwrap_or(Loop { next: here, exit: here, carried: Vec::new() })
    }

    fn fill_loop(&mut self, header: Block, this: Loop, body: impl FnOnce(&mut Self)) {
        let next = this.next;
        self.loops.push(this);
        self.fill(header, body, next);
        self.loops.pop();
    }

    fn endless(&mut self, carried: Vec<Variable>, body: impl FnOnce(&mut Self)) {
        let (header, exit) = (self.new_block(), self.new_block());
        self.end_with_jump(header);
        self.fill_loop(header, Loop { next: header, exit, carried }, body);
        self.go_to(exit);
    }

    /// The test stands before the loop and at its end, so that a round takes one branch.
    fn counted(
        &mut self,
        Range { start, end }: Range<Value>,
        step: Value,
        carried: Vec<Variable>,
        body: impl FnOnce(&mut Self, Value),
    ) {
        self.require_scalar("an index", start.ty);
        self.require_types("the end and the step are", &[end, step], &[start.ty; 2]);
        let step_reg = self.reg(step);
        let known_step = constant_of(&self.function, step_reg);
        self.require(known_step != Some(0), || "the step is 0".to_owned());
        let (counter, has_any) = (self.variables_from(&[start])[0], self.compared(Predicate::ULT, start, end));
        self.guarded(has_any, |b| {
            let (header, latch, exit) = (b.new_block(), b.new_block(), b.new_block());
            b.end_with_jump(header);
            b.go_to(header);
            let index = b.current_value(counter);
            b.fill_loop(header, Loop { next: latch, exit, carried }, |b| body(b, index));
            b.go_to(latch);
            let next = b.apply(op::G_ADD, index.ty, &[index, step]);
            b.assign(counter, next);
            let is_done = if known_step == Some(1) {
                b.compared(Predicate::UGE, next, end)
            } else {
                // The next index may wrap around.
                let left = b.apply(op::G_SUB, index.ty, &[end, index]);
                b.compared(Predicate::ULE, left, step)
            };
            b.end_with_branch(is_done, exit, header);
            b.go_to(exit);
        });
    }
}
