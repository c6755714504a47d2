//! Chooses the faults to report, and words them.

use super::wording::{Wording, called, origin};
use super::{Entry, Line, Package, Step};
use crate::Analysis;
use crate::domain::Event;
use crate::fault::{Check, Fault, Kind, Subject};
use crate::path::{self, Path};
use crate::program::{FunctionId, Instruction, Location, Operand};
use crate::shape::Size;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

#[derive(Debug)]
pub struct Finding {
    pub check: Check,
    /// The function in which the fault shows.
    pub routine: Option<String>,
    pub line: Option<Line>,
    pub message: String,
    pub fix: String,
    pub steps: Vec<Step>,
}

/// Something that could not be checked.
#[derive(Debug)]
pub struct Gap {
    pub routine: String,
    pub line: Option<Line>,
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub findings: Vec<Finding>,
    pub gaps: Vec<Gap>,
    /// The functions that were followed to the end.
    pub checked: Vec<String>,
}

impl Analysis {
    /// In source order.
    pub fn findings(&self, package: &Package) -> Findings {
        let entries = self.entries(package);
        let entry_of: FxHashMap<FunctionId, &Entry> = entries.iter().map(|entry| (entry.function, entry)).collect();
        let callbacks = self.callbacks();
        let mut report = Findings::default();
        let mut shared_causes = FxHashSet::default();
        let mut unchecked = Vec::new();
        for (id, function) in self
            .program
            .functions
            .iter()
            .enumerate()
            .filter(|entry| entry.1.is_defined() && !self.program.is_library(entry.0))
        {
            let (summary, entry) = (&self.summaries[id], entry_of.get(&id).copied());
            let must_balance = entry.is_some() || callbacks.contains(&id);
            let unbalanced = (must_balance
                && summary.is_balance_unknown
                && !summary.faults.iter().any(|fault| fault.kind.check() == Check::ProtectImbalance))
            .then(|| "the depth of the protect stack could not be followed".to_owned());
            if let Some(reason) = self.problem(id).or(unbalanced) {
                report.gaps.push(Gap {
                    routine: function.source_name.clone(),
                    line: self.line(function.location),
                    reason,
                });
                unchecked.push(id);
            } else {
                report.checked.push(function.source_name.clone());
            }
            let helper = self.unregistered(id);
            let writer = Writer { analysis: self, wording: Wording::new(&self.program, entry.unwrap_or(&helper)) };
            let takes_objects = entry.is_some_and(|entry| entry.interface.passes_objects());
            let mut arguments_changed = FxHashSet::default();
            let mut applies = |fault: &&Fault| match &fault.kind {
                Kind::Imbalance { .. } => {
                    must_balance && self.shared_cause(id).is_none_or(|helper| shared_causes.insert(helper))
                }
                Kind::Mutated { input, .. } => {
                    takes_objects && writer.argument(input).is_some_and(|argument| arguments_changed.insert(argument))
                }
                Kind::NullReturned => takes_objects,
                _ => true,
            };
            let faults: Vec<&Fault> = summary.faults.iter().filter(&mut applies).collect();
            report.findings.extend(one_of_each(faults).into_iter().map(|same| writer.finding(&same)));
        }
        self.check_registration(&mut report, &entries, package);
        self.suppress(&mut report, package, &unchecked);
        report.findings.sort_by(|a, b| (&a.line, a.check).cmp(&(&b.line, b.check)));
        report
    }

    /// The files that hold the package's own functions and tables.
    pub fn own_files(&self) -> Vec<&str> {
        let functions = self.program.functions.iter().enumerate();
        let own = functions.filter(|(id, function)| function.is_defined() && !self.program.is_library(*id));
        let tables = self.registered.iter().filter_map(|entry| Some(entry.registration.as_ref()?.location));
        let places = own.map(|(_, function)| function.location).chain(tables);
        places.filter_map(|place| self.program.file_of(place)).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Functions that are called through pointers, and so can pass no balance to their callers.
    fn callbacks(&self) -> FxHashSet<FunctionId> {
        let mut found = FxHashSet::default();
        let cells =
            self.program.globals.iter().flat_map(|global| &global.contents).flat_map(|contents| &contents.cells);
        found.extend(cells.filter_map(|cell| cell.2.function()));
        for instruction in self.program.functions.iter().flat_map(|function| function.instructions()) {
            match instruction.as_call() {
                Some(call) => found.extend(call.arguments.iter().filter_map(|argument| argument.value.function())),
                None => instruction.for_each_operand(|operand| found.extend(operand.function())),
            }
        }
        found
    }

    /// The helper that unbalances a routine which never touches the protect stack itself. Mending it
    /// mends every such routine.
    fn shared_cause(&self, id: FunctionId) -> Option<FunctionId> {
        let callees = |id: FunctionId| {
            self.program.functions[id]
                .instructions()
                .filter_map(Instruction::as_call)
                .map(|call| call.callee)
                .filter_map(Operand::function)
        };
        let is_unbalanced =
            |callee: &FunctionId| self.summaries[*callee].exits.iter().any(|exit| exit.balance != Some(0));
        let next =
            |id: &FunctionId| callees(*id).find(is_unbalanced).filter(|_| !self.summaries[*id].moves_protect_stack);
        std::iter::successors(Some(id), next).take(self.program.functions.len()).skip(1).last()
    }
}

/// Groups the faults that one change mends: all that one error leaks, and the returns that one PROTECT unbalances.
fn one_of_each(faults: Vec<&Fault>) -> Vec<Vec<&Fault>> {
    let mut groups: Vec<Vec<&Fault>> = Vec::new();
    for fault in faults {
        let belongs = |first: &Fault| match (&first.kind, &fault.kind) {
            (Kind::Leak { .. }, Kind::Leak { .. }) => first.location == fault.location,
            (Kind::Imbalance { .. }, Kind::Imbalance { .. }) => first.kind == fault.kind,
            (Kind::NullReturned, Kind::NullReturned) => first.subject.origins == fault.subject.origins,
            _ => false,
        };
        match groups.iter_mut().find(|group| belongs(group[0])) {
            Some(group) => group.push(fault),
            None => groups.push(vec![fault]),
        }
    }
    groups
}

struct Writer<'a> {
    analysis: &'a Analysis,
    wording: Wording<'a>,
}

