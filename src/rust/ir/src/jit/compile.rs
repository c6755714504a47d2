//! From a module to an object file for this machine. The changes are made to a child process's copy.

use std::ffi::CString;
use std::ptr;

use crate::ffi::{take_buffer, take_message};
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::llvm_sys::target_machine::{LLVMCodeGenFileType, LLVMTargetMachineEmitToMemoryBuffer};
use crate::llvm_sys::transforms::pass_builder::*;
use crate::llvm_sys::{LLVMAttributeFunctionIndex, LLVMLinkage};
use crate::target::{Target, TargetMachine};
use crate::value::{Argument, Function, GlobalValue, GlobalVariable};
use crate::{Error, ErrorKind, Module, Result, Value};

pub(super) struct Import {
    pub name: String,
    pub weak: bool,
}

pub(super) struct Object {
    pub code: Vec<u8>,
    pub imports: Vec<Import>,
    /// For each entry of the table, and each of its parameters.
    pub read_only: Vec<Vec<bool>>,
    pub constructors: usize,
}

/// An array of the addresses of the listed symbols, then of the constructors. It reaches symbols that are internal or
/// unnamed, and stops the optimiser from removing them or changing how they are called.
pub(super) fn table_name(unit: usize) -> String {
    format!("rllvm.table.{unit}")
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
    pub fn compile(module: &Module, unit: usize, machine: &TargetMachine) -> Result<Self> {
        check_runnable(module)?;
        // SAFETY: the value is a variable.
        if let Some(variable) = module.globals().find(|v| unsafe { LLVMIsThreadLocal(v.raw()) } != 0) {
            let message = format!("`{}` is thread-local, which an engine does not support.", variable.name());
            return Err(Error::new(ErrorKind::Codegen, message));
        }
        let reply = machine.generate(module, || {
            module.strip_debug_info();
            module.functions().for_each(|function| tune(function, machine.target()));
            split_multiply_adds(module);
            let constructors = take_constructors(module);
            let table = add_table(module, unit, &constructors);
            optimise(module, machine);
            let facts = describe(module, table, constructors.len());
            Ok([&facts.len().to_ne_bytes()[..], facts.as_bytes(), &emit(module, machine)?].concat())
        })?;
        Ok(Self::decode(&reply).expect("the child's reply is complete"))
    }

    fn decode(reply: &[u8]) -> Option<Self> {
        let (length, rest) = reply.split_first_chunk()?;
        let (facts, code) = rest.split_at(usize::from_ne_bytes(*length));
        let mut object = Self { code: code.to_vec(), imports: vec![], read_only: vec![], constructors: 0 };
        for fact in String::from_utf8_lossy(facts).split_terminator('\0') {
            match fact.split_at_checked(1)? {
                ("c", count) => object.constructors = count.parse().ok()?,
                ("p", flags) => object.read_only.push(flags.chars().map(|flag| flag == 'r').collect()),
                (kind, name) => object.imports.push(Import { name: name.into(), weak: kind == "w" }),
            }
        }
        Some(object)
    }
}

/// What the parent must know of the optimised module: records that start with a letter and end in a NUL.
fn describe(module: &Module, table: GlobalVariable, constructors: usize) -> String {
    let mut facts = format!("c{constructors}\0");
    for entry in table.operands().flat_map(Value::operands) {
        let parameters = entry.cast().into_iter().flat_map(|function: Function| function.parameters());
        facts.push('p');
        facts.extend(parameters.map(|parameter| if is_read_only(parameter) { 'r' } else { 'w' }));
        facts.push('\0');
    }
    for symbol in module.symbols().filter(|&s| is_external(s) && !s.name().starts_with("llvm.")) {
        // SAFETY: the value is a global.
        let weak = unsafe { LLVMGetLinkage(symbol.raw()) } == LLVMLinkage::LLVMExternalWeakLinkage;
        if !symbol.uses().is_empty() {
            // A leading \x01 marks a name that C gave with `asm`.
            facts += &format!("{}{}\0", if weak { 'w' } else { 'u' }, symbol.name().trim_start_matches('\x01'));
        }
    }
    facts
}

