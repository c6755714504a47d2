//! Lowers a function's declaration, blocks and terminators.

use std::ffi::c_void;

use rllvm_analysis::program::{self, BlockId, Kind, Operand, Parameter, Phi, Register, Terminator};
use rustc_hash::FxHashMap;

use super::declared::DeclaredTypes;
use super::types::{kind, kind_of};
use super::{Lowering, fortran};
use crate::Value;
use crate::core::attributes::{has_function_attribute, only_reads_memory};
use crate::core::names::demangle;
use crate::core::value::{Block, Constant, Function, Instruction, class};
use crate::ffi::{borrow_text, to_text};
use crate::llvm_sys::LLVMOpcode;
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::*;
use crate::sys::{Text, rllvm_source_name, rllvm_source_variables};

/// The value, the position as a parameter or 0, and the name.
type Variables = Vec<(LLVMValueRef, u32, String)>;

/// The function that is being lowered.
pub(super) struct Body<'a, 'm> {
    pub lowering: &'a mut Lowering<'m>,
    pub registers: FxHashMap<LLVMValueRef, Register>,
    blocks: FxHashMap<LLVMValueRef, BlockId>,
}

impl<'m> Lowering<'m> {
    pub(super) fn function(&mut self, function: Function<'m>) -> program::Function {
        let declared_types = DeclaredTypes::of(function);
        let values = function.parameters().map(Value::raw).chain(function.instructions().map(Value::raw));
        let mut body = Body {
            registers: values.zip(0..).collect(),
            blocks: function.blocks().map(Value::raw).zip(0..).collect(),
            lowering: self,
        };
        let named = source_variables(function);
        let mut variables: Vec<(Register, String)> =
            named.iter().filter_map(|(value, _, name)| Some((*body.registers.get(value)?, name.clone()))).collect();
        variables.sort_by_key(|variable| variable.0);
        variables.dedup_by_key(|variable| variable.0);
        let parameter = |(position, value): (u32, Value<'m, class::Argument>)| {
            let recorded = named.iter().find(|variable| variable.1 == position).map(|variable| variable.2.clone());
            let declared = declared_types.get(position);
            let name = recorded
                .filter(|_| declared.is_some())
                .or_else(|| Some(value.name().into_owned()).filter(|name| !name.is_empty()));
            Parameter { name, kind: kind_of(value), declared }
        };
        let has = |attribute| has_function_attribute(function.any(), attribute).unwrap_or(false);
        // SAFETY: a function's value type is a function type.
        let (result, variadic) = unsafe {
            let signature = LLVMGlobalGetValueType(function.raw());
            (kind(LLVMGetReturnType(signature)), LLVMIsFunctionVarArg(signature) != 0)
        };
        let location = body.lowering.location(function);
        let mut blocks = Vec::with_capacity(body.blocks.len());
        blocks.extend(function.blocks().map(|block| body.block(block)));
        program::Function {
            name: function.name().into_owned(),
            source_name: source_name(function),
            external: !function.is_local(),
            variadic,
            location,
            parameters: (1..).zip(function.parameters()).map(parameter).collect(),
            hidden_parameters: fortran::hidden_parameters(function),
            result,
            declared_result: declared_types.get(0),
            blocks,
            register_count: body.registers.len(),
            variables: snug(variables),
            only_reads: only_reads_memory(function.any()).unwrap_or(false),
            never_returns: has("noreturn"),
            returns_twice: has("returns_twice"),
        }
    }
}

