use super::check::{Check, Run};
use super::paths::AnyPathCheck;
use super::routine::{Draft, Routine, Scope};
use crate::access::{AccessPath, Aspect};
use crate::domain::{Origin, Range};
use crate::engine::event::{Event, Observer, View};
use crate::entries::{Entry, Extent, Polynomial, Quantity, callers, checked_type, first_misreading, passed_as};
use crate::finding::{Severity, Step};
use crate::package::{RCall, RValue};
use crate::program::{FunctionId, Location};
use crate::source::Span;
use crate::summary::{Condition, Size, Usage};
use crate::types::{NIL, TypeSet};
use crate::wording::{Wording, count_of};
use rustc_hash::FxHashMap;

pub const CHECK: Check = Check {
    name: "argument-type",
    severity: Severity::Error,
    summary: "R code passes a type, or too short a vector, that its routine cannot take.",
    help: "`.Call()` then raises an error or reads past the end. `.C()` and `.Fortran()` check nothing, unless the \
        routine is registered with types, so the routine misreads the bytes. The type or length must follow from the \
        package's R code, or from a number that is a default: `n = 1` is a double, even though a user may give `1L`. \
        An argument that the routine ignores, or that looks like a placeholder for a branch not taken, may be anything.",
    faulty: r#"SEXP twice(SEXP n) { return ScalarInteger(2 * INTEGER(n)[0]); }
// file: R/twice.R
twice <- function(n) .Call("twice", as.numeric(n))"#,
    correct: r#"SEXP twice(SEXP n) { return ScalarInteger(2 * INTEGER(n)[0]); }
// file: R/twice.R
twice <- function(n) .Call("twice", as.integer(n))"#,
    run: Run::Paths(|| Box::<Needs>::default()),
};

/// The ways to one accessor that are remembered.
const MOST_WAYS: usize = 4;

/// What each function asks of its inputs on some path.
#[derive(Default)]
struct Needs {
    running: FxHashMap<(AccessPath, Origin), Vec<Need>>,
    found: FxHashMap<FunctionId, Vec<Need>>,
}

struct Need {
    input: AccessPath,
    /// The types with which the input gets there, and those that pass.
    possible: TypeSet,
    wanted: TypeSet,
    by: Origin,
    when: Condition,
}

impl Observer for Needs {
    fn on(&mut self, at: &View, event: &Event) {
        let Event::Demand { object, wanted, by, .. } = *event else { return };
        let (possible, object) = (at.types(object), at.state.object(object));
        let [input] = &object.inputs[..] else { return };
        if !object.exact || possible.within(wanted) || at.state.may_be_infeasible || at.ends_in_error {
            return;
        }
        let ways = self.running.entry((input.clone(), by)).or_default();
        if ways.len() < MOST_WAYS {
            let when = Condition::of(&at.ledger.symbols, &at.state.facts);
            ways.push(Need { input: input.clone(), possible, wanted, by, when });
        }
    }

    fn end_run(&mut self, function: FunctionId, is_complete: bool) {
        let mut needs: Vec<Need> = self.running.drain().flat_map(|entry| entry.1).filter(|_| is_complete).collect();
        needs.sort_by_key(|need| need.by);
        self.found.insert(function, needs);
    }
}

impl AnyPathCheck for Needs {
    fn drafts(&self, scope: &Scope) -> Vec<Draft> {
        let callers = callers(&scope.entries, scope.package);
        let mut drafts: Vec<Draft> = Vec::new();
        for entry in scope.entries.iter().filter(|entry| !callers[&entry.function].calls.is_empty()) {
            let (first, extents) = (drafts.len(), scope.results.extents(entry));
            let wording = Wording::new(&scope.results.program, entry);
            let needs = self.found.get(&entry.function).map_or(&[][..], Vec::as_slice);
            let is_meant = |call: &&RCall| scope.package.meanings(call).contains(&entry.name.as_str());
            let calls = callers[&entry.function].calls.iter().map(|call| call.1).filter(is_meant);
            // A wrong count shifts every argument, and is reported by itself.
            let count = wording.pairlist.is_none().then(|| wording.function.visible_parameters().len());
            let counts_well = |call: &&RCall| {
                !wording.function.is_defined() || call.arguments.zip(count).is_none_or(|(given, taken)| given == taken)
            };
            for call in calls.filter(|call| call.interface == entry.interface).filter(counts_well) {
                let passing = |values| Passing { scope, entry, wording: &wording, needs, extents: &extents, values };
                let draft = passing(&call.values).draft(call, "");
                let Some(draft) = draft.or_else(|| passing(&call.defaults).draft(call, " by default")) else {
                    continue;
                };
                match drafts[first..].iter_mut().find(|known| known.message == draft.message) {
                    Some(known) => known.steps.push(Step { span: draft.span, note: "also passed here".to_owned() }),
                    None => drafts.push(draft),
                }
            }
        }
        drafts
    }

