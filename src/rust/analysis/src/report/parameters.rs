//! What each routine takes.

use crate::access::{AccessPath, Name};
use crate::entries::{Callers, Entry, callers, passed_as, registered_types};
use crate::package::{Interface, Package, RValue};
use crate::program::Declared;
use crate::results::Results;
use crate::source::Span;
use crate::summary::Usage;
use crate::types::TypeSet;
use crate::wording::Wording;
use rustc_hash::FxHashSet;

#[derive(Debug)]
pub struct Parameter {
    pub routine: String,
    pub interface: Interface,
    /// From 1.
    pub position: usize,
    pub name: Option<String>,
    /// Any other type raises an error or is misread, on every path.
    pub accepts: Option<TypeSet>,
    pub used_as: TypeSet,
    /// `Some(false)` only when proven.
    pub written: Option<bool>,
    pub least_length: Option<i64>,
    pub fields: Vec<Name>,
    pub slots: Vec<Name>,
    /// What all the calls in the package's R code pass, and what each does.
    pub passed: RValue,
    pub calls: Vec<(Span, RValue)>,
}

impl Results {
    pub fn parameters(&self, entries: &[Entry], package: &Package) -> Vec<Parameter> {
        let callers = &callers(entries, package);
        let mut seen = FxHashSet::default();
        let distinct = entries.iter().filter(|entry| seen.insert((entry.function, entry.interface)));
        let row = |entry: &Entry, position| self.parameter(entry, position, &callers[&entry.function]);
        distinct.flat_map(|entry| (1..=self.arity(entry)).map(move |position| row(entry, position))).collect()
    }

    pub(super) fn arity(&self, entry: &Entry) -> usize {
        let wording = Wording::new(&self.program, entry);
        let registered = entry.registration.as_ref().and_then(|registration| registration.arity);
        if wording.pairlist.is_some() {
            return registered.or(self.last_argument_read(entry, &wording)).unwrap_or(0);
        }
        registered.filter(|_| !wording.function.is_defined()).unwrap_or(wording.function.visible_parameters().len())
    }

    pub(super) fn parameter(&self, entry: &Entry, position: usize, callers: &Callers) -> Parameter {
        let wording = Wording::new(&self.program, entry);
        let (function, summary) = (wording.function, &self.summaries[entry.function]);
        let declared = function.parameters.get(position - 1).filter(|_| wording.pairlist.is_none());
        let mut row = Parameter {
            routine: function.source_name.clone(),
            interface: entry.interface,
            position,
            name: declared.and_then(|parameter| parameter.name.clone()),
            accepts: None,
            used_as: TypeSet::NONE,
            written: None,
            least_length: None,
            fields: Vec::new(),
            slots: Vec::new(),
            passed: callers.value(position - 1).unwrap_or(RValue::UNKNOWN),
            calls: callers
                .calls
                .iter()
                .map(|(_, call)| (Span::line(&call.file, call.line), call.value(position - 1)))
                .collect(),
        };
        if !entry.interface.passes_objects() {
            let checked =
                entry.registration.as_ref().and_then(|registration| registration.types.as_ref()?.get(position - 1));
            row.accepts = checked.and_then(|code| registered_types(*code));
            row.used_as = declared
                .and_then(|parameter| passed_as(parameter.declared.as_ref()?))
                .or(row.accepts)
                .unwrap_or_default();
            row.written = self.effects[entry.function].written.get(position - 1).copied().flatten();
            // `.C` passes a function or an environment as it is, and the interpreter knows more about objects.
            let is_object = declared.and_then(|one| one.declared.as_ref()).is_some_and(Declared::is_sexp);
            if is_object && summary.is_interpreted && row.written.is_none() {
                row.written = summary.changes(&AccessPath::root(position - 1));
            }
        } else if function.is_defined() {
            let path = wording
                .pairlist
                .map_or(AccessPath::root(position - 1), |pairlist| AccessPath::external(pairlist, position));
            row.written = summary.changes(&path);
            if let Some(usage) = summary.usage.get(&path) {
                row.name = row.name.or_else(|| function.variable(usage.variable?).map(str::to_owned));
                row.describe(usage);
            }
        }
        row
    }
}

impl Parameter {
    fn describe(&mut self, usage: &Usage) {
        self.accepts = usage
            .accepts
            .map(|types| types & TypeSet::VALUE)
            .filter(|types| *types != TypeSet::VALUE && !types.is_empty());
        let few = self.accepts.filter(|types| types.count() <= 3).unwrap_or_default();
        let allowed = |types: TypeSet| types & TypeSet::VALUE;
        self.used_as = [usage.used_as, few, usage.tested]
            .map(allowed)
            .into_iter()
            .find(|types| !types.is_empty())
            .unwrap_or_default();
        self.least_length = Some(usage.least_length).filter(|length| *length > 0);
        (self.fields, self.slots) = (usage.fields.clone(), usage.slots.clone());
    }
}
