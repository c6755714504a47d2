//! How many loops a function has and how deeply they nest, found in about linear time. LLVM lists
//! each block in every loop around it, so its own analysis slows down with that depth.

use std::cell::RefCell;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::analyses::dominators::Dominators;
use crate::llvm_sys::prelude::LLVMValueRef;

#[derive(Clone, Copy)]
pub(super) struct Nesting {
    pub(super) loops: usize,
    pub(super) depth: u32,
    pub(super) instructions: usize,
}

impl Nesting {
    /// It is kept for each function until the module is edited.
    pub(super) fn of(dominators: &Dominators) -> Result<Self> {
        let function = dominators.function();
        let cache = function.module().cached(|| Ok(RefCell::new(FxHashMap::<LLVMValueRef, Self>::default())))?;
        Ok(*cache.borrow_mut().entry(function.raw()).or_insert_with(|| measure(dominators)))
    }
}

/// Collapses each loop into its header, innermost first.
fn measure(dominators: &Dominators) -> Nesting {
    let points: Vec<_> = dominators.points().collect();
    let numbers = dominators.block_numbers();
    let mut graph = DiGraph::<(), ()>::new();
    points.iter().for_each(|_| _ = graph.add_node(()));
    for (from, point) in points.iter().enumerate().filter(|(_, point)| dominators.is_reachable(**point)) {
        for to in point.block.successors() {
            graph.add_edge(NodeIndex::new(from), NodeIndex::new(numbers[&to.raw()]), ());
        }
    }
    let predecessors =
        |block| graph.neighbors_directed(NodeIndex::new(block), petgraph::Incoming).map(NodeIndex::index);

    let mut collapsed = UnionFind::new(points.len());
    // For each set of collapsed blocks, the one by which it is entered.
    let mut entries: Vec<_> = (0..points.len()).collect();
    let mut depths = vec![0; points.len()];
    for header in DfsPostOrder::new(&graph, NodeIndex::new(0)).iter(&graph).map(NodeIndex::index) {
        let is_latch = |&block: &usize| dominators.dominates(false, points[header], points[block]);
        let mut pending: Vec<_> = predecessors(header).filter(is_latch).collect();
        while let Some(block) = pending.pop() {
            let entry = entries[collapsed.find_mut(block)];
            depths[header] = depths[header].max(1);
            if collapsed.union(header, entry) {
                entries[collapsed.find_mut(header)] = header;
                depths[header] = depths[header].max(depths[entry] + 1);
                pending.extend(predecessors(entry));
            }
        }
    }
    Nesting {
        loops: depths.iter().filter(|&&depth| depth > 0).count(),
        depth: depths.into_iter().max().unwrap_or(0),
        instructions: dominators.function().instructions().count(),
    }
}
