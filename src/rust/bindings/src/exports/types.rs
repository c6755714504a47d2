//! Types. A handle holds the number of a description, so it needs no module.

#![allow(non_snake_case, reason = "errors name arguments as R does")]

use extendr_api::prelude::{Conversions, GetSexp, List, Robj};
use extendr_ffi::*;
use rllvm_ir::core::types::{Basic, Meaning, Sexp, Shape, Type, infer_parameter_type, infer_return_type};
use rllvm_ir::core::value::{Alloca, Argument, Function, GlobalValue};
use rllvm_ir::pointee::pointee;
use rllvm_ir::{Error, ErrorKind, Module, Result, Value};

use crate::boundary::from_r::{Arg, FromR};
use crate::boundary::handle::{handle_of_class, reference, tag_of, type_tag};
use crate::boundary::to_r::{ToR, named_list, strings, with_names};

const SEXP_TYPES: [(&str, Sexp); 7] = [
    ("SEXPType", Sexp::Any),
    ("LGLSXPType", Sexp::Logical),
    ("INTSXPType", Sexp::Integer),
    ("REALSXPType", Sexp::Real),
    ("STRSXPType", Sexp::Strings),
    ("VECSXPType", Sexp::List),
    ("CHARSXPType", Sexp::Char),
];

fn class_of(ty: Type) -> &'static str {
    match ty.shape() {
        Shape::Basic(Basic::Double) => "DoubleType",
        Shape::Basic(_) | Shape::Target { .. } => "Type",
        Shape::Integer(_) => "IntegerType",
        Shape::Pointer { meaning, .. } => match meaning {
            Meaning::Plain => "PointerType",
            Meaning::String => "StringType",
            Meaning::Sexp(kind) => SEXP_TYPES[*kind as usize].0,
        },
        Shape::Array(_) => "ArrayType",
        Shape::Vector { scalable: false, .. } => "FixedVectorType",
        Shape::Vector { scalable: true, .. } => "ScalableVectorType",
        Shape::Struct { field_names, .. } if field_names.is_empty() => "StructType",
        Shape::Struct { .. } => "StructTypeWithNames",
        Shape::Function { .. } => "FunctionType",
    }
}

fn field_names(ty: Type) -> Option<&'static [String]> {
    match ty.shape() {
        Shape::Struct { field_names, .. } if !field_names.is_empty() => Some(field_names),
        _ => None,
    }
}

impl ToR for Type {
    fn to_r(self) -> Result<Robj> {
        let address = std::ptr::without_provenance_mut(self.id());
        // SAFETY: the address is never dereferenced, and the tag is a symbol.
        let pointer = unsafe { Robj::from_sexp(R_MakeExternalPtr(address, type_tag(), R_NilValue)) };
        let handle = handle_of_class(class_of(self), &pointer);
        if let Some(names) = field_names(self) {
            let names = strings(names.iter().map(Some));
            // SAFETY: both are protected, and R lets an S4 object have any number of names.
            unsafe { Rf_setAttrib(handle.get(), R_NamesSymbol, names.get()) };
        }
        Ok(handle)
    }
}

impl ToR for &[Type] {
    fn to_r(self) -> Result<Robj> {
        List::from_values(self.iter().map(|ty| ty.to_r()).collect::<Result<Vec<_>>>()?).to_r()
    }
}

impl FromR<'_> for Type {
    fn from_r(arg: Arg) -> Result<Self> {
        let pointer = reference(arg.object);
        // SAFETY: the accessors follow the test for an external pointer.
        let id = unsafe {
            if tag_of(pointer) != Some(type_tag()) {
                return Err(arg.mismatch("a Type"));
            }
            R_ExternalPtrAddr(pointer).addr()
        };
        Type::from_id(id).ok_or_else(|| {
            let why = "a type does not survive being saved or sent to another process";
            Error::new(ErrorKind::StaleHandle, format!("`{}` is no longer valid: {why}.", arg.name))
        })
    }
}

