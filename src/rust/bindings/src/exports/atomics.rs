//! Atomic accesses to memory.

use extendr_api::Robj;
use rllvm_ir::build::{Builder, Operand, ordering_name};
use rllvm_ir::core::types::Type;
use rllvm_ir::core::value::Instruction;
use rllvm_ir::{Result, Value};

use crate::boundary::from_r::{Arg, FromR};
use crate::boundary::to_r::{ToR, with_names};
use crate::exports::builder::Id;

/// The name of an ordering, which may be given as LLVM's number.
struct Ordering(String);

impl FromR<'_> for Ordering {
    fn from_r(arg: Arg) -> Result<Self> {
        let name = arg.get().ok().or_else(|| ordering_name(arg.get().ok()?).map(String::from));
        name.map(Self).ok_or_else(|| arg.wrong_number("an ordering, such as \"seq_cst\""))
    }
}

fn build_atomic_load<'a>(
    at: Builder<'a>,
    ptr: Value<'a>,
    ty: Option<Type>,
    order: Ordering,
    id: Id,
) -> Result<Value<'a>> {
    at.atomic_load(ptr, ty, &order.0, &id.0)
}

fn build_atomic_store<'a>(at: Builder<'a>, val: Operand<'a>, ptr: Value<'a>, order: Ordering) -> Result<Value<'a>> {
    at.atomic_store(&val, ptr, &order.0)
}

fn build_atomic_update<'a>(
    at: Builder<'a>,
    op: String,
    ptr: Value<'a>,
    val: Operand<'a>,
    order: Ordering,
    id: Id,
) -> Result<Value<'a>> {
    at.atomic_update(&op, ptr, &val, &order.0, &id.0)
}

#[allow(clippy::too_many_arguments, reason = "they are those of the R function")]
fn build_compare_exchange<'a>(
    at: Builder<'a>,
    ptr: Value<'a>,
    cmp: Operand<'a>,
    val: Operand<'a>,
    success: Ordering,
    failure: Option<Ordering>,
    weak: bool,
    id: Id,
) -> Result<Value<'a>> {
    at.compare_exchange(ptr, [&cmp, &val], (&success.0, failure.as_ref().map(|order| &*order.0)), weak, &id.0)
}

fn build_fence(at: Builder, order: Ordering) -> Result<Value> {
    at.fence(&order.0)
}

fn atomic_ordering(x: Instruction) -> Result<Robj> {
    let number = x.ordering()?;
    Ok(with_names(number.to_r()?, [ordering_name(number).unwrap_or_default()]))
}

fn set_atomic_ordering(x: Instruction, order: Ordering) -> Result<()> {
    x.set_ordering(&order.0)
}

fn is_single_thread(x: Instruction) -> Result<bool> {
    x.is_single_thread()
}

fn set_single_thread(x: Instruction, single: bool) -> Result<()> {
    x.set_single_thread(single)
}

export! {
    mod atomics;
    build_atomic_load(builder, ptr, ty, ordering, id);
    build_atomic_store(builder, val, ptr, ordering);
    build_atomic_update(builder, op, ptr, val, ordering, id);
    build_compare_exchange(builder, ptr, cmp, val, ordering, failureOrdering, weak, id);
    build_fence(builder, ordering);
    atomic_ordering(x);
    set_atomic_ordering(x, ordering);
    is_single_thread(x);
    set_single_thread(x, single);
}
