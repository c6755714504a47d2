//! The C++ objects whose destructors an R error would skip.

use super::Location;
use rustc_hash::FxHashMap;

/// A local object that has memory to free.
#[derive(Clone, Debug)]
pub struct Owner {
    pub name: String,
    /// A call that may give it memory.
    pub filled: Location,
}

/// For each call that may jump out, the objects that are alive around it.
pub type Owners = FxHashMap<Location, Vec<Owner>>;
