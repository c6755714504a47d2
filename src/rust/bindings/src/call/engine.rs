//! Engines as R holds them.

use std::any::Any;
use std::ptr;
use std::rc::Rc;

use extendr_api::prelude::{GetSexp, Robj};
use extendr_ffi::*;
use rllvm_ir::jit::engine;
use rllvm_ir::{Error, ErrorKind, Module, Result, Value};

use super::code::Code;
use super::native::{own, owner_tag};
use crate::boundary::from_r::{Arg, FromR};
use crate::boundary::handle::{reference, tag_of};
use crate::boundary::to_r::ToR;

type State = engine::Engine<Code>;

/// An engine's handle. Its pointer owns the state, and protects the list of modules.
pub struct Engine<'a> {
    state: Rc<State>,
    pointer: SEXP,
    pub modules: Vec<&'a Module>,
}

impl<'a> FromR<'a> for Engine<'a> {
    fn from_r(arg: Arg<'a>) -> Result<Self> {
        let mismatch = || arg.mismatch("an ExecutionEngine");
        let pointer = reference(arg.object);
        // SAFETY: only `own` makes pointers with this tag, and an engine's protects a list of live modules for `'a`.
        unsafe {
            if tag_of(pointer) != Some(owner_tag()) {
                return Err(mismatch());
            }
            let Some(owned) = R_ExternalPtrAddr(pointer).cast::<Rc<dyn Any>>().as_ref() else {
                let message = format!("`{}` is no longer valid: an engine does not survive being saved.", arg.name);
                return Err(Error::new(ErrorKind::StaleHandle, message));
            };
            let state = owned.clone().downcast().map_err(|_| mismatch())?;
            let list = R_ExternalPtrProtected(pointer);
            let module = |index| {
                let handle = Robj::from_sexp(VECTOR_ELT(list, index));
                Arg::new(arg.name, &handle).get::<&Module>().map(|module| &*ptr::from_ref(module))
            };
            Ok(Self { state, pointer, modules: (0..Rf_xlength(list)).map(module).collect::<Result<_>>()? })
        }
    }
}

impl Engine<'_> {
    /// The pointer of an engine with no modules.
    pub fn create(level: i32) -> Robj {
        own(Rc::new(State::new(level)), &Robj::default())
    }

    pub fn add(&self, module: &Module) -> Result<()> {
        rllvm_ir::jit::check_runnable(module)?;
        if !self.modules.iter().any(|&own| ptr::eq(own, module)) {
            let handles = self.modules.iter().copied().chain([module]).map(ToR::to_r).collect::<Result<Vec<_>>>()?;
            let list = crate::boundary::to_r::list_of(handles, |handle| handle);
            // SAFETY: the handle's pointer is live, and the list is protected.
            unsafe { R_SetExternalPtrProtected(self.pointer, list.get()) };
        }
        Ok(())
    }

    pub fn code(&self) -> Result<Rc<Code>> {
        self.state.code(&self.modules)
    }

    /// Code that has `symbol`: that of `engine`, or else of the module's own engine.
    pub fn code_for<K>(engine: Option<Self>, symbol: Value<K>) -> Result<Rc<Code>> {
        let symbol = symbol.cast().expect("the symbol is a global");
        match engine {
            Some(engine) => engine.state.code_for(symbol, &engine.modules),
            None => engine::own_code(symbol),
        }
    }
}
