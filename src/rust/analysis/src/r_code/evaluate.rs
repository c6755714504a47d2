//! Follows the local variables of one R function through its assignments, branches and loops.

use super::base::{Given, converted_types, is_sealed, tested_types};
use super::code::{Callee, RCode};
use super::replace::replaced;
use super::syntax::{Argument, Expression, MISSING, NodeId};
use super::value::{NUMBER, Value};
use super::variables::Variables;
use crate::package::{Freshness, RValue};
use crate::types::{CLOSURE, DOUBLE, INTEGER, LOGICAL, NIL, STRING, TypeSet};
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem::{replace, take};

const DEEPEST_EXPRESSION: usize = 200;
const LARGEST_HELPER: usize = 1000;
const DEEPEST_HELPER: usize = 3;
/// The expressions that may be evaluated for one function, and how many of them may be in helpers.
const FUEL: usize = 200_000;
const FUEL_FOR_HELPERS: usize = 20_000;

/// The values of the arguments at each call that was reached.
pub type Passed<'a> = FxHashMap<NodeId, Vec<Value<'a>>>;

/// What the routine of each native call returns.
pub type Returned = FxHashMap<NodeId, RValue>;

struct Evaluator<'e, 'a> {
    code: &'e RCode<'a>,
    returned: &'e Returned,
    frame: Frame<'a>,
    /// The functions whose helpers are being evaluated.
    callers: Vec<NodeId>,
    passed: Passed<'a>,
    depth: usize,
    fuel: usize,
}

#[derive(Default)]
struct Frame<'a> {
    root: NodeId,
    variables: Variables<'a>,
    /// Other code may set any variable at any time.
    is_exposed: bool,
    /// The variables that other code may set at any time, and those that it may read.
    volatile: FxHashSet<&'a str>,
    captured: FxHashSet<&'a str>,
    /// The least freshness to which a value has fallen while each variable held it.
    leaks: FxHashMap<&'a str, Freshness>,
    /// How often all variables have been forgotten.
    wipes: usize,
    results: Vec<Value<'a>>,
    /// The variables at each `break` or `next`, and at each jump of any kind.
    at_loop_jumps: Variables<'a>,
    at_jumps: Variables<'a>,
}

/// `root` is a function, whose parameters have these values, or a statement. Nothing is known past a limit.
pub fn evaluate<'a>(code: &RCode<'a>, returned: &Returned, root: NodeId, parameters: &[Value<'a>]) -> Passed<'a> {
    let frame = Frame::new(code, root, parameters);
    let mut evaluator =
        Evaluator { code, returned, frame, callers: Vec::new(), passed: Passed::default(), depth: 0, fuel: FUEL };
    evaluator.value(code.function(root).map_or(root, |function| function.1));
    if evaluator.fuel == 0 { Passed::default() } else { evaluator.passed }
}

/// The value of each parameter of one of the package's functions at a call.
pub fn bind<'a>(code: &RCode<'a>, function: NodeId, arguments: &[Argument], values: &[Value<'a>]) -> Vec<Value<'a>> {
    let parameters = code.function(function).map_or(&[][..], |function| function.0);
    let value = |(at, parameter): (Option<usize>, &Argument)| match at {
        Some(at) => values[at].clone(),
        None => literal(&code.tree[parameter.value]).unwrap_or_else(Value::unknown),
    };
    code.match_call(function, arguments).into_iter().flatten().zip(parameters).map(value).collect()
}

fn literal<'a>(expression: &Expression<'a>) -> Option<Value<'a>> {
    match *expression {
        Expression::Constant(code, number) => Some(Value::constant(code, number)),
        Expression::Text(text) => Some(Value { text: Some(text), ..Value::constant(STRING, None) }),
        Expression::Function(..) => Some(Value { types: TypeSet::of(&[CLOSURE]), ..Value::unknown() }),
        _ => None,
    }
}

