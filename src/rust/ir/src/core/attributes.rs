//! Attributes of functions, parameters and calls, by name.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};

use crate::core::types::infer_parameter_type;
use crate::core::value::{Argument, Call, Class, Function, class};
use crate::ffi::borrow_text;
use crate::llvm_sys::LLVMAttributeFunctionIndex;
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::{Error, Result, Value};

/// A row of LLVM's own table of attributes.
#[repr(C)]
struct RawKind {
    name: *const c_char,
    spelling: *const c_char,
    id: u32,
    on_function: bool,
    on_parameter: bool,
    takes_number: bool,
    takes_type: bool,
}

unsafe extern "C" {
    fn rllvm_attribute_kinds(count: *mut usize) -> *const RawKind;
    fn rllvm_attribute_suits_parameter(parameter: LLVMValueRef, id: u32) -> bool;
    fn rllvm_only_reads_memory(value: LLVMValueRef) -> bool;
    fn rllvm_has_no_capture(parameter: LLVMValueRef) -> bool;
    fn rllvm_set_no_capture(parameter: LLVMValueRef);
    fn rllvm_has_memory_limit(function: LLVMValueRef, which: u32) -> bool;
    fn rllvm_set_memory_limit(function: LLVMValueRef, which: u32);
    fn rllvm_call_has_attribute(call: LLVMValueRef, id: u32) -> bool;
    fn rllvm_call_argument_has_attribute(call: LLVMValueRef, position: u32, id: u32) -> bool;
}

/// Function attributes that LLVM now spells `memory(...)`.
const MEMORY_LIMITS: [&str; 6] =
    ["ReadNone", "ReadOnly", "WriteOnly", "ArgMemOnly", "InaccessibleMemOnly", "InaccessibleMemOrArgMemOnly"];

/// A parameter attribute that LLVM 21 respelt `captures(none)`.
const NO_CAPTURE: &str = "NoCapture";

/// The value of a bare `uwtable`.
const ASYNC_UNWIND_TABLES: u64 = 2;

fn kinds() -> &'static [RawKind] {
    let mut count = 0;
    // SAFETY: the shim returns a static array and stores its length.
    unsafe {
        let first = rllvm_attribute_kinds(&mut count);
        std::slice::from_raw_parts(first, count)
    }
}

impl RawKind {
    fn names(&self) -> [&'static str; 2] {
        // SAFETY: both are string literals in the shim.
        [self.name, self.spelling].map(|text| unsafe { CStr::from_ptr(text) }.to_str().expect("names are ASCII"))
    }

    fn find(name: &str) -> Option<&'static RawKind> {
        kinds().iter().find(|kind| kind.names().iter().any(|known| known.eq_ignore_ascii_case(name)))
    }

    /// The kind called `name`, if `allowed` where it is to go.
    fn for_place(name: &str, allowed: impl Fn(&RawKind) -> bool, place: &str) -> Result<&'static RawKind> {
        RawKind::find(name)
            .filter(|kind| allowed(kind))
            .ok_or_else(|| Error::argument(format!("{name:?} is not an attribute of {place}.")))
    }
}

/// The name of every attribute, with those that LLVM has respelt.
pub fn attribute_names() -> Vec<&'static str> {
    let respelt = MEMORY_LIMITS.into_iter().chain([NO_CAPTURE]).filter(|name| RawKind::find(name).is_none());
    kinds().iter().map(|kind| kind.names()[0]).chain(respelt).collect()
}

fn memory_limit(name: &str) -> Option<u32> {
    MEMORY_LIMITS.iter().position(|limit| limit.eq_ignore_ascii_case(name)).map(|at| at as u32)
}

/// Whether LLVM's attributes say that a parameter, function or call writes no memory.
pub fn only_reads_memory(value: Value) -> Result<bool> {
    if !(value.is(LLVMIsAArgument) || value.is(LLVMIsAFunction) || class::Call::includes(value)) {
        return Err(value.mismatch("an Argument, a Function or a call"));
    }
    // SAFETY: the value is of one of the classes that the shim expects.
    Ok(unsafe { rllvm_only_reads_memory(value.raw()) })
}

impl<'m> Argument<'m> {
    /// The function, and this parameter's slot in its attribute list, which counts from 1.
    pub(crate) fn slot(self) -> (Function<'m>, u32) {
        // SAFETY: a parameter always belongs to a function.
        let function: Function = unsafe { Value::from_raw(self.module(), LLVMGetParamParent(self.raw())) };
        (function, function.parameters().take_while(|parameter| *parameter != self).count() as u32 + 1)
    }

    /// `None` if the attribute is absent, otherwise its number, or 0 if it takes none.
    pub(crate) fn attribute(self, name: &str) -> Result<Option<u64>> {
        if name.eq_ignore_ascii_case(NO_CAPTURE) {
            // SAFETY: the value is a parameter.
            return Ok(unsafe { rllvm_has_no_capture(self.raw()) }.then_some(0));
        }
        let kind = RawKind::for_place(name, |kind| kind.on_parameter, "parameters")?;
        let (function, slot) = self.slot();
        // SAFETY: the slot is the function's, and only an attribute that exists is read.
        unsafe {
            let found = LLVMGetEnumAttributeAtIndex(function.raw(), slot, kind.id);
            let numbered = || {
                if LLVMIsEnumAttribute(found) != 0 { LLVMGetEnumAttributeValue(found) } else { 0 }
            };
            Ok((!found.is_null()).then(numbered))
        }
    }

    pub fn has_attribute(self, name: &str) -> Result<bool> {
        Ok(self.attribute(name)?.is_some())
    }

