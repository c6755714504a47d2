//! Keeps an object protected through a call that may collect it.

use super::body::{Action, Body, Point, Points};
use super::hold::Hold;
use crate::checks::evidence::Subject;
use crate::checks::routine::Routine;
use crate::domain::{Origin, OriginKind};
use crate::program::{Instruction, Kind, Location, Operand, Operation, Register, Terminator};
use crate::source::{Edit, Rewrite};
use rustc_hash::FxHashSet;
use std::ops::Range;

pub enum Remedy {
    /// The call that makes it needs a `PROTECT()`.
    Wrap(Location),
    /// It is protected, but not for long enough.
    ReleaseLater { protected: Location, released: Location },
    /// The call makes it from its value in the last round of a loop.
    Reprotect(Location),
    /// No call in this function has it as its value.
    Protect,
}

type Registers = FxHashSet<Register>;

pub fn protect_value(routine: &Routine, subject: &Subject, collector: Origin) -> (Remedy, Option<Vec<Edit>>) {
    let Some(body) = &Body::new(routine.scope, routine.id) else { return (Remedy::Protect, None) };
    let is_at = |point: Point, origin: Origin| {
        let is_other = matches!(origin.kind, OriginKind::Call(id) if body.callee(point) != Some(id));
        body.location(point) == origin.location
            && !is_other
            && body.instruction(point).is_some_and(|one| one.as_call().is_some())
    };
    let is_made = |point: &Point| subject.origins.iter().any(|origin| is_at(*point, origin));
    let is_named = |point: &Point| subject.variable == body.instruction(*point).map(|one| (body.id, one.result));
    let makers = || body.points().filter(|point| body.gives_object(*point));
    let mut made: Vec<Point> = makers().filter(is_made).collect();
    if made.is_empty() {
        made.extend(makers().filter(is_named).filter(|point| body.collects(*point)));
    }

    let collectors = || body.points().filter(|point| is_at(*point, collector));
    let needed = body.leading_to(collectors(), &made);
    let useful = body.leading_to(risks(body, &made), &made);
    let copies = derived(body, &made, false);
    let takes_copy = |point: &Point| body.instruction(*point).is_some_and(|one| uses(one, &copies));
    let protections: Vec<Point> =
        body.points().filter(|point| body.action(*point) == Action::Protect).filter(takes_copy).collect();
    let exposed = body.leading_to(collectors(), &[&made[..], &protections[..]].concat());
    let bare: Vec<Point> = made.iter().copied().filter(|point| body.goes_into(*point, &exposed)).collect();

    let mut rewrite = Rewrite::new(body.code);
    let is_carried = |point: &&Point| takes_copy(point) && body.goes_into(**point, &body.leading_to([**point], &[]));
    if let Some(point) = bare.iter().find(is_carried) {
        return (Remedy::Reprotect(body.location(*point)), None);
    } else if let Some(first) = bare.first() {
        let Some(calls) = bare.iter().map(|point| call_at(body, *point)).collect::<Option<Vec<_>>>() else {
            return (Remedy::Protect, None);
        };
        calls.into_iter().for_each(|call| rewrite.wrap(call, &body.spelt("PROTECT")));
        let remedy = Remedy::Wrap(body.location(*first));
        return (remedy, Hold { body, starts: bare, count: 1, needed, useful }.edits(&rewrite));
    }
    let early = |protection: &Point| Some((*protection, early_release(body, *protection, &needed)?));
    let Some((protection, (release, count))) = protections.iter().rev().find_map(early) else {
        return (Remedy::Protect, None);
    };
    let (protected, released) = (body.location(protection), body.location(release));
    let edits = count.and_then(|count| {
        body.recount(&mut rewrite, released, -count, None)?;
        Hold { body, starts: vec![release], count, needed, useful }.edits(&rewrite)
    });
    (Remedy::ReleaseLater { protected, released }, edits)
}

