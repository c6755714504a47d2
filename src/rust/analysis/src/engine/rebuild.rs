//! Turns what a summary says in terms of its inputs into values and facts of the caller.

use super::Interpreter;
use super::arguments::{Arguments, number_at, object_at, pointer_at};
use super::models::tested_class;
use crate::access::{Access, Aspect};
use crate::domain::{
    Acquisition, Facts, Key, Label, Linear, Object, ObjectId, Origin, Pointer, Range, Rooting, State, Value,
};
use crate::summary::{Condition, Part, Shape, Size};
use crate::types::{C_MEMORY, C_NULL, TypeSet, UNINITIALISED};
use rustc_hash::FxHashMap;

/// What a summary's inputs stand for at one call.
pub(super) struct Binding<'a> {
    pub arguments: &'a Arguments,
    /// The state before the call.
    pub before: State,
    /// The state once the callee's writes are allowed for. It may have read an argument after any of them.
    pub after: Option<State>,
    pub origin: Origin,
}

impl<'a> Binding<'a> {
    pub fn new(arguments: &'a Arguments, before: &State, origin: Origin) -> Self {
        Self { arguments, before: before.clone(), after: None, origin }
    }
}

impl Interpreter<'_> {
    /// The caller's facts on the paths where a callee's condition holds. `None` if it never does.
    pub(super) fn facts_when(&mut self, condition: &Condition, binding: &Binding) -> Option<Facts> {
        let mut facts = binding.before.facts.clone();
        for (size, range) in condition.clauses() {
            let Some(value) = self.evaluate(size, binding) else { continue };
            let holds = match size {
                // As in `require`, memory that is passed as an object ends no path.
                Size::Input(_, Aspect::Type) if value == C_MEMORY.into() && range.types().overlaps(TypeSet::OBJECT) => {
                    true
                }
                Size::Input(_, Aspect::Type) => {
                    let types = range.types();
                    let unset = if types.has(C_NULL) || value == UNINITIALISED.into() {
                        TypeSet::of(&[UNINITIALISED])
                    } else {
                        TypeSet::NONE
                    };
                    facts.assume(&self.ledger.symbols, &value, &(types | unset).into())
                }
                _ => facts.assume(&self.ledger.symbols, &value, range),
            };
            holds.then_some(())?;
        }
        Some(facts)
    }

    /// `None` when the callee cannot return this, given the arguments.
    pub(super) fn rebuild(&mut self, state: &mut State, part: &Part, binding: &Binding) -> Option<Value> {
        self.rebuild_part(state, part, binding, None, &mut FxHashMap::default())
    }

    /// `rooting` is that of the holder. `shared` has the objects that have been made for each identity.
    fn rebuild_part(
        &mut self,
        state: &mut State,
        part: &Part,
        binding: &Binding,
        rooting: Option<Rooting>,
        shared: &mut FxHashMap<usize, ObjectId>,
    ) -> Option<Value> {
        let shape = match part {
            Part::Object(shape) => shape,
            Part::Number(size, range) => {
                return self.rebuild_number(state, size.as_ref(), range, binding).map(Value::from);
            }
        };
        let mut pointer = match shape
            .inputs
            .first()
            .filter(|path| shape.exact && path.is_root())
            .and_then(|path| pointer_at(binding.arguments, path.parameter))
        {
            Some(given) => self.require(state, given.object, shape.kinds).then(|| given.clone())?,
            None => match shape.identity.and_then(|identity| shared.get(&identity)) {
                Some(known) => Pointer::from(*known),
                None => self.rebuild_object(state, shape, binding, rooting)?.into(),
            },
        };
        let id = pointer.object;
        let is_repeat = shape.identity.is_some_and(|identity| shared.insert(identity, id).is_some());
        let rooting =
            Some(if state.object(id).rooting == Rooting::Rooted { Rooting::Rooted } else { Rooting::Unrooted });
        for (key, part) in shape.slots.iter().filter(|_| !is_repeat) {
            // An argument may be known better here than in the callee.
            if state.object(id).slot(key).is_none() && pointer.offset == Some(0.into()) {
                let value = self.rebuild_part(state, part, binding, rooting, shared)?;
                if state.object(id).escaped {
                    state.escape(&mut self.ledger, &value);
                }
                state.object_mut(id).set_slot(key.clone(), value);
            }
        }
        if shape.interior {
            pointer.interior |= !shape.kinds.has(C_MEMORY);
            pointer.offset = pointer.offset.zip(shape.offset).map(|(own, further)| own.shifted(further));
        }
        Some(Value::Pointer(pointer))
    }

    fn rebuild_object(
        &mut self,
        state: &mut State,
        shape: &Shape,
        binding: &Binding,
        rooting: Option<Rooting>,
    ) -> Option<ObjectId> {
        let kind = self.rebuild_number(state, shape.kind.as_ref(), &shape.kinds.into(), binding)?;
        let mut object = Object {
            length: shape.length.as_ref().and_then(|length| self.evaluate(length, binding)),
            label: shape.text.clone().map_or(Label::None, Label::Text),
            rest: shape.rest,
            all_attributes: shape.all_attributes,
            escaped: shape.escaped,
            unknown_origin: shape.escaped,
            sharing_tested: shape.sharing_tested,
            rooting: if shape.is_unrooted { rooting.unwrap_or(Rooting::Unrooted) } else { Rooting::Rooted },
            origins: shape.origins.clone(),
            ..Object::new(kind, binding.origin)
        };
        for path in &shape.inputs {
            let Some(given) = object_at(binding.arguments, path.parameter) else { continue };
            if path.is_root() {
                let may_match = self.types(state, given).overlaps(shape.kinds);
                if may_match {
                    state.escape(&mut self.ledger, &given.into());
                    object.inputs.extend(state.object(given).inputs.iter().cloned());
                    object.sharing_tested |= state.object(given).sharing_tested;
                }
            } else {
                self.escape_parts(state, given, |_| true);
                object.inputs.extend(state.object(given).inputs.iter().map(|own| own.then(Access::Anywhere)));
            }
        }
        object.inputs.dedup();
        let id = state.add(object);
        // The nodes of a tree are made at one place, and a merge could not tell them apart.
        let owned = shape.owned.filter(|_| rooting.is_none() || !self.is_recursive(binding.origin));
        if let Some(acquired) = owned {
            self.acquire(state, id, Acquisition { received: binding.origin.location, ..acquired });
        }
        Some(id)
    }

    fn rebuild_number(
        &mut self,
        state: &mut State,
        size: Option<&Size>,
        range: &Range,
        binding: &Binding,
    ) -> Option<Linear> {
        match size.and_then(|size| self.evaluate(size, binding)) {
            Some(number) => {
                self.assume(state, &number, range).then(|| state.facts.simplify(&self.ledger.symbols, &number))
            }
            None => Some(self.ledger.symbols.unknown(range.clone())),
        }
    }

    fn evaluate(&mut self, size: &Size, binding: &Binding) -> Option<Linear> {
        match size {
            Size::Sum(terms, constant) => terms.iter().try_fold(Linear::checked(*constant)?, |sum, (factor, term)| {
                sum.plus_times(*factor, &self.evaluate(term, binding)?)
            }),
            Size::Product(a, b) => {
                let (a, b) = (self.evaluate(a, binding)?, self.evaluate(b, binding)?);
                Some(self.ledger.symbols.product(&a, &b))
            }
            Size::Input(path, Aspect::Number) if path.is_root() => {
                number_at(binding.arguments, path.parameter).cloned()
            }
            Size::Input(path, aspect) => {
                let (id, before) = (object_at(binding.arguments, path.parameter)?, &binding.before);
                match aspect {
                    Aspect::Number => self.known_class_test(before, id, tested_class(path)?),
                    Aspect::Type if path.is_root() => Some(before.object(id).kind.clone()),
                    Aspect::Length if path.is_root() => self.known_length(before, id),
                    Aspect::Rows | Aspect::Columns if path.is_root() => {
                        Some(self.extent(binding.after.as_ref()?, id, i64::from(*aspect == Aspect::Columns)))
                    }
                    Aspect::Item(index) if path.is_root() && !before.object(id).escaped => {
                        before.object(id).slot(&Key::Cell((4 * index).into(), 4))?.number().cloned()
                    }
                    Aspect::Through(function) if path.is_root() && !before.object(id).escaped => {
                        self.scalar_through(before, id, *function)
                    }
                    _ => {
                        self.unchanged_input(before, id).map(|own| self.ledger.symbols.input(&own.join(path), *aspect))
                    }
                }
            }
        }
    }
}
