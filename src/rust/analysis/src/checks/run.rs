//! Runs a list of checks.

use super::check::{Check, Run};
use super::paths::AnyPathCheck;
use super::routine::Scope;
use crate::engine::event::{Event, Observer, View};
use crate::finding::{Finding, Gap, Report};
use crate::package::Package;
use crate::program::FunctionId;
use crate::results::Results;
use std::collections::BTreeSet;

/// The checks that watch the engine, with what they have found.
pub struct PathChecks {
    all: &'static [&'static Check],
    running: Vec<(&'static Check, Box<dyn AnyPathCheck>)>,
}

impl PathChecks {
    pub fn new(all: &'static [&'static Check]) -> Self {
        let start =
            |check: &&'static Check| if let Run::Paths(start) = check.run { Some((*check, start())) } else { None };
        Self { all, running: all.iter().filter_map(start).collect() }
    }

    /// The findings of these checks, and of the others in their list.
    pub fn report(&self, results: &Results, package: &Package) -> Report {
        let mut scope = Scope::new(results, package, self.all.iter().map(|check| check.name).collect());
        let mut report = Report::default();
        scope.unchecked = self.count_functions(&scope, &mut report);
        for (check, running) in &self.running {
            report.findings.extend(running.drafts(&scope).into_iter().map(|draft| check.finding(draft, &scope)));
        }
        drop_copies(&mut report.findings);
        for check in self.all {
            if let Run::Package(run) = check.run {
                let drafts = run(&scope, &mut report);
                let mut findings = drafts.into_iter().map(|draft| check.finding(draft, &scope)).collect();
                drop_copies(&mut findings);
                report.findings.extend(findings);
            }
        }
        let rank = |name| scope.check_names.iter().position(|listed| *listed == name);
        report.findings.sort_by_cached_key(|finding| (finding.span.clone(), rank(finding.check)));
        report.suppressed.sort_by_cached_key(|finding| (finding.span.clone(), rank(finding.check)));
        // A file that is included several times, or a template, makes several functions of one line.
        report.findings.dedup_by(|next, kept| {
            let is_repeat = next.span.as_ref().is_some_and(|span| span.column > 0)
                && (&next.span, next.check) == (&kept.span, kept.check)
                && next.routine != kept.routine;
            kept.reached_from.extend(next.routine.take_if(|_| is_repeat).map(|name| (name, next.span.clone())));
            is_repeat
        });
        report
    }

    /// Lists each function as checked or as a gap, and gives those that are gaps.
    fn count_functions(&self, scope: &Scope, report: &mut Report) -> Vec<FunctionId> {
        let mut unchecked = Vec::new();
        for routine in scope.own_functions.iter().map(|id| scope.routine(*id)) {
            let name = routine.function.source_name.clone();
            let doubt = || self.running.iter().find_map(|(_, running)| running.gap(&routine)).map(str::to_owned);
            match scope.results.problem(routine.id).or_else(doubt) {
                Some(reason) => {
                    report.gaps.push(Gap {
                        routine: name,
                        span: scope.results.span(routine.function.location),
                        reason,
                    });
                    unchecked.push(routine.id);
                }
                None => report.checked.push(name),
            }
        }
        unchecked
    }
}

/// A C++ function is checked by itself, and again as a part of each routine that it is copied into.
fn drop_copies(findings: &mut Vec<Finding>) {
    // Only a demangled name lists its parameters.
    let is_original = |finding: &Finding| finding.routine.as_ref().is_some_and(|name| name.contains('('));
    let place = |finding: &Finding| Some((finding.check, finding.span.clone()?));
    let originals: BTreeSet<_> = findings.iter().filter(|finding| is_original(finding)).filter_map(place).collect();
    findings.retain(|finding| is_original(finding) || place(finding).is_none_or(|place| !originals.contains(&place)));
}

impl Observer for PathChecks {
    fn on(&mut self, at: &View, event: &Event) {
        self.running.iter_mut().for_each(|(_, running)| running.on(at, event));
    }

    fn end_run(&mut self, function: FunctionId, is_complete: bool) {
        self.running.iter_mut().for_each(|(_, running)| running.end_run(function, is_complete));
    }
}
