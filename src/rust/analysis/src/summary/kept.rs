//! What a global holds, whenever it is read.

use crate::access::Name;
use crate::domain::{Key, Label, State, Symbols, Value};
use crate::program::GlobalId;
use crate::types::{C_NULL, STRING, TypeSet, UNINITIALISED};

/// A longer character vector is known by its length alone.
const MOST_STRINGS: i64 = 100;

/// A pointer in a global, by its offset in bytes.
pub type GlobalCell = (GlobalId, i64);

/// The default is a cell in which nothing has been stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kept {
    /// Apart from the null pointer that it starts as.
    pub kinds: TypeSet,
    pub length: Option<i64>,
    pub label: Label,
    pub strings: Option<Vec<Name>>,
}

impl Kept {
    pub fn anything() -> Self {
        Self { kinds: TypeSet::POINTER, ..Self::default() }
    }

    pub fn of(symbols: &Symbols, state: &State, value: &Value) -> Self {
        let Value::Pointer(pointer) = value else { return Self::anything() };
        if pointer.interior || pointer.offset != Some(0.into()) {
            return Self::anything();
        }
        let object = state.object(pointer.object);
        let kinds = state.types(symbols, pointer.object) - TypeSet::of(&[C_NULL, UNINITIALISED]);
        let length = object.length.as_ref().and_then(|length| state.facts.range(symbols, length).as_point());
        let length = length.filter(|_| kinds.within(TypeSet::VECTOR));
        let text = |index: i64| state.object(object.slot(&Key::Element(index.into()))?.object()?).text().cloned();
        let count = length.filter(|count| (1..=MOST_STRINGS).contains(count) && kinds == TypeSet::of(&[STRING]));
        let is_lasting = matches!(object.label, Label::Text(_) | Label::Functions(_));
        Self {
            kinds,
            length,
            label: if is_lasting { object.label.clone() } else { Label::None },
            strings: count.and_then(|count| (0..count).map(text).collect()),
        }
    }

    /// Allows for `other` too.
    pub fn include(&mut self, other: &Self) {
        if self.kinds.is_empty() {
            self.clone_from(other);
        } else if !other.kinds.is_empty() {
            self.kinds |= other.kinds;
            self.length = self.length.filter(|_| self.length == other.length);
            self.label = self.label.or(&other.label);
            self.strings.take_if(|strings| other.strings.as_ref() != Some(strings));
        }
    }

    pub fn is_informative(&self) -> bool {
        !self.kinds.is_empty() && self.kinds.is_informative() || self.label != Label::None
    }
}
