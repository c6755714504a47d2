//! What is known of a value, in terms that mean something outside the run that found it.

use crate::access::{AccessPath, Aspect, Name};
use crate::domain::{
    Acquisition, Definition, Facts, Key, Label, Lattice, Linear, ObjectId, Origins, Range, Rooting, State, Symbols,
    Value,
};
use crate::types::{C_NULL, INTEGER, NIL, STRING, TypeSet, UNINITIALISED};
use rustc_hash::FxHashMap;

const DEEPEST: usize = 5;
const MOST_PARTS: usize = 1000;

/// A number in terms of the inputs.
#[derive(Clone, Debug, PartialEq)]
pub enum Size {
    Input(AccessPath, Aspect),
    Product(Box<Size>, Box<Size>),
    /// Multiples of other sizes, plus a constant.
    Sum(Vec<(i64, Size)>, i64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Number(Option<Size>, Range),
    Object(Box<Shape>),
}

/// An `Object` as a tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub kinds: TypeSet,
    pub kind: Option<Size>,
    pub length: Option<Size>,
    pub text: Option<Name>,
    pub slots: Vec<(Key, Part)>,
    pub rest: TypeSet,
    pub all_attributes: bool,
    pub inputs: Vec<AccessPath>,
    pub exact: bool,
    pub sharing_tested: bool,
    /// Something else may reach it too.
    pub escaped: bool,
    /// The pointer is not to the object itself.
    pub interior: bool,
    /// Of the pointer, in bytes.
    pub offset: Option<i64>,
    /// Shared by the shapes that stand for one object, when several pointers lead to it.
    pub identity: Option<usize>,
    pub is_unrooted: bool,
    /// The receiver must free it.
    pub owned: Option<Acquisition>,
    pub origins: Origins,
}

impl Size {
    pub fn as_constant(&self) -> Option<i64> {
        if let Self::Sum(terms, constant) = self { terms.is_empty().then_some(*constant) } else { None }
    }

    pub fn of(symbols: &Symbols, facts: &Facts, value: &Linear) -> Option<Self> {
        if let Some(constant) = facts.range(symbols, value).as_point() {
            return Some(Self::Sum(Vec::new(), constant));
        }
        let value = facts.simplify(symbols, value);
        let mut terms = Vec::new();
        for (symbol, factor) in &value.terms {
            let term = match symbols.definition(*symbol) {
                Definition::Input(path, aspect) => Self::Input(path.clone(), *aspect),
                Definition::Product(a, b) => match (Self::of(symbols, facts, a)?, Self::of(symbols, facts, b)?) {
                    (one, other) | (other, one) if one.as_constant() == Some(1) && value.as_symbol().is_some() => {
                        return Some(other);
                    }
                    (a, b) => Self::Product(a.into(), b.into()),
                },
                _ => return None,
            };
            terms.push((i64::from(*factor), term));
        }
        Some(if value.as_symbol().is_some() { terms.remove(0).1 } else { Self::Sum(terms, value.constant) })
    }
}

impl Part {
    pub fn of(symbols: &Symbols, state: &State, value: &Value) -> Self {
        let mut holders = FxHashMap::default();
        let mut waiting: Vec<ObjectId> = value.object().into_iter().collect();
        while let Some(id) = waiting.pop() {
            let count = holders.entry(id).or_insert(0);
            *count += 1;
            waiting.extend(state.object(id).slots.iter().filter(|_| *count == 1).filter_map(|slot| slot.1.object()));
        }
        let (alive, shared, above) = (state.survivors(&[]), Vec::new(), Vec::new());
        let mut reader = Reader { symbols, state, holders, alive, parts: 0, shared, above, is_whole: true };
        let mut part = reader.part(value, 0);
        if !reader.is_whole && !reader.shared.is_empty() {
            part.let_shared_escape();
        }
        part
    }

