//! The types that the source gave to a function's result and parameters, as a name and a count of pointers.

use std::borrow::Cow;

use rllvm_analysis::program::Declared;

use super::fortran;
use crate::core::debug_info::{DebugNode, MAX_CHAIN, SourceSignature, dwarf};
use crate::core::value::Function;

pub(super) enum DeclaredTypes<'m> {
    Fortran(Function<'m>),
    C(Option<SourceSignature<'m>>),
}

impl<'m> DeclaredTypes<'m> {
    pub fn of(function: Function<'m>) -> Self {
        if fortran::is_fortran(function) { Self::Fortran(function) } else { Self::C(SourceSignature::of(function)) }
    }

    /// Of the result (0) or a parameter.
    pub fn get(&self, position: u32) -> Option<Declared> {
        match self {
            Self::Fortran(function) => fortran::declared_type(*function, position),
            Self::C(signature) => signature.as_ref()?.get(position as usize).map(spell),
        }
    }
}

/// Typedefs are resolved, apart from those that name an anonymous struct.
fn spell(ty: Option<DebugNode>) -> Declared {
    let is_link =
        |node: &DebugNode| node.fields.tag == dwarf::ENUMERATION || node.metadata.metadata_class() == "DIDerivedType";
    let chain = std::iter::successors(ty, |node| is_link(node).then(|| node.base_type())?);
    let (mut base, mut pointers, mut is_const) = (None, 0, false);
    for node in chain.take(MAX_CHAIN) {
        if matches!(node.fields.tag, dwarf::POINTER | dwarf::REFERENCE) {
            (base, pointers, is_const) = (None, pointers + 1, false);
        } else {
            is_const |= node.fields.tag == dwarf::CONST;
            base = node.name().filter(|name| !name.is_empty()).or(base);
        }
    }
    Declared { base: base.map_or_else(|| "void".into(), Cow::into_owned), pointers, is_const }
}
