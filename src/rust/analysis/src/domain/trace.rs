//! The branches that each state has taken, for messages. Nothing in the analysis depends on them.

use crate::program::Location;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    pub from: Location,
    pub to: Location,
    /// How many helpers were being interpreted in place.
    pub depth: usize,
    /// It tests an integer or a pointer from C memory.
    pub tests_memory: bool,
    /// It tests what the function was given in R objects.
    pub tests_objects: bool,
}

/// A tree of branches, each after the one that it follows.
#[derive(Debug, Default)]
pub struct Trace(Vec<(TraceEnd, Branch)>);

/// The last branch of a path, counted from 1. The default is the start of the function.
#[derive(Clone, Copy, Debug, Default)]
pub struct TraceEnd(u32);

/// A loop has settled when its states are equal, however they got there.
impl PartialEq for TraceEnd {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Trace {
    pub fn extend(&mut self, end: TraceEnd, branch: Branch) -> TraceEnd {
        self.0.push((end, branch));
        TraceEnd(self.0.len() as u32)
    }

    fn entry(&self, end: TraceEnd) -> Option<&(TraceEnd, Branch)> {
        self.0.get((end.0 as usize).checked_sub(1)?)
    }

    /// The part that two paths share.
    pub fn common(&self, mut a: TraceEnd, mut b: TraceEnd) -> TraceEnd {
        while a.0 != b.0 {
            let later = if a.0 > b.0 { &mut a } else { &mut b };
            *later = self.0[later.0 as usize - 1].0;
        }
        a
    }

    /// The latest first.
    pub fn branches(&self, end: TraceEnd) -> impl Iterator<Item = Branch> + '_ {
        std::iter::successors(self.entry(end), |entry| self.entry(entry.0)).map(|entry| entry.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_keeps_the_branches_that_both_sides_took() {
        let to = |line| Branch {
            from: Location::default(),
            to: Location { line, ..Location::default() },
            depth: 0,
            tests_memory: false,
            tests_objects: false,
        };
        let mut trace = Trace::default();
        let shared = trace.extend(TraceEnd::default(), to(1));
        let [left, right] = [2, 3].map(|line| trace.extend(shared, to(line)));
        let further = trace.extend(left, to(4));
        assert_eq!(trace.branches(further).collect::<Vec<_>>(), [to(4), to(2), to(1)]);
        assert_eq!(trace.branches(trace.common(further, right)).collect::<Vec<_>>(), [to(1)]);
    }
}
