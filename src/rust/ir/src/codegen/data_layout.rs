//! Data layouts: the sizes and alignments that a target gives to types.

use std::cell::RefCell;
use std::ffi::CStr;

use inkwell::targets::TargetData;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::target::without_nul;
use crate::child::{Budget, in_child};
use crate::core::module::Context;
use crate::core::types::{Shape, Type, has_fixed_size};
use crate::llvm_sys::core::LLVMGetDataLayoutStr;
use crate::llvm_sys::target::{LLVMABIAlignmentOfType, LLVMABISizeOfType, LLVMOffsetOfElement};
use crate::{Error, Module, Result};

thread_local! {
    /// The layouts that a child process has used and survived.
    static WELL_FORMED: RefCell<FxHashSet<String>> = RefCell::default();
}

/// In bytes.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Measures {
    pub size: u64,
    pub alignment: u64,
    /// Of a struct's fields.
    pub offsets: Vec<u64>,
}

/// LLVM exits on a malformed layout and on a type of no fixed size, so a child process meets any that may be.
pub fn measure(layout: &str, ty: Type) -> Result<Measures> {
    if !ty.is_storable() {
        return Err(ty.unfit("has no size"));
    }
    let (layout, context) = (without_nul(layout)?, Context::new());
    // SAFETY: the context outlives every use of the type.
    let raw = unsafe { ty.realise(context.raw()) };
    let fields = if matches!(ty.shape(), Shape::Struct { .. }) { ty.parts().len() as u32 } else { 0 };
    let work = || {
        let owner = TargetData::create(layout);
        let data = owner.as_mut_ptr();
        // SAFETY: the layout and the type are live, and the type has that many fields. inkwell's own measures take its
        // enums of types, which panic on some.
        unsafe {
            let offsets = (0..fields).map(|field| LLVMOffsetOfElement(data, raw, field)).collect();
            Ok(Measures {
                size: LLVMABISizeOfType(data, raw),
                alignment: LLVMABIAlignmentOfType(data, raw).into(),
                offsets,
            })
        }
    };
    // SAFETY: the type is live.
    if WELL_FORMED.with_borrow(|known| known.contains(layout)) && unsafe { has_fixed_size(raw) } {
        return work();
    }
    let measures = in_child(Budget { seconds: 10, bytes: 1 << 30 }, work)?
        .map_err(|why| Error::argument(format!("Cannot use the data layout '{layout}': {}", why.trim_end())))?;
    WELL_FORMED.with_borrow_mut(|known| known.insert(layout.into()));
    Ok(measures)
}

impl Module {
    /// Empty if the module has none.
    pub fn layout(&self) -> String {
        // SAFETY: the module owns the NUL-terminated string. inkwell's pointer to it dangles once a parser changes it.
        unsafe { CStr::from_ptr(LLVMGetDataLayoutStr(self.raw())) }.to_string_lossy().into_owned()
    }

    pub fn set_layout(&self, layout: &str) -> Result<()> {
        measure(layout, Type::int(8))?;
        self.set_trusted_layout(layout)
    }

    /// For a layout that is known to be well formed.
    pub(crate) fn set_trusted_layout(&self, layout: &str) -> Result<()> {
        self.inkwell().set_data_layout(&TargetData::create(without_nul(layout)?).get_data_layout());
        self.mark_edited();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_process_measures_as_a_child_does() {
        let pair = Type::structure(None, vec![Type::int(8), Type::int(64)], vec![], false).unwrap();
        for _ in 0..2 {
            assert_eq!(measure("i64:32", pair).unwrap(), Measures { size: 12, alignment: 4, offsets: vec![0, 4] });
            assert!(measure("nonsense", pair).is_err());
        }
    }

    #[test]
    fn a_known_layout_does_not_let_a_scalable_type_in() {
        let module = Module::parse("declare void @f([2 x <vscale x 2 x i64>])", "m").unwrap();
        let scalable = module.functions().next().unwrap().function_type().unwrap().parts()[1];
        measure("", Type::int(8)).unwrap();
        assert!(measure("", scalable).is_err());
    }
}
