//! The flags by which an instruction promises something, such as `nsw` or `fast`.

use crate::core::value::Instruction;
use crate::llvm_sys::LLVMOpcode::*;
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::{LLVMBool, LLVMValueRef};
use crate::llvm_sys::*;
use crate::sys::rllvm_clear_fast_math;
use crate::{Error, Result};

#[rustfmt::skip]
const FAST_MATH: [(&str, LLVMFastMathFlags); 8] = [
    ("reassoc", LLVMFastMathAllowReassoc), ("nnan", LLVMFastMathNoNaNs), ("ninf", LLVMFastMathNoInfs),
    ("nsz", LLVMFastMathNoSignedZeros), ("arcp", LLVMFastMathAllowReciprocal), ("contract", LLVMFastMathAllowContract),
    ("afn", LLVMFastMathApproxFunc), ("fast", LLVMFastMathAll),
];

const SINGLE: [&str; 6] = ["nuw", "nsw", "exact", "disjoint", "nneg", "inbounds"];

type Accessors = (unsafe extern "C" fn(LLVMValueRef) -> LLVMBool, unsafe extern "C" fn(LLVMValueRef, LLVMBool));

fn keywords() -> impl Iterator<Item = &'static str> {
    SINGLE.into_iter().chain(FAST_MATH.map(|row| row.0))
}

/// Fails unless each is the keyword of some flag.
pub fn require_flags(flags: &[String]) -> Result<()> {
    let Some(unknown) = flags.iter().find(|&flag| !keywords().any(|keyword| keyword == flag)) else { return Ok(()) };
    Err(Error::argument(format!("`{unknown}` is not one of {}.", keywords().collect::<Vec<_>>().join(", "))))
}

impl Instruction<'_> {
    /// The getter and setter of a flag other than those of fast math, if this instruction can have it.
    fn accessors(self, keyword: &str) -> Option<Accessors> {
        // The C API has no number for some newer opcodes.
        let known = [LLVMIsABinaryOperator, LLVMIsATruncInst, LLVMIsAZExtInst, LLVMIsAUIToFPInst];
        // SAFETY: the value is an instruction.
        let opcode = known.into_iter().any(|is| self.is(is)).then(|| unsafe { LLVMGetInstructionOpcode(self.raw()) });
        Some(match (keyword, opcode) {
            ("nuw", Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc)) => (LLVMGetNUW, LLVMSetNUW),
            ("nsw", Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc)) => (LLVMGetNSW, LLVMSetNSW),
            ("exact", Some(LLVMUDiv | LLVMSDiv | LLVMLShr | LLVMAShr)) => (LLVMGetExact, LLVMSetExact),
            ("disjoint", Some(LLVMOr)) => (LLVMGetIsDisjoint, LLVMSetIsDisjoint),
            ("nneg", Some(LLVMZExt | LLVMUIToFP)) => (LLVMGetNNeg, LLVMSetNNeg),
            ("inbounds", _) if self.is(LLVMIsAGetElementPtrInst) => (LLVMIsInBounds, LLVMSetIsInBounds),
            _ => return None,
        })
    }

    fn fast_math(self) -> Option<LLVMFastMathFlags> {
        // SAFETY: only an instruction that can have them is asked.
        unsafe { (LLVMCanValueUseFastMathFlags(self.raw()) != 0).then(|| LLVMGetFastMathFlags(self.raw())) }
    }

    /// In the order in which IR spells them.
    pub fn flags(self) -> Vec<&'static str> {
        // SAFETY: the getter suits the instruction.
        let has = |keyword: &&str| self.accessors(keyword).is_some_and(|(get, _)| unsafe { get(self.raw()) } != 0);
        let fast = self.fast_math().unwrap_or(0);
        let is_set = |bits| if fast == LLVMFastMathAll { bits == fast } else { fast & bits == bits };
        SINGLE.into_iter().filter(has).chain(FAST_MATH.iter().filter(|row| is_set(row.1)).map(|row| row.0)).collect()
    }

    /// Sets or clears all of `flags`, or none if one does not suit the instruction.
    pub fn set_flags(self, flags: &[String], on: bool) -> Result<()> {
        require_flags(flags)?;
        let (mut setters, mut fast) = (Vec::new(), self.fast_math());
        for flag in flags {
            match (self.accessors(flag), FAST_MATH.iter().find(|row| row.0 == flag), &mut fast) {
                (Some((_, set)), ..) => setters.push(set),
                (_, Some((_, bits)), Some(fast)) => *fast = if on { *fast | bits } else { *fast & !bits },
                _ => {
                    let opcode = self.opcode().map_or("", |opcode| opcode.name());
                    return Err(Error::argument(format!("This `{opcode}` cannot be marked `{flag}`.")));
                }
            }
        }
        self.module().mark_edited();
        // SAFETY: each setter suits the instruction, and only one that can have fast-math flags is given them.
        unsafe {
            setters.into_iter().for_each(|set| set(self.raw(), on.into()));
            if let Some(fast) = fast {
                rllvm_clear_fast_math(self.raw());
                LLVMSetFastMathFlags(self.raw(), fast);
            }
        }
        Ok(())
    }
}
