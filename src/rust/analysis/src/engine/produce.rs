//! Makes the result that a row of the API table describes.

use super::Interpreter;
use super::arguments::{Arguments, number_at, object_at, pointer_at};
use crate::access::{Access, Aspect, Name};
use crate::api::{Contract, Extent, Handling, Outcome, Place, Source, TypeSource, Word};
use crate::domain::{
    Acquisition, Key, Label, Lattice, Linear, Object, ObjectId, Origin, OriginKind, Pointer, Range, Rooting, State,
    Value,
};
use crate::program::FunctionId;
use crate::summary::add_name;
use crate::types::{C_MEMORY, C_NULL, CHAR, INTEGER, LOGICAL, NIL, PAIRLIST, STRING, TypeSet};

impl Interpreter<'_> {
    /// `None` when nothing is known of the result.
    pub(super) fn produce(
        &mut self,
        state: &mut State,
        row: &Contract,
        arguments: &Arguments,
        origin: Origin,
    ) -> Option<Value> {
        let outcome = &row.result;
        let object = |position| object_at(arguments, position);
        Some(match &outcome.source {
            Source::Unknown => return None,
            Source::Number(number) => Linear::from(*number).into(),
            Source::Argument(position) => arguments.get(*position)?.clone()?,
            Source::Fresh | Source::Permanent | Source::Held => self.make(state, outcome, arguments, origin).into(),
            // R never copies an environment or an external pointer.
            Source::Copy(position) if self.types(state, object(*position)?).within(TypeSet::REFERENCE) => {
                object(*position)?.into()
            }
            Source::Copy(position) => {
                self.record(state, object(*position)?, |usage| usage.is_copied = true);
                let elements_of = self.unchanged_input(state, object(*position)?).filter(|_| outcome.shallow);
                let copy = self.copy(state, object(*position)?, origin);
                state.add(Object { elements_of, ..copy }).into()
            }
            Source::Child(position, places) => {
                let child = places
                    .iter()
                    .fold(object(*position)?, |parent, place| self.part(state, parent, place, arguments, origin));
                if let Some(TypeSource::Among(types)) = outcome.types {
                    self.require(state, child, types);
                }
                child.into()
            }
            Source::Data(position) | Source::Within(position) => return self.data(state, row, *position, arguments),
            Source::Heap | Source::Memory => {
                let kind =
                    self.kind_among(TypeSet::of(if outcome.nullable { &[C_MEMORY, C_NULL] } else { &[C_MEMORY] }));
                let factors: Vec<Linear> = outcome.bytes.iter().map(|one| self.size(state, *one, arguments)).collect();
                let length = factors.into_iter().reduce(|a, b| self.ledger.symbols.product(&a, &b));
                let memory = state.add(Object { length, ..Object::new(kind, origin) });
                if outcome.source == Source::Heap {
                    let is_file = row.handling == Some(Handling::OpensFile);
                    self.acquire(
                        state,
                        memory,
                        Acquisition { received: origin.location, made: origin.location, is_file },
                    );
                }
                memory.into()
            }
            Source::TypeOf(position) => {
                let id = object(*position)?;
                self.type_evidence(state, id, origin);
                self.require(state, id, TypeSet::OBJECT).then(|| state.object(id).kind.clone())?.into()
            }
            Source::LengthOf(position) => self.length(state, object(*position)?).into(),
            Source::RowsOf(position) => self.extent(state, object(*position)?, 0).into(),
            Source::ColumnsOf(position) => self.extent(state, object(*position)?, 1).into(),
            Source::ValueOf(position) => {
                let id = object(*position)?;
                let known = if let OriginKind::Call(function) = origin.kind {
                    self.scalar_through(state, id, function)
                } else {
                    None
                };
                known.unwrap_or_else(|| self.property(state, id, origin)).into()
            }
            Source::Test { of, yes, maybe, class } => {
                self.test(state, object(*of)?, *yes, *maybe, class.as_ref(), origin).into()
            }
        })
    }

    fn data(&mut self, state: &mut State, row: &Contract, position: usize, arguments: &Arguments) -> Option<Value> {
        let mut pointer: Pointer = pointer_at(arguments, position)?.clone();
        if row.result.nullable {
            // The result has a type of its own, so it has to be another object.
            state.escape(&mut self.ledger, &Value::Pointer(pointer));
            return None;
        }
        pointer.interior |= row.use_of(position)?.role == crate::api::Role::Object;
        pointer.offset = pointer.offset.filter(|_| matches!(row.result.source, Source::Data(_)));
        Some(Value::Pointer(pointer))
    }

    /// What `asInteger()`, `asLogical()` or their like give for a vector whose first value is known.
    pub(super) fn scalar_through(&self, state: &State, id: ObjectId, function: FunctionId) -> Option<Linear> {
        let row = self.context.rows[function].filter(|row| matches!(row.result.source, Source::ValueOf(_)))?;
        let first = state.object(id).slot(&Key::Cell(0.into(), 4))?.number()?;
        let wanted = row.parameters.first()?.used_as;
        let is_unchanged = wanted == TypeSet::of(&[INTEGER])
            || wanted == TypeSet::of(&[LOGICAL]) && self.range(state, first).within(&Range::boolean());
        (is_unchanged && self.types(state, id).within(TypeSet::of(&[INTEGER, LOGICAL]))).then(|| first.clone())
    }

    /// A number that the function called in `origin` derives from the object alone.
    fn property(&mut self, state: &State, id: ObjectId, origin: Origin) -> Linear {
        match (self.unchanged_input(state, id), origin.kind) {
            (Some(path), OriginKind::Call(function)) => self.ledger.symbols.input(&path, Aspect::Through(function)),
            _ => self.ledger.symbols.any(),
        }
    }

    fn test(
        &mut self,
        state: &mut State,
        id: ObjectId,
        yes: TypeSet,
        maybe: TypeSet,
        class: Option<&(Name, bool)>,
        origin: Origin,
    ) -> Linear {
        self.type_evidence(state, id, origin);
        self.record(state, id, |usage| {
            usage.tested |= if (yes | maybe).count() <= 3 { yes | maybe } else { TypeSet::NONE }
        });
        let kind = state.object(id).kind.clone();
        let certain = self.lies_in(state, &kind, yes.into());
        if maybe.is_empty() {
            return certain;
        }
        let possible = self.lies_in(state, &kind, (yes | maybe).into());
        let by_class = class.filter(|_| self.types(state, id).overlaps(maybe)).map(|(name, answer)| {
            let inherits = self.has_class(state, id, name);
            if *answer { inherits } else { inherits.negated_truth() }
        });
        let has_property = by_class.unwrap_or_else(|| {
            let property = self.property(state, id, origin);
            self.lies_in(state, &property, Range::point(0).complement())
        });
        let suffices = self.ledger.symbols.either(&certain, &has_property);
        self.ledger.symbols.both(&possible, &suffices)
    }

    pub(super) fn make(
        &mut self,
        state: &mut State,
        outcome: &Outcome,
        arguments: &Arguments,
        origin: Origin,
    ) -> ObjectId {
        let dim: Vec<Linear> = outcome.dim.iter().map(|extent| self.size(state, *extent, arguments)).collect();
        let product = dim.iter().cloned().reduce(|a, b| self.ledger.symbols.product(&a, &b));
        let length = product.or_else(|| outcome.length.map(|extent| self.size(state, extent, arguments)));
        let kind = self.result_kind(state, outcome, arguments, length.as_ref());
        let text = outcome.text.as_ref().and_then(|word| self.word(state, word, arguments));
        let is_string = kind.as_constant() == Some(STRING);
        let mut object = match outcome.bare {
            true => Object { rest: TypeSet::NONE, all_attributes: true, ..Object::new(kind, origin) },
            false if kind.as_constant() == Some(NIL) => Object::new(kind, origin),
            false => Object::unknown(kind, origin),
        };
        (object.length, object.made_unfilled) = (length, outcome.unfilled);
        object.rooting = if outcome.source == Source::Fresh { Rooting::Unrooted } else { Rooting::Rooted };
        let label = text.map_or(Label::None, Label::Text);
        if !is_string {
            object.label = label;
        } else if outcome.text.is_some() {
            let element = Object { label, rooting: object.rooting, ..Object::unknown(CHAR.into(), origin) };
            object.set_slot(Key::Element(0.into()), state.add(element).into());
        }
        // R turns any other number into TRUE.
        let is_kept =
            |value: &&Linear| object.kind == INTEGER.into() || self.range(state, value).within(&Range::boolean());
        if let Some(value) = outcome.value.and_then(|position| number_at(arguments, position)).filter(is_kept) {
            object.set_slot(Key::Cell(0.into(), 4), value.clone().into());
        }
        if !dim.is_empty() {
            let slots = (0..)
                .zip(&dim)
                .map(|(axis, extent)| (Key::Cell((4 * axis).into(), 4), extent.clone().into()))
                .collect();
            let length = Some((dim.len() as i64).into());
            let extents = Object {
                slots,
                length,
                all_attributes: true,
                rooting: object.rooting,
                ..Object::new(INTEGER.into(), origin)
            };
            object.set_slot(Key::attribute("dim"), state.add(extents).into());
        }
        state.add(object)
    }

    fn result_kind(
        &mut self,
        state: &mut State,
        outcome: &Outcome,
        arguments: &Arguments,
        length: Option<&Linear>,
    ) -> Linear {
        let given = match outcome.types {
            Some(TypeSource::Argument(position)) => number_at(arguments, position).cloned(),
            Some(TypeSource::SameAs(position)) => {
                object_at(arguments, position).map(|id| state.object(id).kind.clone())
            }
            _ => None,
        };
        let null = if outcome.nullable { TypeSet::of(&[C_NULL]) } else { TypeSet::NONE };
        // R refuses any other type for a vector.
        let allowed = if length.is_some() {
            TypeSet::VECTOR | TypeSet::CONS | TypeSet::of(&[NIL, CHAR])
        } else {
            TypeSet::OBJECT
        };
        let Some(given) = given.filter(|given| self.assume(state, given, &allowed.into())) else {
            let types = if let Some(TypeSource::Among(types)) = outcome.types { types } else { TypeSet::OBJECT };
            return self.kind_among(types | null);
        };
        let types = self.range(state, &given).types();
        // An empty pairlist is NULL.
        let may_be_empty = length.is_none_or(|length| self.range(state, length).contains(0));
        let may_vanish = types.overlaps(TypeSet::CONS) && !types.has(NIL) && may_be_empty;
        match may_vanish || outcome.nullable {
            true => self.kind_among(types | null | if may_vanish { TypeSet::of(&[NIL]) } else { null }),
            false => state.facts.simplify(&self.ledger.symbols, &given),
        }
    }

    fn size(&mut self, state: &mut State, extent: Extent, arguments: &Arguments) -> Linear {
        let size = match extent {
            Extent::Constant(size) => Some(size.into()),
            Extent::Argument(position) => {
                number_at(arguments, position).map(|size| state.facts.simplify(&self.ledger.symbols, size))
            }
            Extent::LengthOf(position) => object_at(arguments, position).map(|id| self.length(state, id)),
        };
        size.unwrap_or_else(|| self.ledger.symbols.any())
    }

    pub(super) fn word(&self, state: &State, word: &Word, arguments: &Arguments) -> Option<Name> {
        match word {
            Word::Literal(text) => Some(text.clone()),
            Word::Argument(position) => self.text(state, pointer_at(arguments, *position)?),
        }
    }

    /// `None` for an attribute whose name is not known.
    pub(super) fn key(&mut self, state: &mut State, place: &Place, arguments: &Arguments) -> Option<Key> {
        Some(match place {
            Place::Car => Key::Car,
            Place::Cdr => Key::Cdr,
            Place::Tag => Key::Tag,
            Place::Field(name) => Key::Field(name.clone()),
            Place::Element(index) => Key::Element(self.size(state, *index, arguments)),
            Place::Attribute(name) | Place::Slot(name) => Key::Attribute(self.word(state, name, arguments)?),
        })
    }

    pub(super) fn part(
        &mut self,
        state: &mut State,
        parent: ObjectId,
        place: &Place,
        arguments: &Arguments,
        origin: Origin,
    ) -> ObjectId {
        let key = self.key(state, place, arguments);
        if let (Place::Slot(_), Some(Key::Attribute(name))) = (place, &key) {
            self.record(state, parent, |usage| add_name(&mut usage.slots, name));
        }
        // A missing slot is an error rather than NULL, and `.Data` is the object itself.
        let is_plain = |key: &Key| match (place, key) {
            (Place::Slot(_), Key::Attribute(name)) => {
                &**name != ".Data" && !state.object(parent).all_attributes || state.object(parent).slot(key).is_some()
            }
            _ => true,
        };
        if let Some(key) = key.filter(is_plain) {
            return self.child(state, parent, key, matches!(place, Place::Slot(_)), origin);
        }
        self.escape_parts(state, parent, |key| matches!(key, Key::Attribute(_)));
        let unknown = self.add_unknown(state, TypeSet::OBJECT, origin.kind);
        state.object_mut(unknown).inputs =
            state.object(parent).inputs.iter().map(|path| path.then(Access::Anywhere)).collect();
        unknown
    }

    /// Gives a new pairlist its next cell.
    pub(super) fn add_cell(&mut self, state: &mut State, holder: ObjectId, origin: Origin) -> ObjectId {
        let cell = state.add(Object { rooting: Rooting::Unrooted, ..Object::new(PAIRLIST.into(), origin) });
        state.object_mut(holder).set_slot(Key::Cdr, cell.into());
        cell
    }
}
