//! Modules, functions and blocks, and what they contain.

use extendr_api::Robj;
use rllvm_ir::core::value::{Block, Function, GlobalVariable, Instruction};
use rllvm_ir::{Error, Module, Result};

use crate::boundary::from_r::Arg;
use crate::boundary::handle::{Node, module_data, named_handles, set_module_data};
use crate::boundary::memory::take_native_bytes;
use crate::boundary::to_r::ToR;

/// The blocks of a module or function, or a block alone.
pub fn blocks_in(x: Arg<'_>) -> Result<Vec<Block<'_>>> {
    let wanted = "a Module, Function or BasicBlock";
    crate::boundary::handle::resolve(x, || wanted.into())?.blocks().ok_or_else(|| x.mismatch(wanted))
}

fn new_module(name: String) -> Result<Module> {
    Ok(Module::new(&name))
}

/// The memory of a new module, and of all that was counted since the last call.
fn new_native_bytes(module: &Module) -> Result<f64> {
    Ok((module.estimated_bytes() + take_native_bytes()) as f64)
}

fn verify_module(x: Node) -> Result<bool> {
    x.module().verify().map(|()| true)
}

fn module_functions(module: &Module) -> Result<Robj> {
    named_handles(module.functions())
}

fn defined_functions(module: &Module, drop_local: bool) -> Result<Robj> {
    named_handles(module.functions().filter(|f| !(f.is_declaration() || drop_local && f.is_local())))
}

fn module_globals(module: &Module, private: bool) -> Result<Robj> {
    named_handles(module.globals().filter(|global| private || !global.is_private()))
}

fn module_global(module: &Module, name: String, local: bool) -> Result<Option<GlobalVariable<'_>>> {
    Ok(module.symbol(&name).filter(|symbol| local || !symbol.is_local()).and_then(|s| s.cast()))
}

fn module_source(x: Node) -> Result<Robj> {
    Ok(module_data(x.module()))
}

fn set_module_source(x: Node, value: Arg) -> Result<()> {
    set_module_data(x.module(), value);
    Ok(())
}

fn function_parameters(function: Function, named: bool) -> Result<Robj> {
    if named {
        return named_handles(function.parameters());
    }
    function.parameters().collect::<Vec<_>>().to_r()
}

fn entry_block(function: Function) -> Result<Block> {
    function
        .blocks()
        .next()
        .ok_or_else(|| Error::argument(format!("`{}` is only declared, so it has no blocks.", function.name())))
}

fn blocks(x: Arg) -> Result<Robj> {
    named_handles(blocks_in(x)?)
}

fn instructions(x: Arg<'_>, debug: bool) -> Result<Vec<Instruction<'_>>> {
    let all = blocks_in(x)?.into_iter().flat_map(Block::instructions);
    Ok(all.filter(|instruction| debug || !instruction.is_debug_intrinsic()).collect())
}

fn instruction_count(x: Arg) -> Result<usize> {
    Ok(blocks_in(x)?.into_iter().flat_map(Block::instructions).count())
}

fn block_instructions(block: Block) -> Result<Vec<Instruction>> {
    Ok(block.instructions().collect())
}

fn first_non_phi(block: Block) -> Result<Option<Instruction>> {
    Ok(block.first_non_phi())
}

export! {
    mod module;
    new_module(id);
    new_native_bytes(module);
    verify_module(module);
    module_functions(module);
    defined_functions(module, dropInternal);
    module_globals(module, private);
    module_global(module, var, allowInternal);
    module_source(x);
    set_module_source(x, value);
    function_parameters(fun, addNames);
    entry_block(fun);
    blocks(x);
    instructions(x, debug);
    instruction_count(x);
    block_instructions(block);
    first_non_phi(block);
}
