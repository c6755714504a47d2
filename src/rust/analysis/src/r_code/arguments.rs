//! What each native call passes. A wrapper that only the package can call is given what its callers pass.

use super::code::{Callee, Fate, RCode, Site};
use super::evaluate::{Passed, Returned, bind, evaluate};
use super::native_calls::{NativeCalls, passed};
use super::syntax::{Argument, Expression, NodeId};
use super::value::Value;
use crate::graph::components;
use crate::package::{RCall, RValue};
use crate::types::{DOUBLE, INTEGER};
use rustc_hash::{FxHashMap, FxHashSet};

impl NativeCalls<'_, '_> {
    /// Gives each call its values, and says how it is used. `results` has what the routine of each returns.
    pub fn infer_values(&self, calls: &mut [RCall], results: impl IntoIterator<Item = RValue>) {
        let code = self.code;
        if code.namespace.is_partial {
            return;
        }
        let returned: Returned = self.sites.iter().map(|site| site.node).zip(results).collect();
        let callers = code.callers_of_private_functions();
        let (mut known, mut by_default) = (Passed::default(), Passed::default());
        let mut unused: FxHashSet<NodeId> = FxHashSet::default();
        for root in callers_first(&self.sites, &callers) {
            // In a package that exports nothing, any function may be a way in.
            let is_unused = |sites: &Vec<Site>| sites.iter().all(|site| unused.contains(&site.root));
            if !code.namespace.exported.is_empty() && callers.get(&root).is_some_and(is_unused) {
                unused.insert(root);
            }
            let sites = callers.get(&root);
            known.extend(evaluate(code, &returned, root, &given(code, root, sites, |node| known.get(&node))));
            let defaults = match sites {
                Some(sites) if sites.iter().any(|site| by_default.contains_key(&site.node)) => {
                    Some(given(code, root, Some(sites), |node| by_default.get(&node).or(known.get(&node))))
                }
                Some(_) => None,
                None => numeric_defaults(code, root),
            };
            by_default.extend(defaults.into_iter().flat_map(|values| evaluate(code, &returned, root, &values)));
        }
        let for_effect = code.functions_called_for_effect();
        for (site, call) in self.sites.iter().zip(calls) {
            call.is_for_effect =
                site.fate == Fate::Dropped || site.fate == Fate::Returned && for_effect.contains(&site.root);
            call.is_unused = unused.contains(&site.root);
            let Some((interface, arguments)) = code.native_call(site.node) else { continue };
            let before_dots = |values: &Vec<Value>| {
                let positions = passed(interface, arguments).take_while(|at| !code.tree.is_dots(&arguments[*at]));
                positions.map(|at| (&values[at]).into()).collect()
            };
            call.values = known.get(&site.node).map(before_dots).unwrap_or_default();
            call.defaults = by_default.get(&site.node).map(before_dots).unwrap_or_default();
        }
    }
}

/// What all the calls of a function give to its parameters. One that has not been evaluated, as in a recursion, may
/// pass anything.
fn given<'v, 'a: 'v>(
    code: &RCode<'a>,
    function: NodeId,
    calls: Option<&Vec<Site>>,
    values: impl Fn(NodeId) -> Option<&'v Vec<Value<'a>>>,
) -> Vec<Value<'a>> {
    let at_call = |site: &Site| Some(bind(code, function, &code.tree.call(site.node)?.arguments, values(site.node)?));
    let each: Option<Vec<_>> = calls.and_then(|sites| sites.iter().map(at_call).collect());
    let joined =
        each.into_iter().flatten().reduce(|all, one| all.into_iter().zip(&one).map(|(a, b)| a.join(b)).collect());
    joined.unwrap_or_default()
}

/// Other defaults, such as `NULL`, mostly say that there is no value, and the code then takes another way.
fn numeric_defaults<'a>(code: &RCode<'a>, function: NodeId) -> Option<Vec<Value<'a>>> {
    let default = |parameter: &Argument| match code.tree[parameter.value] {
        Expression::Constant(kind @ (INTEGER | DOUBLE), number @ Some(_)) => Value::constant(kind, number),
        _ => Value::unknown(),
    };
    let values: Vec<Value> = code.function(function)?.0.iter().map(default).collect();
    (values.iter().any(|value| value.number.is_some()) && !code.tree.names(function).any(|name| name == "missing"))
        .then_some(values)
}

