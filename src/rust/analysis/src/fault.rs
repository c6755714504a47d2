//! Misuses of R's API, as the interpreter finds them.

use crate::domain::{Note, Notes, Variable};
use crate::path::Path;
use crate::program::{FunctionId, Location};
use crate::shape::Size;
use crate::types::TypeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Check {
    ProtectImbalance,
    UnprotectedValue,
    UnprotectedArguments,
    WrongAccessor,
    IndexOutOfBounds,
    MutatedArgument,
    NullReturn,
    LeakOnError,
    Registration,
    Suppression,
}

impl Check {
    pub const ALL: [Self; 10] = [
        Self::ProtectImbalance,
        Self::UnprotectedValue,
        Self::UnprotectedArguments,
        Self::WrongAccessor,
        Self::IndexOutOfBounds,
        Self::MutatedArgument,
        Self::NullReturn,
        Self::LeakOnError,
        Self::Registration,
        Self::Suppression,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::ProtectImbalance => "protect-imbalance",
            Self::UnprotectedValue => "unprotected-value",
            Self::UnprotectedArguments => "unprotected-arguments",
            Self::WrongAccessor => "wrong-accessor",
            Self::IndexOutOfBounds => "index-out-of-bounds",
            Self::MutatedArgument => "mutated-argument",
            Self::NullReturn => "null-return",
            Self::LeakOnError => "leak-on-error",
            Self::Registration => "registration",
            Self::Suppression => "suppression",
        }
    }

    /// An error can crash R or make a call fail. A warning wastes memory, or may be meant.
    pub fn severity(self) -> &'static str {
        match self {
            Self::MutatedArgument | Self::LeakOnError | Self::Suppression => "warning",
            _ => "error",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// Where it shows in the function that it is held against.
    pub location: Location,
    /// Where it happens, which may be inside a helper.
    pub inner: Location,
    pub subject: Subject,
    pub kind: Kind,
}

/// The object that a fault concerns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subject {
    pub variable: Option<Variable>,
    pub input: Option<Path>,
    pub origins: Notes,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// `change` is `None` when only its sign is known.
    Imbalance {
        change: Option<i64>,
        is_deeper: bool,
        held: Vec<Location>,
    },
    /// `used` is in the same function as the collecting call.
    Unprotected {
        collector: Note,
        used: Location,
        is_passed: bool,
    },
    Arguments {
        callee: FunctionId,
        other: Note,
    },
    WrongAccessor {
        accessor: Note,
        found: TypeSet,
        wanted: TypeSet,
    },
    OutOfBounds {
        index: Option<Size>,
        length: Option<Size>,
        is_negative: bool,
    },
    Mutated {
        input: Path,
        is_converted: bool,
    },
    NullReturned,
    NullStored {
        setter: Note,
    },
    Leak {
        allocated: Location,
        raiser: Note,
    },
}

impl Kind {
    pub fn check(&self) -> Check {
        match self {
            Self::Imbalance { .. } => Check::ProtectImbalance,
            Self::Unprotected { .. } => Check::UnprotectedValue,
            Self::Arguments { .. } => Check::UnprotectedArguments,
            Self::WrongAccessor { .. } => Check::WrongAccessor,
            Self::OutOfBounds { .. } => Check::IndexOutOfBounds,
            Self::Mutated { .. } => Check::MutatedArgument,
            Self::NullReturned | Self::NullStored { .. } => Check::NullReturn,
            Self::Leak { .. } => Check::LeakOnError,
        }
    }
}

impl Fault {
    /// Whether two faults have one cause, so that one change mends both.
    pub fn is_same(&self, other: &Self) -> bool {
        let same_origin =
            || self.subject.origins.iter().any(|own| other.subject.origins.iter().any(|note| note == own));
        match (&self.kind, &other.kind) {
            (Kind::Unprotected { .. }, Kind::Unprotected { .. }) => {
                same_origin() && self.subject.variable == other.subject.variable
            }
            (Kind::Mutated { input: a, .. }, Kind::Mutated { input: b, .. }) => a == b,
            (Kind::Leak { allocated: a, .. }, Kind::Leak { allocated: b, .. }) => a == b,
            (Kind::Imbalance { .. }, Kind::Imbalance { .. }) => self.location == other.location,
            (Kind::OutOfBounds { .. }, Kind::OutOfBounds { .. })
            | (Kind::WrongAccessor { .. }, Kind::WrongAccessor { .. }) => {
                self.inner == other.inner || same_origin() && self.location.line == other.location.line
            }
            (own, theirs) => own.check() == theirs.check() && self.inner == other.inner,
        }
    }
}
