//! Vectors that are converted, resized or made with names.

use crate::access::Name;
use crate::api::Writes;
use crate::domain::{Key, Label, Linear, Object, ObjectId, Origin, OriginKind, Pointer, Rooting, State, Value};
use crate::engine::Interpreter;
use crate::program::Kind;
use crate::types::{CHAR, EXPRESSION, LIST, NIL, STRING, SYMBOL, TypeSet};

const MOST_NAMES: i64 = 1000;

impl Interpreter<'_> {
    pub(super) fn coerce(&mut self, state: &mut State, id: ObjectId, kind: &Linear, origin: Origin) -> ObjectId {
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
            let converted = self.kind_among(to | TypeSet::of(&[NIL]));
            self.ledger.asked_types.extend(converted.as_symbol().map(|symbol| (symbol, kind.clone())));
            converted
        };
        // A call becomes an expression of one element.
        let is_wrapped = to.has(EXPRESSION) && !from.within(TypeSet::VECTOR);
        let length = (is_vector && !is_wrapped).then(|| self.length(state, id));
        let converted = self.add_conversion(state, id, Object { length, ..Object::new(kind, origin) }, may_match);
        // An attribute such as `dim` has the type already, unless it is missing, and then the copy has no data to use.
        if to.count() == 1 && from == to | TypeSet::of(&[NIL]) && state.object(id).rooting == Rooting::Rooted {
            state.root(converted);
        }
        converted
    }

    pub(super) fn resize(&mut self, state: &mut State, id: ObjectId, length: &Linear, origin: Origin) -> ObjectId {
        let types = self.types(state, id);
        let keeps_type = types.has(NIL) || !types.overlaps(TypeSet::CONS);
        let kind =
            if keeps_type { state.object(id).kind.clone() } else { self.kind_among(types | TypeSet::of(&[NIL])) };
        let growth = length.minus(&self.length(state, id));
        let may_fit = growth.is_none_or(|growth| self.range(state, &growth).contains(0));
        let elements_of = self.unchanged_input(state, id).filter(|_| !may_fit);
        let resized = Object { length: Some(length.clone()), elements_of, ..Object::new(kind, origin) };
        self.add_conversion(state, id, resized, may_fit)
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
            converted.alias_set = Some(*original.alias_set.get_or_insert(id));
            (converted.escaped, converted.unknown_origin, converted.sharing_tested) =
                (original.escaped, original.unknown_origin, original.sharing_tested);
            converted.inputs = original.inputs.clone();
        }
        state.add(Object { rooting: Rooting::Unrooted, ..converted })
    }

    pub(super) fn named(&mut self, state: &mut State, kind: &Linear, table: &Pointer, origin: Origin) -> ObjectId {
        let size = self.context.program.pointer_size;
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
            rooting: Rooting::Unrooted,
            ..Object::new(kind.clone(), origin)
        };
        let labels = self.strings(state, names, origin);
        vector.set_slot(Key::attribute("names"), labels.into());
        self.assume(state, kind, &TypeSet::VECTOR.into());
        state.add(vector)
    }

    pub(super) fn strings(&mut self, state: &mut State, texts: Option<Vec<Name>>, origin: Origin) -> ObjectId {
        let mut vector =
            Object { rooting: Rooting::Unrooted, all_attributes: true, ..Object::new(STRING.into(), origin) };
        vector.length = texts.as_ref().map(|texts| (texts.len() as i64).into());
        for (index, text) in (0..).zip(texts.into_iter().flatten()) {
            let element = state.add(Object { label: Label::Text(text), ..Object::unknown(CHAR.into(), origin) });
            vector.set_slot(Key::Element(Linear::from(index)), element.into());
        }
        state.add(vector)
    }

    pub(super) fn reshape(&mut self, state: &mut State, id: ObjectId, value: &Linear, writes: Writes) {
        let before = state.object(id).clone();
        self.write(state, &id.into(), writes);
        let object = state.object_mut(id);
        (object.kind, object.length) =
            if writes == Writes::TYPE { (value.clone(), before.length) } else { (before.kind, Some(value.clone())) };
        object.origins = self.origin(OriginKind::Computed).into();
    }
}
