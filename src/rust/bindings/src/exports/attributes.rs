//! Attributes, linkage, alignment, calling conventions and flags.

use rllvm_ir::core::attributes;
use rllvm_ir::core::value::{Argument, Call, Function, GlobalValue, Instruction};
use rllvm_ir::{Result, Value};

fn attribute_names() -> Result<Vec<String>> {
    Ok(attributes::attribute_names().into_iter().map(String::from).collect())
}

fn only_reads_memory(x: Value) -> Result<bool> {
    attributes::only_reads_memory(x)
}

fn parameter_has_attribute(arg: Argument, name: String) -> Result<bool> {
    arg.has_attribute(&name)
}

fn arguments_with_attribute(x: Call, name: String) -> Result<Vec<bool>> {
    x.arguments_with_attribute(&name)
}

fn has_function_attribute(x: Value, name: String) -> Result<bool> {
    attributes::has_function_attribute(x, &name)
}

fn function_attributes(func: Function) -> Result<Vec<String>> {
    Ok(func.attributes().into_iter().map(String::from).collect())
}

fn add_function_attributes(func: Function, names: Vec<String>) -> Result<()> {
    func.add_attributes(&names)
}

fn add_parameter_attributes(arg: Argument, values: Vec<String>, force: bool) -> Result<()> {
    arg.add_attributes(&values, force)
}

fn remove_parameter_attribute(x: Argument, name: String) -> Result<()> {
    x.remove_attribute(&name)
}

fn set_argument_by_value(call: Call, index: u64, value: bool) -> Result<()> {
    call.set_by_value(index, value)
}

fn argument_alignment(x: Call, idx: u64) -> Result<usize> {
    Ok(x.argument_alignment(idx)? as usize)
}

fn unnamed_address(x: GlobalValue) -> Result<usize> {
    Ok(x.unnamed_address())
}

fn set_unnamed_address(x: GlobalValue, val: i32) -> Result<()> {
    x.set_unnamed_address(val)
}

fn linkage(obj: GlobalValue) -> Result<usize> {
    Ok(obj.linkage())
}

fn set_linkage(obj: GlobalValue, val: i32) -> Result<()> {
    obj.set_linkage(val)
}

fn alignment(x: Value) -> Result<usize> {
    Ok(x.alignment()? as usize)
}

fn set_alignment(var: Value, align: u64) -> Result<()> {
    var.set_alignment(align)
}

fn calling_convention(fun: Value) -> Result<usize> {
    fun.calling_convention()
}

fn set_calling_convention(fun: Value, conv: i32) -> Result<()> {
    fun.set_calling_convention(conv)
}

fn has_flag(x: Instruction, keyword: String) -> Result<bool> {
    x.has_flag(&keyword)
}

fn set_flag(x: Instruction, keyword: String, val: bool) -> Result<()> {
    x.set_flag(&keyword, val)
}

export! {
    mod attributes;
    attribute_names();
    only_reads_memory(x);
    parameter_has_attribute(arg, name);
    arguments_with_attribute(x, name);
    has_function_attribute(x, name);
    function_attributes(func);
    add_function_attributes(func, names);
    add_parameter_attributes(arg, values, force);
    remove_parameter_attribute(x, name);
    set_argument_by_value(call, index, value);
    argument_alignment(x, idx);
    unnamed_address(x);
    set_unnamed_address(x, val);
    linkage(obj);
    set_linkage(obj, val);
    alignment(x);
    set_alignment(var, align);
    calling_convention(fun);
    set_calling_convention(fun, conv);
    has_flag(x, keyword);
    set_flag(x, keyword, val);
}
