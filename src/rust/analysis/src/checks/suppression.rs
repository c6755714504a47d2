use super::check::{Check, Run};
use super::routine::{Draft, Scope};
use crate::finding::{Finding, Report, Severity, Step};
use crate::program::FunctionId;
use crate::source::{Ignore, SourceFile, Span};
use rustc_hash::FxHashSet;

pub const CHECK: Check = Check {
    name: "suppression",
    severity: Severity::Warning,
    summary: "A comment that should suppress a finding does nothing.",
    help: "A comment `rllvm: ignore` names no check, names one that does not exist, or stands where that check finds \
        nothing. One in code that was not compiled is left alone, since another platform may need it.",
    faulty: "SEXP clear(SEXP x) {
    REAL(x)[0] = 0; // rllvm: ignore mutated-argument, null-returns
    return x;
}",
    correct: "SEXP clear(SEXP x) {
    REAL(x)[0] = 0; // rllvm: ignore mutated-argument
    return x;
}",
    run: Run::Package(suppress),
};

/// Sets the suppressed findings apart.
fn suppress(scope: &Scope, report: &mut Report) -> Vec<Draft> {
    let is_check = |name: &str| scope.check_names.contains(&name);
    let mut idle = Vec::new();
    let mut covered = FxHashSet::default();
    for file in &scope.package.sources {
        for ignore in file.ignores(is_check) {
            let mut complain = |message: String, fix: &str| idle.push(complaint(scope, file, &ignore, message, fix));
            if ignore.names.is_empty() {
                complain("`rllvm: ignore` names no check".to_owned(), "Add the name of the check to suppress.");
            }
            for name in &ignore.names {
                let is_meant = |finding: &Finding| {
                    let is_here = |at: &Span| at.file == file.name && at.line == ignore.target;
                    let calls = finding.reached_from.iter().map(|caller| &caller.1);
                    finding.check == name && calls.chain([&finding.span]).flatten().any(is_here)
                };
                covered.insert((name.to_string(), file.name.clone(), ignore.target));
                if !is_check(name) {
                    complain(format!("`{name}` is not a check"), "Choose a name from ?Rllvm::checks.");
                } else if !report.findings.iter().any(is_meant) && was_checked(scope, file, &ignore) {
                    let message = format!("there is no {name} finding to suppress on line {}", ignore.target);
                    complain(message, "Remove the name, or move the comment to the finding's line.");
                }
            }
        }
    }
    (report.findings, report.suppressed) = std::mem::take(&mut report.findings).into_iter().partition(|finding| {
        let is_covered = |span: &Option<Span>| {
            span.as_ref().is_some_and(|at| covered.contains(&(finding.check.to_owned(), at.file.clone(), at.line)))
        };
        let is_covered_at_calls =
            !finding.reached_from.is_empty() && finding.reached_from.iter().all(|call| is_covered(&call.1));
        !is_covered(&finding.span) && !is_covered_at_calls
    });
    idle
}

/// The function that has code on a line.
fn function_at(scope: &Scope, file: &SourceFile, line: u32) -> Option<FunctionId> {
    let program = &scope.results.program;
    program.functions.iter().position(|function| {
        let ends = function.blocks.iter().map(|block| block.location);
        let mut places = function.instructions().map(|one| one.location).chain(ends);
        places.any(|at| at.line == line && program.file_of(at) == Some(&file.name))
    })
}

/// Whether a finding on the comment's line would have been made.
fn was_checked(scope: &Scope, file: &SourceFile, ignore: &Ignore) -> bool {
    let is_read = || file.is_r_code() || scope.results.program.files.contains(&file.name);
    scope.package.unread.is_empty()
        && function_at(scope, file, ignore.target)
            .map_or_else(|| is_read() && !ignore.is_conditional, |id| !scope.unchecked.contains(&id))
}

fn complaint(scope: &Scope, file: &SourceFile, ignore: &Ignore, message: String, fix: &str) -> Draft {
    let (span, functions) = (Some(Span::line(&file.name, ignore.line)), &scope.results.program.functions);
    Draft {
        routine: function_at(scope, file, ignore.target).map(|id| functions[id].source_name.clone()),
        steps: vec![Step { span: span.clone(), note: "suppresses nothing".to_owned() }],
        span,
        message,
        fix: fix.into(),
        ..Draft::default()
    }
}
