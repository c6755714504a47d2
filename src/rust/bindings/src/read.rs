//! Reading and writing IR.

use std::path::PathBuf;

use rllvm_ir::{Module, Result};

fn read_file(path: PathBuf) -> Result<Module> {
    Module::read(&path)
}

fn read_text(lines: Vec<String>) -> Result<Module> {
    Module::parse(lines.join("\n"), "<text>")
}

fn read_bytes(bytes: &[u8]) -> Result<Module> {
    Module::parse(bytes, "<raw>")
}

export! {
    mod read;
    read_file(content);
    read_text(content);
    read_bytes(content);
}
