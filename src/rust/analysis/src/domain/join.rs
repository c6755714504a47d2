//! Merges two states into one that covers both.
//!
//! Objects are matched by the registers and slots that reach them. `join_numbers.rs` does the numbers.

use super::numbering::Pairs;
use super::shared::{SPARE, roomy};
use super::variables::{LoopSymbols, Variable, keep};
use super::{
    Key, Label, Lattice, Ledger, Linear, Object, ObjectId, Pointer, Protection, Reason, Resource, Resources, Rooting,
    State, Value,
};
use crate::access::{AccessPath, Aspect};
use crate::program::Register;
use crate::types::{C_NULL, NIL, TypeSet, UNINITIALISED};
use petgraph::unionfind::UnionFind;
use std::rc::Rc;

/// At a loop's head, `old` is the state so far and ranges are widened.
pub fn join(ledger: &mut Ledger, old: State, new: State, loop_symbols: Option<&mut LoopSymbols>) -> State {
    join_sides(ledger, old, new, loop_symbols, false)
}

/// For states that would be kept apart if there were room. What told an argument from its copy may be lost.
pub fn join_unlike(ledger: &mut Ledger, old: State, new: State, loop_symbols: Option<&mut LoopSymbols>) -> State {
    join_sides(ledger, old, new, loop_symbols, true)
}

fn join_sides(
    ledger: &mut Ledger,
    old: State,
    new: State,
    loop_symbols: Option<&mut LoopSymbols>,
    are_unlike: bool,
) -> State {
    let pairs = Pairs::new(old.heap.len());
    ledger.alive.clear();
    let joiner = Joiner {
        ledger,
        sides: [old, new],
        loop_symbols,
        are_unlike,
        holder: None,
        pairs,
        variables: Vec::new(),
        lost: Default::default(),
        detached: Vec::new(),
    };
    joiner.run()
}

/// The fields `slots`, `rest` and `all_attributes` of a joined object.
type Slots = (Vec<(Key, Value)>, TypeSet, bool);

pub(super) struct Joiner<'a> {
    pub ledger: &'a mut Ledger,
    pub sides: [State; 2],
    pub loop_symbols: Option<&'a mut LoopSymbols>,
    are_unlike: bool,
    /// The register of the running call whose value, or whose memory, is being joined.
    pub holder: Option<Register>,
    /// The object on each side that each joined object stands for.
    pairs: Pairs,
    pub variables: Vec<Variable>,
    /// Pointers on each side that the joined state does not follow.
    lost: [Vec<Value>; 2],
    /// The objects that a side keeps alive through a part which the joined state lacks.
    detached: Vec<(usize, ObjectId)>,
}

