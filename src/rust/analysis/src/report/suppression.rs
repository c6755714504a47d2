//! Applies the comments that suppress findings, and reports those that do nothing.

use super::{Check, Finding, Findings, Line, Package, Step};
use crate::Analysis;
use crate::program::FunctionId;
use crate::source::{Ignore, SourceFile};

impl Analysis {
    pub(super) fn suppress(&self, report: &mut Findings, package: &Package, unchecked: &[FunctionId]) {
        let is_check = |name: &str| Check::ALL.iter().any(|check| check.name() == name);
        let mut idle = Vec::new();
        let mut suppressed = vec![false; report.findings.len()];
        for file in &package.sources {
            for ignore in file.ignores(is_check) {
                let mut complain = |message: String, fix: &str| idle.push(self.idle(file, &ignore, message, fix));
                if ignore.names.is_empty() {
                    complain("`rllvm: ignore` names no check".to_owned(), "Add the name of the check to suppress.");
                }
                for name in &ignore.names {
                    let is_meant = |finding: &Finding| {
                        let is_here = |at: &Line| at.file == file.name && at.line == ignore.target;
                        finding.check.name() == name && finding.line.as_ref().is_some_and(is_here)
                    };
                    suppressed.iter_mut().zip(&report.findings).for_each(|(flag, finding)| *flag |= is_meant(finding));
                    if !is_check(name) {
                        complain(format!("`{name}` is not a check"), "Choose a name from ?Rllvm::checks.");
                    } else if !report.findings.iter().any(is_meant)
                        && self.was_checked(file, &ignore, package, unchecked)
                    {
                        let message = format!("there is no {name} finding to suppress on line {}", ignore.target);
                        complain(message, "Remove the name, or move the comment to the finding's line.");
                    }
                }
            }
        }
        let mut suppressed = suppressed.into_iter();
        report.findings.retain(|_| suppressed.next() == Some(false));
        report.findings.append(&mut idle);
    }

    /// The function that has code on a line.
    fn function_at(&self, file: &SourceFile, line: u32) -> Option<FunctionId> {
        self.program.functions.iter().position(|function| {
            let mut places = function
                .instructions()
                .map(|one| one.location)
                .chain(function.blocks.iter().map(|block| block.location));
            places.any(|at| at.line == line && self.program.file_of(at) == Some(&file.name))
        })
    }

    /// Whether a finding on the comment's line would have been made. Another platform may need the comment.
    fn was_checked(&self, file: &SourceFile, ignore: &Ignore, package: &Package, unchecked: &[FunctionId]) -> bool {
        let is_read = || file.is_r_code() || self.program.files.contains(&file.name);
        package.unread.is_empty()
            && self
                .function_at(file, ignore.target)
                .map_or_else(|| is_read() && !ignore.is_conditional, |id| !unchecked.contains(&id))
    }

    fn idle(&self, file: &SourceFile, ignore: &Ignore, message: String, fix: &str) -> Finding {
        let line = Some(Line { file: file.name.clone(), line: ignore.line, column: 0 });
        Finding {
            check: Check::Suppression,
            routine: self.function_at(file, ignore.target).map(|id| self.program.functions[id].source_name.clone()),
            steps: vec![Step { line: line.clone(), note: "suppresses nothing".to_owned() }],
            line,
            message,
            fix: fix.to_owned(),
        }
    }
}
