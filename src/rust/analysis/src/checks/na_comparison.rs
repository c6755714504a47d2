use super::check::{Check, Run};
use super::routine::{Draft, Routine, Scope, Text};
use crate::finding::{Fix, Report, Severity};
use crate::graph::Definitions;
use crate::program::{FLOATS_DIFFER, FLOATS_EQUAL, Instruction, Location, Operand, Operation};
use crate::source::Edit;
use rustc_hash::FxHashSet;

pub const CHECK: Check = Check {
    name: "na-comparison",
    severity: Severity::Error,
    summary: "A number is compared with `NA_REAL` or `R_NaN`.",
    help: "Both are NaNs, which equal nothing, not even themselves. So `==` is never true, and `!=` always is. `ISNA()` \
        tests for `NA`, and `ISNAN()` for `NA` or `NaN`, as `is.na()` does. Integers may be compared with `NA_INTEGER`. \
        A comparison beside `ISNA()` of the same variable does no harm, and is left alone.",
    faulty: "SEXP is_missing(SEXP x) { return ScalarLogical(asReal(x) == NA_REAL); }",
    correct: "SEXP is_missing(SEXP x) { return ScalarLogical(ISNA(asReal(x))); }",
    run: Run::Package(find),
};

/// Each way to spell such a constant, and the test that was meant.
const TESTS: [(&str, &str); 3] = [("NA_REAL", "ISNA"), ("R_NaReal", "ISNA"), ("R_NaN", "R_IsNaN")];

struct Comparison {
    location: Location,
    constant: &'static str,
    is_equality: bool,
    /// The other side is no result of arithmetic, which may be an integer's conversion.
    is_of_double: bool,
}

fn find(scope: &Scope, _: &mut Report) -> Vec<Draft> {
    scope.own_functions.iter().filter_map(|id| draft(scope, *id)).collect()
}

fn compared(instruction: &Instruction) -> Option<(bool, [Operand; 2])> {
    let Operation::Pure { tag: tag @ (FLOATS_EQUAL | FLOATS_DIFFER), operands } = &instruction.operation else {
        return None;
    };
    Some((*tag == FLOATS_EQUAL, operands[..].try_into().ok()?))
}

fn draft(scope: &Scope, id: usize) -> Option<Draft> {
    let program = &scope.results.program;
    let function = &program.functions[id];
    function.instructions().find_map(compared)?;
    let definitions = Definitions::new(function);
    let constant = |operand| match definitions.of(operand)?.operation {
        Operation::Load { address: Operand::Global(id, _), .. } => match program.globals[id].name.as_str() {
            "R_NaReal" => Some("NA_REAL"),
            "R_NaN" => Some("R_NaN"),
            _ => None,
        },
        _ => None,
    };
    let properly_tested = |one: &Instruction| {
        let call = one.as_call()?;
        let is_test = ["R_IsNA", "R_isnancpp"].contains(&program.functions[call.callee.function()?].name.as_str());
        Some((one.location.line, call.arguments.first().filter(|_| is_test)?.value.register()))
    };
    let tested: FxHashSet<_> = function.instructions().filter_map(properly_tested).collect();
    let comparison = |one: &Instruction| {
        let (is_equality, [left, right]) = compared(one)?;
        let (constant, other) = constant(right).zip(Some(left)).or(constant(left).zip(Some(right)))?;
        if tested.contains(&(one.location.line, other.register())) {
            return None;
        }
        let is_of_double =
            other.register().is_some_and(|other| function.blocks.iter().all(|block| !block.omitted.contains(&other)));
        Some(Comparison { location: one.location, constant, is_equality, is_of_double })
    };
    let own = function.instructions().filter(|one| !program.is_in_installed_header(one.location));
    let mut found: Vec<Comparison> = own.filter_map(comparison).collect();
    found.sort_by_key(|one| one.location);
    let (first, routine) = (found.first()?, scope.routine(id));
    let outcome = |one: &Comparison| if one.is_equality { "never true" } else { "always true" };
    let advice = match found.iter().all(|one| one.is_of_double) {
        true => "Test with ISNA(), or with ISNAN() for NaN too.",
        false => "Test a double with ISNA(), or with ISNAN() for NaN too. Compare an integer with NA_INTEGER.",
    };
    let text = Text {
        message: format!("`{} {}` is {}", if first.is_equality { "==" } else { "!=" }, first.constant, outcome(first)),
        steps: found.iter().map(|one| (one.location, outcome(one).to_owned())).collect(),
        fix: Fix { edits: edits(&routine, &found).unwrap_or_default(), ..advice.into() },
    };
    Some(routine.draft(first.location, text))
}

fn edits(routine: &Routine, found: &[Comparison]) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    for same in found.chunk_by(|a, b| a.location.line == b.location.line) {
        let span = routine.scope.results.span(same[0].location).filter(|_| same.iter().all(|one| one.is_of_double))?;
        edits.extend(routine.scope.package.source(&span)?.replace_comparisons(span.line, &TESTS, same.len())?);
    }
    Some(edits)
}
