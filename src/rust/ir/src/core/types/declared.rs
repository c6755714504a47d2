//! Keeps what a type says beyond LLVM's own in the IR, so that it survives cloning and bitcode.
//!
//! The note is `!rllvm.type`, a tuple with a string for each type involved, parts first. A string is a kind, a
//! number and the positions of the parts, and then a struct's name and field names, each after a NUL.

use rustc_hash::FxHashMap;

use super::llvm::BASICS;
use super::{Meaning, Sexp, Shape, Type};
use crate::core::metadata::{Metadata, Operand};
use crate::llvm_sys::core::{LLVMIsAGlobalObject, LLVMIsAInstruction};
use crate::{Result, Value};

const KIND: &str = "rllvm.type";
const SEXPS: [Sexp; 7] = [Sexp::Any, Sexp::Logical, Sexp::Integer, Sexp::Real, Sexp::Strings, Sexp::List, Sexp::Char];

fn write_row(ty: Type, positions: &FxHashMap<Type, usize>) -> Option<String> {
    let (kind, number) = match *ty.shape() {
        Shape::Basic(basic) => ("basic", basic as u64),
        Shape::Integer(bits) => ("integer", bits.into()),
        Shape::Pointer { meaning: Meaning::Sexp(kind), .. } => ("sexp", kind as u64),
        Shape::Pointer { meaning: Meaning::String, .. } => ("string", 0),
        Shape::Pointer { address_space, .. } => ("pointer", address_space.into()),
        Shape::Array(length) => ("array", length),
        Shape::Vector { length, scalable: false } => ("vector", length.into()),
        Shape::Struct { opaque: true, .. } => ("opaque", 0),
        Shape::Struct { packed, .. } => ("struct", packed.into()),
        Shape::Function { variadic } => ("function", variadic.into()),
        Shape::Vector { .. } | Shape::Target { .. } => return None,
    };
    let mut words = vec![kind.to_string(), number.to_string()];
    words.extend(written_parts(ty).iter().map(|part| positions[part].to_string()));
    let mut fields = vec![words.join(" ")];
    if let Shape::Struct { field_names, .. } = ty.shape() {
        fields.push(ty.name().unwrap_or_default().into());
        fields.extend(field_names.iter().cloned());
    }
    Some(fields.join("\0"))
}

fn written_parts(ty: Type) -> &'static [Type] {
    let implied = matches!(ty.shape(), Shape::Pointer { meaning: Meaning::Sexp(_) | Meaning::String, .. });
    if implied { &[] } else { ty.parts() }
}

fn write(ty: Type) -> Option<Vec<String>> {
    let (mut rows, mut positions, mut pending) = (Vec::new(), FxHashMap::default(), vec![(ty, false)]);
    while let Some((ty, parts_done)) = pending.pop() {
        if positions.contains_key(&ty) {
            continue;
        }
        if parts_done {
            rows.push(write_row(ty, &positions)?);
            positions.insert(ty, rows.len() - 1);
        } else {
            pending.push((ty, true));
            pending.extend(written_parts(ty).iter().map(|&part| (part, false)));
        }
    }
    Some(rows)
}

/// A note may come from a file, so each row goes through the checked constructors.
fn read_row(row: &str, earlier: &[Type]) -> Option<Type> {
    let mut fields = row.split('\0');
    let mut words = fields.next()?.split(' ');
    let (kind, number) = (words.next()?, words.next()?.parse::<u64>().ok()?);
    let parts: Vec<Type> = words.map(|at| earlier.get(at.parse::<usize>().ok()?).copied()).collect::<Option<_>>()?;
    let first = parts.first().copied();
    match kind {
        "basic" => Some(Type::basic(BASICS.get(number as usize)?.0)),
        "integer" => Type::integer(number).ok(),
        "sexp" => Some(Type::sexp(*SEXPS.get(number as usize)?)),
        "string" => Some(Type::string()),
        "pointer" => Type::pointer(first, number).ok(),
        "array" => Type::array(first?, number).ok(),
        "vector" => Type::vector(first?, number).ok(),
        "opaque" => {
            let name = Some(fields.next()?.into());
            Some(Type::intern(Shape::Struct { name, packed: false, opaque: true, field_names: vec![] }, vec![]))
        }
        "struct" => Type::structure(fields.next(), parts, fields.map(String::from).collect(), number != 0).ok(),
        "function" => Type::function(first?, &parts[1..], number != 0).ok(),
        _ => None,
    }
}

impl<K> Value<'_, K> {
    /// Makes `ty` the [`Value::declared_type`] of an instruction, a function or a global variable.
    pub fn declare_type(self, ty: Type) -> Result<()> {
        let Some(rows) = (self.can_store_declaration() && self.declared_type() != ty).then(|| write(ty)).flatten()
        else {
            return Ok(());
        };
        let rows: Vec<_> = rows.into_iter().map(Operand::Text).collect();
        self.any().attach(KIND, Metadata::node(self.module(), &rows)?)
    }

    fn can_store_declaration(self) -> bool {
        self.is(LLVMIsAInstruction) || self.is(LLVMIsAGlobalObject)
    }

    pub(super) fn stored_declaration(self) -> Option<Type> {
        let attachments = self.can_store_declaration().then(|| self.any().attachments().ok())??;
        let (_, note) = attachments.into_iter().find(|(kind, _)| kind == KIND)?;
        let mut types = Vec::new();
        for row in note.node_operands() {
            types.push(read_row(&row?.cast::<crate::core::metadata::MetadataClass>()?.string()?, &types)?);
        }
        types.pop()
    }
}
