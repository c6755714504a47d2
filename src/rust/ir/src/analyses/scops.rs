//! Polly's static control parts (SCoPs) of a function, and the uses of values within them.
//!
//! Polly needs canonical IR, is set up through global options, and aborts when isl fails. So it
//! runs in a child process, whose memory is the copy that gets canonicalised.

use crate::child::{Budget, in_child};
use crate::core::value::Function;
use crate::{Error, ErrorKind, Result};

const BUDGET: Budget = Budget { seconds: 30, bytes: 2 << 30 };

/// The tables and their columns, in the order in which `sys::ScopTable` numbers them and the shim fills them.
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
        let find_scops = polly::finder()?;
        if self.is_declaration() {
            return Err(Error::argument(format!("`{}` is only declared, so it has no code to analyse.", self.name())));
        }
        self.module().verify()?;
        // SAFETY: the function is a verified definition, and this runs in a child.
        let cells = in_child(BUDGET, || Ok(unsafe { find_scops(self, is_virtual) }))?;
        let failure = |why| Error::new(ErrorKind::Pass, format!("Polly cannot analyse `{}`: {why}.", self.name()));
        Ok(tabulate(cells.map_err(failure)?))
    }
}

/// The cells of each table, row by row. An empty one is a missing value.
type Cells = [Vec<Option<String>>; LAYOUT.len()];

/// It may be called only in a child process, on a verified definition.
type Finder = unsafe fn(Function, bool) -> Cells;

#[cfg(polly)]
mod polly {
    use std::ffi::c_void;

    use super::{Cells, Finder, Function, Result};
    use crate::sys::{ScopTable, Text, rllvm_find_scops};

    unsafe extern "C" fn add_cell(sink: *mut c_void, table: ScopTable, cell: Text) {
        // SAFETY: `sink` is the cells of `find`, and the shim lends the text.
        let (cells, text) = unsafe { (&mut *sink.cast::<Cells>(), cell.bytes()) };
        cells[table as usize].push((!text.is_empty()).then(|| String::from_utf8_lossy(text).into_owned()));
    }

    unsafe fn find(function: Function, is_virtual: bool) -> Cells {
        let mut cells = Cells::default();
        function.allow_passes();
        // SAFETY: the promise of a `Finder`'s caller. `cells` outlives the call.
        unsafe { rllvm_find_scops(function.raw(), is_virtual, Some(add_cell), (&raw mut cells).cast()) };
        cells
    }

    pub fn finder() -> Result<Finder> {
        Ok(find)
    }
}

#[cfg(not(polly))]
mod polly {
    use super::{Error, ErrorKind, Finder, Result};

    pub fn finder() -> Result<Finder> {
        let major = inkwell::support::get_llvm_version().0;
        let message = format!(
            "Rllvm was built without Polly. Install Polly for LLVM {major} (on Debian and Ubuntu, \
             `apt-get install libpolly-{major}-dev`), then reinstall Rllvm. Polly must be part of LLVM's shared library."
        );
        Err(Error::new(ErrorKind::Dependency, message))
    }
}

fn tabulate(cells: Cells) -> Vec<Table> {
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
