//! Writes a reference of a package's routines in Markdown.

use super::Parameter;
use crate::access::{AccessPath, Aspect};
use crate::entries::{Callers, Entry, Extent, Polynomial, Quantity, callers};
use crate::package::Package;
use crate::results::Results;
use crate::summary::Size;
use crate::types::TypeSet;
use crate::wording::Wording;

const LEGEND: [&str; 3] = [
    "Each entry follows from the source, and `?` is what does not. A type after \"only\" is the only kind with which the",
    "routine can return; any other is how it reads the argument. A least length in terms of other arguments holds when",
    "the counts of its loops are positive, and the routine may need more.",
];

impl Results {
    pub fn reference(&self, entries: &[Entry], package: &Package) -> Vec<String> {
        let owner = package.libraries.first().map(|library| format!(" of {}", code(library)));
        let mut lines = vec![format!("# Native routines{}", owner.unwrap_or_default()), String::new()];
        match entries.is_empty() {
            true => lines.push("No routine was found.".to_owned()),
            false => lines.extend(LEGEND.map(str::to_owned)),
        }
        if !package.unread.is_empty() {
            let files: Vec<String> = package.unread.iter().map(|file| code(file)).collect();
            lines.extend([String::new(), format!("**Incomplete:** {} could not be read.", files.join(", "))]);
        }
        let callers = callers(entries, package);
        let mut sorted: Vec<&Entry> = entries.iter().collect();
        sorted.sort_by_cached_key(|entry| (entry.name.to_lowercase(), entry.name.clone()));
        for entry in sorted {
            let paragraphs = self.section(entry, &callers[&entry.function]).into_iter().filter(|one| !one.is_empty());
            lines.extend(paragraphs.flat_map(|paragraph| [String::new()].into_iter().chain(paragraph)));
        }
        lines
    }

    fn section(&self, entry: &Entry, callers: &Callers) -> [Vec<String>; 6] {
        let (signature, wording) = (self.signature(entry), Wording::new(&self.program, entry));
        let parameters: Vec<Parameter> = (1..=self.arity(entry)).map(|at| self.parameter(entry, at, callers)).collect();
        let place = signature.span.as_ref().map(|span| format!(" at {}", place(&span.file, span.line)));
        let origin = match wording.function.is_defined() {
            true => format!("defined as {}{}", code(&signature.routine), place.unwrap_or_default()),
            false => "defined outside the code that was read".to_owned(),
        };
        let returns = match (&signature.types, signature.text.split_once(") -> ")) {
            _ if !entry.interface.passes_objects() => "its arguments as a list, with what it has written".to_owned(),
            (Err(reason), _) => format!("`?`, because {}", escaped(reason)),
            (_, Some((_, result))) => code(result),
            (Ok(types), None) => code(&types.to_string()),
        };
        let extents = self.extents(entry);
        let rows = parameters.iter().map(|parameter| row(parameter, &extents, &wording));
        let head = ["| | Argument | Type | Written | Least length | Passed by R |", "|---|---|---|---|---|---|"];
        let table = match parameters.is_empty() {
            true if wording.pairlist.is_some() => vec!["Its arguments are not known.".to_owned()],
            true => vec!["It takes no arguments.".to_owned()],
            false => head.map(str::to_owned).into_iter().chain(rows).collect(),
        };
        [
            vec![format!("## {}", code(&entry.name))],
            vec![format!("A `{}` routine, {origin}.", entry.interface.name())],
            table,
            vec![format!("**Returns** {returns}.")],
            vec![
                match (callers.calls.is_empty(), callers.is_partial) {
                    (true, true) => "**Called** by no R code that names it directly.",
                    (true, false) => "**Called** by none of the R code that was read.",
                    (false, true) => "**Called** from these places, and perhaps in other ways:",
                    (false, false) => "**Called** from:",
                }
                .to_owned(),
            ],
            caller_list(callers),
        ]
    }
}

fn caller_list(callers: &Callers) -> Vec<String> {
    let calls = callers.calls.iter().map(|(_, call)| match &call.caller {
        Some(name) => format!("- {} at {}", code(&format!("{name}()")), place(&call.file, call.line)),
        None => format!("- {}", place(&call.file, call.line)),
    });
    let mut items: Vec<String> = calls.collect();
    items.dedup();
    items
}

fn row(parameter: &Parameter, extents: &[Extent], wording: &Wording) -> String {
    let named = |types: TypeSet| types.is_informative().then(|| types.names().join(", ")).filter(|_| !types.is_empty());
    let only = parameter.accepts.and_then(named).map(|types| format!("only {types}"));
    let own = || extents.iter().filter(|extent| extent.parameter + 1 == parameter.position).map(|one| &one.length);
    let constant = own().filter_map(Polynomial::as_constant).chain(parameter.least_length).max();
    let relative = own().filter(|length| length.as_constant().is_none());
    let mut lengths: Vec<String> = relative.map(|length| code(&wording.size(&size(length, extents)))).collect();
    lengths.sort();
    lengths.dedup();
    lengths.extend(constant.map(|length| length.to_string()));
    let passed = named(parameter.passed.types).map(|types| match parameter.passed.length {
        Some(length) => format!("{types} of length {length}"),
        None => types,
    });
    let cells = [
        Some(parameter.position.to_string()),
        parameter.name.as_deref().map(code),
        only.or_else(|| named(parameter.used_as)),
        parameter.written.map(|written| if written { "yes" } else { "no" }.to_owned()),
        Some(lengths.join(" and ")).filter(|text| !text.is_empty()),
        passed,
    ];
    // A bar ends a cell even inside code.
    format!("| {} |", cells.map(|cell| cell.map_or("?".to_owned(), |text| text.replace('|', "\\|"))).join(" | "))
}

fn size(length: &Polynomial, extents: &[Extent]) -> Size {
    let is_scalar = |at: usize| extents.iter().all(|one| one.parameter != at || one.length.as_constant() == Some(1));
    let factor = |quantity: &Quantity| {
        let (at, aspect) = match *quantity {
            Quantity::Item(at, 0) if is_scalar(at) => (at, Aspect::Number),
            Quantity::Item(at, index) => (at, Aspect::Item(index)),
            Quantity::Length(at) => (at, Aspect::Length),
            Quantity::Rows(at) => (at, Aspect::Rows),
            Quantity::Columns(at) => (at, Aspect::Columns),
            Quantity::Round(_) => return None,
        };
        Some(Size::Input(AccessPath::root(at), aspect))
    };
    let term = |(product, multiple): (&[Quantity], i64)| {
        Some((multiple, product.iter().filter_map(factor).reduce(|a, b| Size::Product(a.into(), b.into()))?))
    };
    let constant = length.terms().find(|term| term.0.is_empty()).map_or(0, |term| term.1);
    Size::Sum(length.terms().filter_map(term).collect(), constant)
}

fn place(file: &str, line: u32) -> String {
    code(&format!("{file}:{line}"))
}

/// A code span, in which no character means anything to Markdown or HTML.
fn code(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let fence = "`".repeat(text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0) + 1);
    let gap = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}

/// Prose that may quote the user's names.
fn escaped(text: &str) -> String {
    let spell = |letter: char| match letter {
        '<' => "&lt;".to_owned(),
        '&' => "&amp;".to_owned(),
        _ if "\\`*_[]~$@|".contains(letter) => format!("\\{letter}"),
        _ if letter.is_control() => " ".to_owned(),
        _ => letter.to_string(),
    };
    text.chars().map(spell).collect()
}
