//! The summaries that have been made for constant arguments.

use super::Summary;
use crate::program::{FunctionId, Operand};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// `Operand::Unknown` for each argument that is not a constant.
pub type Constants = Vec<Operand>;
type Made = Vec<(Constants, Rc<Summary>)>;

pub struct Specialised {
    /// `None` for a function that is not specialised.
    pub made: Vec<Option<RefCell<Made>>>,
    /// How many such runs are in progress.
    pub depth: Cell<usize>,
}

impl Specialised {
    pub fn new(functions: usize) -> Self {
        Self { made: vec![None; functions], depth: Cell::new(0) }
    }

    pub fn allow(&mut self, id: FunctionId, is_allowed: bool) {
        self.made[id] = is_allowed.then(RefCell::default);
    }
}
