//! What each routine returns.

use crate::access::{AccessPath, Aspect, Name};
use crate::domain::Key;
use crate::entries::Entry;
use crate::package::Interface;
use crate::results::Results;
use crate::source::Span;
use crate::summary::{Shape, Size};
use crate::types::{NIL, TypeSet};
use crate::wording::{Wording, described};
use std::fmt;

/// Longer lists print as `list[n]`.
const MOST_SHOWN: usize = 40;

#[derive(Debug)]
pub struct Signature {
    pub routine: String,
    pub name: String,
    pub interface: Interface,
    pub span: Option<Span>,
    /// The union over all returning paths, or why that is not known.
    pub types: Result<TypeSet, String>,
    pub length: Option<i64>,
    pub names: Option<Vec<Name>>,
    pub class: Option<Vec<Name>>,
    pub elements: Option<Vec<Option<TypeSet>>>,
    pub alternatives: Vec<Alternative>,
    pub text: String,
}

/// One thing that a routine may return. Sizes are R expressions in its arguments.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Alternative {
    pub types: Option<TypeSet>,
    /// The argument, or part of one, that it is.
    pub argument: Option<String>,
    pub same_type_as: Option<String>,
    pub length: Option<String>,
    pub dim: Option<Vec<Option<String>>>,
    pub names: Option<Vec<Name>>,
    pub class: Option<Vec<Name>>,
    pub elements: Option<Vec<Alternative>>,
}

/// The types, when they are worth stating.
pub(super) fn stated(types: TypeSet) -> Option<TypeSet> {
    let values = types & TypeSet::VALUE;
    types.is_informative().then_some(if values.is_empty() { types } else { values })
}

impl Results {
    pub fn signature(&self, entry: &Entry) -> Signature {
        let function = &self.program.functions[entry.function];
        let wording = Wording::new(&self.program, entry);
        let results = self.returned(entry);
        let shapes = results.as_deref().unwrap_or_default();
        let mut alternatives: Vec<Alternative> = Vec::new();
        for alternative in shapes.iter().map(|shape| Alternative::of(shape, &wording)) {
            let is_like = |known: &Alternative| known.is_like(&alternative);
            let place = alternatives.iter().position(is_like).unwrap_or(alternatives.len());
            let alike: Vec<_> = alternatives.extract_if(place.., |known| is_like(known)).collect();
            alternatives.insert(place, alike.iter().fold(alternative, |merged, known| merged.merge(known)));
        }
        // An argument speaks for itself in the signature, so the reason is for a `?` if there is one.
        let is_named = |shape: &&&Shape| type_source(shape).is_some() || shape.exact && !shape.inputs.is_empty();
        let unknown = shapes.iter().filter(|shape| stated(shape.types()).is_none()).min_by_key(is_named);
        let types = results.clone().and_then(|shapes| match unknown {
            Some(unknown) => Err(self.why_unknown(unknown, &wording)),
            None => Ok(shapes
                .iter()
                .filter_map(|shape| stated(shape.types()))
                .fold(TypeSet::NONE, |all, types| all | types)),
        });
        let result = match &results {
            _ if !entry.interface.passes_objects() => "void".to_owned(),
            Err(_) => "?".to_owned(),
            Ok(_) => union_text(&alternatives),
        };
        // A demangled name ends in its parameter types.
        let callable = function.source_name.rsplit_once('(').map_or(function.source_name.as_str(), |parts| parts.0);
        Signature {
            routine: function.source_name.clone(),
            name: entry.name.clone(),
            interface: entry.interface,
            span: self.span(function.location),
            types,
            length: agreed(shapes, Shape::constant_length),
            names: agreed(shapes, Shape::names),
            class: agreed(shapes, Shape::class),
            elements: elements(shapes),
            text: format!("{callable}({}) -> {result}", self.parameter_list(entry, shapes, &wording)),
            alternatives,
        }
    }

