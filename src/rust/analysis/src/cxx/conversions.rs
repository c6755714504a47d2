//! Finds the functions that convert between R objects and C++ types, and gives them rows of the API table.

use super::edit::new_call;
use super::{classes, empty, rows};
use crate::api::Api;
use crate::program::{Function, FunctionId, Operand, Program, Register, Terminator};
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
    class: String,
}

pub(super) type Conversions = BTreeMap<FunctionId, Conversion>;

pub(super) fn find(program: &Program) -> Conversions {
    let is_original = |function: &Function, conversion: &Conversion| {
        // A package may specialise a template to do something else, and the optimiser may reshape a local function.
        let is_in_headers = |file: &str| file.split('/').any(|folder| folder == conversion.library);
        let is_own = conversion.direction == Direction::Parameter
            || program.file_of(function.location).is_none_or(is_in_headers);
        function.external && function.is_defined() && is_own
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

/// Replaces the body of each conversion that the table knows by a row, or adds the row's promise to it.
pub(super) fn describe(program: &mut Program, conversions: &Conversions, api: &mut Api) {
    for (id, conversion) in conversions {
        let Some(class) = classes::look_up(conversion.library, &conversion.class) else { continue };
        match (conversion.direction, class.result, class.argument) {
            (Direction::ToR, Some(_), _) if class.is_followed => {
                let Some(types) = class.types() else { continue };
                if let Some(twin) = empty::separate_calls(program, *id, &conversion.class) {
                    promise(program, api, twin, &format!("NULL|{types}"));
                }
                promise(program, api, *id, types);
            }
            (Direction::ToR, Some(result), argument) => {
                let kept = if argument.is_none_or(|words| words.contains("stored")) { "stored" } else { "" };
                rows::replace(program, api, *id, &format!("collects\theld {result}\tread {kept}"));
            }
            (Direction::FromR, _, Some(argument)) if class.is_followed => {
                let demand = rows::stand_in(program, api, "as", &format!("-\t-\tsexp {argument}"));
                let function = &mut program.functions[*id];
                let object = Operand::Register(function.parameters.len() as Register - 1);
                let call = new_call(function, demand, &[object]);
                function.blocks[0].instructions.insert(0, call);
            }
            (Direction::FromR, _, Some(argument)) => {
                // The place in which a C++ object is built comes first.
                let place = if program.functions[*id].parameters.len() == 2 { "write stored; " } else { "" };
                rows::replace(program, api, *id, &format!("collects\t-\t{place}sexp protected {argument}"));
            }
            _ => {}
        }
    }
    for id in 0..program.functions.len() {
        if let Some(types) = stored_types(&program.functions[id]) {
            promise(program, api, id, types);
        }
    }
}

/// The types of the result, if this is the method that gives the R object of one of Rcpp's vectors.
fn stored_types(function: &Function) -> Option<&'static str> {
    let name = function.source_name.strip_prefix("Rcpp::PreserveStorage<")?;
    let gives_object = name.ends_with("::get__() const") || name.ends_with("::operator SEXPREC*() const");
    classes::look_up("Rcpp", &classes::first_argument(name)?).filter(|own| own.is_followed && gives_object)?.types()
}

/// Makes a function say that its result has one of these types.
fn promise(program: &mut Program, api: &mut Api, id: FunctionId, types: &str) {
    let promise = rows::stand_in(program, api, "wrap", &format!("model=promise:{types}\t-\tsexp"));
    let function = &mut program.functions[id];
    for block in 0..function.blocks.len() {
        if let Terminator::Return(Some(result)) = function.blocks[block].terminator {
            let call = new_call(function, promise, &[result]);
            function.blocks[block].instructions.push(call);
        }
    }
}
