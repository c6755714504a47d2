//! Reading textual IR and bitcode, and writing bitcode.

pub(crate) mod bitcode;
mod damage;
mod depth;
mod size;
mod text;
mod version;

use std::path::Path;

pub use size::read_file;

use crate::{Module, Result};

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
