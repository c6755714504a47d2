//! A routine that takes and returns R objects, written into the module so that it can be saved with it.

use std::fmt::Write;

use rllvm_ir::core::value::Function;
use rllvm_ir::jit::signature::{Kind, Number, Signature};
use rllvm_ir::jit::thunk::{call_text, type_text};
use rllvm_ir::{Error, Module, Result};

const DECLARATIONS: [(&str, &str); 10] = [
    ("Rf_asInteger", "declare i32 @Rf_asInteger(ptr)"),
    ("Rf_asReal", "declare double @Rf_asReal(ptr)"),
    ("Rf_asChar", "declare ptr @Rf_asChar(ptr)"),
    ("R_CHAR", "declare ptr @R_CHAR(ptr)"),
    ("REAL", "declare ptr @REAL(ptr)"),
    ("INTEGER", "declare ptr @INTEGER(ptr)"),
    ("Rf_ScalarLogical", "declare ptr @Rf_ScalarLogical(i32)"),
    ("Rf_ScalarInteger", "declare ptr @Rf_ScalarInteger(i32)"),
    ("Rf_ScalarReal", "declare ptr @Rf_ScalarReal(double)"),
    ("R_NilValue", "@R_NilValue = external global ptr"),
];

fn global_name(name: &str) -> String {
    format!("@\"{}\"", name.bytes().map(|byte| format!("\\{byte:02X}")).collect::<String>())
}

/// Instructions that turn the object `%x<i>` into `%v<i>`.
fn unbox(kind: Kind, i: usize) -> Option<String> {
    let (ty, object) = (type_text(kind), format!("(ptr %x{})", i + 1));
    let real = |cast: &str| format!("%r{i} = call double @Rf_asReal{object}\n%v{i} = {cast} double %r{i} to {ty}");
    Some(match kind {
        Kind::Number(Number::Integer { bits: 32, .. }) => format!("%v{i} = call i32 @Rf_asInteger{object}"),
        Kind::Number(Number::Integer { .. }) => real("fptosi"),
        Kind::Number(Number::Float) => real("fptrunc"),
        Kind::Number(Number::Double) => real("bitcast"),
        Kind::Numbers(Number::Double) => format!("%v{i} = call ptr @REAL{object}"),
        Kind::Numbers(Number::Integer { bits: 32, .. }) => format!("%v{i} = call ptr @INTEGER{object}"),
        Kind::String => format!("%c{i} = call ptr @Rf_asChar{object}\n%v{i} = call ptr @R_CHAR(ptr %c{i})"),
        Kind::Object(_) => format!("%v{i} = bitcast ptr %x{} to ptr", i + 1),
        _ => return None,
    })
}

/// Instructions that turn `%result` into the object `%value`.
fn rebox(kind: Kind) -> Option<String> {
    let ty = type_text(kind);
    let scalar = |cast: &str, wide: &str, maker: &str| {
        format!("%wide = {cast} {ty} %result to {wide}\n%value = call ptr @Rf_Scalar{maker}({wide} %wide)")
    };
    Some(match kind {
        Kind::Void => "%value = load ptr, ptr @R_NilValue".into(),
        Kind::Number(Number::Integer { bits: 1, .. }) => scalar("zext", "i32", "Logical"),
        Kind::Number(Number::Integer { signed: Some(false), .. }) => scalar("uitofp", "double", "Real"),
        Kind::Number(Number::Integer { bits: ..32, .. }) => scalar("sext", "i32", "Integer"),
        Kind::Number(Number::Integer { bits: 32, .. }) => scalar("bitcast", "i32", "Integer"),
        Kind::Number(Number::Integer { .. }) => scalar("sitofp", "double", "Real"),
        Kind::Number(Number::Float) => scalar("fpext", "double", "Real"),
        Kind::Number(Number::Double) => scalar("bitcast", "double", "Real"),
        Kind::Object(_) => "%value = bitcast ptr %result to ptr".into(),
        _ => return None,
    })
}

/// Adds to `module` a routine for `.Call` that calls `function`, which it declares if need be.
pub fn add_call_proxy<'m>(function: Function, name: &str, module: &'m Module) -> Result<Function<'m>> {
    let signature = Signature::of(function)?;
    if name.is_empty() || signature.name.is_empty() || module.symbol(name).is_some() {
        return Err(Error::argument(
            "The routine must have a name, and its proxy a name that the module does not use.",
        ));
    }
    let refuse = |what: &str| Error::argument(format!("A proxy cannot convert {what} of `{}`.", signature.name));
    let callee = global_name(&signature.name);
    let formals: Vec<_> = (1..=signature.parameters.len()).map(|i| format!("ptr %x{i}")).collect();
    let mut body = String::new();
    for (i, parameter) in signature.parameters.iter().enumerate() {
        _ = writeln!(body, "{}", unbox(parameter.kind, i).ok_or_else(|| refuse(&format!("`{}`", parameter.name)))?);
    }
    body += &call_text("call", &signature, &callee);
    body += &rebox(signature.result).ok_or_else(|| refuse("the result"))?;

    let mut text = format!("define ptr {}({}) {{\n{body}\nret ptr %value\n}}\n", global_name(name), formals.join(", "));
    for (symbol, declaration) in DECLARATIONS {
        if body.contains(&format!("@{symbol}")) && module.symbol(symbol).is_none() {
            _ = writeln!(text, "{declaration}");
        }
    }
    if module.symbol(&signature.name).is_none() {
        let types: Vec<_> = signature.parameters.iter().map(|parameter| type_text(parameter.kind)).collect();
        _ = writeln!(text, "declare {} {callee}({})", type_text(signature.result), types.join(", "));
    }
    module.add_text(&text, name)?;
    Ok(module.symbol(name).and_then(|proxy| proxy.cast()).expect("the proxy has just been defined"))
}
