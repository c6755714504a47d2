//! Tells a package's own functions from those that it instantiates from a C++ library's headers.

use super::{Function, FunctionId, Location, Program};

/// As symbols spell them. Those that start with `S` abbreviate `std` and its commonest classes.
const NAMESPACES: [&str; 12] =
    ["10tinyformat", "9__gnu_cxx", "4arma", "5Eigen", "5boost", "St", "Sa", "Sb", "Ss", "Si", "So", "Sd"];

/// Starts the name of a function that the analysis adds in place of a part of a library.
pub(crate) const STAND_IN: &str = "stand-in:";

impl Program {
    /// The functions that the package itself defines.
    pub fn own_functions(&self) -> impl Iterator<Item = FunctionId> {
        (0..self.functions.len()).filter(|id| self.functions[*id].is_defined() && !self.is_library(*id))
    }

    /// Library code is not interpreted. It looks after the objects that it keeps, and after the protect stack.
    pub fn is_library(&self, id: FunctionId) -> bool {
        let function = &self.functions[id];
        NAMESPACES.iter().any(|namespace| lies_in(function, namespace))
            || function.name.starts_with(STAND_IN)
            || self.is_wrapper_code(id)
    }

    pub(crate) fn is_in_installed_header(&self, location: Location) -> bool {
        self.file_of(location).is_some_and(is_installed_header)
    }

    /// Whether a function is Rcpp's or cpp11's.
    pub(crate) fn is_wrapper_code(&self, id: FunctionId) -> bool {
        let function = &self.functions[id];
        // Rcpp also defines helpers outside its namespace.
        let is_in_headers = |file: &str| file.contains("/Rcpp/include/") || file.contains("/cpp11/include/");
        ["4Rcpp", "5cpp11"].iter().any(|namespace| lies_in(function, namespace))
            || function.name.starts_with("_Z") && self.file_of(function.location).is_some_and(is_in_headers)
    }
}

/// Whether a file is the system's, R's or an installed package's. A package's own files have relative names.
pub(crate) fn is_installed_header(file: &str) -> bool {
    file.starts_with('/') && file.contains("/include/") && !file.contains("/inst/include/")
}

/// Whether the outermost scope of a function is `namespace`.
pub(crate) fn lies_in(function: &Function, namespace: &str) -> bool {
    // These letters mark local and nested names, and the qualifiers of a method.
    let name = function.name.strip_prefix("_Z").map(|name| name.trim_start_matches(['Z', 'N', 'K', 'V', 'R', 'O']));
    name.is_some_and(|name| name.starts_with(namespace))
}
