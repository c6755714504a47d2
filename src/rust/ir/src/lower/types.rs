//! What lowering asks of LLVM's types.

use rllvm_analysis::program::Kind;

use crate::Value;
use crate::llvm_sys::LLVMTypeKind;
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::LLVMTypeRef;

pub(super) fn type_of<K>(value: Value<'_, K>) -> LLVMTypeRef {
    // SAFETY: every value has a type.
    unsafe { LLVMTypeOf(value.raw()) }
}

pub(super) fn kind(of: LLVMTypeRef) -> Kind {
    use LLVMTypeKind::*;
    // SAFETY: the type is live, and only an integer type is asked for its width.
    match unsafe { LLVMGetTypeKind(of) } {
        LLVMVoidTypeKind => Kind::Void,
        LLVMIntegerTypeKind => Kind::Integer(unsafe { LLVMGetIntTypeWidth(of) }),
        LLVMPointerTypeKind => Kind::Pointer,
        LLVMHalfTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind | LLVMX86_FP80TypeKind | LLVMFP128TypeKind => {
            Kind::Float
        }
        _ => Kind::Other,
    }
}

pub(super) fn kind_of<K>(value: Value<'_, K>) -> Kind {
    kind(type_of(value))
}
