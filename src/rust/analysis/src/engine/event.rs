//! What the engine tells the checks, and what it lets them see.

pub use super::arguments::{Arguments, object_at, pointers};
use super::{Context, Counters};
use crate::access::AccessPath;
use crate::api::Writes;
use crate::domain::{
    GeneratorUse, Ledger, Linear, ObjectId, Origin, OriginKind, Pointer, Range, Resource, State, Value,
};
use crate::program::{Function, FunctionId, GlobalId, Instruction, Location, Register};
use crate::summary::Size;
use crate::types::TypeSet;

/// Something that one state is about to do. It is the same whether a row, a helper that is interpreted in place or a
/// summary does it.
pub enum Event<'a> {
    /// A function whose name is known is called.
    Call(&'a CallView<'a>),
    /// The object, or its data, is used.
    Use(ObjectId),
    /// The argument at `position` of the call `by` must have one of these types.
    Demand { object: ObjectId, wanted: TypeSet, by: Origin, position: usize },
    /// The argument at `position` of the call `by` becomes a part of an R object.
    Store { object: ObjectId, by: Origin, position: usize },
    /// The object is put in a global variable.
    Keep { object: ObjectId, global: GlobalId, replaced: Option<ObjectId> },
    /// So many bytes are loaded or stored.
    Access { address: &'a Pointer, size: i64, is_load: bool },
    /// The element at this index must exist.
    Index(ObjectId, &'a Linear),
    /// The object is changed. `unasked` are the inputs that it may be, unless the code has asked if they are shared.
    Write { object: ObjectId, writes: Writes, unasked: &'a [AccessPath] },
    /// An R error may jump out of the call `by`, which first releases `released`. The package raises it at `from`.
    Jump { by: Origin, from: Location, released: &'a [ObjectId] },
    /// The call `by` frees or closes the object.
    Release { object: ObjectId, by: Origin },
    /// The function returns, and nothing can release the resource any more. It `is_conditional` if some path returns
    /// from the same place without having acquired it.
    Lose { resource: &'a Resource, is_ever_released: bool, is_conditional: bool },
    /// The call `by` depends on the state of the random number generator.
    Generator { action: GeneratorUse, by: Origin },
    /// The function returns. `imbalance` is its change to the protect stack, when that is certainly not 0.
    Return { value: Option<&'a Value>, imbalance: Option<&'a Range> },
}

pub struct CallView<'a> {
    pub callee: FunctionId,
    pub arguments: &'a Arguments,
    /// The position of each new, unprotected argument, with a call in another argument that may collect.
    pub at_risk: &'a [(usize, Origin)],
}

pub trait Observer {
    fn on(&mut self, at: &View, event: &Event);
    /// A run of `function` is over. Unless it `is_complete`, its events count for nothing. A later run replaces it.
    fn end_run(&mut self, function: FunctionId, is_complete: bool);
}

/// An instruction that is being run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub function: FunctionId,
    pub register: Register,
    pub location: Location,
}

/// One state, and where it is.
pub struct View<'a> {
    pub context: &'a Context<'a>,
    pub state: &'a State,
    pub ledger: &'a Ledger,
    pub site: Site,
    /// The calls of the helpers that are being interpreted in place, from the outermost.
    pub callers: &'a [Site],
    pub counters: &'a Counters,
    /// Every path from here ends in an error.
    pub ends_in_error: bool,
}

impl Site {
    /// The call `own`, which runs here, as the function being summarised sees it.
    pub fn outermost_call(&self, callers: &[Self], own: Origin) -> Origin {
        let helper = OriginKind::Call(callers.get(1).unwrap_or(self).function);
        callers.first().map_or(own, |first| Origin { location: first.location, kind: helper })
    }
}

impl View<'_> {
    /// The instruction that is running in the function being summarised.
    pub fn outermost(&self) -> Site {
        *self.callers.first().unwrap_or(&self.site)
    }

    /// The function whose instruction is running, which may be a helper.
    pub fn function(&self) -> &Function {
        &self.context.program.functions[self.site.function]
    }

    /// The instruction of the running function that defines a register.
    pub fn instruction(&self, register: Register) -> Option<&Instruction> {
        self.context.instruction(self.site.function, register)
    }

    pub fn is_phi(&self, register: Register) -> bool {
        self.context.flow(self.site.function).is_some_and(|flow| flow.is_phi(register))
    }

    /// Whether the instruction is a `return`, or a branch.
    pub fn is_at_terminator(&self) -> bool {
        self.site.register == Register::MAX
    }

    pub fn variable_name(&self, object: ObjectId) -> Option<&str> {
        let (function, register) = self.state.object(object).variable?;
        self.context.program.functions[function].variable(register)
    }

    pub fn types(&self, object: ObjectId) -> TypeSet {
        self.state.types(&self.ledger.symbols, object)
    }

    pub fn range(&self, number: &Linear) -> Range {
        self.state.facts.range(&self.ledger.symbols, number)
    }

    /// Whether what is known allows `number` to lie in `range`.
    pub fn allows(&self, number: &Linear, range: &Range) -> bool {
        self.state.facts.clone().assume(&self.ledger.symbols, number, range)
    }

    /// A number in terms of the function's inputs.
    pub fn size(&self, number: &Linear) -> Option<Size> {
        Size::of(&self.ledger.symbols, &self.state.facts, number)
    }
}
