//! Metadata: nodes, their attachments to values, and a module's named lists of them.
//!
//! A node is held as the `MetadataAsValue` that wraps it, so it has a handle like any other value.
//! LLVM wraps a node of one constant, such as `!{i64 8}`, as that constant; the shim undoes this.

use std::borrow::Cow;
use std::ffi::{CStr, CString};
use std::ptr;

use crate::core::constants::Literal;
use crate::core::value::{Class, Constant};
use crate::ffi::{borrow_text, follow, take_message};
use crate::llvm_sys::LLVMValueKind;
use crate::llvm_sys::core::*;
use crate::llvm_sys::debuginfo::LLVMInstructionGetDebugLoc;
use crate::llvm_sys::prelude::*;
use crate::sys::{
    rllvm_metadata_class, rllvm_metadata_is_node, rllvm_metadata_kind_name, rllvm_metadata_of, rllvm_metadata_text,
};
use crate::{Error, Module, Result, Value};

pub enum MetadataClass {}

impl Class for MetadataClass {
    const NAME: &'static str = "Metadata";
    fn includes(value: Value) -> bool {
        // SAFETY: every live value has a kind.
        unsafe { LLVMGetValueKind(value.raw()) == LLVMValueKind::LLVMMetadataAsValueValueKind }
    }
}

pub type Metadata<'m> = Value<'m, MetadataClass>;

/// An operand for a new node.
pub enum Operand<'a> {
    Null,
    Text(String),
    Constant(Constant<'a>),
    Metadata(Metadata<'a>),
}

impl<'m> Metadata<'m> {
    /// # Safety
    /// `raw` is null, or live metadata in `module`'s context.
    pub(crate) unsafe fn wrap(module: &'m Module, raw: LLVMMetadataRef) -> Option<Self> {
        // SAFETY: the caller's promise.
        (!raw.is_null()).then(|| unsafe { Value::from_raw(module, LLVMMetadataAsValue(module.raw_context(), raw)) })
    }

    pub(crate) fn unwrap(self) -> LLVMMetadataRef {
        // SAFETY: the value wraps metadata.
        unsafe { rllvm_metadata_of(self.raw()) }
    }

    /// LLVM's leaf class for the metadata, such as `DIFile`.
    pub fn metadata_class(self) -> &'static str {
        // SAFETY: the shim returns string literals.
        unsafe { CStr::from_ptr(rllvm_metadata_class(self.unwrap())) }.to_str().expect("class names are ASCII")
    }

    fn is_node(self) -> bool {
        // SAFETY: the metadata is live.
        unsafe { rllvm_metadata_is_node(self.unwrap()) }
    }

    /// As IR spells it, with the numbers that nodes have when the module is printed.
    pub fn metadata_text(self) -> String {
        // SAFETY: the metadata is of the module's context, and the string is ours to free.
        unsafe { take_message(rllvm_metadata_text(self.unwrap(), self.module().raw())) }
    }

    /// The content of an `MDString`.
    pub fn string(self) -> Option<Cow<'m, str>> {
        let mut length = 0;
        // SAFETY: LLVM gives null unless this is a string, which lives as long as the context.
        unsafe {
            let start = LLVMGetMDString(self.raw(), &mut length);
            (!start.is_null()).then(|| {
                borrow_text(|full| {
                    *full = length as usize;
                    start
                })
            })
        }
    }

    /// A node's operands: constants, metadata, and `None` for null.
    pub fn node_operands(self) -> Vec<Option<Value<'m>>> {
        if !self.is_node() {
            return Vec::new();
        }
        // SAFETY: this is a node, and LLVM writes as many operands as it counted.
        unsafe {
            let mut operands = vec![ptr::null_mut(); LLVMGetMDNodeNumOperands(self.raw()) as usize];
            LLVMGetMDNodeOperands(self.raw(), operands.as_mut_ptr());
            operands.into_iter().map(|raw| Value::from_nullable(self.module(), raw)).collect()
        }
    }

    pub fn node(module: &'m Module, operands: &[Operand]) -> Result<Self> {
        let context = module.raw_context();
        // SAFETY: each operand is made in, or checked to belong to, the module's context.
        unsafe {
            let make = |operand: &Operand| match operand {
                Operand::Null => Ok(ptr::null_mut()),
                Operand::Text(text) => Ok(LLVMMDStringInContext2(context, text.as_ptr().cast(), text.len())),
                Operand::Constant(constant) => Ok(LLVMValueAsMetadata(Literal::Copy(*constant).realise(module)?.raw())),
                Operand::Metadata(metadata) => metadata.in_module(module),
            };
            let mut raw = operands.iter().map(make).collect::<Result<Vec<_>>>()?;
            Ok(Self::wrap(module, LLVMMDNodeInContext2(context, raw.as_mut_ptr(), raw.len())).expect("a node was made"))
        }
    }

    fn in_module(self, module: &Module) -> Result<LLVMMetadataRef> {
        if !ptr::eq(self.module(), module) {
            return Err(Error::argument("This metadata belongs to another module."));
        }
        Ok(self.unwrap())
    }

    /// The node, for storing under `name`. LLVM casts what it finds under some names unchecked.
    fn stored_as(self, name: &str, module: &Module, debug_class: &str) -> Result<LLVMMetadataRef> {
        let operands = self.node_operands();
        let (fits, wanted) = match name {
            "" => return Err(Error::argument("The name of metadata cannot be empty.")),
            "dbg" | "llvm.dbg.cu" => (self.metadata_class() == debug_class, debug_class),
            "DIAssignID" => (self.metadata_class() == name, name),
            "llvm.loop" => (operands.first() == Some(&Some(self.any())), "loop's node, whose first operand is itself"),
            "llvm.module.flags" => (
                matches!(operands[..], [Some(behaviour), Some(key), Some(_)]
                    if behaviour.is(LLVMIsAConstantInt) && key.is(LLVMIsAMDString)),
                "node of a behaviour, a key and a value",
            ),
            _ => (self.is_node(), "node"),
        };
        if !fits {
            return Err(Error::argument(format!("The metadata {name:?} must be a {wanted}.")));
        }
        self.in_module(module)
    }
}

