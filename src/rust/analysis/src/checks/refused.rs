//! What `non-api` and `forbidden-call` share: one finding for a symbol, with each line that uses it.

use super::routine::{Draft, Scope};
use crate::api::Refusal;
use crate::finding::{Fix, Step};
use crate::source::Span;
use crate::wording::count_of;
use std::collections::BTreeMap;

pub struct Use {
    pub routine: Option<String>,
    pub span: Option<Span>,
}

/// The first use on each line of the user's code, in source order.
pub fn uses(scope: &Scope) -> BTreeMap<Refusal, Vec<Use>> {
    let (program, mut uses) = (&scope.results.program, BTreeMap::<_, Vec<Use>>::new());
    for import in scope.results.refused.iter().filter(|import| !program.is_in_installed_header(import.location)) {
        let routine = import.user.map(|id| program.functions[id].source_name.clone());
        uses.entry(import.symbol).or_default().push(Use { routine, span: scope.results.span(import.location) });
    }
    for same in uses.values_mut() {
        same.sort_by(|a, b| (&a.span, &a.routine).cmp(&(&b.span, &b.routine)));
        same.dedup_by(|a, b| match (&a.span, &b.span) {
            (Some(a), Some(b)) => (&a.file, a.line) == (&b.file, b.line),
            _ => a.routine == b.routine,
        });
    }
    uses
}

/// `None` if there are no uses.
pub fn draft(uses: &[Use], mut message: String, fix: Fix) -> Option<Draft> {
    let first = uses.first()?;
    if uses.len() > 1 {
        message += &format!("; it is used in {}", count_of(uses.len() as i64, "place"));
    }
    Some(Draft {
        routine: first.routine.clone(),
        span: first.span.clone(),
        message,
        steps: uses.iter().map(|one| Step { span: one.span.clone(), note: "used here".to_owned() }).collect(),
        fix,
        reached_from: uses.iter().filter_map(|one| Some((one.routine.clone()?, one.span.clone()))).collect(),
        causes: Vec::new(),
    })
}
