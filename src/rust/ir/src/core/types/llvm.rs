//! From LLVM's types to descriptions and back.

use std::ffi::{CStr, CString};
use std::hash::Hash;

use crate::llvm_sys::LLVMTypeKind::{self, *};
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::{LLVMContextRef, LLVMTypeRef};
use inkwell::context::Context;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Basic, Meaning, Shape, Type};
use crate::ffi::take_message;

type Maker = unsafe extern "C" fn(LLVMContextRef) -> LLVMTypeRef;

pub(super) const BASICS: [(Basic, LLVMTypeKind, Maker); 12] = [
    (Basic::Void, LLVMVoidTypeKind, LLVMVoidTypeInContext),
    (Basic::Half, LLVMHalfTypeKind, LLVMHalfTypeInContext),
    (Basic::BFloat, LLVMBFloatTypeKind, LLVMBFloatTypeInContext),
    (Basic::Float, LLVMFloatTypeKind, LLVMFloatTypeInContext),
    (Basic::Double, LLVMDoubleTypeKind, LLVMDoubleTypeInContext),
    (Basic::X86Fp80, LLVMX86_FP80TypeKind, LLVMX86FP80TypeInContext),
    (Basic::Fp128, LLVMFP128TypeKind, LLVMFP128TypeInContext),
    (Basic::PpcFp128, LLVMPPC_FP128TypeKind, LLVMPPCFP128TypeInContext),
    (Basic::Label, LLVMLabelTypeKind, LLVMLabelTypeInContext),
    (Basic::Metadata, LLVMMetadataTypeKind, LLVMMetadataTypeInContext),
    (Basic::X86Amx, LLVMX86_AMXTypeKind, LLVMX86AMXTypeInContext),
    (Basic::Token, LLVMTokenTypeKind, LLVMTokenTypeInContext),
];

/// Builds a result for each node from those of its parts, once per node and without recursion.
/// A part that contains its own parent, as LLVM 19 lets a struct do, is left out.
fn build_up<N: Copy + Eq + Hash, T: Copy>(root: N, parts: impl Fn(N) -> Vec<N>, build: impl Fn(N, Vec<T>) -> T) -> T {
    let mut built = FxHashMap::default();
    let mut entered = FxHashSet::default();
    let mut pending = vec![(root, false)];
    while let Some((node, parts_done)) = pending.pop() {
        if parts_done {
            let made = build(node, parts(node).iter().filter_map(|part| built.get(part).copied()).collect());
            built.insert(node, made);
        } else if entered.insert(node) {
            pending.push((node, true));
            pending.extend(parts(node).into_iter().map(|part| (part, false)));
        }
    }
    built[&root]
}

/// # Safety
/// `raw` is a live type.
unsafe fn subtypes(raw: LLVMTypeRef) -> Vec<LLVMTypeRef> {
    // SAFETY: LLVM writes as many types as it counted.
    unsafe {
        let mut parts = vec![std::ptr::null_mut(); LLVMGetNumContainedTypes(raw) as usize];
        LLVMGetSubtypes(raw, parts.as_mut_ptr());
        parts
    }
}

/// # Safety
/// `raw` is a live type.
unsafe fn shape_of(raw: LLVMTypeRef) -> Shape {
    // SAFETY: each accessor is called only for its own kind of type.
    unsafe {
        match LLVMGetTypeKind(raw) {
            LLVMIntegerTypeKind => Shape::Integer(LLVMGetIntTypeWidth(raw)),
            LLVMPointerTypeKind => {
                Shape::Pointer { address_space: LLVMGetPointerAddressSpace(raw), meaning: Meaning::Plain }
            }
            LLVMArrayTypeKind => Shape::Array(LLVMGetArrayLength2(raw)),
            kind @ (LLVMVectorTypeKind | LLVMScalableVectorTypeKind) => {
                Shape::Vector { length: LLVMGetVectorSize(raw), scalable: kind == LLVMScalableVectorTypeKind }
            }
            LLVMFunctionTypeKind => Shape::Function { variadic: LLVMIsFunctionVarArg(raw) != 0 },
            LLVMStructTypeKind => Shape::Struct {
                name: (LLVMIsLiteralStruct(raw) == 0).then(|| {
                    let name = LLVMGetStructName(raw);
                    if name.is_null() { vec![] } else { CStr::from_ptr(name).to_bytes().to_vec() }
                }),
                packed: LLVMIsPackedStruct(raw) != 0,
                opaque: LLVMIsOpaqueStruct(raw) != 0,
                field_names: vec![],
            },
            LLVMTargetExtTypeKind => Shape::Target {
                name: CStr::from_ptr(LLVMGetTargetExtTypeName(raw)).to_bytes().to_vec(),
                integers: (0..LLVMGetTargetExtTypeNumIntParams(raw))
                    .map(|i| LLVMGetTargetExtTypeIntParam(raw, i))
                    .collect(),
            },
            // LLVM 19's `x86_mmx` has no row. Later versions read it as an i64 in a vector.
            kind => BASICS.iter().find(|row| row.1 == kind).map_or(Shape::Integer(64), |row| Shape::Basic(row.0)),
        }
    }
}