/// What is wrong, what to do, and the steps.
type Text = (String, String, Vec<(Location, String)>);

impl Writer<'_> {
    /// The argument of the routine in which a written input lies.
    fn argument(&self, input: &Path) -> Option<Path> {
        // What hangs from an external pointer is there to be changed.
        if input.steps.iter().any(|step| matches!(step, path::Step::Field(_))) {
            return None;
        }
        match self.wording.pairlist {
            Some(pairlist) => Some(Path::external(pairlist, self.wording.external(input)?.0)),
            None => Some(Path::root(input.parameter)),
        }
    }

    fn finding(&self, same: &[&Fault]) -> Finding {
        let fault = same[0];
        let (message, fix, mut steps) = match fault.kind {
            Kind::Imbalance { .. } | Kind::Unprotected { .. } | Kind::Arguments { .. } | Kind::Leak { .. } => {
                self.lifetime(same)
            }
            _ => self.misuse(fault),
        };
        let mut seen = FxHashSet::default();
        steps.retain(|step| seen.insert((step.0.file, step.0.line, step.1.clone())));
        Finding {
            check: fault.kind.check(),
            routine: Some(self.wording.function.source_name.clone()),
            line: self.analysis.line(fault.location),
            message,
            fix,
            steps: steps
                .into_iter()
                .map(|(location, note)| Step { line: self.analysis.line(location), note })
                .collect(),
        }
    }

    fn lifetime(&self, same: &[&Fault]) -> Text {
        let fault = same[0];
        let (name, mut steps) = (self.name(&fault.subject), self.origins(&fault.subject));
        match &fault.kind {
            Kind::Imbalance { change, is_deeper, held } => {
                let count = change.map_or("some objects".to_owned(), |change| count_of(change.abs(), "object"));
                steps.extend(held.iter().map(|location| (*location, "protected here".to_owned())));
                steps.extend(self.uneven_helpers());
                steps.extend(same.iter().map(|fault| (fault.location, "returns here".to_owned())));
                let routine = &self.wording.function.source_name;
                let (message, fix) = match (is_deeper, change) {
                    (true, Some(change)) => (
                        format!("returns with {count} still protected"),
                        format!("Release {change} more with UNPROTECT() on this path."),
                    ),
                    (true, None) => (
                        format!("returns with {count} still protected"),
                        "Release each PROTECT() on this path.".to_owned(),
                    ),
                    (false, _) => (
                        format!("releases {count} more than it protected"),
                        "Lower the count in UNPROTECT() on this path, or add the missing PROTECT().".to_owned(),
                    ),
                };
                (format!("{routine}() {message}"), fix, steps)
            }
            Kind::Unprotected { collector, used, is_passed } => {
                let call = self.origin(collector.event);
                let fix = format!("{} and release it after its last use.", self.protect_advice(&fault.subject));
                if *is_passed {
                    steps.push((*used, format!("{call} may collect it before using it")));
                    steps.extend((fault.inner != *used).then(|| (fault.inner, "used here".to_owned())));
                    return (format!("{name} is passed unprotected to {call}, which does not protect it"), fix, steps);
                }
                steps.extend([(collector.location, "may collect it".to_owned()), (*used, "used here".to_owned())]);
                (format!("{name} is not protected when {call} runs"), fix, steps)
            }
            Kind::Arguments { callee, other } => {
                let (call, other) = (called(&self.analysis.program, *callee), self.origin(other.event));
                let message = format!("{name} may be collected by {other} in another argument of {call}");
                let fix = "Compute the arguments in separate statements, and PROTECT() each new object.".to_owned();
                (message, fix, vec![(fault.location, "C evaluates these arguments in any order".to_owned())])
            }
            Kind::Leak { raiser, .. } => {
                let mut steps: Vec<_> = same
                    .iter()
                    .flat_map(|fault| fault.subject.origins.iter().take(1))
                    .map(|note| (note.location, "allocated here".to_owned()))
                    .collect();
                steps.push((raiser.location, "may jump out".to_owned()));
                let others = if same.len() == 1 {
                    "is".to_owned()
                } else {
                    format!("and {} are", count_of(same.len() as i64 - 1, "other block"))
                };
                let message = format!("{name} {others} never freed if {} jumps out", self.origin(raiser.event));
                (
                    message,
                    "Allocate with R_alloc(), which R reclaims, or free the memory before the error.".to_owned(),
                    steps,
                )
            }
            _ => self.misuse(fault),
        }
    }

    /// The returns at which the routine's helpers leave the stack otherwise than at their others.
    fn uneven_helpers(&self) -> Vec<(Location, String)> {
        let callees = self.wording.function.instructions().filter_map(|one| one.as_call()?.callee.function());
        let summaries = callees.map(|callee| (callee, &self.analysis.summaries[callee]));
        let uneven = summaries.filter(|(_, summary)| summary.exits.iter().any(|exit| exit.balance == Some(0)));
        let faults = uneven.flat_map(|(callee, summary)| summary.faults.iter().map(move |fault| (callee, fault)));
        let step = |(callee, fault): (FunctionId, &Fault)| {
            (fault.location, format!("{} is not balanced here", called(&self.analysis.program, callee)))
        };
        faults.filter(|entry| entry.1.kind.check() == Check::ProtectImbalance).map(step).take(3).collect()
    }

    fn misuse(&self, fault: &Fault) -> Text {
        let (name, mut steps) = (self.name(&fault.subject), self.origins(&fault.subject));
        let (message, fix, last) = match &fault.kind {
            Kind::WrongAccessor { accessor, found, wanted } => {
                let found = if found.is_informative() { found.to_string() } else { "of another type".to_owned() };
                let call = self.origin(accessor.event);
                (
                    format!("{name} is {found}, but {call} needs {wanted}"),
                    "Use the accessor for its type, or give it the type that is needed.",
                    format!("used as {wanted}"),
                )
            }
            Kind::OutOfBounds { index, length, is_negative } => {
                let text = |size: &Option<Size>| size.as_ref().map(|size| self.wording.size(size));
                let index = text(index).map_or("an index".to_owned(), |index| format!("index {index}"));
                let limit = match (is_negative, text(length)) {
                    (true, _) => format!("before the start of {name}"),
                    (_, Some(length)) => format!("past the end of {name}, whose length is {length}"),
                    _ => format!("past the end of {name}"),
                };
                (format!("{index} is {limit}"), "Indices run from 0 to the length less one.", "indexed here".to_owned())
            }
            Kind::Mutated { input, is_converted } => {
                let argument = self.argument(input).unwrap_or_else(|| input.clone());
                let part = if argument == *input { "" } else { "a part of " };
                steps.retain(|_| *is_converted);
                steps.iter_mut().for_each(|step| step.1 = "may be the argument itself".to_owned());
                let message = format!("{part}the caller's `{}` is changed in place", self.wording.input(&argument));
                (
                    message,
                    "Change a copy from duplicate(), or copy it when MAYBE_REFERENCED() is true.",
                    "written here".to_owned(),
                )
            }
            Kind::NullStored { setter } => (
                format!("a C null pointer is given to {}", self.origin(setter.event)),
                "Use R_NilValue for R's NULL.",
                "stored here".to_owned(),
            ),
            _ => (
                "a C null pointer is returned to R".to_owned(),
                "Use R_NilValue for R's NULL.",
                "returns a null pointer".to_owned(),
            ),
        };
        steps.extend((fault.inner != fault.location).then(|| (fault.location, "through this call".to_owned())));
        steps.push((fault.inner, last));
        (message, fix.to_owned(), steps)
    }

    fn origin(&self, event: Event) -> String {
        origin(&self.analysis.program, event)
    }

    fn name(&self, subject: &Subject) -> String {
        let variable = subject
            .variable
            .and_then(|(function, register)| self.analysis.program.functions[function].variable(register));
        match (variable, &subject.input, subject.origins.iter().next()) {
            (Some(variable), ..) => format!("`{variable}`"),
            (_, Some(input), Some(note)) if note.event == Event::Parameter => {
                format!("`{}`", self.wording.input(input))
            }
            (.., Some(note)) => format!("the result of {}", self.origin(note.event)),
            _ => "an object".to_owned(),
        }
    }

    fn origins(&self, subject: &Subject) -> Vec<(Location, String)> {
        let made = subject.origins.iter().filter(|note| matches!(note.event, Event::Call(_)));
        made.take(2).map(|note| (note.location, "made here".to_owned())).collect()
    }

    fn protect_advice(&self, subject: &Subject) -> String {
        let own = self.wording.function;
        let is_own = |location: &Location| own.instructions().any(|one| one.location == *location);
        match subject.origins.iter().map(|note| note.location).find(|location| location.line > 0 && is_own(location)) {
            Some(made) => format!("Wrap line {} in PROTECT()", made.line),
            None => "PROTECT() it".to_owned(),
        }
    }
}

pub(super) fn count_of(count: i64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
