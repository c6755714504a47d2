//! Running compiled code.

use std::path::PathBuf;

use extendr_api::prelude::{GetSexp, Rinternals, Robj};
use rllvm_ir::core::types::Type;
use rllvm_ir::core::value::{Function, GlobalValue, GlobalVariable};
use rllvm_ir::jit::signature::{Contents, Kind};
use rllvm_ir::jit::symbols;
use rllvm_ir::{Error, Module, Result};

use crate::boundary::from_r::Arg;
use crate::boundary::handle::handle_of_class;
use crate::boundary::to_r::ToR;
use crate::call::engine::Engine;
use crate::call::native::{self, native_pointer};
use crate::call::numbers::{self, Elements};
use crate::call::proxy::add_call_proxy;
use crate::call::{callback, routine, values};

fn address_in(pointer: Arg) -> Result<usize> {
    // SAFETY: the argument is protected.
    unsafe { native::address(pointer.sexp()) }.ok_or_else(|| pointer.mismatch("a live external pointer"))
}

fn engine_new(level: Arg, lljit: bool) -> Result<Robj> {
    let number = level.get().ok().filter(|level| (0..=3).contains(level));
    let pointer = Engine::create(number.ok_or_else(|| level.wrong_number("0, 1, 2 or 3"))?);
    Ok(handle_of_class(if lljit { "LLJIT" } else { "ExecutionEngine" }, &pointer))
}

fn engine_add(engine: Engine, module: &Module) -> Result<()> {
    engine.add(module)
}

fn engine_compile(engine: Engine) -> Result<()> {
    engine.code().map(drop)
}

fn engine_modules(engine: Engine) -> Result<Robj> {
    let handles = engine.modules.iter().map(|&module| module.to_r()).collect::<Result<Vec<_>>>()?;
    Ok(crate::boundary::to_r::list_of(handles, |handle| handle))
}

fn jit_entry(function: Function, engine: Option<Engine>) -> Result<Robj> {
    function.module().verify()?;
    Engine::code_for(engine, function)?.entry(function)
}

fn jit_duplicate(object: Arg) -> Result<Robj> {
    Ok(routine::duplicate(object))
}

fn jit_address(symbol: GlobalValue, engine: Option<Engine>) -> Result<Robj> {
    let code = Engine::code_for(engine, symbol)?;
    let is_code = symbol.cast::<rllvm_ir::core::value::class::Function>().is_some();
    let class = if is_code { "NativeFunctionPointer" } else { "NativeGlobalVariable" };
    let address = code.image.address(symbol)?;
    // Other code may be given the address, and keep it where R's collector does not look.
    code.image.keep_loaded();
    Ok(handle_of_class(class, &native_pointer(address, &code.owner)))
}

fn jit_symbol_at<'a>(engine: Engine<'a>, address: Arg) -> Result<Option<GlobalValue<'a>>> {
    let (address, code) = (address_in(address)?, engine.code()?);
    let mut symbols = engine.modules.iter().flat_map(|&module| module.symbols());
    Ok(symbols.find(|&symbol| code.image.own_address(symbol) == Some(address)))
}

fn jit_get_global(variable: GlobalVariable, engine: Option<Engine>, ty: Option<Type>) -> Result<Robj> {
    let (contents, code) = (Contents::of(variable, ty)?, Engine::code_for(engine, variable)?);
    let address = code.image.address(variable.cast().expect("a variable is a global"))?;
    // SAFETY: the variable is loaded at this address, and holds these contents.
    unsafe {
        let memory = numbers::slice(address as *const u8, contents.bytes());
        Ok(Robj::from_sexp(match contents {
            Contents::Numbers(number, _) => numbers::vector(number, numbers::read(number, memory)),
            Contents::Text(_) => routine::text_in(memory),
            Contents::Pointer(kind) => {
                values::value((address as *const u64).read_unaligned(), kind, || code.owner.get())
            }
        }))
    }
}

fn jit_set_global(variable: GlobalVariable, value: Arg, engine: Option<Engine>) -> Result<()> {
    if !variable.is_writable() {
        return Err(Error::argument(format!("`{}` is a constant.", variable.name())));
    }
    let (contents, code) = (Contents::of(variable, None)?, Engine::code_for(engine, variable)?);
    let mut bytes = vec![0; contents.bytes()];
    match contents {
        Contents::Numbers(number, count) => {
            // SAFETY: the argument is protected.
            let elements = unsafe { Elements::of_numbers(value.sexp()) }.filter(|elements| elements.count() == count);
            let wanted = || format!("{count} {}", numbers::describe(number, if count == 1 { "" } else { "s" }));
            elements
                .and_then(|elements| elements.write(number, &mut bytes))
                .ok_or_else(|| numbers::refusal(value, number, &wanted()))?;
        }
        Contents::Text(size) => {
            let text = value.get().ok().filter(|text: &String| text.len() < size);
            let text = text.ok_or_else(|| value.mismatch(&format!("a string of fewer than {size} bytes")))?;
            bytes[..text.len()].copy_from_slice(text.as_bytes());
        }
        Contents::Pointer(Kind::Object(_)) => return Err(Error::argument("A variable cannot keep an R object alive.")),
        Contents::Pointer(_) if value.get::<Option<Arg>>()?.is_none() => {}
        Contents::Pointer(Kind::Function(ty)) => {
            callback::check_signature("value", address_in(value)?, ty)?;
            bytes = address_in(value)?.to_ne_bytes().into();
        }
        Contents::Pointer(_) => bytes = address_in(value)?.to_ne_bytes().into(),
    }
    let address = code.image.address(variable.cast().expect("a variable is a global"))?;
    // SAFETY: the variable is loaded at this address, is writable, and has this size.
    unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), address as *mut u8, bytes.len()) };
    Ok(())
}

fn jit_add_symbol(name: String, address: Arg) -> Result<()> {
    symbols::add_symbol(name, address_in(address)?);
    Ok(())
}

fn jit_find_symbol(name: String) -> Result<Option<Robj>> {
    let libraries = std::rc::Rc::new(symbols::Libraries::default());
    Ok(libraries.find(&name).map(|address| native_pointer(address, &native::own(libraries, &Robj::default()))))
}

fn jit_load_library(path: PathBuf) -> Result<()> {
    symbols::load_library(&path)
}

fn jit_call_proxy<'a>(function: Function, name: String, module: &'a Module) -> Result<Function<'a>> {
    add_call_proxy(function, &name, module)
}

fn jit_native_function(function: Arg, ty: Type) -> Result<Robj> {
    if !function.object.is_function() {
        return Err(function.mismatch("an R function"));
    }
    let ty = if ty.is_pointer() { ty.element()? } else { ty };
    Ok(handle_of_class("NativeFunctionPointer", &callback::native_function(function, ty)?))
}

export! {
    mod jit;
    engine_new(optimizationLevel, lljit);
    engine_add(engine, module);
    engine_compile(engine);
    engine_modules(engine);
    jit_entry(routine, engine);
    jit_duplicate(object);
    jit_address(symbol, engine);
    jit_symbol_at(execEng, addr);
    jit_get_global(var, exec, datatype);
    jit_set_global(var, value, exec);
    jit_add_symbol(name, address);
    jit_find_symbol(id);
    jit_load_library(libs);
    jit_call_proxy(fun, name, module);
    jit_native_function(fun, signature);
}
