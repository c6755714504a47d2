//! What a routine's parameters and result, or a variable, are to R.

use std::cell::Cell;

use rllvm_analysis::api::{Api, Role, Source};
use rustc_hash::FxHashSet;

use crate::core::debug_info::{DebugNode, SourceSignature, dwarf};
use crate::core::types::{Basic, Meaning, Sexp, Shape, Type, infer_parameter_type, infer_return_type};
use crate::core::value::{Argument, Call, Function, GlobalVariable};
use crate::llvm_sys::LLVMAttributeReturnIndex;
use crate::llvm_sys::core::*;
use crate::{Error, Result, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// IR has no signs, so `signed` is known only from debug information or an attribute.
    Integer {
        bits: u32,
        signed: Option<bool>,
    },
    Float,
    Double,
}

impl Number {
    pub fn of(ty: Type) -> Option<Self> {
        match *ty.shape() {
            Shape::Integer(bits @ ..=64) => Some(Self::Integer { bits, signed: None }),
            Shape::Basic(Basic::Float) => Some(Self::Float),
            Shape::Basic(Basic::Double) => Some(Self::Double),
            _ => None,
        }
    }

    /// The distance between the elements of an array.
    pub fn bytes(self) -> usize {
        match self {
            Self::Integer { bits, .. } => bits.div_ceil(8).next_power_of_two() as usize,
            Self::Float => 4,
            Self::Double => 8,
        }
    }

    fn signed(self, signed: Option<bool>) -> Self {
        if let Self::Integer { bits, .. } = self { Self::Integer { bits, signed } } else { self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Void,
    Number(Number),
    Object(Sexp),
    String,
    Strings,
    Numbers(Number),
    /// A pointer to a function of this type.
    Function(Type),
    /// A pointer to something that R has no vector of.
    Pointer,
    /// A pointer to anything at all.
    Untyped,
}

impl Kind {
    pub fn of(ty: Type) -> Option<Self> {
        Some(match (ty.shape(), ty.parts()) {
            (Shape::Basic(Basic::Void), _) => Self::Void,
            (Shape::Pointer { address_space: 1.., .. }, _) => return None,
            (Shape::Pointer { meaning: Meaning::Sexp(sexp), .. }, _) => Self::Object(*sexp),
            (Shape::Pointer { meaning: Meaning::String, .. }, _) => Self::String,
            (Shape::Pointer { .. }, []) => Self::Untyped,
            (Shape::Pointer { .. }, [pointee]) if pointee.is(Basic::Void) => Self::Untyped,
            (Shape::Pointer { .. }, [pointee]) if *pointee == Type::string() => Self::Strings,
            (Shape::Pointer { .. }, [pointee]) if matches!(pointee.shape(), Shape::Function { .. }) => {
                Self::Function(*pointee)
            }
            (Shape::Pointer { .. }, [pointee]) => Number::of(flatten(*pointee).0).map_or(Self::Pointer, Self::Numbers),
            _ => Self::Number(Number::of(ty)?),
        })
    }

    /// `source` is the type in the debug information.
    fn with_sign(self, source: Option<DebugNode>, extension: Extension) -> Self {
        let sign = |node: Option<DebugNode>| node?.unqualified().and_then(is_signed);
        match self {
            Self::Number(number) => Self::Number(number.signed(sign(source).or(extension))),
            Self::Numbers(number) => {
                Self::Numbers(number.signed(sign(source.and_then(|pointer| pointer.unqualified()?.base_type()))))
            }
            other => other,
        }
    }
}

fn is_signed(node: DebugNode) -> Option<bool> {
    let encoding = node.fields.encoding;
    // `DW_ATE_signed` and `DW_ATE_signed_char`.
    dwarf::INTEGERS.contains(&encoding).then_some(matches!(encoding, 0x05 | 0x06))
}

/// The innermost element of nested arrays, and how many there are.
fn flatten(mut ty: Type) -> (Type, u64) {
    let mut count = 1u64;
    while let Shape::Array(length) = ty.shape() {
        (ty, count) = (ty.parts()[0], count.saturating_mul(*length));
    }
    (ty, count)
}

/// Whether a narrow integer is passed with `signext` (true) or `zeroext` (false).
pub type Extension = Option<bool>;

fn extension(function: Function, slot: u32) -> Extension {
    let has = |name: &str| {
        // SAFETY: the slot is the function's, and the name goes with its length.
        !unsafe {
            let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
            LLVMGetEnumAttributeAtIndex(function.raw(), slot, kind)
        }
        .is_null()
    };
    has("signext").then_some(true).or(has("zeroext").then_some(false))
}

pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    pub extension: Extension,
}

pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub result: Kind,
    pub variadic: bool,
    pub convention: usize,
}

