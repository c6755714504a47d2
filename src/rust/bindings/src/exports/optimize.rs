//! Running passes.

use extendr_api::Robj;
use rllvm_ir::Result;
use rllvm_ir::codegen::optimize::Remark;
use rllvm_ir::core::value::Function;

use crate::boundary::from_r::Arg;
use crate::boundary::handle::{Node, resolve};
use crate::boundary::to_r::{named_list, strings};

fn optimize(x: Arg, passes: Vec<String>, want_remarks: bool) -> Result<Robj> {
    let wanted = "a Module or a Function";
    let node = resolve(x, || wanted.into())?;
    let only: Option<Function> = match node {
        Node::Module(_) => None,
        Node::Value(value) => Some(value.cast().ok_or_else(|| x.mismatch(wanted))?),
    };
    let remarks = node.module().optimize(only, &passes.join(","), want_remarks)?;
    let text = |field: fn(&Remark) -> &str| strings(remarks.iter().map(|r| Some(field(r)).filter(|t| !t.is_empty())));
    let number = |field: fn(&Remark) -> u32| {
        Robj::from(remarks.iter().map(|r| Some(field(r) as i32).filter(|&n| n > 0)).collect::<Vec<_>>())
    };
    Ok(named_list([
        ("routine", text(|r| &r.routine)),
        ("pass", text(|r| &r.pass)),
        ("kind", text(|r| &r.kind)),
        ("name", text(|r| &r.name)),
        ("file", text(|r| &r.file)),
        ("line", number(|r| r.line)),
        ("column", number(|r| r.column)),
        ("message", text(|r| &r.message)),
    ]))
}

export! {
    mod optimize;
    optimize(obj, passes, remarks);
}
