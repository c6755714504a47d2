//! Calling compiled code from R: R's values as C's, and back.

pub(crate) mod callback;
pub(crate) mod code;
pub(crate) mod engine;
pub(crate) mod jumps;
pub(crate) mod native;
pub(crate) mod numbers;
pub(crate) mod proxy;
pub(crate) mod routine;
pub(crate) mod values;