impl Signature {
    pub fn of(function: Function) -> Result<Self> {
        let name = function.name().into_owned();
        let refuse = |what: &str| Error::argument(format!("R cannot call `{name}`, which takes or returns {what}."));
        let kind = |ty: Type| Kind::of(ty).ok_or_else(|| refuse(&format!("`{}`", ty.text())));
        let in_memory =
            |parameter: Argument| ["byval", "sret"].iter().any(|a| parameter.has_attribute(a).unwrap_or(false));
        let source = SourceSignature::of(function);
        if source.as_ref().is_some_and(SourceSignature::has_struct_by_value) || function.parameters().any(in_memory) {
            return Err(refuse("a struct by value"));
        }
        let source = |slot: usize| source.as_ref().filter(|source| source.lines_up)?.get(slot)?;

        let mut parameters: Vec<Parameter> = Vec::new();
        let mut names = FxHashSet::default();
        for (parameter, slot) in function.parameters().zip(1..) {
            let kind = match kind(parameter.declared_type())? {
                Kind::Untyped => match kind(infer_parameter_type(parameter))? {
                    Kind::Untyped if reaches_r(parameter.any()) => Kind::Object(Sexp::Any),
                    inferred => inferred,
                },
                declared => declared,
            };
            let called = (kind == Kind::Untyped).then(|| target_function(parameter, source(slot))).flatten();
            let kind = called.map_or(kind, Kind::Function);
            let mut name = if parameter.name().is_empty() { format!("x{slot}") } else { parameter.name().into_owned() };
            while name.starts_with("..") || !names.insert(name.clone()) {
                name.insert(0, 'x');
            }
            let extension = extension(function, slot as u32);
            parameters.push(Parameter { name, kind: kind.with_sign(source(slot), extension), extension });
        }

        let ty = function.function_type()?;
        let result = match kind(ty.parts()[0])? {
            Kind::Untyped => match kind(infer_return_type(function))? {
                Kind::Untyped if returns_object(function, &parameters) => Kind::Object(Sexp::Any),
                inferred => inferred,
            },
            declared => declared,
        };
        Ok(Self {
            result: result.with_sign(source(0), extension(function, LLVMAttributeReturnIndex)),
            variadic: matches!(ty.shape(), Shape::Function { variadic: true }),
            convention: function.any().calling_convention()?,
            name,
            parameters,
        })
    }
}

/// Whether `start`, or anything that `step` adds to the list from there on, satisfies `step`.
fn search<'m>(start: Vec<Value<'m>>, step: impl Fn(Value<'m>, &mut Vec<Value<'m>>) -> bool) -> bool {
    let (mut pending, mut seen) = (start, FxHashSet::default());
    while let Some(value) = pending.pop() {
        if seen.insert(value.raw()) && step(value, &mut pending) {
            return true;
        }
    }
    false
}

fn users(value: Value) -> impl Iterator<Item = Value> {
    value.uses().into_iter().map(|used| used.user)
}

fn takes_object(function: Function, position: usize) -> bool {
    let row = Api::built_in().row(&function.name());
    row.and_then(|row| row.use_of(position)).is_some_and(|used| used.role == Role::Object)
}

