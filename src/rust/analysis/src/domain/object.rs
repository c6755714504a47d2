//! The things that pointers point to: R objects and C memory.

use super::{Lattice, Linear};
use crate::path::{Name, Path};
use crate::program::{FunctionId, GlobalId, Location, Register};
use crate::types::TypeSet;
use smallvec::{SmallVec, smallvec};

pub type ObjectId = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(Linear),
    Pointer(Pointer),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pointer {
    pub object: ObjectId,
    /// In bytes.
    pub offset: Option<Linear>,
    /// It points into the data of an R object, as `REAL(x)` does, and not at the object.
    pub interior: bool,
}

/// Stands for exactly one object at run time. Two of them are distinct objects unless both are
/// `open` or they share a `group`.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// The SEXPTYPE, or one of the codes for C pointers.
    pub kind: Linear,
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
    pub open: bool,
    /// It came from such a pointer, so it may be any open object.
    pub foreign: bool,
    /// Pointers that are not tracked may reach its data.
    pub volatile: bool,
    /// Shared with the objects that it may be the same as.
    pub group: Option<ObjectId>,
    /// The inputs that it may be.
    pub inputs: SmallVec<[Path; 1]>,
    /// It is its one input on every path.
    pub exact: bool,
    /// The code has asked whether it is shared, so it may change it knowingly.
    pub checked: bool,
    pub life: Life,
    pub notes: Notes,
    pub variable: Option<Variable>,
}

/// The register whose source variable names an object in messages.
pub type Variable = (FunctionId, Register);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Label {
    #[default]
    None,
    /// The spelling of a symbol or CHARSXP, or the class that a class definition describes.
    Text(Name),
    Global(GlobalId),
    Function(FunctionId),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// Memory, by offset and size in bytes.
    Cell(Linear, i64),
    Element(Linear),
    Attribute(Name),
    Field(Name),
    Car,
    Cdr,
    Tag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Life {
    /// Permanent, kept by the caller, or kept in a way that is not followed.
    Safe,
    /// Lives only while the protect stack or a living object reaches it.
    Mortal,
    /// This call may have collected it.
    Stale(Note),
}

/// A place that explains where a value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Note {
    pub location: Location,
    pub event: Event,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Event {
    Call(FunctionId),
    IndirectCall,
    Global(GlobalId),
    Load,
    Parameter,
    Null,
    Computed,
}

/// The first few notes, in source order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes(SmallVec<[Note; 1]>);

impl Notes {
    const MOST: usize = 6;

    pub fn iter(&self) -> impl Iterator<Item = Note> + '_ {
        self.0.iter().copied()
    }
}

impl From<Note> for Notes {
    fn from(note: Note) -> Self {
        Self(smallvec![note])
    }
}

impl Lattice for Notes {
    fn join(&self, other: &Self) -> Self {
        if self == other {
            return self.clone();
        }
        let mut notes: SmallVec<[Note; 1]> = self.iter().chain(other.iter()).collect();
        notes.sort_unstable();
        notes.dedup();
        notes.truncate(Self::MOST);
        Self(notes)
    }

    fn within(&self, other: &Self) -> bool {
        self.join(other) == *other
    }
}

impl Lattice for Life {
    fn join(&self, other: &Self) -> Self {
        *self.max(other)
    }

    fn within(&self, other: &Self) -> bool {
        self <= other
    }
}

impl Object {
    /// An object that nothing else can reach, with unknown contents.
    pub fn new(kind: Linear, note: Note) -> Self {
        Self {
            kind,
            length: None,
            address: None,
            label: Label::None,
            slots: Vec::new(),
            rest: TypeSet::OBJECT,
            all_attributes: false,
            open: false,
            foreign: false,
            volatile: false,
            group: None,
            inputs: SmallVec::new(),
            exact: false,
            checked: false,
            life: Life::Safe,
            notes: note.into(),
            variable: None,
        }
    }

    pub fn foreign(kind: Linear, note: Note) -> Self {
        Self { open: true, foreign: true, ..Self::new(kind, note) }
    }

    pub fn exact_input(&self) -> Option<&Path> {
        self.inputs.first().filter(|_| self.exact)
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
        self.slots.iter().filter(|slot| !matches!(slot.0, Key::Cell(..))).filter_map(|slot| slot.1.object())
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