impl<'a> Frame<'a> {
    fn new(code: &RCode<'a>, root: NodeId, values: &[Value<'a>]) -> Self {
        let mut frame = Self { root, variables: Variables::unknown(), ..Self::default() };
        let Some((parameters, body)) = code.function(root) else { return Self { is_exposed: true, ..frame } };
        // A default is evaluated when it is first used, and a function when it is called.
        let mut deferred: Vec<NodeId> = parameters.iter().map(|parameter| parameter.value).collect();
        let mut waiting = vec![body];
        while let Some(node) = waiting.pop() {
            if code.function(node).is_some() { deferred.push(node) } else { waiting.extend(code.tree.children(node)) }
        }
        for node in deferred {
            let assigned = code.tree.walk(node).filter_map(|inner| code.tree.assigned(inner));
            frame.volatile.extend(assigned.filter(|own| own.1 || code.function(node).is_none()).map(|own| own.0));
            frame.captured.extend(code.tree.names(node));
            let is_function = code.function(node).is_some();
            frame.is_exposed |=
                is_function && code.tree.names(node).any(|name| name == "assign" || name == "parent.env");
        }
        frame.leaks.extend(frame.captured.iter().map(|name| (*name, Freshness::Probable)));
        for (at, name) in parameters.iter().filter_map(|parameter| parameter.name).enumerate() {
            // R copies a shared object before it calls a replacement function on it.
            let is_replaced = at == 0 && code.scopes[&root].is_replacement;
            let otherwise = if is_replaced { Value::probably_new() } else { Value::unknown() };
            frame.set(name, values.get(at).cloned().unwrap_or(otherwise));
        }
        frame
    }

    fn set(&mut self, name: &'a str, value: Value<'a>) {
        if self.is_exposed || self.volatile.contains(name) || name == "..." {
            self.limit(&[name], Freshness::Probable);
            return self.variables.forget(name);
        }
        let most = if self.captured.contains(name) { Freshness::Probable } else { Freshness::Fresh };
        self.variables.set(name, value.at_most(most));
    }

    fn limit(&mut self, names: &[&'a str], freshness: Freshness) {
        for name in names.iter().filter(|_| freshness != Freshness::Fresh) {
            self.variables.limit(name, freshness);
            self.leaks.entry(name).and_modify(|least| *least = freshness.min(*least)).or_insert(freshness);
        }
    }

    /// Code that is not followed may have read or set any variable.
    fn forget_all(&mut self, code: &RCode<'a>) {
        let names: Vec<&str> = code.scopes.get(&self.root).iter().flat_map(|scope| &scope.bound).copied().collect();
        self.variables.forget_all();
        self.wipes += 1;
        self.limit(&names, Freshness::Probable);
    }

    fn jump(&mut self) -> Value<'a> {
        self.at_jumps.join(&take(&mut self.variables));
        Value::never()
    }
}

