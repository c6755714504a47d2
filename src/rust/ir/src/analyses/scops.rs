//! Polly's static control parts (SCoPs) of a function, and the uses of values within them.
//!
//! Polly needs canonical IR, is set up through global options, and aborts when isl fails. So it
//! runs in a child process, whose memory is the copy that gets canonicalised.

use crate::child::{Budget, in_child};
use crate::core::value::Function;
use crate::{Error, ErrorKind, Result};

const BUDGET: Budget = Budget { seconds: 30, bytes: 2 << 30 };

/// The tables and their columns, in the order in which `shim/polly.cpp` numbers and fills them.
const LAYOUT: [(&str, &[&str]); 7] = [
    ("scops", &["scop", "entry", "exit", "depth", "context", "assumed", "invalid", "file", "line"]),
    ("parameters", &["scop", "name", "value"]),
    ("statements", &["scop", "statement", "block", "domain", "schedule", "file", "line"]),
    ("accesses", &["scop", "statement", "type", "kind", "base", "relation", "file", "line"]),
    ("rejected", &["loop", "loopLine", "kind", "reason", "detail", "file", "line"]),
    ("uses", &["scop", "statement", "user", "value", "kind", "scev", "access", "file", "line"]),
    ("code", &["ir"]),
];
const INTEGER_COLUMNS: [&str; 4] = ["scop", "depth", "line", "loopLine"];

#[derive(Debug, PartialEq, Eq)]
pub enum Column {
    Integer(Vec<Option<i32>>),
    Text(Vec<Option<String>>),
}

pub struct Table {
    pub name: &'static str,
    pub columns: Vec<(&'static str, Column)>,
}

impl Function<'_> {
    /// With `is_virtual`, uses are classified by Polly's memory accesses rather than by where
    /// their values are defined.
    pub fn polly_model(self, is_virtual: bool) -> Result<Vec<Table>> {
        let encode_model = polly::encoder()?;
        if self.is_declaration() {
            return Err(Error::argument(format!("`{}` is only declared, so it has no code to analyse.", self.name())));
        }
        self.module().verify()?;
        // SAFETY: the function is a verified definition, and this runs in a child.
        let cells = in_child(BUDGET, || Ok(unsafe { encode_model(self, is_virtual) }))?;
        let failure = |why| Error::new(ErrorKind::Pass, format!("Polly cannot analyse `{}`: {why}.", self.name()));
        Ok(decode(&cells.map_err(failure)?))
    }
}

/// Gives each cell as its table's number, its length and its text. It may be called only in a
/// child process, on a verified definition.
type Encoder = unsafe fn(Function, bool) -> Vec<u8>;

#[cfg(polly)]
mod polly {
    use std::ffi::c_void;

    use super::{Encoder, Function, Result};
    use crate::llvm_sys::prelude::LLVMValueRef;

    type AddCell = unsafe extern "C" fn(*mut c_void, u8, *const u8, usize);

    unsafe extern "C" {
        fn rllvm_polly_model(function: LLVMValueRef, is_virtual: bool, add_cell: AddCell, sink: *mut c_void);
    }

    unsafe extern "C" fn add_cell(sink: *mut c_void, table: u8, text: *const u8, length: usize) {
        // SAFETY: `sink` is the vector of `encode`, and `text` has `length` bytes unless it is empty.
        let (cells, text) = unsafe {
            (&mut *sink.cast::<Vec<u8>>(), if length == 0 { &[] } else { std::slice::from_raw_parts(text, length) })
        };
        cells.push(table);
        cells.extend(length.to_ne_bytes());
        cells.extend(text);
    }

    unsafe fn encode(function: Function, is_virtual: bool) -> Vec<u8> {
        let mut cells = Vec::<u8>::new();
        // SAFETY: the promise of an `Encoder`'s caller. `cells` outlives the call.
        unsafe { rllvm_polly_model(function.raw(), is_virtual, add_cell, (&raw mut cells).cast()) };
        cells
    }

    pub fn encoder() -> Result<Encoder> {
        Ok(encode)
    }
}

#[cfg(not(polly))]
mod polly {
    use super::{Encoder, Error, ErrorKind, Result};

    pub fn encoder() -> Result<Encoder> {
        let major = inkwell::support::get_llvm_version().0;
        let message = format!(
            "Rllvm was built without Polly. Install Polly for LLVM {major} (on Debian and Ubuntu, \
             `apt-get install libpolly-{major}-dev`), then reinstall Rllvm. Polly must be part of LLVM's shared library."
        );
        Err(Error::new(ErrorKind::Dependency, message))
    }
}

/// An empty cell is a missing value.
fn decode(mut encoded: &[u8]) -> Vec<Table> {
    let mut cells = LAYOUT.map(|_| Vec::new());
    while let Some((&table, rest)) = encoded.split_first() {
        let (length, rest) = rest.split_first_chunk().expect("a cell has a length");
        let (text, rest) = rest.split_at(usize::from_ne_bytes(*length));
        cells[usize::from(table)].push((!text.is_empty()).then(|| String::from_utf8_lossy(text)));
        encoded = rest;
    }
    let tables = LAYOUT.into_iter().zip(cells).map(|((name, headings), cells)| {
        assert_eq!(cells.len() % headings.len(), 0, "the shim fills whole rows of `{name}`");
        let columns = headings.iter().enumerate().map(|(index, &heading)| {
            let texts = cells.chunks(headings.len()).map(|row| row[index].as_deref());
            let column = if INTEGER_COLUMNS.contains(&heading) {
                Column::Integer(texts.map(|text| text?.parse().ok()).collect())
            } else {
                Column::Text(texts.map(|text| text.map(str::to_owned)).collect())
            };
            (heading, column)
        });
        Table { name, columns: columns.collect() }
    });
    tables.collect()
}
