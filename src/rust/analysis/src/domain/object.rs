//! The things that pointers point to: R objects and C memory.

use super::{Lattice, Linear};
use crate::access::{AccessPath, Name};
use crate::program::{FunctionId, GlobalId, Location, Register};
use crate::types::{C_MEMORY, TypeSet};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeSet;
use std::rc::Rc;

pub type ObjectId = usize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Number(Linear),
    Pointer(Pointer),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub object: ObjectId,
    /// In bytes.
    pub offset: Option<Linear>,
    /// It points into the data of an R object, as `REAL(x)` does, and not at the object.
    pub interior: bool,
}

/// Stands for exactly one object at run time. Two of them are distinct objects unless both are
/// `escaped` or they share an `alias_set`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// The SEXPTYPE, or one of the codes for C pointers.
    pub kind: Linear,
    /// In bytes, for C memory.
    pub length: Option<Linear>,
    pub address: Option<Linear>,
    pub label: Label,
    /// The parts that are known, sorted by key.
    pub slots: Vec<(Key, Value)>,
    /// What an element that has no slot may be, apart from the empty value that it was made with.
    pub rest: TypeSet,
    /// An attribute that has no slot is absent.
    pub all_attributes: bool,
    /// Pointers that are not tracked may reach it.
    pub escaped: bool,
    /// It came from such a pointer, so it may be any escaped object.
    pub unknown_origin: bool,
    /// Pointers that are not tracked may reach its data.
    pub data_escaped: bool,
    /// Shared with the objects that it may be the same as.
    pub alias_set: Option<ObjectId>,
    /// The inputs that it may be.
    pub inputs: SmallVec<[AccessPath; 1]>,
    /// It is its one input on every path.
    pub exact: bool,
    /// The code has asked whether it is shared, so it may change it knowingly.
    pub sharing_tested: bool,
    /// This run made it with its numbers unset. They may have been written since.
    pub made_unfilled: bool,
    /// It is a shallow copy of this input, and has had no element replaced.
    pub elements_of: Option<AccessPath>,
    pub rooting: Rooting,
    /// Where every path has freed or closed it.
    pub released: Option<Location>,
    pub origins: Origins,
    pub variable: Option<Variable>,
}

/// The register whose source variable names an object in messages.
pub type Variable = (FunctionId, Register);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Label {
    #[default]
    None,
    /// The spelling of a symbol or CHARSXP, or the class that a class definition describes.
    Text(Name),
    Global(GlobalId),
    /// One of these, which are sorted.
    Functions(Rc<[FunctionId]>),
    /// The string to which a constant table points at this offset.
    Entry(GlobalId, Linear),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// Memory, by offset and size in bytes. These sort first.
    Cell(Linear, i64),
    Element(Linear),
    Attribute(Name),
    Field(Name),
    Car,
    Cdr,
    Tag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rooting {
    /// Permanent, kept by the caller, or kept in a way that is not followed.
    Rooted,
    /// It lives only while the protect stack or a living object reaches it.
    Unrooted,
    /// This call may have collected it.
    Collected(Origin),
}

/// A place that explains where a value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    pub location: Location,
    pub kind: OriginKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum OriginKind {
    Call(FunctionId),
    IndirectCall,
    Global(GlobalId),
    Load,
    Parameter,
    Null,
    Computed,
}

/// The first few origins, in source order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origins(SmallVec<[Origin; 1]>);

impl Label {
    /// A pointer to any of more functions than this is not followed.
    const MOST_FUNCTIONS: usize = 24;

    pub fn function(id: FunctionId) -> Self {
        Self::Functions([id].into())
    }

    pub fn functions(&self) -> &[FunctionId] {
        if let Self::Functions(all) = self { all } else { &[] }
    }

    /// The label of a pointer that has either.
    pub fn or(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self == other => self.clone(),
            (Self::Functions(ours), Self::Functions(theirs)) => {
                let all: BTreeSet<FunctionId> = ours.iter().chain(theirs.iter()).copied().collect();
                if all.len() <= Self::MOST_FUNCTIONS { Self::Functions(all.into_iter().collect()) } else { Self::None }
            }
            _ => Self::None,
        }
    }
}

impl Origins {
    const MOST: usize = 6;

    pub fn iter(&self) -> impl Iterator<Item = Origin> + '_ {
        self.0.iter().copied()
    }
}

impl From<Origin> for Origins {
    fn from(origin: Origin) -> Self {
        Self(smallvec![origin])
    }
}