impl<'a> Evaluator<'_, 'a> {
    fn value(&mut self, node: NodeId) -> Value<'a> {
        self.fuel = if self.depth < DEEPEST_EXPRESSION { self.fuel.saturating_sub(1) } else { 0 };
        if self.fuel == 0 || !self.frame.variables.is_reached() {
            return Value::never();
        }
        match &self.code.tree[node] {
            Expression::Name(name) => self.variable(name),
            Expression::Call(call) => {
                self.depth += 1;
                let value = self.call(node, call.callee, &call.arguments);
                self.depth -= 1;
                value
            }
            other => literal(other).unwrap_or_else(Value::unknown),
        }
    }

    fn variable(&self, name: &'a str) -> Value<'a> {
        let is_bound = || self.code.is_local(name, self.frame.root) || self.code.globals.contains_key(name);
        match name {
            "T" | "F" if !is_bound() => Value::constant(LOGICAL, None),
            "pi" if !is_bound() => Value::constant(DOUBLE, None),
            _ => {
                Value { holders: vec![name], ..self.frame.variables.get(name).cloned().unwrap_or_else(Value::unknown) }
            }
        }
    }

    fn callee(&self, node: NodeId) -> Callee<'a> {
        let (code, root) = (self.code, self.frame.root);
        // R passes over a variable that is no function.
        let is_passed_over = |name| {
            let types = self.frame.variables.get(name).map_or(TypeSet::VALUE, |value| value.types);
            TypeSet::named("function").is_some_and(|functions| !types.overlaps(functions))
                && code.scopes[&root].outer.is_none_or(|outer| !code.is_local(name, outer))
        };
        match code.global(node) {
            _ if code.tree.name(node).is_some_and(|name| code.is_local(name, root) && !is_passed_over(name)) => {
                Callee::Unknown
            }
            Callee::Base(name) if code.extended.contains(name) && !is_sealed(name) => Callee::Unknown,
            callee => callee,
        }
    }

    fn call(&mut self, node: NodeId, callee: NodeId, arguments: &[Argument<'a>]) -> Value<'a> {
        if self.code.tree.call(callee).is_some() {
            self.value(callee);
        }
        match self.callee(callee) {
            Callee::Base(name) => {
                self.syntax(node, name, arguments).unwrap_or_else(|| self.base(node, name, arguments))
            }
            Callee::Own(function) => self.own(node, function, arguments),
            Callee::Unknown => {
                // An operator such as `%<>%` assigns to its left side.
                let operator = self.code.tree.name(callee).filter(|name| name.starts_with('%') && name.contains('<'));
                for name in
                    arguments.first().filter(|_| operator.is_some()).iter().flat_map(|a| self.code.tree.names(a.value))
                {
                    self.frame.variables.forget(name);
                }
                self.displaced(arguments);
                Value::unknown()
            }
        }
    }

    /// The functions that decide what is evaluated, and when.
    fn syntax(&mut self, node: NodeId, name: &str, arguments: &[Argument<'a>]) -> Option<Value<'a>> {
        let null = Value::constant(NIL, None);
        Some(match (name, arguments) {
            ("{", _) => arguments.iter().fold(null, |_, statement| self.value(statement.value)),
            ("<-" | "=" | "<<-", [target, value]) => self.assign(node, target.value, value.value),
            ("if", [test, yes, no @ ..]) => {
                let otherwise = self.test(test.value);
                let value = self.value(yes.value);
                let after = replace(&mut self.frame.variables, otherwise);
                let other = no.first().map_or(null, |no| self.value(no.value));
                self.frame.variables.join(&after);
                value.join(&other)
            }
            ("&&" | "||", [_, _]) => {
                let otherwise = self.test(node);
                self.frame.variables.join(&otherwise);
                Value::constant(LOGICAL, None)
            }
            ("switch", [subject, cases @ ..]) if subject.name.is_none() => self.switch(subject.value, cases),
            ("for", [variable, sequence, body]) => {
                self.value(sequence.value);
                self.repeat(self.code.tree.name(variable.value), MISSING, body.value)
            }
            ("while", [test, body]) => self.repeat(None, test.value, body.value),
            ("repeat", [body]) => self.repeat(None, MISSING, body.value),
            ("break" | "next", _) => {
                self.frame.at_loop_jumps.join(&self.frame.variables);
                self.frame.jump()
            }
            ("return", [] | [_]) => {
                let value = arguments.first().map_or(null, |result| self.value(result.value));
                self.frame.results.push(value);
                self.frame.jump()
            }
            ("stopifnot", _) if arguments.iter().all(|test| test.name.is_none()) => {
                arguments.iter().for_each(|test| drop(self.test(test.value)));
                null
            }
            ("quote" | "bquote" | "substitute" | "expression" | "alist" | "~", _) => {
                // A formula keeps the variables, and `substitute()` copies their values.
                let names: Vec<&str> = self.code.tree.names(node).collect();
                self.frame.limit(&names, Freshness::Probable);
                Value::unknown()
            }
            _ => return None,
        })
    }

    fn base(&mut self, node: NodeId, name: &'a str, arguments: &[Argument<'a>]) -> Value<'a> {
        let tree = &self.code.tree;
        let is_elsewhere =
            |argument: &Argument| tree.operation(argument.value).is_some_and(|call| call.0 == "parent.frame");
        let values = match name {
            "with" | "within" | "subset" | "transform" | "local" | "evalq" | "on.exit" | "replicate"
            | "delayedAssign" => self.displaced(arguments),
            // A method, such as data.table's, may look for the variables of an index elsewhere.
            "[" if !arguments.is_empty() => {
                let mut values = self.promises(&arguments[..1]);
                let indices = &arguments[1..];
                values.extend(if values[0].is_plain { self.promises(indices) } else { self.displaced(indices) });
                values
            }
            _ => self.promises(arguments),
        };
        match name {
            "environment" | "sys.frame" | "sys.frames" | "makeActiveBinding" | "delayedAssign" | "as.environment"
                if name != "environment" || arguments.is_empty() =>
            {
                self.frame.forget_all(self.code);
                self.frame.is_exposed = true;
            }
            "eval" | "assign" | "load" | "source" | "sys.source" | "list2env" | "rm" | "remove" | "browser"
                if !arguments.iter().any(is_elsewhere) =>
            {
                self.frame.forget_all(self.code);
            }
            "get" | "get0" | "mget" => {
                let names: Vec<&str> = self.code.tree.names(self.frame.root).collect();
                self.frame.limit(&names, Freshness::Probable);
            }
            "stop" => return self.frame.jump(),
            "UseMethod" => {
                self.frame.forget_all(self.code);
                self.frame.results.push(Value::unknown());
                return self.frame.jump();
            }
            _ => {}
        }
        let outcome = match self.code.native_call(node) {
            Some((interface, _)) => {
                self.record(node, &values);
                let result = self.returned.get(&node).map_or_else(Value::unknown, |result| (*result).into());
                Some((result, if interface.passes_objects() { Freshness::Probable } else { Freshness::Fresh }))
            }
            None => Given { tree, arguments, values: &values }.apply(name),
        };
        let is_constant = values.iter().all(|argument| argument.is_constant);
        let (mut value, most) = outcome.unwrap_or((Value { is_constant, ..Value::unknown() }, Freshness::Probable));
        values.iter().for_each(|argument| self.frame.limit(&argument.holders, most));
        if converted_types(name).is_some() && values.iter().any(|argument| !argument.is_plain) {
            value = self.with_own_methods(name, value);
        }
        value
    }

    /// A method of a conversion is trusted to convert, unless the package's own code shows otherwise.
    fn with_own_methods(&mut self, generic: &str, mut value: Value<'a>) -> Value<'a> {
        let generics = if value.types.has(DOUBLE) { vec!["as.double", "as.numeric"] } else { vec![generic] };
        for method in generics.into_iter().filter_map(|generic| self.code.methods.get(generic)).flatten() {
            let Some((result, _)) = self.helper(*method, &[]) else { continue };
            if !result.types.is_empty() && !result.types.overlaps(value.types) {
                value = Value { types: value.types | result.types, is_plain: false, number: None, ..value };
            }
        }
        value
    }

    fn own(&mut self, node: NodeId, function: NodeId, arguments: &[Argument<'a>]) -> Value<'a> {
        let code = self.code;
        let quotes = |name| matches!(name, "substitute" | "match.call" | "sys.call" | "enquo" | "enquos" | "enexpr");
        let evaluates = |name| matches!(name, "eval" | "eval.parent" | "eval_tidy" | "eval_bare");
        let is_unusual = code.tree.names(function).any(quotes) && code.tree.names(function).any(evaluates);
        let values = if is_unusual { self.displaced(arguments) } else { self.promises(arguments) };
        let parameters = bind(code, function, arguments, self.record(node, &values).as_slice());
        let helper = self.helper(function, &parameters);
        if code.scopes[&function].reaches_caller {
            self.frame.forget_all(code);
        }
        let Some((result, leaks)) = helper else {
            values.iter().for_each(|value| self.frame.limit(&value.holders, Freshness::Probable));
            return Value::unknown();
        };
        let names = code.function(function).iter().flat_map(|own| own.0).filter_map(|own| own.name).collect::<Vec<_>>();
        let matched = code.match_call(function, arguments).unwrap_or_default();
        let mut holders = Vec::new();
        for (at, value) in values.iter().enumerate() {
            let name = matched.iter().position(|own| *own == Some(at)).map(|parameter| names[parameter]);
            let is_kept = name.is_none_or(|name| leaks.contains_key(name));
            self.frame.limit(&value.holders, if is_kept { Freshness::Probable } else { Freshness::Fresh });
            if value.freshness > Freshness::Shared && name.is_some_and(|name| result.holders.contains(&name)) {
                holders.extend(&value.holders);
            }
        }
        if result.types.is_empty() {
            return self.frame.jump();
        }
        Value { holders, is_constant: false, ..result }
    }

    /// The result of a small function, and the variables whose values it may have kept.
    fn helper(
        &mut self,
        function: NodeId,
        parameters: &[Value<'a>],
    ) -> Option<(Value<'a>, FxHashMap<&'a str, Freshness>)> {
        let is_running = self.frame.root == function || self.callers.contains(&function);
        let is_affordable = self.code.scopes[&function].size <= LARGEST_HELPER && self.fuel > FUEL - FUEL_FOR_HELPERS;
        if is_running || !is_affordable || self.callers.len() >= DEEPEST_HELPER {
            return None;
        }
        let caller = replace(&mut self.frame, Frame::new(self.code, function, parameters));
        self.callers.push(caller.root);
        let last = self.value(self.code.function(function).map_or(MISSING, |function| function.1));
        self.callers.pop();
        let Frame { results, leaks, .. } = replace(&mut self.frame, caller);
        Some((results.iter().fold(last, Value::join), leaks))
    }

    /// Notes the arguments of a call, as they are once all have been evaluated.
    fn record(&mut self, node: NodeId, values: &[Value<'a>]) -> Vec<Value<'a>> {
        let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
        values.iter().flat_map(|value| &value.holders).for_each(|name| *uses.entry(name).or_default() += 1);
        let now = |name: &&str| match self.frame.variables.get(name) {
            Some(held) if uses[name] == 1 => held.freshness,
            _ => Freshness::Shared,
        };
        let settle = |value: &Value<'a>| value.holders.iter().map(now).fold(value.clone(), Value::at_most);
        let values: Vec<Value> = values.iter().map(settle).collect();
        if self.callers.is_empty() && self.frame.variables.is_reached() {
            let known = self.passed.entry(node).or_insert_with(|| values.clone());
            *known = take(known).into_iter().zip(&values).map(|(known, value)| known.join(value)).collect();
        }
        values
    }

    fn assigned_in(&self, arguments: &[Argument<'a>]) -> Vec<&'a str> {
        let tree = &self.code.tree;
        let calls = arguments.iter().filter(|argument| tree.call(argument.value).is_some());
        calls.flat_map(|call| tree.walk(call.value)).filter_map(|node| Some(tree.assigned(node)?.0)).collect()
    }

    /// Arguments are evaluated in any order, in part, or not at all.
    fn promises(&mut self, arguments: &[Argument<'a>]) -> Vec<Value<'a>> {
        let assigned = self.assigned_in(arguments);
        let forget = |frame: &mut Frame<'a>| assigned.iter().for_each(|name| frame.variables.forget(name));
        forget(&mut self.frame);
        let promise = |argument: &Argument| {
            let (before, earlier) = (self.frame.variables.clone(), take(&mut self.frame.at_jumps));
            let value = self.value(argument.value);
            self.frame.variables.join(&before);
            self.frame.variables.join(&self.frame.at_jumps);
            self.frame.at_jumps.join(&earlier);
            forget(&mut self.frame);
            if value.types.is_empty() { Value::unknown() } else { value }
        };
        arguments.iter().map(promise).collect()
    }

    /// Arguments that may be evaluated later, or among other variables.
    fn displaced(&mut self, arguments: &[Argument<'a>]) -> Vec<Value<'a>> {
        let mut after = self.frame.variables.clone();
        self.frame.variables.forget_all();
        let wipes = self.frame.wipes;
        let values = self.promises(arguments);
        for name in self.assigned_in(arguments) {
            after.forget(name);
            self.frame.volatile.insert(name);
        }
        let names: Vec<&str> = arguments.iter().flat_map(|argument| self.code.tree.names(argument.value)).collect();
        if self.frame.wipes > wipes {
            after.forget_all();
        }
        self.frame.variables = after;
        self.frame.limit(&names, Freshness::Probable);
        values
    }

    fn assign(&mut self, node: NodeId, target: NodeId, source: NodeId) -> Value<'a> {
        let (tree, value) = (&self.code.tree, self.value(source));
        let Some((name, is_outer)) = tree.assigned(node) else { return Value::unknown() };
        let is_whole = tree.call(target).is_none() && !is_outer;
        let others: Vec<&str> = value.holders.iter().copied().filter(|holder| !is_whole || *holder != name).collect();
        self.frame.limit(&others, Freshness::Shared);
        if is_whole {
            self.frame.set(name, if others.is_empty() { value } else { value.at_most(Freshness::Shared) });
            return self.variable(name);
        }
        let (mut accessor, mut indices, mut inner) = (target, Vec::new(), target);
        while let Some(call) = tree.call(inner) {
            let is_plain = self.variable(name).is_plain;
            indices = if is_plain { self.promises(&call.arguments[1..]) } else { self.displaced(&call.arguments[1..]) };
            (accessor, inner) = (inner, call.arguments[0].value);
        }
        if !is_outer {
            let stored = if accessor == target { value.clone() } else { Value::unknown() };
            let is_base =
                |setter: &str| !self.code.globals.contains_key(setter) && !self.code.is_local(setter, self.frame.root);
            let new = match tree.operation(accessor).filter(|call| is_base(&format!("{}<-", call.0))) {
                Some((accessor, _)) => replaced(accessor, &self.variable(name), indices.first(), &stored),
                None => Value::unknown(),
            };
            self.frame.set(name, new);
        }
        value.at_most(Freshness::Shared)
    }

    /// Leaves the variables as they are when the test is true, and gives them as they are when it is false.
    fn test(&mut self, node: NodeId) -> Variables<'a> {
        let tree = &self.code.tree;
        let call = tree.call(node).filter(|_| self.depth < DEEPEST_EXPRESSION);
        let (callee, arguments) =
            call.map_or((Callee::Unknown, &[][..]), |call| (self.callee(call.callee), &call.arguments));
        self.depth += 1;
        let otherwise = match (callee, arguments) {
            (Callee::Base("("), [inner]) => self.test(inner.value),
            (Callee::Base("!"), [inner]) => {
                let otherwise = self.test(inner.value);
                replace(&mut self.frame.variables, otherwise)
            }
            (Callee::Base("&&"), [left, right]) => {
                let mut otherwise = self.test(left.value);
                otherwise.join(&self.test(right.value));
                otherwise
            }
            (Callee::Base("||"), [left, right]) => {
                let otherwise = self.test(left.value);
                let early = replace(&mut self.frame.variables, otherwise);
                let otherwise = self.test(right.value);
                self.frame.variables.join(&early);
                otherwise
            }
            _ => {
                self.value(node);
                let mut otherwise = self.frame.variables.clone();
                if let (Callee::Base(predicate), [subject]) = (callee, arguments)
                    && let (Some(types), Expression::Name(name)) = (tested_types(predicate), &tree[subject.value])
                {
                    self.narrow(name, types, &mut otherwise);
                }
                otherwise
            }
        };
        self.depth -= 1;
        otherwise
    }

    fn narrow(&mut self, name: &'a str, types: TypeSet, otherwise: &mut Variables<'a>) {
        let Some(value) = self.frame.variables.get(name).cloned() else { return };
        // `is.numeric()` is generic, and `is.integer()` is false for a factor.
        if value.is_plain || types != NUMBER {
            let is_null = types.has(NIL);
            let known = if is_null { Value::constant(NIL, None) } else { value.clone() };
            self.frame.variables.set(name, Value { types: value.types & types, ..known });
        }
        if value.is_plain || !types.has(INTEGER) {
            otherwise.set(name, Value { types: value.types - types, ..value });
        }
    }

    fn switch(&mut self, subject: NodeId, cases: &[Argument<'a>]) -> Value<'a> {
        let is_text = self.value(subject).types == TypeSet::of(&[STRING]);
        let has_default = is_text && cases.iter().any(|case| case.name.is_none() && !self.code.tree.is_dots(case));
        let before = self.frame.variables.clone();
        let (mut result, mut after) = if has_default {
            (Value::never(), Variables::default())
        } else {
            (Value::constant(NIL, None), before.clone())
        };
        for case in cases.iter().filter(|case| case.value != MISSING) {
            self.frame.variables = before.clone();
            result = result.join(&self.value(case.value));
            after.join(&self.frame.variables);
        }
        self.frame.variables = after;
        result
    }

    fn repeat(&mut self, variable: Option<&'a str>, test: NodeId, body: NodeId) -> Value<'a> {
        let outer_jumps = take(&mut self.frame.at_loop_jumps);
        loop {
            // Even a loop over nothing sets its variable.
            variable.into_iter().for_each(|name| self.frame.set(name, Value::unknown()));
            let start = self.frame.variables.clone();
            let mut after = self.test(test);
            self.value(body);
            self.frame.variables.join(&self.frame.at_loop_jumps);
            after.join(&self.frame.variables);
            self.frame.variables.join(&start);
            variable.into_iter().for_each(|name| self.frame.set(name, Value::unknown()));
            if self.frame.variables == start || self.fuel == 0 {
                self.frame.variables = after;
                self.frame.at_loop_jumps = outer_jumps;
                return Value::constant(NIL, None);
            }
        }
    }
}
