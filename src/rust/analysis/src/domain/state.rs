//! Everything that is known at one point of one group of paths.

use super::shared::{roomy, with_room};
use super::{Facts, Key, Ledger, Linear, Object, ObjectId, Reason, Resources, Rooting, Symbols, TraceEnd, Value};
use crate::program::{GlobalId, Location, Register};
use crate::types::TypeSet;
use smallvec::SmallVec;
use std::rc::Rc;

const RECENT_REGISTERS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// The live registers of each call in progress, sorted by register.
    pub(super) frames: Vec<Rc<Vec<(Register, Value)>>>,
    pub(super) heap: Rc<Vec<Rc<Object>>>,
    pub facts: Facts,
    /// The entries of the protect stack that are known, from the bottom.
    pub stack: Vec<Protection>,
    /// The depth of the protect stack, relative to the start.
    pub depth: Linear,
    pub resources: Resources,
    /// The objects of the globals that can change.
    pub globals: Vec<(GlobalId, ObjectId)>,
    /// The garbage collector may have run.
    pub collected: bool,
    /// Paths that differ in protection were merged, so not every path from here is feasible.
    pub may_be_infeasible: bool,
    /// An allocation has failed, or the code has come where it should never come.
    pub is_last_resort: bool,
    /// It is on its way to an error because C memory holds what it should not, such as sizes that do not match.
    pub has_failed_assertion: bool,
    pub trace: TraceEnd,
    /// The size when it last held nothing dead.
    pub(super) tidy_size: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Protection {
    pub position: Linear,
    pub object: ObjectId,
    pub location: Location,
}

impl State {
    pub fn push_frame(&mut self) {
        self.frames.push(Rc::default());
    }

    pub fn pop_frame(&mut self) {
        self.frames.pop();
    }

    pub fn registers(&self) -> &[(Register, Value)] {
        self.frames.last().map_or(&[], |frame| frame)
    }

    fn frame_mut(&mut self) -> &mut Vec<(Register, Value)> {
        with_room(self.frames.last_mut().expect("registers belong to a call"))
    }

    /// Most registers are used soon after they are set, and so are among the last.
    #[inline]
    fn position(&self, register: Register) -> Result<usize, usize> {
        let frame = self.registers();
        let recent = frame.len().saturating_sub(RECENT_REGISTERS);
        match frame[recent..].iter().rposition(|entry| entry.0 <= register).map(|at| recent + at) {
            Some(at) if frame[at].0 == register => Ok(at),
            Some(at) => Err(at + 1),
            None => frame[..recent].binary_search_by_key(&register, |entry| entry.0),
        }
    }

    pub fn get(&self, register: Register) -> Option<&Value> {
        self.position(register).ok().map(|at| &self.registers()[at].1)
    }

    pub fn set(&mut self, register: Register, value: Value) {
        match self.position(register) {
            Ok(at) => self.frame_mut()[at].1 = value,
            Err(at) => self.frame_mut().insert(at, (register, value)),
        }
    }

    pub fn take(&mut self, register: Register) -> Option<Value> {
        let at = self.position(register).ok()?;
        Some(self.frame_mut().remove(at).1)
    }

    /// `live` is sorted.
    pub fn keep_registers(&mut self, live: &[Register]) {
        let in_step = || {
            let mut next = 0;
            move |entry: &(Register, Value)| {
                while live.get(next).is_some_and(|register| *register < entry.0) {
                    next += 1;
                }
                live.get(next) == Some(&entry.0)
            }
        };
        let frame = self.frames.last_mut().expect("registers belong to a call");
        if let Some(own) = Rc::get_mut(frame) {
            own.retain(in_step());
        } else if !frame.iter().all(in_step()) {
            let mut is_live = in_step();
            *frame = Rc::new(roomy(live.len().min(frame.len()), frame.iter().filter(|entry| is_live(entry)).cloned()));
        }
    }

    pub fn add(&mut self, object: Object) -> ObjectId {
        with_room(&mut self.heap).push(Rc::new(object));
        self.heap.len() - 1
    }

    pub fn object(&self, id: ObjectId) -> &Object {
        &self.heap[id]
    }

