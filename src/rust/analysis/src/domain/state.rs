//! Everything that is known at one point of one group of paths.

use super::{Facts, Key, Life, Linear, Object, ObjectId, Symbols, Value};
use crate::path::Path;
use crate::program::{GlobalId, Location, Register};
use crate::types::{C_MEMORY, C_NULL, NIL, TypeSet};
use rustc_hash::FxHasher;
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

/// What all the states of one run share.
#[derive(Debug, Default)]
pub struct Ledger {
    pub symbols: Symbols,
    /// The inputs that untracked pointers may reach.
    pub escaped: BTreeSet<Path>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// The live registers of each call in progress, sorted by register.
    pub(super) frames: Vec<Rc<Vec<(Register, Value)>>>,
    pub(super) heap: Vec<Rc<Object>>,
    pub facts: Facts,
    /// The entries of the protect stack that are known, from the bottom.
    pub stack: Vec<Protection>,
    /// The depth of the protect stack, relative to the start.
    pub depth: Linear,
    /// C memory that must be freed, with the place that allocated it.
    pub owned: Vec<(Location, ObjectId)>,
    /// The objects of the globals that can change.
    pub globals: Vec<(GlobalId, ObjectId)>,
    /// The garbage collector may have run.
    pub collected: bool,
    /// Paths that differ in protection were merged, so not every path from here is feasible.
    pub blurred: bool,
    /// The size when it last held nothing dead.
    pub(super) tidy_size: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Protection {
    pub position: Linear,
    pub object: ObjectId,
    pub location: Location,
}

/// States with the same outline lose nothing important when merged. Later parts matter less.
pub type Outline = [u64; 4];

impl State {
    pub fn push_frame(&mut self) {
        self.frames.push(Rc::default());
    }

    pub(super) fn without_heap(&self) -> Self {
        Self {
            frames: self.frames.clone(),
            heap: Vec::new(),
            facts: self.facts.clone(),
            stack: self.stack.clone(),
            depth: self.depth.clone(),
            owned: self.owned.clone(),
            globals: self.globals.clone(),
            ..*self
        }
    }

    pub fn pop_frame(&mut self) {
        self.frames.pop();
    }

    fn frame(&self) -> &[(Register, Value)] {
        self.frames.last().map_or(&[], |frame| frame)
    }

    fn frame_mut(&mut self) -> &mut Vec<(Register, Value)> {
        Rc::make_mut(self.frames.last_mut().expect("registers belong to a call"))
    }

    pub fn get(&self, register: Register) -> Option<&Value> {
        let frame = self.frame();
        frame.binary_search_by_key(&register, |entry| entry.0).ok().map(|at| &frame[at].1)
    }

    pub fn set(&mut self, register: Register, value: Value) {
        let frame = self.frame_mut();
        match frame.binary_search_by_key(&register, |entry| entry.0) {
            Ok(at) => frame[at].1 = value,
            Err(at) => frame.insert(at, (register, value)),
        }
    }

    pub fn take(&mut self, register: Register) -> Option<Value> {
        let at = self.frame().binary_search_by_key(&register, |entry| entry.0).ok()?;
        Some(self.frame_mut().remove(at).1)
    }

    pub fn keep_registers(&mut self, is_live: impl Fn(Register) -> bool) {
        if !self.frame().iter().all(|entry| is_live(entry.0)) {
            self.frame_mut().retain(|entry| is_live(entry.0));
        }
    }

    pub fn add(&mut self, object: Object) -> ObjectId {
        self.heap.push(Rc::new(object));
        self.heap.len() - 1
    }

    pub fn object(&self, id: ObjectId) -> &Object {
        &self.heap[id]
    }

    pub fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        Rc::make_mut(&mut self.heap[id])
    }

    pub fn objects(&self) -> std::ops::Range<ObjectId> {
        0..self.heap.len()
    }

    pub fn size(&self) -> usize {
        self.heap.len() + self.facts.len()
    }

    /// Whether dead objects and facts have piled up enough to be worth dropping.
    pub fn is_untidy(&self) -> bool {
        self.size() > 2 * self.tidy_size + 32
    }

    /// How many registers hold the same number in both states.
    pub fn agreement(&self, other: &Self) -> usize {
        let pairs =
            self.frames.iter().zip(&other.frames).flat_map(|(ours, theirs)| ours.iter().map(move |own| (own, theirs)));
        pairs.filter(|(own, theirs)| own.1.number().is_some() && theirs.contains(own)).count()
    }

