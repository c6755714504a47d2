//! R functions that compiled code calls. An entry point outlives its function and is then used for another of its type,
//! so an address that compiled code has kept never dangles.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use extendr_api::prelude::Robj;
use extendr_ffi::*;
use rllvm_ir::core::types::{Sexp, Shape, Type};
use rllvm_ir::jit::callback::{Hooks, entry_point};
use rllvm_ir::jit::signature::{Contents, Kind};
use rllvm_ir::jit::thunk::type_text;
use rllvm_ir::{Error, ErrorKind, Result};
use rustc_hash::FxHashMap;

use super::jumps::{R_UnwindProtect, release, resume, throws};
use super::native::{address, native_pointer};
use super::numbers;
use super::values::{failure, quoted, refusal, scalar, sexp_type, value};
use crate::boundary::from_r::Arg;
use crate::boundary::handle::tag_of;

#[allow(improper_ctypes, clashing_extern_declarations, reason = "SEXP is an opaque pointer")]
unsafe extern "C" {
    fn R_MakeUnwindCont() -> SEXP;
    fn Rf_cons(first: SEXP, rest: SEXP) -> SEXP;
    fn Rf_eval(call: SEXP, environment: SEXP) -> SEXP;
    fn Rf_lcons(function: SEXP, arguments: SEXP) -> SEXP;
}

struct Callback {
    ty: Type,
    result: Kind,
    parameters: Vec<Kind>,
    /// For each parameter that points to an array of numbers, what it holds.
    arrays: Vec<Option<Contents>>,
    address: Cell<usize>,
    /// The external pointer that protects the R function, or null.
    holder: Cell<SEXP>,
    /// For a function that is an argument of a routine, where the thunk has it on the stack.
    argument: Cell<Option<usize>>,
}

thread_local! {
    static BY_TYPE: RefCell<FxHashMap<Type, Vec<&'static Callback>>> = RefCell::default();
    static BY_ADDRESS: RefCell<FxHashMap<usize, &'static Callback>> = RefCell::default();
    static ON_R_THREAD: Cell<bool> = const { Cell::new(false) };
}

static CALLED_ELSEWHERE: AtomicBool = AtomicBool::new(false);

fn holder_tag() -> SEXP {
    // SAFETY: the name is not empty.
    unsafe { Rf_install(c"Rllvm::Callback".as_ptr()) }
}

impl Callback {
    fn new(ty: Type) -> Result<&'static Self> {
        if *ty.shape() != (Shape::Function { variadic: false }) {
            return Err(ty.unfit("is not a function type with fixed parameters"));
        }
        let kind = |&part: &Type| Kind::of(part).ok_or_else(|| part.unfit("cannot be passed to or from an R function"));
        let (result, parameters) = (kind(&ty.parts()[0])?, &ty.parts()[1..]);
        let arrays = parameters.iter().map(|&pointer| Contents::of_array_at(pointer)).collect();
        let parameters = parameters.iter().map(kind).collect::<Result<_>>()?;
        let (address, holder, argument) = (Cell::new(0), Cell::new(ptr::null_mut()), Cell::new(None));
        let callback = Box::new(Self { ty, result, parameters, arrays, address, holder, argument });
        callback.address.set(entry_point(result, &callback.parameters, &callback.hooks())?);
        let callback: &Self = Box::leak(callback);
        BY_TYPE.with_borrow_mut(|all| all.entry(ty).or_default().push(callback));
        BY_ADDRESS.with_borrow_mut(|all| all.insert(callback.address.get(), callback));
        ON_R_THREAD.set(true);
        Ok(callback)
    }

    fn hooks(&self) -> Hooks {
        Hooks {
            context: ptr::from_ref(self) as usize,
            enter: enter as *const () as usize,
            guard: R_UnwindProtect as *const () as usize,
            arguments: arguments as *const () as usize,
            evaluate: Rf_eval as *const () as usize,
            // SAFETY: R sets this before any package loads.
            environment: unsafe { R_BaseEnv } as usize,
            result: result as *const () as usize,
            leave: leave as *const () as usize,
            throws: throws as *const () as usize,
            resume: resume as *const () as usize,
            release: release as *const () as usize,
        }
    }
}

/// Gives `function` an entry point of type `ty`, for as long as the unprotected holder in the result lives. `argument`
/// is the start of a thunk's objects, and the place of this one.
///
/// # Safety
/// `function` is protected.
pub unsafe fn hold(function: SEXP, ty: Type, argument: Option<(usize, usize)>) -> Result<(usize, SEXP)> {
    // The stack grows down, so a call whose objects were below these, or in their place, was ended by an error.
    let has_ended = |place| argument.is_some_and(|(start, own)| place < start || place == own);
    let is_free = |known: &&Callback| known.holder.get().is_null() || known.argument.get().is_some_and(has_ended);
    let free = BY_TYPE.with_borrow(|all| all.get(&ty)?.iter().copied().find(is_free));
    let callback = free.map_or_else(|| Callback::new(ty), Ok)?;
    // SAFETY: the caller's promise. The holder is protected while R allocates.
    unsafe {
        let holder = Rf_protect(R_MakeExternalPtr(ptr::from_ref(callback) as _, holder_tag(), function));
        R_RegisterCFinalizerEx(holder, Some(let_go), Rboolean::FALSE);
        Rf_unprotect(1);
        callback.holder.set(holder);
        callback.argument.set(argument.map(|(_, own)| own));
        Ok((callback.address.get(), holder))
    }
}

