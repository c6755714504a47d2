//! The behaviours that a row of the API table can name but not describe.

mod bytes;
mod choose;
mod class_names;
mod classes;
mod evaluation;
mod inheritance;
mod vectors;
mod wrappers;

pub(super) use inheritance::tested_class;
