//! R's C API as data, and the abstract interpreter that reads programs with it.

#![forbid(unsafe_code)]