/// The functions and statements that hold these calls or lead to them, each before those that it calls.
fn callers_first(sites: &[Site], callers: &FxHashMap<NodeId, Vec<Site>>) -> Vec<NodeId> {
    let (mut roots, mut positions) = (Vec::new(), FxHashMap::default());
    let mut waiting: Vec<NodeId> = sites.iter().map(|site| site.root).collect();
    let above = |root: &NodeId| callers.get(root).into_iter().flatten().map(|site| site.root);
    while let Some(root) = waiting.pop() {
        positions.entry(root).or_insert_with(|| {
            waiting.extend(above(&root));
            roots.push(root);
            roots.len() - 1
        });
    }
    let edges = roots.iter().enumerate().flat_map(|(at, root)| above(root).map(move |caller| (at, caller)));
    let order = components(roots.len(), edges.map(|(at, caller)| (at, positions[&caller])));
    order.into_iter().flatten().map(|at| roots[at]).collect()
}

impl RCode<'_> {
    fn own_callee(&self, site: &Site) -> Option<NodeId> {
        if let Callee::Own(function) = self.global(self.tree.call(site.node)?.callee) { Some(function) } else { None }
    }

    /// The functions whose result some call drops, at once or after it has been returned.
    fn functions_called_for_effect(&self) -> FxHashSet<NodeId> {
        let (mut waiting, mut returned) = (Vec::new(), FxHashMap::<NodeId, Vec<NodeId>>::default());
        for (site, function) in self.sites.iter().filter_map(|site| Some((site, self.own_callee(site)?))) {
            match site.fate {
                Fate::Dropped => waiting.push(function),
                Fate::Returned => returned.entry(site.root).or_default().push(function),
                Fate::Used => {}
            }
        }
        let mut found = FxHashSet::default();
        while let Some(function) = waiting.pop() {
            found.insert(function);
            waiting.extend(returned.remove(&function).into_iter().flatten());
        }
        found
    }

    /// All the calls of each function that is not exported, is no method, and is only ever called by name.
    fn callers_of_private_functions(&self) -> FxHashMap<NodeId, Vec<Site>> {
        let exported: FxHashSet<&str> = self.namespace.exported.iter().map(String::as_str).collect();
        let called: FxHashSet<&str> =
            self.sites.iter().filter_map(|site| Some(self.tree.operation(site.node)?.0)).collect();
        let is_mentioned = |name: &str| self.values.contains_key(name) || self.strings.contains_key(name);
        let may_be_generic = |name: &str| {
            is_mentioned(name)
                || self.is_base(name)
                || called.contains(name) && !self.globals.get(name).is_some_and(Option::is_some)
        };
        let is_private = |name: &str| {
            // R itself calls hooks such as `.onLoad`, and replacement functions.
            let is_called_by_r = name.starts_with(".on") || name.contains("<-");
            let mut generics = name.match_indices('.').map(|(end, _)| &name[..end]);
            let may_be_method = generics.any(|generic| may_be_generic(generic) || GROUPS.contains(&generic));
            !(exported.contains(name)
                || is_mentioned(name)
                || self.may_be_pasted(name)
                || is_called_by_r
                || may_be_method)
        };
        let private = self.globals.iter().filter(|global| is_private(global.0)).filter_map(|global| *global.1);
        let private = private.filter(|function| !self.calls_itself_unnamed(*function));
        let mut callers: FxHashMap<NodeId, Vec<Site>> = private.map(|function| (function, Vec::new())).collect();
        for site in &self.sites {
            if let Some(sites) = self.own_callee(site).and_then(|function| callers.get_mut(&function)) {
                sites.push(*site);
            }
        }
        callers
    }

    fn calls_itself_unnamed(&self, function: NodeId) -> bool {
        self.tree.names(function).any(|name| matches!(name, "Recall" | "sys.function" | "match.call" | "sys.call"))
    }
}

const GROUPS: [&str; 5] = ["Ops", "Math", "Summary", "Complex", "matrixOps"];
