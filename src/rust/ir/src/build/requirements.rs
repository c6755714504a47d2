//! Tests of types, and the errors for operands that fail them.

use crate::core::types::{Shape, Type};
use crate::{Error, Result, Value};

/// A vector's element, or the type itself.
pub(super) fn scalar(ty: Type) -> Type {
    if matches!(ty.shape(), Shape::Vector { .. }) { ty.parts()[0] } else { ty }
}

pub(super) fn lanes(ty: Type) -> Option<&'static Shape> {
    Some(ty.shape()).filter(|shape| matches!(shape, Shape::Vector { .. }))
}

pub(super) fn is_integer(ty: Type) -> bool {
    ty.bits().is_some()
}

/// Fails unless `fits`, saying that the argument `name` must be `wanted`.
pub(super) fn require(fits: bool, name: &str, value: Value, wanted: &str) -> Result<()> {
    if fits {
        return Ok(());
    }
    Err(Error::argument(format!("`{name}` must be {wanted}, but has type `{}`.", value.stored_type().text())))
}

pub(super) fn require_storable(ty: Type) -> Result<()> {
    if ty.is_storable() { Ok(()) } else { Err(ty.unfit("cannot be held in memory")) }
}
