//! Finds where to release entries that an edit adds to the protect stack.

use super::body::{Action, Body, Point, Points};
use super::releases::increment;
use crate::program::{Location, Operand};
use crate::source::{Edit, Rewrite, Statement};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// More entries than this above the new ones are not counted, so that a loop which protects has an end.
const MOST_ABOVE: i64 = 64;

/// New entries of the stack.
pub struct Hold<'a> {
    pub body: &'a Body<'a>,
    /// Each path is to pass at most one of these before the release.
    pub starts: Vec<Point>,
    pub count: i64,
    /// The entries must still be there at these points.
    pub needed: Points,
    /// They may be of use at these.
    pub useful: Points,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stage {
    Before,
    /// With this many other entries on top.
    Held(Option<i64>),
    Released,
}

#[derive(Clone, Copy)]
enum Until {
    /// The end of this statement, or this closing brace.
    End(usize),
    /// The first release that leaves them on top, when they are of no more use.
    Unused,
    /// The release of what lies below them, or a return.
    Forced,
}

#[derive(Default)]
struct Plan {
    raised: BTreeSet<Location>,
    returns: BTreeSet<Location>,
    reaches_end: bool,
    /// The releases and returns that some path passes unchanged: before any start, and later.
    passed_before: BTreeSet<Location>,
    passed_later: BTreeSet<Location>,
    /// A path reaches the end without the entries.
    has_strays: bool,
    /// A path starts again after the release.
    repeats: bool,
}

impl Plan {
    fn changes_any(&self, passed: &BTreeSet<Location>) -> bool {
        !(self.raised.is_disjoint(passed) && self.returns.is_disjoint(passed))
    }

    fn is_exact(&self) -> bool {
        let has_strays = self.reaches_end && self.has_strays;
        !(self.changes_any(&self.passed_before) || self.changes_any(&self.passed_later) || has_strays)
    }
}

