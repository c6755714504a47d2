//! The protect stack, and what a collection does.

use super::{Event, Interpreter};
use crate::domain::{Linear, ObjectId, Origin, Protection, Range, Reason, Rooting, State};
use crate::types::{NIL, SYMBOL, TypeSet};

/// Older entries of the protect stack are trusted to stay there, which bounds the size of a state.
const MOST_FOLLOWED: usize = 64;

impl Interpreter<'_> {
    pub(super) fn protect(&mut self, state: &mut State, object: ObjectId) {
        self.record(state, object, |usage| usage.protected = true);
        self.shelter_aliases(state, object);
        state.stack.push(Protection { position: state.depth.clone(), object, location: self.site.location });
        state.depth = state.depth.shifted(1);
        if state.stack.len() > MOST_FOLLOWED {
            let oldest = state.stack.remove(0);
            state.assume_rooted(&mut self.ledger, oldest.object, Reason::StackLimit);
        }
    }

    /// Protecting an object may protect those that may be the same.
    pub(super) fn shelter_aliases(&mut self, state: &mut State, object: ObjectId) {
        state
            .may_aliases(object)
            .into_iter()
            .for_each(|alias| state.assume_rooted(&mut self.ledger, alias, Reason::Merged));
    }

    pub(super) fn unprotect(&mut self, state: &mut State, count: &Linear) {
        // A count of objects is not negative, though the loop that protected them would allow that.
        if let Some(rounds) = count.shifted(-count.constant).as_symbol().map(Linear::from)
            && self.range(state, &rounds) == Range::at_most(0)
        {
            self.assume(state, &rounds, &Range::point(0));
        }
        let depth = state.depth.minus(count).unwrap_or_else(|| self.ledger.symbols.any());
        state.depth = state.facts.simplify(&self.ledger.symbols, &depth);
        while let Some(top) = state.stack.last() {
            let room = state.depth.minus(&top.position);
            let object = top.object;
            match room.and_then(|room| state.facts.decide(&self.ledger.symbols, &room, &Range::at_least(1))) {
                Some(true) => break,
                Some(false) => {}
                None => state.assume_rooted(&mut self.ledger, object, Reason::StackUnknown),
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
        self.shelter_aliases(state, object);
        match state.stack.iter_mut().find(|entry| entry.position == *position) {
            Some(entry) => entry.object = object,
            None => state.assume_rooted(&mut self.ledger, object, Reason::StackUnknown),
        }
    }

    pub(super) fn forget_stack(&mut self, state: &mut State) {
        std::mem::take(&mut state.stack)
            .into_iter()
            .for_each(|entry| state.assume_rooted(&mut self.ledger, entry.object, Reason::StackUnknown));
    }

    /// The garbage collector may run, while the callee keeps `guarded` alive.
    pub(super) fn collect(&mut self, state: &mut State, guarded: &[ObjectId], call: Origin) {
        state.collected = true;
        let call = self.site.outermost_call(&self.callers, call);
        if state.objects().all(|id| state.object(id).rooting != Rooting::Unrooted) {
            return;
        }
        let alive = state.survivors(guarded);
        for id in state.objects().filter(|id| !alive[*id]) {
            let is_permanent = || self.types(state, id).within(TypeSet::of(&[NIL, SYMBOL]) | TypeSet::NULL_POINTER);
            if state.object(id).rooting == Rooting::Unrooted && !is_permanent() {
                state.object_mut(id).rooting = Rooting::Collected(call);
            }
        }
    }

    /// The object, or its data, is used.
    pub(super) fn note_use(&mut self, state: &mut State, id: ObjectId) {
        self.raise(state, Event::Use(id));
        if let Rooting::Collected(_) = state.object(id).rooting {
            // One PROTECT would save it and all its parts, so their later uses are no new fault.
            let mut waiting = vec![id];
            while let Some(id) = waiting.pop() {
                if state.object(id).rooting != Rooting::Rooted {
                    state.object_mut(id).rooting = Rooting::Rooted;
                    waiting.extend(state.object(id).parts());
                }
            }
        }
        if state.collected && state.object(id).exact {
            self.record(state, id, |usage| usage.used_after_collection = true);
        }
    }
}
