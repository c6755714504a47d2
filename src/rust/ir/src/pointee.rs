//! What an opaque pointer in a function points to, by all the evidence that there is.

use crate::Value;
use crate::core::types::{Basic, Sexp, Type, accessed_as, infer_parameter_type, infer_return_type};
use crate::core::value::{Argument, Call, Function, Instruction};
use crate::jit::signature::{gives_object, reaches_r};

/// `void` if nothing tells, as for C's `void *`: no value has that type, so it is never taken for the real one.
pub fn pointee(pointer: Option<Value>) -> Type {
    pointer.and_then(evident_pointee).unwrap_or_else(|| Type::basic(Basic::Void))
}

fn evident_pointee(pointer: Value) -> Option<Type> {
    let record = || Type::sexp(Sexp::Any).parts()[0];
    let as_object = || reaches_r(pointer).then(record);
    let parameter: Option<Argument> = pointer.cast();
    if let Some(parameter) = parameter {
        return infer_parameter_type(parameter).element().ok().or_else(as_object);
    }
    // The uses of a constant such as `null` have nothing to do with each other.
    let _: Instruction = pointer.cast()?;
    let callee: Option<Function> = pointer.cast().and_then(|call: Call| call.callee().cast());
    let returned = |callee: Function| {
        infer_return_type(callee).element().ok().or_else(|| gives_object(&callee.name()).then(record))
    };
    callee.and_then(returned).or_else(as_object).or_else(|| accessed_as(pointer))
}
