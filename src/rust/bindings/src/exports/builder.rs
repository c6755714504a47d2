//! Building and editing. A builder arrives as its place: a block, or the instruction to insert before. If it has a
//! location in the source, it arrives as a list of both.

#![allow(non_snake_case, reason = "errors name arguments as R does")]

use extendr_api::prelude::{Length, Rinternals};
use rllvm_ir::build::{Builder, Operand};
use rllvm_ir::core::types::{Basic, Type};
use rllvm_ir::core::value::{Block, Call, Constant, Function, GlobalVariable, Instruction, Phi, Switch, class};
use rllvm_ir::{Error, Module, Result, Value};

use crate::boundary::from_r::{Arg, FromR};
use crate::boundary::handle::Node;
use crate::exports::types::each_element;

impl<'a> FromR<'a> for Builder<'a> {
    fn from_r(arg: Arg<'a>) -> Result<Self> {
        if !arg.object.is_list() {
            return Builder::at(arg.get()?);
        }
        let parts: Vec<_> = arg.get::<Vec<Node>>()?.into_iter().filter_map(Node::cast::<class::Any>).collect();
        let [place, location] = parts[..] else { return Err(arg.mismatch("a BasicBlock or an Instruction")) };
        Builder::at(place).inspect(|builder| location.cast().into_iter().for_each(|at| builder.locate(at)))
    }
}

impl<'a> FromR<'a> for Operand<'a> {
    fn from_r(arg: Arg<'a>) -> Result<Self> {
        let object = arg.object;
        if object.is_null() {
            return Ok(Operand::Null);
        }
        if object.is_string() {
            return arg.get().map(Operand::Text);
        }
        if !(object.is_real() || object.is_integer() || object.is_logical()) {
            return arg.get().map(Operand::Value);
        }
        if object.len() != 1 || arg.is_coded() {
            return Err(arg.mismatch("a Value or a single number"));
        }
        Ok(match (object.as_real_slice(), object.as_integer_slice()) {
            (Some(&[number]), _) => Operand::Number(number, Type::basic(Basic::Double)),
            _ if object.is_logical() => Operand::Number(u8::from(arg.get::<bool>()?).into(), Type::integer(1)?),
            _ => {
                let number = object.as_integer().map_or(<f64 as extendr_api::CanBeNA>::na(), f64::from);
                Operand::Number(number, Type::integer(32)?)
            }
        })
    }
}

impl<'a> FromR<'a> for Vec<Operand<'a>> {
    fn from_r(arg: Arg<'a>) -> Result<Self> {
        each_element(arg, |element| {
            // SAFETY: the list keeps its elements, and so their modules, alive for `'a`.
            Ok(unsafe { std::mem::transmute::<Operand<'_>, Operand<'a>>(element.get()?) })
        })
    }
}

/// The name of a new value. `character()` and `NULL` give none.
pub struct Id(pub String);

impl FromR<'_> for Id {
    fn from_r(arg: Arg) -> Result<Self> {
        let none = arg.object.is_null() || (arg.object.is_string() && arg.object.len() == 0);
        if none { Ok(Id(String::new())) } else { arg.get().map(Id) }
    }
}

fn add_function(module: &Module, name: String, ty: Type, parameters: Vec<String>) -> Result<Function<'_>> {
    module.add_function(&name, ty, &parameters)
}

fn copy_function<'a>(fun: Function, module: &'a Module, id: Id, body: bool) -> Result<Function<'a>> {
    if body { fun.copy_to(module, &id.0) } else { fun.declare_in(module, &id.0) }
}

fn intrinsic(module: &Module, id: String, types: Vec<Type>) -> Result<Function<'_>> {
    module.intrinsic(&id, &types)
}

fn add_block(fun: Function, id: Id) -> Result<Block> {
    Ok(fun.add_block(&id.0))
}

