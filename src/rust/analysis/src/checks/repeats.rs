//! Drops the findings that only repeat another in a copy of its code.

use super::routine::Draft;
use crate::source::Span;
use std::collections::BTreeSet;

/// The drafts of one check, in source order.
pub fn without_repeats(mut drafts: Vec<Draft>) -> Vec<Draft> {
    drop_copies(&mut drafts);
    drafts.sort_by(|a, b| a.span.cmp(&b.span));
    // A file that is included several times, or a template, makes several functions of one line.
    drafts.dedup_by(|next, kept| {
        let is_repeat = next.span.as_ref().is_some_and(|span| span.column > 0)
            && next.span == kept.span
            && next.routine != kept.routine;
        kept.reached_from.extend(next.routine.take_if(|_| is_repeat).map(|name| (name, next.span.clone())));
        is_repeat
    });
    drafts
}

/// A C++ function is checked by itself, and again as a part of each routine that it is copied into.
fn drop_copies(drafts: &mut Vec<Draft>) {
    // Only a demangled name lists its parameters.
    let is_original = |draft: &Draft| draft.routine.as_ref().is_some_and(|name| name.contains('('));
    let originals: BTreeSet<Span> =
        drafts.iter().filter(|draft| is_original(draft)).filter_map(|draft| draft.span.clone()).collect();
    drafts.retain(|draft| is_original(draft) || draft.span.as_ref().is_none_or(|span| !originals.contains(span)));
}