    pub fn types(&self, symbols: &Symbols, id: ObjectId) -> TypeSet {
        self.facts.range(symbols, &self.object(id).kind).types()
    }

    /// The other objects that a merge or a conversion may have made the same as `id`.
    pub fn twins(&self, id: ObjectId) -> Vec<ObjectId> {
        let Some(group) = self.object(id).group else { return Vec::new() };
        self.objects().filter(|other| *other != id && self.object(*other).group == Some(group)).collect()
    }

    pub fn make_safe(&mut self, id: ObjectId) {
        if self.object(id).life == Life::Mortal {
            self.object_mut(id).life = Life::Safe;
        }
    }

    /// Gives up following all the pointers to a value, and to whatever it holds.
    pub fn escape(&mut self, ledger: &mut Ledger, value: &Value) {
        let Value::Pointer(first) = value else { return };
        let mut waiting = vec![first.clone()];
        while let Some(pointer) = waiting.pop() {
            let id = pointer.object;
            ledger.escaped.extend(self.object(id).inputs.iter().cloned());
            self.owned.retain(|owned| owned.1 != id);
            let holds_pointers = || self.types(&ledger.symbols, id).overlaps(TypeSet::VECTOR - TypeSet::PLAIN);
            let only_data = pointer.interior && !holds_pointers();
            if !only_data {
                self.make_safe(id);
            }
            let object = self.object(id);
            if object.open || only_data && object.volatile {
                continue;
            }
            let object = self.object_mut(id);
            if only_data {
                object.volatile = true;
                object.slots.retain(|slot| !matches!(slot.0, Key::Cell(..)));
            } else {
                object.open = true;
                let held = object.slots.iter().map(|slot| &slot.1);
                waiting.extend(
                    held.filter_map(|held| if let Value::Pointer(held) = held { Some(held.clone()) } else { None }),
                );
            }
            waiting.extend(self.twins(id).into_iter().map(|object| super::Pointer { object, ..pointer.clone() }));
        }
    }

    /// For each object, whether a collection now would spare it, given further roots.
    pub fn survivors(&self, roots: &[ObjectId]) -> Vec<bool> {
        let mut alive = vec![false; self.heap.len()];
        let safe = self.objects().filter(|id| self.object(*id).life == Life::Safe);
        let mut roots = safe.chain(self.stack.iter().map(|entry| entry.object)).chain(roots.iter().copied());
        let mut waiting = SmallVec::<[ObjectId; 16]>::new();
        while let Some(id) = waiting.pop().or_else(|| roots.next()) {
            if !std::mem::replace(&mut alive[id], true) {
                self.object(id).parts().for_each(|part| waiting.push(part));
            }
        }
        alive
    }

    /// With `numbers`, constants in registers tell states apart, as flags must.
    pub fn outline(&self, numbers: bool) -> Outline {
        let [mut depth, mut protection, mut objects, mut flags]: [FxHasher; 4] = Default::default();
        self.depth.as_constant().hash(&mut depth);
        self.stack.iter().for_each(|entry| entry.location.hash(&mut protection));
        self.owned.iter().for_each(|owned| owned.0.hash(&mut objects));
        let alive = self.survivors(&[]);
        for (register, value) in self.frames.iter().flat_map(|frame| frame.iter()) {
            let id = match value {
                Value::Pointer(pointer) => pointer.object,
                Value::Number(number) => {
                    if let Some(constant) = number.as_constant().filter(|_| numbers) {
                        (register, constant).hash(&mut flags);
                    }
                    continue;
                }
            };
            // A variable whose address is taken lives in memory.
            let is_local = !self.object(id).open && self.object(id).kind.as_constant() == Some(C_MEMORY);
            let cells = self.object(id).slots.iter().filter(|_| is_local).filter_map(|slot| slot.1.object());
            for id in std::iter::once(id).chain(cells) {
                let object = self.object(id);
                if !alive[id] {
                    (register, object.life == Life::Mortal).hash(&mut protection);
                }
                let kind = object.kind.as_constant().filter(|kind| *kind != C_MEMORY);
                if kind.is_some_and(|kind| !object.foreign || kind == NIL || kind == C_NULL) {
                    let length = object.length.as_ref().and_then(Linear::as_constant);
                    (register, kind, length, object.inputs.is_empty()).hash(&mut objects);
                } else if object.exact && numbers {
                    (register, object.inputs[0].parameter).hash(&mut flags);
                }
            }
        }
        [depth, protection, objects, flags].map(|part| part.finish())
    }
}
