//! The places at which the checks took an unprotected object on trust, and so could no longer speak of it.

use crate::domain::Reason;
use crate::program::FunctionId;
use crate::results::Results;
use crate::source::Span;
use std::collections::BTreeMap;

#[derive(Debug)]
pub struct BlindSpot {
    pub routine: String,
    pub span: Option<Span>,
    /// A word to count by.
    pub reason: &'static str,
    pub explanation: &'static str,
}

impl Results {
    /// In source order. A place in a helper is listed once, though each caller passes it.
    pub fn blind_spots(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<BlindSpot> {
        let mut places: BTreeMap<(Option<Span>, Reason), FunctionId> = BTreeMap::new();
        let has_line = |id: FunctionId, at| self.program.functions[id].instructions().any(|one| one.location == at);
        for id in self.program.own_functions().filter(|id| is_wanted(&self.program.functions[*id].source_name)) {
            for (location, reason) in &self.summaries[id].gave_up {
                let line = self.span(*location).map(|span| Span::line(&span.file, span.line));
                let owner = places.entry((line, *reason)).or_insert(id);
                if *owner != id && has_line(id, *location) {
                    *owner = id;
                }
            }
        }
        let spot = |((span, reason), id): ((Option<Span>, Reason), FunctionId)| {
            let (reason, explanation) = words(reason);
            BlindSpot { routine: self.program.functions[id].source_name.clone(), span, reason, explanation }
        };
        places.into_iter().map(spot).collect()
    }
}

fn words(reason: Reason) -> (&'static str, &'static str) {
    match reason {
        Reason::Escaped => ("stored", "It was put where pointers that are not followed may reach it."),
        Reason::Merged => ("merged", "Paths that disagree about it were merged."),
        Reason::StackUnknown => ("stack-unknown", "Its place on the protect stack is not known."),
        Reason::StackLimit => ("stack-limit", "More objects were protected than the analysis follows."),
        Reason::UnknownCallee => ("unknown-callee", "It was given to a function with neither a body nor a row."),
        Reason::Library => ("library", "It was given to a C++ library."),
        Reason::DeepLoops | Reason::Setjmp | Reason::OutOfFuel => ("not-analysed", "Its function was not followed."),
    }
}