/// Lets the function use all of this processor, and drops what clang adds at -O0 to keep optimisers away.
fn tune(function: Function, host: &Target) {
    const FEATURES: &str = "target-features";
    let (raw, index) = (function.raw(), LLVMAttributeFunctionIndex);
    // SAFETY: the function is live, each string goes with its length, and only an attribute that exists is read.
    unsafe {
        for name in ["optnone", "noinline"] {
            LLVMRemoveEnumAttributeAtIndex(
                raw,
                index,
                LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()),
            );
        }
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

/// Removes the list of static constructors, and gives them in the order in which to run them.
fn take_constructors(module: &Module) -> Vec<LLVMValueRef> {
    let Some(list) = module.symbol("llvm.global_ctors") else { return vec![] };
    let entries = list.operands().flat_map(Value::operands).map(|entry| entry.operands().collect::<Vec<_>>());
    let mut entries: Vec<_> = entries
        .filter(|entry| entry.len() > 1 && entry[0].is(LLVMIsAConstantInt) && entry[1].is(LLVMIsAFunction))
        .collect();
    // SAFETY: each priority is an integer, and the verifier lets nothing use the list.
    unsafe {
        entries.sort_by_key(|entry| LLVMConstIntGetZExtValue(entry[0].raw()));
        LLVMDeleteGlobal(list.raw());
    }
    entries.iter().map(|entry| entry[1].raw()).collect()
}

fn add_table<'m>(module: &'m Module, unit: usize, constructors: &[LLVMValueRef]) -> GlobalVariable<'m> {
    let name = CString::new(table_name(unit)).expect("the name has no NUL");
    let listed = module.symbols().filter(|&symbol| is_listed(symbol)).map(Value::raw);
    // SAFETY: every entry is a global of this module, cast to the array's element type.
    unsafe {
        let pointer = LLVMPointerTypeInContext(module.raw_context(), 0);
        let entries = listed.chain(constructors.iter().copied());
        let mut entries: Vec<_> = entries.map(|entry| LLVMConstPointerCast(entry, pointer)).collect();
        // An empty array would have no address.
        entries.push(LLVMConstNull(pointer));
        let array = LLVMConstArray2(pointer, entries.as_mut_ptr(), entries.len() as u64);
        let table = LLVMAddGlobal(module.raw(), LLVMTypeOf(array), name.as_ptr());
        LLVMSetInitializer(table, array);
        Value::from_raw(module, table)
    }
}

fn optimise(module: &Module, machine: &TargetMachine) {
    let pipeline = [c"default<O0>", c"default<O1>", c"default<O2>", c"default<O3>"][machine.target().level as usize];
    // SAFETY: the module is valid and the options are freed once. LLVM knows these pipelines, so there is no error.
    unsafe {
        let options = LLVMCreatePassBuilderOptions();
        LLVMPassBuilderOptionsSetSLPVectorization(options, 1);
        LLVMRunPasses(module.raw(), pipeline.as_ptr(), machine.raw(), options);
        LLVMDisposePassBuilderOptions(options);
    }
}

/// Generates code in this process, from a valid module that has the machine's data layout.
pub(super) fn emit(module: &Module, machine: &TargetMachine) -> Result<Vec<u8>> {
    let (mut message, mut buffer, kind) = (ptr::null_mut(), ptr::null_mut(), LLVMCodeGenFileType::LLVMObjectFile);
    // SAFETY: the message or the buffer is ours to free.
    unsafe {
        match LLVMTargetMachineEmitToMemoryBuffer(machine.raw(), module.raw(), kind, &mut message, &mut buffer) {
            0 => Ok(take_buffer(buffer)),
            _ => Err(Error::new(ErrorKind::Codegen, take_message(message))),
        }
    }
}
