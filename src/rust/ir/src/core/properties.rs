//! What LLVM keeps on a value beside its attributes: linkage, alignment, calling convention and
//! the flags of instructions.

use crate::core::value::{Argument, Class, GlobalValue, Instruction, class};
use crate::llvm_sys::LLVMLinkage::{self, *};
use crate::llvm_sys::core::*;
use crate::llvm_sys::*;
use crate::sys::rllvm_is_volatile;
use crate::{Error, Result, Value};

/// In the order of LLVM's C++ enumeration, whose numbers users see.
const LINKAGES: [LLVMLinkage; 11] = [
    LLVMExternalLinkage,
    LLVMAvailableExternallyLinkage,
    LLVMLinkOnceAnyLinkage,
    LLVMLinkOnceODRLinkage,
    LLVMWeakAnyLinkage,
    LLVMWeakODRLinkage,
    LLVMAppendingLinkage,
    LLVMInternalLinkage,
    LLVMPrivateLinkage,
    LLVMExternalWeakLinkage,
    LLVMCommonLinkage,
];

const MAX_CALLING_CONVENTION: i32 = 1023;
const MAX_ALIGNMENT: u64 = 1 << 31;

/// In the order of both of LLVM's enumerations.
const UNNAMED_ADDRESSES: [LLVMUnnamedAddr; 3] =
    [LLVMUnnamedAddr::LLVMNoUnnamedAddr, LLVMUnnamedAddr::LLVMLocalUnnamedAddr, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr];

impl GlobalValue<'_> {
    pub fn unnamed_address(self) -> usize {
        // SAFETY: the value is a global.
        unsafe { LLVMGetUnnamedAddress(self.raw()) as usize }
    }

    pub fn set_unnamed_address(self, number: i32) -> Result<()> {
        let kind = usize::try_from(number).ok().and_then(|at| UNNAMED_ADDRESSES.get(at));
        let kind = kind.ok_or_else(|| Error::argument(format!("{number} is not a kind of unnamed address.")))?;
        // SAFETY: the value is a global.
        unsafe { LLVMSetUnnamedAddress(self.raw(), *kind) };
        self.module().mark_edited();
        Ok(())
    }

    pub fn linkage(self) -> usize {
        // SAFETY: the value is a global.
        let linkage = unsafe { LLVMGetLinkage(self.raw()) };
        LINKAGES.iter().position(|known| *known == linkage).expect("the other linkages are obsolete")
    }

    pub fn set_linkage(self, number: i32) -> Result<()> {
        let linkage = usize::try_from(number).ok().and_then(|at| LINKAGES.get(at));
        let linkage = linkage.ok_or_else(|| Error::argument(format!("{number} is not a linkage.")))?;
        // SAFETY: the value is a global.
        unsafe { LLVMSetLinkage(self.raw(), *linkage) };
        self.module().mark_edited();
        Ok(())
    }
}

