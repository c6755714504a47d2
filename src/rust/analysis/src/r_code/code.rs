//! What the names in a package's R code mean, and where they are used.

use super::syntax::{Argument, Expression, NodeId, ParsedFile, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

/// What R knows about the names around the code.
#[derive(Debug, Default, Hash)]
pub struct Namespace {
    /// The package and its libraries, which a `PACKAGE` argument may name.
    pub libraries: Vec<String>,
    /// With the registered S3 methods.
    pub exported: Vec<String>,
    pub imported: Vec<String>,
    pub base: Vec<String>,
    /// Some R file did not parse.
    pub is_partial: bool,
}

pub struct RCode<'a> {
    pub(super) tree: Tree<'a>,
    pub(super) namespace: &'a Namespace,
    /// Every call that is not disabled, in source order.
    pub(super) sites: Vec<Site>,
    pub(super) scopes: FxHashMap<NodeId, Scope<'a>>,
    /// The names that the package binds or imports, each with its function if that is all that it can mean.
    pub(super) globals: FxHashMap<&'a str, Option<NodeId>>,
    /// The base functions that `setMethod()` extends.
    pub(super) extended: FxHashSet<&'a str>,
    /// The functions that may be S3 methods, by the name of the generic.
    pub(super) methods: FxHashMap<&'a str, Vec<NodeId>>,
    /// The names that are used as values, and that no function around them binds.
    pub(super) values: FxHashMap<&'a str, usize>,
    pub(super) strings: FxHashMap<&'a str, usize>,
    /// The strings that are pasted to others.
    fragments: FxHashSet<&'a str>,
    base: FxHashSet<&'a str>,
}

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub node: NodeId,
    /// The function around it, or else its statement.
    pub root: NodeId,
    pub fate: Fate,
}

/// What becomes of a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    /// Or it is made invisible.
    Dropped,
    Returned,
    Used,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    pub outer: Option<NodeId>,
    pub bound: FxHashSet<&'a str>,
    /// It is a replacement function, such as `names<-`.
    pub is_replacement: bool,
    /// It can reach the variables of its caller.
    pub reaches_caller: bool,
    pub size: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Callee<'a> {
    Base(&'a str),
    Own(NodeId),
    Unknown,
}

impl<'a> RCode<'a> {
    pub fn new(files: &'a [ParsedFile], namespace: &'a Namespace) -> Self {
        let mut code = Self {
            tree: Tree::new(files),
            namespace,
            sites: Vec::new(),
            scopes: FxHashMap::default(),
            globals: namespace.imported.iter().map(|name| (name.as_str(), None)).collect(),
            extended: FxHashSet::default(),
            methods: FxHashMap::default(),
            values: FxHashMap::default(),
            strings: FxHashMap::default(),
            fragments: FxHashSet::default(),
            base: namespace.base.iter().map(String::as_str).collect(),
        };
        code.find_sites();
        for site in code.sites.clone() {
            code.note_bindings(site);
        }
        for site in code.sites.clone() {
            code.note_uses(site);
        }
        code.extended.iter().filter_map(|name| code.globals.get_mut(name).map(Option::take)).for_each(drop);
        for (name, function) in code.globals.iter().filter_map(|(name, function)| Some((*name, (*function)?))) {
            name.match_indices('.').for_each(|(end, _)| code.methods.entry(&name[..end]).or_default().push(function));
        }
        code
    }

    fn find_sites(&mut self) {
        let statements = self.tree.statements.iter().rev();
        let mut waiting: Vec<Site> = statements.map(|&node| Site { node, root: node, fate: Fate::Dropped }).collect();
        while let Some(site @ Site { node, root, .. }) = waiting.pop() {
            self.scopes.entry(root).and_modify(|scope| scope.size += 1);
            let (name, arguments) = self.tree.operation(node).unwrap_or(("", &[]));
            let fate = |child: NodeId| {
                let is = |argument: Option<&Argument>| argument.is_some_and(|argument| argument.value == child);
                match name {
                    "{" | "(" if is(arguments.last()) => site.fate,
                    "if" | "switch" if !is(arguments.first()) => site.fate,
                    "for" | "while" | "repeat" if is(arguments.last()) => Fate::Dropped,
                    "{" | "invisible" => Fate::Dropped,
                    "return" => Fate::Returned,
                    _ if matches!(self.tree[node], Expression::Function(_, body) if body == child) => Fate::Returned,
                    _ => Fate::Used,
                }
            };
            let mut inner = root;
            match &self.tree[node] {
                Expression::Function(parameters, _) => {
                    let outer = self.scopes.contains_key(&root).then_some(root);
                    let bound = parameters.iter().filter_map(|parameter| parameter.name).collect();
                    self.scopes.insert(node, Scope { outer, bound, ..Scope::default() });
                    inner = node;
                }
                Expression::Call(_) => self.sites.push(site),
                _ => {}
            }
            let child = |node| Site { node, root: inner, fate: fate(node) };
            waiting.extend(self.tree.children(node).rev().map(child));
        }
    }

