//! Copying a function, within its module or to another.

use std::ptr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::c_name;
use crate::core::constants::initializer;
use crate::core::types::Type;
use crate::core::value::{Function, GlobalValue, GlobalVariable, class};
use crate::llvm_sys::core::*;
use crate::llvm_sys::debuginfo::LLVMStripModuleDebugInfo;
use crate::llvm_sys::prelude::LLVMAttributeRef;
use crate::llvm_sys::{LLVMAttributeFunctionIndex, LLVMLinkage};
use crate::read::bitcode::parse_trusted;
use crate::{Error, Module, Result, Value};

/// The same attribute in `module`'s context. Ranges, which are only hints, are left out.
///
/// # Safety
/// `attribute` is live.
unsafe fn copy_attribute(attribute: LLVMAttributeRef, module: &Module) -> Option<LLVMAttributeRef> {
    let context = module.raw_context();
    // SAFETY: each accessor follows the test for its kind of attribute.
    unsafe {
        if LLVMIsStringAttribute(attribute) != 0 {
            let (mut key_length, mut length) = (0, 0);
            let key = LLVMGetStringAttributeKind(attribute, &mut key_length);
            let value = LLVMGetStringAttributeValue(attribute, &mut length);
            return Some(LLVMCreateStringAttribute(context, key, key_length, value, length));
        }
        let kind = LLVMGetEnumAttributeKind(attribute);
        if LLVMIsTypeAttribute(attribute) != 0 {
            let ty = module.realise(Type::describe(LLVMGetTypeAttributeValue(attribute)));
            return Some(LLVMCreateTypeAttribute(context, kind, ty));
        }
        (LLVMIsEnumAttribute(attribute) != 0)
            .then(|| LLVMCreateEnumAttribute(context, kind, LLVMGetEnumAttributeValue(attribute)))
    }
}

/// A constant that no other module can name, such as a string, so that it has to be copied.
fn local_constant(symbol: Value) -> Option<GlobalVariable> {
    // SAFETY: only a global variable is asked.
    symbol
        .cast()
        .filter(|global: &GlobalVariable| global.is_local() && unsafe { LLVMIsGlobalConstant(global.raw()) } != 0)
}