    fn gap(&self, _: &Routine) -> Option<&'static str> {
        None
    }
}

/// One call of a routine, with these values.
struct Passing<'a> {
    scope: &'a Scope<'a>,
    entry: &'a Entry,
    wording: &'a Wording<'a>,
    needs: &'a [Need],
    extents: &'a [Extent],
    values: &'a [RValue],
}

/// What is wrong with one argument.
struct Misfit {
    /// To fit "passes PASSED as `x`, but PROBLEM".
    passed: String,
    problem: String,
    location: Location,
    note: String,
    advice: String,
}

impl Passing<'_> {
    fn draft(&self, call: &RCall, how: &str) -> Option<Draft> {
        let misfit = |at| Some((self.name(at), self.wrong_type(at).or_else(|| self.too_short(at))?));
        let misfits: Vec<(String, Misfit)> = (0..self.values.len()).filter_map(misfit).collect();
        let ((name, first), others) = misfits.split_first()?;
        let mut message =
            format!("{}() passes {}{how} as {name}, but {}", call.interface.name(), first.passed, first.problem);
        if !others.is_empty() {
            message += &format!(" (and {} likewise)", count_of(others.len() as i64, "more argument"));
        }
        let here = Some(Span::line(&call.file, call.line));
        let uses = misfits.iter().map(|(name, one)| self.scope.step(one.location, &format!("{name} {}", one.note)));
        let advice: Vec<String> = misfits.iter().map(|(name, one)| format!("For {name}, {}.", one.advice)).collect();
        Some(Draft {
            routine: Some(self.wording.function.source_name.clone()),
            span: here.clone(),
            message,
            steps: [Step { span: here, note: "passed here".to_owned() }].into_iter().chain(uses).collect(),
            fix: advice.join(" ").into(),
            ..Draft::default()
        })
    }

    fn name(&self, position: usize) -> String {
        let parameter = self.wording.function.parameters.get(position).filter(|_| self.wording.pairlist.is_none());
        match parameter.and_then(|parameter| parameter.name.as_ref()) {
            Some(name) => format!("argument {} (`{name}`)", position + 1),
            None => format!("argument {}", position + 1),
        }
    }

    fn input(&self, position: usize) -> AccessPath {
        self.wording.pairlist.map_or(AccessPath::root(position), |list| AccessPath::external(list, position + 1))
    }

    fn usage(&self, position: usize) -> Option<&Usage> {
        let usage = &self.scope.results.summaries[self.entry.function].usage;
        usage.get(&self.input(position)).filter(|_| self.entry.interface.passes_objects())
    }

    fn wrong_type(&self, position: usize) -> Option<Misfit> {
        let (types, routine) = (self.values[position].types, &self.entry.name);
        let checked = checked_type(self.entry, position).filter(|checked| !checked.0.overlaps(types));
        let (wanted, location, verb) = match checked {
            Some((wanted, table)) => (wanted, table, "is registered to take"),
            None if self.entry.interface.passes_objects() => {
                self.refused(position).map(|(wanted, location)| (wanted, location, "needs"))?
            }
            None => self.misread(position).map(|(wanted, location)| (wanted, location, "reads it as"))?,
        };
        let names = wanted.names();
        let converted = ["double", "integer", "logical", "character", "complex", "raw", "list"];
        Some(Misfit {
            passed: if types.is_informative() { types.to_string() } else { "another type".to_owned() },
            problem: format!("`{routine}` {verb} {wanted}"),
            location,
            note: format!("must be {wanted}"),
            advice: match converted.iter().find(|name| names.contains(name)) {
                Some(name) => format!("convert the value, as with as.{name}(), or change the routine"),
                None => format!("pass {wanted}, or change the routine"),
            },
        })
    }

    /// The types that a routine which takes objects needs in place of the one passed, and where.
    fn refused(&self, position: usize) -> Option<(TypeSet, Location)> {
        let (value, input, usage) = (self.values[position], self.input(position), self.usage(position)?);
        let mut unmet = self.needs.iter().filter(|need| {
            need.input == input && value.types.within(need.possible) && !value.types.overlaps(need.wanted)
        });
        let accepted = usage.accepts.map(|types| types & TypeSet::VALUE).filter(|types| !types.is_empty());
        if let Some(accepted) = accepted.filter(|accepted| !accepted.overlaps(value.types)) {
            let by = unmet.next().map(|need| need.by).or(usage.evidence.first().copied());
            return Some((accepted, by.map_or(self.wording.function.location, |by| by.location)));
        }
        // Some path returns with this type, so the call must be shown to take another.
        let is_provided_for = !usage.tested.is_empty() || usage.used_as.overlaps(value.types);
        let may_be_placeholder = value.length.is_some_and(|length| length <= 1);
        let is_reached = |need: &&Need| {
            let verdicts = need.when.clauses().iter().map(|(size, range)| (is_flag(size), self.meets(size, range)));
            let verdicts: Vec<(bool, Option<bool>)> = verdicts.collect();
            let is_chosen = verdicts.contains(&(true, Some(true))) && !verdicts.contains(&(true, None));
            verdicts.iter().all(|verdict| verdict.1 != Some(false))
                && (is_chosen || !is_provided_for && !may_be_placeholder)
        };
        let need = unmet.find(is_reached).filter(|_| !value.types.has(NIL) && value.length != Some(0))?;
        Some((need.wanted, need.by.location))
    }

    /// Whether the values put a size in a range, if that is known.
    fn meets(&self, size: &Size, range: &Range) -> Option<bool> {
        let Size::Input(path, aspect) = size else { return None };
        let value = self.values[(0..self.values.len()).find(|at| self.input(*at) == *path)?];
        match *aspect {
            Aspect::Type => (!value.types.overlaps(range.types())).then_some(false),
            Aspect::Length => Some(range.contains(value.length?)),
            Aspect::Item(0) => Some(range.contains(value.number?)),
            Aspect::Through(id) if self.scope.results.program.functions[id].name == "Rf_asInteger" => {
                Some(range.contains(value.number?))
            }
            Aspect::Through(_) => value.number.filter(|flag| [0, 1].contains(flag)).map(|flag| range.contains(flag)),
            _ => None,
        }
    }

    /// The same for a routine that takes pointers.
    fn misread(&self, position: usize) -> Option<(TypeSet, Location)> {
        let value = Some(self.values[position]).filter(|value| value.length != Some(0))?;
        let declared = passed_as(self.wording.function.parameters.get(position)?.declared.as_ref()?)?;
        let program = &self.scope.results.program;
        (value.types.within(TypeSet::ATOMIC) && !value.types.overlaps(declared)).then_some(())?;
        Some((declared, first_misreading(program, self.entry, position, value.types)?))
    }

    fn too_short(&self, position: usize) -> Option<Misfit> {
        let value = Some(self.values[position]).filter(|value| value.types.within(TypeSet::VECTOR))?;
        let known = |quantity| match quantity {
            Quantity::Item(at, 0) => self.values.get(at)?.number.map(Polynomial::from),
            Quantity::Length(at) => self.values.get(at)?.length.map(Polynomial::from),
            _ => None,
        };
        let number = |size: &Polynomial| size.substituted(known)?.as_constant();
        let reached = self
            .extents
            .iter()
            .filter(|extent| extent.parameter == position && extent.rounds.iter().all(|count| number(count) > Some(0)));
        let always = self.usage(position).map(|usage| (usage.least_length, self.wording.function.location));
        let reached = reached.filter_map(|extent| Some((number(&extent.length)?, extent.location)));
        let (least, location) = always.into_iter().chain(reached).max_by_key(|need| need.0)?;
        let length = value.length.filter(|length| *length < least)?;
        Some(Misfit {
            passed: count_of(length, "element"),
            problem: format!("`{}` needs {least}", self.entry.name),
            location,
            note: format!("must have {}", count_of(least, "element")),
            advice: "pass a longer vector, or change the routine".to_owned(),
        })
    }
}

/// Whether a size is the value of an argument, by which a caller may choose a branch.
fn is_flag(size: &Size) -> bool {
    matches!(size, Size::Input(_, Aspect::Item(_) | Aspect::Through(_)))
}
