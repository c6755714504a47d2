use super::check::{Check, Run};
use super::refused::{self, Use};
use super::routine::{Draft, Scope};
use crate::api::Refusal;
use crate::finding::{Report, Severity};
use crate::source::is_fortran;
use std::cell::LazyCell;

pub const CHECK: Check = Check {
    name: "non-api",
    severity: Severity::Warning,
    summary: "An entry point is used that is not in R's API.",
    help: "`R CMD check` reports it in some version from R 4.2 to 4.6, and R may remove it. One finding lists every line \
        that uses the name. Left alone are code that a test of `R_VERSION` keeps for old versions of R, what comes from \
        the headers of R or of other packages, and R's own base packages.",
    faulty: "SEXP ATTRIB(SEXP);
SEXP has_names(SEXP x) { return ScalarLogical(TAG(ATTRIB(x)) == R_NamesSymbol); }",
    correct: "SEXP has_names(SEXP x) { return ScalarLogical(getAttrib(x, R_NamesSymbol) != R_NilValue); }",
    run: Run::Package(find),
};

/// Packages reach it through `MAYBE_SHARED()` and its kin, which only the source tells apart from a direct use.
const BEHIND_MACROS: &str = "REFCNT";

fn find(scope: &Scope, _: &mut Report) -> Vec<Draft> {
    let draft = |(refusal, mut uses): (Refusal, Vec<Use>)| {
        let Refusal::NonApi { symbol, since, now, advice } = refusal else { return None };
        let name = symbol.strip_prefix("Rf_").unwrap_or(symbol);
        // Packages write a macro of R's for the one, and `F77_CALL()` adds the `_` of Fortran's names.
        let spellings = [symbol, name, if symbol == "R_PromiseExpr" { "PREXPR" } else { symbol.trim_end_matches('_') }];
        let has_macro = LazyCell::new(|| scope.package.sources.iter().any(|file| file.has_macro_for(&spellings)));
        uses.retain(|one| match one.span.as_ref().and_then(|span| Some((scope.package.source(span)?, span.line))) {
            Some((file, _)) if is_fortran(&file.name) => true,
            Some((file, line)) => {
                !file.is_for_old_r(line) && (spellings.iter().any(|word| file.spells(line, &[word])) || *has_macro)
            }
            None => symbol != BEHIND_MACROS,
        });
        let fate = match now {
            "warning" => "R CMD check warns of it in R 4.6".to_owned(),
            "accepted" => format!("R CMD check notes it in R {since}, though not in R 4.6"),
            "hidden" => "R 4.6 hides it from packages".to_owned(),
            "undeclared" => "R 4.6 no longer declares it".to_owned(),
            _ => format!("R CMD check notes it in R {since} and later"),
        };
        let otherwise = match now {
            "accepted" => "If the package is checked only with R 4.6 or later, suppress this finding.",
            _ => "R's API has nothing in its place. Do this in R code, or in code of your own.",
        };
        let mut advice = advice.unwrap_or(otherwise).to_owned();
        if advice.contains("from R ") {
            advice += " Keep the old code for earlier versions under a test of R_VERSION.";
        }
        refused::draft(&uses, format!("`{name}` is not in R's API, and {fate}"), advice.into())
    };
    if scope.package.is_part_of_r { Vec::new() } else { refused::uses(scope).into_iter().filter_map(draft).collect() }
}
