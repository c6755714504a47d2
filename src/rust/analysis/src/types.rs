//! Sets of R's types.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

pub const NIL: i64 = 0;
pub const SYMBOL: i64 = 1;
pub const ENVIRONMENT: i64 = 4;
pub const PROMISE: i64 = 5;
pub const CHAR: i64 = 9;
pub const LOGICAL: i64 = 10;
pub const INTEGER: i64 = 13;
pub const STRING: i64 = 16;
pub const LIST: i64 = 19;
pub const EXTERNAL_POINTER: i64 = 22;
// What else a pointer can be is numbered after the SEXPTYPEs, so that one domain covers all pointers.
pub const C_MEMORY: i64 = 26;
pub const C_NULL: i64 = 27;
pub const UNINITIALISED: i64 = 28;

/// `typeof()` names and SEXPTYPEs, in the order of printing.
const NAMES: [(&str, i64); 24] = [
    ("NULL", NIL),
    ("logical", 10),
    ("integer", INTEGER),
    ("double", 14),
    ("complex", 15),
    ("character", STRING),
    ("raw", 24),
    ("list", LIST),
    ("expression", 20),
    ("symbol", SYMBOL),
    ("pairlist", 2),
    ("language", 6),
    ("closure", 3),
    ("special", 7),
    ("builtin", 8),
    ("environment", 4),
    ("externalptr", 22),
    ("S4", 25),
    ("weakref", 23),
    ("bytecode", 21),
    ("promise", 5),
    ("char", CHAR),
    ("...", 17),
    ("any", 18),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeSet(u32);

impl TypeSet {
    pub const NONE: Self = Self(0);
    /// Every R object.
    pub const OBJECT: Self = Self((1 << C_MEMORY) - 1);
    /// Every pointer.
    pub const POINTER: Self = Self((1 << UNINITIALISED) - 1);
    /// What R code can hold in a variable.
    pub const VALUE: Self = Self(Self::OBJECT.0 & !Self::of(&[5, CHAR, 11, 12, 17, 18]).0);
    /// Vectors whose data holds no pointers.
    pub const PLAIN: Self = Self::of(&[10, INTEGER, 14, 15, 24]);
    pub const ATOMIC: Self = Self(Self::PLAIN.0 | 1 << STRING);
    pub const LISTS: Self = Self::of(&[LIST, 20]);
    pub const VECTOR: Self = Self(Self::ATOMIC.0 | Self::LISTS.0);
    pub const CONS: Self = Self::of(&[2, 6, 17]);
    /// Objects that R code changes in place.
    pub const REFERENCE: Self = Self::of(&[4, 22, 23]);

    pub const fn of(codes: &[i64]) -> Self {
        let (mut bits, mut next) = (0, 0);
        while next < codes.len() {
            bits |= 1 << codes[next];
            next += 1;
        }
        Self(bits)
    }

    pub fn named(name: &str) -> Option<Self> {
        match name {
            "atomic" => Some(Self::ATOMIC),
            "vector" => Some(Self::VECTOR),
            "cons" => Some(Self::CONS),
            "cell" => Some(Self::CONS | Self::of(&[3, ENVIRONMENT, PROMISE, 21, EXTERNAL_POINTER])),
            "function" => Some(Self::of(&[3, 7, 8])),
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
            10 | INTEGER => Some(4),
            14 => Some(8),
            15 => Some(16),
            24 => Some(1),
            STRING | LIST | 20 => Some(pointer_size),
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
