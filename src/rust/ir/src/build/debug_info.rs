//! New debug information. Each node is whole when it is made, so LLVM's own builder lasts for one call.

use std::ptr::{self, null_mut};

use super::Builder;
use crate::core::debug_info::DebugNode;
use crate::core::metadata::Metadata;
use crate::core::value::{Function, Instruction};
use crate::llvm_sys::LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorWarning;
use crate::llvm_sys::core::*;
use crate::llvm_sys::debuginfo::LLVMDWARFSourceLanguage::*;
use crate::llvm_sys::debuginfo::*;
use crate::llvm_sys::prelude::{LLVMDIBuilderRef, LLVMMetadataRef};
use crate::sys::{rllvm_scope_subprogram, rllvm_set_unit};
use crate::{Error, Module, Result, Value};

const VERSION_FLAG: &str = "Debug Info Version";
const TYPES: &[&str] = &["DIBasicType", "DIDerivedType", "DICompositeType", "DISubroutineType", "DIStringType"];

/// DWARF's names and numbers, without `DW_ATE_`.
#[rustfmt::skip]
pub const ENCODINGS: [(&str, u32); 8] = [
    ("address", 1), ("boolean", 2), ("complex_float", 3), ("float", 4), ("signed", 5), ("signed_char", 6),
    ("unsigned", 7), ("unsigned_char", 8),
];

/// DWARF's names and numbers, without `DW_LANG_`.
pub const LANGUAGES: [(&str, u32); 7] =
    [("C89", 1), ("C", 2), ("C_plus_plus", 4), ("Fortran77", 7), ("Fortran90", 8), ("C99", 12), ("C11", 29)];

fn language(number: u32) -> LLVMDWARFSourceLanguage {
    match number {
        1 => LLVMDWARFSourceLanguageC89,
        4 => LLVMDWARFSourceLanguageC_plus_plus,
        7 => LLVMDWARFSourceLanguageFortran77,
        8 => LLVMDWARFSourceLanguageFortran90,
        12 => LLVMDWARFSourceLanguageC99,
        29 => LLVMDWARFSourceLanguageC11,
        _ => LLVMDWARFSourceLanguageC,
    }
}

/// A line and a column, each 0 if it is not known.
#[derive(Clone, Copy)]
pub struct Position {
    pub line: u32,
    pub column: u16,
}

pub struct DebugBuilder<'m> {
    raw: LLVMDIBuilderRef,
    module: &'m Module,
}

impl Drop for DebugBuilder<'_> {
    fn drop(&mut self) {
        // SAFETY: the builder is ours, and has made no temporary nodes.
        unsafe { LLVMDisposeDIBuilder(self.raw) }
    }
}

impl<'m> DebugBuilder<'m> {
    pub fn new(module: &'m Module) -> Self {
        // SAFETY: the module is live.
        Self { raw: unsafe { LLVMCreateDIBuilder(module.raw()) }, module }
    }

    /// The argument `name`, which must be of this module and of one of `classes`.
    fn node(&self, name: &str, node: Metadata, classes: &[&str]) -> Result<LLVMMetadataRef> {
        let class = node.metadata_class();
        if !classes.contains(&class) {
            return Err(Error::argument(format!("`{name}` must be a {}, not a {class}.", classes.join(" or "))));
        }
        if !ptr::eq(node.module(), self.module) {
            return Err(Error::argument(format!("`{name}` belongs to another module.")));
        }
        Ok(node.unwrap())
    }

    fn scope(&self, name: &str, scope: Metadata) -> Result<LLVMMetadataRef> {
        self.node(name, scope, &["DISubprogram", "DILexicalBlock"])
    }

    /// `None` is `void`.
    fn type_or_void(&self, name: &str, ty: Option<Metadata>) -> Result<LLVMMetadataRef> {
        ty.map_or(Ok(null_mut()), |ty| self.node(name, ty, TYPES))
    }