    pub fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        Rc::make_mut(&mut with_room(&mut self.heap)[id])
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
        let mut count = 0;
        for (ours, theirs) in self.frames.iter().zip(&other.frames) {
            let mut theirs = theirs.iter().peekable();
            for own in ours.iter().filter(|own| own.1.number().is_some()) {
                while theirs.next_if(|entry| entry.0 < own.0).is_some() {}
                count += usize::from(theirs.peek() == Some(&own));
            }
        }
        count
    }

    pub fn types(&self, symbols: &Symbols, id: ObjectId) -> TypeSet {
        let kind = &self.object(id).kind;
        kind.as_constant().map_or_else(|| self.facts.range(symbols, kind).types(), |code| TypeSet::between(code, code))
    }

    /// The other objects that a merge or a conversion may have made the same as `id`.
    pub fn may_aliases(&self, id: ObjectId) -> Vec<ObjectId> {
        let Some(alias_set) = self.object(id).alias_set else { return Vec::new() };
        self.objects().filter(|other| *other != id && self.object(*other).alias_set == Some(alias_set)).collect()
    }

    /// Something that is known keeps the object alive.
    pub fn root(&mut self, id: ObjectId) {
        if self.object(id).rooting == Rooting::Unrooted {
            self.object_mut(id).rooting = Rooting::Rooted;
        }
    }

    /// Takes it on trust that something keeps the object alive.
    pub fn assume_rooted(&mut self, ledger: &mut Ledger, id: ObjectId, reason: Reason) {
        if self.object(id).rooting == Rooting::Unrooted {
            ledger.give_up(reason);
            self.object_mut(id).rooting = Rooting::Rooted;
        }
    }

    /// The function need not release the object any more.
    pub fn settle(&mut self, ledger: &mut Ledger, id: ObjectId) {
        ledger.settled.extend(self.resources.settle(id).map(|acquired| acquired.made));
    }

    /// For each object, whether the known pointers lead to it from a register.
    pub fn reachable(&self) -> Vec<bool> {
        let mut is_reached = vec![false; self.heap.len()];
        let registers = self.frames.iter().flat_map(|frame| frame.iter());
        let mut waiting: Vec<ObjectId> = registers.filter_map(|entry| entry.1.object()).collect();
        while let Some(id) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[id], true) {
                waiting.extend(self.object(id).slots.iter().filter_map(|slot| slot.1.object()));
                waiting.extend(self.may_aliases(id));
            }
        }
        is_reached
    }

    /// Gives up following all the pointers to a value, and to whatever it holds.
    pub fn escape(&mut self, ledger: &mut Ledger, value: &Value) {
        self.escape_for(ledger, value, Reason::Escaped);
    }

    /// The result of a call may be the object or hold it, which is no reason to think it protected.
    pub fn lend(&mut self, ledger: &mut Ledger, id: ObjectId) {
        let (rooting, retained) = (self.object(id).rooting, ledger.retained.clone());
        self.escape(ledger, &id.into());
        self.object_mut(id).rooting = rooting;
        ledger.retained.retain(|path| retained.contains(path) || !self.object(id).inputs.contains(path));
    }

    pub fn escape_for(&mut self, ledger: &mut Ledger, value: &Value, reason: Reason) {
        let Value::Pointer(first) = value else { return };
        let mut waiting = vec![first.clone()];
        while let Some(pointer) = waiting.pop() {
            let id = pointer.object;
            ledger.escaped.extend(self.object(id).inputs.iter().cloned());
            ledger.retained.extend(self.object(id).inputs.iter().filter(|path| path.is_root()).cloned());
            self.settle(ledger, id);
            let holds_pointers = || {
                let mut cells = self.object(id).slots.iter().filter(|slot| matches!(slot.0, Key::Cell(..)));
                self.types(&ledger.symbols, id).overlaps(TypeSet::OF_OBJECTS)
                    || cells.any(|cell| cell.1.object().is_some())
            };
            let only_data = pointer.interior && !holds_pointers();
            if !only_data {
                self.assume_rooted(ledger, id, reason);
            }
            let object = self.object(id);
            if object.escaped || only_data && object.data_escaped {
                continue;
            }
            let object = self.object_mut(id);
            if only_data {
                object.data_escaped = true;
                object.slots.retain(|slot| !matches!(slot.0, Key::Cell(..)));
            } else {
                object.escaped = true;
                let held = object.slots.iter().map(|slot| &slot.1);
                waiting.extend(
                    held.filter_map(|held| if let Value::Pointer(held) = held { Some(held.clone()) } else { None }),
                );
            }
            waiting.extend(self.may_aliases(id).into_iter().map(|object| super::Pointer { object, ..pointer.clone() }));
        }
    }

    /// For each object, whether a collection now would spare it, given further roots.
    pub fn survivors(&self, roots: &[ObjectId]) -> Vec<bool> {
        let mut alive: Vec<bool> = self.heap.iter().map(|object| object.rooting == Rooting::Rooted).collect();
        self.stack.iter().map(|entry| entry.object).chain(roots.iter().copied()).for_each(|root| alive[root] = true);
        let mut waiting = SmallVec::<[ObjectId; 16]>::new();
        for (root, object) in self.heap.iter().enumerate() {
            let mut next = (alive[root] && object.slots.last().is_some_and(|last| !matches!(last.0, Key::Cell(..))))
                .then_some(root);
            while let Some(id) = next {
                waiting.extend(self.object(id).parts().filter(|part| !std::mem::replace(&mut alive[*part], true)));
                next = waiting.pop();
            }
        }
        alive
    }
}
