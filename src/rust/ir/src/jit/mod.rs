//! Running IR in this process. A child process compiles each module to an object file, and ORC's LLJIT links it.

mod compile;
mod orc;
mod proxy;
pub mod signature;
pub mod symbols;
pub mod thunk;

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm_sys::prelude::LLVMValueRef;
use crate::target::TargetMachine;
use crate::value::{Function, GlobalValue};
use crate::{Error, ErrorKind, Module, Result};
pub use compile::check_runnable;
use compile::{Object, is_listed, table_name};
use orc::Linker;
pub use proxy::add_call_proxy;
use symbols::Libraries;

/// Where a definition was loaded.
struct Loaded {
    address: usize,
    /// For each parameter, whether LLVM proved that nothing is written through it.
    read_only: Vec<bool>,
}

/// The machine code of some modules, as they were when it was made. It needs them no longer, but it knows their
/// values by address, so it answers for those only until the next edit.
pub struct Image {
    linker: Linker,
    libraries: Libraries,
    loaded: FxHashMap<LLVMValueRef, Loaded>,
    exported: FxHashMap<String, LLVMValueRef>,
    thunks: Cell<usize>,
}

fn unresolved(names: &[&str]) -> Error {
    let names = names.join("`, `");
    let advice = "Link a module that has a definition, or use llvmAddSymbol() or llvmLoadDLL().";
    Error::new(ErrorKind::Link, format!("Nothing defines `{names}`. {advice}"))
}

impl Image {
    /// `level` is the optimisation level, from 0 to 3.
    pub fn new(modules: &[&Module], level: i32) -> Result<Self> {
        let machine = TargetMachine::host(level)?;
        let compile = |(unit, module): (usize, &&Module)| Object::compile(module, unit, &machine);
        let objects: Vec<Object> = modules.iter().enumerate().map(compile).collect::<Result<_>>()?;
        let listed = || modules.iter().flat_map(|module| module.symbols()).filter(|&symbol| is_listed(symbol));
        let mut image = Self {
            linker: Linker::new()?,
            libraries: Libraries::default(),
            loaded: FxHashMap::default(),
            exported: listed().filter(|s| !s.is_local()).map(|s| (s.name().into_owned(), s.raw())).collect(),
            thunks: Cell::new(0),
        };
        image.import(&objects)?;
        objects.iter().try_for_each(|object| image.linker.add_object(&object.code))?;

        let mut constructors = Vec::new();
        for (unit, (module, object)) in modules.iter().zip(objects).enumerate() {
            let symbols: Vec<_> = module.symbols().filter(|&symbol| is_listed(symbol)).collect();
            let table = image.linker.look_up(&table_name(unit))? as *const usize;
            // SAFETY: the table has the address of each listed symbol, then of each constructor.
            let table = unsafe { std::slice::from_raw_parts(table, symbols.len() + object.constructors) };
            for ((symbol, &address), read_only) in symbols.iter().zip(table).zip(object.read_only) {
                image.loaded.insert(symbol.raw(), Loaded { address, read_only });
            }
            constructors.extend(&table[symbols.len()..]);
        }
        for constructor in constructors {
            // SAFETY: LLVM defines a constructor as a C function of no arguments, and all the code is linked.
            unsafe { std::mem::transmute::<usize, extern "C" fn()>(constructor)() }
        }
        Ok(image)
    }

    /// Finds whatever the objects use and do not define.
    fn import(&self, objects: &[Object]) -> Result<()> {
        let mut defined = FxHashSet::default();
        let mut missing = Vec::new();
        for import in objects.iter().flat_map(|object| &object.imports) {
            let name = import.name.as_str();
            if self.exported.contains_key(name) || orc::PROVIDED.contains(&name) || !defined.insert(name) {
                continue;
            }
            match self.libraries.find(name) {
                Some(address) => self.linker.define(name, address)?,
                None if import.weak => {}
                None => missing.push(name),
            }
        }
        if missing.is_empty() { Ok(()) } else { Err(unresolved(&missing)) }
    }

    fn definition(&self, symbol: GlobalValue) -> Option<&Loaded> {
        self.loaded.get(&symbol.raw()).or_else(|| self.loaded.get(self.exported.get(&*symbol.name())?))
    }

    /// The address of a definition, or of what a declaration refers to.
    pub fn address(&self, symbol: GlobalValue) -> Result<usize> {
        let name = symbol.name();
        let defined = self.definition(symbol).map(|loaded| loaded.address);
        defined.or_else(|| self.libraries.find(&name)).ok_or_else(|| unresolved(&[&name]))
    }

    /// The address of a definition in one of the modules.
    pub fn own_address(&self, symbol: GlobalValue) -> Option<usize> {
        self.loaded.get(&symbol.raw()).map(|loaded| loaded.address)
    }

    /// Whether `function` provably writes nothing through its parameter at `index`.
    pub fn only_reads(&self, function: Function, index: usize) -> bool {
        match function.cast().and_then(|symbol| self.definition(symbol)) {
            Some(loaded) => loaded.read_only.get(index) == Some(&true),
            None => function.parameters().nth(index).is_some_and(compile::is_read_only),
        }
    }
}
