//! What every check has.

use super::paths::AnyPathCheck;
use super::routine::{Draft, Scope};
use crate::finding::{Finding, Report, Severity};

pub struct Check {
    pub name: &'static str,
    pub severity: Severity,
    /// One sentence.
    pub summary: &'static str,
    /// Markdown: what counts as the fault, what does not, and why it matters.
    pub help: &'static str,
    /// C code that has the fault, and the same code without it. R's headers are included for it. A line
    /// `// file: PATH` starts another file of a package.
    pub faulty: &'static str,
    pub correct: &'static str,
    pub(super) run: Run,
}

pub(super) enum Run {
    /// It watches the engine's states.
    Paths(fn() -> Box<dyn AnyPathCheck>),
    /// It reads the results and the package. The report has the findings of the checks before it.
    Package(fn(&Scope, &mut Report) -> Vec<Draft>),
}

impl Check {
    pub(super) fn finding(&self, draft: Draft, scope: &Scope) -> Finding {
        let Draft { routine, span, message, steps, fix, reached_from, causes } = draft;
        let span =
            span.map(|start| scope.package.source(&start).and_then(|file| file.word_at(&start)).unwrap_or(start));
        Finding { check: self.name, severity: self.severity, routine, span, message, steps, fix, reached_from, causes }
    }
}
