//! Pieces of memory, and sets of pointers into them.

use crate::program::{FunctionId, GlobalId, Register};
use smallvec::SmallVec;

/// Indexes a table of nodes, in which each comes after its parent.
pub type NodeId = u32;

/// Every table starts with `Node::Unknown`.
pub const UNKNOWN: NodeId = 0;

/// A piece of memory. Those that a function is given are named by how it finds them, for its caller to look up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// Anything that has leaked, or that the program has not seen.
    Unknown,
    Parameter(usize),
    Global(GlobalId),
    Function(FunctionId),
    /// One of the pieces that an instruction makes.
    New(Register, u32),
    /// What a pointer that someone else put there points to.
    Held(NodeId, Offset),
    /// Whatever can be reached from there.
    Beyond(NodeId),
}

/// `bytes` plus any multiple of `stride`, which keeps the fields of an array of structs apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Offset {
    pub bytes: i32,
    pub stride: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    pub node: NodeId,
    pub offset: Offset,
    /// Some path gives it this target, which is therefore no artefact of merging.
    pub sure: bool,
}

/// The targets of a value, one for each node.
#[derive(Debug, Default, PartialEq)]
pub struct Targets(SmallVec<[Pointer; 2]>);

/// `SmallVec` would clone its elements one at a time.
impl Clone for Targets {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Node {
    pub fn parent(self) -> Option<NodeId> {
        if let Self::Held(parent, _) | Self::Beyond(parent) = self { Some(parent) } else { None }
    }

    pub fn is_new(self) -> bool {
        matches!(self, Self::New(..))
    }
}

impl Offset {
    pub const ANY: Self = Self { bytes: 0, stride: 1 };

    pub fn new(bytes: i64, stride: i64) -> Self {
        let bytes = bytes.checked_rem_euclid(stride).unwrap_or(bytes);
        match (i32::try_from(bytes), u32::try_from(stride.unsigned_abs())) {
            (Ok(bytes), Ok(stride)) => Self { bytes, stride },
            _ => Self::ANY,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        if other == Self::default() || self == Self::ANY {
            return self;
        }
        Self::new(i64::from(self.bytes) + i64::from(other.bytes), gcd(self.stride, other.stride).into())
    }

    fn join(self, other: Self) -> Self {
        if self == other || self == Self::ANY {
            return self;
        }
        Self::new(self.bytes.into(), gcd(gcd(self.stride, other.stride), self.bytes.abs_diff(other.bytes)).into())
    }

    /// Whether values of `size` bytes at the two offsets may share a byte.
    pub fn overlaps(self, other: Self, size: i64) -> bool {
        let distance = i64::from(self.bytes.abs_diff(other.bytes));
        match i64::from(gcd(self.stride, other.stride)) {
            0 => distance < size,
            stride if stride <= size => size > 0,
            stride => (distance % stride).min(stride - distance % stride) < size,
        }
    }
}

fn gcd(mut a: u32, mut b: u32) -> u32 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl Pointer {
    pub fn to(node: NodeId) -> Self {
        Self { node, offset: Offset::default(), sure: true }
    }

    pub fn somewhere_in(node: NodeId) -> Self {
        Self { node, offset: Offset::ANY, sure: false }
    }
}

impl Targets {
    pub fn unknown() -> Self {
        Pointer::somewhere_in(UNKNOWN).into()
    }

    pub fn growing(&mut self) -> Growing<'_> {
        Growing { set: self, next: 0, searches: 0, index: None }
    }

    /// No two of `pointers` have the same node.
    pub fn of_distinct(pointers: Vec<Pointer>) -> Self {
        Self(pointers.into())
    }

    /// The targets of any of `sets`.
    pub fn union(sets: impl IntoIterator<Item = Self>) -> Self {
        let mut sets = sets.into_iter().filter(|set| !set.is_empty());
        let mut all = sets.next().unwrap_or_default();
        let mut growing = all.growing();
        sets.for_each(|set| growing.add_all(&set));
        all
    }

    pub fn shifted(mut self, by: Offset) -> Self {
        self.0.iter_mut().for_each(|pointer| pointer.offset = pointer.offset.plus(by));
        self
    }