impl<'m> Value<'m> {
    /// The class of the `!dbg` attachment, for the values that can have attachments.
    fn debug_class(self) -> Result<&'static str> {
        if self.is(LLVMIsAInstruction) {
            Ok("DILocation")
        } else if self.is(LLVMIsAFunction) {
            Ok("DISubprogram")
        } else if self.is(LLVMIsAGlobalVariable) {
            Ok("DIGlobalVariableExpression")
        } else {
            Err(self.mismatch("an Instruction, a Function or a GlobalVariable"))
        }
    }

    /// The nodes attached to an instruction or a global, by kind.
    pub fn attachments(self) -> Result<Vec<(Cow<'m, str>, Metadata<'m>)>> {
        self.debug_class()?;
        let (module, instruction) = (self.module(), self.is(LLVMIsAInstruction));
        let list = if instruction { LLVMInstructionGetAllMetadataOtherThanDebugLoc } else { LLVMGlobalCopyAllMetadata };
        let (mut found, mut count) = (Vec::new(), 0);
        // SAFETY: each accessor suits the value's class, and the entries are freed after their last use.
        unsafe {
            if instruction {
                found.extend(
                    Metadata::wrap(module, LLVMInstructionGetDebugLoc(self.raw())).map(|at| ("dbg".into(), at)),
                );
            }
            let entries = list(self.raw(), &mut count);
            for index in 0..count as u32 {
                let kind = LLVMValueMetadataEntriesGetKind(entries, index);
                let name = borrow_text(|length| rllvm_metadata_kind_name(module.raw_context(), kind, length));
                found.extend(
                    Metadata::wrap(module, LLVMValueMetadataEntriesGetMetadata(entries, index))
                        .map(|node| (name, node)),
                );
            }
            LLVMDisposeValueMetadataEntries(entries);
        }
        Ok(found)
    }

    /// Attaches `node`, in place of any other of that kind.
    pub fn attach(self, kind: &str, node: Metadata) -> Result<()> {
        let raw = node.stored_as(kind, self.module(), self.debug_class()?)?;
        // SAFETY: the node is of this module and suits the kind, and the setter suits the value.
        unsafe {
            let kind = LLVMGetMDKindIDInContext(self.module().raw_context(), kind.as_ptr().cast(), kind.len() as u32);
            if self.is(LLVMIsAInstruction) {
                LLVMSetMetadata(self.raw(), kind, node.raw());
            } else {
                LLVMGlobalSetMetadata(self.raw(), kind, raw);
            }
        }
        self.module().mark_edited();
        Ok(())
    }
}

impl Module {
    pub fn metadata_names(&self) -> Vec<Cow<'_, str>> {
        // SAFETY: the pair walks this module's named metadata, which owns its names.
        unsafe {
            follow(LLVMGetFirstNamedMetadata(self.raw()), LLVMGetNextNamedMetadata)
                .map(|named| borrow_text(|length| LLVMGetNamedMetadataName(named, length)))
                .collect()
        }
    }

    /// The nodes listed under `name`, if there are any.
    pub fn named_metadata(&self, name: &str) -> Vec<Metadata<'_>> {
        let name = CString::new(name).unwrap_or_default();
        // SAFETY: LLVM writes as many wrapped nodes as it counted.
        unsafe {
            let mut nodes = vec![ptr::null_mut(); LLVMGetNamedMetadataNumOperands(self.raw(), name.as_ptr()) as usize];
            LLVMGetNamedMetadataOperands(self.raw(), name.as_ptr(), nodes.as_mut_ptr());
            nodes.into_iter().map(|raw| Value::from_raw(self, raw)).collect()
        }
    }

    /// Makes an empty list called `name`, unless there is a list of that name.
    pub fn create_named_metadata(&self, name: &str) -> Result<()> {
        if name.is_empty() {
            return Err(Error::argument("The name of metadata cannot be empty."));
        }
        // SAFETY: the module is live, and LLVM reads within the name.
        unsafe { LLVMGetOrInsertNamedMetadata(self.raw(), name.as_ptr().cast(), name.len()) };
        self.mark_edited();
        Ok(())
    }

    pub fn add_named_metadata(&self, name: &str, node: Metadata) -> Result<()> {
        node.stored_as(name, self, "DICompileUnit")?;
        let name = CString::new(name).unwrap_or_default();
        // SAFETY: the node is of this module and suits the name.
        unsafe { LLVMAddNamedMetadataOperand(self.raw(), name.as_ptr(), node.raw()) };
        self.mark_edited();
        Ok(())
    }
}
