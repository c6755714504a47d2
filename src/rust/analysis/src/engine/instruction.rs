//! Reads operands, and runs the instructions that are not calls.

use super::Interpreter;
use crate::access::{AccessPath, Aspect};
use crate::domain::{Definition, Label, Linear, Object, OriginKind, Pointer, Range, State, Value};
use crate::program::{GlobalId, Instruction, Kind, Operand, Operation, Register};
use crate::types::{C_MEMORY, C_NULL, TypeSet, UNINITIALISED};

/// Tags of `Definition::Function` that the interpreter uses. Those of the program are smaller.
pub(super) const FLOAT_CONSTANT: u32 = 1 << 20;
pub(super) const ADDRESS_OF_GLOBAL: u32 = FLOAT_CONSTANT + 1;
pub(super) const ZERO_EXTENSION: u32 = FLOAT_CONSTANT + 2;
pub(super) const TRUNCATION: u32 = FLOAT_CONSTANT + 3;
pub(super) const ARITHMETIC: u32 = FLOAT_CONSTANT + 4;
pub(super) const COMPARISON: u32 = FLOAT_CONSTANT + 5;
pub(super) const TABLE_ENTRY: u32 = FLOAT_CONSTANT + 6;
pub(super) const INHERITANCE: u32 = FLOAT_CONSTANT + 7;

