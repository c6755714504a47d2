//! Lets the user stop an analysis.

use std::cell::Cell;

pub struct Stop<'a> {
    keep_going: &'a dyn Fn() -> bool,
    was_asked: Cell<bool>,
}

impl<'a> Stop<'a> {
    pub fn new(keep_going: &'a dyn Fn() -> bool) -> Self {
        Self { keep_going, was_asked: Cell::new(false) }
    }

    /// Stays true, since `keep_going` reports an interrupt only once.
    pub fn is_asked(&self) -> bool {
        self.was_asked.set(self.was_asked.get() || !(self.keep_going)());
        self.was_asked.get()
    }
}
