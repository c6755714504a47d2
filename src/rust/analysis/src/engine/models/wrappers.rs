//! What Rcpp and cpp11 do where their own code is not followed.
//!
//! A wrapper's first field is its R object, and that of a `std::string` points to its text.

use crate::access::Name;
use crate::api::{Wrapper, Writes};
use crate::domain::{Key, Linear, Object, ObjectId, Origin, Pointer, State, Value};
use crate::engine::Interpreter;
use crate::engine::arguments::{Arguments, number_at, object_at, pointer_at, pointers};
use crate::program::Kind;
use crate::summary::add_name;
use crate::types::{INTEGER, LIST, NIL, TypeSet};

/// A longer list is not copied for each element that is added.
const LONGEST_GROWN: i64 = 100;

/// The names of a list, and whether it has the attribute.
type Names = (Vec<Name>, bool);

impl Interpreter<'_> {
    /// Answers as `apply_model()` does.
    pub(super) fn apply_wrapper(
        &mut self,
        state: &mut State,
        model: Wrapper,
        arguments: &Arguments,
        origin: Origin,
    ) -> Option<Option<Value>> {
        let (first, second) = (pointer_at(arguments, 0), pointer_at(arguments, 1));
        match model {
            Wrapper::Keep => {
                for (_, kept) in pointers(arguments) {
                    state.may_aliases(kept.object).into_iter().chain([kept.object]).for_each(|id| state.root(id));
                }
            }
            // What the code has shown is worth more: a vector of cpp11's may hold NULL.
            Wrapper::Promise(types) if !self.types(state, first?.object).is_informative() => {
                self.require(state, first?.object, types);
            }
            Wrapper::Promise(_) => {}
            Wrapper::Cast(to) => return Some(Some(self.cast(state, first?.object, to, origin)?.into())),
            Wrapper::Extents => {
                let given = pointers(&arguments[1..]).map(|(_, extent)| self.read(state, extent, Kind::Integer(64), 8));
                let extents = given.map(|extent| extent.number().cloned()).collect::<Option<_>>()?;
                let data = Pointer { interior: true, ..self.integers(state, extents, origin).into() };
                self.set_field(state, first?, Value::Pointer(data));
            }
            Wrapper::ExtentCount => return Some(Some(Linear::from(self.extents(state, first?)?.len() as i64).into())),
            Wrapper::ExtentProduct => {
                let extents = self.extents(state, first?)?.into_iter();
                return Some(extents.reduce(|a, b| self.ledger.symbols.product(&a, &b)).map(Value::from));
            }
            Wrapper::ExtentVector => {
                let extents = self.extents(state, first?)?;
                return Some(Some(self.integers(state, extents, origin).into()));
            }
            Wrapper::FindName => {
                let (vector, name) = (self.field(state, first?, 0)?.object, self.string(state, second?, 0)?);
                self.record(state, vector, |usage| add_name(&mut usage.fields, &name));
                let index = self.known_names(state, vector)?.0.iter().position(|own| *own == name)?;
                return Some(Some(Linear::from(index as i64).into()));
            }
            Wrapper::PutNamed => {
                let (wrapper, name) = (self.field(state, first?, 0)?, self.string(state, first?, 1));
                self.put_named(state, &wrapper, object_at(arguments, 1)?, name, origin)?;
            }
            Wrapper::Append => {
                let value = self.field(state, second?, 0)?.object;
                let name = pointer_at(arguments, 2).map(|name| self.string(state, name, 0));
                self.append(state, first?, value, name, origin)?;
            }
            // `x = rep(x[0], n)` is meant to make a new vector, and writes in place only if the lengths happen to agree.
            Wrapper::Reuse if self.range(state, number_at(arguments, 1)?).contains(0) => {
                let vector = self.field(state, first?, 0)?.object;
                state.object_mut(vector).sharing_tested = true;
            }
            Wrapper::Reuse => {}
        }
        Some(None)
    }

    /// The pointer that lies so many pointers into a C++ object.
    fn field(&mut self, state: &mut State, holder: &Pointer, position: i64) -> Option<Pointer> {
        let size = self.context.program.pointer_size;
        let address = Pointer { offset: Some(holder.offset.as_ref()?.shifted(position * size)), ..holder.clone() };
        if let Value::Pointer(field) = self.read(state, &address, Kind::Pointer, size) { Some(field) } else { None }
    }

    fn set_field(&mut self, state: &mut State, holder: &Pointer, value: Value) {
        self.store(state, holder, Some(value), Kind::Pointer, self.context.program.pointer_size);
    }

    fn string(&mut self, state: &mut State, holder: &Pointer, position: i64) -> Option<Name> {
        let text = self.field(state, holder, position)?;
        self.text(state, &text)
    }

    /// `r_cast()`, which gives the object itself when it has the type.
    fn cast(&mut self, state: &mut State, id: ObjectId, to: TypeSet, origin: Origin) -> Option<ObjectId> {
        let from = self.types(state, id) & TypeSet::OBJECT;
        if from == to {
            return Some(id);
        }
        let mut cast = Object::new(to.codes().next()?.into(), origin);
        // as.list() gives the arguments and body of a function.
        if to.within(TypeSet::ATOMIC) || from.within(TypeSet::VECTOR) {
            cast.length = Some(self.length(state, id));
        }
        if to.within(TypeSet::PLAIN) {
            let dim = self.child(state, id, Key::attribute("dim"), false, origin);
            cast.set_slot(Key::attribute("dim"), dim.into());
        }
        if !from.overlaps(to) {
            self.share_parts(state, id);
            return Some(state.add(cast));
        }
        self.escape_parts(state, id, |_| true);
        state.root(id);
        let original = state.object_mut(id);
        cast.alias_set = Some(*original.alias_set.get_or_insert(id));
        (cast.escaped, cast.unknown_origin, cast.sharing_tested) =
            (original.escaped, original.unknown_origin, original.sharing_tested);
        (cast.inputs, cast.variable) = (original.inputs.clone(), original.variable);
        Some(state.add(cast))
    }

    fn integers(&mut self, state: &mut State, values: Vec<Linear>, origin: Origin) -> ObjectId {
        let length = Some((values.len() as i64).into());
        let slots = (0..).zip(values).map(|(index, value)| (integer_cell(index), value.into())).collect();
        state.add(Object { slots, length, all_attributes: true, ..Object::new(INTEGER.into(), origin) })
    }

    /// Those of a `Dimension`.
    fn extents(&mut self, state: &mut State, holder: &Pointer) -> Option<Vec<Linear>> {
        let data = self.field(state, holder, 0).filter(|data| data.interior)?;
        let vector = state.object(data.object);
        let extent = |index| vector.slot(&integer_cell(index))?.number().cloned();
        (0..vector.length.as_ref()?.as_constant()?).map(extent).collect()
    }

    fn known_names(&self, state: &State, id: ObjectId) -> Option<Names> {
        let vector = state.object(id);
        let length = vector.length.as_ref()?.as_constant().filter(|length| (0..LONGEST_GROWN).contains(length))?;
        let names = match vector.slot(&Key::attribute("names")).and_then(Value::object) {
            Some(names) if self.types(state, names) != TypeSet::of(&[NIL]) => state.object(names),
            None if !vector.all_attributes => return None,
            _ => return Some((vec!["".into(); length as usize], false)),
        };
        let name = |index: i64| match names.slot(&Key::Element(index.into())) {
            Some(name) => state.object(name.object()?).text().cloned(),
            None => names.rest.is_empty().then(|| "".into()),
        };
        Some(((0..length).map(name).collect::<Option<_>>()?, true))
    }

    /// `list[name] = value` replaces the first element of that name, or else appends.
    fn put_named(
        &mut self,
        state: &mut State,
        wrapper: &Pointer,
        value: ObjectId,
        name: Option<Name>,
        origin: Origin,
    ) -> Option<()> {
        let list = self.field(state, wrapper, 0)?.object;
        let Some(((names, is_named), name)) = self.known_names(state, list).zip(name) else {
            self.write(state, &list.into(), Writes::PARTS | Writes::DOUBTFUL);
            [list, value].into_iter().for_each(|id| state.escape(&mut self.ledger, &id.into()));
            let either = state.add(Object::unknown(LIST.into(), origin));
            self.set_field(state, wrapper, either.into());
            return Some(());
        };
        match names.iter().position(|own| *own == name).filter(|_| is_named) {
            Some(index) => self.set_child(state, list, Key::Element((index as i64).into()), value),
            None => self.append(state, wrapper, value, Some(Some(name)), origin)?,
        }
        Some(())
    }

    /// Gives the wrapper a longer list, which keeps no attribute but its names. A `name` that is given may be unknown.
    fn append(
        &mut self,
        state: &mut State,
        wrapper: &Pointer,
        value: ObjectId,
        name: Option<Option<Name>>,
        origin: Origin,
    ) -> Option<()> {
        let old = self.field(state, wrapper, 0)?.object;
        let length = self.length(state, old);
        let mut list = Object { length: Some(length.shifted(1)), ..Object::new(LIST.into(), origin) };
        match self.known_names(state, old).filter(|_| state.object(old).inputs.is_empty()) {
            Some((mut names, is_named)) => {
                let old = state.object(old);
                list.slots = old.slots.iter().filter(|slot| matches!(slot.0, Key::Element(_))).cloned().collect();
                (list.rest, list.all_attributes) = (old.rest, true);
                list.set_slot(Key::Element(length), value.into());
                if is_named || name.is_some() {
                    let texts = name.unwrap_or(Some("".into())).map(|name| {
                        names.push(name);
                        names
                    });
                    list.set_slot(Key::attribute("names"), self.strings(state, texts, origin).into());
                }
            }
            None => {
                self.share_parts(state, old);
                state.escape(&mut self.ledger, &value.into());
            }
        }
        let list = state.add(list);
        self.set_field(state, wrapper, list.into());
        Some(())
    }
}

fn integer_cell(index: i64) -> Key {
    Key::Cell((4 * index).into(), 4)
}
