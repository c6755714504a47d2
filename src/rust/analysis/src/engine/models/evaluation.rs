//! Calls of R code, where something is known of their outcome.

use crate::domain::{Key, ObjectId, Pointer, State};
use crate::engine::Interpreter;
use crate::engine::arguments::{Arguments, object_at};
use crate::program::Kind;
use crate::types::{LANGUAGE, SYMBOL, TypeSet};

impl Interpreter<'_> {
    /// Whether the first argument is a call that can only end in an error.
    pub(in crate::engine) fn is_call_of_stop(&self, state: &State, arguments: &Arguments) -> bool {
        let call = object_at(arguments, 0).filter(|id| self.types(state, *id) == TypeSet::of(&[LANGUAGE]));
        let callee = call.and_then(|id| state.object(id).slot(&Key::Car)?.object());
        let name = callee.filter(|id| self.types(state, *id).has(SYMBOL)).and_then(|id| state.object(id).text());
        name.is_some_and(|name| &**name == "stop")
    }

    /// `R_tryEval()` sets its flag exactly when it gives a null pointer.
    pub(in crate::engine) fn report_failure(&mut self, state: &mut State, result: ObjectId, flag: &Pointer) {
        if !self.types(state, flag.object).overlaps(TypeSet::NULL_POINTER) {
            let has_failed = self.lies_in(state, &state.object(result).kind, TypeSet::NULL_POINTER.into());
            self.store(state, flag, Some(has_failed.into()), Kind::Integer(32), 4);
        }
    }
}
