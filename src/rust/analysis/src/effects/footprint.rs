//! What a function does to the memory that its caller can see.

use super::memory::Piece;
use super::pointer::{Node, NodeId, Offset, Pointer, Targets, UNKNOWN};
use super::{GlobalUse, Region};
use crate::program::{Declared, Function};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// Each call repeats the footprint of its callee, so one with more nodes and stored pointers than this is coarsened.
const LARGEST: usize = 600;

/// The default is a function that does nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Footprint {
    pub nodes: Vec<Node>,
    pub writes: Vec<Pointer>,
    /// The pointers that it leaves at each place.
    pub stores: Vec<(Pointer, Targets)>,
    pub leaks: Vec<NodeId>,
    pub result: Targets,
    pub open_calls: Vec<OpenCall>,
    pub writes_globals: bool,
    /// Code that cannot be seen may run, and call any function of the module.
    pub runs_foreign_code: bool,
}

/// A call through a pointer that only the caller can look up.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenCall {
    pub callee: NodeId,
    pub arguments: Vec<Targets>,
}

impl Footprint {
    /// A function that may do anything with these parameters.
    pub fn opaque(parameters: impl Iterator<Item = usize>) -> Self {
        let nodes: Vec<Node> = [Node::Unknown].into_iter().chain(parameters.map(Node::Parameter)).collect();
        Self {
            leaks: (1..nodes.len() as NodeId).collect(),
            nodes,
            writes: Targets::unknown().to_vec(),
            result: Targets::unknown(),
            runs_foreign_code: true,
            ..Self::default()
        }
    }

    /// Adds what became of the pieces of memory that others can see.
    pub fn with_memory(self, pieces: &[Piece], globals: &mut GlobalUse) -> Self {
        let mut whole = Self { nodes: pieces.iter().map(|piece| piece.node).collect(), ..self };
        for (id, piece) in (0..).zip(pieces).filter(|(_, piece)| piece.shared) {
            whole.take_in(id, piece, globals);
        }
        // A caller that is not known may write through the result.
        whole.kept().chain(whole.result.nodes()).for_each(|id| whole.leak_global(id, globals));
        let own = whole.compacted();
        let stored: usize = own.stores.iter().map(|store| store.1.len()).sum();
        if own.nodes.len() + stored > LARGEST { own.coarsened() } else { own }
    }

    fn take_in(&mut self, id: NodeId, piece: &Piece, globals: &mut GlobalUse) {
        match (piece.node, piece.written) {
            (Node::New(..) | Node::Function(_), _) | (_, None) => {}
            (Node::Global(global), _) => (globals.written[global], self.writes_globals) = (true, true),
            (_, Some(sure)) => self.writes.push(Pointer { sure, ..Pointer::to(id) }),
        }
        if piece.leaked && !matches!(piece.node, Node::Unknown | Node::Function(_)) {
            self.leaks.push(id);
        }
        let place = |offset: Offset| Pointer { offset, ..Pointer::to(id) };
        self.stores.extend(piece.cells.iter().map(|cell| (place(cell.offset), cell.values.clone())));
    }

    fn leak_global(&self, id: NodeId, globals: &mut GlobalUse) {
        if let Node::Global(global) = self.nodes[id as usize] {
            globals.leaked[global] = true;
        }
    }

    /// The nodes that are handed to code which is not known here.
    fn handed_over(&self) -> impl Iterator<Item = NodeId> {
        let passed = self.open_calls.iter().flat_map(|call| &call.arguments).flat_map(Targets::nodes);
        self.leaks.iter().copied().chain(passed)
    }

    /// The nodes that pointers in memory may point to afterwards.
    fn kept(&self) -> impl Iterator<Item = NodeId> {
        self.handed_over().chain(self.stores.iter().flat_map(|store| store.1.nodes()))
    }

    /// The nodes that take part in anything but a plain write.
    fn involved(&self) -> impl Iterator<Item = NodeId> {
        let places = self.stores.iter().map(|store| store.0.node);
        self.kept().chain(self.result.nodes()).chain(places).chain(self.open_calls.iter().map(|call| call.callee))
    }

