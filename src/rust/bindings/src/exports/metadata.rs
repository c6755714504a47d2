//! Metadata. A handle is that of the value which wraps it, under the metadata's own class.

use extendr_api::prelude::{List, Rinternals, Robj};
use rllvm_ir::core::metadata::{Metadata, Operand};
use rllvm_ir::{Module, Result, Value};

use crate::boundary::from_r::Arg;
use crate::boundary::handle::{Node, handle_of_class, reference};
use crate::boundary::to_r::{ToR, with_names};

/// A handle for metadata, or for a constant that is an operand of a node.
pub fn metadata_handle<K>(value: Value<K>) -> Result<Robj> {
    let handle = value.to_r()?;
    let metadata: Option<Metadata> = value.cast();
    let Some(metadata) = metadata else {
        return Ok(handle);
    };
    // SAFETY: the handle protects its pointer.
    let pointer = unsafe { Robj::from_sexp(reference(&handle)) };
    Ok(handle_of_class(metadata.metadata_class(), &pointer))
}

pub fn metadata_list<'m, K>(values: impl IntoIterator<Item = Option<Value<'m, K>>>) -> Result<Robj> {
    let handles = values.into_iter().map(|value| value.map(metadata_handle).transpose()?.to_r());
    List::from_values(handles.collect::<Result<Vec<_>>>()?).to_r()
}

fn metadata_text(x: Metadata) -> Result<String> {
    Ok(x.metadata_text())
}

fn metadata_string(x: Metadata) -> Result<Option<String>> {
    Ok(x.string().map(String::from))
}

fn metadata_operands(x: Metadata) -> Result<Robj> {
    metadata_list(x.node_operands())
}

fn metadata_attachments(obj: Value) -> Result<Robj> {
    let (kinds, nodes): (Vec<_>, Vec<_>) = obj.attachments()?.into_iter().unzip();
    Ok(with_names(metadata_list(nodes.into_iter().map(Some))?, kinds))
}

fn metadata_names(obj: &Module) -> Result<Vec<String>> {
    Ok(obj.metadata_names().into_iter().map(String::from).collect())
}

fn named_metadata(x: &Module, id: String) -> Result<Robj> {
    metadata_list(x.named_metadata(&id).into_iter().map(Some))
}

fn create_named_metadata(obj: &Module, id: String) -> Result<()> {
    obj.create_named_metadata(&id)
}

fn operand(value: Arg) -> Result<Operand> {
    if value.object.is_null() {
        Ok(Operand::Null)
    } else if value.object.is_string() {
        value.get().map(Operand::Text)
    } else {
        value.get().map(Operand::Metadata).or_else(|_| value.get().map(Operand::Constant))
    }
}

fn metadata_node(x: Node, values: Arg) -> Result<Robj> {
    let list = List::try_from(values.object).map_err(|_| values.mismatch("a list"))?;
    let elements: Vec<Robj> = list.values().collect();
    let operands = elements.iter().map(|element| operand(Arg::new(values.name, element)));
    metadata_handle(Metadata::node(x.module(), &operands.collect::<Result<Vec<_>>>()?)?)
}

fn set_metadata(x: Node, id: String, values: Metadata) -> Result<()> {
    match x {
        Node::Module(module) => module.add_named_metadata(&id, values),
        Node::Value(value) => value.attach(&id, values),
    }
}

export! {
    mod metadata;
    metadata_text(x);
    metadata_string(x);
    metadata_operands(x);
    metadata_attachments(obj);
    metadata_names(obj);
    named_metadata(x, id);
    create_named_metadata(obj, id);
    metadata_node(x, values);
    set_metadata(x, id, values);
}
