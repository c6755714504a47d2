//! The behaviours that a row of the API table can name but not describe.

use super::Interpreter;
use super::call::{Arguments, number_at, object_at, pointer_at};
use crate::api::{Model, Writes};
use crate::domain::{Event, Key, Label, Life, Linear, Note, Object, ObjectId, Pointer, Range, State, Value};
use crate::path::{Aspect, Name, Path, Step};
use crate::program::{Kind, Operand};
use crate::shape::Part;
use crate::types::{CHAR, LIST, NIL, STRING, SYMBOL, TypeSet};

const EXPRESSION: i64 = 20;
const MOST_NAMES: i64 = 1000;
const MOST_COPIED: usize = 200;

impl Interpreter<'_> {
    /// `None` leaves the call to the rest of its row. `Some(None)` leaves only the result to it.
    pub(super) fn apply_model(
        &mut self,
        state: &mut State,
        model: Model,
        arguments: &Arguments,
        note: Note,
    ) -> Option<Option<Value>> {
        let (first, number) = (object_at(arguments, 0), |position| number_at(arguments, position));
        match model {
            Model::Protect => self.protect(state, first?),
            Model::Unprotect => self.unprotect(state, number(0)?),
            Model::UnprotectPointer => self.unprotect_pointer(state, first?),
            Model::Reprotect => self.reprotect(state, first?, number(1)?),
            Model::ProtectWithIndex => {
                let position = state.depth.clone();
                self.protect(state, first?);
                self.store(state, pointer_at(arguments, 1)?, Some(position.into()), Kind::Integer(32), 4);
            }
            Model::Coerce => return Some(Some(self.coerce(state, first?, number(1)?, note).into())),
            Model::Resize => return Some(Some(self.resize(state, first?, number(1)?, note).into())),
            Model::Named => return Some(Some(self.named(state, number(0)?, pointer_at(arguments, 1)?, note).into())),
            Model::ClassDefinition => {
                let name = self.text(state, pointer_at(arguments, 0)?)?;
                let definition = self.add_foreign(state, TypeSet::OBJECT, note.event);
                state.object_mut(definition).label = Label::Text(name);
                return Some(Some(definition.into()));
            }
            Model::NewObject => return Some(Some(self.new_object(state, first?, note).into())),
            Model::SetType => self.reshape(state, first?, number(1)?, Writes::TYPE),
            Model::SetLength => self.reshape(state, first?, number(1)?, Writes::LENGTH),
            Model::ResizeInPlace => self.reshape(state, first?, number(1)?, Writes::LENGTH | Writes::CONTENTS),
            Model::ReferenceCheck => {
                let id = first?;
                self.record(state, id, |usage| usage.reference_checked = true);
                state.twins(id).into_iter().chain([id]).for_each(|id| state.object_mut(id).checked = true);
            }
            Model::CopyMemory => {
                self.copy_memory(state, pointer_at(arguments, 0)?, pointer_at(arguments, 1)?, number(2)?)
            }
            Model::SetMemory => self.clear_memory(state, pointer_at(arguments, 0)?, number(2)?),
            Model::CompareText => {
                return self.compare_text(
                    state,
                    [pointer_at(arguments, 0)?, pointer_at(arguments, 1)?],
                    arguments.len(),
                );
            }
            Model::Inherits => {
                return self.inherits(state, first?, pointer_at(arguments, 1)?).map(|answer| Some(answer.into()));
            }
            Model::SetAttributes | Model::Register => return None,
        }
        Some(None)
    }

    fn coerce(&mut self, state: &mut State, id: ObjectId, kind: &Linear, note: Note) -> ObjectId {
        let (from, to) = (self.types(state, id), self.range(state, kind).types() & TypeSet::OBJECT);
        self.used_as(state, id, if to.count() <= 3 { to } else { TypeSet::NONE });
        if *kind == state.object(id).kind || from == to && to.count() == 1 {
            return id;
        }
        let change = kind.minus(&state.object(id).kind);
        let mut may_match = from.overlaps(to) && change.is_none_or(|change| self.range(state, &change).contains(0));
        // R turns a list that nothing refers to into an expression, or back, in place.
        let is_relabelled = from.has(LIST) && to.has(EXPRESSION) || from.has(EXPRESSION) && to.has(LIST);
        if is_relabelled && from.is_informative() {
            state.object_mut(id).kind = self.kind_among(from | TypeSet::LISTS);
            may_match = true;
        }
        // Asked to make a list of a symbol, R warns and gives NULL.
        let may_fail = from.has(SYMBOL) && to == TypeSet::of(&[LIST]);
        let is_vector = !to.is_empty() && to.within(TypeSet::VECTOR);
        let kind = if is_vector && !may_fail {
            state.facts.simplify(&self.ledger.symbols, kind)
        } else {
            self.kind_among(to | TypeSet::of(&[NIL]))
        };
        // A call becomes an expression of one element.
        let is_wrapped = to.has(EXPRESSION) && !from.within(TypeSet::VECTOR);
        let length = (is_vector && !is_wrapped).then(|| self.length(state, id));
        self.add_conversion(state, id, Object { length, ..Object::new(kind, note) }, may_match)
    }

    fn resize(&mut self, state: &mut State, id: ObjectId, length: &Linear, note: Note) -> ObjectId {
        let types = self.types(state, id);
        let keeps_type = types.has(NIL) || !types.overlaps(TypeSet::CONS);
        let kind =
            if keeps_type { state.object(id).kind.clone() } else { self.kind_among(types | TypeSet::of(&[NIL])) };
        let growth = length.minus(&self.length(state, id));
        let may_fit = growth.is_none_or(|growth| self.range(state, &growth).contains(0));
        self.add_conversion(state, id, Object { length: Some(length.clone()), ..Object::new(kind, note) }, may_fit)
    }

    /// R gives back the original when it needs no converting.
    fn add_conversion(
        &mut self,
        state: &mut State,
        id: ObjectId,
        mut converted: Object,
        may_be_original: bool,
    ) -> ObjectId {
        self.share_parts(state, id);
        if may_be_original {
            let original = state.object_mut(id);
            converted.group = Some(*original.group.get_or_insert(id));
            (converted.open, converted.foreign, converted.checked) =
                (original.open, original.foreign, original.checked);
            converted.inputs = original.inputs.clone();
        }
        state.add(Object { life: Life::Mortal, ..converted })
    }

    fn named(&mut self, state: &mut State, kind: &Linear, table: &Pointer, note: Note) -> ObjectId {
        let size = self.world.program.pointer_size;
        let mut names: Vec<Name> = Vec::new();
        let is_complete = (0..MOST_NAMES).find_map(|index| {
            let address =
                Pointer { offset: table.offset.as_ref().map(|offset| offset.shifted(index * size)), ..table.clone() };
            let Value::Pointer(entry) = self.read(state, &address, Kind::Pointer, size) else { return Some(false) };
            let Some(name) = self.text(state, &entry) else { return Some(false) };
            names.extend((!name.is_empty()).then(|| name.clone()));
            name.is_empty().then_some(true)
        });
        let names = (is_complete == Some(true)).then_some(names);
        let length = names.as_ref().map(|names| Linear::from(names.len() as i64));
        let mut vector = Object {
            length,
            rest: TypeSet::NONE,
            all_attributes: true,
            life: Life::Mortal,
            ..Object::new(kind.clone(), note)
        };
        let labels = self.strings(state, names, note);
        vector.set_slot(Key::attribute("names"), labels.into());
        self.assume(state, kind, &TypeSet::VECTOR.into());
        state.add(vector)
    }

    fn strings(&mut self, state: &mut State, texts: Option<Vec<Name>>, note: Note) -> ObjectId {
        let mut vector = Object { life: Life::Mortal, all_attributes: true, ..Object::new(STRING.into(), note) };
        vector.length = texts.as_ref().map(|texts| (texts.len() as i64).into());
        for (index, text) in (0..).zip(texts.into_iter().flatten()) {
            let element = state.add(Object { label: Label::Text(text), ..Object::foreign(CHAR.into(), note) });
            vector.set_slot(Key::Element(Linear::from(index)), element.into());
        }
        state.add(vector)
    }

    /// The type follows from the class's prototype, which only R code knows.
    fn new_object(&mut self, state: &mut State, definition: ObjectId, note: Note) -> ObjectId {
        let mut object = Object { life: Life::Mortal, ..Object::new(self.kind_among(TypeSet::OBJECT), note) };
        // An object of a basic class has no class attribute.
        let is_basic = |name: &str| {
            TypeSet::named(name).is_some() || ["numeric", "matrix", "array", "name", "call"].contains(&name)
        };
        if let Some(name) = state.object(definition).text().filter(|name| !is_basic(name)).cloned() {
            let class = self.strings(state, Some(vec![name]), note);
            state.object_mut(class).all_attributes = false;
            object.set_slot(Key::attribute("class"), class.into());
        }
        state.add(object)
    }

    fn inherits(&mut self, state: &State, id: ObjectId, name: &Pointer) -> Option<Linear> {
        let name = self.text(state, name)?;
        if let Some(path) = self.unchanged_input(state, id) {
            let class = path.then(Step::Attribute("class".into())).then(Step::Field(name));
            let has_class = self.ledger.symbols.input(&class, Aspect::Number);
            return Some(self.lies_in(state, &has_class, Range::point(0).complement()));
        }
        // An S4 object also inherits from classes that only R code knows, so all attributes must be known.
        let part = Part::of(&self.ledger.symbols, state, &id.into());
        let class =
            part.shape().filter(|shape| shape.all_attributes || shape.types() == TypeSet::of(&[NIL]))?.class()?;
        Some(i64::from(class.contains(&name)).into())
    }

    fn reshape(&mut self, state: &mut State, id: ObjectId, value: &Linear, writes: Writes) {
        let before = state.object(id).clone();
        self.write(state, &id.into(), writes);
        let object = state.object_mut(id);
        (object.kind, object.length) =
            if writes == Writes::TYPE { (value.clone(), before.length) } else { (before.kind, Some(value.clone())) };
        object.notes = self.note(Event::Computed).into();
    }

    fn clear_memory(&mut self, state: &mut State, target: &Pointer, size: &Linear) {
        let id = target.object;
        let span = target.offset.clone().zip(size.as_constant()).map(|(offset, size)| Key::Cell(offset, size));
        match span.filter(|_| !target.interior && !state.object(id).open && state.object(id).group.is_none()) {
            Some(span) => self.drop_slots(state, id, |key| key.may_overlap(&span)),
            None => self.write(state, target, Writes::DATA),
        }
    }

    fn copy_memory(&mut self, state: &mut State, target: &Pointer, source: &Pointer, size: &Linear) {
        let cells = self.cells_in(state, source, size).filter(|_| target.offset.is_some());
        if cells.is_none() && !self.types(state, source.object).within(TypeSet::PLAIN) {
            self.share_parts(state, source.object);
        }
        self.clear_memory(state, target, size);
        for (offset, size, value) in cells.into_iter().flatten() {
            let address =
                Pointer { offset: target.offset.as_ref().map(|start| start.shifted(offset)), ..target.clone() };
            self.store(state, &address, Some(value), Kind::Other, size);
        }
    }

    /// Everything of interest in a stretch of constant or private memory, by distance from its start.
    fn cells_in(&mut self, state: &mut State, source: &Pointer, size: &Linear) -> Option<Vec<(i64, i64, Value)>> {
        let (start, size) = (source.offset.as_ref()?.as_constant()?, size.as_constant()?);
        let is_inside = |offset: i64, width: i64| start <= offset && offset + width <= start + size;
        let object = state.object(source.object);
        if let Label::Global(global) = object.label
            && self.world.is_fixed(global)
        {
            let contents = self.world.program.globals[global].contents.as_ref()?;
            let cells: Vec<&(i64, i64, Operand)> =
                contents.cells.iter().filter(|cell| is_inside(cell.0, cell.1)).take(MOST_COPIED).collect();
            let kind = |operand| if let Operand::Integer(_) = operand { Kind::Integer(64) } else { Kind::Pointer };
            return Some(
                cells
                    .into_iter()
                    .map(|cell| (cell.0 - start, cell.1, self.value(state, cell.2, kind(cell.2))))
                    .collect(),
            );
        }
        let cell = |(key, value): &(Key, Value)| match key {
            Key::Cell(offset, width) => Some((offset.as_constant()?, *width, value.clone())),
            _ => None,
        };
        let cells: Vec<_> = (!object.open).then(|| object.slots.iter().map(cell).collect::<Option<_>>())??;
        Some(
            cells
                .into_iter()
                .filter(|cell| is_inside(cell.0, cell.1))
                .map(|cell| (cell.0 - start, cell.1, cell.2))
                .collect(),
        )
    }

    /// Comparing one of a list's names with a constant is how C code looks up a field.
    fn compare_text(&mut self, state: &mut State, pointers: [&Pointer; 2], arity: usize) -> Option<Option<Value>> {
        let texts = pointers.map(|pointer| self.text(state, pointer));
        if let ([Some(a), Some(b)], 2) = (&texts, arity) {
            let order = if a == b { Range::point(0) } else { Range::point(0).complement() };
            return Some(Some(self.ledger.symbols.unknown(order).into()));
        }
        for (text, other) in texts.iter().zip([pointers[1], pointers[0]]) {
            for (path, text) in state.object(other.object).inputs.iter().filter_map(|path| Some((path, text.as_ref()?)))
            {
                if let [list @ .., Step::Attribute(name), Step::Text(_) | Step::AnyElement] = &path.steps[..]
                    && &**name == "names"
                {
                    let usage = self.usage.entry(Path { parameter: path.parameter, steps: list.into() }).or_default();
                    super::summary::add_name(&mut usage.fields, text);
                }
            }
        }
        None
    }
}
