//! The type of a new object of each class that `setClass()` defines.

use super::code::RCode;
use super::syntax::{Argument, Expression, NodeId};
use crate::graph::components;
use crate::package::Classes;
use crate::types::{DOUBLE, INTEGER, S4, TypeSet};
use rustc_hash::FxHashMap;

const PARAMETERS: [&str; 12] = [
    "Class",
    "representation",
    "prototype",
    "contains",
    "slots",
    "validity",
    "access",
    "where",
    "version",
    "sealed",
    "package",
    "S3methods",
];
const PLAIN: TypeSet = TypeSet::of(&[S4]);

#[derive(Default)]
struct Definition<'a> {
    parents: Vec<&'a str>,
    /// Its prototype may be an object of any type.
    has_data: bool,
}

impl<'a> RCode<'a> {
    pub fn classes(&self) -> Classes {
        let mut definitions: Vec<(&str, Option<Definition>)> = Vec::new();
        for site in self.sites.iter().filter(|_| !self.namespace.is_partial) {
            let Some((definer, arguments @ [first, ..])) = self.tree.operation(site.node) else { continue };
            if ["setClass", "setClassUnion", "setRefClass"].contains(&definer) {
                let name = arguments.iter().find(|argument| argument.name == Some("Class")).unwrap_or(first);
                let is_plain = definer == "setClass" && !self.globals.get(definer).is_some_and(Option::is_some);
                let definition = self.definition(arguments).filter(|_| is_plain);
                definitions.extend(self.tree.text(name.value).map(|name| (name, definition)));
            }
        }
        let mut positions: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        definitions.iter().enumerate().for_each(|(at, class)| positions.entry(class.0).or_default().push(at));
        let parents = |at: usize| definitions[at].1.iter().flat_map(|definition| &definition.parents);
        let edges = (0..definitions.len()).flat_map(|at| {
            parents(at).filter_map(|name| positions.get(name)).flatten().map(move |parent| (at, *parent))
        });
        let mut classes = Classes::new();
        for at in components(definitions.len(), edges).into_iter().flatten() {
            let (name, definition) = &definitions[at];
            let types = definition.as_ref().map_or(TypeSet::OBJECT, |definition| definition.types(&classes));
            *classes.entry((*name).to_owned()).or_default() |= types;
        }
        classes
    }

    fn definition(&self, arguments: &[Argument<'a>]) -> Option<Definition<'a>> {
        let matched = self.tree.match_arguments(arguments, &PARAMETERS)?;
        let items =
            |parameter: usize| matched[parameter].map_or(Some(Vec::new()), |at| self.items(arguments[at].value));
        let is_data = |item: &Argument| matches!(item.name, Some(".Data" | ".xData")) || self.tree.is_dots(item);
        let (representation, contains, slots) = (items(1)?, items(3)?, items(4)?);
        let parents = representation.iter().filter(|item| item.name.is_none()).chain(&contains);
        let definition = Definition {
            parents: parents.map(|parent| self.tree.text(parent.value)).collect::<Option<_>>()?,
            has_data: items(2).is_none_or(|items| items.iter().any(|item| item.name.is_none() || is_data(item))),
        };
        (!representation.iter().chain(&slots).any(is_data)).then_some(definition)
    }

    /// The elements of a vector or list that is written out.
    fn items(&self, node: NodeId) -> Option<Vec<Argument<'a>>> {
        match self.tree.operation(node) {
            Some(("c" | "list" | "representation" | "prototype", items)) => Some(items.to_vec()),
            Some(("character", [])) => Some(Vec::new()),
            _ => matches!(self.tree[node], Expression::Text(_)).then(|| vec![Argument { name: None, value: node }]),
        }
    }
}

impl Definition<'_> {
    fn types(&self, known: &Classes) -> TypeSet {
        let of_parent = |name: &&str| match *name {
            "VIRTUAL" => PLAIN,
            "numeric" => TypeSet::of(&[DOUBLE]),
            "matrix" | "array" => TypeSet::VECTOR,
            "logical" | "integer" | "complex" | "character" | "raw" | "list" | "expression" => {
                TypeSet::named(name).unwrap_or(TypeSet::OBJECT)
            }
            _ => known.get(*name).copied().unwrap_or(TypeSet::OBJECT),
        };
        let with_data = self.parents.iter().map(of_parent).filter(|types| *types != PLAIN).reduce(|a, b| a | b);
        match with_data {
            None if self.has_data => TypeSet::OBJECT,
            None => PLAIN,
            // A prototype may be of a class that only extends the one declared, as "integer" extends "numeric".
            Some(types) if self.has_data && types.overlaps(TypeSet::of(&[INTEGER, DOUBLE])) => {
                types | TypeSet::of(&[INTEGER, DOUBLE])
            }
            Some(types) => types,
        }
    }
}
