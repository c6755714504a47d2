//! The instruction behind each register of a function, and the code that known values leave reachable.

use crate::program::{Function, Instruction, Operand, Operation, Operator, Predicate, Register, Terminator};

/// A condition is worked out through no more instructions than this.
const DEEPEST: usize = 6;

/// Gives the value of a parameter, or of the result of an instruction, if it is known.
pub type Known<'a> = &'a dyn Fn(Register, Option<&Operation>) -> Option<i64>;

pub struct Definitions<'a> {
    function: &'a Function,
    by_register: Vec<Option<&'a Instruction>>,
}

impl<'a> Definitions<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut by_register = vec![None; function.register_count];
        function.instructions().for_each(|one| by_register[one.result as usize] = Some(one));
        Self { function, by_register }
    }

    /// `None` for a constant, a parameter, a phi, or arithmetic on floating-point numbers.
    pub fn of(&self, operand: Operand) -> Option<&'a Instruction> {
        self.by_register[operand.register()? as usize]
    }

    pub fn operation(&self, operand: Operand) -> Option<&'a Operation> {
        self.of(operand).map(|one| &one.operation)
    }

    pub fn value(&self, operand: Operand, known: Known) -> Option<i64> {
        self.value_within(operand, known, DEEPEST)
    }

    fn value_within(&self, operand: Operand, known: Known, depth: usize) -> Option<i64> {
        let operation = self.operation(operand);
        let inner = |operand| self.value_within(operand, known, depth.checked_sub(1)?);
        match (operand, operation) {
            (Operand::Integer(value), _) => Some(value),
            (Operand::Null, _) => Some(0),
            (_, Some(&Operation::Copy(value))) => inner(value),
            (_, Some(&(Operation::ZeroExtend { value, .. } | Operation::Truncate(value)))) => {
                inner(value).filter(|value| (0..=1).contains(value))
            }
            (_, Some(&Operation::Arithmetic { operator: Operator::Xor, left, right, .. })) => {
                Some(inner(left)? ^ inner(right)?)
            }
            (_, Some(&Operation::Compare { predicate, left, right, .. })) => {
                let (left, right) = (inner(left)?, inner(right)?);
                Some(i64::from(match predicate {
                    Predicate::Equal => left == right,
                    Predicate::NotEqual => left != right,
                    Predicate::Less => left < right,
                    Predicate::LessOrEqual => left <= right,
                    Predicate::Below => (left as u64) < right as u64,
                    Predicate::BelowOrEqual => left as u64 <= right as u64,
                }))
            }
            _ => known(operand.register()?, operation),
        }
    }

    pub fn reachable(&self, known: Known) -> impl Iterator<Item = &'a Instruction> + use<'a> {
        let blocks = &self.function.blocks;
        let (mut is_reached, mut waiting) = (vec![false; blocks.len()], vec![0]);
        while let Some(id) = waiting.pop() {
            if std::mem::replace(&mut is_reached[id], true) {
                continue;
            }
            match blocks[id].terminator {
                Terminator::Branch { condition, yes, no } => match self.value(condition, known) {
                    Some(value) => waiting.push(if value == 0 { no } else { yes }),
                    None => waiting.extend([yes, no]),
                },
                _ => waiting.extend(blocks[id].successors()),
            }
        }
        blocks.iter().zip(is_reached).filter(|block| block.1).flat_map(|block| &block.0.instructions)
    }
}