impl Interpreter<'_> {
    pub(super) fn execute(&mut self, instruction: &Instruction, mut states: Vec<State>) -> Vec<State> {
        match &instruction.operation {
            Operation::Call(call) => return self.call(instruction, call, states),
            Operation::Select { condition, yes, no } => {
                return self.select(instruction, *condition, [*no, *yes], states);
            }
            _ => {}
        }
        for state in &mut states {
            if let Some(value) = self.compute(state, instruction) {
                self.assign(state, instruction.result, value);
            }
        }
        states
    }

    fn compute(&mut self, state: &mut State, instruction: &Instruction) -> Option<Value> {
        let kind = instruction.kind;
        Some(match &instruction.operation {
            Operation::Local { count, size } => {
                let length = (*size > 0).then(|| self.number(state, *count, Kind::Integer(64)).times(*size)).flatten();
                state.add(Object { length, ..Object::new(C_MEMORY.into(), self.origin(OriginKind::Computed)) }).into()
            }
            Operation::Load { address, size, volatile } => return self.load(state, *address, kind, *size, *volatile),
            Operation::Store { address, value, kind, size } => {
                let value = self.known(state, *value, *kind);
                let address = self.pointer(state, *address);
                self.store(state, &address, value, *kind, *size);
                return None;
            }
            Operation::Offset { base, bytes, indices } if kind == Kind::Pointer => {
                let mut pointer = self.pointer(state, *base);
                pointer.offset = pointer.offset.and_then(|offset| offset.plus(&Linear::checked(*bytes)?));
                for (index, stride) in indices {
                    let index = self.number(state, *index, Kind::Integer(64));
                    pointer.offset = pointer.offset.and_then(|offset| offset.plus_times(*stride, &index));
                }
                Value::Pointer(pointer)
            }
            Operation::Arithmetic { operator, left, right, wraps } => {
                let (left, right) = (self.number(state, *left, kind), self.number(state, *right, kind));
                self.arithmetic(state, *operator, [&left, &right], kind, *wraps).into()
            }
            Operation::Compare { predicate, left, right, kind: Kind::Pointer } => {
                let (left, right) = (self.pointer(state, *left), self.pointer(state, *right));
                self.compare_pointers(state, *predicate, [&left, &right]).into()
            }
            Operation::Compare { predicate, left, right, kind } => {
                let (a, b) = (self.number(state, *left, *kind), self.number(state, *right, *kind));
                let answer = self.compare(state, *predicate, [&a, &b]);
                match answer.as_constant().is_some() && self.tests_for_overflow(*predicate, [*left, *right], [&a, &b]) {
                    true => self.ledger.symbols.unknown(Range::boolean()).into(),
                    false => answer.into(),
                }
            }
            Operation::Copy(value) => return self.known(state, *value, kind),
            Operation::ZeroExtend { value, from } => {
                let value = self.number(state, *value, Kind::Integer(*from));
                self.zero_extend(state, value, *from).into()
            }
            Operation::Truncate(value) => {
                let value = self.number(state, *value, Kind::Integer(64));
                self.truncate(state, value, kind).into()
            }
            Operation::Pure { tag, operands } if matches!(kind, Kind::Integer(_)) => {
                let values = operands.iter().map(|operand| self.number(state, *operand, Kind::Other)).collect();
                self.ledger.symbols.define(Definition::Function(*tag, values), range_of(kind)).into()
            }
            operation => {
                let mut pointers = Vec::new();
                instruction.for_each_operand(|operand| {
                    pointers.extend(operand.register().and_then(|register| state.get(register).cloned()))
                });
                pointers.iter().for_each(|value| state.escape(&mut self.ledger, value));
                if matches!(operation, Operation::Opaque(_)) {
                    self.write_anywhere(state, crate::api::Writes::DATA);
                }
                return (kind == Kind::Pointer)
                    .then(|| self.add_unknown(state, TypeSet::POINTER, OriginKind::Computed).into());
            }
        })
    }

    /// Follows both choices as separate paths, as the `if` that the optimiser replaced would.
    fn select(
        &mut self,
        instruction: &Instruction,
        condition: Operand,
        choices: [Operand; 2],
        states: Vec<State>,
    ) -> Vec<State> {
        let mut chosen = Vec::new();
        for mut state in states {
            let condition = self.number(&mut state, condition, Kind::Integer(1));
            for (truth, choice) in (0..).zip(choices) {
                let mut state = state.clone();
                if self.assume(&mut state, &condition, &Range::point(truth)) {
                    if let Some(value) = self.known(&mut state, choice, instruction.kind) {
                        self.assign(&mut state, instruction.result, value);
                    }
                    chosen.push(state);
                }
            }
        }
        if chosen.len() > self.effort.states { self.merge(chosen) } else { chosen }
    }

    /// Sets a register, and names the object after its variable.
    pub(super) fn assign(&mut self, state: &mut State, register: Register, value: Value) {
        if self.context.program.functions[self.site.function].variable(register).is_some() {
            if let Value::Pointer(Pointer { object, interior: false, .. }) = value
                && (state.object(object).variable.is_none() || self.has_received(state, object))
            {
                state.object_mut(object).variable = Some((self.site.function, register));
            }
            if let Some(path) = self.input_behind(state, &value).filter(|_| self.callers.is_empty()) {
                self.usage.entry(path).or_default().variable.get_or_insert(register);
            }
        }
        state.set(register, value);
    }

    /// The part of an input that a value is, or was read from.
    fn input_behind(&self, state: &State, value: &Value) -> Option<AccessPath> {
        let path = match value {
            Value::Pointer(pointer) => state.object(pointer.object).inputs.first()?,
            Value::Number(number) => match self.ledger.symbols.definition(number.as_symbol()?) {
                Definition::Input(path, Aspect::Through(_) | Aspect::Item(0)) => path,
                _ => return None,
            },
        };
        (!path.is_root()).then(|| path.clone())
    }

    /// `None` for a floating-point number or aggregate of which nothing has been asked.
    pub(super) fn known(&mut self, state: &mut State, operand: Operand, kind: Kind) -> Option<Value> {
        match kind {
            Kind::Pointer | Kind::Integer(_) => Some(self.value(state, operand, kind)),
            _ => state.get(operand.register()?).cloned(),
        }
    }

    pub(super) fn value(&mut self, state: &mut State, operand: Operand, kind: Kind) -> Value {
        let constant = |kind: i64, this: &Self| Object::new(kind.into(), this.origin(OriginKind::Null));
        match operand {
            Operand::Register(register) => {
                let value = state.get(register).cloned().unwrap_or_else(|| {
                    let value = self.unknown(state, kind, OriginKind::Computed);
                    state.set(register, value.clone());
                    value
                });
                // An integer that is cast to a pointer may point anywhere.
                let is_cast = kind == Kind::Pointer && value.object().is_none();
                if is_cast { self.unknown(state, kind, OriginKind::Computed) } else { value }
            }
            Operand::Integer(constant) => Linear::checked(constant).unwrap_or_else(|| self.ledger.symbols.any()).into(),
            Operand::Float(bits) => {
                let halves = [bits >> 32, bits & 0xffff_ffff].map(|half| Linear::from(half as i64));
                self.ledger.symbols.define(Definition::Function(FLOAT_CONSTANT, halves.into()), Range::all()).into()
            }
            Operand::Null => state.add(constant(C_NULL, self)).into(),
            Operand::Undefined if kind == Kind::Pointer => state.add(constant(UNINITIALISED, self)).into(),
            Operand::Function(id) => {
                state.add(Object { label: Label::function(id), ..constant(C_MEMORY, self) }).into()
            }
            Operand::Global(id, offset) => {
                Value::Pointer(Pointer { offset: Linear::checked(offset), ..self.global(state, id) })
            }
            Operand::Undefined | Operand::Unknown => self.unknown(state, kind, OriginKind::Computed),
        }
    }

    fn global(&mut self, state: &mut State, id: GlobalId) -> Pointer {
        if let Some((_, object)) = state.globals.iter().find(|known| known.0 == id) {
            return (*object).into();
        }
        let object = Object {
            label: Label::Global(id),
            escaped: true,
            ..Object::new(C_MEMORY.into(), self.origin(OriginKind::Global(id)))
        };
        let object = state.add(object);
        if !self.context.is_fixed(id) {
            state.globals.push((id, object));
        }
        object.into()
    }

    pub(super) fn unknown(&mut self, state: &mut State, kind: Kind, source: OriginKind) -> Value {
        match kind {
            Kind::Pointer => self.add_unknown(state, TypeSet::POINTER, source).into(),
            _ => self.ledger.symbols.unknown(range_of(kind)).into(),
        }
    }

    pub(super) fn number(&mut self, state: &mut State, operand: Operand, kind: Kind) -> Linear {
        let value = self.value(state, operand, kind);
        self.as_number(state, value)
    }

    pub(super) fn as_number(&mut self, state: &mut State, value: Value) -> Linear {
        if let Value::Number(number) = value {
            return number;
        }
        state.escape(&mut self.ledger, &value);
        self.ledger.symbols.any()
    }

    pub(super) fn pointer(&mut self, state: &mut State, operand: Operand) -> Pointer {
        match self.value(state, operand, Kind::Pointer) {
            Value::Pointer(pointer) => pointer,
            Value::Number(_) => self.add_unknown(state, TypeSet::POINTER, OriginKind::Computed).into(),
        }
    }
}

pub(super) fn range_of(kind: Kind) -> Range {
    if kind == Kind::Integer(1) { Range::boolean() } else { Range::all() }
}
