//! How many loops a function has and how deeply they nest, found in about linear time. LLVM lists
//! each block in every loop around it, so its own analysis slows down with that depth.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::{DfsPostOrder, Walker};

use crate::analyses::dominators::Flow;

#[derive(Clone, Copy)]
pub(crate) struct Nesting {
    pub(super) loops: usize,
    pub(super) depth: u32,
}

/// Collapses each loop into its header, innermost first.
pub(super) fn measure(flow: &Flow) -> Nesting {
    let points: Vec<_> = flow.points().collect();
    let numbers = flow.block_numbers();
    let mut graph = DiGraph::<(), ()>::new();
    points.iter().for_each(|_| _ = graph.add_node(()));
    for (from, point) in points.iter().enumerate().filter(|(_, point)| flow.is_reachable(**point)) {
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
        let is_latch = |&block: &usize| flow.dominates(false, points[header], points[block]);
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
    Nesting { loops: depths.iter().filter(|&&depth| depth > 0).count(), depth: depths.into_iter().max().unwrap_or(0) }
}
