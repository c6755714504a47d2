//! The pointers that memory may hold at any time during one function.

use super::pointer::{Node, NodeId, Offset, Pointer, Targets, UNKNOWN};
use crate::program::{Operand, Program};
use rustc_hash::FxHashMap;

/// A pointer with more possible targets than this is no longer followed.
const MOST_TARGETS: usize = 80;
/// The pointers that one node keeps apart.
const MOST_CELLS: usize = 128;
/// The loads in a row that are told apart.
const LONGEST_PATH: usize = 4;
/// The most bytes that a copy moves field by field.
const LARGEST_STRUCT: i64 = 512;

pub struct Cell {
    pub offset: Offset,
    pub values: Targets,
    /// When it is first stored to.
    since: usize,
}

pub struct Piece {
    pub node: Node,
    pub cells: Vec<Cell>,
    /// `Some(true)` when a sure pointer is written through.
    pub written: Option<bool>,
    /// Unknown pointers may point to it.
    pub leaked: bool,
    /// The caller may know it by another name, so it may hold pointers that this function did not see stored.
    pub shared: bool,
}

pub struct Memory<'a> {
    program: &'a Program,
    pub pieces: Vec<Piece>,
    ids: FxHashMap<Node, NodeId>,
    /// The place of the current instruction in the function.
    pub now: usize,
    /// All targets are found, so it can be told which loads have only one.
    pub complete: bool,
    pub changed: bool,
    /// How many pointers it has loaded and stored.
    pub work: usize,
}

