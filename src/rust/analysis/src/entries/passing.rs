//! The R types that `.C` and `.Fortran` pass.

use crate::program::Declared;
use crate::types::{ANY, C_MEMORY, DOUBLE, INTEGER, LOGICAL, TypeSet};

/// The code by which a registration table asks for single precision.
const SINGLE: i64 = 302;

/// The types that pass R's check of a `.C` argument against a registration table.
pub(crate) fn registered_types(code: i64) -> Option<TypeSet> {
    match code {
        SINGLE => Some(TypeSet::of(&[DOUBLE])),
        LOGICAL | INTEGER => Some(TypeSet::of(&[LOGICAL, INTEGER])),
        1..C_MEMORY if code != ANY => Some(TypeSet::of(&[code])),
        _ => None,
    }
}

/// The types that `.C` passes as a given C type.
pub(crate) fn passed_as(declared: &Declared) -> Option<TypeSet> {
    let names: &[&str] = match (declared.base.as_str(), declared.pointers) {
        ("double" | "float", 1) => &["double"],
        ("int" | "unsigned int", 1) => &["integer", "logical"],
        ("unsigned char" | "char" | "signed char", 1) => &["raw"],
        ("logical", 1) => &["logical"],
        ("character", 1) => &["character", "raw"],
        ("char", 2) => &["character"],
        ("Rcomplex" | "complex", 1) => &["complex"],
        ("SEXPREC", 2) => &["list"],
        _ => return None,
    };
    names.iter().filter_map(|name| TypeSet::named(name)).reduce(|all, one| all | one)
}
