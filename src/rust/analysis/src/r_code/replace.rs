//! What an assignment such as `x[i] <- value` leaves in `x`.

use super::value::{NULL, Value, common_types, mode_types};
use crate::package::Freshness;
use crate::types::TypeSet;

/// `accessor` is base R's, and `index` is its second argument. R first copies an `x` that is shared.
pub fn replaced<'a>(accessor: &str, x: &Value<'a>, index: Option<&Value>, value: &Value) -> Value<'a> {
    let is_vector = x.types.within(TypeSet::VECTOR);
    // R does not promise that copy when no element changes.
    let relabelled = Value { freshness: x.freshness.max(Freshness::Probable), number: None, text: None, ..x.clone() };
    match accessor {
        // It is not generic.
        "storage.mode" => match value.text.and_then(mode_types) {
            Some(types) => Value {
                types,
                length: x.length.filter(|_| is_vector),
                freshness: if x.types.overlaps(types) { relabelled.freshness } else { Freshness::Fresh },
                ..relabelled
            },
            None => Value::unknown(),
        },
        "attr" if is_vector => {
            let keeps_class = index.and_then(|name| name.text).is_some_and(|name| name != "class");
            Value { is_plain: x.is_plain && keeps_class, ..relabelled }
        }
        _ if !x.is_plain_among(TypeSet::VECTOR) => Value::probably_new(),
        "dim" | "names" | "dimnames" | "rownames" | "colnames" => relabelled,
        "[" | "[[" if x.types.within(TypeSet::ATOMIC) && value.types.within(TypeSet::ATOMIC | NULL) => {
            Value::new(x.types | common_types(x.types, value.types), None)
        }
        "[" | "[[" | "$" if x.types.within(TypeSet::LISTS) => {
            Value::new(x.types | (value.types & TypeSet::LISTS), None)
        }
        "[" | "[[" => Value::new(TypeSet::VECTOR, None),
        _ => Value::probably_new(),
    }
}
