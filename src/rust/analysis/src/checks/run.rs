//! Runs a list of checks.

use super::check::{Check, Run};
use super::paths::AnyPathCheck;
use super::repeats::without_repeats;
use super::routine::Scope;
use crate::engine::event::{Event, Observer, View};
use crate::finding::{Finding, Gap, Report};
use crate::package::Package;
use crate::program::FunctionId;
use crate::results::Results;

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
        let findings = |check: &Check, drafts| -> Vec<Finding> {
            without_repeats(drafts).into_iter().map(|draft| check.finding(draft, &scope)).collect()
        };
        for (check, running) in &self.running {
            report.findings.extend(findings(check, running.drafts(&scope)));
        }
        for check in self.all {
            if let Run::Package(run) = check.run {
                let drafts = run(&scope, &mut report);
                report.findings.extend(findings(check, drafts));
            }
        }
        let rank = |name| scope.check_names.iter().position(|listed| *listed == name);
        report.findings.sort_by_cached_key(|finding| (finding.span.clone(), rank(finding.check)));
        report.suppressed.sort_by_cached_key(|finding| (finding.span.clone(), rank(finding.check)));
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

impl Observer for PathChecks {
    fn on(&mut self, at: &View, event: &Event) {
        self.running.iter_mut().for_each(|(_, running)| running.on(at, event));
    }

    fn end_run(&mut self, function: FunctionId, is_complete: bool) {
        self.running.iter_mut().for_each(|(_, running)| running.end_run(function, is_complete));
    }
}
