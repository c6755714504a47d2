//! Finds the calls of native routines.

use super::code::{RCode, Site};
use super::syntax::{Argument, Expression, NodeId};
use crate::package::{Interface, RCall};
use rustc_hash::FxHashMap;

const INTERFACES: [&str; 7] =
    [".Call", ".C", ".External", ".External2", ".Fortran", ".Call.graphics", ".External.graphics"];

/// The calls that name one of the package's own routines.
pub struct NativeCalls<'c, 'a> {
    pub(super) code: &'c RCode<'a>,
    pub(super) sites: Vec<Site>,
    /// How often each name is the routine of such a call.
    targets: FxHashMap<(&'a str, bool), usize>,
    /// Some other call computes its routine.
    has_computed: bool,
}

impl<'a> RCode<'a> {
    /// The calls in source order, as yet without what `infer_values()` adds.
    pub fn native_calls(&self) -> (NativeCalls<'_, 'a>, Vec<RCall>) {
        let has_computed =
            INTERFACES.iter().any(|name| self.values.contains_key(name) || self.strings.contains_key(name));
        let mut found = NativeCalls { code: self, sites: Vec::new(), targets: FxHashMap::default(), has_computed };
        let mut calls = Vec::new();
        let names: FxHashMap<NodeId, &str> =
            self.globals.iter().filter_map(|(name, function)| Some(((*function)?, *name))).collect();
        for site in &self.sites {
            let Some((interface, arguments)) = self.native_call(site.node) else { continue };
            let library = arguments.iter().find(|argument| argument.name == Some("PACKAGE"));
            if library.and_then(|library| self.tree.text(library.value)).is_some_and(|name| !self.is_own_library(name))
            {
                continue;
            }
            let is_bound = |name| name == "..." || self.is_local(name, site.root) || self.globals.contains_key(name);
            let (target, is_variable) = match arguments.first().map(|first| &self.tree[first.value]) {
                Some(Expression::Text(name)) => (*name, false),
                Some(Expression::Name(name)) if !is_bound(name) => (*name, true),
                _ => {
                    found.has_computed = true;
                    continue;
                }
            };
            *found.targets.entry((target, is_variable)).or_default() += 1;
            found.sites.push(*site);
            let (file, line) = self.tree.place(self.tree.call(site.node).map_or(site.node, |call| call.callee));
            let has_dots = arguments.iter().any(|argument| self.tree.is_dots(argument));
            calls.push(RCall {
                interface,
                target: if is_variable { target.to_owned() } else { interface.looked_up(target) },
                is_variable,
                arguments: (!has_dots).then(|| passed(interface, arguments).count()),
                values: Vec::new(),
                defaults: Vec::new(),
                caller: std::iter::successors(Some(site.root), |root| self.scopes.get(root)?.outer)
                    .find_map(|root| Some((*names.get(&root)?).to_owned())),
                is_for_effect: false,
                is_unused: false,
                file: file.to_owned(),
                line,
            });
        }
        (found, calls)
    }

    pub(super) fn native_call(&self, node: NodeId) -> Option<(Interface, &[Argument<'a>])> {
        let call = self.tree.call(node)?;
        let (Expression::Name(name) | Expression::Qualified("base", name)) = self.tree[call.callee] else {
            return None;
        };
        Some((Interface::named(INTERFACES.iter().find(|known| **known == name)?)?, &call.arguments))
    }
}

impl NativeCalls<'_, '_> {
    /// Whether a call computes its routine, or a string names one of these functions, as for `getNativeSymbolInfo()`.
    pub fn may_look_up<'n>(&self, mut names: impl Iterator<Item = &'n str>) -> bool {
        self.has_computed || self.code.namespace.is_partial || names.any(|name| self.code.strings.contains_key(name))
    }

    /// Whether a routine, which has these R variables, may be reached by other calls than these.
    pub fn may_miss(&self, name: &str, variables: &[String]) -> bool {
        let code = self.code;
        let has_other_use = |name: &str, is_variable: bool| {
            let uses = if is_variable { &code.values } else { &code.strings };
            uses.get(name) > self.targets.get(&(name, is_variable))
        };
        let is_spelt = |name: &str| self.has_computed && (has_other_use(name, false) || code.may_be_pasted(name));
        code.namespace.is_partial
            || is_spelt(name)
            || variables.iter().any(|variable| has_other_use(variable, true) || is_spelt(variable))
    }
}

/// The positions of the arguments that reach the routine.
pub(super) fn passed(interface: Interface, arguments: &[Argument]) -> impl Iterator<Item = usize> {
    (1..arguments.len()).filter(move |at| match arguments[*at].name {
        Some("NAOK" | "DUP" | "ENCODING") => interface.passes_objects(),
        name => name != Some("PACKAGE"),
    })
}
