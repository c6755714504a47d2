//! Finds the routines that R calls.

use crate::Analysis;
use crate::program::{Function, FunctionId, Kind, Location};
use crate::shape::Shape;
use crate::source::SourceFile;
use crate::types::{C_MEMORY, TypeSet};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Interface {
    C,
    Call,
    Fortran,
    External,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub(crate) function: FunctionId,
    /// The name by which R knows it.
    pub name: String,
    pub interface: Interface,
    pub(crate) registration: Option<Registration>,
}

#[derive(Clone, Debug)]
pub(crate) struct Registration {
    /// `None` when R is told not to check it.
    pub arity: Option<usize>,
    /// The SEXPTYPEs that `.C` and `.Fortran` check.
    pub types: Option<Vec<i64>>,
    pub location: Location,
}

/// What a package's NAMESPACE and R code say about its routines.
#[derive(Debug, Default)]
pub struct Package {
    /// What `useDynLib()` puts before and after a routine's name to make its R variable.
    pub fixes: Vec<(String, String)>,
    /// The R variable and the routine, for each one that `useDynLib()` lists.
    pub listed: Vec<(String, String)>,
    pub calls: Vec<RCall>,
    pub sources: Vec<SourceFile>,
    /// The files, or folders, that could not be read.
    pub unread: Vec<String>,
}

/// A call of a routine in R code.
#[derive(Debug)]
pub struct RCall {
    pub interface: Interface,
    pub target: String,
    /// The target is a variable, rather than a string.
    pub is_variable: bool,
    pub arguments: Option<usize>,
    pub file: String,
    pub line: u32,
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

impl Analysis {
    pub fn entries(&self, package: &Package) -> Vec<Entry> {
        let mut entries = self.registered.clone();
        let exported = self
            .program
            .functions
            .iter()
            .enumerate()
            .filter(|(_, function)| function.external && function.is_defined());
        let exported: FxHashMap<&str, FunctionId> =
            exported.map(|(id, function)| (function.name.as_str(), id)).collect();
        let mut names: FxHashSet<String> = entries.iter().map(|entry| entry.name.clone()).collect();
        let called = package
            .calls
            .iter()
            .flat_map(|call| package.meanings(call).into_iter().map(|name| (name, Some(call.interface))));
        for (name, interface) in called.chain(package.listed.iter().map(|pair| (pair.1.as_str(), None))) {
            let symbol = interface.map_or(name.to_owned(), |interface| interface.symbol(name));
            if let Some(&function) = exported.get(symbol.as_str()).filter(|_| names.insert(name.to_owned())) {
                let interface = interface.unwrap_or_else(|| self.likely_interface(function));
                entries.push(Entry { function, name: name.to_owned(), interface, registration: None });
            }
        }
        if entries.is_empty() {
            let is_entry = |id: &FunctionId| {
                exported.contains_key(self.program.functions[*id].name.as_str())
                    && !self.program.is_library(*id)
                    && self.takes_and_returns_objects(*id)
            };
            entries.extend((0..self.program.functions.len()).filter(is_entry).map(|id| self.unregistered(id)));
        }
        let place = |entry: &Entry| self.line(self.program.functions[entry.function].location);
        entries.sort_by_cached_key(|entry| (place(entry).is_none(), place(entry)));
        entries
    }

    /// The entries for one function, which need not be a routine that R calls.
    pub fn entries_for(&self, package: &Package, symbol: &str) -> Vec<Entry> {
        let Some(id) = self.program.functions.iter().position(|function| function.name == symbol) else {
            return Vec::new();
        };
        let mut entries = self.entries(package);
        entries.retain(|entry| entry.function == id);
        if entries.is_empty() { vec![self.unregistered(id)] } else { entries }
    }

    pub(super) fn unregistered(&self, function: FunctionId) -> Entry {
        let name = self.program.functions[function].source_name.clone();
        Entry { function, name, interface: self.likely_interface(function), registration: None }
    }

    fn likely_interface(&self, id: FunctionId) -> Interface {
        if self.program.functions[id].result == Kind::Pointer { Interface::Call } else { Interface::C }
    }

    fn takes_and_returns_objects(&self, id: FunctionId) -> bool {
        let function: &Function = &self.program.functions[id];
        let takes_pointers = function.parameters.iter().all(|parameter| parameter.kind == Kind::Pointer);
        if function.result != Kind::Pointer || function.variadic || !takes_pointers {
            return false;
        }
        if let Some(result) = &function.declared_result {
            return result.is_sexp()
                && function
                    .parameters
                    .iter()
                    .flat_map(|parameter| &parameter.declared)
                    .all(|declared| declared.is_sexp());
        }
        // With no debug info, only its use of R's API tells a SEXP from another pointer.
        let mut results = self.summaries[id].exits.iter().filter_map(|exit| exit.value.as_ref()?.shape());
        let is_object =
            |shape: &Shape| !shape.interior && !shape.kinds.has(C_MEMORY) && shape.kinds.overlaps(TypeSet::OBJECT);
        let is_memory = |shape: &Shape| shape.interior || !shape.kinds.overlaps(TypeSet::OBJECT);
        results.clone().any(is_object) || self.effects[id].handles_objects && !results.all(is_memory)
    }
}