/// The text of a call. A macro counts if it is all that is assigned, as in `x = NEW_LIST(1);`.
fn call_at(body: &Body, point: Point) -> Option<Range<usize>> {
    let (code, at) = (body.code, body.token(body.location(point))?);
    let name = &body.scope.results.program.functions[body.callee(point)?].source_name;
    let is_here = |other: &Point| body.location(*other) == body.location(point) && body.callee(*other).is_some();
    let is_assigned = |call: &Range<usize>| code.before(at) == "=" && [";", ",", ")"].contains(&code.word(call.end));
    let is_last_call = || body.points().filter(is_here).last() == Some(point);
    code.call_of(at, name).or_else(|| code.call(at).filter(|call| is_assigned(call) && is_last_call()))
}

fn uses(instruction: &Instruction, registers: &Registers) -> bool {
    let mut found = false;
    instruction.for_each_operand(|operand| found |= is_among(operand, registers));
    found
}

fn is_among(operand: Operand, registers: &Registers) -> bool {
    operand.register().is_some_and(|register| registers.contains(&register))
}

/// The registers that may hold an object, or the address of a variable that does. `with_parts` adds its parts and data.
fn derived(body: &Body, made: &[Point], with_parts: bool) -> Registers {
    let mut found: Registers = made.iter().filter_map(|point| Some(body.instruction(*point)?.result)).collect();
    loop {
        let known = found.len();
        for phi in body.function.blocks.iter().flat_map(|block| &block.phis) {
            if phi.incoming.iter().any(|(_, value)| is_among(*value, &found)) {
                found.insert(phi.result);
            }
        }
        for (point, one) in body.points().filter_map(|point| Some((point, body.instruction(point)?))) {
            let passes_on = match one.operation {
                Operation::Store { address, value, .. } if is_among(value, &found) => {
                    found.extend(address.register());
                    false
                }
                Operation::Copy(_) | Operation::Select { .. } | Operation::Load { .. } => true,
                _ => body.action(point) == Action::Protect || with_parts && !body.collects(point),
            };
            if passes_on && one.kind == Kind::Pointer && uses(one, &found) {
                found.insert(one.result);
            }
        }
        if found.len() == known {
            return found;
        }
    }
}

/// The calls that may collect while the object is still to be used.
fn risks(body: &Body, made: &[Point]) -> Vec<Point> {
    let registers = derived(body, made, true);
    let is_use = |point: &Point| match (body.instruction(*point), &body.function.blocks[point.0].terminator) {
        (Some(one), _) => uses(one, &registers),
        (None, Terminator::Return(Some(value))) => is_among(*value, &registers),
        (None, Terminator::Jump(to)) if body.action(*point) == Action::Return => {
            body.function.blocks[*to].phis.iter().any(|phi| is_among(phi.from(point.0), &registers))
        }
        _ => false,
    };
    let live = body.leading_to(body.points().filter(is_use), made);
    live.into_iter().filter(|point| body.collects(*point) && !made.contains(point)).collect()
}

/// The release of what `protection` protects, where that is still `needed`. With it comes how many entries must stay
/// for that one to, if all paths agree.
fn early_release(body: &Body, protection: Point, needed: &Points) -> Option<(Point, Option<i64>)> {
    let (mut found, mut seen, mut waiting) = (Vec::new(), Points::default(), vec![(protection, -1)]);
    while let Some((point, above)) = waiting.pop() {
        let above = match body.action(point) {
            _ if !seen.insert(point) => continue,
            Action::Protect => above + 1,
            Action::Shift(change) => above + change.unwrap_or(0),
            Action::Release(Operand::Integer(count)) if count <= above => above - count,
            Action::Release(count) => {
                let kept = if let Operand::Integer(count) = count { Some(count - above) } else { None };
                found.extend(body.goes_into(point, needed).then_some((point, kept)));
                continue;
            }
            Action::Return | Action::Other => above,
        };
        waiting.extend(body.next(point).into_iter().map(|next| (next, above)));
    }
    let (release, kept) = *found.iter().min()?;
    Some((release, kept.filter(|_| found.len() == 1)))
}
