//! What only the text of a package says: its comments, and the code that was not compiled.

mod code;
mod directives;
mod edits;
mod expressions;
mod file;
mod ignores;
mod outline;
mod prototypes;
mod rewrite;
mod span;
mod statements;
mod tokens;
mod versions;

pub use code::{Code, Statement};
pub use file::SourceFile;
pub use ignores::Ignore;
pub use prototypes::Prototype;
pub use rewrite::Rewrite;
pub use span::{Edit, Span};
pub use statements::Region;
pub use tokens::is_fortran;