    /// A pointer that was left out may lead to them too.
    fn let_shared_escape(&mut self) {
        if let Self::Object(shape) = self {
            shape.escaped |= shape.identity.is_some();
            shape.slots.iter_mut().for_each(|slot| slot.1.let_shared_escape());
        }
    }

    pub fn shape(&self) -> Option<&Shape> {
        if let Self::Object(shape) = self { Some(shape) } else { None }
    }

    pub fn size(&self) -> Option<&Size> {
        if let Self::Number(size, _) = self { size.as_ref() } else { None }
    }

    /// Takes in the origins of a part that says the same. False if it says something else.
    pub fn absorb(&mut self, other: &Self) -> bool {
        // A function may have thousands of exits, and most differ plainly.
        let may_be_same = self
            .shape()
            .zip(other.shape())
            .is_none_or(|(a, b)| a.kinds == b.kinds && a.length == b.length && a.text == b.text);
        let is_same = may_be_same && self.without_origins() == other.without_origins();
        if let (true, Self::Object(own), Some(other)) = (is_same, self, other.shape()) {
            own.origins = own.origins.join(&other.origins);
        }
        is_same
    }

    pub fn without_origins(&self) -> Self {
        let Self::Object(shape) = self else { return self.clone() };
        let slots = shape.slots.iter().map(|(key, part)| (key.clone(), part.without_origins())).collect();
        Self::Object(Box::new(Shape { slots, origins: Origins::default(), ..Shape::clone(shape) }))
    }
}

struct Reader<'a> {
    symbols: &'a Symbols,
    state: &'a State,
    /// How many pointers lead to each object.
    holders: FxHashMap<ObjectId, usize>,
    alive: Vec<bool>,
    parts: usize,
    /// The objects with several holders, in the order met.
    shared: Vec<ObjectId>,
    /// The objects whose parts are being read.
    above: Vec<ObjectId>,
    /// No pointer has been left out.
    is_whole: bool,
}

impl Reader<'_> {
    fn size(&self, value: &Linear) -> Option<Size> {
        Size::of(self.symbols, &self.state.facts, value)
    }

    fn part(&mut self, value: &Value, depth: usize) -> Part {
        let pointer = match value {
            Value::Number(number) => {
                return Part::Number(self.size(number), self.state.facts.range(self.symbols, number));
            }
            Value::Pointer(pointer) => pointer,
        };
        let (id, state) = (pointer.object, self.state);
        let object = state.object(id);
        self.parts += 1;
        let is_cut = depth >= DEEPEST || self.parts > MOST_PARTS;
        let identity = (self.holders[&id] > 1).then(|| {
            self.shared.iter().position(|known| *known == id).unwrap_or_else(|| {
                self.shared.push(id);
                self.shared.len() - 1
            })
        });
        let is_circle = self.above.contains(&id);
        // An element at a computed position is left out: `rest` covers it, and it is escaped.
        let kept = object.slots.iter().filter(|slot| !is_cut && !is_circle && slot.0.is_fixed());
        self.above.push(id);
        let slots: Vec<(Key, Part)> = kept.map(|(key, value)| (key.clone(), self.part(value, depth + 1))).collect();
        self.above.pop();
        let hides_parts = slots.len() < object.slots.len() && !is_circle;
        self.is_whole &= !hides_parts;
        let is_cut = is_cut || is_circle;
        Part::Object(Box::new(Shape {
            kinds: state.types(self.symbols, id),
            kind: self.size(&object.kind),
            length: object.length.as_ref().and_then(|length| self.size(length)),
            text: if let Label::Text(text) = &object.label { Some(text.clone()) } else { None },
            slots,
            rest: if is_cut { TypeSet::OBJECT } else { object.rest },
            all_attributes: object.all_attributes && !is_cut,
            inputs: object.inputs.to_vec(),
            exact: object.exact,
            sharing_tested: object.sharing_tested,
            escaped: object.escaped || object.data_escaped || object.alias_set.is_some() || hides_parts && is_cut,
            interior: pointer.interior || pointer.offset != Some(0.into()),
            offset: pointer.offset.as_ref().and_then(Linear::as_constant),
            identity,
            is_unrooted: object.rooting != Rooting::Rooted && !self.alive[id],
            owned: state.resources.of(id).map(|held| held.acquired),
            origins: object.origins.clone(),
        }))
    }
}

