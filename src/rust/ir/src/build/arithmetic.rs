//! Arithmetic, comparisons, casts and the elements of vectors.

use super::operand::require_number;
use super::requirements::{is_integer, lanes, require, scalar};
use super::{Builder, Operand, UNNAMED};
use crate::core::types::{Basic, Shape, Type};
use crate::llvm_sys::LLVMIntPredicate::{self, *};
use crate::llvm_sys::LLVMOpcode::{self, *};
use crate::llvm_sys::LLVMRealPredicate::{self, *};
use crate::llvm_sys::core::*;
use crate::{Error, Result, Value};

#[rustfmt::skip]
const BINARY: [(&str, LLVMOpcode); 18] = [
    ("Add", LLVMAdd), ("FAdd", LLVMFAdd), ("Sub", LLVMSub), ("FSub", LLVMFSub), ("Mul", LLVMMul), ("FMul", LLVMFMul),
    ("UDiv", LLVMUDiv), ("SDiv", LLVMSDiv), ("FDiv", LLVMFDiv), ("URem", LLVMURem), ("SRem", LLVMSRem),
    ("FRem", LLVMFRem), ("Shl", LLVMShl), ("LShr", LLVMLShr), ("AShr", LLVMAShr), ("And", LLVMAnd), ("Or", LLVMOr),
    ("Xor", LLVMXor),
];

#[rustfmt::skip]
const INTEGER_PREDICATES: [LLVMIntPredicate; 10] = [
    LLVMIntEQ, LLVMIntNE, LLVMIntUGT, LLVMIntUGE, LLVMIntULT, LLVMIntULE, LLVMIntSGT, LLVMIntSGE, LLVMIntSLT,
    LLVMIntSLE,
];

#[rustfmt::skip]
const REAL_PREDICATES: [LLVMRealPredicate; 16] = [
    LLVMRealPredicateFalse, LLVMRealOEQ, LLVMRealOGT, LLVMRealOGE, LLVMRealOLT, LLVMRealOLE, LLVMRealONE, LLVMRealORD,
    LLVMRealUNO, LLVMRealUEQ, LLVMRealUGT, LLVMRealUGE, LLVMRealULT, LLVMRealULE, LLVMRealUNE, LLVMRealPredicateTrue,
];

/// The size of a number or of a vector of them.
pub(super) fn width(ty: Type) -> Option<u64> {
    let bits = match scalar(ty).shape() {
        Shape::Integer(bits) => *bits,
        Shape::Basic(Basic::Half | Basic::BFloat) => 16,
        Shape::Basic(Basic::Float) => 32,
        Shape::Basic(Basic::Double) => 64,
        Shape::Basic(Basic::X86Fp80) => 80,
        Shape::Basic(Basic::Fp128 | Basic::PpcFp128) => 128,
        _ => return None,
    };
    Some(u64::from(bits) * if lanes(ty).is_some() { ty.length().ok()? } else { 1 })
}

/// The opcode of the cast called `name`, if it can turn `from` into `to`.
fn cast_opcode(name: &str, from: Type, to: Type) -> Option<LLVMOpcode> {
    let (a, b) = (scalar(from), scalar(to));
    let (integers, floats) = (is_integer(a) && is_integer(b), a.is_float() && b.is_float());
    let space =
        |ty: Type| if let Shape::Pointer { address_space, .. } = ty.shape() { Some(address_space) } else { None };
    let (narrows, widens) = (a == b || width(a) > width(b), a == b || width(a) < width(b));
    let (opcode, valid) = match name {
        "BitCast" if width(from).is_some() => return (width(from) == width(to)).then_some(LLVMBitCast),
        "BitCast" => (LLVMBitCast, a.is_pointer() && space(a) == space(b)),
        "Trunc" => (LLVMTrunc, integers && narrows),
        "ZExt" => (LLVMZExt, integers && widens),
        "SExt" => (LLVMSExt, integers && widens),
        "IntCast" | "UIntCast" if narrows => (LLVMTrunc, integers),
        "IntCast" => (LLVMSExt, integers),
        "UIntCast" => (LLVMZExt, integers),
        "FPToUI" => (LLVMFPToUI, a.is_float() && is_integer(b)),
        "FPToSI" => (LLVMFPToSI, a.is_float() && is_integer(b)),
        "UIToFP" => (LLVMUIToFP, is_integer(a) && b.is_float()),
        "SIToFP" => (LLVMSIToFP, is_integer(a) && b.is_float()),
        "FPTrunc" => (LLVMFPTrunc, floats && narrows),
        "FPExt" => (LLVMFPExt, floats && widens),
        "PtrToInt" => (LLVMPtrToInt, a.is_pointer() && is_integer(b)),
        "IntToPtr" => (LLVMIntToPtr, is_integer(a) && b.is_pointer()),
        "AddrSpaceCast" => (LLVMAddrSpaceCast, a.is_pointer() && b.is_pointer() && space(a) != space(b)),
        _ => return None,
    };
    (valid && lanes(from) == lanes(to)).then_some(opcode)
}