    /// What the routine may return, in source order, or why that is not known.
    pub(super) fn returned(&self, entry: &Entry) -> Result<Vec<&Shape>, String> {
        let summary = &self.summaries[entry.function];
        if !entry.interface.passes_objects() {
            return Err(format!("a {} routine gives its results through its arguments", entry.interface.name()));
        }
        if let Some(problem) = self.problem(entry.function) {
            return Err(problem);
        }
        let shapes = summary.exits.iter().map(|exit| exit.value.as_ref()?.shape());
        let mut shapes: Vec<&Shape> = shapes.collect::<Option<_>>().ok_or("it does not return an R object")?;
        // A path that returns an uninitialised variable has no defined result.
        shapes.retain(|shape| !shape.types().is_empty());
        shapes.sort_by_key(|shape| shape.origins.iter().next());
        Ok(shapes)
    }

    fn why_unknown(&self, shape: &Shape, wording: &Wording) -> String {
        if let Some(path) = type_source(shape).or(shape.inputs.first()) {
            let relation = if shape.exact || type_source(shape).is_none() { "may be" } else { "has the type of" };
            return format!("the result {relation} {}, whose type the code does not fix", wording.input(path));
        }
        let mut places: Vec<String> = Vec::new();
        for origin in shape.origins.iter().take(3) {
            let place = self.span(origin.location).map_or(String::new(), |at| format!(" at {}:{}", at.file, at.line));
            places.push(format!("{}{place}", described(&self.program, origin.kind)));
        }
        format!("the result comes from {}", places.join(", or "))
    }

    /// Parameters on which the result's type depends are shown with their types.
    fn parameter_list(&self, entry: &Entry, shapes: &[&Shape], wording: &Wording) -> String {
        let function = wording.function;
        if !function.is_defined() || wording.pairlist.is_some() {
            return "...".to_owned();
        }
        let show = |position: usize| {
            let path = AccessPath::root(position);
            let accepts = self.summaries[entry.function].usage.get(&path).and_then(|usage| stated(usage.accepts?));
            let shapes_result = shapes
                .iter()
                .any(|shape| type_source(shape) == Some(&path) || shape.exact && shape.inputs == [path.clone()]);
            match accepts.filter(|_| shapes_result) {
                Some(types) => format!("{}: {types}", wording.parameter(position)),
                None => wording.parameter(position),
            }
        };
        (0..function.parameters.len()).map(show).collect::<Vec<_>>().join(", ")
    }
}

pub(super) fn type_source(shape: &Shape) -> Option<&AccessPath> {
    if let Some(Size::Input(path, Aspect::Type)) = &shape.kind { Some(path) } else { None }
}

/// What `ask` says, if it says the same of every shape.
fn agreed<T: PartialEq>(shapes: &[&Shape], ask: impl Fn(&Shape) -> Option<T>) -> Option<T> {
    let first = ask(shapes.first()?)?;
    shapes[1..].iter().all(|shape| ask(shape).as_ref() == Some(&first)).then_some(first)
}

fn elements(shapes: &[&Shape]) -> Option<Vec<Option<TypeSet>>> {
    let mut all = vec![TypeSet::NONE; agreed(shapes, |shape| Some(shape.element_types()?.len()))?];
    for types in shapes.iter().filter_map(|shape| shape.element_types()) {
        all.iter_mut().zip(types).for_each(|(all, types)| *all |= types);
    }
    Some(all.into_iter().map(|types| stated(types).filter(|types| !types.is_empty())).collect())
}

fn union_text(alternatives: &[Alternative]) -> String {
    let mut texts: Vec<String> = Vec::new();
    for text in alternatives.iter().map(Alternative::to_string) {
        if !texts.contains(&text) {
            texts.push(text);
        }
    }
    if texts.is_empty() { "never returns".to_owned() } else { texts.join(" | ") }
}

