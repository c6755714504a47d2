//! The worst-case depth of stack along the call graph.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::Frame;

/// What a routine and everything that it calls need. `bytes` is a bound only if no flag is set.
#[derive(Clone, Copy, Debug, Default)]
pub struct Depth {
    /// Routines that call each other in a cycle count once each.
    pub bytes: i64,
    /// The next routine on the deepest path, beyond any cycle that this one is in.
    pub via: Option<usize>,
    pub recursive: bool,
    pub dynamic: bool,
    pub unknown: bool,
}

/// For each frame, its depth, and its own callees that have no frame.
pub fn depths(frames: &[Frame]) -> (Vec<Depth>, Vec<BTreeSet<&str>>) {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: FxHashMap<_, _> = frames.iter().map(|frame| (frame.routine.as_str(), graph.add_node(()))).collect();
    let mut unknown = vec![BTreeSet::new(); frames.len()];
    for (caller, frame) in frames.iter().enumerate() {
        for callee in &frame.callees {
            match nodes.get(callee.as_str()) {
                Some(&node) => _ = graph.add_edge(NodeIndex::new(caller), node, ()),
                None => _ = unknown[caller].insert(callee.as_str()),
            }
        }
    }

    let mut depths: Vec<Option<Depth>> = vec![None; frames.len()];
    // Callees come first, so a callee without a depth is in the caller's own cycle.
    for cycle in kosaraju_scc(&graph) {
        let (mut depth, mut below) = (Depth::default(), 0);
        for &member in &cycle {
            let frame = &frames[member.index()];
            depth.bytes = depth.bytes.saturating_add(frame.footprint());
            depth.dynamic |= frame.is_dynamic();
            depth.unknown |= !unknown[member.index()].is_empty();
            for callee in graph.neighbors(member).map(NodeIndex::index) {
                let Some(known) = depths[callee] else {
                    depth.recursive = true;
                    continue;
                };
                depth.recursive |= known.recursive;
                depth.dynamic |= known.dynamic;
                depth.unknown |= known.unknown;
                if known.bytes >= below {
                    (below, depth.via) = (known.bytes, Some(callee));
                }
            }
        }
        depth.bytes = depth.bytes.saturating_add(below);
        for member in cycle {
            depths[member.index()] = Some(depth);
        }
    }
    (depths.into_iter().flatten().collect(), unknown)
}