impl Shape {
    /// The types that R sees. R turns a null pointer from a routine into `NULL`.
    pub fn types(&self) -> TypeSet {
        let null = if self.kinds.has(C_NULL) { TypeSet::of(&[NIL]) } else { TypeSet::NONE };
        (self.kinds - TypeSet::of(&[C_NULL, UNINITIALISED])) | null
    }

    pub fn holds_input(&self) -> bool {
        self.slots.iter().filter_map(|slot| slot.1.shape()).any(|part| !part.inputs.is_empty() || part.holds_input())
    }

    pub fn is_vector(&self) -> bool {
        self.types().within(TypeSet::VECTOR)
    }

    pub fn constant_length(&self) -> Option<i64> {
        match self.types() == TypeSet::of(&[NIL]) {
            true => Some(0),
            false => self.length.as_ref().filter(|_| self.is_vector())?.as_constant(),
        }
    }

    pub fn slot(&self, key: &Key) -> Option<&Part> {
        self.slots.iter().find(|slot| slot.0 == *key).map(|slot| &slot.1)
    }

    pub fn element(&self, index: i64) -> Option<&Self> {
        self.slot(&Key::Element(index.into()))?.shape()
    }

    pub fn attribute(&self, name: &str) -> Option<&Self> {
        self.slot(&Key::attribute(name))?.shape()
    }

    /// The text of a character vector, or nothing for `NULL`.
    fn strings(&self) -> Option<Vec<Name>> {
        // A slot called `names` or `class` may hold anything.
        let is_text = self.types().within(TypeSet::of(&[STRING, NIL]));
        let length = self.constant_length().filter(|length| is_text && *length <= MOST_PARTS as i64)?;
        let text = |index| match self.element(index) {
            // Bytes that are not UTF-8 were replaced on reading, so their text is not known.
            Some(element) => element.text.clone().filter(|text| !text.contains(char::REPLACEMENT_CHARACTER)),
            None => self.rest.is_empty().then(|| "".into()),
        };
        (0..length).map(text).collect()
    }

    /// Empty when the attribute is known to be absent.
    fn attribute_strings(&self, name: &str) -> Option<Vec<Name>> {
        match self.attribute(name) {
            Some(attribute) => attribute.strings(),
            None => (self.all_attributes || self.types() == TypeSet::of(&[NIL])).then(Vec::new),
        }
    }

    pub fn names(&self) -> Option<Vec<Name>> {
        let names = self.attribute_strings("names")?;
        // R pads names that are too few, and takes those of a pairlist or environment from elsewhere.
        let fits = names.is_empty() || self.constant_length() == Some(names.len() as i64);
        (fits && self.types().within(TypeSet::VECTOR | TypeSet::of(&[NIL]))).then_some(names)
    }

    pub fn class(&self) -> Option<Vec<Name>> {
        self.attribute_strings("class")
    }

    pub fn dim(&self) -> Option<Vec<Option<&Size>>> {
        let dim = self.attribute("dim").filter(|dim| dim.types() == TypeSet::of(&[INTEGER]))?;
        let extents = 0..dim.constant_length().filter(|rank| (1..=16).contains(rank))?;
        Some(extents.map(|index| dim.slot(&Key::Cell((4 * index).into(), 4))?.size()).collect())
    }

    /// The types of each element, for a list of fixed length.
    pub fn element_types(&self) -> Option<Vec<TypeSet>> {
        let length = self
            .constant_length()
            .filter(|length| *length <= MOST_PARTS as i64 && self.types().within(TypeSet::LISTS))?;
        let types = |index| self.element(index).map_or(self.rest | TypeSet::of(&[NIL]), Self::types);
        Some((0..length).map(types).collect())
    }
}