    /// Adds all of the attributes, or none. With `force`, they need not suit the parameter's type.
    pub fn add_attributes(self, names: &[String], force: bool) -> Result<()> {
        let (function, slot) = self.slot();
        let context = self.module().raw_context();
        let make = |name: &String| {
            let no_capture = name.eq_ignore_ascii_case(NO_CAPTURE);
            // Both suit pointers alone, and only `noalias` is in every version's table.
            let kind =
                RawKind::for_place(if no_capture { "NoAlias" } else { name }, |kind| kind.on_parameter, "parameters")?;
            // SAFETY: the value is a parameter, and each attribute is made in the form of its kind.
            unsafe {
                if !force && !rllvm_attribute_suits_parameter(self.raw(), kind.id) {
                    Err(self.stored_type().unfit(&format!("cannot have the attribute {name:?}")))
                } else if no_capture {
                    Ok(None)
                } else if kind.takes_number {
                    Err(needs_value(name))
                } else if kind.takes_type {
                    let pointee = infer_parameter_type(self).element()?;
                    Ok(Some(LLVMCreateTypeAttribute(context, kind.id, pointee.realise(context))))
                } else {
                    Ok(Some(LLVMCreateEnumAttribute(context, kind.id, 0)))
                }
            }
        };
        for attribute in names.iter().map(make).collect::<Result<Vec<_>>>()? {
            // SAFETY: the attribute is of this module's context, and the slot is the function's.
            unsafe {
                match attribute {
                    Some(attribute) => LLVMAddAttributeAtIndex(function.raw(), slot, attribute),
                    None => rllvm_set_no_capture(self.raw()),
                }
            }
        }
        self.module().mark_edited();
        Ok(())
    }
}

fn needs_value(name: &str) -> Error {
    Error::argument(format!("The attribute {name:?} needs a value, so it cannot be set by name alone."))
}

impl<'m> Function<'m> {
    /// The names of the attributes that hold, then the keys of the string attributes.
    pub fn attributes(self) -> Vec<Cow<'m, str>> {
        let raw = self.raw();
        // SAFETY: the value is a function, LLVM writes as many attributes as it counted, and a key
        // lives as long as the context.
        unsafe {
            let holds = |name: &&str| match (memory_limit(name), RawKind::find(name)) {
                (Some(which), _) => rllvm_has_memory_limit(raw, which),
                (_, Some(kind)) => !LLVMGetEnumAttributeAtIndex(raw, LLVMAttributeFunctionIndex, kind.id).is_null(),
                _ => false,
            };
            let count = LLVMGetAttributeCountAtIndex(raw, LLVMAttributeFunctionIndex);
            let mut all = vec![std::ptr::null_mut(); count as usize];
            LLVMGetAttributesAtIndex(raw, LLVMAttributeFunctionIndex, all.as_mut_ptr());
            let keys = all.into_iter().filter(|&attribute| LLVMIsStringAttribute(attribute) != 0).map(|attribute| {
                borrow_text(|length| {
                    let mut short = 0;
                    let key = LLVMGetStringAttributeKind(attribute, &mut short);
                    *length = short as usize;
                    key
                })
            });
            attribute_names().into_iter().filter(holds).map(Cow::Borrowed).chain(keys).collect()
        }
    }

    /// Adds all of the attributes, or none.
    pub fn add_attributes(self, names: &[String]) -> Result<()> {
        let mut plain = Vec::new();
        for name in names.iter().filter(|name| memory_limit(name).is_none()) {
            let kind = RawKind::for_place(name, |kind| kind.on_function, "functions")?;
            plain.push(match kind.names()[0] {
                "UWTable" => (kind.id, ASYNC_UNWIND_TABLES),
                _ if kind.takes_number || kind.takes_type => return Err(needs_value(name)),
                _ => (kind.id, 0),
            });
        }
        // SAFETY: the value is a function, and each attribute is made in the form of its kind.
        unsafe {
            for (id, number) in plain {
                let attribute = LLVMCreateEnumAttribute(self.module().raw_context(), id, number);
                LLVMAddAttributeAtIndex(self.raw(), LLVMAttributeFunctionIndex, attribute);
            }
            for which in names.iter().filter_map(|name| memory_limit(name)) {
                rllvm_set_memory_limit(self.raw(), which);
            }
        }
        self.module().mark_edited();
        Ok(())
    }
}

/// Whether a function has a function attribute, or a call has it from either end.
pub fn has_function_attribute(value: Value, name: &str) -> Result<bool> {
    let kind = RawKind::for_place(name, |kind| kind.on_function, "functions")?;
    // SAFETY: each accessor follows the test for its class.
    unsafe {
        if value.is(LLVMIsAFunction) {
            Ok(!LLVMGetEnumAttributeAtIndex(value.raw(), LLVMAttributeFunctionIndex, kind.id).is_null())
        } else if class::Call::includes(value) {
            Ok(rllvm_call_has_attribute(value.raw(), kind.id))
        } else {
            Err(value.mismatch("a Function or a call"))
        }
    }
}

impl Call<'_> {
    /// For each argument, whether the call or its callee gives it a parameter attribute.
    pub fn arguments_with_attribute(self, name: &str) -> Result<Vec<bool>> {
        let kind = RawKind::for_place(name, |kind| kind.on_parameter, "parameters")?;
        // SAFETY: the value is a call, and each position is that of an argument.
        unsafe {
            let positions = 0..LLVMGetNumArgOperands(self.raw());
            Ok(positions.map(|at| rllvm_call_argument_has_attribute(self.raw(), at, kind.id)).collect())
        }
    }
}