impl<'m> Body<'_, 'm> {
    pub fn operand(&self, value: Value<'m>) -> Operand {
        self.registers
            .get(&value.raw())
            .map_or_else(|| self.lowering.constant(value), |register| Operand::Register(*register))
    }

    /// The block that a terminator leads to.
    pub fn successor(&self, terminator: Instruction<'m>, index: u32) -> BlockId {
        // SAFETY: callers count within the terminator's successors.
        self.blocks[&unsafe { LLVMBasicBlockAsValue(LLVMGetSuccessor(terminator.raw(), index)) }]
    }

    fn block(&mut self, block: Block<'m>) -> program::Block {
        let (mut phis, mut instructions, mut omitted) = (Vec::new(), Vec::new(), Vec::new());
        let mut last = None;
        for instruction in block.instructions() {
            if let Some(phi) = instruction.cast::<class::Phi>() {
                let edges = phi.incoming_blocks().zip(phi.operands());
                let mut incoming: Vec<_> =
                    edges.map(|(from, value)| (self.blocks[&from.raw()], self.operand(value))).collect();
                incoming.sort_by_key(|edge| edge.0);
                phis.push(Phi { result: self.registers[&phi.raw()], kind: kind_of(phi), incoming });
            } else if let Some(operation) = self.operation(instruction) {
                let (result, location) = (self.registers[&instruction.raw()], self.lowering.location(instruction));
                instructions.push(program::Instruction { result, kind: kind_of(instruction), operation, location });
            } else if kind_of(instruction) != Kind::Void {
                omitted.push(self.registers[&instruction.raw()]);
            }
            last = Some(instruction);
        }
        let last = last.expect("a verified block has a terminator");
        program::Block {
            phis: snug(phis),
            instructions: snug(instructions),
            omitted,
            terminator: self.terminator(last),
            location: self.lowering.location(last),
            is_epilogue: block.name() == "return",
            is_cleanup: block.name().trim_end_matches(|letter: char| letter.is_ascii_digit()) == "cleanup",
        }
    }

    fn terminator(&self, last: Instruction<'m>) -> Terminator {
        let first = last.operands().next();
        // SAFETY: the instruction is a terminator.
        let (opcode, count) = unsafe { (LLVMGetInstructionOpcode(last.raw()), LLVMGetNumSuccessors(last.raw())) };
        let to = |index| self.successor(last, index);
        match (opcode, first) {
            (LLVMOpcode::LLVMRet, value) => Terminator::Return(value.map(|value| self.operand(value))),
            (LLVMOpcode::LLVMBr, Some(condition)) if count == 2 => {
                Terminator::Branch { condition: self.operand(condition), yes: to(0), no: to(1) }
            }
            (LLVMOpcode::LLVMBr | LLVMOpcode::LLVMInvoke, _) => Terminator::Jump(to(0)),
            (LLVMOpcode::LLVMSwitch, Some(value)) if matches!(kind_of(value), Kind::Integer(..=64)) => {
                let values = last.cast::<class::Switch>().expect("the opcode is that of a switch").case_values();
                let case = |(value, index): (Constant<'m>, u32)| match self.lowering.constant(value.any()) {
                    Operand::Integer(value) => Some((value, to(index))),
                    _ => None,
                };
                Terminator::Switch {
                    value: self.operand(value),
                    cases: values.zip(1..).filter_map(case).collect(),
                    default: to(0),
                }
            }
            _ if count == 0 => Terminator::Unreachable,
            _ => Terminator::Any((0..count).map(to).collect()),
        }
    }
}

/// The same list with no spare room. `shrink_to_fit()` frees nothing unless half is spare.
fn snug<T>(mut list: Vec<T>) -> Vec<T> {
    let mut exact = Vec::with_capacity(list.len());
    exact.append(&mut list);
    exact
}

fn source_name(function: Function<'_>) -> String {
    let symbol = function.name();
    // SAFETY: the value is a function, whose debug info owns the name.
    let recorded = unsafe { borrow_text(|length| rllvm_source_name(function.raw(), length)) };
    if symbol.starts_with("_Z") {
        demangle(&symbol)
    } else if (function.is_local() || fortran::is_mangled(function, &recorded)) && !recorded.is_empty() {
        recorded.into_owned()
    } else {
        symbol.into_owned()
    }
}

fn source_variables(function: Function<'_>) -> Variables {
    extern "C" fn found(state: *mut c_void, value: LLVMValueRef, position: u32, name: Text) {
        // SAFETY: the shim passes back our vector, and lends the name.
        unsafe { (*state.cast::<Variables>()).push((value, position, to_text(name.bytes()).into_owned())) }
    }
    let mut variables = Variables::new();
    // SAFETY: the value is a function, and the vector outlives the call.
    unsafe { rllvm_source_variables(function.raw(), (&raw mut variables).cast(), Some(found)) };
    variables
}
