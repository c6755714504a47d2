//! Handles seen as lists.

use rllvm_ir::{Error, ErrorKind, Result, Value};

use crate::handle::Node;

/// The item at `index`, where the first is at `origin`. `noun` is what the items are, in the plural.
pub fn pick<T>(items: impl Iterator<Item = T>, index: i32, origin: i32, noun: &str) -> Result<T> {
    let mut count = 0;
    let found = items.inspect(|_| count += 1).zip(origin..).find(|&(_, at)| at == index);
    found.map(|(item, _)| item).ok_or_else(|| {
        let range = match count {
            0 => format!("there are no {noun}"),
            _ => format!("the {noun} are numbered {origin} to {}", origin + count - 1),
        };
        Error::new(ErrorKind::Index, format!("Index {index} is out of range: {range}."))
    })
}

fn elements(x: Node) -> Result<Vec<Value>> {
    Ok(x.elements().collect())
}

fn element_count(x: Node) -> Result<usize> {
    Ok(x.elements().count())
}

fn element_names(x: Node) -> Result<Vec<String>> {
    Ok(x.elements().map(|element| element.name().into()).collect())
}

fn element_at(x: Node, index: i32) -> Result<Value> {
    pick(x.elements(), index, 1, "elements")
}

fn element_named(x: Node, name: String) -> Result<Option<Value>> {
    Ok(x.element_named(&name))
}

export! {
    mod list;
    elements(x);
    element_count(x);
    element_names(x);
    element_at(x, i);
    element_named(x, i);
}
