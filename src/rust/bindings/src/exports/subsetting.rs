//! Handles seen as lists.

use std::panic::catch_unwind;

use extendr_api::metadata::{Arg, Func};
use extendr_ffi::{R_NilValue, SEXP};
use rllvm_ir::{Error, ErrorKind, Result, Value};

use crate::boundary::handle::{Node, handle_list, live};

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

/// `elements`, without extendr's bookkeeping, which would be a third of a walk's time. It gives `NULL` on any failure.
extern "C" fn quick_elements(x: SEXP) -> SEXP {
    // SAFETY: R protects the arguments of a call.
    let list = catch_unwind(|| Some(handle_list(unsafe { live(x) }.ok()?.elements())));
    // SAFETY: R sets this before it loads any library.
    list.ok().flatten().unwrap_or(unsafe { R_NilValue })
}

/// Registers `quick_elements` beside extendr's own wrappers.
pub fn quick_elements_routine() -> Func {
    let name = "quick_elements";
    Func {
        doc: "",
        rust_name: name,
        mod_name: name,
        r_name: name,
        c_name: name,
        args: vec![Arg { name: "x", arg_type: "SEXP", default: None }],
        return_type: "SEXP",
        func_ptr: quick_elements as *const u8,
        hidden: true,
        invisible: None,
    }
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
    mod subsetting;
    elements(x);
    element_count(x);
    element_names(x);
    element_at(x, i);
    element_named(x, i);
}