impl<'m> Builder<'m> {
    pub fn binary(&self, operation: &str, x: &Operand<'m>, y: &Operand<'m>, name: &str) -> Result<Value<'m>> {
        let row = BINARY.iter().find(|row| row.0 == operation);
        let (_, opcode) = row.ok_or_else(|| Error::argument(format!("`{operation}` is not a binary operator.")))?;
        let float = operation.starts_with('F');
        let [x, y] = self.scope.pair(["x", "y"], [x, y], float)?;
        require_number("x", x, float, operation)?;
        // SAFETY: the operands have one type, which suits the opcode.
        Ok(unsafe { self.finish(LLVMBuildBinOp(self.raw, *opcode, x.raw(), y.raw(), UNNAMED), name) })
    }

    /// `predicate` is LLVM's number for it.
    pub fn compare(&self, predicate: i32, lhs: &Operand<'m>, rhs: &Operand<'m>, name: &str) -> Result<Value<'m>> {
        let real = REAL_PREDICATES.into_iter().find(|&known| known as i32 == predicate);
        let integer = INTEGER_PREDICATES.into_iter().find(|&known| known as i32 == predicate);
        let [x, y] = self.scope.pair(["lhs", "rhs"], [lhs, rhs], real.is_some())?;
        if real.is_some() || !scalar(x.stored_type()).is_pointer() {
            require_number("lhs", x, real.is_some(), "this comparison")?;
        }
        // SAFETY: the operands have one type, which suits the predicate.
        unsafe {
            let raw = match (real, integer) {
                (Some(real), _) => LLVMBuildFCmp(self.raw, real, x.raw(), y.raw(), UNNAMED),
                (_, Some(integer)) => LLVMBuildICmp(self.raw, integer, x.raw(), y.raw(), UNNAMED),
                _ => return Err(Error::argument(format!("{predicate} is not a predicate."))),
            };
            Ok(self.finish(raw, name))
        }
    }

    pub fn unary(&self, operation: &str, operand: &Operand<'m>, name: &str) -> Result<Value<'m>> {
        let value = self.scope.value("val", operand, (operation == "FNeg").then(|| Type::basic(Basic::Double)))?;
        let ty = scalar(value.stored_type());
        let float = operation == "FNeg" || (operation == "Neg" && ty.is_float());
        if operation != "Freeze" && !(operation.starts_with("Is") && ty.is_pointer()) {
            require_number("val", value, float, operation)?;
        }
        let build = match operation {
            _ if float => LLVMBuildFNeg,
            "Neg" => LLVMBuildNeg,
            "Freeze" => LLVMBuildFreeze,
            "Not" => LLVMBuildNot,
            "IsNull" => LLVMBuildIsNull,
            "IsNotNull" => LLVMBuildIsNotNull,
            _ => return Err(Error::argument(format!("`{operation}` is not a unary operator."))),
        };
        // SAFETY: the operand's type suits the operation.
        let result = unsafe { self.finish(build(self.raw, value.raw(), UNNAMED), name) };
        if operation == "Freeze" {
            result.declare_type(value.declared_type())?;
        }
        Ok(result)
    }

    pub fn convert(&self, cast: &str, operand: &Operand<'m>, to: Type, name: &str) -> Result<Value<'m>> {
        let value = self.scope.value("val", operand, None)?;
        let from = value.stored_type();
        let opcode = cast_opcode(cast, from, to)
            .ok_or_else(|| Error::argument(format!("{cast} cannot turn `{}` into `{}`.", from.text(), to.text())))?;
        let unchanged = self.realise(from) == self.realise(to);
        if unchanged && !to.is_pointer() {
            return Ok(value);
        }
        // SAFETY: the cast is valid, and so is a bitcast to a pointer from a vector of one.
        let result = unsafe {
            let build = |raw| LLVMBuildCast(self.raw, opcode, raw, self.realise(to), UNNAMED);
            let raw = if unchanged {
                self.unfolded(value, self.realise(Type::vector(from, 1)?), build)
            } else {
                build(value.raw())
            };
            self.finish(raw, name)
        };
        result.declare_type(to).map(|()| result)
    }

    pub fn select(&self, condition: &Operand<'m>, choices: [&Operand<'m>; 2], name: &str) -> Result<Value<'m>> {
        let [yes, no] = self.scope.pair(["true", "false"], choices, false)?;
        let condition = self.scope.value("cond", condition, Some(Type::int(1)))?;
        let ty = condition.stored_type();
        let fits = scalar(ty) == Type::int(1) && (lanes(ty).is_none() || lanes(ty) == lanes(yes.stored_type()));
        require(fits, "cond", condition, "of type `i1`")?;
        // SAFETY: the choices have one type, and the condition suits it.
        let result =
            unsafe { self.finish(LLVMBuildSelect(self.raw, condition.raw(), yes.raw(), no.raw(), UNNAMED), name) };
        if yes.declared_type() == no.declared_type() {
            result.declare_type(yes.declared_type())?;
        }
        Ok(result)
    }

    /// Reads an element of a vector, or gives the vector with `replacement` there.
    pub fn element(
        &self,
        vector: &Operand<'m>,
        index: &Operand<'m>,
        replacement: Option<&Operand<'m>>,
        name: &str,
    ) -> Result<Value<'m>> {
        let vector = self.scope.value("vec", vector, None)?;
        require(lanes(vector.stored_type()).is_some(), "vec", vector, "a vector")?;
        let index = self.scope.index("idx", index)?.raw();
        let new = replacement.map(|new| self.scope.typed("value", new, scalar(vector.stored_type()))).transpose()?;
        // SAFETY: the operands are a vector, an integer and a value of the element's type.
        unsafe {
            let raw = match new {
                Some(new) => LLVMBuildInsertElement(self.raw, vector.raw(), new.raw(), index, UNNAMED),
                None => LLVMBuildExtractElement(self.raw, vector.raw(), index, UNNAMED),
            };
            Ok(self.finish(raw, name))
        }
    }
}
