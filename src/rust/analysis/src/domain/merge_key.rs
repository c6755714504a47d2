//! Which states lose nothing important when they are merged.

use super::{Linear, Rooting, State, Value};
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
        let [mut depth, mut protection, mut objects, mut flags]: [FxHasher; 4] = Default::default();
        self.depth.as_constant().hash(&mut depth);
        self.stack.iter().for_each(|entry| entry.location.hash(&mut protection));
        self.resources.held().for_each(|held| held.acquired.hash(&mut objects));
        let alive = self.heap.iter().any(|object| object.rooting != Rooting::Rooted).then(|| self.survivors(&[]));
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
            let is_local = !self.object(id).escaped && self.object(id).kind.as_constant() == Some(C_MEMORY);
            let cells = self.object(id).slots.iter().filter(|_| is_local).filter_map(|slot| slot.1.object());
            // A local struct or string may hold flags.
            for (key, value) in self.object(id).slots.iter().filter(|_| is_local && numbers) {
                if let Some(constant) = value.number().and_then(Linear::as_constant) {
                    (key.position(), constant).hash(&mut flags);
                }
            }
            for id in std::iter::once(id).chain(cells) {
                let object = self.object(id);
                if alive.as_ref().is_some_and(|alive| !alive[id]) {
                    (register, object.rooting == Rooting::Unrooted).hash(&mut protection);
                }
                let kind = object.kind.as_constant().filter(|kind| *kind != C_MEMORY);
                if kind.is_some_and(|kind| !object.unknown_origin || kind == NIL || kind == C_NULL) {
                    let length = object.length.as_ref().and_then(Linear::as_constant);
                    (register, kind, length, object.inputs.is_empty()).hash(&mut objects);
                } else if let Some(input) = object.exact_input() {
                    // Whether a variable is still the argument, or now a copy, is worth a round of a loop.
                    if numbers {
                        (register, input.parameter).hash(&mut flags);
                    } else if input.is_root() {
                        register.hash(&mut flags);
                    }
                }
            }
        }
        MergeKey {
            depth: depth.finish(),
            protection: protection.finish(),
            objects: objects.finish(),
            flags: flags.finish(),
        }
    }
}
