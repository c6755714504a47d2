//! Debug information: what the source called things, where they were, and their types.

use std::borrow::Cow;
use std::ffi::c_void;
use std::mem::MaybeUninit;

use crate::core::metadata::Metadata;
use crate::core::value::{Constant, Function};
use crate::llvm_sys::debuginfo::{LLVMGetSubprogram, LLVMStripModuleDebugInfo};
use crate::llvm_sys::prelude::*;
use crate::sys::{
    DebugFields, rllvm_debug_node, rllvm_debug_number, rllvm_find_debug_info, rllvm_strip_function_debug_info,
};
use crate::{Module, Result, Value};

/// Numbers from the DWARF standard.
pub(crate) mod dwarf {
    /// `DW_TAG_class_type`, `structure_type` and `union_type`.
    pub const RECORDS: [u32; 3] = [0x02, 0x13, 0x17];
    pub const POINTER: u32 = 0x0f;
    pub const REFERENCE: u32 = 0x10;
    pub const CONST: u32 = 0x26;
    pub const ENUMERATION: u32 = 0x04;
    /// `DW_TAG_pointer_type`, `reference_type` and `rvalue_reference_type`.
    pub const POINTERS: [u32; 3] = [POINTER, REFERENCE, 0x42];
    /// `DW_TAG_enumeration_type`, `typedef`, `const_type`, `volatile_type`, `restrict_type` and `atomic_type`.
    pub const ALIASES: [u32; 6] = [ENUMERATION, 0x16, CONST, 0x35, 0x37, 0x47];
    /// `DW_ATE_float`.
    pub const FLOAT: u32 = 0x04;
    /// `DW_ATE_boolean`, `signed`, `signed_char`, `unsigned` and `unsigned_char`.
    pub const INTEGERS: [u32; 5] = [0x02, 0x05, 0x06, 0x07, 0x08];
}

/// The longest chain of types that is followed. Ill-formed debug information can hold a cycle.
pub(crate) const MAX_CHAIN: usize = 64;

/// What [`Module::debug_nodes`] finds, in the shim's order.
pub const GROUPS: [&str; 5] = ["compileUnits", "subprograms", "globalVariables", "types", "scopes"];

#[derive(Clone, Copy)]
pub struct DebugNode<'m> {
    pub metadata: Metadata<'m>,
    pub fields: DebugFields,
}

impl<'m> DebugNode<'m> {
    pub fn new(metadata: Metadata<'m>) -> Self {
        let mut fields = MaybeUninit::uninit();
        // SAFETY: the shim accepts any metadata, and fills every field.
        let fields = unsafe {
            rllvm_debug_node(metadata.unwrap(), fields.as_mut_ptr());
            fields.assume_init()
        };
        Self { metadata, fields }
    }

    /// The node that `value` is, or the one that describes it.
    pub fn of(value: Value<'m>) -> Result<Option<Self>> {
        let metadata = match value.cast() {
            None => value.attachments()?.into_iter().find(|(kind, _)| kind == "dbg").map(|(_, node)| node),
            itself => itself,
        };
        Ok(metadata.map(Self::new))
    }

    fn child(self, field: LLVMMetadataRef) -> Option<Metadata<'m>> {
        // SAFETY: the field is null or an operand of a live node.
        unsafe { Metadata::wrap(self.metadata.module(), field) }
    }

    pub fn name(self) -> Option<Cow<'m, str>> {
        self.child(self.fields.name)?.string()
    }

    pub fn filename(self) -> Option<Cow<'m, str>> {
        self.child(self.fields.filename)?.string()
    }

    pub fn directory(self) -> Option<Cow<'m, str>> {
        self.child(self.fields.directory)?.string()
    }

    pub fn producer(self) -> Option<Cow<'m, str>> {
        self.child(self.fields.producer)?.string()
    }

    /// What a type is derived from, or the type of a variable or a subprogram.
    pub fn base_type(self) -> Option<Self> {
        self.child(self.fields.base_type).map(Self::new)
    }

    /// Members, enumerators or dimensions; or a signature's result and parameters, `None` for `void`.
    pub fn elements(self) -> Vec<Option<Self>> {
        let operands = self.child(self.fields.elements).map(Metadata::node_operands).unwrap_or_default();
        operands.into_iter().map(|operand| operand?.cast().map(Self::new)).collect()
    }

    /// An enumerator's value, or the length of an array's dimension.
    pub fn number(self) -> Option<Constant<'m>> {
        // SAFETY: the shim accepts any metadata, and gives null or a constant of its context.
        unsafe { Value::from_nullable(self.metadata.module(), rllvm_debug_number(self.metadata.unwrap())) }
    }

    /// This type without its typedefs and qualifiers. `None` is `void`.
    pub(crate) fn unqualified(self) -> Option<Self> {
        std::iter::successors(Some(self), |node| node.base_type())
            .take(MAX_CHAIN)
            .find(|node| !dwarf::ALIASES.contains(&node.fields.tag))
    }

    pub(crate) fn is_record(self) -> bool {
        dwarf::RECORDS.contains(&self.fields.tag)
    }
}

