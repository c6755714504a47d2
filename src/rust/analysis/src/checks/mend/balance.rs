//! Finds one change that makes returns leave the protect stack as they found it.

use super::body::{Action, Body, Point};
use super::releases::increment;
use crate::checks::routine::{Routine, Scope};
use crate::program::{FunctionId, Location, Operand, Operation, Operator, Register};
use crate::source::{Edit, Rewrite};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// A block is entered with no more depths and counts than this, so that a loop which protects has an end.
const MOST_STATES: usize = 48;
/// How many releases are tried, and how many helpers deep.
const MOST_TRIED: usize = 64;
const DEEPEST: usize = 4;

/// `change` is that of the depth at `returns`, or its sign if it varies.
pub fn balance(routine: &Routine, returns: &[Location], change: i64) -> Option<Vec<Edit>> {
    in_helper(routine.scope, routine.id, change, DEEPEST)
        .or_else(|| in_function(&Body::new(routine.scope, routine.id)?, returns, change))
}

/// Mends a helper that releases what it protects, but miscounts, unless some caller makes up for it.
fn in_helper(scope: &Scope, id: FunctionId, change: i64, depth: usize) -> Option<Vec<Edit>> {
    let (functions, summaries) = (&scope.results.program.functions, &scope.results.summaries);
    let wrong = |id: FunctionId| summaries[id].exits.iter().filter(|exit| exit.balance != Some(0));
    let helper = functions[id].callees().find(|callee| *callee != id && wrong(*callee).next().is_some())?;
    let mut callers = scope.own_functions.iter().filter(|id| functions[**id].callees().any(|callee| callee == helper));
    (depth > 0 && callers.all(|caller| wrong(*caller).next().is_some())).then_some(())?;
    let own = wrong(helper).find_map(|exit| exit.balance).unwrap_or(change.signum());
    let change = (own.signum() == change.signum() && own.abs() <= change.abs()).then_some(own)?;
    in_helper(scope, helper, change, depth - 1).or_else(|| {
        let body = Body::new(scope, helper)?;
        let has = |is_wanted: fn(Action) -> bool| body.points().any(|point| is_wanted(body.action(point)));
        let returns: Vec<Location> = wrong(helper).flat_map(|exit| exit.returns.iter().copied()).collect();
        (has(|action| action == Action::Protect) && has(|action| matches!(action, Action::Release(_)))).then_some(())?;
        in_function(&body, &returns, change)
    })
}

fn in_function(body: &Body, returns: &[Location], change: i64) -> Option<Vec<Edit>> {
    if body.has_unread_paths() {
        return None;
    }
    let (returns, counts) = (&BTreeSet::from_iter(returns.iter().copied()), count_registers(body));
    let now = depths(body, &counts, None);
    let mends = |point: Point, by: i64| {
        let then = depths(body, &counts, Some((point, by)));
        let is_right = |at: &Location| then.at_returns[at] == BTreeSet::from([Some(0)]);
        let is_no_worse =
            |at: &Location| is_right(at) || !returns.contains(at) && now.at_returns.get(at) == then.at_returns.get(at);
        then.overdrawn.is_empty() && then.at_returns != now.at_returns && then.at_returns.keys().all(is_no_worse)
    };
    // The engine knows which paths can happen. Where all that reach a return agree, their last release can be changed.
    let exits = &body.scope.results.summaries[body.id].exits;
    let is_uniform = exits.iter().all(|exit| exit.balance == Some(change) || exit.returns.is_disjoint(returns));
    let ends = |is_wrong: bool| {
        body.points()
            .filter(move |at| body.action(*at) == Action::Return && returns.contains(&body.location(*at)) == is_wrong)
    };
    let releases: Vec<Point> = body.releases().collect();
    let (before_release, before_others) = (body.leading_to(body.releases(), &[]), body.leading_to(ends(false), &[]));
    let is_last = |point: Point| {
        let is_only = !body.goes_into(point, &before_release) && !before_others.contains(&point);
        let is_sole_overdraft = now.overdrawn.iter().all(|other| *other == point);
        is_uniform && is_only && is_sole_overdraft && !body.leading_to(ends(true), &[point]).contains(&(0, 0))
    };
    let before_collection = body.leading_to(body.points().filter(|point| body.collects(*point)), &[]);

    let rewritten = |write: &dyn Fn(&mut Rewrite) -> Option<()>| {
        let mut rewrite = Rewrite::new(body.code);
        write(&mut rewrite).map(|()| rewrite.edits())
    };
    let recount = |may_collect: bool| {
        let mut tried =
            releases.iter().rev().filter(|at| before_collection.contains(at) == may_collect).take(MOST_TRIED);
        tried.find_map(|point| {
            // A release in a loop, or in a helper's several calls, is wrong by less than the return is.
            let fits = |by: &i64| mends(*point, *by) || *by == change && is_last(*point);
            let by = [change, change.signum()].into_iter().find(fits)?;
            rewritten(&|rewrite| body.recount(rewrite, body.location(*point), by, None))
        })
    };
    let add_release = || {
        (change > 0 && is_uniform).then_some(())?;
        let count = change.to_string();
        rewritten(&|rewrite| returns.iter().try_for_each(|at| body.release_at_return(rewrite, *at, &count)))
    };
    let count_protection = || {
        let protections: Vec<Point> = body.points().filter(|point| body.action(*point) == Action::Protect).collect();
        protections.iter().rev().take(MOST_TRIED).find_map(|point| {
            let statement = body.statement(body.location(*point))?;
            let counter = body.counter(releases.iter().map(|release| body.location(*release)), statement)?;
            let mut rewrite = Rewrite::new(body.code);
            rewrite.add_after(statement, increment(counter, 1));
            (change > 0 && mends(*point, 1)).then(|| rewrite.edits())
        })
    };
    recount(false).or_else(add_release).or_else(|| recount(true)).or_else(count_protection)
}