impl Value<'_> {
    fn accesses_memory(self) -> bool {
        [LLVMIsALoadInst, LLVMIsAStoreInst, LLVMIsAAtomicRMWInst, LLVMIsAAtomicCmpXchgInst]
            .into_iter()
            .any(|test| self.is(test))
    }

    fn require_alignable(self) -> Result<()> {
        let global = self.is(LLVMIsAGlobalVariable) || self.is(LLVMIsAFunction);
        if global || self.is(LLVMIsAAllocaInst) || self.accesses_memory() {
            return Ok(());
        }
        Err(self.mismatch("a global, an AllocaInst or an access to memory"))
    }

    /// In bytes, and 0 if none is stated.
    pub fn alignment(self) -> Result<u64> {
        if let Some(parameter) = self.cast::<class::Argument>() {
            return Ok(Argument::attribute(parameter, "Alignment")?.unwrap_or(0));
        }
        self.require_alignable()?;
        // SAFETY: the value is of a class that has an alignment.
        Ok(unsafe { LLVMGetAlignment(self.raw()) }.into())
    }

    pub fn set_alignment(self, bytes: u64) -> Result<()> {
        self.require_alignable()?;
        let unstated = bytes == 0 && self.is(LLVMIsAGlobalObject);
        if !(unstated || bytes.is_power_of_two() && bytes <= MAX_ALIGNMENT) {
            return Err(Error::argument(format!("An alignment is a power of two up to 2^31, not {bytes}.")));
        }
        // SAFETY: the value is of a class that has an alignment, and LLVM can encode this one.
        unsafe { LLVMSetAlignment(self.raw(), bytes as u32) };
        self.module().mark_edited();
        Ok(())
    }

    /// Whether this is a call, given that it must be a call or a function.
    fn is_call_rather_than_function(self) -> Result<bool> {
        let call = class::Call::includes(self);
        if call || self.is(LLVMIsAFunction) { Ok(call) } else { Err(self.mismatch("a Function or a call")) }
    }

    pub fn calling_convention(self) -> Result<usize> {
        let call = self.is_call_rather_than_function()?;
        let get = if call { LLVMGetInstructionCallConv } else { LLVMGetFunctionCallConv };
        // SAFETY: the getter is the one for the value's class.
        Ok(unsafe { get(self.raw()) } as usize)
    }

    pub fn set_calling_convention(self, number: i32) -> Result<()> {
        let call = self.is_call_rather_than_function()?;
        if !(0..=MAX_CALLING_CONVENTION).contains(&number) {
            return Err(Error::argument(format!("{number} is not a calling convention.")));
        }
        let set = if call { LLVMSetInstructionCallConv } else { LLVMSetFunctionCallConv };
        // SAFETY: the setter is the one for the value's class, and the number fits its field.
        unsafe { set(self.raw(), number as u32) };
        self.module().mark_edited();
        Ok(())
    }
}

impl Instruction<'_> {
    /// Whether the instruction carries the flag that IR spells `keyword`.
    pub fn has_flag(self, keyword: &str) -> Result<bool> {
        use LLVMOpcode::{LLVMAdd, LLVMMul, LLVMShl, LLVMSub, LLVMTrunc};
        use LLVMTailCallKind::*;
        let raw = self.raw();
        // SAFETY: the value is an instruction, and each accessor follows the test for its class.
        unsafe {
            let can_wrap =
                || matches!(LLVMGetInstructionOpcode(raw), LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc);
            let fast = |bit| LLVMCanValueUseFastMathFlags(raw) != 0 && LLVMGetFastMathFlags(raw) & bit != 0;
            let tail_kind = || self.is(LLVMIsACallInst).then(|| LLVMGetTailCallKind(raw));
            Ok(match keyword {
                "volatile" => rllvm_is_volatile(raw),
                "inbounds" => self.is(LLVMIsAGetElementPtrInst) && LLVMIsInBounds(raw) != 0,
                "nsw" => can_wrap() && LLVMGetNSW(raw) != 0,
                "nuw" => can_wrap() && LLVMGetNUW(raw) != 0,
                "tail" => matches!(tail_kind(), Some(LLVMTailCallKindTail | LLVMTailCallKindMustTail)),
                "musttail" => matches!(tail_kind(), Some(LLVMTailCallKindMustTail)),
                "notail" => matches!(tail_kind(), Some(LLVMTailCallKindNoTail)),
                "reassoc" => fast(LLVMFastMathAllowReassoc),
                "nnan" => fast(LLVMFastMathNoNaNs),
                "ninf" => fast(LLVMFastMathNoInfs),
                "nsz" => fast(LLVMFastMathNoSignedZeros),
                "arcp" => fast(LLVMFastMathAllowReciprocal),
                "contract" => fast(LLVMFastMathAllowContract),
                "afn" => fast(LLVMFastMathApproxFunc),
                _ => return Err(Error::argument(format!("{keyword:?} is not a flag."))),
            })
        }
    }

    pub fn set_flag(self, keyword: &str, on: bool) -> Result<()> {
        let set = match keyword {
            "volatile" if self.any().accesses_memory() => LLVMSetVolatile,
            "inbounds" if self.is(LLVMIsAGetElementPtrInst) => LLVMSetIsInBounds,
            "tail" if self.is(LLVMIsACallInst) => LLVMSetTailCall,
            _ => {
                return Err(self.mismatch(&format!("an instruction that can be marked `{keyword}`")));
            }
        };
        // SAFETY: the setter is one for the value's class.
        unsafe { set(self.raw(), on.into()) };
        self.module().mark_edited();
        Ok(())
    }
}
