//! Optimising, copying and linking modules.

use extendr_api::Robj;
use rllvm_ir::optimise::Remark;
use rllvm_ir::value::Function;
use rllvm_ir::{Error, Module, Result, link};

use crate::from_r::Arg;
use crate::handle::{Node, resolve};
use crate::to_r::{named_list, strings};

fn optimise(x: Arg, passes: Vec<String>, want_remarks: bool) -> Result<Robj> {
    let wanted = "a Module or a Function";
    let node = resolve(x, || wanted.into())?;
    let only: Option<Function> = match node {
        Node::Module(_) => None,
        Node::Value(value) => Some(value.cast().ok_or_else(|| x.mismatch(wanted))?),
    };
    let remarks = node.module().optimise(only, &passes.join(","), want_remarks)?;
    let text = |field: fn(&Remark) -> &str| strings(remarks.iter().map(|r| Some(field(r)).filter(|t| !t.is_empty())));
    let number = |field: fn(&Remark) -> u32| {
        Robj::from(remarks.iter().map(|r| Some(field(r) as i32).filter(|&n| n > 0)).collect::<Vec<_>>())
    };
    Ok(named_list([
        ("routine", text(|r| &r.routine)),
        ("pass", text(|r| &r.pass)),
        ("kind", text(|r| &r.kind)),
        ("name", text(|r| &r.name)),
        ("file", text(|r| &r.file)),
        ("line", number(|r| r.line)),
        ("column", number(|r| r.column)),
        ("message", text(|r| &r.message)),
    ]))
}

fn clone_module(module: &Module) -> Result<Module> {
    module.duplicate()
}

fn link_modules(nodes: Vec<Node>) -> Result<Module> {
    let modules = nodes.into_iter().map(|node| match node {
        Node::Module(module) => Ok(module),
        Node::Value(_) => Err(Error::argument("Only Modules can be linked. Use getModule() for a value's module.")),
    });
    link::link_modules(&modules.collect::<Result<Vec<_>>>()?)
}

export! {
    mod optimise;
    optimise(obj, passes, remarks);
    clone_module(x);
    link_modules(modules);
}
