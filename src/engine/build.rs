//! Builds instructions, for a plain builder and for a rewriter alike.

use smallvec::SmallVec;

use super::{MirBuilder, Reused};
use crate::mir::{BlockId, FloatFormat, InstId, MemOperand, Operand, VReg, ops, sign_extend};
use crate::tables::builtin::{op, property};
use crate::tables::{ClassId, Form, Opcode, OpcodeDef, OperandDef, Role, Ty};

pub(super) type Operands = SmallVec<[Operand; 12]>;

/// In the inputs of any of these methods, a number in the place of a register becomes a constant.
pub trait Build<'a>: Sized {
    fn builder(&mut self) -> &mut MirBuilder<'a>;

    /// Adds an instruction that `create` has made. A rewriter shows it to its pass, which may replace it in turn.
    fn submit(&mut self, inst: InstId);

    /// Builds an instruction with one result.
    fn build(&mut self, opcode: Opcode, ty: Ty, inputs: &[Operand]) -> VReg {
        let result = self.builder().f.new_reg(ty);
        self.emit(opcode, ops![result], inputs);
        self.builder().f.resolve(result)
    }

    /// Builds an instruction with several results.
    fn build_many<const N: usize>(&mut self, opcode: Opcode, types: [Ty; N], inputs: &[Operand]) -> [VReg; N] {
        let results = types.map(|ty| self.builder().f.new_reg(ty));
        self.emit(opcode, &results.map(Operand::from), inputs);
        results.map(|result| self.builder().f.resolve(result))
    }

    /// Builds a machine instruction whose one result has this class.
    fn build_in(&mut self, opcode: Opcode, class: ClassId, inputs: &[Operand]) -> VReg {
        let result = self.builder().new_in(class);
        self.emit(opcode, ops![result], inputs);
        self.builder().f.resolve(result)
    }

    /// Builds an instruction on given results. Optional operands may be left off the end.
    fn emit(&mut self, opcode: Opcode, results: &[Operand], inputs: &[Operand]) {
        let inst = self.create(opcode, results, inputs);
        self.submit(inst);
    }

    /// As `emit`, with a memory operand in place of the origin's.
    fn emit_access(&mut self, opcode: Opcode, results: &[Operand], inputs: &[Operand], memory: MemOperand) {
        let inst = self.create(opcode, results, inputs);
        let function = &mut *self.builder().f;
        function[inst].memory = function.add_memory(memory);
        self.submit(inst);
    }

    /// Makes an instruction for the caller to adjust, and then to `submit` or `place`.
    fn create(&mut self, opcode: Opcode, results: &[Operand], inputs: &[Operand]) -> InstId {
        let b = self.builder();
        let (tables, opcode) = (b.tables, b.target.pick(opcode));
        let def = &tables[opcode];
        if def.form() != Form::Machine && inputs.iter().any(|input| input.reg().is_none()) {
            let declared = &def.operands.of(&tables.operands)[def.results.into()..];
            if literals(declared, inputs).next().is_some() {
                let inputs = with_constants(self, def, results, inputs);
                return self.builder().add(opcode, def, results, &inputs);
            }
        }
        b.add(opcode, def, results, inputs)
    }

    /// A register that holds a number, or a float rounded to the type. A vector holds it in each element.
    fn literal(&mut self, ty: Ty, value: Operand) -> VReg {
        match (value, FloatFormat::of_size(ty.element_bits())) {
            (Operand::Reg { reg, .. }, _) => reg,
            _ if ty.is_vector() => {
                let element = self.literal(ty.element(), value);
                self.build(op::G_BUILD_VECTOR, ty, &vec![element.into(); ty.lanes() as usize])
            }
            (Operand::Float(from, bits), Some(to)) => {
                let bits = if from.bits() == to.bits() { bits } else { to.encode(from.decode(bits)) };
                let key = Reused::Constant(ty, sign_extend(bits as i64, ty.bits()));
                build_once(self, key, op::G_FCONSTANT, ty, &[Operand::Float(to, bits)])
            }
            (Operand::WideInt { .. }, _) => {
                let function = &mut *self.builder().f;
                let value = function.add_int(ty.bits(), function.big_int(value).unwrap_or_default());
                self.build(op::G_CONSTANT, ty, &[value])
            }
            _ => {
                let (bits, value) = (ty.bits(), sign_extend(value.int().unwrap_or_default(), ty.bits()));
                build_once(self, Reused::Constant(ty, value), op::G_CONSTANT, ty, &[Operand::Int { bits, value }])
            }
        }
    }

    fn constant(&mut self, ty: Ty, value: i64) -> VReg {
        self.literal(ty, value.into())
    }

    fn undef(&mut self, ty: Ty) -> VReg {
        build_once(self, Reused::Undefined(ty), op::G_IMPLICIT_DEF, ty, &[])
    }

    /// Runs `add` just before the terminators of a finished block.
    fn at_end_of<T>(&mut self, block: BlockId, add: impl FnOnce(&mut Self) -> T) -> T {
        let b = self.builder();
        let mut insts = b.open_block(block);
        let count = insts.iter().rev().take_while(|inst| b.tables.is_terminator(b.f, **inst)).count();
        let terminators: SmallVec<[InstId; 4]> = insts.drain(insts.len() - count..).collect();
        std::mem::swap(&mut b.out, &mut insts);
        let outcome = add(self);
        let b = self.builder();
        std::mem::swap(&mut b.out, &mut insts);
        if !b.phis.is_empty() {
            insts.splice(0..0, b.phis.drain(..));
        }
        insts.extend_from_slice(&terminators);
        b.f[block].insts = insts;
        outcome
    }
}

