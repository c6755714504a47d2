//! Lets long work notice that the user wants it stopped.

use std::sync::OnceLock;

use crate::{Error, ErrorKind, Result};

static TEST: OnceLock<fn() -> bool> = OnceLock::new();

/// Names the host's test for an interrupt. It must be cheap, and stay true until the host has dealt with one.
pub fn watch(test: fn() -> bool) {
    TEST.get_or_init(|| test);
}

pub fn is_pending() -> bool {
    TEST.get().is_some_and(|test| test())
}

/// What interrupted work gives. It must have changed nothing, because the host may start it again.
pub fn error() -> Error {
    Error::new(ErrorKind::Interrupt, "The work was interrupted.")
}

pub fn check() -> Result<()> {
    if is_pending() { Err(error()) } else { Ok(()) }
}
