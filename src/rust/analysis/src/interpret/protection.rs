//! The protect stack, and what a collection does.

use super::Interpreter;
use crate::domain::{Life, Linear, Note, ObjectId, Protection, Range, State};

/// Older entries of the protect stack are trusted to stay there, which bounds the size of a state.
const MOST_FOLLOWED: usize = 64;

impl Interpreter<'_> {
    pub(super) fn protect(&mut self, state: &mut State, object: ObjectId) {
        self.record(state, object, |usage| usage.protected = true);
        self.shelter_twins(state, object);
        state.stack.push(Protection { position: state.depth.clone(), object, location: self.site.location });
        state.depth = state.depth.shifted(1);
        if state.stack.len() > MOST_FOLLOWED {
            let oldest = state.stack.remove(0);
            state.make_safe(oldest.object);
        }
    }

    /// Protecting an object may protect those that may be the same.
    pub(super) fn shelter_twins(&self, state: &mut State, object: ObjectId) {
        state.twins(object).into_iter().for_each(|twin| state.make_safe(twin));
    }

    pub(super) fn unprotect(&mut self, state: &mut State, count: &Linear) {
        let depth = state.depth.minus(count).unwrap_or_else(|| self.ledger.symbols.any());
        state.depth = state.facts.simplify(&self.ledger.symbols, &depth);
        while let Some(top) = state.stack.last() {
            let room = state.depth.minus(&top.position);
            let object = top.object;
            match room.and_then(|room| state.facts.decide(&self.ledger.symbols, &room, &Range::at_least(1))) {
                Some(true) => break,
                Some(false) => {}
                None => state.make_safe(object),
            }
            state.stack.pop();
        }
    }

    pub(super) fn unprotect_pointer(&mut self, state: &mut State, object: ObjectId) {
        state.depth = state.depth.shifted(-1);
        match state.stack.iter().rposition(|entry| entry.object == object) {
            Some(at) => {
                state.stack.remove(at);
                state.stack[at..].iter_mut().for_each(|entry| entry.position = entry.position.shifted(-1));
            }
            None => self.forget_stack(state),
        }
    }

    pub(super) fn reprotect(&mut self, state: &mut State, object: ObjectId, position: &Linear) {
        self.record(state, object, |usage| usage.protected = true);
        self.shelter_twins(state, object);
        match state.stack.iter_mut().find(|entry| entry.position == *position) {
            Some(entry) => entry.object = object,
            None => state.make_safe(object),
        }
    }

    pub(super) fn forget_stack(&self, state: &mut State) {
        std::mem::take(&mut state.stack).into_iter().for_each(|entry| state.make_safe(entry.object));
    }

    /// The garbage collector may run, while the callee keeps `guarded` alive.
    pub(super) fn collect(&mut self, state: &mut State, guarded: &[ObjectId], call: Note) {
        state.collected = true;
        let call = self.outermost_call(call);
        if state.objects().all(|id| state.object(id).life != Life::Mortal) {
            return;
        }
        let alive = state.survivors(guarded);
        for id in state.objects().filter(|id| !alive[*id]) {
            if state.object(id).life == Life::Mortal {
                state.object_mut(id).life = Life::Stale(call);
            }
        }
    }

    /// The object, or its data, is used.
    pub(super) fn touch(&mut self, state: &mut State, id: ObjectId) {
        self.watch_use(state, id);
        if state.collected && state.object(id).exact {
            self.record(state, id, |usage| usage.used_after_collection = true);
        }
    }
}
