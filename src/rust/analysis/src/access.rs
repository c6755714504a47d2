//! Names for the objects that a function is given: a parameter, or a part of one.

use std::rc::Rc;
use std::sync::Arc;

pub type Name = Arc<str>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Access {
    Car,
    Cdr,
    Tag,
    Element(i64),
    /// An element of a character vector.
    Text(i64),
    AnyElement,
    Attribute(Name),
    Field(Name),
    /// Any part, at any depth.
    Anywhere,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AccessPath {
    pub parameter: usize,
    pub steps: Rc<[Access]>,
}

/// More than the 65 arguments that R passes to a routine.
const LONGEST: usize = 72;

impl AccessPath {
    pub fn root(parameter: usize) -> Self {
        Self { parameter, steps: Rc::new([]) }
    }

    pub fn is_root(&self) -> bool {
        self.steps.is_empty()
    }

    /// Whether the path names one object.
    pub fn is_definite(&self) -> bool {
        !self.steps.iter().any(|step| matches!(step, Access::AnyElement | Access::Anywhere))
    }

    pub fn then(&self, step: Access) -> Self {
        if self.steps.last() == Some(&Access::Anywhere) {
            return self.clone();
        }
        let step = if self.steps.len() < LONGEST { step } else { Access::Anywhere };
        Self { parameter: self.parameter, steps: self.steps.iter().cloned().chain([step]).collect() }
    }

    /// The path of `inner`'s steps, taken from here.
    pub fn join(&self, inner: &Self) -> Self {
        inner.steps.iter().cloned().fold(self.clone(), |path, step| path.then(step))
    }

    /// The argument at `position`, from 1, in the pairlist that a `.External` routine is given.
    pub fn external(parameter: usize, position: usize) -> Self {
        let steps = std::iter::repeat_n(Access::Cdr, position).chain([Access::Car]);
        Self { parameter, steps: steps.collect() }
    }

    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.parameter == prefix.parameter && self.steps.starts_with(&prefix.steps)
    }

    /// Whether this may name `other` or a part of it.
    pub fn may_lie_in(&self, other: &Self) -> bool {
        let vague = self.steps.split_last().filter(|(last, _)| **last == Access::Anywhere);
        self.starts_with(other)
            || self.parameter == other.parameter && vague.is_some_and(|(_, known)| other.steps.starts_with(known))
    }
}

/// A number that belongs to an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Aspect {
    /// The parameter itself, when it is a number.
    Number,
    Type,
    Length,
    /// The length that reading it has taken for granted.
    LengthNeeded,
    Rows,
    Columns,
    /// The integer at this index of its data.
    Item(i64),
    /// What this function, such as `asInteger`, makes of it.
    Through(crate::program::FunctionId),
}
