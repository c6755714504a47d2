//! What the two checks for leaks share: which leaks are one, and how to name what is lost.

use super::evidence::Fault;
use super::routine::{Routine, Steps};
use crate::domain::{Acquisition, Resource};
use crate::engine::event::View;
use crate::wording::count_of;

pub struct Lost {
    pub acquired: Acquisition,
    name: Option<String>,
}

impl Lost {
    pub fn new(at: &View, resource: &Resource) -> Self {
        Self { acquired: resource.acquired, name: at.variable_name(resource.object).map(str::to_owned) }
    }

    /// A variable that is grown by `realloc()` holds a new block each time.
    pub fn shares_variable(&self, other: &Self) -> bool {
        self.name.is_some() && self.name == other.name
    }
}

/// Such as "`work` and 2 other blocks are never freed", and the steps that show where they come from.
pub fn describe<D>(all: &[(&Fault<D>, &Lost)], routine: &Routine) -> (String, Steps) {
    let (fault, first) = all[0];
    let files = all.iter().filter(|one| one.1.acquired.is_file).count();
    let (noun, verb) = match files {
        0 => ("other block", "freed"),
        _ if files == all.len() => ("other file", "closed"),
        _ => ("other resource", "released"),
    };
    let others = match all[1..].iter().filter(|one| !one.1.shares_variable(first)).count() {
        0 => "is".to_owned(),
        count => format!("and {} are", count_of(count as i64, noun)),
    };
    let steps = all.iter().flat_map(|(_, Lost { acquired, .. })| {
        let made = (acquired.made, if acquired.is_file { "opened here" } else { "allocated here" }.to_owned());
        let received =
            (acquired.received != acquired.made).then(|| (acquired.received, "through this call".to_owned()));
        std::iter::once(made).chain(received)
    });
    (format!("{} {others} never {verb}", routine.name(&fault.subject)), steps.collect())
}
