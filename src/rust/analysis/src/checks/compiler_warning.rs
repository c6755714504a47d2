use super::check::{Check, Run};
use super::routine::{Draft, Scope};
use crate::api::named_rows;
use crate::finding::{Report, Severity, Step};
use crate::program::is_installed_header;
use crate::source::Span;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub const CHECK: Check = Check {
    name: "compiler-warning",
    severity: Severity::Warning,
    summary: "clang warns of something that is nearly always a bug.",
    help: "The warnings are those for a format that disagrees with its arguments, a local that is read before it is set, \
        a missing `return`, and a few more. The formats of `error()`, `warning()` and `Rprintf()` are checked with any \
        version of R. A function's warnings of one kind make one finding. IR that Rllvm did not compile has none.",
    faulty: r#"SEXP only_one(SEXP x) {
    if (length(x) != 1) error("x has %s elements", length(x));
    return x;
}"#,
    correct: r#"SEXP only_one(SEXP x) {
    if (length(x) != 1) error("x has %d elements", length(x));
    return x;
}"#,
    run: Run::Package(find),
};

const TABLE: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../inst/api/checks/compiler-warning.tsv"));

/// The starts of the notes that lead to the fault. The others suggest ways to silence the warning.
const TELLING_NOTES: [&str; 3] = ["uninitialized use", "expanded from macro", "allocated with"];

struct Warning<'a> {
    span: Span,
    text: &'a str,
    advice: &'static str,
    notes: Vec<Step>,
}

fn find(scope: &Scope, _: &mut Report) -> Vec<Draft> {
    let mut warnings = parse(&scope.package.warnings);
    // A header's warning comes from each file that includes it.
    warnings.sort_by(|a, b| (&a.span, a.text).cmp(&(&b.span, b.text)));
    warnings.dedup_by(|a, b| (&a.span, a.text) == (&b.span, b.text));
    let functions = &scope.results.program.functions;
    let start = |id: &usize| {
        Some((Span { column: 0, ..scope.results.span(functions[*id].location)? }, &functions[*id].source_name))
    };
    let mut starts = BTreeMap::new();
    // The glue of a C++ function has the same place, and no parameters in its name.
    for (span, name) in scope.own_functions.iter().filter(|_| !warnings.is_empty()).filter_map(start) {
        let known = starts.entry(span).or_insert(name);
        *known = if name.contains('(') { name } else { known };
    }
    let mut groups: BTreeMap<_, Vec<&Warning>> = BTreeMap::new();
    for warning in &warnings {
        let function = starts.range(..=&warning.span).next_back().filter(|start| start.0.file == warning.span.file);
        groups.entry((&warning.span.file, function.map(|start| *start.1), warning.advice)).or_default().push(warning);
    }
    groups.into_iter().map(|((_, routine, _), same)| draft(routine.cloned(), &same)).collect()
}

fn draft(routine: Option<String>, same: &[&Warning]) -> Draft {
    let mut steps = Vec::new();
    for warning in same {
        let note = if warning.text == same[0].text { "here" } else { warning.text };
        steps.push(Step { span: Some(warning.span.clone()), note: note.to_owned() });
        steps.extend(warning.notes.iter().cloned());
    }
    let (span, message) = (Some(same[0].span.clone()), same[0].text.to_owned());
    Draft { routine, span, message, steps, fix: same[0].advice.into(), ..Draft::default() }
}

/// The warnings that the table lists, in the user's files.
fn parse(logs: &[String]) -> Vec<Warning<'_>> {
    let advice: FxHashMap<&str, [&str; 1]> = named_rows(TABLE).collect();
    let (mut warnings, mut is_kept) = (Vec::<Warning>::new(), false);
    for line in logs.iter().flat_map(|log| log.lines()) {
        if let Some((span, text)) = diagnostic(line, ": warning: ") {
            let listed =
                text.rsplit_once(" [-W").and_then(|(text, flag)| Some((text, advice.get(flag.strip_suffix(']')?)?)));
            let listed = listed.filter(|_| !is_installed_header(&span.file));
            is_kept = listed.is_some();
            warnings.extend(listed.map(|(text, [advice])| Warning { span, text, advice, notes: Vec::new() }));
        } else if let Some((span, note)) = diagnostic(line, ": note: ")
            && let Some(warning) = warnings.last_mut().filter(|_| is_kept && !is_installed_header(&span.file))
            && TELLING_NOTES.iter().any(|start| note.starts_with(start))
        {
            warning.notes.push(Step { span: Some(span), note: note.to_owned() });
        }
    }
    warnings
}

/// Reads `FILE:LINE:COLUMN`, then `kind`, then the text.
fn diagnostic<'a>(line: &'a str, kind: &str) -> Option<(Span, &'a str)> {
    let (place, text) = line.split_once(kind)?;
    let mut parts = place.rsplitn(3, ':');
    let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some((Span { column, ..Span::line(parts.next()?, line) }, text))
}
