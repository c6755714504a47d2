//! Sets of R's types.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

pub const NIL: i64 = 0;
pub const SYMBOL: i64 = 1;
pub const PAIRLIST: i64 = 2;
pub const CLOSURE: i64 = 3;
pub const ENVIRONMENT: i64 = 4;
pub const PROMISE: i64 = 5;
pub const LANGUAGE: i64 = 6;
pub const SPECIAL: i64 = 7;
pub const BUILTIN: i64 = 8;
pub const CHAR: i64 = 9;
pub const LOGICAL: i64 = 10;
pub const INTEGER: i64 = 13;
pub const DOUBLE: i64 = 14;
pub const COMPLEX: i64 = 15;
pub const STRING: i64 = 16;
pub const DOTS: i64 = 17;
pub const ANY: i64 = 18;
pub const LIST: i64 = 19;
pub const EXPRESSION: i64 = 20;
pub const BYTECODE: i64 = 21;
pub const EXTERNAL_POINTER: i64 = 22;
pub const WEAK_REFERENCE: i64 = 23;
pub const RAW: i64 = 24;
pub const S4: i64 = 25;
/// R gives these codes to no type.
const UNUSED: TypeSet = TypeSet::of(&[11, 12]);
// What else a pointer can be is numbered after the SEXPTYPEs, so that one domain covers all pointers.
pub const C_MEMORY: i64 = 26;
pub const C_NULL: i64 = 27;
pub const UNINITIALISED: i64 = 28;

/// `typeof()` names and SEXPTYPEs, in the order of printing.
const NAMES: [(&str, i64); 24] = [
    ("NULL", NIL),
    ("logical", LOGICAL),
    ("integer", INTEGER),
    ("double", DOUBLE),
    ("complex", COMPLEX),
    ("character", STRING),
    ("raw", RAW),
    ("list", LIST),
    ("expression", EXPRESSION),
    ("symbol", SYMBOL),
    ("pairlist", PAIRLIST),
    ("language", LANGUAGE),
    ("closure", CLOSURE),
    ("special", SPECIAL),
    ("builtin", BUILTIN),
    ("environment", ENVIRONMENT),
    ("externalptr", EXTERNAL_POINTER),
    ("S4", S4),
    ("weakref", WEAK_REFERENCE),
    ("bytecode", BYTECODE),
    ("promise", PROMISE),
    ("char", CHAR),
    ("...", DOTS),
    ("any", ANY),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeSet(u32);

impl TypeSet {
    pub const NONE: Self = Self(0);
    /// Every R object.
    pub const OBJECT: Self = Self((1 << C_MEMORY) - 1);
    /// Every pointer.
    pub const POINTER: Self = Self((1 << UNINITIALISED) - 1);
    /// A global that has not been set is a null pointer too.
    pub const NULL_POINTER: Self = Self::of(&[C_NULL, UNINITIALISED]);
    /// What R code can hold in a variable.
    pub const VALUE: Self = Self(Self::OBJECT.0 & !UNUSED.0 & !Self::of(&[PROMISE, CHAR, DOTS, ANY]).0);
    /// Vectors whose data holds no pointers.
    pub const PLAIN: Self = Self::of(&[LOGICAL, INTEGER, DOUBLE, COMPLEX, RAW]);
    pub const ATOMIC: Self = Self(Self::PLAIN.0 | 1 << STRING);
    pub const LISTS: Self = Self::of(&[LIST, EXPRESSION]);
    /// Vectors whose data is their elements.
    pub const OF_OBJECTS: Self = Self(Self::LISTS.0 | 1 << STRING);
    pub const VECTOR: Self = Self(Self::ATOMIC.0 | Self::LISTS.0);
    pub const CONS: Self = Self::of(&[PAIRLIST, LANGUAGE, DOTS]);
    /// Objects that R code changes in place.
    pub const REFERENCE: Self = Self::of(&[ENVIRONMENT, EXTERNAL_POINTER, WEAK_REFERENCE]);

    pub const fn of(codes: &[i64]) -> Self {
        let (mut bits, mut next) = (0, 0);
        while next < codes.len() {
            bits |= 1 << codes[next];
            next += 1;
        }
        Self(bits)
    }

    /// The codes from `low` to `high`, of those that a set can hold.
    pub fn between(low: i64, high: i64) -> Self {
        let below = |code: i64| ((1_u64 << code.clamp(0, 32)) - 1) as u32;
        Self(below(high.saturating_add(1)) & !below(low))
    }

    pub fn named(name: &str) -> Option<Self> {
        match name {
            "atomic" => Some(Self::ATOMIC),
            "vector" => Some(Self::VECTOR),
            "cons" => Some(Self::CONS),
            "cell" => Some(Self::CONS | Self::of(&[CLOSURE, ENVIRONMENT, PROMISE, BYTECODE, EXTERNAL_POINTER])),
            "function" => Some(Self::of(&[CLOSURE, SPECIAL, BUILTIN])),
            _ => NAMES.iter().find(|entry| entry.0 == name).map(|entry| Self::of(&[entry.1])),
        }
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn has(self, code: i64) -> bool {
        (0..32).contains(&code) && self.0 >> code & 1 == 1
    }

    pub fn within(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    pub fn overlaps(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn codes(self) -> impl Iterator<Item = i64> {
        (0..32).filter(move |code| self.has(*code))
    }

    pub fn names(self) -> Vec<&'static str> {
        NAMES.iter().filter(|entry| self.has(entry.1)).map(|entry| entry.0).collect()
    }

    /// Whether the set is narrow enough to be an answer, rather than what a few tests left over.
    pub fn is_informative(self) -> bool {
        !self.has(C_MEMORY) && (self & Self::VALUE).count() <= Self::VECTOR.count() + 3
    }

    /// The bytes in one element, when all types of the set agree on it.
    pub fn element_size(self, pointer_size: i64) -> Option<i64> {
        let mut sizes = self.codes().map(|code| match code {
            LOGICAL | INTEGER => Some(4),
            DOUBLE => Some(8),
            COMPLEX => Some(16),
            RAW => Some(1),
            STRING | LIST | EXPRESSION => Some(pointer_size),
            _ => None,
        });
        let first = sizes.next()??;
        sizes.all(|size| size == Some(first)).then_some(first)
    }
}

impl BitOr for TypeSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for TypeSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for TypeSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for TypeSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Display for TypeSet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (group, rest) = if Self::VECTOR.within(*self) {
            (Some("vector"), *self - Self::VECTOR)
        } else if Self::ATOMIC.within(*self) {
            (Some("atomic"), *self - Self::ATOMIC)
        } else {
            (None, *self)
        };
        out.write_str(&group.into_iter().chain(rest.names()).collect::<Vec<_>>().join("|"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_of_codes_is_cut_to_those_that_exist() {
        assert_eq!(TypeSet::between(INTEGER, COMPLEX), TypeSet::of(&[INTEGER, DOUBLE, COMPLEX]));
        assert_eq!(TypeSet::between(i64::MIN, NIL), TypeSet::of(&[NIL]));
        assert_eq!(TypeSet::between(31, i64::MAX), TypeSet::of(&[31]));
        assert_eq!([TypeSet::between(-3, -1), TypeSet::between(32, 40)], [TypeSet::NONE; 2]);
    }
}
