//! Checks that watch the engine's states.

use super::evidence::{Detail, Fault, Verdicts};
use super::routine::{Draft, Routine, Scope, Text};
use crate::engine::event::{Event, Observer, View};
use crate::finding::Cause;
use crate::program::FunctionId;

/// A new value serves each run of a function, and another the report.
pub trait PathCheck: Default + 'static {
    type Detail: Detail;

    fn on(&mut self, at: &View, event: &Event, verdicts: &mut Verdicts<Self::Detail>);

    /// Words the faults that `goes_with` has put together. There is at least one.
    fn describe(same: &[&Fault<Self::Detail>], routine: &Routine) -> Text;

    /// Whether to report a fault, now that it is known who calls the function.
    fn applies(&mut self, _fault: &Fault<Self::Detail>, _routine: &Routine) -> bool {
        true
    }

    /// Whether a fault belongs in the finding of an earlier one in the same function.
    fn goes_with(_first: &Fault<Self::Detail>, _fault: &Fault<Self::Detail>) -> bool {
        false
    }

    /// What it shares with faults elsewhere that the same change would mend.
    fn cause(_fault: &Fault<Self::Detail>, _routine: &Routine) -> Option<Cause> {
        None
    }

    /// Why the check cannot vouch for a function in which it found nothing.
    fn gap(_routine: &Routine) -> Option<&'static str> {
        None
    }
}

/// A `PathCheck` with its faults, whatever their detail.
pub trait AnyPathCheck: Observer {
    fn drafts(&self, scope: &Scope) -> Vec<Draft>;
    fn gap(&self, routine: &Routine) -> Option<&'static str>;
}

pub fn start<C: PathCheck>() -> Box<dyn AnyPathCheck> {
    Box::new(Running { check: C::default(), verdicts: Verdicts::new() })
}

struct Running<C: PathCheck> {
    check: C,
    verdicts: Verdicts<C::Detail>,
}

impl<C: PathCheck> Observer for Running<C> {
    fn on(&mut self, at: &View, event: &Event) {
        self.check.on(at, event, &mut self.verdicts);
    }

    fn end_run(&mut self, function: FunctionId, is_complete: bool) {
        self.check = C::default();
        self.verdicts.end_run(function, is_complete);
    }
}

impl<C: PathCheck> AnyPathCheck for Running<C> {
    fn drafts(&self, scope: &Scope) -> Vec<Draft> {
        let (mut check, mut drafts) = (C::default(), Vec::new());
        for id in scope.own_functions.iter().filter(|id| !self.verdicts.of(**id).is_empty()) {
            let routine = scope.routine(*id);
            let mut groups: Vec<Vec<&Fault<C::Detail>>> = Vec::new();
            for fault in self.verdicts.of(*id).iter().filter(|fault| check.applies(fault, &routine)) {
                match groups.iter_mut().find(|group| C::goes_with(group[0], fault)) {
                    Some(group) => group.push(fault),
                    None => groups.push(vec![fault]),
                }
            }
            drafts.extend(groups.iter().map(|same| Draft {
                causes: same.iter().filter_map(|fault| C::cause(fault, &routine)).collect(),
                ..routine.draft(same[0].location, C::describe(same, &routine))
            }));
        }
        drafts
    }

    fn gap(&self, routine: &Routine) -> Option<&'static str> {
        C::gap(routine).filter(|_| self.verdicts.of(routine.id).is_empty())
    }
}
