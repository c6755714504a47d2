//! Copying modules, and linking many modules or bitcode files into one.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::codegen::target::architecture;
use crate::core::module::Context;
use crate::core::value::GlobalValue;
use crate::llvm_sys::LLVMLinkage;
use crate::llvm_sys::comdat::LLVMGetComdat;
use crate::llvm_sys::core::*;
use crate::lower::{declarations, fortran};
use crate::read::bitcode::parse_trusted;
use crate::read::read_file;
use crate::sys::rllvm_link;
use crate::{Error, ErrorKind, Module, Result};

pub struct Linked {
    pub module: Module,
    /// For each file, why it was left out.
    pub failures: Vec<Option<Error>>,
}

/// Links files that clang or flang has just written: they are read without protection against damage.
/// Fortran files under `root` are named relative to it.
pub fn link_bitcode_files(paths: &[PathBuf], name: &str, root: &Path) -> Linked {
    let mut failures = vec![None; paths.len()];
    // A failed link can leave half a file behind, so it means starting again without that file.
    // The usual cause, a symbol defined twice, is found beforehand.
    loop {
        let context = Context::new();
        let mut defined = FxHashMap::default();
        let (mut indices, mut sources, mut declared) = (Vec::new(), Vec::new(), Vec::new());
        for (index, path) in paths.iter().enumerate() {
            if failures[index].is_some() {
                continue;
            }
            match load(&context, path, root, &mut defined) {
                Ok(source) => {
                    indices.push(index);
                    declared.extend(declarations::of_unit(&source));
                    sources.push(source.into_raw());
                }
                Err(error) => failures[index] = Some(error),
            }
        }
        let module = Module::new_in(context, name);
        // SAFETY: the modules share a context, and the shim takes over every source.
        let linked = unsafe { rllvm_link(module.raw(), sources.as_mut_ptr(), sources.len()) };
        match indices.get(linked) {
            None => {
                declarations::keep(&module, &declared);
                return Linked { module, failures };
            }
            Some(&index) => {
                failures[index] = Some(Error::new(ErrorKind::Link, module.context.take_errors()));
            }
        }
    }
}

impl Module {
    /// A copy in a context of its own. Only bitcode can carry a module between contexts.
    pub fn duplicate(&self) -> Result<Self> {
        parse_trusted(Context::new(), &self.bitcode()?, &self.name())
    }
}

/// A new module, named after the first, that holds a copy of each.
pub fn link_modules(modules: &[&Module]) -> Result<Module> {
    let failure = |why: String| Error::new(ErrorKind::Link, format!("Cannot link the modules: {why}"));
    let (first, rest) = modules.split_first().ok_or_else(|| Error::argument("There are no modules to link."))?;
    // LLVM only warns of this.
    let triples: Vec<_> = modules.iter().map(|module| module.triple()).filter(|triple| !triple.is_empty()).collect();
    if let Some(other) = triples.iter().find(|triple| architecture(triple) != architecture(&triples[0])) {
        return Err(failure(format!("one is for '{}' and another for '{other}'.", triples[0])));
    }
    let linked = first.duplicate()?;
    let copy = |module: &&Module| parse_trusted(linked.context.clone(), &module.bitcode()?, &module.name());
    let copies = rest.iter().map(copy).collect::<Result<Vec<_>>>()?;
    let declared: Vec<_> = modules.iter().flat_map(|module| declarations::of_unit(module)).collect();
    let mut sources: Vec<_> = copies.into_iter().map(Module::into_raw).collect();
    // SAFETY: the modules share a context, and the shim takes over every source.
    if unsafe { rllvm_link(linked.raw(), sources.as_mut_ptr(), sources.len()) } < sources.len() {
        return Err(failure(linked.context.take_errors()));
    }
    declarations::keep(&linked, &declared);
    linked.mark_edited();
    Ok(linked)
}

/// Reads a file, and adds its symbols to `defined`, which maps each to its source file.
fn load(context: &Rc<Context>, path: &Path, root: &Path, defined: &mut FxHashMap<String, Rc<str>>) -> Result<Module> {
    let module = parse_trusted(context.clone(), &read_file(path)?, &path.to_string_lossy())?;
    fortran::name_files(&module, root);
    let symbols = module.symbols().filter(|&symbol| is_strong_definition(symbol));
    let names: Vec<_> = symbols.map(|symbol| symbol.name().into_owned()).collect();
    if let Some((name, file)) = names.iter().find_map(|name| defined.get_key_value(name)) {
        return Err(Error::new(ErrorKind::Link, format!("`{name}` is already defined in {file}")));
    }
    let file: Rc<str> = module.source_file().into();
    defined.extend(names.into_iter().map(|name| (name, file.clone())));
    Ok(module)
}

fn is_strong_definition(symbol: GlobalValue) -> bool {
    let raw = symbol.raw();
    // SAFETY: the symbol is live, and only a global object is asked for its comdat.
    unsafe {
        LLVMGetLinkage(raw) == LLVMLinkage::LLVMExternalLinkage
            && LLVMIsDeclaration(raw) == 0
            && (LLVMIsAGlobalObject(raw).is_null() || LLVMGetComdat(raw).is_null())
    }
}
