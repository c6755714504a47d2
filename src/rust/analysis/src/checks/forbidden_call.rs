use super::check::{Check, Run};
use super::refused::{self, Use};
use super::routine::{Draft, Scope};
use crate::api::Refusal;
use crate::finding::{Fix, Report, Severity};
use crate::source::{Edit, SourceFile};
use rustc_hash::FxHashSet;

pub const CHECK: Check = Check {
    name: "forbidden-call",
    severity: Severity::Warning,
    summary: "Compiled code may end R, bypass its console or its random numbers, or call `sprintf()`.",
    help: "These are the symbols that `R CMD check` looks for: `exit()`, `abort()`, `printf()`, `stdout`, `std::cout`, \
        `rand()`, `sprintf()` and their kin, and Fortran's `STOP` and I/O. It reports them even in a function that is \
        never called. One finding lists every line that uses the name. Left alone are code behind a switch that is \
        always off, the headers of other packages, and R's own base packages.",
    faulty: r#"SEXP show(SEXP x) {
    printf("%d elements\n", length(x));
    return x;
}"#,
    correct: r#"SEXP show(SEXP x) {
    Rprintf("%d elements\n", length(x));
    return x;
}"#,
    run: Run::Package(find),
};

/// The headers that declare `Rprintf()`.
const PRINT_HEADERS: [&str; 5] = ["R.h", "Print.h", "Rcpp.h", "RcppArmadillo.h", "RcppEigen.h"];

fn find(scope: &Scope, _: &mut Report) -> Vec<Draft> {
    let draft = |(refusal, uses): (Refusal, Vec<Use>)| {
        let Refusal::Forbidden { name, harm, advice } = refusal else { return None };
        let edits = if name == "printf()" { to_rprintf(scope, &uses).unwrap_or_default() } else { Vec::new() };
        refused::draft(&uses, format!("{name} {harm}, so R CMD check reports it"), Fix { edits, ..advice.into() })
    };
    if scope.package.is_part_of_r { Vec::new() } else { refused::uses(scope).into_iter().filter_map(draft).collect() }
}

/// `None` unless every use can be changed. Threads may call `printf()`, but not `Rprintf()`.
fn to_rprintf(scope: &Scope, uses: &[Use]) -> Option<Vec<Edit>> {
    let starts_threads = |name: &str| name.starts_with("pthread_create") || name.starts_with("_ZNSt6thread");
    if scope.package.sources.iter().any(|file| !file.parallel_regions().is_empty())
        || scope.results.program.functions.iter().any(|function| starts_threads(&function.name))
    {
        return None;
    }
    let mut edits = Vec::new();
    for one in uses {
        let span = one.span.as_ref()?;
        let file = scope.package.source(span).filter(|file| declares_rprintf(scope, file, span.line))?;
        edits.extend(file.rename_statements(span.line, "printf", "Rprintf")?);
    }
    Some(edits)
}

fn declares_rprintf(scope: &Scope, file: &SourceFile, line: u32) -> bool {
    let (mut waiting, mut seen) = (Vec::from_iter(file.includes(line)), FxHashSet::default());
    while let Some(header) = waiting.pop() {
        let mut own = scope.package.sources.iter().filter(|own| own.name.rsplit('/').next() == Some(&header));
        match (own.next(), own.next()) {
            (None, _) if PRINT_HEADERS.contains(&header.as_str()) => return true,
            (Some(own), None) if seen.insert(&own.name) => waiting.extend(own.includes(u32::MAX)),
            _ => {}
        }
    }
    false
}