    fn note_bindings(&mut self, Site { node, root, .. }: Site) {
        let Some((operator, arguments)) = self.tree.operation(node) else { return };
        let first_text = arguments.first().and_then(|first| self.tree.text(first.value));
        let (name, is_global) = match (operator, first_text) {
            ("assign" | "delayedAssign" | "makeActiveBinding" | "setGeneric", Some(name)) => (Some(name), true),
            ("setMethod", Some(name)) => return self.extended.extend([name]),
            ("parent.frame" | "sys.frame" | "sys.frames" | "eval.parent" | "caller_env" | "pos.to.env", _) => {
                return self.scopes.get_mut(&root).into_iter().for_each(|scope| scope.reaches_caller = true);
            }
            _ => self.tree.assigned(node).map_or((None, false), |(name, is_outer)| (Some(name), is_outer)),
        };
        let replaces = operator == "setReplaceMethod" || name.is_some_and(|name| name.contains("<-"));
        for argument in arguments.iter().filter(|_| replaces) {
            self.scopes.entry(argument.value).and_modify(|scope| scope.is_replacement = true);
        }
        let Some(name) = name else { return };
        if let Some(scope) = self.scopes.get_mut(&root).filter(|_| !is_global) {
            return scope.bound.extend([name]);
        }
        let is_definition = node == root && !is_global && self.tree.name(arguments[0].value).is_some();
        let function = arguments.get(1).map(|value| value.value).filter(|value| self.scopes.contains_key(value));
        self.globals.entry(name).and_modify(|known| *known = None).or_insert(function.filter(|_| is_definition));
    }

    fn note_uses(&mut self, Site { node, root, .. }: Site) {
        let Some(call) = self.tree.call(node) else { return };
        let operator = self.tree.operation(node).map_or("", |operation| operation.0);
        let is_target = |at: usize| at == 0 && matches!(operator, "<-" | "=" | "<<-");
        let mut used: Vec<NodeId> =
            (0..call.arguments.len()).filter(|at| !is_target(*at)).map(|at| call.arguments[at].value).collect();
        while let Some(value) = used.pop() {
            match &self.tree[value] {
                Expression::Name(name) if self.is_local(name, root) => {}
                Expression::Name(name) | Expression::Qualified(_, name) => *self.values.entry(name).or_default() += 1,
                Expression::Text(text) => {
                    *self.strings.entry(text).or_default() += 1;
                    let pieces = text.split("%s").filter(|_| matches!(operator, "paste" | "paste0" | "sprintf"));
                    self.fragments.extend(pieces.filter(|piece| piece.len() > 1));
                }
                Expression::Function(..) => used.extend(self.tree.children(value)),
                _ => {}
            }
        }
    }

    /// Whether the function `root`, or one around it, binds the name.
    pub(super) fn is_local(&self, name: &str, root: NodeId) -> bool {
        let mut scopes = std::iter::successors(self.scopes.get(&root), |scope| self.scopes.get(&scope.outer?));
        scopes.any(|scope| scope.bound.contains(name))
    }

    /// What a callee means where no local variable hides it.
    pub(super) fn global(&self, callee: NodeId) -> Callee<'a> {
        let own = |name| self.globals.get(name).map(|function| function.map_or(Callee::Unknown, Callee::Own));
        match self.tree[callee] {
            Expression::Qualified("base", name) => Callee::Base(name),
            Expression::Qualified(package, name) if self.is_own_library(package) => {
                own(name).unwrap_or(Callee::Unknown)
            }
            Expression::Name(name) | Expression::Text(name) => {
                own(name).unwrap_or(if self.base.contains(name) { Callee::Base(name) } else { Callee::Unknown })
            }
            _ => Callee::Unknown,
        }
    }

    pub(super) fn is_own_library(&self, name: &str) -> bool {
        self.namespace.libraries.iter().any(|own| own == name)
    }

    /// Whether a string that the code pastes to another starts or ends the name.
    pub(super) fn may_be_pasted(&self, name: &str) -> bool {
        let mut halves = name.char_indices().flat_map(|(at, _)| [&name[..at], &name[at..]]);
        halves.any(|half| self.fragments.contains(half))
    }

    pub(super) fn is_base(&self, name: &str) -> bool {
        self.base.contains(name)
    }

    /// The parameters and the body.
    pub(super) fn function(&self, node: NodeId) -> Option<(&[Argument<'a>], NodeId)> {
        if let Expression::Function(parameters, body) = &self.tree[node] { Some((parameters, *body)) } else { None }
    }

    /// The argument for each parameter of one of the package's functions.
    pub(super) fn match_call(&self, function: NodeId, arguments: &[Argument]) -> Option<Vec<Option<usize>>> {
        let names: Vec<&str> = self.function(function)?.0.iter().filter_map(|parameter| parameter.name).collect();
        self.tree.match_arguments(arguments, &names)
    }
}
