//! What the checks tell a user.

use crate::program::Location;
use crate::source::{Edit, Span};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// It can crash R, or make a call fail.
    Error,
    /// It wastes memory, or may be meant.
    Warning,
}

#[derive(Debug)]
pub struct Finding {
    pub check: &'static str,
    pub severity: Severity,
    /// The function in which the fault shows.
    pub routine: Option<String>,
    pub span: Option<Span>,
    pub message: String,
    pub steps: Vec<Step>,
    pub fix: Fix,
    /// For a fault in a helper that is held against its callers: each of them, and its call. So too for
    /// the functions that are made from one line.
    pub reached_from: Vec<(String, Option<Span>)>,
    pub causes: Vec<Cause>,
}

/// What a user would change to mend a finding.
#[derive(Clone, Debug)]
pub enum Cause {
    Place(Location),
    Name(String),
}

/// One line of an explanation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub span: Option<Span>,
    pub note: String,
}

#[derive(Debug, Default)]
pub struct Fix {
    pub advice: String,
    /// Empty unless the change is certain.
    pub edits: Vec<Edit>,
}

/// Something that could not be checked.
#[derive(Debug)]
pub struct Gap {
    pub routine: String,
    pub span: Option<Span>,
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct Report {
    /// In source order.
    pub findings: Vec<Finding>,
    /// Those that a comment suppresses.
    pub suppressed: Vec<Finding>,
    pub gaps: Vec<Gap>,
    /// The functions that were followed to the end.
    pub checked: Vec<String>,
}

impl Finding {
    /// Findings that share one of these are shown as one.
    pub fn cause_keys(&self) -> impl Iterator<Item = String> {
        self.causes.iter().filter_map(|cause| match cause {
            // Without debug info, all places look the same.
            Cause::Place(Location { line: 0, .. }) => None,
            Cause::Place(Location { file, line, column }) => Some(format!("{} {file}:{line}:{column}", self.check)),
            Cause::Name(name) => Some(format!("{} `{name}`", self.check)),
        })
    }
}

/// For each finding, the first to which a chain of shared keys leads.
pub fn first_of_each_cause(keys: &[Vec<String>]) -> Vec<usize> {
    let (mut sets, mut first_with) = (UnionFind::new(keys.len()), FxHashMap::default());
    for (at, key) in keys.iter().enumerate().flat_map(|(at, own)| own.iter().map(move |key| (at, key))) {
        sets.union(*first_with.entry(key).or_insert(at), at);
    }
    let mut firsts = FxHashMap::default();
    (0..keys.len()).map(|at| *firsts.entry(sets.find_mut(at)).or_insert(at)).collect()
}

impl Report {
    pub fn keep_findings(&mut self, is_kept: impl Fn(&Finding) -> bool) {
        self.findings.retain(&is_kept);
        self.suppressed.retain(&is_kept);
    }

    pub fn keep_routines(&mut self, names: &[&str]) {
        for finding in &mut self.findings {
            if let Some((name, _)) = finding.reached_from.iter().find(|caller| names.contains(&caller.0.as_str())) {
                finding.routine = Some(name.clone());
            }
        }
        self.keep_findings(|finding| finding.routine.as_deref().is_some_and(|name| names.contains(&name)));
        self.gaps.retain(|gap| names.contains(&gap.routine.as_str()));
        self.checked.retain(|name| names.contains(&name.as_str()));
        self.checked.dedup();
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl From<&str> for Fix {
    fn from(advice: &str) -> Self {
        advice.to_owned().into()
    }
}

impl From<String> for Fix {
    fn from(advice: String) -> Self {
        Self { advice, edits: Vec::new() }
    }
}