impl<'a> Build<'a> for MirBuilder<'a> {
    fn builder(&mut self) -> &mut MirBuilder<'a> {
        self
    }

    fn submit(&mut self, inst: InstId) {
        self.place(inst);
    }
}

fn build_once<'a>(b: &mut impl Build<'a>, key: Reused, opcode: Opcode, ty: Ty, inputs: &[Operand]) -> VReg {
    b.builder().reused(key).unwrap_or_else(|| {
        let reg = b.build(opcode, ty, inputs);
        b.builder().reuse(key, reg);
        reg
    })
}

/// The position and role of each number that stands where the instruction takes a register.
fn literals(declared: &[OperandDef], inputs: &[Operand]) -> impl Iterator<Item = (usize, Role)> {
    let numbers = (0..inputs.len()).filter(|index| inputs[*index].reg().is_none());
    numbers
        .filter_map(|index| Some((index, declared.get(index).or(declared.last())?.role())))
        .filter(|(_, role)| role.is_generic())
}

#[inline(never)]
fn with_constants<'a>(b: &mut impl Build<'a>, def: &OpcodeDef, results: &[Operand], inputs: &[Operand]) -> Operands {
    let declared = &def.operands.of(&b.builder().tables.operands)[def.results.into()..];
    let mut registers = Operands::from_slice(inputs);
    for (index, role) in literals(declared, inputs) {
        let builder = b.builder();
        // The elements of a vector are the one case where the result decides another type.
        let element = || Some(builder.ty(results.first()?.reg()?).element()).filter(|ty| ty.space().is_none());
        let ty = builder.type_for(def, role, results, inputs).or_else(element).unwrap_or(Ty::S32);
        registers[index] = b.literal(ty, inputs[index]).into();
    }
    registers
}

impl MirBuilder<'_> {
    /// Makes the instruction on just these operands, and the usual values of those left off.
    fn add(&mut self, opcode: Opcode, def: &OpcodeDef, results: &[Operand], inputs: &[Operand]) -> InstId {
        let first = self.f.operands.len();
        results.iter().for_each(|result| self.f.push_result(result));
        self.f.push_inputs(inputs.iter().copied(), def.form() == Form::Machine);
        let given = usize::from(def.results) + inputs.len();
        if given < def.operands.len as usize {
            let usual = |operand: &OperandDef| match operand.role() {
                Role::Optional(usual) => Some(Operand::from(usual)),
                _ => None,
            };
            self.f.operands.extend(def.operands.of(&self.tables.operands)[given..].iter().map_while(usual));
        }
        let inst = self.finish(opcode, def, first, results.len());
        self.f.add_built(inst)
    }

    /// The type that the other operands give to an operand of this role.
    pub(super) fn type_for(&self, def: &OpcodeDef, role: Role, results: &[Operand], inputs: &[Operand]) -> Option<Ty> {
        let (declared_results, declared_inputs) = def.operands.of(&self.tables.operands).split_at(def.results.into());
        let mut registers = (declared_results.iter().zip(results).chain(declared_inputs.iter().zip(inputs)))
            .filter_map(|(declared, operand)| Some((declared.role(), self.ty(operand.reg()?))));
        match role {
            Role::Typed(index, usual) => {
                let sibling = registers.clone().find(|(role, _)| matches!(role, Role::Typed(own, _) if *own == index));
                sibling.map(|(_, ty)| ty).or_else(|| {
                    let model = registers.next().filter(|_| def.properties.intersects(property::LANEWISE));
                    (!usual.is_none()).then(|| usual.times(model.map_or(1, |(_, ty)| ty.lanes())))
                })
            }
            Role::OfKind(kind) => self.tables.exact_type(kind),
            _ => None,
        }
    }
}
