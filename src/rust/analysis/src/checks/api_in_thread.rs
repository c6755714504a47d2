use super::check::{Check, Run};
use super::routine::{Draft, Scope, Steps, Text};
use crate::api::{Contract, Handling, is_last_resort};
use crate::finding::{Report, Severity, Step};
use crate::graph::Definitions;
use crate::program::{FunctionId, Instruction, Location, Operand, Operation, Program, Register};
use crate::source::Region;
use crate::wording::called;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

pub const CHECK: Check = Check {
    name: "api-in-thread",
    severity: Severity::Error,
    summary: "R's API allocates, prints, draws or jumps inside an OpenMP region.",
    help: "R's heap, protect stack, console, generator and errors are for its main thread alone. The check follows calls from each \
        `#pragma omp parallel` in C and C++. It leaves alone what only reads an object, such as `REAL()`; code under \
        `critical`, `master` or `single`, or a test for thread 0; an error for want of memory, or one that calls \
        itself internal; a line that is marked `# nocov`; and a package that is built without OpenMP.",
    faulty: r#"void check_signs(double *x, int *n) {
#pragma omp parallel for
    for (int i = 0; i < *n; i++)
        if (x[i] < 0) error("negative");
}"#,
    correct: r#"void check_signs(double *x, int *n) {
    int failed = 0;
#pragma omp parallel for reduction(| : failed)
    for (int i = 0; i < *n; i++) failed |= x[i] < 0;
    if (failed) error("negative");
}"#,
    run: Run::Package(find),
};

/// In a thread other than the main one, these give 1, or something as good for a test against 0.
const TRUE_IN_WORKER: [&str; 2] = ["omp_get_thread_num", "omp_in_parallel"];
const PRINTERS: [&str; 4] = ["Rprintf", "REprintf", "Rvprintf", "REvprintf"];
/// A helper is followed for so many different lists of constant arguments, from one region.
const MOST_VARIANTS: usize = 8;

/// The regions of each file, by its number in the program.
type Regions = FxHashMap<u32, Vec<Region>>;

/// A function that threads run, with the arguments that are known and the call that leads to it.
struct Visit {
    function: FunctionId,
    arguments: Vec<Option<i64>>,
    caller: Option<(usize, Location)>,
}

fn find(scope: &Scope, _: &mut Report) -> Vec<Draft> {
    let program = &scope.results.program;
    let (mut parallel, mut exclusive) = (Regions::default(), Regions::default());
    for file in scope.package.sources.iter().filter(|_| !scope.package.is_serial) {
        if let Some(id) = program.files.iter().position(|name| *name == file.name) {
            parallel.extend(Some((id as u32, file.parallel_regions())).filter(|regions| !regions.1.is_empty()));
            exclusive.insert(id as u32, file.exclusive_regions());
        }
    }
    let mut drafts = Vec::new();
    for id in scope.own_functions.iter().filter(|_| !parallel.is_empty()) {
        let places =
            program.functions[*id].instructions().filter(|one| one.as_call().is_some()).map(|one| one.location);
        let pragma = |at| {
            Some((Location { line: region_at(&parallel, at)?.pragma, column: 0, ..at }, region_at(&parallel, at)?))
        };
        let regions: BTreeMap<Location, &Region> = places.filter_map(pragma).collect();
        drafts.extend(regions.into_iter().filter_map(|(pragma, region)| draft(scope, *id, pragma, region, &exclusive)));
    }
    merged(drafts)
}

/// Regions that reach the very same calls of R's API, in a helper, need one change.
fn merged(drafts: Vec<(Vec<Location>, Draft)>) -> Vec<Draft> {
    let mut by_cause = BTreeMap::<_, Draft>::new();
    for (cause, mut draft) in drafts {
        draft.reached_from.extend(draft.routine.clone().map(|name| (name, draft.span.clone())));
        match by_cause.get_mut(&cause) {
            Some(first) => {
                // A template makes several functions of one region.
                if first.steps.iter().all(|step| step.span != draft.span) {
                    first.steps.push(Step { span: draft.span, note: "other threads reach it from here".to_owned() });
                }
                first.reached_from.append(&mut draft.reached_from);
            }
            None => drop(by_cause.insert(cause, draft)),
        }
    }
    by_cause.into_values().collect()
}

/// The outermost that holds a place.
fn region_at(regions: &Regions, at: Location) -> Option<&Region> {
    regions.get(&at.file)?.iter().find(|region| region.lines.contains(&at.line))
}