impl Lattice for Origins {
    fn join(&self, other: &Self) -> Self {
        if self == other {
            return self.clone();
        }
        let mut origins: SmallVec<[Origin; 1]> = self.iter().chain(other.iter()).collect();
        origins.sort_unstable();
        origins.dedup();
        origins.truncate(Self::MOST);
        Self(origins)
    }

    fn within(&self, other: &Self) -> bool {
        self.join(other) == *other
    }
}

impl Lattice for Rooting {
    fn join(&self, other: &Self) -> Self {
        *self.max(other)
    }

    fn within(&self, other: &Self) -> bool {
        self <= other
    }
}

impl Object {
    /// An object that nothing else can reach, with unknown contents.
    pub fn new(kind: Linear, origin: Origin) -> Self {
        Self {
            kind,
            length: None,
            address: None,
            label: Label::None,
            slots: Vec::new(),
            rest: TypeSet::OBJECT,
            all_attributes: false,
            escaped: false,
            unknown_origin: false,
            data_escaped: false,
            alias_set: None,
            inputs: SmallVec::new(),
            exact: false,
            sharing_tested: false,
            made_unfilled: false,
            elements_of: None,
            rooting: Rooting::Rooted,
            released: None,
            origins: origin.into(),
            variable: None,
        }
    }

    pub fn unknown(kind: Linear, origin: Origin) -> Self {
        Self { escaped: true, unknown_origin: true, ..Self::new(kind, origin) }
    }

    pub fn exact_input(&self) -> Option<&AccessPath> {
        self.inputs.first().filter(|_| self.exact)
    }

    /// Whether code that is not followed can reach R objects through it.
    pub fn exposes_objects(&self) -> bool {
        let holds_pointers = || self.slots.iter().any(|slot| slot.1.object().is_some());
        self.escaped && (self.kind.as_constant() != Some(C_MEMORY) || holds_pointers())
    }

    pub fn text(&self) -> Option<&Name> {
        if let Label::Text(text) = &self.label { Some(text) } else { None }
    }

    pub fn slot(&self, key: &Key) -> Option<&Value> {
        self.slots.binary_search_by(|slot| slot.0.cmp(key)).ok().map(|at| &self.slots[at].1)
    }

    pub fn set_slot(&mut self, key: Key, value: Value) {
        match self.slots.binary_search_by(|slot| slot.0.cmp(&key)) {
            Ok(at) => self.slots[at].1 = value,
            Err(at) => self.slots.insert(at, (key, value)),
        }
    }

    /// The objects that it keeps alive. A pointer in C memory keeps nothing alive.
    pub fn parts(&self) -> impl Iterator<Item = ObjectId> + '_ {
        let cells = self.slots.partition_point(|slot| matches!(slot.0, Key::Cell(..)));
        self.slots[cells..].iter().filter_map(|slot| slot.1.object())
    }
}

impl Key {
    pub fn attribute(name: &str) -> Self {
        Self::Attribute(name.into())
    }

    pub fn position(&self) -> Option<&Linear> {
        if let Self::Cell(position, _) | Self::Element(position) = self { Some(position) } else { None }
    }

    pub fn is_fixed(&self) -> bool {
        self.position().is_none_or(|position| position.terms.is_empty())
    }

    pub fn may_overlap(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Cell(a, a_size), Self::Cell(b, b_size)) => {
                a.terms != b.terms || a.constant < b.constant + b_size && b.constant < a.constant + a_size
            }
            (Self::Element(a), Self::Element(b)) => a.terms != b.terms || a.constant == b.constant,
            // R keeps the fields of a closure, environment or external pointer in the places of a cell's.
            (Self::Field(_), Self::Car | Self::Cdr | Self::Tag)
            | (Self::Car | Self::Cdr | Self::Tag, Self::Field(_)) => true,
            _ => self == other,
        }
    }
}

impl Value {
    pub fn object(&self) -> Option<ObjectId> {
        if let Self::Pointer(pointer) = self { Some(pointer.object) } else { None }
    }

    pub fn number(&self) -> Option<&Linear> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }
}

impl From<ObjectId> for Pointer {
    fn from(object: ObjectId) -> Self {
        Self { object, offset: Some(0.into()), interior: false }
    }
}

impl From<ObjectId> for Value {
    fn from(object: ObjectId) -> Self {
        Self::Pointer(object.into())
    }
}

impl From<Linear> for Value {
    fn from(number: Linear) -> Self {
        Self::Number(number)
    }
}
