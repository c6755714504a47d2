//! Building with structs, arrays and vectors.

use rllvm_ir::build::{Builder, Operand};
use rllvm_ir::core::types::Type;
use rllvm_ir::{Module, Result, Value};

use crate::exports::builder::Id;

fn build_extract_value<'a>(at: Builder<'a>, vec: Value<'a>, indices: Vec<Operand>, id: Id) -> Result<Value<'a>> {
    at.extract_value(&Operand::Value(vec), &indices, &id.0)
}

fn build_insert_value<'a>(
    at: Builder<'a>,
    vec: Value<'a>,
    value: Operand<'a>,
    indices: Vec<Operand>,
    id: Id,
) -> Result<Value<'a>> {
    at.insert_value(&Operand::Value(vec), &value, &indices, &id.0)
}

fn build_start_value<'a>(
    at: Builder<'a>,
    ty: Type,
    value: Operand<'a>,
    indices: Vec<Operand>,
    id: Id,
) -> Result<Value<'a>> {
    at.start_value(ty, &value, &indices, &id.0)
}

fn build_shuffle<'a>(
    at: Builder<'a>,
    x: Value<'a>,
    y: Option<Operand<'a>>,
    mask: Vec<Operand>,
    id: Id,
) -> Result<Value<'a>> {
    at.shuffle(&Operand::Value(x), y.as_ref(), &mask, &id.0)
}

fn build_splat<'a>(at: Builder<'a>, count: u64, val: Operand<'a>, id: Id) -> Result<Value<'a>> {
    at.splat(count, &val, &id.0)
}

fn aggregate_constant<'a>(module: &'a Module, ty: Type, values: Vec<Operand<'a>>) -> Result<Value<'a>> {
    module.aggregate(ty, &values)
}

export! {
    mod aggregates;
    build_extract_value(builder, vec, indices, id);
    build_insert_value(builder, vec, value, indices, id);
    build_start_value(builder, vec, value, indices, id);
    build_shuffle(builder, x, y, mask, id);
    build_splat(builder, num, val, id);
    aggregate_constant(module, ty, values);
}
