//! What a call does, as a row of the API table says it. `vignette("api-tables")` explains each word.

use super::wrapper::Wrapper;
use crate::access::Name;
use crate::types::TypeSet;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contract {
    pub collects: bool,
    pub raises: bool,
    /// It runs R code, and returns.
    pub evaluates: bool,
    pub never_returns: bool,
    /// An error in one of its callbacks goes no further.
    pub catches: bool,
    pub is_variable: bool,
    pub handling: Option<Handling>,
    pub model: Option<Model>,
    pub result: Outcome,
    pub parameters: Vec<Use>,
    /// The last parameter repeats.
    pub variadic: bool,
}

/// What a call does with a resource other than memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handling {
    OpensFile,
    LoadsGenerator,
    /// It loads the generator's state, and sees to it that the state is saved.
    GuardsGenerator,
    SavesGenerator,
    Draws,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    Protect,
    Unprotect,
    UnprotectPointer,
    ProtectWithIndex,
    Reprotect,
    Coerce,
    Resize,
    AsText,
    Named,
    ClassDefinition,
    NewObject,
    SetType,
    SetLength,
    ResizeInPlace,
    SetAttributes,
    ReferenceCheck,
    CopyMemory,
    SetMemory,
    CompareText,
    Inherits,
    FindClass,
    Evaluate,
    TryEvaluate,
    Register,
    Wrapper(Wrapper),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub source: Source,
    pub types: Option<TypeSource>,
    pub length: Option<Extent>,
    pub dim: Vec<Extent>,
    /// The factors of the size of C memory.
    pub bytes: Vec<Extent>,
    pub bare: bool,
    /// Its numbers are whatever its memory held before.
    pub unfilled: bool,
    /// A copy that holds the very elements of the original.
    pub shallow: bool,
    pub nullable: bool,
    pub text: Option<Word>,
    /// The argument that is its one integer or logical value.
    pub value: Option<usize>,
}

/// Where a result comes from. Arguments count from 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Source {
    #[default]
    Unknown,
    Fresh,
    Permanent,
    Held,
    Argument(usize),
    Child(usize, Vec<Place>),
    Copy(usize),
    Data(usize),
    Within(usize),
    Heap,
    Memory,
    TypeOf(usize),
    LengthOf(usize),
    RowsOf(usize),
    ColumnsOf(usize),
    ValueOf(usize),
    Test {
        of: usize,
        yes: TypeSet,
        maybe: TypeSet,
        /// The class that decides for the `maybe` types, and the answer for an object that has it.
        class: Option<(Name, bool)>,
    },
    Number(i64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TypeSource {
    Among(TypeSet),
    Argument(usize),
    SameAs(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Constant(i64),
    Argument(usize),
    LengthOf(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Word {
    Literal(Name),
    Argument(usize),
}

/// One step from an object to a part of it.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Car,
    Cdr,
    Tag,
    Element(Extent),
    Attribute(Word),
    Slot(Word),
    Field(Name),
}

/// What the callee does with one argument.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Use {
    pub role: Role,
    pub accepts: Option<TypeSet>,
    pub used_as: TypeSet,
    pub guard: Guard,
    pub writes: Writes,
    /// It may be changed, or the cells or environments that follow it, though no call is known to do so.
    pub changeable: bool,
    pub stored: bool,
    /// The call may give what this callback gave.
    pub gives_result: bool,
    /// The argument that takes it in, or `None` for the result, and where.
    pub into: Option<(Option<usize>, Vec<Place>)>,
    pub index: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Ignored,
    Object,
    Memory,
    Freed,
    Callback,
}

/// Who keeps an argument alive while the callee collects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Guard {
    #[default]
    Caller,
    Callee,
    /// Nobody has to: the callee is done with it by then.
    Needless,
}

bitflags::bitflags! {
    /// The parts of an object that are changed.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Writes: u8 {
        const DATA = 1;
        const PARTS = 2;
        const ATTRIBUTES = 4;
        const TYPE = 8;
        const LENGTH = 16;
        /// Not a part: says that the others may all stay as they are.
        const DOUBTFUL = 32;
        const SHAPE = Self::TYPE.bits() | Self::LENGTH.bits();
        const CONTENTS = Self::DATA.bits() | Self::PARTS.bits() | Self::ATTRIBUTES.bits();
    }
}

impl Contract {
    /// `None` for an argument that the row says nothing about.
    pub fn use_of(&self, position: usize) -> Option<&Use> {
        self.parameters.get(position).or(self.parameters.last().filter(|_| self.variadic))
    }

    pub fn handles_objects(&self) -> bool {
        use Source::{Fresh, Held, Permanent};
        matches!(self.result.source, Fresh | Permanent | Held)
            || self.moves_protect_stack()
            || self.parameters.iter().any(|parameter| parameter.role == Role::Object)
    }

    pub fn moves_protect_stack(&self) -> bool {
        use Model::{Protect, ProtectWithIndex, Reprotect, Unprotect, UnprotectPointer};
        matches!(self.model, Some(Protect | ProtectWithIndex | Reprotect | Unprotect | UnprotectPointer))
    }

    pub fn frees(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.role == Role::Freed)
    }

    pub fn moves_generator(&self) -> bool {
        use Handling::{GuardsGenerator, LoadsGenerator, SavesGenerator};
        matches!(self.handling, Some(LoadsGenerator | GuardsGenerator | SavesGenerator))
    }

    pub fn calls_back(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.role == Role::Callback)
    }

    /// Whether the argument at `position` reaches only the callbacks.
    pub fn is_callback_data(&self, position: usize) -> bool {
        self.use_of(position).is_some_and(|own| own.role == Role::Memory && own.stored) && self.calls_back()
    }

    /// The data of the callback at `position`: the next there is, or else the last.
    pub fn data_of(&self, position: usize) -> Option<usize> {
        let mut data = (0..self.parameters.len()).filter(|other| self.is_callback_data(*other));
        data.clone().find(|other| *other > position).or(data.next_back())
    }

    /// Which of its type and length it changes in an argument.
    pub fn reshapes(&self) -> Writes {
        self.parameters.iter().fold(Writes::empty(), |all, parameter| all | parameter.writes) & Writes::SHAPE
    }

    /// Whether it changes the argument at `position`.
    pub fn writes(&self, position: usize) -> bool {
        let receives = |parameter: &Use| parameter.into.as_ref().is_some_and(|into| into.0 == Some(position));
        self.use_of(position).is_none_or(|own| !own.writes.is_empty()) || self.parameters.iter().any(receives)
    }
}
