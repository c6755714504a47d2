//! What a check may read while it words its findings.

use super::evidence::{Fault, Subject};
use crate::domain::OriginKind;
use crate::entries::Entry;
use crate::finding::{Cause, Fix, Step};
use crate::package::Package;
use crate::program::{Function, FunctionId, Location};
use crate::results::Results;
use crate::source::Span;
use crate::wording::{Wording, described};
use rustc_hash::{FxHashMap, FxHashSet};

/// A whole package.
pub struct Scope<'a> {
    pub results: &'a Results,
    pub package: &'a Package,
    pub entries: Vec<Entry>,
    pub own_functions: Vec<FunctionId>,
    /// The functions that could not be followed.
    pub unchecked: Vec<FunctionId>,
    pub check_names: Vec<&'static str>,
    entry_of: FxHashMap<FunctionId, usize>,
}

/// One function of it.
pub struct Routine<'a> {
    pub scope: &'a Scope<'a>,
    pub id: FunctionId,
    pub function: &'a Function,
    /// `None` unless R calls it.
    pub entry: Option<&'a Entry>,
    pub wording: Wording<'a>,
}

/// A finding, apart from its check.
#[derive(Default)]
pub struct Draft {
    pub routine: Option<String>,
    pub span: Option<Span>,
    pub message: String,
    pub steps: Vec<Step>,
    pub fix: Fix,
    pub reached_from: Vec<(String, Option<Span>)>,
    pub causes: Vec<Cause>,
}

/// What is wrong, the lines that lead there, and what to do.
pub struct Text {
    pub message: String,
    pub steps: Steps,
    pub fix: Fix,
}

pub type Steps = Vec<(Location, String)>;

impl<'a> Scope<'a> {
    pub fn new(results: &'a Results, package: &'a Package, check_names: Vec<&'static str>) -> Self {
        let entries = results.entries(package);
        let entry_of = entries.iter().map(|entry| entry.function).zip(0..).collect();
        let own_functions = results.program.own_functions().collect();
        Self { results, package, entries, own_functions, unchecked: Vec::new(), check_names, entry_of }
    }

    pub fn routine(&self, id: FunctionId) -> Routine<'_> {
        let (program, entry) = (&self.results.program, self.entry_of.get(&id).map(|at| &self.entries[*at]));
        let wording = match entry {
            Some(entry) => Wording::new(program, entry),
            None => Wording::new(program, &self.results.unregistered(id)),
        };
        Routine { scope: self, id, function: &program.functions[id], entry, wording }
    }

    pub fn step(&self, location: Location, note: &str) -> Step {
        Step { span: self.results.span(location), note: note.to_owned() }
    }
}

impl Routine<'_> {
    pub fn draft(&self, location: Location, text: Text) -> Draft {
        let mut seen = FxHashSet::default();
        let steps = text.steps.iter().filter(|(at, note)| seen.insert((at.file, at.line, note)));
        Draft {
            routine: Some(self.function.source_name.clone()),
            span: self.scope.results.span(location),
            steps: steps.map(|(at, note)| self.scope.step(*at, note)).collect(),
            message: text.message,
            fix: text.fix,
            ..Draft::default()
        }
    }

    /// Whether R calls it with objects.
    pub fn takes_objects(&self) -> bool {
        self.entry.is_some_and(|entry| entry.interface.passes_objects())
    }

    /// Such as "allocVector()".
    pub fn described(&self, origin: OriginKind) -> String {
        described(&self.scope.results.program, origin)
    }

    /// Such as "`out`" or "the result of allocVector()".
    pub fn name(&self, subject: &Subject) -> String {
        let functions = &self.scope.results.program.functions;
        let variable = subject.variable.and_then(|(function, register)| functions[function].variable(register));
        match (variable, &subject.input, subject.origins.iter().next()) {
            (Some(variable), ..) => format!("`{variable}`"),
            (_, Some(input), Some(origin)) if origin.kind == OriginKind::Parameter => {
                format!("`{}`", self.wording.input(input))
            }
            (.., Some(origin)) => format!("the result of {}", self.described(origin.kind)),
            _ => "an object".to_owned(),
        }
    }
}

impl<D> Fault<D> {
    /// Where its object was made.
    pub fn made(&self) -> Steps {
        let made = self.subject.origins.iter().filter(|origin| matches!(origin.kind, OriginKind::Call(_)));
        made.take(2).map(|origin| (origin.location, "made here".to_owned())).collect()
    }

    /// `earlier`, then the call of the helper in which it happens, if any, then the place itself.
    pub fn steps(&self, mut earlier: Steps, note: &str) -> Steps {
        earlier.extend((self.inner != self.location).then(|| (self.location, "through this call".to_owned())));
        earlier.push((self.inner, note.to_owned()));
        earlier
    }
}