    /// Without the nodes that nothing mentions.
    fn compacted(mut self) -> Self {
        let mut is_used = vec![false; self.nodes.len()];
        let written = self.writes.iter().map(|place| place.node);
        self.involved().chain(written).chain([UNKNOWN]).for_each(|id| is_used[id as usize] = true);
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent() {
                is_used[parent as usize] |= is_used[id];
            }
        }
        let (mut ids, mut new_count) = (Vec::new(), 0);
        for (node, is_used) in std::mem::take(&mut self.nodes).into_iter().zip(is_used) {
            ids.push(self.nodes.len() as NodeId);
            self.nodes.extend(is_used.then(|| match node {
                Node::Held(parent, offset) => Node::Held(ids[parent as usize], offset),
                Node::Beyond(parent) => Node::Beyond(ids[parent as usize]),
                Node::New(..) => {
                    new_count += 1;
                    Node::New(0, new_count)
                }
                other => other,
            }));
        }
        let one = |pointer: Pointer| Pointer { node: ids[pointer.node as usize], ..pointer };
        let all = |pointers: Targets| pointers.into_iter().map(one).collect::<Targets>();
        let call = |call: OpenCall| OpenCall {
            callee: ids[call.callee as usize],
            arguments: call.arguments.into_iter().map(all).collect(),
        };
        Self {
            writes: self.writes.into_iter().map(one).collect(),
            stores: self.stores.into_iter().map(|(place, values)| (one(place), all(values))).collect(),
            leaks: self.leaks.into_iter().map(|id| ids[id as usize]).collect(),
            result: all(self.result),
            open_calls: self.open_calls.into_iter().map(call).collect(),
            ..self
        }
    }

    /// Keeps the writes to what parameters point to, and treats all else as the work of unknown code.
    fn coarsened(self) -> Self {
        let indirect = self.writes.iter().map(|place| place.node).filter(|id| self.is_indirect(*id));
        let leaked: BTreeSet<usize> = self.involved().chain(indirect).filter_map(|id| self.parameter_of(id)).collect();
        let mut coarse = Self::opaque(leaked.into_iter());
        for place in &self.writes {
            if let node @ Node::Parameter(_) = self.nodes[place.node as usize] {
                coarse.writes.push(Pointer { node: coarse.nodes.len() as NodeId, ..*place });
                coarse.nodes.push(node);
            }
        }
        coarse
    }

    fn is_indirect(&self, id: NodeId) -> bool {
        self.nodes[id as usize].parent().is_some()
    }

    /// The parameter from which a node is found.
    fn parameter_of(&self, id: NodeId) -> Option<usize> {
        let path =
            std::iter::successors(Some(self.nodes[id as usize]), |node| Some(self.nodes[node.parent()? as usize]));
        if let Some(Node::Parameter(position)) = path.last() { Some(position) } else { None }
    }

    fn region(&self, id: NodeId) -> Region {
        let region = if self.is_indirect(id) { Region::Beyond } else { Region::Parameter };
        self.parameter_of(id).map_or(Region::Unknown, region)
    }

    pub fn written_regions(&self) -> BTreeSet<Region> {
        // A pointer left in the caller's memory may be loaded under another name and written through.
        let leaves_pointers = self.stores.iter().any(|store| !self.nodes[store.0.node as usize].is_new());
        let unknown =
            (self.writes_globals || leaves_pointers || !self.open_calls.is_empty()).then_some(Region::Unknown);
        let region = |place: &Pointer| if place.sure { self.region(place.node) } else { Region::Unknown };
        self.writes.iter().map(region).chain(unknown).collect()
    }

    pub fn escaping_regions(&self) -> BTreeSet<Region> {
        let doubtful = self.writes.iter().filter(|place| !place.sure).map(|place| place.node);
        let regions = self.kept().chain(self.result.nodes()).chain(doubtful).map(|id| self.region(id));
        let inside = |region| if let Region::Parameter(position) = region { Region::Beyond(position) } else { region };
        regions.flat_map(|region| [region, inside(region)]).collect()
    }

    /// Whether each argument is written when R is the caller, so that no two are the same memory.
    pub fn written_arguments(&self, function: &Function, globals: &GlobalUse) -> Vec<Option<bool>> {
        let mut written = vec![function.is_defined().then_some(false); function.parameters.len()];
        let has_parts = |position: usize| !function.parameters[position].declared.as_ref().is_some_and(holds_numbers);
        let argument = |id| self.parameter_of(id).filter(|position| !self.is_indirect(id) || has_parts(*position));
        let is_foreign = self.runs_foreign_code || !self.open_calls.is_empty();
        let writes_blindly = is_foreign || self.writes.iter().any(|at| at.node == UNKNOWN || self.is_indirect(at.node));
        let exposed = if writes_blindly { self.exposed(is_foreign, globals) } else { FxHashSet::default() };
        let doubtful = exposed.into_iter().chain(self.writes.iter().map(|place| place.node));
        doubtful.filter_map(argument).for_each(|position| written[position] = None);
        let sure = self.writes.iter().filter(|place| place.sure);
        sure.filter_map(|place| argument(place.node)).for_each(|position| written[position] = Some(true));
        written
    }

    /// The nodes that a pointer of unknown origin may point to.
    fn exposed(&self, is_foreign: bool, globals: &GlobalUse) -> FxHashSet<NodeId> {
        let is_private = |id: NodeId| match self.nodes[id as usize] {
            Node::Global(global) => !is_foreign && !globals.leaked[global],
            node => node.is_new(),
        };
        let public = self.stores.iter().filter(|store| !is_private(store.0.node));
        let mut waiting: Vec<NodeId> = self.handed_over().chain(public.flat_map(|store| store.1.nodes())).collect();
        let mut exposed = FxHashSet::default();
        while let Some(id) = waiting.pop() {
            if exposed.insert(id) {
                let own = &self.stores[self.stores.partition_point(|store| store.0.node < id)..];
                waiting.extend(own.iter().take_while(|store| store.0.node == id).flat_map(|store| store.1.nodes()));
            }
        }
        exposed
    }
}

/// Whether a C type points to plain numbers.
pub fn holds_numbers(declared: &Declared) -> bool {
    const NUMBERS: [&str; 9] =
        ["double", "float", "int", "unsigned int", "unsigned char", "Rcomplex", "complex", "logical", "character"];
    declared.pointers == 1 && NUMBERS.contains(&declared.base.as_str())
}
