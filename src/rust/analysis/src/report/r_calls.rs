//! Joins the R code to the routines that it calls.

use super::signature::stated;
use crate::entries::{Entry, callers};
use crate::package::{Freshness, Package, RValue};
use crate::r_code::RCode;
use crate::results::Results;
use crate::summary::Shape;
use crate::types::{LIST, TypeSet};
use rustc_hash::FxHashSet;

impl Results {
    /// Adds the calls in `code`, and what they pass, to a package.
    pub fn add_calls(&self, package: &mut Package, code: &RCode) {
        let found;
        (found, package.calls) = code.native_calls();
        let entries = self.entries(package);
        let unseen = entries.iter().filter(|entry| found.may_miss(&entry.name, &package.variables(&entry.name)));
        package.called_indirectly = unseen.map(|entry| entry.name.clone()).collect();
        let routines: FxHashSet<_> = entries.iter().map(|entry| entry.function).collect();
        let others = self.program.own_functions().filter(|id| !routines.contains(id));
        let others = others.map(|id| &self.program.functions[id]).filter(|function| function.external);
        package.looks_up_others = found.may_look_up(others.map(|function| function.source_name.as_str()))
            || package.calls.iter().any(|call| package.meanings(call).is_empty());

        let mut results: Vec<Option<RValue>> = vec![None; package.calls.len()];
        let callers = callers(&entries, package);
        for entry in &entries {
            let result = self.result_in_r(entry);
            for (at, _) in &callers[&entry.function].calls {
                results[*at] = Some(results[*at].map_or(result, |other| other.join(result)));
            }
        }
        found.infer_values(&mut package.calls, results.into_iter().map(|result| result.unwrap_or(RValue::UNKNOWN)));
    }

    fn result_in_r(&self, entry: &Entry) -> RValue {
        if !entry.interface.passes_objects() {
            return RValue { types: TypeSet::of(&[LIST]), ..RValue::UNKNOWN };
        }
        let value = |shape: &Shape| RValue {
            types: stated(shape.types()).filter(|types| types.within(TypeSet::VALUE)).unwrap_or(TypeSet::VALUE),
            length: shape.constant_length().filter(|_| shape.types().within(TypeSet::VECTOR)),
            freshness: if shape.inputs.is_empty() && !shape.escaped { Freshness::Probable } else { Freshness::Shared },
            number: None,
        };
        self.returned(entry).into_iter().flatten().map(value).reduce(RValue::join).unwrap_or(RValue::UNKNOWN)
    }
}
