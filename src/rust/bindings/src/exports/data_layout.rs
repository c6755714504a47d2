//! Data layouts, and the sizes that they give to types.

use extendr_api::Robj;
use rllvm_ir::codegen::data_layout::measure;
use rllvm_ir::core::types::Type;
use rllvm_ir::{Module, Result};

use crate::boundary::to_r::{ToR, named_list};

fn module_layout(module: &Module) -> Result<String> {
    Ok(module.layout())
}

fn set_module_layout(module: &Module, layout: String) -> Result<()> {
    module.set_layout(&layout)
}

fn measure_type(layout: String, ty: Type) -> Result<Robj> {
    let measures = measure(&layout, ty)?;
    Ok(named_list([
        ("size", (measures.size as usize).to_r()?),
        ("alignment", (measures.alignment as usize).to_r()?),
        ("offsets", measures.offsets.iter().map(|&offset| offset as f64).collect::<Vec<_>>().into()),
    ]))
}

export! {
    mod data_layout;
    module_layout(x);
    set_module_layout(x, value);
    measure_type(dataLayout, ty);
}
