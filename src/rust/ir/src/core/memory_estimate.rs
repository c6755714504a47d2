//! How much memory a module takes, roughly, for a collector that cannot see it.

use crate::Module;
use crate::core::constants::initializer;
use crate::core::value::Constant;
use crate::llvm_sys::core::*;

const CONTEXT_BYTES: usize = 20_000;
/// With its share of the debug information.
const VALUE_BYTES: usize = 400;

impl Module {
    pub fn estimated_bytes(&self) -> usize {
        let instructions: usize = self.functions().map(|function| function.instructions().count()).sum();
        let data: usize = self.globals().filter_map(initializer).map(data_bytes).sum();
        CONTEXT_BYTES + VALUE_BYTES * (instructions + self.symbols().count()) + data
    }
}

/// Of an initialiser and its elements. Going deeper could count what they share without end.
fn data_bytes(constant: Constant) -> usize {
    let packed = |value: crate::Value| {
        if !value.is(LLVMIsAConstantDataArray) {
            return size_of::<[usize; 4]>();
        }
        let ty = value.stored_type();
        let element_bytes = ty.parts()[0].bits().map_or(8, |bits| bits as usize / 8);
        // SAFETY: the value is an array.
        element_bytes * unsafe { LLVMGetArrayLength2(LLVMTypeOf(value.raw())) } as usize
    };
    constant.operands().chain([constant.any()]).map(packed).sum()
}