    pub fn sure_if(mut self, condition: bool) -> Self {
        self.0.iter_mut().for_each(|pointer| pointer.sure &= condition);
        self
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.0.iter().map(|pointer| pointer.node)
    }
}

/// A set to which many pointers are being added.
pub struct Growing<'a> {
    set: &'a mut Targets,
    /// Sets that are merged tend to be in the same order, so this is where the last search ended.
    next: usize,
    searches: usize,
    index: Option<Index>,
}

/// For each node, one more than its position in a set, or 0.
#[derive(Default)]
struct Index(Vec<u32>);

/// Making an index costs about as much as this many steps of searching.
const STEPS_BEFORE_INDEX: usize = 128;

impl Growing<'_> {
    /// True if the set changed.
    #[inline]
    pub fn add(&mut self, pointer: Pointer) -> bool {
        self.add_within(pointer, usize::MAX).unwrap_or_default()
    }

    pub fn add_all(&mut self, pointers: &[Pointer]) {
        self.next = 0;
        pointers.iter().for_each(|pointer| _ = self.add(*pointer));
    }

    /// `None` if the set would have to grow past `most` targets.
    #[inline]
    pub fn add_within(&mut self, pointer: Pointer, most: usize) -> Option<bool> {
        let Some(at) = self.position(pointer.node) else {
            (self.set.len() < most).then(|| self.set.0.push(pointer))?;
            self.index.iter_mut().for_each(|index| index.note(pointer.node, self.set.len() - 1));
            return Some(true);
        };
        self.next = at + 1;
        let known = &mut self.set.0[at];
        if *known == pointer {
            return Some(false);
        }
        let joined = Pointer { offset: known.offset.join(pointer.offset), sure: known.sure || pointer.sure, ..pointer };
        Some(std::mem::replace(known, joined) != joined)
    }

    #[inline]
    fn position(&mut self, node: NodeId) -> Option<usize> {
        let set: &[Pointer] = self.set;
        if set.get(self.next).is_some_and(|known| known.node == node) {
            return Some(self.next);
        }
        self.searches += 1;
        if self.index.is_none() && self.searches > 2 && self.searches * set.len() > STEPS_BEFORE_INDEX {
            let index = self.index.insert(Index::default());
            // The newest nodes tend to come last, and so size the index at once.
            set.iter().enumerate().rev().for_each(|(at, known)| index.note(known.node, at));
        }
        match &self.index {
            Some(index) => (*index.0.get(node as usize)? as usize).checked_sub(1),
            None => set.iter().position(|known| known.node == node),
        }
    }
}

impl Index {
    #[inline]
    fn note(&mut self, node: NodeId, position: usize) {
        let node = node as usize;
        if node >= self.0.len() {
            self.0.resize((node + 1).next_power_of_two(), 0);
        }
        self.0[node] = position as u32 + 1;
    }
}

impl std::ops::Deref for Targets {
    type Target = [Pointer];

    fn deref(&self) -> &[Pointer] {
        &self.0
    }
}

impl From<Pointer> for Targets {
    fn from(pointer: Pointer) -> Self {
        Self(smallvec::smallvec![pointer])
    }
}

impl Extend<Pointer> for Targets {
    fn extend<I: IntoIterator<Item = Pointer>>(&mut self, pointers: I) {
        let mut growing = self.growing();
        pointers.into_iter().for_each(|pointer| _ = growing.add(pointer));
    }
}

impl FromIterator<Pointer> for Targets {
    fn from_iter<I: IntoIterator<Item = Pointer>>(pointers: I) -> Self {
        let mut all = Self::default();
        all.extend(pointers);
        all
    }
}

impl IntoIterator for Targets {
    type Item = Pointer;
    type IntoIter = smallvec::IntoIter<[Pointer; 2]>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_has_each_node_once_in_the_order_met() {
        let mut random = fastrand::Rng::with_seed(1);
        for (count, nodes) in [(5, 8), (200, 90), (900, 400), (900, 5000)] {
            let pointers: Vec<Pointer> =
                (0..count).map(|_| Pointer { sure: random.bool(), ..Pointer::to(random.u32(..nodes)) }).collect();
            let mut expected: Vec<Pointer> = Vec::new();
            for pointer in &pointers {
                match expected.iter_mut().find(|known| known.node == pointer.node) {
                    Some(known) => known.sure |= pointer.sure,
                    None => expected.push(*pointer),
                }
            }
            assert_eq!(Targets::union(pointers.chunks(30).map(|part| part.iter().copied().collect()))[..], expected);
        }
    }
}
