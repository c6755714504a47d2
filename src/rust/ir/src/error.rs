//! The one error type. Each kind becomes a subclass of R's `rllvm_error`.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A row of a user's API table that cannot be understood.
    ApiTable,
    /// An argument of the wrong class, length or value.
    Argument,
    /// An R function that compiled code cannot call, or whose value it cannot take.
    Callback,
    /// Something optional that is not installed.
    Dependency,
    /// IR that the code generator cannot compile.
    Codegen,
    /// A C++ exception that compiled code did not catch.
    Exception,
    File,
    /// A subscript that is out of range.
    Index,
    /// A panic: a bug in Rllvm.
    Internal,
    /// The user stopped long work. R signals its own interrupt for this, and no error.
    Interrupt,
    Link,
    Parse,
    Pass,
    /// A handle whose value was deleted, or that was restored from a file.
    StaleHandle,
    /// A triple, cpu or feature that LLVM does not have.
    Target,
    /// A module that LLVM's verifier rejects.
    Verify,
    /// IR that is too old or too new for this LLVM.
    Version,
}

impl ErrorKind {
    /// The middle of the condition's class, `rllvm_<name>_error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::ApiTable => "api_table",
            Self::Argument => "argument",
            Self::Callback => "callback",
            Self::Dependency => "dependency",
            Self::Codegen => "codegen",
            Self::Exception => "exception",
            Self::File => "file",
            Self::Index => "index",
            Self::Internal => "internal",
            Self::Interrupt => "interrupt",
            Self::Link => "link",
            Self::Parse => "parse",
            Self::Pass => "pass",
            Self::StaleHandle => "stale_handle",
            Self::Target => "target",
            Self::Verify => "verify",
            Self::Version => "version",
        }
    }
}

/// A place in textual IR. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: String,
    pub line: i32,
    pub column: i32,
    /// The line itself.
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub position: Option<Box<Position>>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), position: None }
    }

    pub fn argument(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Argument, message)
    }

    /// "Cannot `verb` the file."
    pub fn file(verb: &str, path: &std::path::Path, cause: &std::io::Error) -> Self {
        Self::new(ErrorKind::File, format!("Cannot {verb} '{}': {cause}.", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
