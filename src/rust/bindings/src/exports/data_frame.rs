//! The columns of data frames about instructions.

use extendr_api::{GetSexp, Robj};
use extendr_ffi::{R_NaString, Rf_allocVector, SET_STRING_ELT, SEXPTYPE, STRING_ELT};
use rllvm_ir::core::instruction_table::{InstructionTable, Locations, TextColumn};
use rllvm_ir::{Result, Value};

use crate::boundary::from_r::Arg;
use crate::boundary::handle::Node;
use crate::boundary::to_r::{named_list, strings};
use crate::exports::module::blocks_in;

fn text_column<K>(column: TextColumn<K>) -> Robj {
    let levels = strings(column.levels.iter().map(Some));
    // SAFETY: both vectors are protected, and every index is within its vector.
    unsafe {
        let texts: Vec<_> = (0..column.levels.len()).map(|i| STRING_ELT(levels.get(), i as isize)).collect();
        let vector = Robj::from_sexp(Rf_allocVector(SEXPTYPE::STRSXP, column.codes.len() as isize));
        let target = vector.get();
        for (row, &code) in column.codes.iter().enumerate() {
            let text = usize::try_from(code).map_or(R_NaString, |code| texts[code]);
            SET_STRING_ELT(target, row as isize, text);
        }
        vector
    }
}

/// extendr would convert the elements one by one.
fn integer_column(values: Vec<i32>) -> Robj {
    // SAFETY: the new vector is protected, and has room for `values`.
    unsafe {
        let vector = Robj::from_sexp(Rf_allocVector(SEXPTYPE::INTSXP, values.len() as isize));
        if !values.is_empty() {
            extendr_ffi::INTEGER(vector.get()).copy_from(values.as_ptr(), values.len());
        }
        vector
    }
}

fn location_columns(locations: Locations) -> [(&'static str, Robj); 3] {
    [
        ("file", text_column(locations.file)),
        ("line", integer_column(locations.line)),
        ("column", integer_column(locations.column)),
    ]
}

fn instruction_table(x: Arg) -> Result<Robj> {
    let table = InstructionTable::of(&blocks_in(x)?);
    let columns = [
        ("routine", text_column(table.routine)),
        ("block", integer_column(table.block)),
        ("index", integer_column(table.index)),
        ("opcode", text_column(table.opcode)),
        ("type", text_column(table.result_type)),
        ("callee", text_column(table.callee)),
    ];
    Ok(named_list(columns.into_iter().chain(location_columns(table.location))))
}

fn location_table(nodes: Vec<Node>) -> Result<Robj> {
    let mut locations = Locations::default();
    for node in nodes {
        locations.push(node.cast().and_then(|value: Value| value.location()));
    }
    Ok(named_list(location_columns(locations)))
}

export! {
    mod data_frame;
    instruction_table(x);
    location_table(x);
}
