//! A routine, as R knows it.

use crate::package::Interface;
use crate::program::{FunctionId, Location};

#[derive(Clone, Debug)]
pub struct Entry {
    pub(crate) function: FunctionId,
    /// The name by which R knows it.
    pub name: String,
    pub interface: Interface,
    pub(crate) registration: Option<Registration>,
}

#[derive(Clone, Debug)]
pub(crate) struct Registration {
    /// `None` when R is told not to check it.
    pub arity: Option<usize>,
    /// The SEXPTYPEs that `.C` and `.Fortran` check.
    pub types: Option<Vec<i64>>,
    pub location: Location,
}
