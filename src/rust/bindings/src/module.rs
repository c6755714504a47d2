//! Modules and what they contain.

use extendr_api::Robj;
use rllvm_ir::{Module, Result};

use crate::from_r::Arg;
use crate::handle::{Node, module_data, named_handles, set_module_data};

fn module_functions(module: &Module) -> Result<Robj> {
    named_handles(module.functions())
}

fn module_source(x: Node) -> Result<Robj> {
    Ok(module_data(x.module()))
}

fn set_module_source(x: Node, value: Arg) -> Result<()> {
    set_module_data(x.module(), value);
    Ok(())
}

export! {
    mod module;
    module_functions(module);
    module_source(x);
    set_module_source(x, value);
}