impl<'m> Function<'m> {
    /// A declaration in `target` that is called as this function is.
    pub fn declare_in<'t>(self, target: &'t Module, name: &str) -> Result<Function<'t>> {
        let names: Vec<String> = self.parameters().map(|parameter| parameter.name().into()).collect();
        let copy = target.add_function(name, self.function_type()?, &names)?;
        // SAFETY: both are functions with these slots, and LLVM writes as many attributes as it counted.
        unsafe {
            LLVMSetFunctionCallConv(copy.raw(), LLVMGetFunctionCallConv(self.raw()));
            for slot in (0..=names.len() as u32).chain([LLVMAttributeFunctionIndex]) {
                let mut attributes = vec![ptr::null_mut(); LLVMGetAttributeCountAtIndex(self.raw(), slot) as usize];
                LLVMGetAttributesAtIndex(self.raw(), slot, attributes.as_mut_ptr());
                for attribute in attributes.into_iter().filter_map(|attribute| copy_attribute(attribute, target)) {
                    LLVMAddAttributeAtIndex(copy.raw(), slot, attribute);
                }
            }
        }
        Ok(copy)
    }

    /// The other symbols that the body refers to, directly or through local constants.
    fn referenced_symbols(self) -> Result<Vec<GlobalValue<'m>>> {
        let mut pending: Vec<_> = self.instructions().flat_map(Value::operands).chain(self.personality()).collect();
        let (mut seen, mut symbols) = (FxHashSet::from_iter([self.any()]), Vec::new());
        while let Some(value) = pending.pop() {
            if !value.is(LLVMIsAConstant) || !seen.insert(value) {
                continue;
            }
            if value.is(LLVMIsABlockAddress) {
                return Err(Error::argument("A function that takes the address of a block cannot be copied."));
            }
            symbols.extend(value.cast::<class::GlobalValue>());
            if !value.is(LLVMIsAGlobalValue) || local_constant(value).is_some() {
                pending.extend(value.operands());
            }
        }
        Ok(symbols)
    }

    /// A definition in `target`, without debug information. The body is taken from a twin of this module.
    pub fn copy_to<'t>(self, target: &'t Module, name: &str) -> Result<Function<'t>> {
        let source = self.module();
        let at_home = ptr::eq(source, target);
        let twin = if at_home {
            source.scratch_copy()?
        } else {
            parse_trusted(target.context.clone(), &source.bitcode()?, &source.name())?
        };
        // SAFETY: the twin is live, and has no handles.
        unsafe { LLVMStripModuleDebugInfo(twin.raw()) };
        let position = source.functions().position(|function| function == self);
        let donor = position.and_then(|at| twin.functions().nth(at)).expect("the twin has the same functions");
        let originals: FxHashMap<_, _> = twin.symbols().map(Value::raw).zip(source.symbols()).collect();
        let symbols = donor.referenced_symbols()?;
        let hidden = |symbol: &&GlobalValue| !at_home && symbol.is_local() && local_constant(symbol.any()).is_none();
        if let Some(symbol) = symbols.iter().find(hidden) {
            let name = symbol.name();
            return Err(Error::argument(format!("The function uses `{name}`, which is private to its module.")));
        }
        let copy = donor.declare_in(target, name)?;
        // SAFETY: the twin shares the target's context, each replacement has the type of what it replaces, and
        // afterwards the moved blocks refer to nothing in the twin.
        unsafe {
            for symbol in symbols {
                let counterpart = if at_home { originals[&symbol.raw()].raw() } else { import(symbol, target)?.raw() };
                LLVMReplaceAllUsesWith(symbol.raw(), counterpart);
            }
            LLVMReplaceAllUsesWith(donor.raw(), copy.raw());
            donor
                .parameters()
                .zip(copy.parameters())
                .for_each(|(old, new)| LLVMReplaceAllUsesWith(old.raw(), new.raw()));
            donor.personality().inspect(|routine| LLVMSetPersonalityFn(copy.raw(), routine.raw()));
            for block in donor.blocks().collect::<Vec<_>>() {
                LLVMRemoveBasicBlockFromParent(block.raw_block());
                LLVMAppendExistingBasicBlock(copy.raw(), block.raw_block());
            }
        }
        Ok(copy)
    }
}

/// What stands for `symbol` in `target`: its namesake, a declaration, or a copy of a local constant.
///
/// # Safety
/// The symbol's module shares the target's context.
unsafe fn import<'t>(symbol: GlobalValue, target: &'t Module) -> Result<Value<'t>> {
    let fits =
        |known: &GlobalValue| !symbol.is_local() && !known.is_local() && known.stored_type() == symbol.stored_type();
    if let Some(known) = target.symbol(&symbol.name()).filter(fits) {
        return Ok(known.any());
    }
    if let Some(function) = symbol.cast::<class::Function>() {
        return function.declare_in(target, &symbol.name()).map(Value::any);
    }
    let (raw, name) = (symbol.raw(), c_name(&symbol.name()));
    // SAFETY: the caller's promise lets the target use the symbol's types and constants.
    unsafe {
        let ty = LLVMGlobalGetValueType(raw);
        if LLVMGetTypeKind(ty) == crate::llvm_sys::LLVMTypeKind::LLVMFunctionTypeKind {
            return Ok(Value::from_raw(target, LLVMAddFunction(target.raw(), name.as_ptr(), ty)));
        }
        let made =
            LLVMAddGlobalInAddressSpace(target.raw(), ty, name.as_ptr(), LLVMGetPointerAddressSpace(LLVMTypeOf(raw)));
        if symbol.is(LLVMIsAGlobalVariable) {
            LLVMSetGlobalConstant(made, LLVMIsGlobalConstant(raw));
            LLVMSetThreadLocal(made, LLVMIsThreadLocal(raw));
            LLVMSetAlignment(made, LLVMGetAlignment(raw));
        }
        if let Some(value) = local_constant(symbol.any()).and_then(initializer) {
            LLVMSetInitializer(made, value.raw());
            LLVMSetLinkage(made, LLVMLinkage::LLVMPrivateLinkage);
        }
        Ok(Value::from_raw(target, made))
    }
}
