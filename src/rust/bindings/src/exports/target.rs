//! Targets and machine code.

#![allow(non_snake_case, reason = "errors name arguments as R does")]

use std::path::PathBuf;

use extendr_api::Robj;
use rllvm_ir::codegen::target::{self, Output, Target, TargetMachine};
use rllvm_ir::{Error, Module, Result};

use crate::boundary::from_r::Arg;
use crate::boundary::to_r::{ToR, named_list, strings, with_names};

fn texts<const N: usize>(fields: [(&str, &str); N]) -> Robj {
    named_list(fields.map(|(name, text)| (name, strings([Some(text)]))))
}

fn host_target() -> Result<Robj> {
    let host = Target::host(2);
    Ok(texts([("triple", &host.triple), ("cpu", &host.cpu), ("features", &host.features)]))
}

fn backends() -> Result<Robj> {
    let (names, descriptions): (Vec<_>, Vec<_>) = target::backends().into_iter().unzip();
    Ok(with_names(descriptions.to_r()?, names))
}

fn target_machine(triple: String, cpu: String, features: Vec<String>) -> Result<Robj> {
    let machine = TargetMachine::new(Target { triple, cpu, features: features.join(","), level: 2 })?;
    let Target { triple, cpu, features, .. } = machine.target();
    let (backend, layout) = (machine.backend(), machine.layout());
    Ok(texts([("backend", &backend), ("triple", triple), ("cpu", cpu), ("features", features), ("layout", &layout)]))
}

fn module_triple(module: &Module) -> Result<String> {
    Ok(module.triple())
}

fn set_module_triple(module: &Module, triple: String) -> Result<()> {
    module.set_triple(&triple)
}

/// The machine that R's `machine_parts()` describes.
pub fn machine_for(module: &Module, parts: Arg, level: i32) -> Result<TargetMachine> {
    let mut target = Target::for_module(module, parts.field("triple")?, parts.field("cpu")?, level);
    target.features = parts.field::<Option<String>>("features")?.unwrap_or(target.features);
    TargetMachine::new(target)
}

fn machine_code(module: &Module, object: bool, machine: Arg, level: i32) -> Result<Robj> {
    let bytes =
        machine_for(module, machine, level)?.emit(module, if object { Output::Object } else { Output::Assembly })?;
    if object { bytes.to_r() } else { String::from_utf8_lossy(&bytes).as_ref().to_r() }
}

fn write_file(bytes: &[u8], path: PathBuf) -> Result<()> {
    std::fs::write(&path, bytes).map_err(|cause| Error::file("write", &path, &cause))
}

export! {
    mod target;
    host_target();
    backends();
    target_machine(triple, cpu, features);
    module_triple(m);
    set_module_triple(m, str);
    machine_code(module, object, machine, level);
    write_file(bytes, to);
}