impl Joiner<'_> {
    fn run(mut self) -> State {
        let mut joined = self.roots();
        let mut slots = Vec::with_capacity(self.sides[0].heap.len() + SPARE);
        let tallies = self.loop_symbols.iter().flat_map(|symbols| &symbols.tallies);
        let tallies: Vec<(Register, ObjectId)> =
            tallies.filter_map(|register| Some((*register, joined.get(*register)?.object()?))).collect();
        while let Some(pair) = self.pairs.get(slots.len()).copied() {
            let changed = (!self.keeps_slots(pair)).then(|| {
                self.holder = tallies.iter().find(|tally| tally.1 == slots.len()).map(|tally| tally.0);
                Box::new(self.slots(pair))
            });
            slots.push(changed);
        }
        self.holder = None;
        // What is lost escapes, and so survives.
        let survivors = self.lost.iter().any(|lost| !lost.is_empty()).then(|| self.survivors());
        for (side, lost) in self.sides.iter_mut().zip(std::mem::take(&mut self.lost)) {
            lost.iter().for_each(|value| side.escape_for(self.ledger, value, Reason::Merged));
        }
        let alias_sets = self.alias_sets();
        let objects = slots.into_iter().zip(alias_sets).enumerate();
        let objects = objects.map(|(id, (slots, alias_set))| self.shared_object(self.pairs[id], slots, alias_set));
        joined.heap = Rc::new(roomy(objects.len(), objects));
        self.keep_protected(&mut joined, survivors);
        joined.resources = self.resources();
        let alive = |symbol| self.ledger.alive.contains(symbol);
        joined.facts =
            self.sides[0].facts.join(&self.sides[1].facts, &self.ledger.symbols, self.loop_symbols.is_some(), alive);
        joined.facts.exclusions = self.exclusions(&joined.facts);
        for variable in self.variables.iter().filter(|_| self.loop_symbols.is_some()) {
            joined.facts.restrict(variable.symbol, variable.widened());
        }
        joined.tidy_size = joined.size();
        joined
    }

    fn roots(&mut self) -> State {
        // Nothing else in a join reads these.
        let frames = self.sides.each_mut().map(|side| std::mem::take(&mut side.frames));
        let depths = self.sides.each_ref().map(|side| side.depth.clone());
        // First, so that counters are expressed through the depth.
        let depth = self.number(depths.each_ref(), true);
        let [a, b] = &self.sides;
        let mut joined = State {
            depth,
            collected: a.collected || b.collected,
            may_be_infeasible: a.may_be_infeasible || b.may_be_infeasible,
            is_last_resort: a.is_last_resort && b.is_last_resort,
            has_failed_assertion: a.has_failed_assertion || b.has_failed_assertion,
            trace: self.ledger.trace.common(a.trace, b.trace),
            ..State::default()
        };
        for (depth, (ours, theirs)) in (1..).zip(frames[0].iter().zip(&frames[1])) {
            if Rc::ptr_eq(ours, theirs) && ours.iter().all(|entry| self.keeps_value(&entry.1)) {
                joined.frames.push(ours.clone());
                continue;
            }
            let note_holder = |joiner: &mut Self, register: &Register| {
                joiner.holder = (depth == frames[0].len()).then_some(*register);
                true
            };
            let frame = self.entries([ours, theirs], SPARE, note_holder, &mut |_, _, _| true);
            joined.frames.push(Rc::new(frame));
        }
        let [a, b] = &self.sides;
        for (ours, theirs) in a.stack.iter().zip(&b.stack) {
            if ours.position != theirs.position || !keep(self.ledger, self.loop_symbols.as_deref(), &ours.position) {
                break;
            }
            joined.stack.push(Protection { object: self.pairs.number([ours.object, theirs.object]), ..ours.clone() });
        }
        for (global, ours) in &a.globals {
            if let Some((_, theirs)) = b.globals.iter().find(|entry| entry.0 == *global) {
                joined.globals.push((*global, self.pairs.number([*ours, *theirs])));
            }
        }
        // Memory that is owed a `free` counts even when no register points to it.
        for ours in a.resources.held() {
            if self.pairs.first_with_left(ours.object).is_none()
                && let Some(theirs) = b.resources.held().find(|held| held.acquired == ours.acquired)
            {
                self.pairs.number([ours.object, theirs.object]);
            }
        }
        joined
    }

    /// What both sides hold. A side that has run out of memory has no say.
    fn resources(&mut self) -> Resources {
        let released_parameters = self.released_parameters();
        let side = usize::from(self.sides[0].is_last_resort);
        let other = &self.sides[1 - side];
        let joined = |ours: &Resource| {
            let is_held = |object| {
                other.is_last_resort || other.resources.held().any(|held| *held == Resource { object, ..*ours })
            };
            let first = if side == 0 { self.pairs.first_with_left(ours.object)? } else { 0 };
            let is_match = |pair: &[ObjectId; 2]| pair[side] == ours.object && is_held(pair[1 - side]);
            let object = first + self.pairs[first..].iter().position(is_match)?;
            Some(Resource { object, ..*ours })
        };
        let own = &self.sides[side].resources;
        let is_settled = |acquired: &_| other.is_last_resort || other.resources.settled.contains(acquired);
        Resources {
            held: own.held().filter_map(joined).collect(),
            settled: match own.settled == other.resources.settled {
                true => own.settled.clone(),
                false => own.settled.iter().copied().filter(is_settled).collect(),
            },
            released_parameters,
            leaving: own.leaving,
            generator: own.generator.join(&other.resources.generator),
        }
    }

    fn released_parameters(&mut self) -> Vec<usize> {
        let [ours, theirs] = self.sides.each_ref().map(|side| &side.resources.released_parameters);
        let mut released = ours.clone();
        released.extend(theirs.iter().filter(|position| !ours.contains(position)));
        released.retain(|position| {
            let kind = self.ledger.symbols.input(&AccessPath::root(*position), Aspect::Type);
            self.sides.iter().all(|side| {
                side.resources.released_parameters.contains(position)
                    || side.facts.range(&self.ledger.symbols, &kind).types().within(TypeSet::NULL_POINTER)
            })
        });
        released
    }

    /// Joins the values of two sorted lists by key. `dropped` is told of the others, and says
    /// whether untracked pointers can now reach them.
    fn entries<K: Ord + Clone>(
        &mut self,
        lists: [&[(K, Value)]; 2],
        spare: usize,
        can_keep: impl Fn(&mut Self, &K) -> bool,
        dropped: &mut dyn FnMut(usize, &K, &Value) -> bool,
    ) -> Vec<(K, Value)> {
        let mut joined: Vec<(K, Value)> = Vec::with_capacity(lists[0].len() + spare);
        let mut next = 0;
        for (key, ours) in lists[0] {
            // The lists are most often in step.
            let is_next = lists[1].get(next).is_some_and(|entry| entry.0 == *key);
            let found = if is_next { Ok(next) } else { lists[1].binary_search_by(|entry| entry.0.cmp(key)) };
            next = found.map_or_else(|at| at, |at| at + 1);
            if let Ok(at) = found
                && can_keep(self, key)
                && let Some(value) = self.value([ours, &lists[1][at].1])
            {
                joined.push((key.clone(), value));
            }
        }
        for (side, list) in lists.into_iter().enumerate().filter(|(_, list)| list.len() > joined.len()) {
            for (key, value) in list {
                if joined.binary_search_by(|entry| entry.0.cmp(key)).is_err() && dropped(side, key, value) {
                    self.lost[side].push(value.clone());
                }
            }
        }
        joined
    }

    /// Whether both sides have the same slots, and the joined state can have them as they are.
    fn keeps_slots(&mut self, pair: [ObjectId; 2]) -> bool {
        let (a, b) = (&self.sides[0].heap[pair[0]], &self.sides[1].heap[pair[1]]);
        if !Rc::ptr_eq(a, b) && (a.rest, a.all_attributes, &a.slots) != (b.rest, b.all_attributes, &b.slots) {
            return false;
        }
        a.slots.iter().all(|(key, value)| {
            let (ledger, loop_symbols) = (&mut *self.ledger, self.loop_symbols.as_deref());
            key.position().is_none_or(|position| keep(ledger, loop_symbols, position))
                && keep_value(ledger, loop_symbols, &mut self.pairs, value)
        })
    }

    fn keeps_value(&mut self, value: &Value) -> bool {
        keep_value(self.ledger, self.loop_symbols.as_deref(), &mut self.pairs, value)
    }

    /// The same of all else in an object.
    fn keeps_object(&mut self, pair: [ObjectId; 2]) -> bool {
        let (a, b) = (&self.sides[0].heap[pair[0]], &self.sides[1].heap[pair[1]]);
        let is_normal = (!a.exact || a.inputs.len() == 1) && !(a.sharing_tested && a.inputs.is_empty());
        let mut keep = |value: &Linear| keep(self.ledger, self.loop_symbols.as_deref(), value);
        a == b
            && is_normal
            && !matches!(a.label, Label::Entry(..))
            && keep(&a.kind)
            && a.length.as_ref().is_none_or(&mut keep)
            && a.address.as_ref().is_none_or(keep)
    }

    fn slots(&mut self, pair: [ObjectId; 2]) -> Slots {
        let objects = [0, 1].map(|side| self.sides[side].heap[pair[side]].clone());
        let mut all_attributes = objects[0].all_attributes && objects[1].all_attributes;
        let mut elements = Vec::new();
        let mut parts = Vec::new();
        let can_keep = |joiner: &mut Self, key: &Key| key.position().is_none_or(|position| joiner.keep(position));
        let slots = self.entries([&objects[0].slots, &objects[1].slots], 0, can_keep, &mut |side, key, value| {
            all_attributes &= !matches!(key, Key::Attribute(_));
            elements.extend(value.object().filter(|_| matches!(key, Key::Element(_))).map(|id| (side, id)));
            parts.extend(value.object().map(|id| (side, id)));
            // What an escaped object holds has escaped already.
            !objects[side].escaped
        });
        self.detached
            .extend(parts.iter().filter(|part| self.sides[part.0].object(part.1).rooting == Rooting::Unrooted));
        parts.into_iter().for_each(|(side, id)| self.sides[side].assume_rooted(self.ledger, id, Reason::Merged));
        let types = elements.into_iter().map(|(side, id)| self.sides[side].types(&self.ledger.symbols, id));
        (slots, types.fold(objects[0].rest | objects[1].rest, |rest, types| rest | types), all_attributes)
    }

    /// Most objects do not change, and sharing them saves building and allocating them.
    #[inline]
    fn shared_object(
        &mut self,
        pair: [ObjectId; 2],
        slots: Option<Box<Slots>>,
        alias_set: Option<ObjectId>,
    ) -> Rc<Object> {
        let old = self.sides[0].heap[pair[0]].clone();
        let is_same = slots.is_none() && old.alias_set == alias_set && self.keeps_object(pair);
        if is_same { old } else { self.changed_object(old, pair, slots, alias_set) }
    }

    #[inline(never)]
    fn changed_object(
        &mut self,
        old: Rc<Object>,
        pair: [ObjectId; 2],
        slots: Option<Box<Slots>>,
        alias_set: Option<ObjectId>,
    ) -> Rc<Object> {
        let (slots, rest, all_attributes) =
            slots.map_or_else(|| (old.slots.clone(), old.rest, old.all_attributes), |slots| *slots);
        let object = Object { slots, rest, all_attributes, alias_set, ..self.object(pair) };
        if *old == object { old } else { Rc::new(object) }
    }

    fn object(&mut self, pair: [ObjectId; 2]) -> Object {
        let [a, b] = [0, 1].map(|side| self.sides[side].heap[pair[side]].clone());
        let mut inputs = a.inputs.clone();
        inputs.extend(b.inputs.iter().filter(|path| !a.inputs.contains(path)).cloned());
        let is_knowing = |object: &Object| object.sharing_tested || object.inputs.is_empty();
        let is_confused = self.are_unlike && a.inputs.is_empty() != b.inputs.is_empty();
        let is_null = |object: &Object| matches!(object.kind.as_constant(), Some(C_NULL | UNINITIALISED));
        let label = match (&a.label, &b.label) {
            (Label::Functions(_), _) if is_null(&b) => a.label.clone(),
            (_, Label::Functions(_)) if is_null(&a) => b.label.clone(),
            (Label::Entry(_, offset), _) if !self.keep(offset) => Label::None,
            _ => a.label.or(&b.label),
        };
        let names_a_global = a.label != b.label && [&a, &b].iter().any(|side| matches!(side.label, Label::Global(_)));
        let is_gone = |side: usize| {
            self.sides[side].object(pair[side]).released.is_some()
                || self.sides[side].types(&self.ledger.symbols, pair[side]).within(TypeSet::NULL_POINTER)
        };
        Object {
            released: a.released.or(b.released).filter(|_| is_gone(0) && is_gone(1)),
            kind: self.number([&a.kind, &b.kind], false),
            length: a.length.as_ref().zip(b.length.as_ref()).map(|(a, b)| self.number([a, b], false)),
            address: self.common([&a.address, &b.address]),
            label,
            slots: Vec::new(),
            rest: TypeSet::OBJECT,
            all_attributes: false,
            escaped: a.escaped || b.escaped,
            unknown_origin: a.unknown_origin || b.unknown_origin || names_a_global,
            data_escaped: a.data_escaped || b.data_escaped,
            alias_set: None,
            exact: a.exact && b.exact && inputs.len() == 1,
            sharing_tested: !inputs.is_empty() && (is_knowing(&a) && is_knowing(&b) || is_confused),
            inputs,
            made_unfilled: a.made_unfilled && b.made_unfilled,
            elements_of: a.elements_of.clone().filter(|_| a.elements_of == b.elements_of),
            rooting: a.rooting.join(&b.rooting),
            origins: a.origins.join(&b.origins),
            variable: a.variable.or(b.variable),
        }
    }

    /// Objects that stand for the same object on either side may be the same object.
    fn alias_sets(&self) -> Vec<Option<ObjectId>> {
        let mut sets = None;
        for (side, state) in self.sides.iter().enumerate() {
            let mut first = vec![None; state.heap.len()];
            for (id, pair) in self.pairs.iter().enumerate().filter(|(_, pair)| !is_nothing(state.object(pair[side]))) {
                let alias_set = state.object(pair[side]).alias_set.unwrap_or(pair[side]);
                let first = *first[alias_set].get_or_insert(id);
                if first != id {
                    sets.get_or_insert_with(|| UnionFind::new(self.pairs.len())).union(first, id);
                }
            }
        }
        let mut alias_sets = vec![None; self.pairs.len()];
        let Some(mut sets) = sets else { return alias_sets };
        let mut first = vec![None; self.pairs.len()];
        for id in 0..self.pairs.len() {
            let leader = *first[sets.find_mut(id)].get_or_insert(id);
            if leader != id {
                (alias_sets[leader], alias_sets[id]) = (Some(leader), Some(leader));
            }
        }
        alias_sets
    }

    /// A finding needs evidence, so an object whose protection did not survive the merge is trusted.
    fn keep_protected(&mut self, joined: &mut State, mut survivors: Option<[Vec<bool>; 2]>) {
        if joined.heap.iter().all(|object| object.rooting != Rooting::Unrooted) {
            return;
        }
        let alive = joined.survivors(&[]);
        for (id, pair) in self.pairs.iter().enumerate() {
            let survived = |side: usize| {
                survivors.get_or_insert_with(|| self.survivors())[side][pair[side]]
                    && !is_nothing(self.sides[side].object(pair[side]))
            };
            if self.detached.iter().any(|(side, part)| pair[*side] == *part) || !alive[id] && (0..2).any(survived) {
                joined.assume_rooted(self.ledger, id, Reason::Merged);
            }
        }
    }

    fn survivors(&self) -> [Vec<bool>; 2] {
        self.sides.each_ref().map(|side| side.survivors(&[]))
    }

    #[inline(always)]
    fn value(&mut self, values: [&Value; 2]) -> Option<Value> {
        match values {
            [Value::Number(a), Value::Number(b)] => Some(self.number([a, b], true).into()),
            [Value::Pointer(a), Value::Pointer(b)] => Some(Value::Pointer(Pointer {
                object: self.pairs.number([a.object, b.object]),
                offset: self.common([&a.offset, &b.offset]),
                interior: a.interior || b.interior,
            })),
            _ => None,
        }
    }
}

/// Whether the joined state can have, as it is, a value that both sides have.
#[inline(always)]
fn keep_value(ledger: &mut Ledger, loop_symbols: Option<&LoopSymbols>, pairs: &mut Pairs, value: &Value) -> bool {
    match value {
        Value::Number(number) => keep(ledger, loop_symbols, number),
        Value::Pointer(Pointer { object, offset, .. }) => {
            pairs.number([*object; 2]) == *object
                && offset.as_ref().is_none_or(|offset| keep(ledger, loop_symbols, offset))
        }
    }
}

/// `R_NilValue` and null pointers have no contents and need no protection.
fn is_nothing(object: &Object) -> bool {
    object.rooting == Rooting::Rooted && matches!(object.kind.as_constant(), Some(NIL | C_NULL | UNINITIALISED))
}
