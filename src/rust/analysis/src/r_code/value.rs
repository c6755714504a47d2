//! What is known of the value of an R expression.

use crate::package::{Freshness, RValue};
use crate::types::{COMPLEX, DOUBLE, INTEGER, LOGICAL, NIL, RAW, STRING, TypeSet};

pub const NULL: TypeSet = TypeSet::of(&[NIL]);
pub const NUMBER: TypeSet = TypeSet::of(&[INTEGER, DOUBLE]);

#[derive(Clone, Debug, PartialEq)]
pub struct Value<'a> {
    /// Empty for an expression that never gives a value.
    pub types: TypeSet,
    pub length: Option<i64>,
    /// Whether anything but `holders` refers to it.
    pub freshness: Freshness,
    /// The local variables whose value it may be.
    pub holders: Vec<&'a str>,
    /// It has no class, so no method is chosen for it.
    pub is_plain: bool,
    /// R's compiler may compute it once, and keep it with the function's code.
    pub is_constant: bool,
    pub number: Option<i64>,
    pub text: Option<&'a str>,
}

impl<'a> Value<'a> {
    pub fn unknown() -> Self {
        Self { is_plain: false, freshness: Freshness::Shared, ..Self::new(TypeSet::VALUE, None) }
    }

    /// What a method gives for an operation whose default makes a new object.
    pub fn probably_new() -> Self {
        Self { freshness: Freshness::Probable, ..Self::unknown() }
    }

    pub fn never() -> Self {
        Self::new(TypeSet::NONE, None)
    }

    /// A new object without a class.
    pub fn new(types: TypeSet, length: Option<i64>) -> Self {
        let (freshness, holders) = (Freshness::Fresh, Vec::new());
        Self { types, length, freshness, holders, is_plain: true, is_constant: false, number: None, text: None }
    }

    /// `NULL` cannot be changed, so it spoils the freshness of nothing that it is joined with.
    pub fn constant(code: i64, number: Option<i64>) -> Self {
        let value = Self { number, is_constant: true, ..Self::new(TypeSet::of(&[code]), Some(i64::from(code != NIL))) };
        if code == NIL { value } else { value.at_most(Freshness::Shared) }
    }

    pub fn at_most(self, freshness: Freshness) -> Self {
        Self { freshness: self.freshness.min(freshness), ..self }
    }

    /// Whether it has no class, and one of these types.
    pub fn is_plain_among(&self, types: TypeSet) -> bool {
        self.is_plain && self.types.within(types)
    }

    pub fn join(mut self, other: &Self) -> Self {
        if self.types.is_empty() || other.types.is_empty() {
            return if self.types.is_empty() { other.clone() } else { self };
        }
        self.holders.extend(&other.holders);
        self.holders.sort_unstable();
        self.holders.dedup();
        Self {
            types: self.types | other.types,
            length: self.length.filter(|_| self.length == other.length),
            freshness: self.freshness.min(other.freshness),
            holders: self.holders,
            is_plain: self.is_plain && other.is_plain,
            is_constant: self.is_constant || other.is_constant,
            number: self.number.filter(|_| self.number == other.number),
            text: self.text.filter(|_| self.text == other.text),
        }
    }
}

impl From<RValue> for Value<'_> {
    fn from(value: RValue) -> Self {
        Self { types: value.types, length: value.length, freshness: value.freshness, ..Self::unknown() }
    }
}

impl From<&Value<'_>> for RValue {
    fn from(value: &Value) -> Self {
        let known = Self { types: value.types, length: value.length, freshness: value.freshness, number: value.number };
        if value.types.is_empty() { Self::UNKNOWN } else { known }
    }
}

/// The types that R may coerce two atomic vectors, or `NULL`s, to.
pub fn common_types(left: TypeSet, right: TypeSet) -> TypeSet {
    const ORDER: [i64; 7] = [NIL, RAW, LOGICAL, INTEGER, DOUBLE, COMPLEX, STRING];
    let lowest = |types: TypeSet| ORDER.iter().position(|code| types.has(*code)).unwrap_or(0);
    (left | right) & TypeSet::of(&ORDER[lowest(left).max(lowest(right))..])
}

/// The types of a mode, such as `"numeric"`, as `vector()` and `storage.mode<-` read it.
pub fn mode_types(mode: &str) -> Option<TypeSet> {
    let name = if mode == "numeric" { "double" } else { mode };
    TypeSet::named(name).filter(|types| types.count() == 1 && types.within(TypeSet::VECTOR))
}
