//! Atomic accesses to memory, and their orderings.

use super::arithmetic::width;
use super::memory::pointee;
use super::requirements::{is_integer, require};
use super::{Builder, Operand, UNNAMED};
use crate::core::types::Type;
use crate::core::value::Instruction;
use crate::llvm_sys::LLVMAtomicOrdering::{self, *};
use crate::llvm_sys::LLVMAtomicRMWBinOp::{self, *};
use crate::llvm_sys::core::*;
use crate::{Error, Result, Value};

#[rustfmt::skip]
const OPERATIONS: [(&str, LLVMAtomicRMWBinOp); 15] = [
    ("Xchg", LLVMAtomicRMWBinOpXchg), ("Add", LLVMAtomicRMWBinOpAdd), ("Sub", LLVMAtomicRMWBinOpSub),
    ("And", LLVMAtomicRMWBinOpAnd), ("Nand", LLVMAtomicRMWBinOpNand), ("Or", LLVMAtomicRMWBinOpOr),
    ("Xor", LLVMAtomicRMWBinOpXor), ("Max", LLVMAtomicRMWBinOpMax), ("Min", LLVMAtomicRMWBinOpMin),
    ("UMax", LLVMAtomicRMWBinOpUMax), ("UMin", LLVMAtomicRMWBinOpUMin), ("FAdd", LLVMAtomicRMWBinOpFAdd),
    ("FSub", LLVMAtomicRMWBinOpFSub), ("FMax", LLVMAtomicRMWBinOpFMax), ("FMin", LLVMAtomicRMWBinOpFMin),
];

#[rustfmt::skip]
const ORDERINGS: [(&str, LLVMAtomicOrdering); 7] = [
    ("not_atomic", LLVMAtomicOrderingNotAtomic), ("unordered", LLVMAtomicOrderingUnordered),
    ("monotonic", LLVMAtomicOrderingMonotonic), ("acquire", LLVMAtomicOrderingAcquire),
    ("release", LLVMAtomicOrderingRelease), ("acq_rel", LLVMAtomicOrderingAcquireRelease),
    ("seq_cst", LLVMAtomicOrderingSequentiallyConsistent),
];

/// The orderings that each kind of access can have.
const LOAD: &[&str] = &["unordered", "monotonic", "acquire", "seq_cst"];
const STORE: &[&str] = &["unordered", "monotonic", "release", "seq_cst"];
const UPDATE: &[&str] = &["monotonic", "acquire", "release", "acq_rel", "seq_cst"];
const FAILURE: &[&str] = &["monotonic", "acquire", "seq_cst"];
const FENCE: &[&str] = &["acquire", "release", "acq_rel", "seq_cst"];

/// As IR spells it.
pub fn ordering_name(number: i32) -> Option<&'static str> {
    ORDERINGS.iter().find(|row| row.1 as i32 == number).map(|row| row.0)
}

fn find_ordering(argument: &str, name: &str, allowed: &[&str]) -> Result<LLVMAtomicOrdering> {
    let found = ORDERINGS.iter().find(|row| row.0 == name && allowed.contains(&name));
    let refusal = || Error::argument(format!("`{argument}` must here be one of {}.", allowed.join(", ")));
    found.map(|row| row.1).ok_or_else(refusal)
}

/// The size in bytes of a number that can be accessed atomically, or `None` for a pointer.
fn atomic_size(ty: Type) -> Result<Option<u32>> {
    let bits = width(ty).filter(|&bits| (is_integer(ty) || ty.is_float()) && bits >= 8 && bits.is_power_of_two());
    if bits.is_none() && !ty.is_pointer() {
        return Err(ty.unfit("cannot be accessed atomically: use a pointer, or a number of 8, 16, 32, ... bits"));
    }
    Ok(bits.map(|bits| (bits / 8) as u32))
}

impl<'m> Builder<'m> {
    /// A value to put at `pointer`, of the type that it is known to point to.
    fn atomic_operand(&self, pointer: Value, name: &str, operand: &Operand<'m>) -> Result<Value<'m>> {
        let value = match pointee(pointer, None) {
            Ok(ty) => self.scope.typed(name, operand, ty)?,
            Err(_) => self.scope.value(name, operand, None)?,
        };
        atomic_size(value.stored_type()).map(|_| value)
    }

    pub fn atomic_load(&self, pointer: Value<'m>, ty: Option<Type>, ordering: &str, name: &str) -> Result<Value<'m>> {
        find_ordering("ordering", ordering, LOAD)?;
        let pointer = self.scope.pointer("ptr", &Operand::Value(pointer))?;
        atomic_size(pointee(pointer, ty)?)?;
        let load = self.load(&Operand::Value(pointer), ty, false, name)?;
        load.cast().map_or(Ok(()), |load| Instruction::set_ordering(load, ordering)).map(|()| load)
    }

    pub fn atomic_store(&self, value: &Operand<'m>, pointer: Value<'m>, ordering: &str) -> Result<Value<'m>> {
        find_ordering("ordering", ordering, STORE)?;
        let pointer = self.scope.pointer("ptr", &Operand::Value(pointer))?;
        let value = self.atomic_operand(pointer, "val", value)?;
        let store = self.store(&Operand::Value(value), &Operand::Value(pointer), false)?;
        store.cast().map_or(Ok(()), |store| Instruction::set_ordering(store, ordering)).map(|()| store)
    }

    /// Changes what `pointer` points to, and gives what was there.
    pub fn atomic_update(
        &self,
        operation: &str,
        pointer: Value<'m>,
        value: &Operand<'m>,
        ordering: &str,
        name: &str,
    ) -> Result<Value<'m>> {
        let Some(&(operation, opcode)) = OPERATIONS.iter().find(|row| row.0.eq_ignore_ascii_case(operation)) else {
            return Err(Error::argument(format!("`op` must be one of {}.", OPERATIONS.map(|row| row.0).join(", "))));
        };
        let ordering = find_ordering("ordering", ordering, UPDATE)?;
        let pointer = self.scope.pointer("ptr", &Operand::Value(pointer))?;
        let value = self.atomic_operand(pointer, "val", value)?;
        if operation != "Xchg" {
            super::operand::require_number("val", value, operation.starts_with('F'), operation)?;
        }
        // SAFETY: the value's type suits the operation, and its size is a power of two.
        let old =
            unsafe { self.finish(LLVMBuildAtomicRMW(self.raw, opcode, pointer.raw(), value.raw(), ordering, 0), name) };
        old.declare_type(pointee(pointer, None).unwrap_or(old.stored_type())).map(|()| old)
    }