/// Converts each element of a list, naming it `name[[i]]` in errors.
pub fn each_element<T>(list: Arg, convert: impl Fn(Arg) -> Result<T>) -> Result<Vec<T>> {
    let elements = list.object.as_list().ok_or_else(|| list.mismatch("a list"))?;
    let convert = |(at, element): (usize, Robj)| convert(Arg::new(&format!("{}[[{}]]", list.name, at + 1), &element));
    elements.values().enumerate().map(convert).collect()
}

impl FromR<'_> for Vec<Type> {
    fn from_r(arg: Arg) -> Result<Self> {
        each_element(arg, |element| element.get())
    }
}

/// A size, which may be too large for an R integer.
impl FromR<'_> for u64 {
    fn from_r(arg: Arg) -> Result<Self> {
        let number = arg.get::<f64>().ok().filter(|n| n.fract() == 0.0 && (0.0..=2f64.powi(53)).contains(n));
        number.map(|n| n as u64).ok_or_else(|| arg.mismatch("a single whole number that is not negative"))
    }
}

fn predefined_types() -> Result<Robj> {
    let basics = [("Void", Basic::Void), ("Label", Basic::Label), ("Float", Basic::Float), ("Double", Basic::Double)];
    let mut types = Vec::from(basics.map(|(name, basic)| (format!("{name}Type"), Type::basic(basic))));
    for bits in [1, 8, 16, 32, 64] {
        types.push((format!("Int{bits}Type"), Type::integer(bits)?));
    }
    types.push(("StringType".into(), Type::string()));
    types.extend(SEXP_TYPES.map(|(name, kind)| (name.into(), Type::sexp(kind))));
    let (names, types): (Vec<_>, Vec<_>) = types.into_iter().unzip();
    Ok(with_names(types.to_r()?, names))
}

fn integer_type(size: u64) -> Result<Type> {
    Type::integer(size)
}

fn pointer_type(element: Option<Type>, addrspace: u64) -> Result<Type> {
    Type::pointer(element, addrspace)
}

fn array_type(element: Type, num: u64) -> Result<Type> {
    Type::array(element, num)
}

fn vector_type(element: Type, num: u64) -> Result<Type> {
    Type::vector(element, num)
}

fn struct_type(fields: Vec<Type>, names: Option<Vec<String>>, name: Option<String>, packed: bool) -> Result<Type> {
    Type::structure(name.as_deref(), fields, names.unwrap_or_default(), packed)
}

fn function_type(result: Type, parameters: Vec<Type>, variadic: bool) -> Result<Type> {
    Type::function(result, &parameters, variadic)
}

/// The numbers are those of LLVM 14, which later versions have changed.
fn type_id(x: Type) -> Result<Robj> {
    let (name, number) = match x.shape() {
        Shape::Basic(basic) => match basic {
            Basic::Half => ("Half", 0),
            Basic::BFloat => ("BFloat", 1),
            Basic::Float => ("Float", 2),
            Basic::Double => ("Double", 3),
            Basic::X86Fp80 => ("X86_FP80", 4),
            Basic::Fp128 => ("FP128", 5),
            Basic::PpcFp128 => ("PPC_FP128", 6),
            Basic::Void => ("Void", 7),
            Basic::Label => ("Label", 8),
            Basic::Metadata => ("Metadata", 9),
            Basic::X86Amx => ("X86_AMX", 11),
            Basic::Token => ("Token", 12),
        },
        Shape::Integer(_) => ("Integer", 13),
        Shape::Function { .. } => ("Function", 14),
        Shape::Pointer { .. } => ("Pointer", 15),
        Shape::Struct { .. } => ("Struct", 16),
        Shape::Array(_) => ("Array", 17),
        Shape::Vector { scalable: false, .. } => ("FixedVector", 18),
        Shape::Vector { scalable: true, .. } => ("ScalableVector", 19),
        Shape::Target { .. } => ("TargetExt", 20),
    };
    Ok(with_names(number.to_r()?, [format!("{name}TyID")]))
}