#[derive(Default)]
struct Depths {
    at_returns: BTreeMap<Location, BTreeSet<Option<i64>>>,
    /// The releases that take the caller's entries on every path.
    overdrawn: BTreeSet<Point>,
}

/// The depths of the stack on all paths, if `extra` releases some more at one point.
fn depths(body: &Body, counts: &FxHashSet<Register>, extra: Option<(Point, i64)>) -> Depths {
    type Values = BTreeMap<Register, Option<i64>>;
    let value = |values: &Values, operand: Operand| match operand {
        Operand::Integer(number) => Some(number),
        _ => *values.get(&operand.register()?)?,
    };
    let (mut found, mut sound) = (Depths::default(), BTreeSet::new());
    let mut seen: FxHashMap<usize, Vec<(Option<i64>, Values)>> = FxHashMap::default();
    let mut waiting = VecDeque::from([((0, 0), Some(0), Values::new())]);
    while let Some((point, mut depth, mut values)) = waiting.pop_front() {
        if point.1 == 0 {
            let (known, state) = (seen.entry(point.0).or_default(), (depth, values.clone()));
            if known.len() == MOST_STATES || known.contains(&state) {
                continue;
            }
            known.push(state);
        }
        let action = body.action(point);
        let change = match action {
            Action::Protect => Some(1),
            Action::Release(count) => value(&values, count).and_then(i64::checked_neg),
            Action::Shift(change) => change,
            Action::Return | Action::Other => Some(0),
        };
        let more = extra.filter(|extra| extra.0 == point).map_or(0, |extra| extra.1);
        depth = depth.zip(change).and_then(|(depth, change)| depth.checked_add(change)?.checked_sub(more));
        match action {
            Action::Return => drop(found.at_returns.entry(body.location(point)).or_default().insert(depth)),
            Action::Release(_) if depth.is_some_and(|depth| depth < 0) => drop(found.overdrawn.insert(point)),
            Action::Release(_) => drop(sound.insert(point)),
            _ => {}
        }
        if let Some(one) = body.instruction(point).filter(|one| counts.contains(&one.result)) {
            let both = |left, right| value(&values, left).zip(value(&values, right));
            let result = match one.operation {
                Operation::Arithmetic { operator: Operator::Add, left, right, .. } => {
                    both(left, right).and_then(|(left, right)| left.checked_add(right))
                }
                Operation::Arithmetic { operator: Operator::Subtract, left, right, .. } => {
                    both(left, right).and_then(|(left, right)| left.checked_sub(right))
                }
                _ => None,
            };
            // A counter's old value would keep equal states apart.
            one.for_each_operand(|old| values.retain(|register, _| old.register() != Some(*register)));
            values.insert(one.result, result);
        }
        for next in body.next(point) {
            let mut values = values.clone();
            let phis =
                body.function.blocks[next.0].phis.iter().filter(|phi| next.1 == 0 && counts.contains(&phi.result));
            let entered: Vec<_> = phis.map(|phi| (phi, value(&values, phi.from(point.0)))).collect();
            for (phi, _) in &entered {
                values.retain(|register, _| phi.from(point.0).register() != Some(*register));
            }
            values.extend(entered.into_iter().map(|(phi, value)| (phi.result, value)));
            if next.1 == 0 {
                waiting.push_back((next, depth, values))
            } else {
                waiting.push_front((next, depth, values))
            }
        }
    }
    found.overdrawn.retain(|point| !sound.contains(point));
    found
}

/// The registers from which the counts of the releases are computed.
fn count_registers(body: &Body) -> FxHashSet<Register> {
    let count = |point| if let Action::Release(count) = body.action(point) { Some(count) } else { None };
    let (mut found, mut waiting) = (FxHashSet::default(), Vec::from_iter(body.points().filter_map(count)));
    let phis: FxHashMap<_, _> =
        body.function.blocks.iter().flat_map(|block| &block.phis).map(|phi| (phi.result, phi)).collect();
    while let Some(operand) = waiting.pop() {
        let Some(register) = operand.register().filter(|register| found.insert(*register)) else { continue };
        waiting.extend(phis.get(&register).iter().flat_map(|phi| &phi.incoming).map(|incoming| incoming.1));
        if let Some(Operation::Arithmetic { left, right, .. }) =
            body.function.instruction(register).map(|one| &one.operation)
        {
            waiting.extend([*left, *right]);
        }
    }
    found
}
