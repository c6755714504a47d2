//! Moves new objects out of a call's arguments, into protected variables.

use super::body::{Body, Point, Points};
use super::hold::Hold;
use crate::checks::routine::Routine;
use crate::program::{FunctionId, Location};
use crate::source::{Code, Edit, Rewrite, Statement};

/// `calls` has the place of each call of `callee`, and the positions of the arguments that are at risk there.
pub fn lift_arguments(routine: &Routine, callee: FunctionId, calls: &[(Location, &[usize])]) -> Option<Vec<Edit>> {
    let body = &Body::new(routine.scope, routine.id)?;
    let (mut names, mut edits) = (Vec::new(), Vec::new());
    for (location, positions) in calls {
        edits.extend(lift(body, callee, *location, positions, &mut names)?);
    }
    edits.sort_by(|a, b| a.span.cmp(&b.span));
    // Two calls may each want to change one release.
    let are_apart = |a: &Edit, b: &Edit| (a.span.line, a.span.end_column) < (b.span.line, b.span.column);
    (calls.len() == 1 || edits.is_sorted_by(are_apart)).then_some(edits)
}

fn lift(
    body: &Body,
    callee: FunctionId,
    at: Location,
    positions: &[usize],
    names: &mut Vec<String>,
) -> Option<Vec<Edit>> {
    let code = body.code;
    let point = body.points().find(|point| body.location(*point) == at && body.callee(*point) == Some(callee))?;
    let call = code.call_of(body.token(at)?, &body.scope.results.program.functions[callee].source_name)?;
    let statement = code.statement(call.start).filter(|statement| is_unordered(code, *statement, call.start))?;
    let arguments = code.arguments(&call);
    let values = &body.instruction(point)?.as_call()?.arguments;
    // What does not collect, such as `REAL()`, may give a pointer to data.
    let is_object = |position: &usize| {
        let register = values.get(*position).and_then(|argument| argument.value.register());
        let mut makers = body.points().filter(|at| body.gives_object(*at) && body.collects(*at));
        makers.any(|at| body.instruction(at).map(|one| one.result) == register)
    };
    (arguments.len() == values.len() && positions.iter().all(is_object)).then_some(())?;

    let mut rewrite = Rewrite::new(code);
    for position in positions {
        let (argument, name) = (arguments.get(*position)?, code.unused_name("arg", names));
        let value = code.text(argument.clone()).filter(|value| !value.to_lowercase().contains("protect"))?;
        rewrite.add_before(statement, format!("SEXP {name} = {}({value});", body.spelt("PROTECT")));
        rewrite.replace(argument.clone(), name.clone())?;
        names.push(name);
    }
    let places = code.place(statement.first)..=code.place(statement.last);
    let is_inside = |point: &Point| places.contains(&(body.location(*point).line, body.location(*point).column));
    let start = (0..=point.1).map(|at| (point.0, at)).find(is_inside)?;
    let (count, none) = (positions.len() as i64, Points::default);
    Hold { body, starts: vec![start], count, needed: none(), useful: none() }.edits(&rewrite)
}

/// Whether C may already evaluate the call at `at` before the rest of its statement, and always evaluates it.
fn is_unordered(code: Code, statement: Statement, at: usize) -> bool {
    let orders = |token: usize| match code.word(token) {
        "?" => true,
        mark @ ("&" | "|") => code.word(token + 1) == mark,
        "," => code.opening(token).is_none_or(|open| open < statement.first || !code.is_call(open - 1)),
        _ => false,
    };
    !(statement.first..at).any(orders)
}
