//! The tables of `getScops()` and `virtualUses()`.

use extendr_api::Robj;
use rllvm_ir::Result;
use rllvm_ir::analyses::scops::Column;
use rllvm_ir::core::value::Function;

use crate::boundary::to_r::{named_list, strings};

fn polly_model(function: Function, is_virtual: bool) -> Result<Robj> {
    let vector = |column| match column {
        Column::Integer(values) => values.into(),
        Column::Text(values) => strings(values),
    };
    let tables = function.polly_model(is_virtual)?.into_iter().map(|table| {
        (table.name, named_list(table.columns.into_iter().map(|(heading, column)| (heading, vector(column)))))
    });
    Ok(named_list(tables))
}

export! {
    mod scops;
    polly_model(f, is_virtual);
}
