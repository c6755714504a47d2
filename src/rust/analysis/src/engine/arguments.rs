//! The values passed to a call.

use crate::domain::{Linear, ObjectId, Pointer, State, Value};
use crate::program::FunctionId;

/// A floating-point number is usually not tracked.
pub type Arguments = [Option<Value>];

pub fn pointers(arguments: &Arguments) -> impl Iterator<Item = (usize, &Pointer)> {
    arguments.iter().enumerate().filter_map(|(position, value)| match value {
        Some(Value::Pointer(pointer)) => Some((position, pointer)),
        _ => None,
    })
}

pub fn pointer_at(arguments: &Arguments, position: usize) -> Option<&Pointer> {
    if let Some(Value::Pointer(pointer)) = arguments.get(position)? { Some(pointer) } else { None }
}

pub fn object_at(arguments: &Arguments, position: usize) -> Option<ObjectId> {
    pointer_at(arguments, position).map(|pointer| pointer.object)
}

pub fn number_at(arguments: &Arguments, position: usize) -> Option<&Linear> {
    arguments.get(position)?.as_ref()?.number()
}

/// The functions that may be among the arguments.
pub fn callbacks<'a>(state: &'a State, arguments: &'a Arguments) -> impl Iterator<Item = FunctionId> + 'a {
    pointers(arguments).flat_map(|(_, pointer)| state.object(pointer.object).label.functions()).copied()
}
