//! The calls of each routine in the package's R code.

use super::Entry;
use crate::package::{Package, RCall, RValue};
use crate::program::FunctionId;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Callers<'a> {
    /// Positions in `Package::calls`, with the calls.
    pub calls: Vec<(usize, &'a RCall)>,
    /// There may be others.
    pub is_partial: bool,
}

impl Callers<'_> {
    /// What every call passes at a position, from 0. `None` if there is no call.
    pub fn value(&self, position: usize) -> Option<RValue> {
        let unseen = self.is_partial.then_some(RValue::UNKNOWN);
        self.calls.iter().map(|(_, call)| call.value(position)).chain(unseen).reduce(RValue::join)
    }
}

/// Has an item for the function of each entry.
pub fn callers<'a>(entries: &[Entry], package: &'a Package) -> FxHashMap<FunctionId, Callers<'a>> {
    let mut by_name: FxHashMap<&str, Vec<(usize, &RCall)>> = FxHashMap::default();
    for (at, call) in package.calls.iter().enumerate() {
        package.meanings(call).into_iter().for_each(|name| by_name.entry(name).or_default().push((at, call)));
    }
    let mut all: FxHashMap<FunctionId, Callers> = FxHashMap::default();
    for entry in entries {
        let own = all.entry(entry.function).or_default();
        let named = by_name.get(entry.name.as_str()).into_iter().flatten();
        own.calls.extend(named.filter(|(_, call)| call.interface.passes_objects() == entry.interface.passes_objects()));
        own.calls.sort_by_key(|call| call.0);
        own.calls.dedup_by_key(|call| call.0);
        own.is_partial |= package.called_indirectly.contains(&entry.name);
    }
    all
}