/// The context's struct of this name and body. If the name is taken by another body, it gains a
/// suffix, and the same one each time.
///
/// # Safety
/// `context` is live and owns `fields`.
unsafe fn named_struct(
    context: LLVMContextRef,
    name: &[u8],
    fields: Option<&mut [LLVMTypeRef]>,
    packed: bool,
) -> LLVMTypeRef {
    let mut candidate = c_name(name);
    let mut suffix = 0;
    // SAFETY: every type here is of `context`, and only an opaque struct is given a body.
    unsafe {
        loop {
            let mut found = LLVMGetTypeByName2(context, candidate.as_ptr());
            if found.is_null() {
                found = LLVMStructCreateNamed(context, candidate.as_ptr());
            }
            let Some(fields) = fields.as_deref() else {
                return found;
            };
            if LLVMIsOpaqueStruct(found) != 0 {
                LLVMStructSetBody(found, fields.as_ptr().cast_mut(), fields.len() as u32, packed.into());
            }
            if subtypes(found) == fields && (LLVMIsPackedStruct(found) != 0) == packed {
                return found;
            }
            suffix += 1;
            candidate = c_name(&[name, format!(".{suffix}").as_bytes()].concat());
        }
    }
}

fn c_name(name: &[u8]) -> CString {
    CString::new(name).unwrap_or_default()
}

impl Type {
    /// # Safety
    /// `raw` is a live type.
    pub(crate) unsafe fn describe(raw: LLVMTypeRef) -> Type {
        // SAFETY: the parts of a live type are live.
        unsafe {
            if LLVMGetNumContainedTypes(raw) == 0 {
                return Type::intern(shape_of(raw), vec![]);
            }

            build_up(raw, |raw| subtypes(raw), |raw, parts| Type::intern(shape_of(raw), parts))
        }
    }

    /// This type as `context` has it.
    ///
    /// # Safety
    /// `context` is live.
    pub(crate) unsafe fn realise(self, context: LLVMContextRef) -> LLVMTypeRef {
        let stored_parts = |ty: Type| {
            if ty.is_pointer() { vec![] } else { ty.parts().to_vec() }
        };
        // SAFETY: a description is read from a valid type, or has passed its constructor's checks.
        build_up(self, stored_parts, |ty, mut parts: Vec<LLVMTypeRef>| unsafe {
            let count = parts.len() as u32;
            match ty.shape() {
                Shape::Basic(basic) => BASICS[*basic as usize].2(context),
                Shape::Integer(bits) => LLVMIntTypeInContext(context, *bits),
                Shape::Pointer { address_space, .. } => LLVMPointerTypeInContext(context, *address_space),
                Shape::Array(length) => LLVMArrayType2(parts[0], *length),
                Shape::Vector { length, scalable: false } => LLVMVectorType(parts[0], *length),
                Shape::Vector { length, scalable: true } => LLVMScalableVectorType(parts[0], *length),
                Shape::Struct { name: None, packed, .. } => {
                    LLVMStructTypeInContext(context, parts.as_mut_ptr(), count, (*packed).into())
                }
                Shape::Struct { name: Some(name), packed, opaque, .. } => {
                    named_struct(context, name, (!opaque).then_some(&mut parts), *packed)
                }
                Shape::Function { variadic } => {
                    LLVMFunctionType(parts[0], parts[1..].as_mut_ptr(), count - 1, (*variadic).into())
                }
                Shape::Target { name, integers } => {
                    let (name, mut integers) = (c_name(name), integers.clone());
                    let numbers = integers.len() as u32;
                    LLVMTargetExtTypeInContext(
                        context,
                        name.as_ptr(),
                        parts.as_mut_ptr(),
                        count,
                        integers.as_mut_ptr(),
                        numbers,
                    )
                }
            }
        })
    }

    /// The type as IR spells it.
    pub fn text(self) -> String {
        let context = Context::create();
        // SAFETY: the context outlives the type, and the printed text is ours to free.
        unsafe { take_message(LLVMPrintTypeToString(self.realise(context.raw()))) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn realising_then_describing_gives_the_type_back() {
        let record =
            Type::structure(Some("pair"), vec![Type::int(7), Type::basic(Basic::Double)], vec![], true).unwrap();
        let composed = [
            record,
            Type::array(record, 1 << 40).unwrap(),
            Type::vector(Type::int(1), 4).unwrap(),
            Type::function(record, &[Type::pointer(None, 3).unwrap()], true).unwrap(),
        ];
        let context = Context::create();
        for ty in BASICS.iter().map(|row| Type::basic(row.0)).chain(composed) {
            // SAFETY: the context outlives its types.
            assert_eq!(unsafe { Type::describe(ty.realise(context.raw())) }, ty);
        }
    }

    #[test]
    fn structs_that_share_a_name_stay_apart() {
        let named = |bits| Type::structure(Some("s"), vec![Type::int(bits)], vec![], false).unwrap();
        let context = Context::create();
        // SAFETY: the context outlives its types.
        let made = [8, 16, 8, 16].map(|bits| unsafe { named(bits).realise(context.raw()) });
        assert_ne!(made[0], made[1]);
        assert_eq!(made[..2], made[2..]);
    }
}
