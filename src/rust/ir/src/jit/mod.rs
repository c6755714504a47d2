//! Running IR in this process. A child process compiles each module to an object file, and ORC's LLJIT links it.

pub mod callback;
pub mod callers;
mod compile;
pub mod engine;
mod escape;
pub mod exception;
mod orc;
mod reach;
pub mod signature;
pub mod symbols;
pub mod thunk;

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::codegen::target::TargetMachine;
use crate::core::value::{Function, GlobalValue};
use crate::llvm_sys::core::{LLVMIsAGlobalVariable, LLVMIsThreadLocal};
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::{Error, ErrorKind, Module, Result};
pub use compile::check_runnable;
use compile::{Object, Unit, is_listed};
use orc::Linker;
use symbols::Libraries;

/// Where a definition was loaded.
struct Loaded {
    address: usize,
    /// For each parameter, whether LLVM proved that nothing is written through it.
    read_only: Vec<bool>,
}

/// The machine code of some modules, as they were when it was loaded. It needs them no longer, but it knows their
/// values by address, so it answers for those, and loads more of them, only until the next edit.
pub struct Image {
    linker: Rc<Linker>,
    machine: TargetMachine,
    libraries: Rc<Libraries>,
    /// The host's functions that keep no address that they are given.
    borrowers: &'static [&'static str],
    loaded: RefCell<FxHashMap<LLVMValueRef, Loaded>>,
    exported: FxHashMap<String, LLVMValueRef>,
    imported: RefCell<FxHashSet<String>>,
    /// Counts units and thunks, to name them apart.
    objects: Cell<usize>,
}

fn unresolved(names: &[&str]) -> Error {
    let names = names.join("`, `");
    let advice = "Link a module that has a definition, or use llvmAddSymbol() or llvmLoadDLL().";
    Error::new(ErrorKind::Link, format!("Nothing defines `{names}`. {advice}"))
}

