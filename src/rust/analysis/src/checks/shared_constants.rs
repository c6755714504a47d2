//! The part of `mutated-argument` that concerns the `TRUE`, `FALSE` and `NA` which all of R shares.

use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::routine::{Draft, Scope, Text};
use crate::api::{Source, Writes};
use crate::domain::ObjectId;
use crate::engine::event::View;
use crate::program::FunctionId;
use crate::types::{LOGICAL, TypeSet};

pub(super) struct SharedConstants(Verdicts<Change>);

struct Change;

impl Detail for Change {
    fn is_same(a: &Fault<Self>, b: &Fault<Self>) -> bool {
        a.shares_origin(b)
    }
}

impl SharedConstants {
    pub fn new() -> Self {
        Self(Verdicts::new())
    }

    pub fn on(&mut self, at: &View, id: ObjectId, writes: Writes) {
        let object = at.state.object(id);
        let is_permanent = |origin| at.context.row_of(origin).is_some_and(|row| row.result.source == Source::Permanent);
        if object.origins.iter().all(is_permanent)
            && at.types(id) == TypeSet::of(&[LOGICAL])
            && !(object.sharing_tested || writes.contains(Writes::DOUBTFUL) || at.state.may_be_infeasible)
        {
            self.0.fault(at, Fault::new(at, Some(id), Change), Evidence::OnePath);
        }
    }

    pub fn end_run(&mut self, function: FunctionId, is_complete: bool) {
        self.0.end_run(function, is_complete);
    }

    pub fn drafts(&self, scope: &Scope) -> impl Iterator<Item = Draft> {
        let faults = scope.own_functions.iter().flat_map(|id| self.0.of(*id).iter().map(move |fault| (*id, fault)));
        faults.map(|(id, fault)| {
            let routine = scope.routine(id);
            let text = Text {
                message: format!("{} is changed in place, but all of R shares it", routine.name(&fault.subject)),
                steps: fault.steps(fault.made(), "written here"),
                fix: "Make it with allocVector(LGLSXP, 1). ScalarLogical() gives one of three constants.".into(),
            };
            routine.draft(fault.location, text)
        })
    }
}
