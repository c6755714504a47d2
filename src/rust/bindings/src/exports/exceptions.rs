//! Building calls that may unwind, and their landing pads.

use rllvm_ir::build::{Builder, Operand};
use rllvm_ir::core::value::{Block, Function, Instruction, Invoke};
use rllvm_ir::{Result, Value};

use crate::exports::builder::Id;

fn build_invoke<'a>(
    at: Builder<'a>,
    fun: Value<'a>,
    normal: Block<'a>,
    unwind: Block<'a>,
    args: Vec<Operand<'a>>,
    id: Id,
) -> Result<Value<'a>> {
    at.invoke(fun, &args, [normal, unwind], &id.0)
}

fn build_landing_pad<'a>(at: Builder<'a>, clauses: Vec<Operand<'a>>, cleanup: bool, id: Id) -> Result<Value<'a>> {
    at.landing_pad(&clauses, cleanup, &id.0)
}

fn build_resume<'a>(at: Builder<'a>, value: Value<'a>) -> Result<Value<'a>> {
    at.resume(&Operand::Value(value))
}

fn add_clause<'a>(pad: Instruction<'a>, clause: Operand<'a>) -> Result<()> {
    pad.add_clause(&clause)
}

fn set_invoke_destination<'a>(x: Invoke<'a>, dest: Block<'a>, unwinds: bool) -> Result<()> {
    x.set_destination(dest, unwinds)
}

fn personality(fun: Function) -> Result<Option<Value>> {
    Ok(fun.personality())
}

fn set_personality<'a>(fun: Function<'a>, personality: Function<'a>) -> Result<()> {
    fun.set_personality(personality)
}

export! {
    mod exceptions;
    build_invoke(builder, fun, normal, unwind, args, id);
    build_landing_pad(builder, clauses, cleanup, id);
    build_resume(builder, value);
    add_clause(pad, clause);
    set_invoke_destination(x, dest, unwinds);
    personality(fun);
    set_personality(fun, personality);
}
