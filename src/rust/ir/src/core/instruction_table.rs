//! Instructions as columns.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::Value;
use crate::core::location::Location;
use crate::core::value::{Block, Call, GlobalValue, Instruction};
use crate::ffi::take_message;
use crate::llvm_sys::core::{LLVMPrintTypeToString, LLVMTypeOf};
use crate::llvm_sys::prelude::{LLVMTypeRef, LLVMValueRef};

/// How R writes a missing integer.
pub const MISSING: i32 = i32::MIN;

/// A column of text that repeats. Each text is made once, on the first row that has its key.
pub struct TextColumn<K> {
    pub levels: Vec<String>,
    /// For each row, an index into `levels`, or `MISSING`.
    pub codes: Vec<i32>,
    known: FxHashMap<K, i32>,
}

impl<K> Default for TextColumn<K> {
    fn default() -> Self {
        Self { levels: Vec::new(), codes: Vec::new(), known: FxHashMap::default() }
    }
}

impl<K: Hash + Eq> TextColumn<K> {
    fn code(&mut self, key: K, text: impl FnOnce() -> String) -> i32 {
        *self.known.entry(key).or_insert_with(|| {
            self.levels.push(text());
            self.levels.len() as i32 - 1
        })
    }

    fn push<T: Copy>(&mut self, item: Option<T>, key: fn(T) -> K, text: impl FnOnce(T) -> String) {
        let code = item.map_or(MISSING, |item| self.code(key(item), || text(item)));
        self.codes.push(code);
    }
}

#[derive(Default)]
pub struct Locations {
    pub file: TextColumn<usize>,
    pub line: Vec<i32>,
    pub column: Vec<i32>,
}

impl Locations {
    pub fn push(&mut self, location: Option<Location>) {
        let number = |n: Option<u32>| n.and_then(|n| n.try_into().ok()).unwrap_or(MISSING);
        self.file.push(location, |at| at.file.as_ptr().addr(), |at| at.file_name().into());
        self.line.push(number(location.map(|at| at.line)));
        self.column.push(number(location.and_then(|at| at.column)));
    }
}

/// A row for each instruction. Blocks count from 1 in their function, and instructions in their block.
#[derive(Default)]
pub struct InstructionTable {
    pub routine: TextColumn<LLVMValueRef>,
    pub block: Vec<i32>,
    pub index: Vec<i32>,
    pub opcode: TextColumn<u32>,
    pub result_type: TextColumn<LLVMTypeRef>,
    pub callee: TextColumn<LLVMValueRef>,
    pub location: Locations,
}

impl InstructionTable {
    /// The blocks of one function must be adjacent and in order.
    pub fn of(blocks: &[Block]) -> Self {
        let mut table = Self::default();
        for run in blocks.chunk_by(|a, b| a.function() == b.function()) {
            let Some(function) = run[0].function() else {
                continue;
            };
            let routine = table.routine.code(function.raw(), || function.name().into());
            let skipped = function.blocks().take_while(|&block| block != run[0]).count() as i32;
            for (number, block) in (skipped + 1..).zip(run) {
                for (index, instruction) in (1..).zip(block.instructions()) {
                    table.routine.codes.push(routine);
                    table.block.push(number);
                    table.index.push(index);
                    table.describe(instruction);
                }
            }
        }
        table
    }

    fn describe(&mut self, instruction: Instruction) {
        self.opcode.push(instruction.opcode(), |opcode| opcode.0, |opcode| opcode.name().into());
        // SAFETY: every value has a type, and the printed string is ours to free.
        unsafe {
            let print = |raw| type_name(take_message(LLVMPrintTypeToString(raw)));
            self.result_type.push(Some(LLVMTypeOf(instruction.raw())), |raw| raw, print);
        }
        let callee: Option<GlobalValue> = instruction.cast().and_then(|c: Call| c.callee().cast());
        self.callee.push(callee, Value::raw, |callee| callee.name().into());
        self.location.push(instruction.location());
    }
}

/// LLVM prints a named struct with its definition.
fn type_name(text: String) -> String {
    text.split_once(" = type ").map_or_else(|| text.clone(), |(name, _)| name.into())
}
