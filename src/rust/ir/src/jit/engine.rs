//! Engines, which compile their modules when first used and again after an edit.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Image;
use super::compile::constructors;
use super::exception::{self, Task};
use super::signature::Contents;
use crate::core::value::{GlobalValue, GlobalVariable};
use crate::{Error, Module, Result};

const DEFAULT_LEVEL: i32 = 2;

/// An image as the program that calls it holds it. That program is the host.
pub trait HostedCode: Any {
    /// The host's functions that have finished with their pointer arguments when they return or jump.
    const BORROWERS: &'static [&'static str];

    /// Whether `task` returns, rather than jump to the host's handler of errors.
    ///
    /// # Safety
    /// `task` must accept `data`, and own nothing that a jump would skip.
    unsafe fn runs_to_end(task: Task, data: *mut c_void) -> bool;

    /// Takes over an image whose static constructors have run.
    fn new(image: Image) -> Self;

    fn image(&self) -> &Image;
}

fn start<C: HostedCode>(image: Image, modules: &[&Module]) -> Result<C> {
    let all: Vec<_> = modules.iter().flat_map(|module| constructors(module)).collect();
    // Loading can be interrupted, so none runs until all are loaded.
    all.iter().try_for_each(|&constructor| image.load_for(constructor))?;
    for constructor in all {
        // SAFETY: LLVM defines a constructor as a C function that reads no arguments.
        unsafe { exception::construct(&constructor.name(), image.address(constructor)?, C::runs_to_end) }?;
    }
    Ok(C::new(image))
}

/// Code that has `symbol`, from its module's own engine, which loads only what is used.
pub fn own_code<C: HostedCode>(symbol: GlobalValue) -> Result<Rc<C>> {
    let module = symbol.module();
    let code = module.cached(|| start::<C>(Image::new(&[module], DEFAULT_LEVEL, C::BORROWERS)?, &[module]))?;
    code.image().load_for(symbol)?;
    Ok(code)
}

/// The memory of a variable that holds numbers or text, by the variable's definition and the position of its module.
type Variables = FxHashMap<(usize, String), (usize, usize)>;

struct Compiled<C> {
    edits: Vec<u64>,
    code: Rc<C>,
    variables: Variables,
}

/// The host keeps an engine's modules alive, and passes them to each call. It may only add to them.
pub struct Engine<C> {
    level: i32,
    compiled: RefCell<Option<Compiled<C>>>,
}

impl<C: HostedCode> Engine<C> {
    /// `level` is the optimisation level, from 0 to 3.
    pub fn new(level: i32) -> Self {
        Self { level, compiled: RefCell::default() }
    }

    /// Code that has `symbol`.
    pub fn code_for(&self, symbol: GlobalValue, modules: &[&Module]) -> Result<Rc<C>> {
        let module = symbol.module();
        if !modules.iter().any(|&own| ptr::eq(own, module)) {
            return Err(Error::argument(format!("The engine does not have the module '{}'.", module.name())));
        }
        self.code(modules)
    }

    pub fn code(&self, modules: &[&Module]) -> Result<Rc<C>> {
        let edits = || modules.iter().map(|module| module.edit_count());
        if let Some(compiled) = self.compiled.borrow().as_ref().filter(|old| edits().eq(old.edits.iter().copied())) {
            return Ok(compiled.code.clone());
        }
        let image = Image::new(modules, self.level, C::BORROWERS)?;
        image.load_all(modules)?;
        let code = Rc::new(start::<C>(image, modules)?);
        let variables = carried_variables(code.image(), modules);
        let mut compiled = self.compiled.borrow_mut();
        for (definition, &(from, bytes)) in compiled.iter().flat_map(|old| &old.variables) {
            if let Some(&(to, _)) = variables.get(definition) {
                // SAFETY: both images are live, and one definition has one size.
                unsafe { ptr::copy_nonoverlapping(from as *const u8, to as *mut u8, bytes) };
            }
        }
        *compiled = Some(Compiled { edits: edits().collect(), code: code.clone(), variables });
        Ok(code)
    }
}

/// The variables that keep their values when the engine compiles again. A pointer could lead into the old code.
fn carried_variables(image: &Image, modules: &[&Module]) -> Variables {
    let memory = |unit: usize, variable: GlobalVariable| {
        let contents = Contents::of(variable, None).ok().filter(|held| !matches!(held, Contents::Pointer(_)))?;
        let address = image.own_address(variable.cast()?)?;
        let definition = format!("{} = {}", variable.name(), variable.operands().next()?.text());
        Some(((unit, definition), (address, contents.bytes())))
    };
    let all = modules.iter().enumerate().flat_map(|(unit, module)| module.globals().map(move |v| (unit, v)));
    all.filter(|(_, variable)| variable.is_writable()).filter_map(|(unit, variable)| memory(unit, variable)).collect()
}