impl Hold<'_> {
    /// Completes `rewrite`, which adds the entries, in the plainest way that suits every path.
    pub fn edits(&self, rewrite: &Rewrite) -> Option<Vec<Edit>> {
        let (body, code) = (self.body, self.body.code);
        if body.has_unread_paths() {
            return None;
        }
        let statements: Option<Vec<_>> =
            self.starts.iter().map(|start| body.statement(body.location(*start))).collect();
        let only = statements.as_deref().filter(|all| all.len() == 1).map(|all| all[0]);
        let exact = |until| {
            let plan = self.plan(until, only).filter(Plan::is_exact)?;
            let mut rewrite = rewrite.clone();
            self.release(&mut rewrite, &plan, None)?;
            if let (Until::End(last), true) = (until, plan.reaches_end) {
                let release = body.release_of(&self.count.to_string());
                match only? {
                    statement if statement.last == last => rewrite.add_after(statement, release),
                    _ => rewrite.add_before(Statement { first: last, last }, release),
                }
            }
            Some(rewrite.edits())
        };
        let block_end = || {
            let statement = only.filter(|statement| code.is_in_block(*statement))?;
            let end = code.closing(code.opening(statement.first)?)?;
            let jumps = (statement.last..end).any(|at| ["break", "continue", "goto"].contains(&code.word(at)));
            (!jumps).then_some(end)
        };
        let counted = |is_new| self.counted(rewrite.clone(), statements.as_deref()?, is_new);
        only.and_then(|statement| exact(Until::End(statement.last)))
            .or_else(|| counted(false))
            .or_else(|| exact(Until::Unused))
            .or_else(|| exact(Until::Forced))
            .or_else(|| exact(Until::End(block_end()?)))
            .or_else(|| counted(true))
    }

    /// Counts the entries in the function's own variable for that, or in a new one.
    fn counted(&self, mut rewrite: Rewrite, statements: &[Statement], is_new: bool) -> Option<Vec<Edit>> {
        let (body, code, plan) = (self.body, self.body.code, self.plan(Until::Forced, None)?);
        if plan.changes_any(&plan.passed_later) || plan.repeats || !statements.iter().all(|one| self.always_runs(*one))
        {
            return None;
        }
        let counter = if is_new {
            let first = code.outermost(code.positions()).find(|at| code.word(*at) == "{")? + 1;
            let name = code.unused_name("nprotect", &[]);
            let opening = code.statement(first).filter(|statement| statement.first == first);
            rewrite.add_before(opening.unwrap_or(Statement { first, last: first }), format!("int {name} = 0;"));
            self.release(&mut rewrite, &plan, Some(&name))?;
            name
        } else {
            let name = body.counter(plan.raised.iter().copied(), *statements.iter().min()?)?;
            plan.returns.is_empty().then(|| name.to_owned())?
        };
        statements.iter().for_each(|statement| rewrite.add_after(*statement, increment(&counter, self.count)));
        Some(rewrite.edits())
    }

    /// Whether all of a statement runs, and then the next.
    fn always_runs(&self, statement: Statement) -> bool {
        (statement.first..statement.last).all(|at| !["?", "&", "|", "return"].contains(&self.body.code.word(at)))
    }

    fn release(&self, rewrite: &mut Rewrite, plan: &Plan, counter: Option<&str>) -> Option<()> {
        let (by, count) = counter.map_or((self.count, self.count.to_string()), |name| (0, name.to_owned()));
        plan.raised.iter().try_for_each(|release| self.body.recount(rewrite, *release, by, counter))?;
        plan.returns.iter().try_for_each(|location| self.body.release_at_return(rewrite, *location, &count))
    }

    fn plan(&self, until: Until, only: Option<Statement>) -> Option<Plan> {
        let (body, code) = (self.body, self.body.code);
        let extent = match (until, only) {
            (Until::End(last), Some(own)) => {
                (own.last != last || self.always_runs(own)).then_some(())?;
                Some((code.place(own.first), code.place(own.last), code.place(last)))
            }
            _ => None,
        };
        let before_release = body.leading_to(body.releases(), &[]);
        let (mut plan, mut seen, mut waiting) = (Plan::default(), FxHashSet::default(), vec![((0, 0), Stage::Before)]);
        while let Some((point, mut stage)) = waiting.pop() {
            if !seen.insert((point, stage)) {
                continue;
            }
            let (location, mut action) = (body.location(point), body.action(point));
            let place = (location.line, location.column);
            if let Some((first, own_last, last)) = extent.filter(|_| location.line > 0) {
                match stage {
                    Stage::Held(above) if place < first || place >= last => {
                        (above == Some(0) && !self.useful.contains(&point) && !self.needed.contains(&point))
                            .then_some(())?;
                        (plan.reaches_end, stage) = (true, Stage::Released);
                    }
                    Stage::Held(_) => {}
                    _ => plan.has_strays |= own_last < place && place < last && action != Action::Return,
                }
            }
            if self.starts.contains(&point) {
                (!matches!(stage, Stage::Held(_))).then_some(())?;
                plan.repeats |= stage == Stage::Released;
                stage = Stage::Held(Some(0));
                // Such a start is a release that now leaves the entries on top.
                if matches!(action, Action::Release(_)) {
                    action = Action::Other;
                }
            }
            stage = match (stage, action) {
                (_, Action::Other) => stage,
                (Stage::Held(above), Action::Protect) => shifted(above, Some(1))?,
                (Stage::Held(above), Action::Shift(change)) => shifted(above, change)?,
                (Stage::Held(above), Action::Return) => {
                    (above == Some(0) || body.is_balanced()).then_some(())?;
                    plan.returns.insert(location);
                    Stage::Released
                }
                (Stage::Held(above), Action::Release(count)) => {
                    let count = if let Operand::Integer(count) = count { Some(count) } else { None };
                    let is_wanted = body.goes_into(point, &self.needed);
                    let goes = match above.zip(count).map(|(above, count)| above - count) {
                        Some(0) => matches!(until, Until::Unused) && !is_wanted && !body.goes_into(point, &self.useful),
                        Some(left) => left < 0,
                        None => !body.goes_into(point, &before_release) && body.is_balanced() && !is_wanted,
                    };
                    if goes {
                        (!is_wanted).then_some(())?;
                        plan.raised.insert(location);
                        Stage::Released
                    } else {
                        plan.passed_later.insert(location);
                        shifted(above, count.map(|count| -count))?
                    }
                }
                (Stage::Before, _) => {
                    plan.passed_before.insert(location);
                    stage
                }
                (Stage::Released, _) => {
                    plan.passed_later.insert(location);
                    stage
                }
            };
            waiting.extend(body.next(point).into_iter().map(|next| (next, stage)));
        }
        Some(plan)
    }
}

/// `None` if a helper releases the new entries.
fn shifted(above: Option<i64>, change: Option<i64>) -> Option<Stage> {
    let above = above.zip(change).map(|(above, change)| above + change);
    above.is_none_or(|above| above >= 0).then_some(Stage::Held(above.filter(|above| *above <= MOST_ABOVE)))
}