fn type_text(x: Type) -> Result<String> {
    Ok(x.text())
}

fn type_name(obj: Type) -> Result<Robj> {
    Ok(strings([obj.name()]))
}

fn type_bits(x: Type) -> Result<usize> {
    x.bits().map(|bits| bits as usize).ok_or_else(|| x.unfit("is not an integer type"))
}

fn type_length(x: Type) -> Result<usize> {
    Ok(x.length()? as usize)
}

fn is_opaque_pointer(ty: Type) -> bool {
    ty.is_pointer() && ty.parts().is_empty()
}

fn type_element(x: Arg) -> Result<Type> {
    let ty: Type = x.get()?;
    if !is_opaque_pointer(ty) {
        return ty.element();
    }
    // SAFETY: `x` is a type, so its reference is an external pointer, which it protects.
    let origin = unsafe { Robj::from_sexp(R_ExternalPtrProtected(reference(x.object))) };
    Ok(pointee(Arg::new(x.name, &origin).get().ok()))
}

fn type_parts(x: Type) -> Result<Robj> {
    let parts = x.parts().to_r()?;
    Ok(match field_names(x) {
        Some(names) => with_names(parts, names),
        None => parts,
    })
}

fn types_agree(a: Type, b: Type) -> Result<bool> {
    Ok(a.agrees_with(b))
}

/// The signature of a function, a call or a function type.
fn signature(fun: Arg) -> Result<Robj> {
    let ty = if fun.get::<Type>().is_ok() { fun.get()? } else { fun.get::<Value>()?.function_type()? };
    let (Shape::Function { variadic }, [result, parameters @ ..]) = (ty.shape(), ty.parts()) else {
        return Err(ty.unfit("is not a function type"));
    };
    Ok(named_list([("result", result.to_r()?), ("parameters", parameters.to_r()?), ("variadic", variadic.to_r()?)]))
}

/// An opaque pointer's type remembers its value for `type_element`, in a field that `identical()` does not compare.
fn value_type(obj: Arg) -> Result<Robj> {
    let ty = obj.get::<Value>()?.declared_type();
    let handle = ty.to_r()?;
    if is_opaque_pointer(ty) {
        // SAFETY: the handle is new, its reference is an external pointer, and both objects are protected.
        unsafe { R_SetExternalPtrProtected(reference(&handle), obj.sexp()) };
    }
    Ok(handle)
}

fn allocated_type(x: Alloca) -> Result<Type> {
    x.declared_type().element()
}

fn global_value_type(x: GlobalValue) -> Result<Type> {
    x.declared_type().element()
}

fn source_element_type(x: Value) -> Result<Type> {
    x.source_element_type()
}

fn module_struct_types(x: &Module) -> Result<Robj> {
    let types = x.struct_types();
    Ok(with_names(types.to_r()?, types.iter().map(|ty| ty.name().unwrap_or_default())))
}

fn inferred_parameter_type(params: Argument) -> Result<Type> {
    Ok(infer_parameter_type(params))
}

fn inferred_return_type(fun: Function) -> Result<Type> {
    Ok(infer_return_type(fun))
}

export! {
    mod types;
    predefined_types();
    integer_type(size);
    pointer_type(elType, addrspace);
    array_type(elType, num);
    vector_type(elType, num);
    struct_type(elTypes, names, name, isPacked);
    function_type(returnType, argTypes, varArgs);
    type_id(x);
    type_text(x);
    type_name(obj);
    type_bits(x);
    type_length(x);
    type_element(x);
    type_parts(x);
    types_agree(a, b);
    signature(fun);
    value_type(obj);
    allocated_type(x);
    global_value_type(x);
    source_element_type(x);
    module_struct_types(x);
    inferred_parameter_type(params);
    inferred_return_type(fun);
}
