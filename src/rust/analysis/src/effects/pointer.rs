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

    /// True if the set changed.
    pub fn add(&mut self, pointer: Pointer) -> bool {
        self.add_near(pointer, &mut 0)
    }

    /// Sets that are merged tend to be in the same order, so the search starts at `next`, where the last one ended.
    #[inline]
    pub fn add_near(&mut self, pointer: Pointer, next: &mut usize) -> bool {
        if self.0.get(*next) == Some(&pointer) {
            *next += 1;
            return false;
        }
        let (before, after) = self.0.split_at(*next);
        let find = |part: &[Pointer]| part.iter().position(|known| known.node == pointer.node);
        let Some(at) = find(after).map(|at| at + before.len()).or_else(|| find(before)) else {
            self.0.push(pointer);
            return true;
        };
        *next = at + 1;
        let known = &mut self.0[at];
        let joined = Pointer { offset: known.offset.join(pointer.offset), sure: known.sure || pointer.sure, ..pointer };
        std::mem::replace(known, joined) != joined
    }

    /// The targets of any of `sets`.
    pub fn union(sets: impl IntoIterator<Item = Self>) -> Self {
        let add = |mut all: Self, set: Self| {
            all.extend(set.iter().copied());
            all
        };
        sets.into_iter().filter(|set| !set.is_empty()).reduce(add).unwrap_or_default()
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
        let mut next = 0;
        pointers.into_iter().for_each(|pointer| _ = self.add_near(pointer, &mut next));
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
