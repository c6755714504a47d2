//! The columns of `inferSignatures()`, `inferParameters()` and `explainType()`.

use extendr_api::Robj;
use rllvm_analysis::package::{Freshness, RValue};
use rllvm_analysis::report::{Alternative, Parameter, Signature};
use rllvm_analysis::types::TypeSet;
use rllvm_ir::{Error, Result};

use crate::boundary::to_r::{list_of, named_list, strings, strings_or_na};
use crate::exports::analysis::{Request, place_columns, step_columns};

fn signatures(request: Request) -> Result<Robj> {
    let rows: Vec<Signature> = request.entries.iter().map(|entry| request.analysis.results.signature(entry)).collect();
    let text = |cell: fn(&Signature) -> Option<&str>| strings(rows.iter().map(cell));
    let lengths: Vec<Option<f64>> = rows.iter().map(|row| row.length.map(|length| length as f64)).collect();
    let element_types = |row: &Signature| match &row.elements {
        Some(elements) => strings(elements.iter().map(|types| types.map(|types| types.names().join("|")))),
        None => strings([None::<&str>]),
    };
    let [file, line] = place_columns(rows.iter().map(|row| row.span.as_ref()));
    Ok(named_list([
        ("routine", text(|row| Some(&row.routine))),
        ("name", text(|row| Some(&row.name))),
        ("interface", text(|row| Some(row.interface.name()))),
        file,
        line,
        ("types", list_of(&rows, |row| strings_or_na(row.types.as_ref().ok().map(|types| types.names())))),
        ("reason", text(|row| row.types.as_ref().err().map(String::as_str))),
        ("length", lengths.into()),
        ("names", list_of(&rows, |row| strings_or_na(row.names.as_ref()))),
        ("class", list_of(&rows, |row| strings_or_na(row.class.as_ref()))),
        ("elements", list_of(&rows, element_types)),
        ("signature", text(|row| Some(&row.text))),
        ("alternatives", list_of(&rows, |row| list_of(&row.alternatives, alternative))),
    ]))
}

fn alternative(one: &Alternative) -> Robj {
    named_list([
        ("types", strings_or_na(one.types.map(TypeSet::names))),
        ("argument", strings([one.argument.as_ref()])),
        ("sameTypeAs", strings([one.same_type_as.as_ref()])),
        ("length", strings([one.length.as_ref()])),
        ("dim", one.dim.as_ref().map_or_else(Robj::default, |dim| strings(dim.iter().map(Option::as_ref)))),
        ("names", strings_or_na(one.names.as_ref())),
        ("class", strings_or_na(one.class.as_ref())),
        ("elements", one.elements.as_ref().map_or_else(Robj::default, |elements| list_of(elements, alternative))),
    ])
}

fn parameters(request: Request) -> Result<Robj> {
    let rows = request.analysis.results.parameters(&request.entries, &request.package);
    let types =
        |cell: fn(&Parameter) -> Option<TypeSet>| list_of(&rows, |row| strings_or_na(cell(row).map(TypeSet::names)));
    let positions: Vec<i32> = rows.iter().map(|row| row.position as i32).collect();
    let written: Vec<Option<bool>> = rows.iter().map(|row| row.written).collect();
    let lengths: Vec<Option<f64>> = rows.iter().map(|row| row.least_length.map(|length| length as f64)).collect();
    let calls = |row: &Parameter| {
        let places = place_columns(row.calls.iter().map(|call| Some(&call.0)));
        named_list(places.into_iter().chain(passed_columns(row.calls.iter().map(|call| call.1))))
    };
    let [passed, passed_length, fresh] = passed_columns(rows.iter().map(|row| row.passed));
    Ok(named_list([
        ("routine", strings(rows.iter().map(|row| Some(&row.routine)))),
        ("interface", strings(rows.iter().map(|row| Some(row.interface.name())))),
        ("position", positions.into()),
        ("name", strings(rows.iter().map(|row| row.name.as_ref()))),
        ("accepts", types(|row| row.accepts)),
        ("usedAs", types(|row| Some(row.used_as))),
        ("written", written.into()),
        ("minLength", lengths.into()),
        ("fields", list_of(&rows, |row| strings_or_na(Some(&row.fields)))),
        ("slots", list_of(&rows, |row| strings_or_na(Some(&row.slots)))),
        passed,
        passed_length,
        fresh,
        ("calls", list_of(&rows, calls)),
    ]))
}

fn passed_columns(values: impl Iterator<Item = RValue> + Clone) -> [(&'static str, Robj); 3] {
    let types = |value: RValue| strings_or_na(value.types.is_informative().then(|| value.types.names()));
    let lengths: Vec<Option<f64>> = values.clone().map(|value| value.length.map(|length| length as f64)).collect();
    let is_fresh = |value: RValue| value.freshness == Freshness::Fresh && value.types.overlaps(TypeSet::VECTOR);
    let fresh: Vec<bool> = values.clone().map(is_fresh).collect();
    [("passed", list_of(values, types)), ("passedLength", lengths.into()), ("fresh", fresh.into())]
}

fn explanation(request: Request) -> Result<Robj> {
    let entry = request.entries.first().ok_or_else(|| Error::argument("`fn` is not in a module."))?;
    let signature = request.analysis.results.signature(entry);
    Ok(named_list([
        ("signature", strings([Some(signature.text)])),
        ("reason", strings([signature.types.err()])),
        ("steps", step_columns(&request.analysis.results.explain(entry))),
    ]))
}

export! {
    mod signatures;
    signatures(request);
    parameters(request);
    explanation(request);
}