/// Whether the pointer is given to R's API as an object.
pub(crate) fn reaches_r(pointer: Value) -> bool {
    search(vec![pointer], |value, pending| {
        if let Some((function, slot)) = value.cast().map(Argument::slot)
            && function.is_declaration()
        {
            return takes_object(function, slot as usize - 1);
        }
        pending.extend(aliases(value));
        false
    })
}

/// The values that the pointer `value` becomes in one step: through a local variable, a choice or a call.
fn aliases(value: Value) -> Vec<Value> {
    let mut found = Vec::new();
    for user in users(value) {
        let operands: Vec<Value> = user.operands().collect();
        if user.is(LLVMIsAStoreInst) && operands[0] == value && operands[1].is(LLVMIsAAllocaInst) {
            found.extend(users(operands[1]).filter(|reload| reload.is(LLVMIsALoadInst)));
        } else if user.is(LLVMIsAPHINode) || user.is(LLVMIsASelectInst) {
            found.push(user);
        } else if let Some(callee) = user.cast().and_then(|call: Call| call.callee().cast()) {
            let passed = Function::parameters(callee).zip(operands).filter(|pair| pair.1 == value);
            found.extend(passed.map(|pair| pair.0.any()));
        }
    }
    found
}

/// The type with which the pointer is called.
fn called_as(parameter: Argument) -> Option<Type> {
    let found = Cell::new(None);
    search(vec![parameter.any()], |value, pending| {
        pending.extend(aliases(value));
        let call = users(value).filter_map(Value::cast).find(|call: &Call| call.callee() == value);
        found.set(call.and_then(|call| call.function_type().ok()));
        call.is_some()
    });
    found.get()
}

/// A function's type, from that in the source. The ABI may split a struct or pass it in memory, so one gives `None`.
fn spelt_function(source: DebugNode) -> Option<Type> {
    let part = |node: Option<DebugNode>| {
        let Some(node) = node.and_then(DebugNode::unqualified) else { return Some(Type::basic(Basic::Void)) };
        if dwarf::POINTERS.contains(&node.fields.tag) {
            return match node.base_type().and_then(DebugNode::unqualified).and_then(DebugNode::name).as_deref() {
                Some("SEXPREC") => Some(Type::sexp(Sexp::Any)),
                Some("char") => Some(Type::string()),
                _ => Type::pointer(None, 0).ok(),
            };
        }
        match (node.fields.encoding, node.fields.bits) {
            (dwarf::FLOAT, 32) => Some(Type::basic(Basic::Float)),
            (dwarf::FLOAT, 64) => Some(Type::basic(Basic::Double)),
            // `DW_ATE_boolean`.
            (0x02, 8) => Some(Type::int(1)),
            (encoding, bits) => Type::integer(bits).ok().filter(|_| dwarf::INTEGERS.contains(&encoding)),
        }
    };
    let parts: Vec<_> = source.elements().into_iter().map(part).collect::<Option<_>>()?;
    Type::function(*parts.first()?, &parts[1..], false).ok()
}

/// The type of the function that a parameter points to. `source` is the parameter's type in the debug information.
fn target_function(parameter: Argument, source: Option<DebugNode>) -> Option<Type> {
    let target = source.and_then(|pointer| pointer.unqualified()?.base_type()?.unqualified());
    match target.filter(|target| target.metadata.metadata_class() == "DISubroutineType") {
        Some(function) => spelt_function(function),
        None => called_as(parameter),
    }
}

