//! Strongly connected components.

use petgraph::graph::{DiGraph, NodeIndex};

/// The strongly connected components of nodes `0..count`, each after all those that it leads to.
pub fn components(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(count, count);
    for _ in 0..count {
        graph.add_node(());
    }
    graph.extend_with_edges(edges.map(|(from, to)| (NodeIndex::new(from), NodeIndex::new(to))));
    // Kosaraju's algorithm, because petgraph's Tarjan recurses.
    let components = petgraph::algo::kosaraju_scc(&graph).into_iter();
    components.map(|members| members.into_iter().map(NodeIndex::index).collect()).collect()
}