    /// # Safety
    /// `raw` is a node of this module.
    unsafe fn made(&self, raw: LLVMMetadataRef) -> Metadata<'m> {
        // SAFETY: the caller's promise.
        unsafe { Metadata::wrap(self.module, raw) }.expect("a node was made")
    }

    pub fn unit(&self, [file, directory]: [&str; 2], dwarf_language: u32, producer: &str) -> Metadata<'m> {
        let (module, none) = (self.module, c"".as_ptr());
        module.mark_edited();
        // SAFETY: each text goes with its length, and this builder has made no other unit.
        unsafe {
            let (key, length) = (VERSION_FLAG.as_ptr().cast(), VERSION_FLAG.len());
            if LLVMGetModuleFlag(module.raw(), key, length).is_null() {
                let version =
                    LLVMConstInt(LLVMInt32TypeInContext(module.raw_context()), LLVMDebugMetadataVersion().into(), 0);
                LLVMAddModuleFlag(
                    module.raw(),
                    LLVMModuleFlagBehaviorWarning,
                    key,
                    length,
                    LLVMValueAsMetadata(version),
                );
            }
            let (name, folder) = (file.as_ptr().cast(), directory.as_ptr().cast());
            let file = LLVMDIBuilderCreateFile(self.raw, name, file.len(), folder, directory.len());
            let (language, full) = (language(dwarf_language), LLVMDWARFEmissionKind::LLVMDWARFEmissionKindFull);
            #[rustfmt::skip]
            let unit = LLVMDIBuilderCreateCompileUnit(
                self.raw, language, file, producer.as_ptr().cast(), producer.len(), 0, none, 0, 0, none, 0, full, 0, 0,
                0, none, 0, none, 0,
            );
            self.made(unit)
        }
    }

    pub fn basic_type(&self, name: &str, bits: u64, encoding: u32) -> Metadata<'m> {
        let (text, length) = (name.as_ptr().cast(), name.len());
        // SAFETY: the name goes with its length.
        unsafe { self.made(LLVMDIBuilderCreateBasicType(self.raw, text, length, bits, encoding, LLVMDIFlagZero)) }
    }

    pub fn pointer_type(&self, target: Option<Metadata>, name: &str) -> Result<Metadata<'m>> {
        let target = self.type_or_void("baseType", target)?;
        let pointer = crate::core::types::Type::pointer(None, 0)?;
        let bits = 8 * crate::codegen::data_layout::measure(&self.module.layout(), pointer)?.size;
        let (text, length) = (name.as_ptr().cast(), name.len());
        // SAFETY: the target is a type or null, and the name goes with its length.
        Ok(unsafe { self.made(LLVMDIBuilderCreatePointerType(self.raw, target, bits, 0, 0, text, length)) })
    }

    pub fn array_type(&self, element: Metadata, count: u64) -> Result<Metadata<'m>> {
        let raw = self.node("baseType", element, TYPES)?;
        let bits = bits_of(element).checked_mul(count).ok_or_else(|| Error::argument("The array is too large."))?;
        // SAFETY: the element is a type, and there is one subrange.
        unsafe {
            let mut range = LLVMDIBuilderGetOrCreateSubrange(self.raw, 0, count as i64);
            Ok(self.made(LLVMDIBuilderCreateArrayType(self.raw, bits, 0, raw, &mut range, 1)))
        }
    }

    /// The fields of `layout` have the given names and types.
    pub fn struct_type(
        &self,
        name: &str,
        layout: crate::core::types::Type,
        fields: &[(String, Metadata)],
    ) -> Result<Metadata<'m>> {
        let is_struct = matches!(layout.shape(), crate::core::types::Shape::Struct { .. });
        if !is_struct || layout.parts().len() != fields.len() {
            return Err(layout.unfit(&format!("is not a struct of {} field(s)", fields.len())));
        }
        let measures = crate::codegen::data_layout::measure(&self.module.layout(), layout)?;
        let (raw, nothing, flags) = (self.raw, null_mut(), LLVMDIFlagZero);
        let member = |((name, ty), offset): (&(String, Metadata), u64)| {
            let (text, bits, ty) = (name.as_ptr().cast(), bits_of(*ty), self.node("fields", *ty, TYPES)?);
            let (length, offset) = (name.len(), offset.saturating_mul(8));
            // SAFETY: the name goes with its length, and the type is of this module.
            Ok(unsafe {
                LLVMDIBuilderCreateMemberType(raw, nothing, text, length, nothing, 0, bits, 0, offset, flags, ty)
            })
        };
        let mut members = fields.iter().zip(measures.offsets).map(member).collect::<Result<Vec<_>>>()?;
        // SAFETY: the name and the members go with their lengths.
        #[rustfmt::skip]
        let record = unsafe {
            self.made(LLVMDIBuilderCreateStructType(
                raw, nothing, name.as_ptr().cast(), name.len(), nothing, 0, measures.size.saturating_mul(8), 0, flags,
                nothing, members.as_mut_ptr(), members.len() as u32, 0, nothing, c"".as_ptr(), 0,
            ))
        };
        Ok(record)
    }

    /// `types` has the result first.
    pub fn function_type(&self, types: &[Option<Metadata>]) -> Result<Metadata<'m>> {
        if types.is_empty() || types[1..].iter().any(Option::is_none) {
            return Err(Error::argument("`args` must be the result's type, or NULL, and then each parameter's."));
        }
        let mut types = types.iter().map(|&ty| self.type_or_void("args", ty)).collect::<Result<Vec<_>>>()?;
        let (start, count) = (types.as_mut_ptr(), types.len() as u32);
        // SAFETY: each is a type or null. LLVM does not use the file.
        Ok(unsafe { self.made(LLVMDIBuilderCreateSubroutineType(self.raw, null_mut(), start, count, LLVMDIFlagZero)) })
    }

    /// Describes `function`. What it holds already goes to line 0, since the verifier wants a place for each call.
    pub fn function(&self, unit: Metadata, function: Function, ty: Metadata, line: u32) -> Result<Metadata<'m>> {
        let (unit, ty) = (self.node("cu", unit, &["DICompileUnit"])?, self.node("type", ty, &["DISubroutineType"])?);
        if !ptr::eq(function.module(), self.module) {
            return Err(Error::argument("`func` belongs to another module."));
        }
        if DebugNode::of(function.any())?.is_some() {
            return Err(Error::argument("`func` has debug information already: see stripDebugInfo()."));
        }
        let name = function.name();
        self.module.mark_edited();
        // SAFETY: each node is of the class that LLVM expects, and a definition's subprogram is distinct.
        unsafe {
            let file = LLVMDIScopeGetFile(unit);
            #[rustfmt::skip]
            let subprogram = LLVMDIBuilderCreateFunction(
                self.raw, file, name.as_ptr().cast(), name.len(), c"".as_ptr(), 0, file, line, ty,
                function.is_local().into(), 1, line, LLVMDIFlagPrototyped, 0,
            );
            rllvm_set_unit(subprogram, unit);
            LLVMSetSubprogram(function.raw(), subprogram);
            let nowhere = LLVMDIBuilderCreateDebugLocation(self.module.raw_context(), 0, 0, subprogram, null_mut());
            function.instructions().for_each(|instruction| LLVMInstructionSetDebugLoc(instruction.raw(), nowhere));
            Ok(self.made(subprogram))
        }
    }

    pub fn lexical_block(&self, scope: Metadata, at: Position) -> Result<Metadata<'m>> {
        let scope = self.scope("scope", scope)?;
        // SAFETY: the node is a local scope.
        unsafe {
            let file = LLVMDIScopeGetFile(scope);
            Ok(self.made(LLVMDIBuilderCreateLexicalBlock(self.raw, scope, file, at.line, at.column.into())))
        }
    }

    /// A place in `scope`, which must be within the function that `builder` is in.
    pub fn location(&self, builder: &Builder, scope: Metadata, at: Position) -> Result<Metadata<'m>> {
        let scope = self.scope("scope", scope)?;
        // SAFETY: the node is a local scope.
        unsafe {
            if !builder.is_within(scope) {
                return Err(Error::argument(format!("The scope is not within `{}`.", builder.function.name())));
            }
            let context = self.module.raw_context();
            Ok(self.made(LLVMDIBuilderCreateDebugLocation(context, at.line, at.column.into(), scope, null_mut())))
        }
    }

    /// Says at `builder` that a variable lives in the local `value`, or else has that value. `parameter` counts from 1.
    pub fn variable(
        &self,
        builder: &Builder<'m>,
        (scope, line): (Metadata, u32),
        (value, name): (Value<'m>, &str),
        ty: Metadata,
        parameter: u16,
    ) -> Result<Metadata<'m>> {
        let location = self.location(builder, scope, Position { line, column: 0 })?.unwrap();
        let (scope, ty) = (scope.unwrap(), self.node("di_type", ty, TYPES)?);
        let value = builder.scope.value("var", &super::Operand::Value(value), None)?;
        if builder.before.is_some_and(|before| before.is(LLVMIsAPHINode) || before.is(LLVMIsALandingPadInst))
            || builder.before.is_none() && builder.block.terminator().is_some()
        {
            return Err(Error::argument("A variable cannot be described before a phi node or after a terminator."));
        }
        let (raw, text, length, flags) = (self.raw, name.as_ptr().cast(), name.len(), LLVMDIFlagZero);
        self.module.mark_edited();
        // SAFETY: each node has the class that LLVM expects, and the value and scope are of the builder's function.
        unsafe {
            let file = LLVMDIScopeGetFile(scope);
            let variable = match parameter.into() {
                0 => LLVMDIBuilderCreateAutoVariable(raw, scope, text, length, file, line, ty, 0, flags, 0),
                at => LLVMDIBuilderCreateParameterVariable(raw, scope, text, length, at, file, line, ty, 0, flags),
            };
            let (plain, block) = (LLVMDIBuilderCreateExpression(raw, null_mut(), 0), builder.block.raw_block());
            let (declares, value) = (value.is(LLVMIsAAllocaInst), value.raw());
            match (builder.before.map(Value::raw), declares) {
                (Some(next), true) => {
                    LLVMDIBuilderInsertDeclareRecordBefore(raw, value, variable, plain, location, next)
                }
                (Some(next), false) => {
                    LLVMDIBuilderInsertDbgValueRecordBefore(raw, value, variable, plain, location, next)
                }
                (None, true) => LLVMDIBuilderInsertDeclareRecordAtEnd(raw, value, variable, plain, location, block),
                (None, false) => LLVMDIBuilderInsertDbgValueRecordAtEnd(raw, value, variable, plain, location, block),
            };
            Ok(self.made(variable))
        }
    }
}

/// The size of a type, which a typedef does not state itself.
fn bits_of(ty: Metadata) -> u64 {
    DebugNode::new(ty).unqualified().map_or(0, |ty| ty.fields.bits)
}

impl Builder<'_> {
    /// # Safety
    /// `scope` is live metadata.
    unsafe fn is_within(&self, scope: LLVMMetadataRef) -> bool {
        // SAFETY: the caller's promise, and the builder's function is live.
        unsafe { rllvm_scope_subprogram(scope) == LLVMGetSubprogram(self.function.raw()) }
    }

    /// Gives `location` to what is built from now on. One that is in another function is passed over.
    pub fn locate(&self, location: Metadata) {
        // SAFETY: only a location is asked for its scope, which is of this function.
        unsafe {
            if location.metadata_class() == "DILocation" && self.is_within(LLVMDILocationGetScope(location.unwrap())) {
                LLVMSetCurrentDebugLocation2(self.raw, location.unwrap());
            }
        }
    }
}

impl<'m> Instruction<'m> {
    pub fn set_location(self, scope: Metadata, at: Position) -> Result<()> {
        let location = DebugBuilder::new(self.module()).location(&Builder::at(self.any())?, scope, at)?;
        self.any().attach("dbg", location)
    }
}