/// The types that the source gave to a function's result and parameters.
pub(crate) struct SourceSignature<'m> {
    pub is_optimized: bool,
    /// The result first. `None` is `void`, or at the end `...`.
    types: Vec<Option<DebugNode<'m>>>,
    /// Whether there is one for each of the IR's parameters. The ABI may split, drop or add some.
    pub lines_up: bool,
}

impl<'m> SourceSignature<'m> {
    pub fn of(function: Function<'m>) -> Option<Self> {
        // SAFETY: the value is a function, and only a subprogram can be attached to one as `!dbg`.
        let subprogram =
            DebugNode::new(unsafe { Metadata::wrap(function.module(), LLVMGetSubprogram(function.raw())) }?);
        let types = subprogram.base_type()?.elements();
        let lines_up = types.iter().skip(1).flatten().count() == function.parameters().count();
        Some(Self { is_optimized: subprogram.fields.is_optimized, types, lines_up })
    }

    /// The type of the result (slot 0) or a parameter, if the signature says. `Some(None)` is `void`.
    pub fn get(&self, slot: usize) -> Option<Option<DebugNode<'m>>> {
        self.types.get(slot).copied().filter(|_| slot == 0 || self.lines_up)
    }

    pub fn has_struct_by_value(&self) -> bool {
        self.types.iter().flatten().any(|node| node.unqualified().is_some_and(DebugNode::is_record))
    }
}

type Groups = [Vec<LLVMMetadataRef>; GROUPS.len()];

extern "C" fn collect(groups: *mut c_void, group: u32, node: LLVMMetadataRef) {
    // SAFETY: this is the pointer that `debug_nodes` passed, and nothing else uses it meanwhile.
    let groups = unsafe { &mut *groups.cast::<Groups>() };
    groups[group as usize].push(node);
}

impl Module {
    /// The nodes that the module's debug information reaches, by [`GROUPS`].
    pub fn debug_nodes(&self) -> Result<[Vec<DebugNode<'_>>; GROUPS.len()]> {
        self.verify()?;
        let mut groups = Groups::default();
        // SAFETY: the module is valid, and the nodes reported are of its context.
        unsafe {
            rllvm_find_debug_info(self.raw(), (&raw mut groups).cast(), Some(collect));
            Ok(groups.map(|nodes| {
                nodes.into_iter().filter_map(|raw| Metadata::wrap(self, raw)).map(DebugNode::new).collect()
            }))
        }
    }

    /// The first compile unit.
    pub fn debug_unit(&self) -> Option<DebugNode<'_>> {
        self.named_metadata("llvm.dbg.cu").first().copied().map(DebugNode::new)
    }

    /// Whether there was any to remove.
    pub fn strip_debug_info(&self) -> bool {
        self.mark_edited();
        // SAFETY: the module is live.
        unsafe { LLVMStripModuleDebugInfo(self.raw()) != 0 }
    }
}

impl Function<'_> {
    /// Whether there was any to remove.
    pub fn strip_debug_info(self) -> bool {
        self.module().mark_edited();
        // SAFETY: the value is a function.
        unsafe { rllvm_strip_function_debug_info(self.raw()) }
    }
}
