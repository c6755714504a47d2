//! Blocks of memory and files: who holds them, and when they are released or lost.

use super::control::Returned;
use super::{Event, Interpreter, RESULT, Site};
use crate::access::{AccessPath, Aspect};
use crate::domain::{Acquisition, ObjectId, Origin, OriginKind, Pointer, Resource, State};
use crate::graph::Edge;
use crate::types::TypeSet;

impl Interpreter<'_> {
    /// A library looks after its own resources.
    fn is_in_library(&self) -> bool {
        self.callers.iter().chain([&self.site]).any(|site| self.context.program.is_library(site.function))
    }

    pub(super) fn is_null(&self, state: &State, id: ObjectId) -> bool {
        self.types(state, id).within(TypeSet::NULL_POINTER)
    }

    pub(super) fn acquire(&self, state: &mut State, object: ObjectId, acquired: Acquisition) {
        if !self.is_in_library() {
            state.resources.acquire(Resource { acquired, object, depth: self.callers.len() });
        }
    }

    pub(super) fn is_recursive(&self, call: Origin) -> bool {
        matches!(call.kind, OriginKind::Call(id) if self.context.calls.targets(id, Edge::CALL).any(|callee| callee == id))
    }

    /// The object may have been released.
    pub(super) fn disown(&mut self, state: &mut State, id: ObjectId) {
        self.record(state, id, |usage| usage.freed = true);
        // After a merge with a path that lacks the block, only its origin tells which one this is.
        self.ledger.settled.extend(state.object(id).origins.iter().map(|origin| origin.location));
        state.may_aliases(id).into_iter().chain([id]).for_each(|id| state.settle(&mut self.ledger, id));
    }

    /// The call `by` certainly releases what `pointer` points to.
    pub(super) fn release(&mut self, state: &mut State, pointer: &Pointer, by: Origin) {
        let id = pointer.object;
        if self.is_null(state, id) || self.is_in_library() {
            return;
        }
        self.raise(state, Event::Release { object: id, by });
        // A pointer that is not followed may hold several blocks' addresses, at different offsets.
        if pointer.interior || pointer.offset != Some(0.into()) {
            return;
        }
        state.object_mut(id).released.get_or_insert(by.location);
        let parameter = state.object(id).exact_input().filter(|path| path.is_root()).map(|path| path.parameter);
        let released = &mut state.resources.released_parameters;
        released.extend(parameter.filter(|position| !released.contains(position)));
    }

    /// A block is about to be freed, so nobody can find the resources that it points to through it.
    pub(super) fn detach_members(&self, state: &mut State, id: ObjectId) {
        if !state.object(id).escaped && state.object(id).alias_set.is_none() {
            // One that another path has released may be an element, which a loop of unknown length releases.
            let held = state.resources.held().filter(|held| !self.ledger.settled.contains(&held.acquired.made));
            let held: Vec<ObjectId> = held.map(|held| held.object).collect();
            state.object_mut(id).slots.retain(|slot| slot.1.object().is_none_or(|member| !held.contains(&member)));
        }
    }

    /// A file that could not be opened need not be closed.
    pub(super) fn drop_unopened(&self, state: &mut State) {
        let is_unopened = |held: &&Resource| held.acquired.is_file && self.is_null(state, held.object);
        let unopened = state.resources.held().find(is_unopened).map(|held| held.object);
        if let Some(unopened) = unopened {
            state.resources.settle(unopened);
        }
    }

    /// A helper that was interpreted in place returns to `self.site`. What it has lost shows in its own run.
    pub(super) fn receive_resources(&self, state: &mut State) {
        let depth = self.callers.len();
        if state.resources.held().all(|held| held.depth <= depth) {
            return;
        }
        let is_reachable = state.reachable();
        state.resources.revise(|held| {
            let is_new = held.depth > depth;
            if is_new {
                (held.depth, held.acquired.received) = (depth, self.site.location);
            }
            !is_new || is_reachable[held.object]
        });
    }

    /// Whether the running function now holds a resource that still has the name which a helper gave it.
    pub(super) fn has_received(&self, state: &State, id: ObjectId) -> bool {
        state.resources.of(id).is_some_and(|held| held.depth == self.callers.len())
            && state.object(id).variable.is_some_and(|variable| variable.0 != self.site.function)
    }

    /// The parameters that a state has released, and those that are null.
    pub(super) fn released_parameters(&mut self, state: &State, candidates: &[usize]) -> Vec<usize> {
        let is_released = |position: &usize| {
            let kind = self.ledger.symbols.input(&AccessPath::root(*position), Aspect::Type);
            state.resources.released_parameters.contains(position)
                || self.range(state, &kind).types().within(TypeSet::NULL_POINTER)
        };
        candidates.iter().copied().filter(is_released).collect()
    }

    /// Raises an event for each resource that a state still holds when it returns, and does not hand over.
    pub(super) fn note_losses(&mut self, returned: &[Returned]) {
        let possible = || returned.iter().filter(|exit| !exit.0.is_last_resort);
        let handed_over = |state: &State| {
            let is_reachable = state.reachable();
            Vec::from_iter(
                state.resources.held().filter(|held| is_reachable[held.object]).map(|held| held.acquired.made),
            )
        };
        let holders = possible().filter(|exit| exit.0.resources.held().next().is_some());
        self.ledger.settled.extend(holders.flat_map(|exit| handed_over(&exit.0)));
        for (state, location) in possible().filter(|exit| exit.0.resources.held().next().is_some()) {
            self.site = Site { register: RESULT, location: state.resources.leaving.unwrap_or(*location), ..self.site };
            let is_reachable = state.reachable();
            for resource in state.resources.held().filter(|held| !is_reachable[held.object]) {
                let Acquisition { made, received, .. } = resource.acquired;
                let is_ever_released = [made, received].iter().any(|place| self.ledger.settled.contains(place));
                let mut beside = possible().filter(|exit| exit.1 == *location);
                let is_conditional = beside.any(|exit| !exit.0.resources.has_acquired(resource.acquired));
                // Asked for no bytes, `realloc()` frees.
                let size = state.object(resource.object).length.as_ref().map(|size| self.range(state, size));
                if !self.is_null(state, resource.object) && size.is_none_or(|size| size.as_point() != Some(0)) {
                    self.raise(state, Event::Lose { resource, is_ever_released, is_conditional });
                }
            }
        }
    }
}
