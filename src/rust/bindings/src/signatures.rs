//! The columns of `inferSignatures()`.

use extendr_api::Robj;
use rllvm_analysis::report::{Alternative, Signature};
use rllvm_analysis::types::TypeSet;
use rllvm_ir::Result;

use crate::analysis::{Request, place_columns};
use crate::to_r::{list_of, named_list, strings, strings_or_na};

fn signatures(request: Request) -> Result<Robj> {
    let rows: Vec<Signature> = request.entries.iter().map(|entry| request.analysis.signature(entry)).collect();
    let text = |cell: fn(&Signature) -> Option<&str>| strings(rows.iter().map(cell));
    let lengths: Vec<Option<f64>> = rows.iter().map(|row| row.length.map(|length| length as f64)).collect();
    let element_types = |row: &Signature| match &row.elements {
        Some(elements) => strings(elements.iter().map(|types| types.map(|types| types.names().join("|")))),
        None => strings([None::<&str>]),
    };
    let [file, line] = place_columns(rows.iter().map(|row| row.line.as_ref()));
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

export! {
    mod signatures;
    signatures(request);
}