    /// `values` are the expected one and the new one. `failure` is by default the strongest that `success` implies.
    pub fn compare_exchange(
        &self,
        pointer: Value<'m>,
        values: [&Operand<'m>; 2],
        (success, failure): (&str, Option<&str>),
        weak: bool,
        name: &str,
    ) -> Result<Value<'m>> {
        let implied = match success {
            "release" => "monotonic",
            "acq_rel" => "acquire",
            same => same,
        };
        let success = find_ordering("ordering", success, UPDATE)?;
        let failure = find_ordering("failureOrdering", failure.unwrap_or(implied), FAILURE)?;
        let pointer = self.scope.pointer("ptr", &Operand::Value(pointer))?;
        let [expected, new] = match pointee(pointer, None) {
            Ok(ty) => [self.scope.typed("cmp", values[0], ty)?, self.scope.typed("val", values[1], ty)?],
            Err(_) => self.scope.pair(["cmp", "val"], values, false)?,
        };
        atomic_size(new.stored_type())?;
        require(!new.stored_type().is_float(), "val", new, "an integer or a pointer")?;
        // SAFETY: the values have one type, whose size is a power of two, and the orderings are allowed.
        unsafe {
            let raw = LLVMBuildAtomicCmpXchg(self.raw, pointer.raw(), expected.raw(), new.raw(), success, failure, 0);
            LLVMSetWeak(raw, weak.into());
            Ok(self.finish(raw, name))
        }
    }

    pub fn fence(&self, ordering: &str) -> Result<Value<'m>> {
        let ordering = find_ordering("ordering", ordering, FENCE)?;
        // SAFETY: a fence can have this ordering.
        Ok(unsafe { self.finish(LLVMBuildFence(self.raw, ordering, 0, UNNAMED), "") })
    }
}

impl Instruction<'_> {
    fn allowed_orderings(self) -> Result<&'static [&'static str]> {
        match () {
            () if self.is(LLVMIsALoadInst) => Ok(LOAD),
            () if self.is(LLVMIsAStoreInst) => Ok(STORE),
            () if self.is(LLVMIsAAtomicRMWInst) || self.is(LLVMIsAAtomicCmpXchgInst) => Ok(UPDATE),
            () if self.is(LLVMIsAFenceInst) => Ok(FENCE),
            () => Err(self.mismatch("a load, a store, an atomic update or a fence")),
        }
    }

    /// LLVM's number for it. That of a `cmpxchg` is for when it succeeds.
    pub fn ordering(self) -> Result<i32> {
        self.allowed_orderings()?;
        let get = if self.is(LLVMIsAAtomicCmpXchgInst) { LLVMGetCmpXchgSuccessOrdering } else { LLVMGetOrdering };
        // SAFETY: the getter suits the instruction's class.
        Ok(unsafe { get(self.raw()) } as i32)
    }

    pub fn set_ordering(self, name: &str) -> Result<()> {
        let is_plain = self.is(LLVMIsALoadInst) || self.is(LLVMIsAStoreInst);
        let allowed = [self.allowed_orderings()?, if is_plain { &["not_atomic"] } else { &[] }].concat();
        let ordering = find_ordering("ordering", name, &allowed)?;
        let set = if self.is(LLVMIsAAtomicCmpXchgInst) { LLVMSetCmpXchgSuccessOrdering } else { LLVMSetOrdering };
        if name == "not_atomic" {
            self.set_single_thread(false)?;
        } else if is_plain {
            let stored = self.operands().next().filter(|_| self.is(LLVMIsAStoreInst));
            // An atomic access that is less aligned than its size would become a call to a library.
            let size = atomic_size(stored.unwrap_or(self.any()).stored_type())?.unwrap_or(0);
            self.any().set_alignment(self.any().alignment()?.max(size.into()))?;
        }
        self.module().mark_edited();
        // SAFETY: the setter suits the instruction's class, which can have this ordering.
        unsafe { set(self.raw(), ordering) };
        Ok(())
    }

    /// Whether it synchronises only with its own thread's signal handlers.
    pub fn is_single_thread(self) -> Result<bool> {
        // SAFETY: only an atomic instruction is asked.
        Ok(self.ordering()? != 0 && unsafe { LLVMIsAtomicSingleThread(self.raw()) } != 0)
    }

    pub fn set_single_thread(self, single: bool) -> Result<()> {
        if self.ordering()? == 0 {
            return if single { Err(Error::argument("The access is not atomic: see setOrdering().")) } else { Ok(()) };
        }
        self.module().mark_edited();
        // SAFETY: the instruction is atomic.
        unsafe { LLVMSetAtomicSingleThread(self.raw(), single.into()) };
        Ok(())
    }
}
