//! Turns summaries into answers for users.

mod entries;
mod explanation;
mod findings;
mod parameters;
mod registration;
mod signature;
mod suppression;
mod tables;
mod wording;

pub use crate::fault::Check;
pub use entries::{Entry, Interface, Package, RCall};
pub use findings::{Finding, Findings, Gap};
pub use parameters::Parameter;
pub use signature::{Alternative, Signature};
pub(crate) use tables::registered;

use crate::Analysis;
use crate::program::Location;

/// A line of source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// One line of an explanation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub line: Option<Line>,
    pub note: String,
}

impl Analysis {
    fn line(&self, location: Location) -> Option<Line> {
        Some(Line { file: self.program.file_of(location)?.to_owned(), line: location.line, column: location.column })
    }
}
