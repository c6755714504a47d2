//! Attributes of functions, parameters and calls, by name.

use std::borrow::Cow;
use std::ffi::CStr;

use crate::core::types::{Type, infer_parameter_type};
use crate::core::value::{Argument, Call, Class, Function, class};
use crate::ffi::borrow_text;
use crate::llvm_sys::LLVMAttributeFunctionIndex;
use crate::llvm_sys::core::*;
use crate::sys::{
    AttributeKind, rllvm_attribute_kinds, rllvm_attribute_suits_parameter, rllvm_call_argument_has_attribute,
    rllvm_call_has_attribute, rllvm_has_memory_limit, rllvm_has_no_capture, rllvm_only_reads_memory,
    rllvm_set_memory_limit, rllvm_set_no_capture,
};
use crate::{Error, ErrorKind, Result, Value};

/// Function attributes that LLVM now spells `memory(...)`.
const MEMORY_LIMITS: [&str; 6] =
    ["ReadNone", "ReadOnly", "WriteOnly", "ArgMemOnly", "InaccessibleMemOnly", "InaccessibleMemOrArgMemOnly"];

/// A parameter attribute that LLVM 21 respelt `captures(none)`.
const NO_CAPTURE: &str = "NoCapture";

/// The value of a bare `uwtable`.
const ASYNC_UNWIND_TABLES: u64 = 2;

fn kinds() -> &'static [AttributeKind] {
    let mut count = 0;
    // SAFETY: the shim returns a static array and stores its length.
    unsafe {
        let first = rllvm_attribute_kinds(&mut count);
        std::slice::from_raw_parts(first, count)
    }
}

impl AttributeKind {
    fn names(&self) -> [&'static str; 2] {
        // SAFETY: both are string literals in the shim.
        [self.name, self.spelling].map(|text| unsafe { CStr::from_ptr(text) }.to_str().expect("names are ASCII"))
    }

    fn find(name: &str) -> Option<&'static AttributeKind> {
        kinds().iter().find(|kind| kind.names().iter().any(|known| known.eq_ignore_ascii_case(name)))
    }

    /// The kind called `name`, if `allowed` where it is to go.
    fn for_place(name: &str, allowed: impl Fn(&AttributeKind) -> bool, place: &str) -> Result<&'static AttributeKind> {
        AttributeKind::find(name)
            .filter(|kind| allowed(kind))
            .ok_or_else(|| Error::argument(format!("{name:?} is not an attribute of {place}.")))
    }
}

