//! Turns summaries into answers for users.

mod entries;
mod signature;
mod wording;

pub(crate) use entries::registered;
pub use entries::{Entry, Interface, Package, RCall};
pub use signature::{Alternative, Signature};

use crate::Analysis;
use crate::program::Location;

/// A line of source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Analysis {
    fn line(&self, location: Location) -> Option<Line> {
        Some(Line { file: self.program.file_of(location)?.to_owned(), line: location.line, column: location.column })
    }
}
