//! Control-flow and call graphs, as numbered nodes and edges.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::ptr;

use rustc_hash::FxHashMap;

use crate::dominators::Flow;
use crate::ffi::take_message;
use crate::llvm_sys::core::LLVMGetIntrinsicID;
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::loops::push;
use crate::value::{Block, Call, Function, Instruction, Switch, class};
use crate::{Module, Value};

type Sink = unsafe extern "C" fn(*mut c_void, *mut c_char);

unsafe extern "C" {
    fn rllvm_block_texts(function: LLVMValueRef, instructions: bool, sink: Sink, to: *mut c_void);
    fn rllvm_behind_aliases(value: LLVMValueRef) -> LLVMValueRef;
}

pub struct BlockEdge {
    pub from: usize,
    pub to: usize,
    /// When the edge is taken, if there is a choice.
    pub label: Option<String>,
    /// Whether it closes a natural loop.
    pub back: bool,
}

fn edge_labels(terminator: Instruction) -> Vec<String> {
    if let Some(switch) = terminator.cast::<class::Switch>() {
        let number = |case: Value<_>| case.text().rsplit(' ').next().unwrap_or_default().to_owned();
        return std::iter::once("default".into()).chain(Switch::case_values(switch).map(number)).collect();
    }
    if terminator.cast::<class::Invoke>().is_some() {
        return vec!["normal".into(), "unwind".into()];
    }
    terminator.condition().map_or_else(Vec::new, |_| vec!["true".into(), "false".into()])
}

impl<'m> Flow<'m> {
    pub fn block_numbers(&self) -> FxHashMap<LLVMValueRef, usize> {
        self.function().blocks().map(Value::raw).zip(0..).collect()
    }

    pub fn edges(&self) -> Vec<BlockEdge> {
        let (numbers, points) = (self.block_numbers(), self.points().collect::<Vec<_>>());
        let mut edges = Vec::new();
        for (from, &point) in points.iter().enumerate() {
            let mut labels = point.block.terminator().map(edge_labels).unwrap_or_default().into_iter();
            for successor in point.block.successors() {
                let to = numbers[&successor.raw()];
                let back = self.is_reachable(point) && self.dominates(false, points[to], point);
                edges.push(BlockEdge { from, to, label: labels.next(), back });
            }
        }
        edges
    }

    /// For each block its label, such as `%3`, and then the text of its instructions if wanted.
    pub fn block_texts(&self, instructions: bool) -> Vec<Vec<String>> {
        let mut texts: Vec<*mut c_char> = Vec::new();
        // SAFETY: the function is valid, and each text is ours to free.
        let mut texts = unsafe {
            rllvm_block_texts(self.function().raw(), instructions, push, ptr::from_mut(&mut texts).cast());
            texts.into_iter().map(|text| take_message(text))
        };
        let count = |block: Block| if instructions { 1 + block.instructions().count() } else { 1 };
        self.function().blocks().map(|block| texts.by_ref().take(count(block)).collect()).collect()
    }
}

/// Intrinsics are left out.
pub struct CallGraph<'m> {
    pub functions: Vec<Function<'m>>,
    /// For each function, how many calls it makes through pointers.
    pub indirect: Vec<i32>,
    /// The number of calls, by caller and callee.
    pub calls: BTreeMap<(usize, usize), i32>,
}

impl<'m> CallGraph<'m> {
    pub fn of(module: &'m Module) -> Self {
        // SAFETY: the value is a function.
        let is_ordinary = |function: &Function| unsafe { LLVMGetIntrinsicID(function.raw()) } == 0;
        let functions: Vec<_> = module.functions().filter(is_ordinary).collect();
        let numbers: FxHashMap<_, _> = functions.iter().map(|function| function.raw()).zip(0..).collect();
        let (mut indirect, mut calls) = (vec![0; functions.len()], BTreeMap::new());
        for (caller, function) in functions.iter().enumerate() {
            for call in function.instructions().filter_map(Value::cast) {
                // SAFETY: what a live value stands for is live, and in the same module.
                let callee: Value = unsafe { Value::from_raw(module, rllvm_behind_aliases(Call::callee(call).raw())) };
                match callee.cast().map(|callee: Function| numbers.get(&callee.raw())) {
                    Some(Some(&callee)) => *calls.entry((caller, callee)).or_default() += 1,
                    None if callee.cast::<class::InlineAsm>().is_none() => indirect[caller] += 1,
                    _ => {}
                }
            }
        }
        Self { functions, indirect, calls }
    }
}
