//! Reading, writing and linking IR, and what LLVM says of itself.

use std::path::PathBuf;

use extendr_api::Robj;
use rllvm_ir::codegen::link;
use rllvm_ir::core::names;
use rllvm_ir::{Module, Result};

use crate::boundary::allocator::release_free_memory;
use crate::boundary::to_r::{ToR, named_list, strings};

const TEXT: &str = "<text>";
const RAW: &str = "<raw>";

fn read_file(path: PathBuf) -> Result<Module> {
    Module::read(&path)
}

fn read_text(text: &[u8]) -> Result<Module> {
    Module::parse(text, TEXT)
}

fn read_bytes(bytes: &[u8]) -> Result<Module> {
    Module::parse(bytes, RAW)
}

fn add_text<'a>(module: &'a Module, text: &[u8]) -> Result<&'a Module> {
    module.add_text(text, TEXT)?;
    Ok(module)
}

fn read_bitcode_file(path: PathBuf) -> Result<Module> {
    Module::parse_bitcode(&rllvm_ir::read::read_file(&path)?, &path.to_string_lossy())
}

fn read_bitcode_bytes(bytes: &[u8]) -> Result<Module> {
    Module::parse_bitcode(bytes, RAW)
}

fn bitcode_bytes(module: &Module) -> Result<Vec<u8>> {
    module.bitcode()
}

fn write_bitcode(module: &Module, path: PathBuf) -> Result<()> {
    module.write_bitcode(&path)
}

fn link_files(paths: Vec<PathBuf>, name: String, root: PathBuf, is_large: bool) -> Result<Robj> {
    let linked = link::link_bitcode_files(&paths, &name, &root);
    if is_large {
        release_free_memory();
    }
    let failures = strings(linked.failures.into_iter().map(|failure| failure.map(|e| e.message)));
    Ok(named_list([("module", linked.module.to_r()?), ("failures", failures)]))
}

fn llvm_version() -> Result<Vec<i32>> {
    let (major, minor, patch) = rllvm_ir::llvm_version();
    Ok([major, minor, patch].map(|part| part as i32).into())
}

fn demangle(names: Vec<String>) -> Result<Vec<String>> {
    Ok(names.iter().map(|name| names::demangle(name)).collect())
}

fn are_intrinsics(names: Vec<String>) -> Result<Vec<bool>> {
    Ok(names.iter().map(|name| names::is_intrinsic(name)).collect())
}

export! {
    mod read;
    read_file(content);
    read_text(content);
    read_bytes(content);
    add_text(module, code);
    read_bitcode_file(src);
    read_bitcode_bytes(src);
    bitcode_bytes(module);
    write_bitcode(module, to);
    link_files(paths, name, root, is_large);
    llvm_version();
    demangle(str);
    are_intrinsics(id);
}
