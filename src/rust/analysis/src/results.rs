//! What has been learnt of one program. Each report is a view of this.

use crate::access::AccessPath;
use crate::api::{Api, Refusal};
use crate::domain::Reason;
use crate::effects::Effects;
use crate::entries::{Entry, Extent, extents};
use crate::graph::{CallGraph, Import};
use crate::package::{Interface, Package};
use crate::program::{Function, FunctionId, Kind, Location, Program};
use crate::source::Span;
use crate::summary::{Shape, Summary, Usage};
use crate::types::{C_MEMORY, TypeSet};
use crate::wording::Wording;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

pub struct Results {
    pub(crate) program: Program,
    pub(crate) calls: CallGraph,
    pub(crate) effects: Vec<Effects>,
    pub(crate) summaries: Vec<Summary>,
    pub(crate) registered: Vec<Entry>,
    /// The functions and methods of Rcpp's modules, with the names that R knows.
    pub(crate) exposed: Vec<(FunctionId, String)>,
    pub(crate) api: Api,
    pub(crate) refused: Vec<Import<Refusal>>,
}

impl Results {
    pub fn instruction_count(&self) -> usize {
        self.program.functions.iter().map(|function| function.instructions().count()).sum()
    }

    pub(crate) fn span(&self, location: Location) -> Option<Span> {
        Some(Span { column: location.column, ..Span::line(self.program.file_of(location)?, location.line) })
    }

    /// The name that the source gives to an entry's function.
    pub fn routine(&self, entry: &Entry) -> &str {
        &self.program.functions[entry.function].source_name
    }

    /// The files that hold the package's own functions and tables.
    pub fn own_files(&self) -> Vec<&str> {
        let tables = self.registered.iter().filter_map(|entry| Some(entry.registration.as_ref()?.location));
        let places = self.program.own_functions().map(|id| self.program.functions[id].location).chain(tables);
        places.filter_map(|place| self.program.file_of(place)).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Why a function could not be analysed.
    pub(crate) fn problem(&self, id: FunctionId) -> Option<String> {
        if !self.program.functions[id].is_defined() {
            return Some("it is not defined in the module: it is Fortran, or its file was not compiled".to_owned());
        }
        if self.program.is_library(id) {
            return Some("it is part of a C++ library, whose code is not followed".to_owned());
        }
        Some(match self.summaries[id].problem? {
            Reason::DeepLoops => format!("its loops nest more than {} deep", crate::graph::DEEPEST_LOOP),
            Reason::Setjmp => "it calls setjmp()".to_owned(),
            _ => "its loops did not settle within the work allowed".to_owned(),
        })
    }

    /// The furthest position that a `.External` routine reaches in its pairlist.
    pub(crate) fn last_argument_read(&self, entry: &Entry, wording: &Wording) -> Option<usize> {
        // A helper that serves several routines may read an argument for only some values of a flag.
        let callees = self.program.functions[entry.function].callees().map(|id| &self.program.functions[id]);
        let mut parameters = callees.filter(|callee| callee.is_defined()).flat_map(|helper| &helper.parameters);
        let passes_flags = parameters.any(|parameter| parameter.kind != Kind::Pointer);
        let is_own = |usage: &Usage| !passes_flags || usage.variable.is_some() || usage.accepts.is_some();
        let read = self.summaries[entry.function].usage.iter().filter(|(_, usage)| is_own(usage));
        read.filter_map(|(path, _)| Some(wording.external(path)?.0)).max()
    }

    /// How many elements each argument must have, where its loops and indices tell.
    pub(crate) fn extents(&self, entry: &Entry) -> Vec<Extent> {
        let (id, takes_objects) = (entry.function, entry.interface.passes_objects());
        let is_steady = |position: usize| match takes_objects {
            true => self.summaries[id].changes(&AccessPath::root(position)) == Some(false),
            false => self.effects[id].written.get(position) == Some(&Some(false)),
        };
        match entry.interface {
            Interface::External => Vec::new(),
            _ => extents(&self.program, &self.program.functions[id], takes_objects, &is_steady),
        }
    }

    /// The routines that R calls, in source order.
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
            // R also tries a listed name with Fortran's underscore, whatever its interface.
            let underscored = || exported.get(format!("{name}_").as_str()).filter(|_| package.lists(name));
            if let Some(&function) =
                exported.get(symbol.as_str()).or_else(underscored).filter(|_| names.insert(name.to_owned()))
            {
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
        entries.extend(self.exposed.iter().map(|(id, name)| Entry { name: name.clone(), ..self.unregistered(*id) }));
        let place = |entry: &Entry| self.span(self.program.functions[entry.function].location);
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

    pub(crate) fn unregistered(&self, function: FunctionId) -> Entry {
        let name = self.program.functions[function].source_name.clone();
        Entry { function, name, interface: self.likely_interface(function), registration: None }
    }

    /// Whether it looks like a routine, nothing in the module calls it, and no table tells R which routines there are.
    pub(crate) fn may_be_found_by_name(&self, id: FunctionId) -> bool {
        let function = &self.program.functions[id];
        self.registered.is_empty()
            && function.external
            && function.name == function.source_name
            && !self.calls.is_used(id)
            && self.takes_and_returns_objects(id)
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