/// The name of every attribute, with those that LLVM has respelt.
pub fn attribute_names() -> Vec<&'static str> {
    let respelt = MEMORY_LIMITS.into_iter().chain([NO_CAPTURE]).filter(|name| AttributeKind::find(name).is_none());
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
        let kind = AttributeKind::for_place(name, |kind| kind.on_parameter, "parameters")?;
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
            let kind = AttributeKind::for_place(
                if no_capture { "NoAlias" } else { name },
                |kind| kind.on_parameter,
                "parameters",
            )?;
            // SAFETY: the value is a parameter, and each attribute is made in the form of its kind.
            unsafe {
                if !force && !rllvm_attribute_suits_parameter(self.raw(), kind.id) {
                    Err(self.stored_type().unfit(&format!("cannot have the attribute {name:?}")))
                } else if no_capture {
                    Ok(None)
                } else if kind.takes_number {
                    Err(needs_value(name))
                } else if kind.takes_type {
                    let pointee = sized(infer_parameter_type(self).element()?)?;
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

    pub fn remove_attribute(self, name: &str) -> Result<()> {
        let kind = AttributeKind::for_place(name, |kind| kind.on_parameter, "parameters")?;
        let (function, slot) = self.slot();
        // SAFETY: the slot is the function's, and removing an absent attribute does nothing.
        unsafe { LLVMRemoveEnumAttributeAtIndex(function.raw(), slot, kind.id) };
        self.module().mark_edited();
        Ok(())
    }
}

fn sized(pointee: Type) -> Result<Type> {
    if pointee.is_storable() { Ok(pointee) } else { Err(pointee.unfit("has no size, so it cannot be copied")) }
}

fn needs_value(name: &str) -> Error {
    Error::argument(format!("The attribute {name:?} needs a value, so it cannot be set by name alone."))
}

impl<'m> Function<'m> {
    /// Adds or removes `name`, one of LLVM's attributes without a value, and tells whether the function had it. The
    /// caller marks the module as edited.
    pub(crate) fn switch_attribute(self, name: &str, on: bool) -> bool {
        let (raw, whole) = (self.raw(), LLVMAttributeFunctionIndex);
        // SAFETY: the function is live, and the attribute takes no value.
        unsafe {
            let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
            let had = !LLVMGetEnumAttributeAtIndex(raw, whole, kind).is_null();
            if on {
                LLVMAddAttributeAtIndex(raw, whole, LLVMCreateEnumAttribute(self.module().raw_context(), kind, 0));
            } else {
                LLVMRemoveEnumAttributeAtIndex(raw, whole, kind);
            }
            had
        }
    }

    /// Takes off the mark by which clang's `-O0` keeps passes away, and tells whether it was there.
    pub(crate) fn allow_passes(self) -> bool {
        self.switch_attribute("optnone", false)
    }

    pub(crate) fn remove_string_attributes(self, keys: &[&str]) {
        for key in keys {
            let (key, length) = (key.as_ptr().cast(), key.len() as u32);
            // SAFETY: the function is live, and removing an absent attribute does nothing.
            unsafe { LLVMRemoveStringAttributeAtIndex(self.raw(), LLVMAttributeFunctionIndex, key, length) };
        }
    }

    /// The names of the attributes that hold, then the keys of the string attributes.
    pub fn attributes(self) -> Vec<Cow<'m, str>> {
        let raw = self.raw();
        // SAFETY: the value is a function, LLVM writes as many attributes as it counted, and a key
        // lives as long as the context.
        unsafe {
            let holds = |name: &&str| match (memory_limit(name), AttributeKind::find(name)) {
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

    /// Adds all of the attributes, or none. `NoCapture` goes to each parameter that is a pointer.
    pub fn add_attributes(self, names: &[String]) -> Result<()> {
        let is_no_capture = |name: &String| name.eq_ignore_ascii_case(NO_CAPTURE);
        let mut plain = Vec::new();
        for name in names.iter().filter(|name| memory_limit(name).is_none() && !is_no_capture(name)) {
            let kind = AttributeKind::for_place(name, |kind| kind.on_function, "functions")?;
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
            if names.iter().any(is_no_capture) {
                for pointer in self.parameters().filter(|parameter| parameter.stored_type().is_pointer()) {
                    rllvm_set_no_capture(pointer.raw());
                }
            }
        }
        self.module().mark_edited();
        Ok(())
    }
}

/// Whether a function has a function attribute, or a call has it from either end.
pub fn has_function_attribute(value: Value, name: &str) -> Result<bool> {
    let kind = AttributeKind::for_place(name, |kind| kind.on_function, "functions")?;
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

impl<'m> Call<'m> {
    /// The argument in `slot`, which counts from 1, and the parameter that takes it, if the call is direct.
    fn passed_at(self, slot: u64) -> Result<(Value<'m>, Option<Argument<'m>>)> {
        let count = self.arguments().len();
        let at = (slot as usize).wrapping_sub(1);
        let argument = self.arguments().nth(at).ok_or_else(|| {
            Error::new(ErrorKind::Index, format!("Index {slot} is out of range: the call has {count} arguments."))
        })?;
        Ok((argument, self.callee().cast().and_then(|callee: Function| callee.parameters().nth(at))))
    }

    /// Says whether the call copies what the argument in `slot` points to. A callee that says so overrules the call.
    pub fn set_by_value(self, slot: u64, on: bool) -> Result<()> {
        let kind = AttributeKind::for_place("ByVal", |kind| kind.on_parameter, "parameters")?;
        let (argument, parameter) = self.passed_at(slot)?;
        let context = self.module().raw_context();
        // SAFETY: the slot is one of the call's and of its callee's, and the attribute is made with a sized type.
        unsafe {
            let declared = parameter
                .map(|parameter| LLVMGetEnumAttributeAtIndex(parameter.slot().0.raw(), slot as u32, kind.id))
                .filter(|attribute| !attribute.is_null());
            if !on && declared.is_some() {
                return Err(Error::argument("The function that is called takes this argument by value."));
            } else if !on {
                LLVMRemoveCallSiteEnumAttribute(self.raw(), slot as u32, kind.id);
            } else if !argument.stored_type().is_pointer() {
                return Err(argument.stored_type().unfit("cannot have the attribute \"ByVal\""));
            } else if let Some(attribute) = declared {
                LLVMAddCallSiteAttribute(self.raw(), slot as u32, attribute);
            } else {
                let of_parameter = parameter.and_then(|parameter| parameter.declared_type().element().ok());
                let pointee = of_parameter.map_or_else(|| argument.declared_type().element(), Ok)?;
                let attribute = LLVMCreateTypeAttribute(context, kind.id, sized(pointee)?.realise(context));
                LLVMAddCallSiteAttribute(self.raw(), slot as u32, attribute);
            }
        }
        self.module().mark_edited();
        Ok(())
    }

    /// The alignment that the call states for the argument in `slot`, or 0.
    pub fn argument_alignment(self, slot: u64) -> Result<u64> {
        let kind = AttributeKind::for_place("Alignment", |kind| kind.on_parameter, "parameters")?;
        self.passed_at(slot)?;
        // SAFETY: the slot is one of the call's, and only an attribute that exists is read.
        unsafe {
            let found = LLVMGetCallSiteEnumAttribute(self.raw(), slot as u32, kind.id);
            Ok(if found.is_null() { 0 } else { LLVMGetEnumAttributeValue(found) })
        }
    }

    /// For each argument, whether the call or its callee gives it a parameter attribute.
    pub fn arguments_with_attribute(self, name: &str) -> Result<Vec<bool>> {
        let kind = AttributeKind::for_place(name, |kind| kind.on_parameter, "parameters")?;
        // SAFETY: the value is a call, and each position is that of an argument.
        unsafe {
            let positions = 0..LLVMGetNumArgOperands(self.raw());
            Ok(positions.map(|at| rllvm_call_argument_has_attribute(self.raw(), at, kind.id)).collect())
        }
    }
}
