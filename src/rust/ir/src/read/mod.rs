//! Reading textual IR and bitcode, and writing bitcode.

pub(crate) mod bitcode;
mod damage;
mod depth;
mod text;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use inkwell::support::get_llvm_version;

use crate::{Error, ErrorKind, Module, Result};

/// The most IR that is read, as text or as bitcode. A module takes several times as much memory.
const MAX_MEGABYTES: u64 = 1000;

impl Module {
    /// Reads a file of textual IR or bitcode.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(read_file(path)?, &path.to_string_lossy())
    }

    /// Reads textual IR or bitcode. `name` names the module, and the input in errors.
    pub fn parse(bytes: impl Into<Vec<u8>>, name: &str) -> Result<Self> {
        let bytes = bytes.into();
        if bitcode::is_bitcode(&bytes) {
            return Self::parse_bitcode(&bytes, name);
        }
        let module = Self::new(name);
        text::parse_into(&module, bytes, name)?;
        Ok(module)
    }

    /// Adds textual IR, which may refer to what the module holds. An error changes nothing.
    pub fn add_text(&self, code: impl AsRef<[u8]>, name: &str) -> Result<()> {
        let code = code.as_ref();
        // A failed parse leaves its module half built, so a copy goes first.
        self.verify()?;
        let trial = Self::parse(self.text(), &self.name())?;
        text::parse_into(&trial, code.into(), name)?;
        trial.verify()?;
        self.mark_edited();
        text::parse_into(self, code.into(), name)
    }
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        check_size(size)?;
        let mut bytes = Vec::with_capacity(size as usize + 1);
        // A pipe has no size until it is read.
        file.take(MAX_MEGABYTES * 1_000_000 + 1).read_to_end(&mut bytes)?;
        check_size(bytes.len() as u64).map(|()| bytes)
    };
    read().map_err(|cause| Error::file("read", path, &cause))
}

fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > MAX_MEGABYTES * 1_000_000 {
        return Err(io::Error::other(format!("it is larger than the limit of {MAX_MEGABYTES} MB")));
    }
    Ok(())
}

/// Refuses IR in memory that is too large to read.
fn check_length(bytes: &[u8], name: &str) -> Result<()> {
    check_size(bytes.len() as u64).map_err(|why| Error::new(ErrorKind::Parse, format!("{name}: {why}.")))
}

/// The number that `text` starts with, such as the 22 of "22.1.8".
fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn too_new(producer: u32) -> String {
    let ours = get_llvm_version().0;
    format!(
        "This IR was written by LLVM {producer} and is too new for LLVM {ours}, which Rllvm uses. \
         Make it with clang {ours}, or with compileIR()."
    )
}

fn too_old() -> String {
    let ours = get_llvm_version().0;
    format!(
        "This IR is too old for LLVM {ours}, which Rllvm uses. \
         Make it again with clang {ours}, or with compileIR()."
    )
}

/// `error`, blamed on the version of the IR.
fn blame_version(error: Error, why: &str) -> Error {
    Error { kind: ErrorKind::Version, message: format!("{}\n{why}", error.message), ..error }
}
