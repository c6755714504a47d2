//! Stretches of source text, and changes to them.

/// A part of one line. Columns count bytes from 1, and are 0 when they are not known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The column after its last byte.
    pub end_column: u32,
}

/// Replaces a span, which may be empty, by `text`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Span {
    pub fn line(file: &str, line: u32) -> Self {
        Self { file: file.to_owned(), line, column: 0, end_column: 0 }
    }
}
