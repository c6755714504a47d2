//! Lowers one instruction.

use rllvm_analysis::program::{self, Argument, Kind, Operand, Operation, Operator, Predicate};

use super::function::Body;
use super::types::{kind_of, type_of};
use crate::core::attributes::only_reads_memory;
use crate::core::value::{Call, Instruction, class};
use crate::llvm_sys::core::*;
use crate::llvm_sys::target::{LLVMGetModuleDataLayout, LLVMOffsetOfElement};
use crate::llvm_sys::{LLVMIntPredicate, LLVMOpcode, LLVMRealPredicate, LLVMTypeKind};

/// Intrinsics that change nothing which the analysis follows.
const IGNORED: [&str; 8] = [
    "llvm.lifetime.",
    "llvm.dbg.",
    "llvm.assume",
    "llvm.experimental.noalias",
    "llvm.invariant.",
    "llvm.stackrestore",
    "llvm.va_end",
    "llvm.prefetch",
];
/// Intrinsics that give their first argument.
const TRANSPARENT: [&str; 2] = ["llvm.expect.", "llvm.threadlocal.address"];
const ARITHMETIC: [(&str, Operator); 3] =
    [("llvm.smax.", Operator::Maximum), ("llvm.smin.", Operator::Minimum), ("llvm.abs.", Operator::Absolute)];
/// Added to an opcode's number, so that each comparison and intrinsic has a tag of its own.
const TAG_STEP: u32 = 128;

const _: () = assert!(LLVMOpcode::LLVMExtractValue as u32 == program::EXTRACT_FIELD);
const _: () = assert!(float_comparison(LLVMRealPredicate::LLVMRealOEQ) == program::FLOATS_EQUAL);
const _: () = assert!(float_comparison(LLVMRealPredicate::LLVMRealUNE) == program::FLOATS_DIFFER);

const fn float_comparison(predicate: LLVMRealPredicate) -> u32 {
    LLVMOpcode::LLVMFCmp as u32 + TAG_STEP * predicate as u32
}

