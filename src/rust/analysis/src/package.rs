//! What a package's NAMESPACE, R code and build say about its routines.

use crate::source::{SourceFile, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Interface {
    C,
    Call,
    Fortran,
    External,
}

#[derive(Debug, Default)]
pub struct Package {
    /// What `useDynLib()` puts before and after a routine's name to make its R variable.
    pub fixes: Vec<(String, String)>,
    /// The R variable and the routine, for each one that `useDynLib()` lists.
    pub listed: Vec<(String, String)>,
    pub calls: Vec<RCall>,
    pub sources: Vec<SourceFile>,
    /// The files, or folders, that could not be read.
    pub unread: Vec<String>,
}

/// A call of a routine in R code.
#[derive(Debug)]
pub struct RCall {
    pub interface: Interface,
    pub target: String,
    /// The target is a variable, rather than a string.
    pub is_variable: bool,
    pub arguments: Option<usize>,
    pub file: String,
    pub line: u32,
}

impl Interface {
    pub fn name(self) -> &'static str {
        match self {
            Self::C => ".C",
            Self::Call => ".Call",
            Self::Fortran => ".Fortran",
            Self::External => ".External",
        }
    }

    /// Also knows variants such as `.External2` and `.Call.graphics`.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Call, Self::External, Self::Fortran, Self::C]
            .into_iter()
            .find(|interface| name.starts_with(interface.name()))
    }

    pub fn passes_objects(self) -> bool {
        matches!(self, Self::Call | Self::External)
    }

    /// The name that R looks up when it is given a string.
    pub fn looked_up(self, name: &str) -> String {
        if self == Self::Fortran { name.to_lowercase() } else { name.to_owned() }
    }

    /// The symbol that R looks up for a routine that is not registered.
    pub(crate) fn symbol(self, name: &str) -> String {
        if self == Self::Fortran { format!("{}_", name.to_lowercase()) } else { name.to_owned() }
    }
}

impl Package {
    pub fn source(&self, span: &Span) -> Option<&SourceFile> {
        self.sources.iter().find(|file| file.name == span.file)
    }

    /// The names of the routines that a call may mean.
    pub(crate) fn meanings<'a>(&'a self, call: &'a RCall) -> Vec<&'a str> {
        if !call.is_variable {
            return vec![&call.target];
        }
        let listed = self.listed.iter().filter(|pair| pair.0 == call.target).map(|pair| pair.1.as_str());
        let unfixed =
            self.fixes.iter().filter_map(|(before, after)| call.target.strip_prefix(before)?.strip_suffix(after));
        listed.chain(unfixed).collect()
    }
}
