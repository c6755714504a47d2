//! What a package's NAMESPACE, R code and build say about its routines.

use crate::source::{SourceFile, Span};
use crate::types::TypeSet;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Interface {
    C,
    Call,
    Fortran,
    External,
}

#[derive(Debug, Default)]
pub struct Package {
    /// The libraries that `useDynLib()` names, or else the package's name.
    pub libraries: Vec<String>,
    /// What `useDynLib()` puts before and after a routine's name to make its R variable.
    pub fixes: Vec<(String, String)>,
    /// The R variable and the routine, for each one that `useDynLib()` lists.
    pub listed: Vec<(String, String)>,
    pub calls: Vec<RCall>,
    /// The routines that R code may also reach in ways that `calls` does not show.
    pub called_indirectly: BTreeSet<String>,
    /// R code may look up a function that is not known as a routine.
    pub looks_up_others: bool,
    pub sources: Vec<SourceFile>,
    /// The files, or folders, that could not be read.
    pub unread: Vec<String>,
    /// What clang printed about each file.
    pub warnings: Vec<String>,
    /// It is built without OpenMP.
    pub is_serial: bool,
    /// It is one of R's base packages.
    pub is_part_of_r: bool,
}

/// A call of a routine in R code.
#[derive(Clone, Debug)]
pub struct RCall {
    pub interface: Interface,
    pub target: String,
    /// The target is a variable, rather than a string.
    pub is_variable: bool,
    pub arguments: Option<usize>,
    /// The arguments before any `...`, or none if the call was not followed.
    pub values: Vec<RValue>,
    /// The same when each parameter whose default is a number is left to it. Empty if none leads here.
    pub defaults: Vec<RValue>,
    /// The top-level function that it is in, if that has a name.
    pub caller: Option<String>,
    /// Its result may be dropped, or made invisible.
    pub is_for_effect: bool,
    /// No function that the package exports leads to it.
    pub is_unused: bool,
    pub file: String,
    pub line: u32,
}

/// What holds of an argument whenever a call is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RValue {
    pub types: TypeSet,
    pub length: Option<i64>,
    pub freshness: Freshness,
    /// Its one element, without any fraction.
    pub number: Option<i64>,
}

/// Whether an object was made for a call, so that only the variable which is passed, if any, refers to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freshness {
    Shared,
    /// It is fresh unless a method, or a function that has seen it, keeps it. That shows intent, and proves nothing.
    Probable,
    Fresh,
}

/// The types that a new object of each of the package's S4 classes may have.
pub type Classes = BTreeMap<String, TypeSet>;

impl RValue {
    pub const UNKNOWN: Self = Self { types: TypeSet::VALUE, length: None, freshness: Freshness::Shared, number: None };

    pub fn join(self, other: Self) -> Self {
        Self {
            types: self.types | other.types,
            length: self.length.filter(|_| self.length == other.length),
            freshness: self.freshness.min(other.freshness),
            number: self.number.filter(|_| self.number == other.number),
        }
    }
}

impl RCall {
    /// `position` counts from 0.
    pub fn value(&self, position: usize) -> RValue {
        self.values.get(position).copied().unwrap_or(RValue::UNKNOWN)
    }
}

impl Interface {
    pub fn name(self) -> &'static str {
        match self {
            Self::C => ".C",
            Self::Call => ".Call",
            Self::Fortran => ".Fortran",
            Self::External => ".External",
        }
    }

    /// Also knows variants such as `.External2` and `.Call.graphics`.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Call, Self::External, Self::Fortran, Self::C]
            .into_iter()
            .find(|interface| name.starts_with(interface.name()))
    }

    pub fn passes_objects(self) -> bool {
        matches!(self, Self::Call | Self::External)
    }

    /// The name that R looks up when it is given a string.
    pub fn looked_up(self, name: &str) -> String {
        if self == Self::Fortran { name.to_lowercase() } else { name.to_owned() }
    }

    /// The symbol that R looks up for a routine that is not registered.
    pub(crate) fn symbol(self, name: &str) -> String {
        if self == Self::Fortran { format!("{}_", name.to_lowercase()) } else { name.to_owned() }
    }
}

impl Package {
    pub fn source(&self, span: &Span) -> Option<&SourceFile> {
        self.sources.iter().find(|file| file.name == span.file)
    }

    pub(crate) fn lists(&self, routine: &str) -> bool {
        self.listed.iter().any(|pair| pair.1 == routine)
    }

    /// The R variables that stand for a routine.
    pub(crate) fn variables(&self, routine: &str) -> Vec<String> {
        let listed = self.listed.iter().filter(|pair| pair.1 == routine).map(|pair| pair.0.clone());
        listed.chain(self.fixes.iter().map(|(before, after)| format!("{before}{routine}{after}"))).collect()
    }

    /// The names of the routines that a call may mean.
    pub(crate) fn meanings<'a>(&'a self, call: &'a RCall) -> Vec<&'a str> {
        if !call.is_variable {
            return vec![&call.target];
        }
        let listed = self.listed.iter().filter(|pair| pair.0 == call.target).map(|pair| pair.1.as_str());
        let unfixed =
            self.fixes.iter().filter_map(|(before, after)| call.target.strip_prefix(before)?.strip_suffix(after));
        listed.chain(unfixed).collect()
    }
}
