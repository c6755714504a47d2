//! From a module to an object file for this machine. The changes are made to a child process's copy.

use std::ffi::CString;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::escape::may_escape;
use super::reach::{hide, redirect};
use crate::codegen::optimize::unlock;
use crate::codegen::target::{Output, Target, TargetMachine};
use crate::core::value::{Argument, Function, GlobalValue, GlobalVariable};
use crate::llvm_sys::core::*;
use crate::llvm_sys::{LLVMAttributeFunctionIndex, LLVMLinkage};
use crate::{Error, ErrorKind, Module, Result, Value};

#[derive(Serialize, Deserialize)]
pub(super) struct Import {
    pub name: String,
    pub weak: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Object {
    pub code: ByteBuf,
    pub imports: Vec<Import>,
    /// For each entry of the table, and each of its parameters.
    pub read_only: Vec<Vec<bool>>,
    pub lets_addresses_out: bool,
}

/// Some definitions of a module, which are compiled together.
pub(super) struct Unit<'m> {
    pub module: &'m Module,
    pub symbols: Vec<GlobalValue<'m>>,
    pub number: usize,
}

impl Unit<'_> {
    /// An array of the addresses of the symbols. It reaches those that are internal or unnamed, and stops the optimiser
    /// from removing them or changing how they are called.
    pub fn table_name(&self) -> String {
        format!("rllvm.table.{}", self.number)
    }
}

pub(super) fn is_listed(symbol: GlobalValue) -> bool {
    !is_external(symbol) && !symbol.name().starts_with("llvm.")
}

fn is_external(symbol: GlobalValue) -> bool {
    // SAFETY: the value is a global.
    unsafe {
        LLVMIsDeclaration(symbol.raw()) != 0
            || LLVMGetLinkage(symbol.raw()) == LLVMLinkage::LLVMAvailableExternallyLinkage
    }
}

pub(super) fn is_read_only(parameter: Argument) -> bool {
    ["readonly", "readnone"].iter().any(|name| parameter.has_attribute(name).unwrap_or(false))
}

/// Fails if the module was compiled for another kind of machine.
pub fn check_runnable(module: &Module) -> Result<()> {
    let kind = |triple: &str| {
        (triple.split('-').next().unwrap_or_default().replace("arm64", "aarch64"), triple.contains("windows"))
    };
    let (triple, host) = (module.triple(), Target::host(0).triple);
    if triple.is_empty() || kind(&triple) == kind(&host) {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Target, format!("The module is for '{triple}', which cannot run on '{host}'.")))
}

impl Object {
    /// `loaded` gives the address of a symbol that an earlier unit defined.
    pub fn compile(
        unit: &Unit,
        machine: &TargetMachine,
        borrowers: &[&str],
        loaded: impl Fn(GlobalValue) -> Option<usize>,
    ) -> Result<Self> {
        let module = unit.module;
        // SAFETY: `generate` verifies the module, and each change below keeps it valid.
        let run_passes = |pipeline: &str| unsafe { module.run_passes_unverified(Some(machine), pipeline) };
        machine.generate(module, || {
            // Debug information tells which functions clang compiled at -O0.
            module.functions().for_each(unlock);
            module.strip_debug_info();
            remove_lists(module);
            let wanted: FxHashSet<_> = unit.symbols.iter().map(|symbol| symbol.raw()).collect();
            let others: Vec<_> = module.symbols().filter(|&s| is_listed(s) && !wanted.contains(&s.raw())).collect();
            for symbol in others {
                hide(symbol);
                loaded(symbol).inspect(|&address| redirect(symbol, address));
            }
            let table = add_table(unit);
            run_passes("globaldce")?;
            module.functions().for_each(|function| tune(function, machine.target()));
            split_multiply_adds(module);
            run_passes(&format!("default<O{}>", machine.target().level))?;
            // The code generator ruins the module, so it comes last.
            let (imports, read_only) = (imports(module), read_only_parameters(table));
            let lets_addresses_out = may_escape(module, table, borrowers);
            Ok(Self { imports, read_only, lets_addresses_out, code: machine.emit_here(module, Output::Object)? })
        })
    }
}

fn read_only_parameters(table: GlobalVariable) -> Vec<Vec<bool>> {
    let flags = |entry: Value| entry.cast().into_iter().flat_map(Function::parameters).map(is_read_only).collect();
    table.operands().flat_map(Value::operands).map(flags).collect()
}

fn imports(module: &Module) -> Vec<Import> {
    let is_import =
        |&symbol: &GlobalValue| is_external(symbol) && !symbol.name().starts_with("llvm.") && !symbol.uses().is_empty();
    let import = |symbol: GlobalValue| Import {
        // A leading \x01 marks a name that C gave with `asm`.
        name: symbol.name().trim_start_matches('\x01').into(),
        // SAFETY: the value is a global.
        weak: unsafe { LLVMGetLinkage(symbol.raw()) } == LLVMLinkage::LLVMExternalWeakLinkage,
    };
    module.symbols().filter(is_import).map(import).collect()
}

