//! Making debug information. A `DIBuilder` arrives as its module.

use extendr_api::Robj;
use rllvm_ir::build::Builder;
use rllvm_ir::build::debug_info::{DebugBuilder, ENCODINGS, LANGUAGES, Position};
use rllvm_ir::core::metadata::Metadata;
use rllvm_ir::core::types::Type;
use rllvm_ir::core::value::{Function, Instruction};
use rllvm_ir::{Result, Value};

use crate::boundary::from_r::{Arg, FromR};
use crate::exports::builder::Id;
use crate::exports::metadata::metadata_handle;
use crate::exports::types::each_element;

impl<'a> FromR<'a> for DebugBuilder<'a> {
    fn from_r(arg: Arg<'a>) -> Result<Self> {
        arg.get().map(DebugBuilder::new)
    }
}

/// A whole number that `T` can hold.
fn counted<T: TryFrom<u64>>(arg: Arg) -> Result<T> {
    let limit = (1u64 << (8 * size_of::<T>())) - 1;
    let number = arg.get::<u64>().ok().and_then(|number| number.try_into().ok());
    number.ok_or_else(|| arg.wrong_number(&format!("a whole number from 0 to {limit}")))
}

fn position(line: Arg, column: Arg) -> Result<Position> {
    Ok(Position { line: counted(line)?, column: counted(column)? })
}

/// DWARF's number for what `arg` names, with or without `prefix`, or gives by number.
fn dwarf_number(arg: Arg, prefix: &str, table: &[(&str, u32)]) -> Result<u32> {
    let (name, number) = (arg.get::<String>().unwrap_or_default(), arg.get::<u64>().ok());
    let found = table.iter().find(|row| row.0 == name.trim_start_matches(prefix) || number == Some(row.1.into()));
    let names = || table.iter().map(|row| format!("{:?}", row.0)).collect::<Vec<_>>().join(", ");
    found.map(|row| row.1).ok_or_else(|| arg.wrong_number(&format!("one of {}", names())))
}

fn nodes<'a>(list: Arg<'a>) -> Result<Vec<Option<Metadata<'a>>>> {
    each_element(list, |element| {
        // SAFETY: the list keeps its elements, and so their modules, alive for `'a`.
        Ok(unsafe { std::mem::transmute::<Option<Metadata<'_>>, Option<Metadata<'a>>>(element.get()?) })
    })
}

fn new_debug_unit(to: DebugBuilder, file: String, path: String, lang: Arg, producer: String) -> Result<Robj> {
    metadata_handle(to.unit([&file, &path], dwarf_number(lang, "DW_LANG_", &LANGUAGES)?, &producer))
}

fn new_debug_basic_type(to: DebugBuilder, name: String, size: Arg, encoding: Arg) -> Result<Robj> {
    metadata_handle(to.basic_type(&name, counted::<u32>(size)?.into(), dwarf_number(encoding, "DW_ATE_", &ENCODINGS)?))
}

fn new_debug_pointer_type(to: DebugBuilder, target: Option<Metadata>, name: Id) -> Result<Robj> {
    metadata_handle(to.pointer_type(target, &name.0)?)
}

fn new_debug_array_type(to: DebugBuilder, element: Metadata, count: u64) -> Result<Robj> {
    metadata_handle(to.array_type(element, count)?)
}

fn new_debug_struct_type(to: DebugBuilder, name: Id, ty: Type, fields: Arg, names: Vec<String>) -> Result<Robj> {
    let types: Option<Vec<_>> = nodes(fields)?.into_iter().collect();
    let types = types.filter(|types| types.len() == names.len());
    let types = types.ok_or_else(|| fields.mismatch("a named list of debug types"))?;
    metadata_handle(to.struct_type(&name.0, ty, &names.into_iter().zip(types).collect::<Vec<_>>())?)
}

fn new_debug_function_type(to: DebugBuilder, args: Arg) -> Result<Robj> {
    metadata_handle(to.function_type(&nodes(args)?)?)
}

fn new_debug_function(to: DebugBuilder, unit: Metadata, function: Function, ty: Metadata, line: Arg) -> Result<Robj> {
    metadata_handle(to.function(unit, function, ty, counted(line)?)?)
}

fn new_debug_block(to: DebugBuilder, scope: Metadata, line: Arg, column: Arg) -> Result<Robj> {
    metadata_handle(to.lexical_block(scope, position(line, column)?)?)
}

#[allow(clippy::too_many_arguments, reason = "they are those of the R function")]
fn new_debug_variable<'a>(
    to: DebugBuilder<'a>,
    at: Builder<'a>,
    scope: Metadata,
    var: Value<'a>,
    line: Arg,
    ty: Metadata,
    parameter: Arg,
    name: Id,
) -> Result<Robj> {
    let name = if name.0.is_empty() { var.name().trim_end_matches(".addr").into() } else { name.0 };
    metadata_handle(to.variable(&at, (scope, counted(line)?), (var, &name), ty, counted(parameter)?)?)
}

fn new_debug_location(place: Value, scope: Metadata, line: Arg, column: Arg) -> Result<Robj> {
    metadata_handle(DebugBuilder::new(place.module()).location(&Builder::at(place)?, scope, position(line, column)?)?)
}

fn set_debug_location(inst: Instruction, scope: Metadata, line: Arg, column: Arg) -> Result<()> {
    inst.set_location(scope, position(line, column)?)
}

export! {
    mod debug_builder;
    new_debug_unit(builder, filename, path, lang, producer);
    new_debug_basic_type(builder, name, size, dwarf_type);
    new_debug_pointer_type(builder, baseType, name);
    new_debug_array_type(builder, baseType, num);
    new_debug_struct_type(builder, name, ty, fields, names);
    new_debug_function_type(builder, args);
    new_debug_function(builder, cu, func, ty, line);
    new_debug_block(builder, scope, lineNo, colNo);
    new_debug_variable(builder, ir_builder, sp, var, lineNo, di_type, idx, name);
    new_debug_location(builder, func, lineNo, colNo);
    set_debug_location(builder, func, lineNo, colNo);
}