impl<'m> Body<'_, 'm> {
    /// `None` for an instruction that does not matter to the analysis.
    pub fn operation(&self, instruction: Instruction<'m>) -> Option<Operation> {
        use LLVMOpcode::*;
        let raw = instruction.raw();
        // SAFETY: the value is an instruction.
        let opcode = unsafe { LLVMGetInstructionOpcode(raw) };
        let kind = kind_of(instruction);
        let value = |index| instruction.operands().nth(index).expect("a verified instruction has its operands");
        let operand = |index| self.operand(value(index));
        let operands = || instruction.operands().map(|value| self.operand(value)).collect();
        let is_scalar = matches!(kind, Kind::Integer(_) | Kind::Pointer);
        let size = |of| self.lowering.bytes(of, false).unwrap_or(i64::from(i32::MAX));
        // SAFETY: each getter is used with the opcodes that it is for.
        Some(unsafe {
            match opcode {
                LLVMCall | LLVMInvoke => return self.call(instruction.cast()?, opcode == LLVMInvoke),
                LLVMRet | LLVMBr | LLVMSwitch | LLVMIndirectBr | LLVMUnreachable | LLVMResume | LLVMFence => {
                    return None;
                }
                LLVMAlloca => {
                    let (count, of) = (operand(0), LLVMGetAllocatedType(raw));
                    let is_array =
                        count != Operand::Integer(1) || LLVMGetTypeKind(of) == LLVMTypeKind::LLVMArrayTypeKind;
                    Operation::Local { count, size: self.lowering.bytes(of, true).filter(|_| is_array).unwrap_or(0) }
                }
                LLVMLoad => Operation::Load {
                    address: operand(0),
                    size: size(type_of(instruction)),
                    volatile: LLVMGetVolatile(raw) != 0,
                },
                LLVMStore => Operation::Store {
                    address: operand(1),
                    value: operand(0),
                    kind: kind_of(value(0)),
                    size: size(type_of(value(0))),
                },
                LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMVAArg | LLVMCallBr | LLVMLandingPad => {
                    Operation::Opaque(operands())
                }
                LLVMSelect if kind_of(value(0)) == Kind::Integer(1) && kind != Kind::Float => {
                    Operation::Select { condition: operand(0), yes: operand(1), no: operand(2) }
                }
                _ if kind == Kind::Float => return None,
                LLVMFCmp => Operation::Pure { tag: float_comparison(LLVMGetFCmpPredicate(raw)), operands: operands() },
                LLVMInsertValue if LLVMGetNumIndices(raw) == 1 => Operation::Pure {
                    tag: program::INSERT_FIELD,
                    operands: vec![operand(0), operand(1), Operand::Integer((*LLVMGetIndices(raw)).into())],
                },
                _ if !is_scalar => Operation::Pure { tag: opcode as u32, operands: operands() },
                LLVMGetElementPtr => self.offset(instruction),
                LLVMICmp => comparison(LLVMGetICmpPredicate(raw), [operand(0), operand(1)], kind_of(value(0))),
                LLVMSExt if kind_of(value(0)) == Kind::Integer(1) => {
                    Operation::Select { condition: operand(0), yes: Operand::Integer(-1), no: Operand::Integer(0) }
                }
                LLVMZExt if LLVMGetNNeg(raw) == 0 => {
                    Operation::ZeroExtend { value: operand(0), from: LLVMGetIntTypeWidth(type_of(value(0))) }
                }
                LLVMSExt | LLVMZExt | LLVMFreeze | LLVMPtrToInt | LLVMIntToPtr | LLVMAddrSpaceCast => {
                    Operation::Copy(operand(0))
                }
                LLVMTrunc => Operation::Truncate(operand(0)),
                _ => match operator(opcode) {
                    Some(operator) => {
                        let is_flagged =
                            matches!(opcode, LLVMAdd | LLVMSub | LLVMMul | LLVMShl) && LLVMGetNSW(raw) != 0;
                        Operation::Arithmetic { operator, left: operand(0), right: operand(1), wraps: !is_flagged }
                    }
                    None => {
                        // The indices of `extractvalue` and the width of a conversion are not operands.
                        let indices = if opcode == LLVMExtractValue {
                            std::slice::from_raw_parts(LLVMGetIndices(raw), LLVMGetNumIndices(raw) as usize)
                        } else {
                            &[]
                        };
                        let extra = indices.iter().map(|index| i64::from(*index)).chain([size(type_of(instruction))]);
                        let operands: Vec<Operand> = operands();
                        Operation::Pure {
                            tag: opcode as u32,
                            operands: operands.into_iter().chain(extra.map(Operand::Integer)).collect(),
                        }
                    }
                },
            }
        })
    }

    fn offset(&self, instruction: Instruction<'m>) -> Operation {
        let mut operands = instruction.operands().map(|value| self.operand(value));
        let base = operands.next().expect("getelementptr has a base");
        let (mut bytes, mut indices) = (0_i64, Vec::new());
        // SAFETY: the instruction is a verified getelementptr, so each index suits the type that it steps into.
        unsafe {
            let mut current = LLVMGetGEPSourceElementType(instruction.raw());
            for (depth, index) in operands.enumerate() {
                let is_field = depth > 0 && LLVMGetTypeKind(current) == LLVMTypeKind::LLVMStructTypeKind;
                if let (true, Operand::Integer(field)) =
                    (is_field && self.lowering.bytes(current, true).is_some(), index)
                {
                    let layout = LLVMGetModuleDataLayout(self.lowering.module.raw());
                    bytes = bytes.saturating_add(LLVMOffsetOfElement(layout, current, field as u32) as i64);
                    current = LLVMStructGetTypeAtIndex(current, field as u32);
                    continue;
                }
                if depth > 0 && !is_field {
                    current = LLVMGetElementType(current);
                }
                match (self.lowering.bytes(current, true), index) {
                    (Some(stride), Operand::Integer(index)) => {
                        bytes = bytes.saturating_add(stride.saturating_mul(index))
                    }
                    (Some(stride), _) => {
                        // There is seldom a second.
                        indices.reserve_exact(1);
                        indices.push((index, stride));
                    }
                    (None, _) => return Operation::Offset { base, bytes: 0, indices: vec![(Operand::Unknown, 1)] },
                }
            }
        }
        Operation::Offset { base, bytes, indices }
    }

    fn call(&self, call: Call<'m>, is_invoke: bool) -> Option<Operation> {
        let operands = || call.arguments().map(|value| self.operand(value));
        if let Some(intrinsic) =
            call.callee().cast::<class::Function>().filter(|callee| !is_invoke && callee.name().starts_with("llvm."))
        {
            let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| intrinsic.name().starts_with(prefix));
            let is_pure = only_reads_memory(intrinsic.any()).unwrap_or(false)
                && call.arguments().all(|value| kind_of(value) != Kind::Pointer);
            if is_among(&IGNORED) || is_pure && kind_of(call) == Kind::Float {
                return None;
            } else if is_among(&TRANSPARENT) {
                return operands().next().map(Operation::Copy);
            } else if let Some((_, operator)) =
                ARITHMETIC.iter().find(|known| is_among(&[known.0]) && matches!(kind_of(call), Kind::Integer(2..)))
            {
                return Some(Operation::Arithmetic {
                    operator: *operator,
                    left: operands().next()?,
                    right: operands().nth(1)?,
                    wraps: true,
                });
            } else if is_pure || is_among(&["llvm.stacksave", "llvm.objectsize."]) {
                let which = Operand::Integer(self.lowering.functions[&intrinsic.raw()] as i64);
                return Some(Operation::Pure {
                    tag: LLVMOpcode::LLVMCall as u32,
                    operands: operands().chain([which]).collect(),
                });
            }
        }
        let argument = |(position, value)| {
            let nested = self.lowering.nested_calls.get(&(call.raw(), position)).into_iter().flatten();
            let nested_calls = nested.filter_map(|inner| self.registers.get(inner).copied()).collect();
            Argument { value: self.operand(value), kind: kind_of(value), nested_calls }
        };
        Some(Operation::Call(program::Call {
            callee: self.operand(call.callee()),
            arguments: call.arguments().enumerate().map(argument).collect(),
            unwind: call.cast().filter(|_| is_invoke).map(|invoke| self.successor(invoke, 1)),
        }))
    }
}