fn add_global<'a>(
    module: &'a Module,
    id: Id,
    ty: Option<Type>,
    val: Option<Operand<'a>>,
    constant: bool,
    thread_local: bool,
) -> Result<GlobalVariable<'a>> {
    module.add_global(&id.0, ty, val.as_ref()).inspect(|global| global.set_storage(constant, thread_local))
}

fn add_string(place: Value, val: String, id: Id) -> Result<GlobalVariable> {
    place.module().add_string(&val, &id.0)
}

fn set_initializer<'a>(var: GlobalVariable<'a>, value: Operand<'a>) -> Result<()> {
    var.set_initializer(&value)
}

fn check_place(place: Value) -> Result<()> {
    Builder::at(place).map(drop)
}

fn build_binary<'a>(at: Builder<'a>, op: String, x: Operand<'a>, y: Operand<'a>, id: Id) -> Result<Value<'a>> {
    at.binary(&op, &x, &y, &id.0)
}

fn build_compare<'a>(at: Builder<'a>, op: i32, lhs: Operand<'a>, rhs: Operand<'a>, id: Id) -> Result<Value<'a>> {
    at.compare(op, &lhs, &rhs, &id.0)
}

fn build_unary<'a>(at: Builder<'a>, op: String, val: Operand<'a>, id: Id) -> Result<Value<'a>> {
    at.unary(&op, &val, &id.0)
}

fn build_cast<'a>(at: Builder<'a>, op: String, val: Operand<'a>, ty: Type, id: Id) -> Result<Value<'a>> {
    at.convert(&op, &val, ty, &id.0)
}

fn build_select<'a>(
    at: Builder<'a>,
    cond: Operand<'a>,
    yes: Operand<'a>,
    no: Operand<'a>,
    id: Id,
) -> Result<Value<'a>> {
    at.select(&cond, [&yes, &no], &id.0)
}

fn build_extract<'a>(at: Builder<'a>, vec: Operand<'a>, idx: Operand<'a>, id: Id) -> Result<Value<'a>> {
    at.element(&vec, &idx, None, &id.0)
}

fn build_insert<'a>(
    at: Builder<'a>,
    vec: Operand<'a>,
    new: Operand<'a>,
    idx: Operand<'a>,
    id: Id,
) -> Result<Value<'a>> {
    at.element(&vec, &idx, Some(&new), &id.0)
}

fn build_alloca<'a>(at: Builder<'a>, ty: Type, size: Option<Operand<'a>>, id: Id) -> Result<Value<'a>> {
    at.allocate(ty, size.as_ref(), &id.0)
}

fn build_load<'a>(at: Builder<'a>, val: Value<'a>, ty: Option<Type>, volatile: bool, id: Id) -> Result<Value<'a>> {
    at.load(&Operand::Value(val), ty, volatile, &id.0)
}

fn build_store<'a>(at: Builder<'a>, val: Operand<'a>, ptr: Value<'a>, volatile: bool) -> Result<Value<'a>> {
    at.store(&val, &Operand::Value(ptr), volatile)
}

fn build_address<'a>(
    at: Builder<'a>,
    val: Value<'a>,
    index: Vec<Operand<'a>>,
    ty: Option<Type>,
    id: Id,
) -> Result<Value<'a>> {
    at.address(&Operand::Value(val), &index, ty, &id.0)
}

fn constant_address<'a>(
    cons: Constant<'a>,
    index: Vec<Operand<'a>>,
    ty: Option<Type>,
    within: bool,
) -> Result<Value<'a>> {
    cons.address(&index, ty, within)
}

fn build_return<'a>(at: Builder<'a>, value: Option<Operand<'a>>) -> Result<Value<'a>> {
    at.ret(value.as_ref())
}

fn build_unreachable(at: Builder) -> Result<Value> {
    Ok(at.unreachable())
}

fn build_branch<'a>(at: Builder<'a>, block: Block<'a>) -> Result<Value<'a>> {
    at.branch(block)
}

fn build_branch_if<'a>(at: Builder<'a>, cond: Operand<'a>, yes: Block<'a>, no: Block<'a>) -> Result<Value<'a>> {
    at.branch_if(&cond, yes, no)
}

