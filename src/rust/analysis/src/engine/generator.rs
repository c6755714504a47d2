//! Follows the state of R's random number generator through rows and summaries.

use super::arguments::{Arguments, callbacks, object_at};
use super::rebuild::Binding;
use super::{Event, Interpreter};
use crate::api::{Contract, Handling, Model};
use crate::domain::{Facts, Generator, GeneratorUse, Key, Origin, Phase, State};
use crate::summary::Summary;
use crate::types::{LANGUAGE, SYMBOL, TypeSet};

impl Interpreter<'_> {
    pub(super) fn move_generator(&mut self, state: &mut State, row: &Contract, arguments: &Arguments, by: Origin) {
        let evaluates = matches!(row.model, Some(Model::Evaluate | Model::TryEvaluate));
        let (action, after) = match row.handling {
            Some(Handling::Draws) => (Some(GeneratorUse::Draw), Generator::drawn_at(by.location)),
            Some(Handling::LoadsGenerator) => (Some(GeneratorUse::Load), Generator::in_phase(Phase::Loaded)),
            Some(Handling::SavesGenerator) => (None, Generator::in_phase(Phase::Saved)),
            Some(Handling::GuardsGenerator) => (None, Generator::in_phase(Phase::Guarded)),
            _ if evaluates && self.is_open_call(state, arguments) => {
                (Some(GeneratorUse::Evaluate), Generator::default())
            }
            _ if row.calls_back() => return self.lend_generator(state, arguments),
            _ => return,
        };
        action.into_iter().for_each(|action| self.use_generator(state, &state.facts, action, by));
        state.resources.generator = state.resources.generator.then(after);
    }

    /// Code that is not followed is given functions to call.
    pub(super) fn lend_generator(&self, state: &mut State, arguments: &Arguments) {
        if callbacks(state, arguments).any(|callback| self.context.effects[callback].moves_generator) {
            state.resources.generator = state.resources.generator.then(Generator::in_phase(Phase::Unknown));
        }
    }

    pub(super) fn apply_generator_uses(&mut self, state: &State, summary: &Summary, binding: &Binding) {
        for (action, when) in &summary.generator_uses {
            if let Some(facts) = self.facts_when(when, binding) {
                self.use_generator(state, &facts, *action, binding.origin);
            }
        }
    }

    fn use_generator(&mut self, state: &State, facts: &Facts, action: GeneratorUse, by: Origin) {
        self.raise(state, Event::Generator { action, by });
        let is_settled = self.generator_uses.get(&action).is_some_and(|when| when.always_holds());
        if state.resources.generator.phase == Phase::Given && !is_settled {
            let when = self.condition(facts);
            self.generator_uses.entry(action).and_modify(|known| known.weaken(&when)).or_insert(when);
        }
    }

    /// Whether the first argument is a call of a function that the routine's caller chooses.
    fn is_open_call(&self, state: &State, arguments: &Arguments) -> bool {
        let Some(call) = object_at(arguments, 0).filter(|id| self.types(state, *id).has(LANGUAGE)) else {
            return false;
        };
        let callee = state.object(call).slot(&Key::Car).and_then(|callee| callee.object()).unwrap_or(call);
        !state.object(callee).inputs.is_empty() && self.types(state, callee) != TypeSet::of(&[SYMBOL])
    }
}
