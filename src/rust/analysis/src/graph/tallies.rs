//! The variables that a loop adds to. Knowing them saves the rounds that would show that they are no flags.

use super::definitions::Definitions;
use crate::program::{Block, BlockId, Instruction, Kind, Operand, Operation, Operator, Phi, Register};
use rustc_hash::FxHashMap;

/// The values looked at between a variable and its next value.
const MOST_VISITED: usize = 16;

/// What defines each register of a function.
pub(super) struct Sources<'a> {
    pub definitions: &'a Definitions<'a>,
    pub phis: FxHashMap<Register, &'a Phi>,
}

impl Sources<'_> {
    pub fn tallies<'a>(
        &self,
        head: &Block,
        is_inside: impl Fn(BlockId) -> bool,
        body: impl Iterator<Item = &'a Instruction>,
    ) -> Vec<Register> {
        let mut tallies = Vec::new();
        for phi in head.phis.iter().filter(|phi| matches!(phi.kind, Kind::Integer(8..))) {
            let next: Vec<Operand> = phi.incoming.iter().filter(|edge| is_inside(edge.0)).map(|edge| edge.1).collect();
            if self.adds_to(phi.result, &next) {
                tallies.push(phi.result);
            }
        }
        tallies.extend(body.filter_map(|instruction| self.incremented_local(instruction)));
        tallies.sort_unstable();
        tallies.dedup();
        tallies
    }

    fn sum(&self, value: Operand) -> Option<(Operand, Operand)> {
        match self.definitions.operation(value)? {
            Operation::Arithmetic { operator: Operator::Add, left, right, .. } => Some((*left, *right)),
            _ => None,
        }
    }

    /// Whether one of `next` may be `variable` plus something.
    fn adds_to(&self, variable: Register, next: &[Operand]) -> bool {
        let mut found: Vec<(Operand, bool)> = next.iter().map(|value| (*value, false)).collect();
        for at in 0..MOST_VISITED {
            let Some((value, has_added)) = found.get(at).copied() else { break };
            let earlier = match (value.register(), self.sum(value)) {
                (Some(register), _) if register == variable && has_added => return true,
                (_, Some((left, _))) => vec![(left, true)],
                (Some(register), _) if register != variable => {
                    let incoming = self.phis.get(&register).into_iter().flat_map(|phi| &phi.incoming);
                    incoming.take(MOST_VISITED).map(|edge| (edge.1, has_added)).collect()
                }
                _ => continue,
            };
            for one in earlier {
                found.extend((!found.contains(&one)).then_some(one));
            }
        }
        false
    }

    fn incremented_local(&self, instruction: &Instruction) -> Option<Register> {
        let Operation::Store { address, value, .. } = instruction.operation else { return None };
        let Operation::Load { address: source, .. } = self.definitions.operation(self.sum(value)?.0)? else {
            return None;
        };
        address.register().filter(|_| {
            *source == address && matches!(self.definitions.operation(address), Some(Operation::Local { .. }))
        })
    }
}