fn operator(opcode: LLVMOpcode) -> Option<Operator> {
    use LLVMOpcode::*;
    Some(match opcode {
        LLVMAdd => Operator::Add,
        LLVMSub => Operator::Subtract,
        LLVMMul => Operator::Multiply,
        LLVMSDiv => Operator::Divide,
        LLVMSRem => Operator::Remainder,
        LLVMUDiv => Operator::DivideUnsigned,
        LLVMURem => Operator::RemainderUnsigned,
        LLVMShl => Operator::ShiftLeft,
        LLVMAShr => Operator::ShiftRight,
        LLVMLShr => Operator::ShiftRightUnsigned,
        LLVMAnd => Operator::And,
        LLVMOr => Operator::Or,
        LLVMXor => Operator::Xor,
        _ => return None,
    })
}

fn comparison(predicate: LLVMIntPredicate, [left, right]: [Operand; 2], kind: Kind) -> Operation {
    use LLVMIntPredicate::*;
    let (predicate, left, right) = match predicate {
        LLVMIntEQ => (Predicate::Equal, left, right),
        LLVMIntNE => (Predicate::NotEqual, left, right),
        // As a signed bit, `true` is -1, but operands spell it 1.
        LLVMIntSLT | LLVMIntSGT | LLVMIntSLE | LLVMIntSGE if kind == Kind::Integer(1) => {
            return Operation::Pure {
                tag: LLVMOpcode::LLVMICmp as u32 + TAG_STEP * predicate as u32,
                operands: vec![left, right],
            };
        }
        LLVMIntSLT => (Predicate::Less, left, right),
        LLVMIntSGT => (Predicate::Less, right, left),
        LLVMIntSLE => (Predicate::LessOrEqual, left, right),
        LLVMIntSGE => (Predicate::LessOrEqual, right, left),
        LLVMIntULT => (Predicate::Below, left, right),
        LLVMIntUGT => (Predicate::Below, right, left),
        LLVMIntULE => (Predicate::BelowOrEqual, left, right),
        LLVMIntUGE => (Predicate::BelowOrEqual, right, left),
    };
    Operation::Compare { predicate, left, right, kind }
}