impl Alternative {
    pub(super) fn of(shape: &Shape, wording: &Wording) -> Self {
        let elements = shape.element_types().map(|all| {
            let element = |(index, types): (i64, TypeSet)| match shape
                .slot(&Key::Element(index.into()))
                .and_then(|part| part.shape())
            {
                Some(element) => Self::of(element, wording),
                None => Self { types: stated(types), ..Self::default() },
            };
            (0..).zip(all).map(element).collect()
        });
        let size = |size: &Size| wording.size(size);
        let has_length = shape.types().within(TypeSet::VECTOR) || type_source(shape).is_some();
        Self {
            types: stated(shape.types()),
            argument: shape.inputs.first().filter(|_| shape.exact).map(|path| wording.input(path)),
            same_type_as: type_source(shape).map(|path| wording.input(path)),
            length: shape.length.as_ref().filter(|_| has_length).map(size),
            dim: shape.dim().map(|dim| dim.into_iter().map(|extent| extent.map(size)).collect()),
            names: shape.names(),
            class: shape.class(),
            elements,
        }
    }

    /// Whether showing both would say little more than showing them merged.
    fn is_like(&self, other: &Self) -> bool {
        let is_vague = |one: &Self| one.length.is_none() && one.dim.is_none() && one.argument.is_none();
        let same_fields = self.elements.is_some() && self.length == other.length && self.names == other.names;
        self == other
            || self.types == other.types
                && self.class == other.class
                && (same_fields || is_vague(self) || is_vague(other))
    }

    fn merge(self, other: &Self) -> Self {
        fn common<T: PartialEq>(own: Option<T>, other: &Option<T>) -> Option<T> {
            own.filter(|own| other.as_ref() == Some(own))
        }
        let elements = self.elements.zip(other.elements.as_ref()).filter(|(own, other)| own.len() == other.len());
        let dim = self.dim.zip(other.dim.as_ref()).filter(|(own, other)| own.len() == other.len());
        Self {
            types: self.types.zip(other.types).map(|(own, other)| own | other),
            argument: common(self.argument, &other.argument),
            same_type_as: common(self.same_type_as, &other.same_type_as),
            length: common(self.length, &other.length),
            dim: dim.map(|(own, other)| own.into_iter().zip(other).map(|(own, other)| common(own, other)).collect()),
            names: common(self.names, &other.names),
            class: common(self.class, &other.class),
            elements: elements
                .map(|(own, other)| own.into_iter().zip(other).map(|(own, other)| own.merge(other)).collect()),
        }
    }
}

impl fmt::Display for Alternative {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(class) = self.class.as_ref().filter(|class| !class.is_empty()) {
            write!(out, "<{}> ", class.join(", "))?;
        }
        let names = self.names.as_deref().unwrap_or_default();
        let label = |index: usize| {
            names.get(index).filter(|name| !name.is_empty()).map_or(String::new(), |name| format!("{name} = "))
        };
        let extents = match (&self.dim, &self.length) {
            (Some(dim), _) => format!(
                "[{}]",
                dim.iter().map(|extent| extent.as_deref().unwrap_or("?")).collect::<Vec<_>>().join(", ")
            ),
            (_, Some(length)) => format!("[{length}]"),
            _ => String::new(),
        };
        let elements = self.elements.as_ref().filter(|elements| elements.len() <= MOST_SHOWN && self.dim.is_none());
        match (&self.argument, self.types, elements, &self.same_type_as) {
            (_, Some(types), ..) if types == TypeSet::of(&[NIL]) => out.write_str("NULL"),
            (Some(argument), ..) => out.write_str(argument),
            (_, Some(types), Some(elements), _) if types.count() == 1 => {
                let parts: Vec<String> =
                    elements.iter().enumerate().map(|(index, element)| format!("{}{element}", label(index))).collect();
                write!(out, "{types}({})", parts.join(", "))
            }
            (.., Some(argument)) => write!(out, "typeof({argument}){extents}"),
            (_, Some(types), ..) if types.count() > 1 && !extents.is_empty() => write!(out, "({types}){extents}"),
            (_, Some(types), ..) => write!(out, "{types}{extents}"),
            _ => out.write_str("?"),
        }
    }
}
