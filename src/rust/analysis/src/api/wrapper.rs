//! The behaviours of Rcpp and cpp11 that following their code would not show. `docs/cxx.md` lists them.

use crate::types::TypeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrapper {
    Keep,
    Promise(TypeSet),
    Cast(TypeSet),
    Extents,
    ExtentCount,
    ExtentProduct,
    ExtentVector,
    FindName,
    PutNamed,
    Append,
    Reuse,
}

impl Wrapper {
    /// `types` are those that follow the name.
    pub(super) fn named(name: &str, types: Option<TypeSet>) -> Option<Self> {
        Some(match (name, types) {
            ("keep", None) => Self::Keep,
            ("promise", Some(types)) => Self::Promise(types),
            ("cast", Some(types)) if types.count() == 1 => Self::Cast(types),
            ("extents", None) => Self::Extents,
            ("extent_count", None) => Self::ExtentCount,
            ("extent_product", None) => Self::ExtentProduct,
            ("extent_vector", None) => Self::ExtentVector,
            ("find_name", None) => Self::FindName,
            ("put_named", None) => Self::PutNamed,
            ("append", None) => Self::Append,
            ("reuse", None) => Self::Reuse,
            _ => return None,
        })
    }
}
