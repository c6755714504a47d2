//! Copying and linking modules.

use rllvm_ir::codegen::link;
use rllvm_ir::{Error, Module, Result};

use crate::boundary::handle::Node;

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
    mod link;
    clone_module(x);
    link_modules(modules);
}
