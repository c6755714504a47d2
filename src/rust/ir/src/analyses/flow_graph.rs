//! A function's control-flow graph, as numbered nodes and edges.

use std::ffi::c_char;
use std::ptr;

use rustc_hash::FxHashMap;

use crate::Value;
use crate::analyses::dominators::Dominators;
use crate::core::value::{Block, Instruction, Switch, class};
use crate::ffi::push;
use crate::ffi::take_message;
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::sys::rllvm_block_texts;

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

impl<'m> Dominators<'m> {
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
            rllvm_block_texts(self.function().raw(), instructions, Some(push), ptr::from_mut(&mut texts).cast());
            texts.into_iter().map(|text| take_message(text))
        };
        let count = |block: Block| if instructions { 1 + block.instructions().count() } else { 1 };
        self.function().blocks().map(|block| texts.by_ref().take(count(block)).collect()).collect()
    }
}
