//! Which states lose nothing important when they are merged.

use super::{Linear, ObjectId, Rooting, State, Value};
use crate::program::Register;
use crate::types::{C_MEMORY, C_NULL, NIL};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

/// Hashes of the parts of a state. Later fields matter less.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MergeKey {
    depth: u64,
    protection: u64,
    objects: u64,
    flags: u64,
}

impl MergeKey {
    /// The likeness of keys that agree on protection, and of those that agree on everything.
    pub const SAME_PROTECTION: usize = 2;
    pub const SAME: usize = 4;

    /// How many fields agree, from the first.
    pub fn likeness(&self, other: &Self) -> usize {
        let fields = |key: &Self| [key.depth, key.protection, key.objects, key.flags];
        fields(self).into_iter().zip(fields(other)).take_while(|(a, b)| a == b).count()
    }
}

impl State {
    /// With `numbers`, constants in registers tell states apart, as flags must.
    pub fn merge_key(&self, numbers: bool) -> MergeKey {
        let alive = self.heap.iter().any(|object| object.rooting != Rooting::Rooted).then(|| self.survivors(&[]));
        let [mut depth, protection, objects, flags]: [FxHasher; 4] = Default::default();
        let mut key = KeyMaker { state: self, numbers, alive, protection, objects, flags };
        self.depth.as_constant().hash(&mut depth);
        self.stack.iter().for_each(|entry| entry.location.hash(&mut key.protection));
        self.resources.held().for_each(|held| held.acquired.hash(&mut key.objects));
        for frame in &self.frames {
            for (register, value) in frame.iter() {
                key.add_register(*register, value);
            }
        }
        MergeKey {
            depth: depth.finish(),
            protection: key.protection.finish(),
            objects: key.objects.finish(),
            flags: key.flags.finish(),
        }
    }
}

struct KeyMaker<'a> {
    state: &'a State,
    numbers: bool,
    /// What would survive a collection, unless that is everything.
    alive: Option<Vec<bool>>,
    protection: FxHasher,
    objects: FxHasher,
    flags: FxHasher,
}

impl KeyMaker<'_> {
    #[inline(always)]
    fn add_register(&mut self, register: Register, value: &Value) {
        let id = match value {
            Value::Pointer(pointer) => pointer.object,
            Value::Number(number) => return self.add_flag(register, number),
        };
        self.add_object(register, id);
        // A variable whose address is taken lives in memory, and a local struct or string may hold flags.
        let object = self.state.object(id);
        if !object.escaped && object.kind.as_constant() == Some(C_MEMORY) {
            for (key, value) in &object.slots {
                match value {
                    Value::Pointer(pointer) => self.add_object(register, pointer.object),
                    Value::Number(number) => self.add_flag(key.position(), number),
                }
            }
        }
    }

    #[inline(always)]
    fn add_flag(&mut self, place: impl Hash, number: &Linear) {
        if let Some(constant) = number.as_constant().filter(|_| self.numbers) {
            (place, constant).hash(&mut self.flags);
        }
    }

    #[inline(always)]
    fn add_object(&mut self, register: Register, id: ObjectId) {
        let object = self.state.object(id);
        if self.alive.as_ref().is_some_and(|alive| !alive[id]) {
            (register, object.rooting == Rooting::Unrooted).hash(&mut self.protection);
        }
        let kind = object.kind.as_constant().filter(|kind| *kind != C_MEMORY);
        if kind.is_some_and(|kind| !object.unknown_origin || kind == NIL || kind == C_NULL) {
            let length = object.length.as_ref().and_then(Linear::as_constant);
            (register, kind, length, object.inputs.is_empty()).hash(&mut self.objects);
        } else if let Some(input) = object.exact_input() {
            // Whether a variable is still the argument, or now a copy, is worth a round of a loop.
            if self.numbers {
                (register, input.parameter).hash(&mut self.flags);
            } else if input.is_root() {
                register.hash(&mut self.flags);
            }
        }
    }
}
