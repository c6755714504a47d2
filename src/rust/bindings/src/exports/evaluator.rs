//! Evaluating a call.

use extendr_api::prelude::{Conversions, Length, Rinternals, Robj, Rtype, Types};
use rllvm_ir::analyses::evaluator::Effects;
use rllvm_ir::core::constants::{Literal, read_operand};
use rllvm_ir::core::value::{Argument, Constant, Function};
use rllvm_ir::{Error, Result};

use crate::boundary::from_r::Arg;
use crate::boundary::matching::{Misnamed, match_arguments};
use crate::boundary::to_r::{ToR, named_list};
use crate::exports::constants::with_number;

fn argument<'m>(parameter: Argument<'m>, arg: Arg) -> Result<Constant<'m>> {
    let (ty, module) = (parameter.stored_type(), parameter.module());
    let constant = if matches!(arg.object.rtype(), Rtype::S4) {
        Literal::Copy(arg.get()?).realise(module)
    } else if ty.is_pointer() && arg.object.is_null() {
        Literal::Zero(ty).realise(module)
    } else if ty.is_pointer() {
        return Err(arg.mismatch("NULL or a Constant, such as a global of the module"));
    } else if let Some(flag) = arg.object.as_bool() {
        Literal::Number(f64::from(flag), ty).realise(module)
    } else {
        with_number(arg, ty, |literal| literal.realise(module))
    };
    constant.map_err(|error| {
        let is_named = error.message.starts_with('`');
        if is_named { error } else { Error::new(error.kind, format!("In `{}`: {error}", arg.name)) }
    })
}

/// One for each parameter.
fn in_parameter_order(arguments: Arg, f: Function) -> Result<Vec<Robj>> {
    let count = arguments.object.as_list().ok_or_else(|| arguments.mismatch("a list"))?.len();
    let mut objects = vec![std::ptr::null_mut(); f.parameters().count()];
    let place_of = |name: &str| f.parameters().position(|parameter| parameter.name() == name);
    // SAFETY: the argument is a protected list.
    unsafe { match_arguments(arguments.sexp(), place_of, &mut objects) }.map_err(|misnamed| {
        Error::argument(match misnamed {
            Misnamed::Unknown(name) => format!("`{}` has no parameter `{name}`.", f.name()),
            Misnamed::Repeated(name) => format!("`{name}` is given twice."),
        })
    })?;
    f.check_evaluable(count)?;
    // SAFETY: there are as many arguments as parameters, so each place holds an element of the list.
    Ok(objects.into_iter().map(|object| unsafe { Robj::from_sexp(object) }).collect())
}

fn evaluate_function(f: Function, arguments: Arg, commit: bool) -> Result<Robj> {
    let given = in_parameter_order(arguments, f)?;
    let mut constants = Vec::new();
    for (parameter, object) in f.parameters().zip(&given) {
        let name = parameter.name();
        let name = if name.is_empty() { format!("..{}", constants.len() + 1) } else { name.into_owned() };
        constants.push(argument(parameter, Arg::new(&name, object))?);
    }
    let (effects, reason) = match f.evaluate(&constants)? {
        Ok(effects) => (effects, Vec::new()),
        Err(reason) => (Effects::default(), reason),
    };
    let globals = effects.changes.iter().map(|&(global, now)| Ok((global.name(), read_operand(now)?.to_r()?)));
    let invariants: Vec<_> = effects.invariants.iter().map(|global| global.name().into_owned()).collect();
    let result = named_list([
        ("ok", reason.is_empty().to_r()?),
        ("value", effects.value.map(read_operand).transpose()?.to_r()?),
        ("globals", named_list(globals.collect::<Result<Vec<_>>>()?)),
        ("invariants", invariants.to_r()?),
        ("reason", reason.to_r()?),
    ]);
    // Last, so that a result too large to read leaves the module as it was.
    if commit {
        effects.commit();
    }
    f.module().drop_unused_constants();
    Ok(result)
}

export! {
    mod evaluator;
    evaluate_function(f, arguments, commit);
}