/// Whether the result comes from R's API, or is a parameter that is an object.
fn returns_object(function: Function, parameters: &[Parameter]) -> bool {
    let objects = function.parameters().zip(parameters).filter(|pair| matches!(pair.1.kind, Kind::Object(_)));
    let objects: Vec<Value> = objects.map(|pair| pair.0.any()).collect();
    search(vec![function.any()], |value, pending| {
        if let Some(callee) = value.cast::<crate::core::value::class::Function>() {
            pending.extend(callee.instructions().filter(|i| i.is(LLVMIsAReturnInst)).flat_map(Value::operands));
        } else if let Some(call) = value.cast::<crate::core::value::class::Call>() {
            pending.push(call.callee());
        } else if value.is(LLVMIsAPHINode) || value.is(LLVMIsASelectInst) {
            pending.extend(value.operands());
        } else if let Some(place) = value.operands().next().filter(|_| value.is(LLVMIsALoadInst)) {
            if place.is(LLVMIsAGlobalVariable) {
                pending.push(place);
            }
            let stores = users(place).filter(|user| user.is(LLVMIsAStoreInst));
            pending.extend(stores.filter_map(|store| store.operands().next()).filter(|&stored| stored != place));
        }
        objects.contains(&value) || (value.is(LLVMIsAGlobalValue) && gives_object(&value.name()))
    })
}

pub(crate) fn gives_object(name: &str) -> bool {
    Api::built_in().row(name).is_some_and(|row| match row.result.source {
        Source::Fresh | Source::Permanent | Source::Held | Source::Child(..) | Source::Copy(_) => true,
        Source::Argument(index) => row.use_of(index).is_some_and(|used| used.role == Role::Object),
        _ => false,
    })
}

/// What a global variable holds.
#[derive(Clone, Copy)]
pub enum Contents {
    Numbers(Number, usize),
    /// An array of this many characters.
    Text(usize),
    Pointer(Kind),
}

impl Contents {
    /// `wanted` stands in for the variable's own type, and must be the same type to LLVM.
    pub fn of(variable: GlobalVariable, wanted: Option<Type>) -> Result<Self> {
        let own = variable.declared_type().element()?;
        let ty = wanted.unwrap_or(own);
        if !(ty.agrees_with(own) || ty.is_pointer() && own.is_pointer()) {
            return Err(Error::argument(format!("`{}` holds `{}`, not `{}`.", variable.name(), own.text(), ty.text())));
        }
        let holds_text = |holder: Value| {
            let is_string = |data: Value| {
                // SAFETY: only an array of data is asked.
                data.is(LLVMIsAConstantDataArray) && unsafe { LLVMIsConstantString(data.raw()) } != 0
            };
            holder.is(LLVMIsAGlobalVariable) && holder.operands().any(is_string)
        };
        let (element, count) = flatten(ty);
        let debug = DebugNode::of(variable.any()).ok().flatten();
        match Kind::of(element).map(|kind| kind.with_sign(debug.and_then(DebugNode::base_type), None)) {
            Some(Kind::Number(_)) if holds_text(variable.any()) => Ok(Self::Text(count as usize)),
            Some(Kind::Number(number)) => Ok(Self::Numbers(number, count as usize)),
            Some(Kind::Untyped) if variable.operands().any(holds_text) => Ok(Self::Pointer(Kind::String)),
            Some(kind) if ty.is_pointer() => Ok(Self::Pointer(kind)),
            _ => {
                Err(Error::argument(format!("`{}` holds `{}`, which R has no value for.", variable.name(), ty.text())))
            }
        }
    }

    /// The numbers that `pointer` leads to, if it is declared to point to an array of them that R can copy.
    pub fn of_array_at(pointer: Type) -> Option<Self> {
        let array =
            pointer.element().ok().filter(|ty| pointer.is_pointer() && matches!(ty.shape(), Shape::Array(_)))?;
        let (element, count) = flatten(array);
        Some(Self::Numbers(Number::of(element)?, i32::try_from(count).ok()? as usize))
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Numbers(number, count) => number.bytes() * count,
            Self::Text(count) => count,
            Self::Pointer(_) => size_of::<usize>(),
        }
    }
}

impl GlobalVariable<'_> {
    pub fn is_writable(self) -> bool {
        // SAFETY: the value is a variable.
        unsafe { LLVMIsGlobalConstant(self.raw()) == 0 }
    }
}
