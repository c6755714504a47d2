//! Lowers constants, and the first values of globals.

use rllvm_analysis::program::{Contents, Global, Kind, Operand};

use super::Lowering;
use super::types::{kind, kind_of, type_of};
use crate::Value;
use crate::core::value::GlobalVariable;
use crate::llvm_sys::core::*;
use crate::llvm_sys::target::{LLVMGetModuleDataLayout, LLVMOffsetOfElement};
use crate::llvm_sys::{LLVMOpcode, LLVMTypeKind, LLVMValueKind};
use crate::sys::rllvm_base_of_address;

/// Of an array with no pointers in it, only this many leading elements are kept.
const MOST_NUMBERS: u32 = 256;

/// Whether a constant that is no plain address, such as an integer or a vector, holds the global's address.
fn is_in_constant(global: GlobalVariable<'_>) -> bool {
    let mut waiting = vec![global.raw()];
    while let Some(address) = waiting.pop() {
        // SAFETY: the uses belong to a live value, and only a constant expression is asked for its opcode.
        unsafe {
            let mut next = LLVMGetFirstUse(address);
            while !next.is_null() {
                let user = LLVMGetUser(next);
                if !LLVMIsAConstantExpr(user).is_null() && LLVMGetConstOpcode(user) == LLVMOpcode::LLVMGetElementPtr {
                    waiting.push(user);
                } else if LLVMIsAInstruction(user).is_null() {
                    return true;
                }
                next = LLVMGetNextUse(next);
            }
        }
    }
    false
}

impl<'m> Lowering<'m> {
    pub(super) fn constant(&self, value: Value<'m>) -> Operand {
        use LLVMValueKind::*;
        let raw = value.raw();
        // SAFETY: each getter is used on the kind of value that it is for.
        unsafe {
            match (LLVMGetValueKind(raw), kind_of(value)) {
                (LLVMConstantIntValueKind, Kind::Integer(1)) => Operand::Integer(LLVMConstIntGetZExtValue(raw) as i64),
                (LLVMConstantIntValueKind, Kind::Integer(..=64)) => Operand::Integer(LLVMConstIntGetSExtValue(raw)),
                (LLVMConstantFPValueKind, Kind::Float) => {
                    let mut is_rounded = 0;
                    let bits = LLVMConstRealGetDouble(raw, &mut is_rounded).to_bits();
                    if is_rounded == 0 { Operand::Float(bits) } else { Operand::Unknown }
                }
                (LLVMConstantPointerNullValueKind, _) => Operand::Null,
                (LLVMUndefValueValueKind | LLVMPoisonValueKind, _) => Operand::Undefined,
                (_, Kind::Pointer) => {
                    let mut bytes = 0;
                    let base = rllvm_base_of_address(self.module.raw(), raw, &mut bytes);
                    let global = self.globals.get(&base).map(|id| Operand::Global(*id, bytes));
                    global.or(self.functions.get(&base).map(|id| Operand::Function(*id))).unwrap_or(Operand::Unknown)
                }
                // C++ passes a pointer to a method as an integer.
                (LLVMConstantExprValueKind, _) if LLVMGetConstOpcode(raw) == LLVMOpcode::LLVMPtrToInt => {
                    self.functions.get(&LLVMGetOperand(raw, 0)).map_or(Operand::Unknown, |id| Operand::Function(*id))
                }
                _ => Operand::Unknown,
            }
        }
    }

    pub(super) fn global(&mut self, global: GlobalVariable<'m>) -> Global {
        // SAFETY: the value is a global variable, and its initializer is in its module.
        let (first, constant) = unsafe {
            (
                Value::from_nullable(self.module, LLVMGetInitializer(global.raw())),
                LLVMIsGlobalConstant(global.raw()) != 0,
            )
        };
        Global {
            name: global.name().into_owned(),
            constant,
            external: !global.is_local(),
            is_in_constant: !constant && is_in_constant(global),
            location: self.location(global),
            contents: first.map(|first| self.contents(first)),
        }
    }

    fn contents(&self, whole: Value<'m>) -> Contents {
        let mut contents = Contents { size: self.bytes(type_of(whole), true).unwrap_or(0), ..Contents::default() };
        // SAFETY: the value is a constant. Each getter is used on the kind of type or value that it is for.
        unsafe {
            let is_data = LLVMGetValueKind(whole.raw()) == LLVMValueKind::LLVMConstantDataArrayValueKind;
            if is_data && LLVMIsConstantString(whole.raw()) != 0 {
                let mut length = 0;
                let start = LLVMGetAsString(whole.raw(), &mut length);
                contents.bytes = Some(std::slice::from_raw_parts(start.cast(), length).to_vec());
                return contents;
            }
            // LLVM writes "" as an array of one zero.
            contents.bytes = (contents.size == 1 && LLVMIsNull(whole.raw()) != 0).then(|| vec![0]);
            let mut waiting = vec![(0, whole)];
            while let Some((offset, value)) = waiting.pop() {
                let of = type_of(value);
                let part = |index| Value::from_nullable(self.module, LLVMGetAggregateElement(value.raw(), index));
                match LLVMGetTypeKind(of) {
                    _ if contents.cells.len() > MOST_NUMBERS as usize && LLVMIsNull(value.raw()) != 0 => {}
                    LLVMTypeKind::LLVMStructTypeKind if self.bytes(of, true).is_some() => {
                        let start = |index| {
                            offset + LLVMOffsetOfElement(LLVMGetModuleDataLayout(self.module.raw()), of, index) as i64
                        };
                        waiting.extend(
                            (0..LLVMCountStructElementTypes(of))
                                .rev()
                                .filter_map(|index| Some((start(index), part(index)?))),
                        );
                    }
                    LLVMTypeKind::LLVMArrayTypeKind if kind(LLVMGetElementType(of)) != Kind::Float => {
                        let stride = self.bytes(LLVMGetElementType(of), true).unwrap_or(0);
                        let most = if LLVMIsAConstantArray(value.raw()).is_null() { MOST_NUMBERS } else { u32::MAX };
                        let count = LLVMGetArrayLength2(of).min(most.into()) as u32;
                        waiting.extend(
                            (0..count)
                                .rev()
                                .filter_map(|index| Some((offset + stride * i64::from(index), part(index)?))),
                        );
                    }
                    LLVMTypeKind::LLVMIntegerTypeKind | LLVMTypeKind::LLVMPointerTypeKind => {
                        contents.cells.push((offset, self.bytes(of, false).unwrap_or(0), self.constant(value)));
                    }
                    _ => {}
                }
            }
        }
        contents
    }
}