/// Frees the entry point, unless another function has it by now.
unsafe extern "C" fn let_go(holder: SEXP) {
    // SAFETY: only `hold` makes holders, and a callback is never freed.
    let callback = unsafe { &*R_ExternalPtrAddr(holder).cast::<Callback>() };
    if callback.holder.get() == holder {
        callback.holder.set(ptr::null_mut());
    }
}

/// The function that a routine was given, if `object` is its holder, and otherwise `object`.
///
/// # Safety
/// `object` is protected, and the routine has returned.
pub unsafe fn finish_argument(object: SEXP) -> SEXP {
    // SAFETY: the caller's promise, and only a holder has this tag.
    unsafe {
        if tag_of(object) != Some(holder_tag()) {
            return object;
        }
        let_go(object);
        R_ExternalPtrProtected(object)
    }
}

/// An address that keeps `function` alive.
pub fn native_function(function: Arg, ty: Type) -> Result<Robj> {
    // SAFETY: the argument is protected, and the holder is as soon as it is made.
    unsafe {
        let (address, holder) = hold(function.sexp(), ty, None)?;
        Ok(native_pointer(address, &Robj::from_sexp(holder)))
    }
}

/// Fails if `address` is that of an R function, and C would call it differently from a function of type `wanted`.
pub fn check_signature(name: &str, address: usize, wanted: Type) -> Result<()> {
    let Some(given) = BY_ADDRESS.with_borrow(|all| Some(all.get(&address)?.ty)) else { return Ok(()) };
    let passed = |ty: Type| ty.parts().iter().map(|&part| Kind::of(part).map(type_text)).collect::<Vec<_>>();
    if given == wanted || passed(given) == passed(wanted) {
        return Ok(());
    }
    Err(Error::argument(format!("`{name}` must have type `{}`, not `{}`.", wanted.text(), given.text())))
}

/// Whether another thread has tried to call an R function since [`thread_error`] last said so.
#[inline]
pub fn was_called_elsewhere() -> bool {
    CALLED_ELSEWHERE.load(Relaxed)
}

pub fn thread_error() -> Error {
    CALLED_ELSEWHERE.store(false, Relaxed);
    Error::new(ErrorKind::Callback, "Compiled code called an R function from another thread, and got zero from it.")
}

unsafe extern "C" fn enter() -> SEXP {
    if !ON_R_THREAD.get() {
        CALLED_ELSEWHERE.store(true, Relaxed);
        return ptr::null_mut();
    }
    // SAFETY: this is R's thread. `leave`, `throws` or a jump removes the protection.
    unsafe { Rf_protect(R_MakeUnwindCont()) }
}

unsafe extern "C" fn leave() {
    // SAFETY: the token is the last object that was protected.
    unsafe { Rf_unprotect(1) }
}

/// Leaves the call on R's protection stack.
unsafe extern "C" fn arguments(callback: &Callback, slots: *const u64) -> SEXP {
    let holder = callback.holder.get();
    if holder.is_null() {
        let advice = "Make it with makeNativeFunction(), and keep the result";
        let message = format!("Compiled code called an R function that is no longer there. {advice}.");
        return failure(&Error::new(ErrorKind::Callback, message));
    }
    // SAFETY: each parameter has a slot after the result's, and what is made is protected while R allocates.
    unsafe {
        let mut list = R_NilValue;
        Rf_protect(holder);
        for (index, &kind) in callback.parameters.iter().enumerate().rev() {
            let slot = *slots.add(index + 1);
            Rf_protect(list);
            let argument = match (callback.arrays[index], kind) {
                (Some(array @ Contents::Numbers(number, _)), _) if slot != 0 => {
                    numbers::vector(number, numbers::read(number, numbers::slice(slot as *const u8, array.bytes())))
                }
                (_, Kind::Object(_)) => quoted(value(slot, kind, || R_NilValue)),
                _ => value(slot, kind, || R_NilValue),
            };
            list = Rf_cons(argument, list);
            Rf_unprotect(1);
        }
        let call = Rf_lcons(R_ExternalPtrProtected(holder), list);
        Rf_unprotect(1);
        Rf_protect(call)
    }
}

unsafe extern "C" fn result(callback: &Callback, slots: *mut u64, object: SEXP) -> SEXP {
    // SAFETY: the value is protected above the call while R allocates, and the first slot is the result's.
    unsafe {
        Rf_protect(object);
        let given = TYPEOF(object);
        let slot = match callback.result {
            Kind::Void => Some(0),
            Kind::Number(number) => scalar(object, number),
            Kind::Object(Sexp::Any) => Some(object as u64),
            Kind::Object(Sexp::Char) if given == SEXPTYPE::STRSXP && Rf_xlength(object) == 1 => {
                Some(STRING_ELT(object, 0) as u64)
            }
            Kind::Object(sexp) => (given == sexp_type(sexp).0).then_some(object as u64),
            _ if given == SEXPTYPE::NILSXP => Some(0),
            _ => address(object).map(|address| address as u64),
        };
        let Some(slot) = slot else {
            let object = Robj::from_sexp(object);
            let value = Arg::new("fun()", &object);
            let error = match callback.result {
                Kind::Number(_) | Kind::Object(_) => refusal(value, callback.result),
                _ => value.mismatch("a live external pointer or NULL"),
            };
            let message = format!("An R function gave compiled code the wrong value: {error}");
            return failure(&Error::new(ErrorKind::Callback, message));
        };
        *slots = slot;
        Rf_unprotect(2);
    }
    ptr::null_mut()
}
