//! What the rounds of a loop did to its variables.
//!
//! An inner loop starts again in each round of the loop around it, and would need a round each time only to see what
//! changes. Taking that from its last visit makes the work grow with the depth of a nest, not double with each level.

use crate::domain::{Key, Linear, Range, State, Symbols, Value};
use crate::graph::Loop;
use crate::program::{Function, Phi, Register};
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub(super) struct LoopVariables<'a> {
    pub phis: &'a [Phi],
    pub tallies: &'a [Register],
}

impl<'a> LoopVariables<'a> {
    pub fn of(function: &'a Function, looped: &'a Loop) -> Self {
        Self { phis: &function.blocks[looped.head].phis, tallies: &looped.tallies }
    }
}

#[derive(Default)]
pub(super) struct Trend(BTreeMap<Place, Change>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Register(Register),
    /// A number at a fixed offset in what a register points to.
    Cell(Register, Key),
    /// Those at all other offsets, whose symbols mean nothing at the next visit.
    OtherCells(Register),
}

enum Change {
    Lost,
    Added(Amount),
    Replaced(Amount),
}

/// Places whose amounts were one `value` change alike again.
struct Amount {
    value: Linear,
    range: Range,
}

impl Trend {
    /// Learns from a round that led from `before` to `after`.
    pub fn note(&mut self, symbols: &Symbols, before: &State, after: &State, variables: LoopVariables) {
        let LoopVariables { phis, tallies } = variables;
        for (register, old) in before.registers() {
            let amount = |value: Linear| Amount { range: after.facts.range(symbols, &value), value };
            // Any other number differs only because paths were merged, which they may not be next time.
            let is_variable = || tallies.contains(register) || phis.iter().any(|phi| phi.result == *register);
            let change = |old: &Linear, new: Option<&Value>| {
                let Some(new) = new.and_then(Value::number) else { return Some(Change::Lost) };
                let is_step = |step: &Linear| step.symbols().all(|one| old.symbols().all(|own| own != one));
                (old != new && is_variable()).then(|| {
                    match new.minus(old).filter(|step| tallies.contains(register) && is_step(step)) {
                        Some(step) => Change::Added(amount(step)),
                        None => Change::Replaced(amount(new.clone())),
                    }
                })
            };
            match (old, after.get(*register)) {
                (Value::Number(old), new) => {
                    self.0.extend(change(old, new).map(|one| (Place::Register(*register), one)))
                }
                (Value::Pointer(old), Some(Value::Pointer(new))) => {
                    let (old, new) = (before.object(old.object), after.object(new.object));
                    let numbers = || old.slots.iter().filter_map(|(key, value)| Some((key, value.number()?)));
                    for (key, number) in numbers().filter(|slot| slot.0.is_fixed()) {
                        self.0.extend(
                            change(number, new.slot(key)).map(|one| (Place::Cell(*register, key.clone()), one)),
                        );
                    }
                    let mut others = numbers().filter(|slot| !slot.0.is_fixed()).peekable();
                    if others.peek().is_some() && others.all(|slot| new.slot(slot.0).is_none()) {
                        self.0.insert(Place::OtherCells(*register), Change::Lost);
                    }
                }
                _ => {}
            }
        }
    }

    /// A guess at `state` after a round. It is only joined in, so a wrong guess loses precision and nothing else.
    pub fn guess(&self, symbols: &mut Symbols, state: &State) -> Option<State> {
        let mut state = (!self.0.is_empty()).then(|| state.clone())?;
        let mut guesses: BTreeMap<Linear, Linear> = BTreeMap::new();
        for (place, change) in &self.0 {
            let mut guess = |amount: &Amount| {
                let Amount { value, range } = amount;
                guesses.entry(value.clone()).or_insert_with(|| symbols.unknown(range.clone())).clone()
            };
            let mut next = |old: &Linear| match change {
                Change::Lost => None,
                Change::Added(amount) => old.plus(&guess(amount)),
                Change::Replaced(amount) => Some(guess(amount)),
            };
            let (Place::Register(register) | Place::Cell(register, _) | Place::OtherCells(register)) = place;
            match (place, state.get(*register).cloned()) {
                (Place::Register(_), Some(Value::Number(old))) => match next(&old) {
                    Some(new) => state.set(*register, new.into()),
                    None => _ = state.take(*register),
                },
                (Place::Cell(..) | Place::OtherCells(_), Some(Value::Pointer(pointer))) => {
                    let is_meant =
                        |key: &Key| if let Place::Cell(_, own) = place { own == key } else { !key.is_fixed() };
                    state.object_mut(pointer.object).slots.retain_mut(|(key, value)| match value {
                        Value::Number(old) if is_meant(key) => next(old).map(|new| *old = new).is_some(),
                        _ => true,
                    });
                }
                _ => {}
            }
        }
        Some(state)
    }
}