impl Image {
    /// An image with nothing loaded yet. `level` is the optimisation level, from 0 to 3.
    fn new(modules: &[&Module], level: i32, borrowers: &'static [&'static str]) -> Result<Self> {
        modules.iter().try_for_each(|module| check_runnable(module).and_then(|()| module.verify()))?;
        let exported = modules.iter().flat_map(|module| module.symbols()).filter(|&s| is_listed(s) && !s.is_local());
        Ok(Self {
            machine: TargetMachine::host(level)?,
            linker: Rc::new(Linker::new()?),
            libraries: Rc::default(),
            borrowers,
            loaded: RefCell::default(),
            exported: exported.map(|symbol| (symbol.name().into_owned(), symbol.raw())).collect(),
            imported: RefCell::default(),
            objects: Cell::new(0),
        })
    }

    fn load_all(&self, modules: &[&Module]) -> Result<()> {
        let units = modules.iter().map(|module| self.unit(module, module.symbols().collect()));
        self.load(units.collect::<Result<_>>()?)
    }

    /// Loads `symbol` and what it needs of its own module.
    fn load_for(&self, symbol: GlobalValue) -> Result<()> {
        let (module, is_loaded) = (symbol.module(), |symbol: GlobalValue| self.own_address(symbol).is_some());
        if is_loaded(symbol) || !is_listed(symbol) {
            Ok(())
        } else if !self.loaded.borrow().is_empty() || reach::is_divisible(module) {
            self.load(vec![self.unit(module, reach::reachable(symbol, is_loaded))?])
        } else {
            self.load_all(&[module])
        }
    }

    /// Leaves the machine code, and the libraries that it uses, in place until the process ends.
    pub fn keep_loaded(&self) {
        std::mem::forget((self.linker.clone(), self.libraries.clone()));
    }

    fn next_number(&self) -> usize {
        self.objects.replace(self.objects.get() + 1)
    }

    fn unit<'m>(&self, module: &'m Module, mut symbols: Vec<GlobalValue<'m>>) -> Result<Unit<'m>> {
        // SAFETY: only a variable is asked.
        let is_thread_local =
            |s: &&GlobalValue| s.is(LLVMIsAGlobalVariable) && unsafe { LLVMIsThreadLocal(s.raw()) } != 0;
        if let Some(variable) = symbols.iter().find(is_thread_local) {
            let message = format!("`{}` is thread-local, which an engine does not support.", variable.name());
            return Err(Error::new(ErrorKind::Codegen, message));
        }
        symbols.retain(|&symbol| is_listed(symbol));
        Ok(Unit { module, symbols, number: self.next_number() })
    }

    fn load(&self, mut units: Vec<Unit>) -> Result<()> {
        units.retain(|unit| !unit.symbols.is_empty() || !reach::is_divisible(unit.module));
        let compile = |unit| Object::compile(unit, &self.machine, self.borrowers, |symbol| self.own_address(symbol));
        let objects: Vec<Object> = units.iter().map(compile).collect::<Result<_>>()?;
        self.import(&objects)?;
        objects.iter().try_for_each(|object| self.linker.add_object(&object.code))?;
        if objects.iter().any(|object| object.lets_addresses_out) {
            self.keep_loaded();
        }
        for (unit, object) in units.iter().zip(objects).filter(|(unit, _)| !unit.symbols.is_empty()) {
            let table = self.linker.look_up(&unit.table_name())? as *const usize;
            // SAFETY: the table has the address of each of the unit's symbols.
            let table = unsafe { std::slice::from_raw_parts(table, unit.symbols.len()) };
            for ((symbol, &address), read_only) in unit.symbols.iter().zip(table).zip(object.read_only) {
                self.loaded.borrow_mut().insert(symbol.raw(), Loaded { address, read_only });
            }
        }
        Ok(())
    }

    /// Finds whatever the objects use and do not define.
    fn import(&self, objects: &[Object]) -> Result<()> {
        let mut imported = self.imported.borrow_mut();
        let mut missing = Vec::new();
        for import in objects.iter().flat_map(|object| &object.imports) {
            let name = import.name.as_str();
            if self.exported.contains_key(name) || orc::PROVIDED.contains(&name) || imported.contains(name) {
                continue;
            }
            match reach::stand_in_address(name).or_else(|| self.libraries.find(name)) {
                Some(address) => {
                    self.linker.define(name, address)?;
                    imported.insert(name.into());
                }
                None if import.weak || missing.contains(&name) => {}
                None => missing.push(name),
            }
        }
        if missing.is_empty() { Ok(()) } else { Err(unresolved(&missing)) }
    }

    fn definition(&self, symbol: GlobalValue) -> Option<Ref<'_, Loaded>> {
        let by_name = || self.exported.get(&*symbol.name());
        Ref::filter_map(self.loaded.borrow(), |all| all.get(&symbol.raw()).or_else(|| all.get(by_name()?))).ok()
    }

    /// The address of a definition, or of what a declaration refers to.
    pub fn address(&self, symbol: GlobalValue) -> Result<usize> {
        let name = symbol.name();
        let defined = self.definition(symbol).map(|loaded| loaded.address);
        defined.or_else(|| self.libraries.find(&name)).ok_or_else(|| unresolved(&[&name]))
    }

    /// The address of a definition in one of the modules.
    pub fn own_address(&self, symbol: GlobalValue) -> Option<usize> {
        self.loaded.borrow().get(&symbol.raw()).map(|loaded| loaded.address)
    }

    /// Whether `function` provably writes nothing through its parameter at `index`.
    pub fn only_reads(&self, function: Function, index: usize) -> bool {
        match function.cast().and_then(|symbol| self.definition(symbol)) {
            Some(loaded) => loaded.read_only.get(index) == Some(&true),
            None => function.parameters().nth(index).is_some_and(compile::is_read_only),
        }
    }
}
