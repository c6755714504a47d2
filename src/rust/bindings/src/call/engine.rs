//! Engines, which compile their modules when first used and again after an edit.

use std::any::Any;
use std::cell::RefCell;
use std::ptr;
use std::rc::Rc;

use extendr_api::prelude::{GetSexp, Robj};
use extendr_ffi::*;
use rllvm_ir::core::value::{Function, GlobalVariable};
use rllvm_ir::jit::signature::{Contents, Kind, Signature};
use rllvm_ir::jit::{Image, constructors, exception};
use rllvm_ir::llvm_sys::prelude::LLVMValueRef;
use rllvm_ir::{Error, ErrorKind, Module, Result, Value};
use rustc_hash::FxHashMap;

use super::native::native_pointer;
use super::routine::Routine;
use crate::boundary::export::runs_to_end;
use crate::boundary::from_r::{Arg, FromR};
use crate::boundary::handle::reference;
use crate::boundary::to_r::{ToR, named_list};

const DEFAULT_LEVEL: i32 = 2;

/// About what LLJIT takes for a small module.
const IMAGE_BYTES: usize = 200_000;

fn owner_tag() -> SEXP {
    // SAFETY: the name is not empty.
    unsafe { Rf_install(c"Rllvm::Code".as_ptr()) }
}

/// An external pointer that owns `value`, and protects `kept`.
pub fn own(value: Rc<dyn Any>, kept: &Robj) -> Robj {
    unsafe extern "C" fn free(owner: SEXP) {
        // SAFETY: R runs this once, on the pointer made below.
        unsafe {
            let value = Box::from_raw(R_ExternalPtrAddr(owner).cast::<Rc<dyn Any>>());
            R_ClearExternalPtr(owner);
            drop(value);
        }
    }
    // SAFETY: the finalizer alone frees the box.
    unsafe {
        let owner = Robj::from_sexp(R_MakeExternalPtr(Box::into_raw(Box::new(value)).cast(), owner_tag(), kept.get()));
        R_RegisterCFinalizerEx(owner.get(), Some(free), Rboolean::FALSE);
        owner
    }
}

/// An image, with the entry points that have been made for it. It must not refer to a module's handle: a module caches
/// one, and would then never be freed.
pub struct Code {
    pub image: Rc<Image>,
    /// Keeps the image alive.
    pub owner: Robj,
    entries: RefCell<FxHashMap<LLVMValueRef, Robj>>,
}

impl Code {
    /// Runs the static constructors of `modules`.
    fn start(image: Image, modules: &[&Module]) -> Result<Self> {
        let all: Vec<_> = modules.iter().flat_map(|module| constructors(module)).collect();
        // Loading can be interrupted, so none runs until all are loaded.
        all.iter().try_for_each(|&constructor| image.load_for(constructor))?;
        for constructor in all {
            // SAFETY: LLVM defines a constructor as a C function that reads no arguments.
            unsafe { exception::construct(&constructor.name(), image.address(constructor)?, runs_to_end) }?;
        }
        crate::exports::module::count_native_bytes(IMAGE_BYTES);
        let image = Rc::new(image);
        Ok(Self { owner: own(image.clone(), &Robj::default()), image, entries: RefCell::default() })
    }

    /// Code that has `symbol`: that of `engine`, or else of the module's own engine, which loads only what is used.
    pub fn of<K>(symbol: Value<K>, engine: Option<Engine>) -> Result<Rc<Self>> {
        let module = symbol.module();
        match engine {
            None => {
                let code = module.cached(|| Self::start(Image::new(&[module], DEFAULT_LEVEL)?, &[module]))?;
                code.image.load_for(symbol.cast().expect("the symbol is a global"))?;
                Ok(code)
            }
            Some(engine) if engine.modules.iter().any(|&own| ptr::eq(own, module)) => engine.code(),
            Some(_) => Err(Error::argument(format!("The engine does not have the module '{}'.", module.name()))),
        }
    }

    /// What R needs to call `function`.
    pub fn entry(&self, function: Function) -> Result<Robj> {
        if let Some(entry) = self.entries.borrow().get(&function.raw()) {
            return Ok(entry.clone());
        }
        let address = self.image.address(function.cast().expect("a function is a global"))?;
        let signature = Signature::of(function)?;
        let read_only = (0..signature.parameters.len()).map(|index| self.image.only_reads(function, index)).collect();
        let routine = Rc::new(Routine { signature, read_only, owner: std::cell::Cell::new(ptr::null_mut()) });
        let owner = own(routine.clone(), &self.owner);
        // SAFETY: the pointer owns the routine, so the routine never outlives it.
        routine.owner.set(unsafe { owner.get() });
        let Signature { parameters, result, .. } = &routine.signature;
        let thunks = self.image.thunks(&routine.signature, address, &routine.hooks())?;
        let entry = named_list([
            ("listed", native_pointer(thunks.listed, &owner)),
            ("direct", native_pointer(thunks.direct, &owner)),
            ("parameters", parameters.iter().map(|p| p.name.clone()).collect::<Vec<_>>().to_r()?),
            ("void", (*result == Kind::Void).to_r()?),
        ]);
        self.entries.borrow_mut().insert(function.raw(), entry.clone());
        Ok(entry)
    }
}

/// The memory of a variable that holds numbers or text, by the variable's definition and the position of its module.
type Variables = FxHashMap<(usize, String), (usize, usize)>;

struct Compiled {
    edits: Vec<u64>,
    code: Rc<Code>,
    variables: Variables,
}

pub struct State {
    level: i32,
    compiled: RefCell<Option<Compiled>>,
}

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
            if TYPEOF(pointer) != SEXPTYPE::EXTPTRSXP || R_ExternalPtrTag(pointer) != owner_tag() {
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
        own(Rc::new(State { level, compiled: RefCell::default() }), &Robj::default())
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
        let edits = || self.modules.iter().map(|module| module.edit_count());
        if let Some(compiled) =
            self.state.compiled.borrow().as_ref().filter(|old| edits().eq(old.edits.iter().copied()))
        {
            return Ok(compiled.code.clone());
        }
        let image = Image::new(&self.modules, self.state.level)?;
        image.load_all(&self.modules)?;
        let code = Rc::new(Code::start(image, &self.modules)?);
        let variables = self.variables(&code.image);
        let mut compiled = self.state.compiled.borrow_mut();
        for (definition, &(from, bytes)) in compiled.iter().flat_map(|old| &old.variables) {
            if let Some(&(to, _)) = variables.get(definition) {
                // SAFETY: both images are live, and one definition has one size.
                unsafe { ptr::copy_nonoverlapping(from as *const u8, to as *mut u8, bytes) };
            }
        }
        *compiled = Some(Compiled { edits: edits().collect(), code: code.clone(), variables });
        Ok(code)
    }

    /// The variables that keep their values when the engine compiles again. A pointer could lead into the old code.
    fn variables(&self, image: &Image) -> Variables {
        let memory = |unit: usize, variable: GlobalVariable| {
            let contents = Contents::of(variable, None).ok().filter(|held| !matches!(held, Contents::Pointer(_)))?;
            let address = image.own_address(variable.cast()?)?;
            let definition = format!("{} = {}", variable.name(), variable.operands().next()?.text());
            Some(((unit, definition), (address, contents.bytes())))
        };
        let all = self.modules.iter().enumerate().flat_map(|(unit, module)| module.globals().map(move |v| (unit, v)));
        all.filter(|(_, variable)| variable.is_writable())
            .filter_map(|(unit, variable)| memory(unit, variable))
            .collect()
    }
}
