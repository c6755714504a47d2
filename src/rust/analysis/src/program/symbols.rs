//! What each source file took a shared symbol to be, before linking made one of them all.

/// One file's idea of a function or variable that the module defines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub symbol: String,
    /// The file that was compiled, which may have had the declaration from a header.
    pub unit: String,
    pub role: Role,
    pub form: Form,
    /// The file and line of the definition, or of the first call or use, where debug info has them.
    pub place: Option<(String, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Defines,
    /// A Fortran `COMMON` block, or the like in C, of which the linker keeps the largest.
    Shares,
    /// It calls the function, and uses the result.
    UsesResult,
    Calls,
    /// It takes the address, as a registration table does, or uses the variable.
    Refers,
}

/// Types are LLVM's: `void`, `ptr`, `i32`, `double` and so on, or [`COMPOUND`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// `parameters` is `None` for C's `f()`, and ends in `...` if the function is variadic.
    Function { result: String, parameters: Option<Vec<String>> },
    /// `element` is its type, or that of its elements. `bytes` is 0 for an incomplete type.
    Variable { element: String, bytes: u64 },
}

/// Stands for any struct or vector.
pub const COMPOUND: &str = "struct";
