//! What only the text of a package says: its comments, and the code that was not compiled.

mod edits;
mod file;
mod ignores;
mod prototypes;
mod span;
mod tokens;

pub use file::SourceFile;
pub use ignores::Ignore;
pub use prototypes::Prototype;
pub use span::{Edit, Span};
pub use tokens::is_fortran;