/// Lets the function use all of this processor.
fn tune(function: Function, host: &Target) {
    const FEATURES: &str = "target-features";
    let (raw, index) = (function.raw(), LLVMAttributeFunctionIndex);
    // SAFETY: the function is live, each string goes with its length, and only an attribute that exists is read.
    unsafe {
        let (key, key_length) = (FEATURES.as_ptr().cast(), FEATURES.len() as u32);
        let own = LLVMGetStringAttributeAtIndex(raw, index, key, key_length);
        if !own.is_null() {
            let mut length = 0;
            let start = LLVMGetStringAttributeValue(own, &mut length);
            let own = crate::ffi::borrow_text(|size| {
                *size = length as usize;
                start
            });
            let both = format!("{},{own}", host.features);
            let context = function.module().raw_context();
            let both = LLVMCreateStringAttribute(context, key, key_length, both.as_ptr().cast(), both.len() as u32);
            LLVMAddAttributeAtIndex(raw, index, both);
        }
    }
}

/// clang lets `a * b + c` be fused. On a processor that can, that would round differently from R's own builds for
/// x86-64, and lengthen the chain of dependent steps in a sum.
fn split_multiply_adds(module: &Module) {
    let intrinsics = module.functions().filter(|function| function.name().starts_with("llvm.fmuladd."));
    let calls: Vec<_> = intrinsics.flat_map(|intrinsic| intrinsic.any().uses()).map(|used| used.user).collect();
    // SAFETY: the verifier has checked that each call has three operands of its own floating-point type.
    unsafe {
        let builder = LLVMCreateBuilderInContext(module.raw_context());
        for call in calls.into_iter().filter(|call| call.is(LLVMIsACallInst)).map(Value::raw) {
            if LLVMGetFastMathFlags(call) == 0 && !LLVMGetInstructionParent(call).is_null() {
                let [a, b, c] = [0, 1, 2].map(|index| LLVMGetOperand(call, index));
                LLVMPositionBuilderBefore(builder, call);
                let product = LLVMBuildFMul(builder, a, b, c"".as_ptr());
                LLVMReplaceAllUsesWith(call, LLVMBuildFAdd(builder, product, c, c"".as_ptr()));
                LLVMInstructionEraseFromParent(call);
            }
        }
        LLVMDisposeBuilder(builder);
    }
}

/// The module's static constructors, in the order in which to run them.
pub fn constructors(module: &Module) -> Vec<GlobalValue<'_>> {
    let entries = module.symbol("llvm.global_ctors").into_iter().flat_map(Value::operands).flat_map(Value::operands);
    let mut entries: Vec<_> = entries
        .map(|entry| entry.operands().collect::<Vec<_>>())
        .filter(|entry| entry.len() > 1 && entry[0].is(LLVMIsAConstantInt) && entry[1].is(LLVMIsAFunction))
        .collect();
    // SAFETY: each priority is an integer.
    entries.sort_by_key(|entry| unsafe { LLVMConstIntGetZExtValue(entry[0].raw()) });
    entries.iter().filter_map(|entry| entry[1].cast()).collect()
}

/// Removes the lists by which a module keeps symbols alive or has them called. The table does that instead.
fn remove_lists(module: &Module) {
    let names = ["llvm.global_ctors", "llvm.global_dtors", "llvm.used", "llvm.compiler.used"];
    for list in names.into_iter().filter_map(|name| module.symbol(name)) {
        if list.is(LLVMIsAGlobalVariable) && list.uses().is_empty() {
            // SAFETY: the value is a variable that nothing uses.
            unsafe { LLVMDeleteGlobal(list.raw()) };
        }
    }
}

fn add_table<'m>(unit: &Unit<'m>) -> GlobalVariable<'m> {
    let name = CString::new(unit.table_name()).expect("the name has no NUL");
    // SAFETY: every entry is a global of this module, cast to the array's element type.
    unsafe {
        let pointer = LLVMPointerTypeInContext(unit.module.raw_context(), 0);
        let mut entries: Vec<_> = unit.symbols.iter().map(|entry| LLVMConstPointerCast(entry.raw(), pointer)).collect();
        let array = LLVMConstArray2(pointer, entries.as_mut_ptr(), entries.len() as u64);
        let table = LLVMAddGlobal(unit.module.raw(), LLVMTypeOf(array), name.as_ptr());
        LLVMSetInitializer(table, array);
        Value::from_raw(unit.module, table)
    }
}