fn build_switch<'a>(at: Builder<'a>, val: Operand<'a>, dest: Block<'a>) -> Result<Value<'a>> {
    at.switch(&val, dest)
}

fn build_phi(at: Builder, ty: Type, id: Id) -> Result<Value> {
    at.phi(ty, &id.0)
}

fn build_call<'a>(at: Builder<'a>, fun: Value<'a>, args: Vec<Operand<'a>>, id: Id) -> Result<Value<'a>> {
    at.call(fun, &args, &id.0)
}

fn add_incoming<'a>(phi: Phi<'a>, val: Operand<'a>, block: Block<'a>) -> Result<()> {
    phi.add_incoming(&val, block)
}

fn add_cases<'a>(sw: Switch<'a>, values: Vec<Operand<'a>>, cases: Vec<Node<'a>>) -> Result<()> {
    let blocks: Option<Vec<_>> = cases.into_iter().map(Node::cast::<class::Block>).collect();
    sw.add_cases(&values, &blocks.ok_or_else(|| Error::argument("Each case must be a BasicBlock."))?)
}

fn set_callee<'a>(obj: Call<'a>, fun: Function<'a>) -> Result<()> {
    obj.set_callee(fun)
}

fn set_name(obj: Node, name: String) -> Result<()> {
    match obj {
        Node::Module(module) => module.set_name(&name),
        Node::Value(value) => value.set_name(&name)?,
    }
    Ok(())
}

fn erase(x: Value) -> Result<()> {
    x.erase()
}

fn detach(inst: Instruction) -> Result<()> {
    inst.detach()
}

fn move_before<'a>(inst: Instruction<'a>, to: Instruction<'a>) -> Result<()> {
    inst.move_to(to.any())
}

fn move_after<'a>(inst: Instruction<'a>, to: Instruction<'a>) -> Result<()> {
    inst.move_to(to.place_after()?)
}

fn move_to_end<'a>(inst: Instruction<'a>, block: Block<'a>) -> Result<()> {
    inst.move_to(block.any())
}

fn replace_all_uses<'a>(val: Value<'a>, other: Operand<'a>) -> Result<()> {
    val.replace_all_uses(&other)
}

fn replace_operand<'a>(user: Instruction<'a>, from: Operand<'a>, to: Operand<'a>) -> Result<bool> {
    user.replace_operand(&from, &to)
}

export! {
    mod builder;
    add_function(module, name, signature, parameters);
    copy_function(fun, module, id, body);
    intrinsic(module, id, types);
    add_block(fun, id);
    add_global(module, id, ty, val, constant, threadLocal);
    add_string(builder, val, id);
    set_initializer(var, value);
    check_place(block);
    build_binary(builder, op, x, y, id);
    build_compare(builder, op, lhs, rhs, id);
    build_unary(builder, op, val, id);
    build_cast(builder, op, val, ty, id);
    build_select(builder, cond, yes, no, id);
    build_extract(builder, vec, idx, id);
    build_insert(builder, vec, value, idx, id);
    build_alloca(builder, ty, size, id);
    build_load(builder, val, ty, isVolatile, id);
    build_store(builder, val, ptr, volatile);
    build_address(builder, val, index, ty, id);
    constant_address(cons, index, ty, inBounds);
    build_return(builder, value);
    build_unreachable(builder);
    build_branch(builder, block);
    build_branch_if(builder, cond, yes, no);
    build_switch(builder, val, dest);
    build_phi(builder, ty, id);
    build_call(builder, fun, args, id);
    add_incoming(phi, val, block);
    add_cases(sw, values, cases);
    set_callee(obj, fun);
    set_name(obj, name);
    erase(x);
    detach(inst);
    move_before(inst, to);
    move_after(inst, to);
    move_to_end(inst, block);
    replace_all_uses(val, other);
    replace_operand(user, from, to);
}
