//! Finds the functions that convert between R objects and C++ types, and gives them rows of the API table.

use super::{classes, empty};
use crate::api::Api;
use crate::program::{Function, FunctionId, Program};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    ToR,
    FromR,
    /// The constructor of the object through which Rcpp's glue converts a parameter.
    Parameter,
}

/// The library, and its template.
const TEMPLATES: [(&str, &str, Direction); 8] = [
    ("Rcpp", "wrap", Direction::ToR),
    ("Rcpp", "as", Direction::FromR),
    ("Rcpp", "InputParameter", Direction::Parameter),
    ("Rcpp", "ConstInputParameter", Direction::Parameter),
    ("Rcpp", "ReferenceInputParameter", Direction::Parameter),
    ("Rcpp", "ConstReferenceInputParameter", Direction::Parameter),
    ("cpp11", "as_sexp", Direction::ToR),
    ("cpp11", "as_cpp", Direction::FromR),
];

pub(super) struct Conversion {
    library: &'static str,
    pub direction: Direction,
    pub class: String,
}

pub(super) type Conversions = BTreeMap<FunctionId, Conversion>;

pub(super) fn find(program: &Program) -> Conversions {
    let is_original = |function: &Function, conversion: &Conversion| {
        // A package may specialise a template to do something else, and the optimiser may reshape a local function.
        let is_in_headers = |file: &str| file.split('/').any(|folder| folder == conversion.library);
        function.external && function.is_defined() && program.file_of(function.location).is_none_or(is_in_headers)
    };
    let found = program.functions.iter().enumerate().filter_map(|(id, function)| {
        Some((id, conversion(function).filter(|conversion| is_original(function, conversion))?))
    });
    found.collect()
}

fn conversion(function: &Function) -> Option<Conversion> {
    let name = &function.source_name;
    if name == "Rcpp::wrap(char const*)" {
        return Some(Conversion { library: "Rcpp", direction: Direction::ToR, class: "char const*".to_owned() });
    }
    let scope = function.name.strip_prefix("_ZN")?;
    let (library, template, direction) = TEMPLATES.into_iter().find(|(library, template, _)| {
        scope.starts_with(&format!("{}{library}{}{template}I", library.len(), template.len()))
    })?;
    let class = classes::first_argument(name.split_once(&format!("{library}::{template}<"))?.1)?;
    let fits = match direction {
        Direction::ToR => function.parameters.len() == 1 && !name.contains("initializer_list"),
        Direction::FromR => name.ends_with(">(SEXPREC*)"),
        Direction::Parameter => name.ends_with("InputParameter(SEXPREC*)"),
    };
    fits.then_some(Conversion { library, direction, class })
}

/// Replaces the body of each conversion that the table knows by a row.
pub(super) fn describe(program: &mut Program, conversions: &Conversions, api: &mut Api) {
    let mut rows = Vec::new();
    for (id, conversion) in conversions {
        let Some(class) = classes::look_up(conversion.library, &conversion.class) else { continue };
        match (conversion.direction, class.result, class.argument) {
            (Direction::ToR, Some(result), _) => {
                rows.push((*id, format!("held {result}\tread")));
                let empty = empty::separate_calls(program, *id, &conversion.class);
                rows.extend(empty.map(|twin| (twin, format!("held {}\tread", result.replace("type=", "type=NULL|")))));
            }
            (Direction::FromR | Direction::Parameter, _, Some(argument)) => {
                // The place in which a C++ object is built comes first.
                let place = if program.functions[*id].parameters.len() == 2 { "write stored; " } else { "" };
                rows.push((*id, format!("-\t{place}sexp protected {argument}")));
            }
            _ => {}
        }
    }
    for (id, row) in rows {
        let function = &mut program.functions[id];
        if api.add_rows(&format!("{}\tcollects\t{row}", function.name)).is_ok() {
            function.blocks.clear();
        }
    }
}
