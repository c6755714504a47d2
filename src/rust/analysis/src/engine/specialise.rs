//! Summaries of a large helper for the constants that a call passes it, such as a flag that asks for a copy.

use super::arguments::Arguments;
use super::attempt::summarise_for;
use super::{Event, Interpreter, Observer, View};
use crate::domain::{Label, State, Value};
use crate::program::{FunctionId, Operand};
use crate::summary::{Constants, Summary};
use std::rc::Rc;

/// The summaries of one function are no more than this many, and together take no more than this fuel.
const MOST: usize = 16;
const MOST_WORK: usize = 60_000;
/// A specialised run may ask for others, this deep.
const DEEPEST: usize = 4;

/// A helper's faults show in its own run.
struct Unwatched;

impl Observer for Unwatched {
    fn on(&mut self, _: &View, _: &Event) {}
    fn end_run(&mut self, _: FunctionId, _: bool) {}
}

impl Interpreter<'_> {
    pub(super) fn specialised(&self, state: &State, callee: FunctionId, arguments: &Arguments) -> Option<Rc<Summary>> {
        let (context, all) = (self.context, &self.context.specialised);
        let made = all.made[callee].as_ref()?;
        let constant = |argument: &Option<Value>| self.as_constant(state, argument.as_ref()?);
        let constants: Constants = arguments.iter().map(|one| constant(one).unwrap_or(Operand::Unknown)).collect();
        if let Some(known) = made.borrow().iter().find(|known| known.0 == constants) {
            return Some(known.1.clone()).filter(|summary| summary.is_interpreted);
        }
        let count = made.borrow().len() + 1;
        let is_affordable = count <= MOST && count * context.summaries[callee].work <= MOST_WORK;
        if !is_affordable || all.depth.get() >= DEEPEST || constants.iter().all(|one| *one == Operand::Unknown) {
            return None;
        }
        all.depth.set(all.depth.get() + 1);
        let summary = Rc::new(summarise_for(context, &mut Unwatched, callee, &constants));
        all.depth.set(all.depth.get() - 1);
        made.borrow_mut().push((constants, summary.clone()));
        Some(summary).filter(|summary| summary.is_interpreted)
    }

    fn as_constant(&self, state: &State, value: &Value) -> Option<Operand> {
        let pointer = match value {
            Value::Number(number) => return self.range(state, number).as_point().map(Operand::Integer),
            Value::Pointer(pointer) => pointer,
        };
        match &state.object(pointer.object).label {
            Label::Global(global) if self.context.is_fixed(*global) => {
                Some(Operand::Global(*global, pointer.offset.as_ref()?.as_constant()?))
            }
            Label::Functions(all) if all.len() == 1 && state.object(pointer.object).kind.terms.is_empty() => {
                Some(Operand::Function(all[0]))
            }
            _ => None,
        }
    }
}