fn harm(symbol: &str, row: &Contract) -> Option<&'static str> {
    let stores = row.parameters.iter().any(|parameter| parameter.into.is_some());
    [
        (row.raises, "may jump out of the thread"),
        (row.collects, "allocates on R's heap"),
        (row.moves_protect_stack(), "changes R's one protect stack"),
        (stores, "changes the collector's lists and counts"),
        (PRINTERS.contains(&symbol), "writes to R's console"),
        (row.handling == Some(Handling::Draws), "changes the state of R's one generator"),
    ]
    .into_iter()
    .find_map(|(applies, harm)| applies.then_some(harm))
}

/// Searches breadth first, so that the nearest call is the one that the message names. Also gives the place of each call.
fn draft(
    scope: &Scope,
    id: FunctionId,
    pragma: Location,
    region: &Region,
    exclusive: &Regions,
) -> Option<(Vec<Location>, Draft)> {
    let mut causes = BTreeSet::new();
    let program = &scope.results.program;
    let mut visits = vec![Visit { function: id, arguments: Vec::new(), caller: None }];
    let mut variants: FxHashMap<FunctionId, FxHashSet<Vec<Option<i64>>>> = FxHashMap::default();
    let (mut waiting, mut steps, mut first) =
        (VecDeque::from([0]), vec![(pragma, "threads start here".to_owned())], None);
    while let Some(at) = waiting.pop_front() {
        let (definitions, given) =
            (Definitions::new(&program.functions[visits[at].function]), visits[at].arguments.clone());
        let known = |register: Register, operation: Option<&Operation>| match operation {
            Some(Operation::Call(call)) => {
                TRUE_IN_WORKER.contains(&program.functions[call.callee.function()?].name.as_str()).then_some(1)
            }
            _ => *given.get(register as usize)?,
        };
        let excused = last_resorts(program, visits[at].function);
        let is_in_threads = |one: &&Instruction| {
            (at > 0 || one.location.file == pragma.file && region.lines.contains(&one.location.line))
                && !excused.contains(&one.location.line)
                && region_at(exclusive, one.location).is_none()
        };
        for one in definitions.reachable(&known).filter(is_in_threads) {
            let Some((call, Operand::Function(callee))) = one.as_call().map(|call| (call, call.callee)) else {
                continue;
            };
            let function = &program.functions[callee];
            if !function.is_defined() {
                let Some(harm) = scope.results.api.row(&function.name).and_then(|row| harm(&function.name, row)) else {
                    continue;
                };
                let span = scope.results.span(one.location);
                let is_marked =
                    span.and_then(|span| Some(scope.package.source(&span)?.is_marked_unreachable(span.line)));
                if is_marked == Some(true) || !causes.insert(one.location) {
                    continue;
                }
                let path = path_to(scope, &visits, at);
                first.get_or_insert((path.first().map_or(one.location, |step| step.0), callee, harm));
                steps.extend(path.into_iter().chain([(one.location, format!("{} {harm}", called(program, callee)))]));
            } else if !program.is_library(callee) {
                let passed = call.arguments.iter().take(function.parameters.len());
                let arguments: Vec<_> = passed.map(|argument| definitions.value(argument.value, &known)).collect();
                let seen = variants.entry(callee).or_default();
                if seen.len() < MOST_VARIANTS && seen.insert(arguments.clone()) {
                    waiting.push_back(visits.len());
                    visits.push(Visit { function: callee, arguments, caller: Some((at, one.location)) });
                }
            }
        }
    }
    let (location, callee, harm) = first?;
    let text = Text {
        message: format!("{} runs in an OpenMP region, and {harm}", called(program, callee)),
        steps,
        fix: "Let the threads work on C memory and note any failure in a flag. Call R before or after the region."
            .into(),
    };
    Some((Vec::from_iter(causes), scope.routine(id).draft(location, text)))
}

/// The lines whose messages say that memory has run out, or that they are never reached.
fn last_resorts(program: &Program, id: FunctionId) -> FxHashSet<u32> {
    let has_excuse = |one: &&Instruction| {
        let arguments = one.as_call().into_iter().flat_map(|call| &call.arguments);
        let mut texts = arguments.filter_map(|argument| program.text_at(argument.value));
        let callee = one.as_call().and_then(|call| call.callee.function());
        texts.any(|text| is_last_resort(&text))
            || callee.is_some_and(|id| program.functions[id].source_name.to_lowercase().contains("internal_error"))
    };
    program.functions[id].instructions().filter(has_excuse).map(|one| one.location.line).collect()
}

/// The calls that lead from the region to a visit.
fn path_to(scope: &Scope, visits: &[Visit], mut at: usize) -> Steps {
    let mut path = Steps::new();
    while let Some((caller, location)) = visits[at].caller {
        path.push((location, format!("calls {}", called(&scope.results.program, visits[at].function))));
        at = caller;
    }
    path.reverse();
    path
}