impl<'a> Memory<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut memory = Self {
            program,
            pieces: Vec::new(),
            ids: FxHashMap::default(),
            now: 0,
            complete: false,
            changed: false,
            work: 0,
        };
        memory.id(Node::Unknown);
        memory.pieces[0].leaked = true;
        memory
    }

    pub fn id(&mut self, node: Node) -> NodeId {
        *self.ids.entry(node).or_insert_with(|| {
            self.pieces.push(Piece { node, cells: Vec::new(), written: None, leaked: false, shared: !node.is_new() });
            self.pieces.len() as NodeId - 1
        })
    }

    pub fn address(&mut self, node: Node) -> Targets {
        Pointer::to(self.id(node)).into()
    }

    pub fn piece(&self, id: NodeId) -> &Piece {
        &self.pieces[id as usize]
    }

    /// Adds to a set that lasts. What does not fit leaks.
    pub fn merge(&mut self, set: &mut Targets, values: &[Pointer]) {
        self.work += values.len();
        let mut set = set.growing();
        for pointer in values {
            self.changed |= set.add_within(*pointer, MOST_TARGETS).unwrap_or_else(|| {
                self.leak(&[*pointer]);
                set.add(Pointer::somewhere_in(UNKNOWN))
            });
        }
    }

    pub fn load(&mut self, places: &[Pointer]) -> Targets {
        Targets::union(places.iter().map(|place| self.load_one(*place)))
    }

    fn load_one(&mut self, place: Pointer) -> Targets {
        let (program, piece) = (self.program, self.piece(place.node));
        let overlaps = |offset| place.offset.overlaps(offset, program.pointer_size);
        match piece.node {
            Node::Unknown => return Targets::unknown(),
            Node::Function(_) => return Targets::default(),
            Node::Global(global) if program.globals[global].constant => {
                let cells = program.function_table(global).iter().filter(|cell| overlaps(Offset::new(cell.0, 0)));
                let target = |value| match value {
                    Operand::Function(function) => Some(Pointer::to(self.id(Node::Function(function)))),
                    Operand::Integer(_) | Operand::Null => None,
                    _ => Some(Pointer::somewhere_in(UNKNOWN)),
                };
                return cells.map(|cell| cell.2).filter_map(target).collect();
            }
            _ => {}
        }
        let cells = piece.cells.iter().filter(|cell| overlaps(cell.offset));
        let mut found = Targets::union(cells.map(|cell| cell.values.clone()));
        found.extend(piece.leaked.then_some(Pointer::somewhere_in(UNKNOWN)));
        self.work += found.len();
        let (piece, sure) = (self.piece(place.node), self.complete && place.sure);
        let (is_untouched, is_alone) = (found.is_empty(), found.len() == 1);
        let mut found = found
            .sure_if(sure && is_alone && piece.cells.iter().any(|cell| overlaps(cell.offset) && cell.since < self.now));
        if piece.shared {
            let held = self.held_at(place);
            found.extend([Pointer { sure: held.sure && sure && is_untouched, ..held }]);
        }
        found
    }

    fn held_at(&mut self, place: Pointer) -> Pointer {
        let path =
            || std::iter::successors(Some(self.piece(place.node).node), |node| Some(self.piece(node.parent()?).node));
        // To follow the same field twice is to walk a list or a tree.
        let repeats = |node| matches!(node, Node::Held(_, offset) if offset == place.offset && offset.bytes != 0);
        if path().count() > LONGEST_PATH || path().any(|node| repeats(node) || matches!(node, Node::Beyond(_))) {
            Pointer::somewhere_in(self.beyond(place.node))
        } else {
            Pointer::to(self.id(Node::Held(place.node, place.offset)))
        }
    }

    fn beyond(&mut self, id: NodeId) -> NodeId {
        if matches!(self.piece(id).node, Node::Beyond(_)) { id } else { self.id(Node::Beyond(id)) }
    }

    /// Where one or more loads may lead.
    pub fn reachable(&mut self, places: &[Pointer]) -> Targets {
        let mut waiting: Vec<NodeId> = places.iter().map(|place| place.node).collect();
        let (mut seen, mut found) = (Vec::new(), Vec::new());
        while let Some(id) = waiting.pop() {
            let piece = self.piece(id);
            let leaked = piece.leaked.then_some(UNKNOWN);
            let unseen = match piece.node {
                Node::Unknown | Node::Function(_) => None,
                Node::Global(global) if self.program.globals[global].constant => Some(UNKNOWN),
                _ => piece.shared.then(|| self.beyond(id)),
            };
            seen.resize(self.pieces.len(), false);
            let mut visit = |next: NodeId| {
                if !std::mem::replace(&mut seen[next as usize], true) {
                    found.push(Pointer::somewhere_in(next));
                    waiting.push(next);
                }
            };
            self.piece(id).cells.iter().for_each(|cell| cell.values.nodes().for_each(&mut visit));
            leaked.into_iter().chain(unseen).for_each(visit);
        }
        if found.len() > MOST_TARGETS {
            self.leak(&found);
            return Targets::unknown();
        }
        Targets::of_distinct(found)
    }

    pub fn write(&mut self, places: &[Pointer]) {
        for place in places {
            let written = &mut self.pieces[place.node as usize].written;
            *written = (*written).max(Some(place.sure));
        }
    }

    pub fn store(&mut self, places: &[Pointer], values: &Targets) {
        let doubtful = values.clone().sure_if(false);
        let (mut has_leaked, mut has_shared) = (false, false);
        for place in places.iter().filter(|_| !values.is_empty()) {
            let at = place.node as usize;
            if self.pieces[at].leaked && !std::mem::replace(&mut has_leaked, true) {
                self.leak(values);
            }
            if matches!(self.pieces[at].node, Node::Unknown | Node::Function(_)) {
                continue;
            }
            if self.pieces[at].shared && !std::mem::replace(&mut has_shared, true) {
                self.share(values);
            }
            let cells = &mut self.pieces[at].cells;
            let find = |offset| cells.iter().position(|cell| cell.offset == offset);
            let offset =
                if cells.len() < MOST_CELLS || find(place.offset).is_some() { place.offset } else { Offset::ANY };
            let cell = find(offset).unwrap_or_else(|| {
                cells.push(Cell { offset, values: Targets::default(), since: self.now });
                cells.len() - 1
            });
            // What does not fit leaks, and that may need to read this cell.
            let held = &mut cells[cell].values;
            let mut held = if held.len() + values.len() <= MOST_TARGETS { std::mem::take(held) } else { held.clone() };
            self.merge(&mut held, if place.sure { values } else { &doubtful });
            self.pieces[at].cells[cell].values = held;
        }
    }

    /// Copies the pointers in `size` bytes, or in any number of them.
    pub fn copy(&mut self, to: &Targets, from: &Targets, size: Option<i64>) {
        let step = self.program.pointer_size;
        let offsets: Vec<Offset> = match size.filter(|size| (0..=LARGEST_STRUCT).contains(size) && size % step == 0) {
            Some(size) => (0..size / step).map(|field| Offset::new(field * step, 0)).collect(),
            None => vec![Offset::ANY],
        };
        for offset in offsets {
            let values = self.load(&from.clone().shifted(offset));
            self.store(&to.clone().shifted(offset), &values);
        }
    }

    pub fn leak(&mut self, pointers: &[Pointer]) {
        self.spread(pointers, |piece| &mut piece.leaked);
    }

    pub fn share(&mut self, pointers: &[Pointer]) {
        self.spread(pointers, |piece| &mut piece.shared);
    }

    fn spread(&mut self, pointers: &[Pointer], flag: fn(&mut Piece) -> &mut bool) {
        let fresh = pointers.iter().map(|pointer| pointer.node).filter(|id| !*flag(&mut self.pieces[*id as usize]));
        let mut waiting: Vec<NodeId> = fresh.collect();
        while let Some(id) = waiting.pop() {
            let piece = &mut self.pieces[id as usize];
            if !std::mem::replace(flag(piece), true) {
                self.changed = true;
                waiting.extend(piece.cells.iter().flat_map(|cell| cell.values.nodes()));
            }
        }
    }
}
