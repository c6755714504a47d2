//! What a thunk does before and after it calls a routine. This is the path of every call, so it uses R's API directly,
//! and builds a message only when an argument is wrong.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use extendr_api::prelude::Robj;
use extendr_ffi::*;
use rllvm_ir::core::types::{Sexp, Type};
use rllvm_ir::jit::exception::{self, Thrown};
use rllvm_ir::jit::signature::{Kind, Number, Signature};
use rllvm_ir::jit::thunk::Hooks;
use rllvm_ir::{Error, Result};

use super::callback;
use super::jumps::{self, THUNKS};
use super::native::address;
use super::numbers::{self, Elements, slice};
use super::values::{c_string, failure, refusal, scalar, sexp_type, value};
use crate::boundary::from_r::Arg;
use crate::boundary::matching::Misnamed::{Repeated, Unknown};
use crate::boundary::matching::match_arguments;
use crate::boundary::to_r::make_char;

#[allow(improper_ctypes, clashing_extern_declarations, reason = "SEXP is an opaque pointer")]
unsafe extern "C" {
    fn Rf_coerceVector(vector: SEXP, kind: SEXPTYPE) -> SEXP;
    fn Rf_duplicate(object: SEXP) -> SEXP;
    fn Rf_eval(call: SEXP, environment: SEXP) -> SEXP;
    fn Rf_getCharCE(text: SEXP) -> cetype_t;
    fn Rf_ScalarString(text: SEXP) -> SEXP;
    fn Rf_translateCharUTF8(text: SEXP) -> *const c_char;
    fn DUPLICATE_ATTRIB(to: SEXP, from: SEXP);
}

/// The bits of the options that `.llvm()` passes.
const ALL: i32 = 1;
const AS_POINTER: i32 = 2;

pub struct Routine {
    pub signature: Signature,
    pub read_only: Vec<bool>,
    /// The external pointer that owns this routine and its code.
    pub owner: std::cell::Cell<SEXP>,
    pub thunks: std::cell::Cell<[usize; 2]>,
}

impl Drop for Routine {
    fn drop(&mut self) {
        _ = THUNKS.try_with(|all| self.thunks.get().map(|thunk| all.borrow_mut().remove(&thunk)));
    }
}

/// A slot, and the object whose memory it points to.
type Passed = (u64, SEXP);

impl Routine {
    pub fn hooks(&self) -> Hooks {
        Hooks {
            context: ptr::from_ref(self) as usize,
            before: before as *const () as usize,
            after: after as *const () as usize,
            thrown: thrown as *const () as usize,
            raise: Rf_eval as *const () as usize,
            // SAFETY: R sets this before any package loads.
            environment: unsafe { R_BaseEnv } as usize,
        }
    }

    /// Puts the elements of `list` in the order of the parameters.
    unsafe fn arrange(&self, list: SEXP, objects: &mut [SEXP]) -> Result<()> {
        let Signature { name: routine, parameters, .. } = &self.signature;
        // SAFETY: `.Call` protects the list.
        let (given, wanted) = (unsafe { Rf_xlength(list) }, parameters.len());
        if given as usize != wanted {
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(Error::argument(format!("`{routine}` takes {wanted} argument{plural}, not {given}.")));
        }
        let place_of = |name: &str| parameters.iter().position(|parameter| parameter.name == name);
        // SAFETY: `.Call` protects the list.
        unsafe { match_arguments(list, place_of, objects) }.map_err(|(Unknown(name) | Repeated(name))| {
            Error::argument(format!("`{name}` is given twice, or is not a parameter of `{routine}`."))
        })
    }
}

fn needs_memory(kind: Kind) -> bool {
    !matches!(kind, Kind::Number(_) | Kind::Object(Sexp::Any))
}

/// Leaves an object on R's protection stack for each parameter that needs memory. `after` or an R error removes them.
unsafe extern "C" fn before(routine: &Routine, objects: *mut SEXP, slots: *mut u64, list: SEXP) -> SEXP {
    jumps::begin_call(objects as usize);
    let parameters = &routine.signature.parameters;
    // SAFETY: the thunk has an object and a slot for each parameter, and `.Call` protects its arguments.
    unsafe {
        if !list.is_null()
            && let Err(error) = routine.arrange(list, std::slice::from_raw_parts_mut(objects, parameters.len()))
        {
            return failure(&error);
        }
        for (index, parameter) in parameters.iter().enumerate() {
            let object = *objects.add(index);
            let passed = match parameter.kind {
                Kind::Object(Sexp::Any) => Some((object as u64, object)),
                Kind::Number(number) => scalar(object, number).map(|slot| (slot, object)),
                Kind::Function(ty) => {
                    match function(object, &parameter.name, ty, (objects as _, objects.add(index) as _)) {
                        Ok(passed) => passed.inspect(|passed| _ = Rf_protect(passed.1)),
                        Err(error) => return failure(&error),
                    }
                }
                kind => pointer(object, kind, routine.read_only[index]).inspect(|passed| _ = Rf_protect(passed.1)),
            };
            let Some((slot, holder)) = passed else {
                return failure(&refusal(Arg::new(&parameter.name, &Robj::from_sexp(object)), parameter.kind));
            };
            (*slots.add(index), *objects.add(index)) = (slot, holder);
        }
    }
    ptr::null_mut()
}

unsafe extern "C" fn thrown(routine: &Routine, exception: *mut c_void) -> SEXP {
    if exception.is_null() {
        return failure(&callback::thread_error());
    }
    // SAFETY: the thunk passes what its landing pad received.
    unsafe {
        match exception::finish(&routine.signature.name, exception) {
            Thrown::Failure(error) => failure(&error),
            Thrown::Jump(token) => jumps::continuation(token.cast()),
        }
    }
}

/// Converts a protected object for a parameter that points to a function. The object in the result is not protected.
unsafe fn function(object: SEXP, name: &str, ty: Type, place: (usize, usize)) -> Result<Option<Passed>> {
    // SAFETY: the caller protects the object.
    unsafe {
        Ok(match (TYPEOF(object), address(object)) {
            (SEXPTYPE::CLOSXP | SEXPTYPE::BUILTINSXP | SEXPTYPE::SPECIALSXP, _) => {
                Some(callback::hold(object, ty, Some(place)).map(|(address, holder)| (address as u64, holder))?)
            }
            (SEXPTYPE::NILSXP, _) => Some((0, object)),
            (_, Some(address)) => {
                callback::check_signature(name, address, ty).map(|()| Some((address as u64, object)))?
            }
            _ => None,
        })
    }
}

/// Each string in UTF-8 with its NUL, or `None` if one is `NA`. R keeps a translation until `.Call` returns.
unsafe fn texts<'a>(object: SEXP) -> Option<Vec<&'a [u8]>> {
    // SAFETY: the caller gives a protected character vector. R would raise an error if asked to translate "bytes".
    unsafe {
        let text = |index| {
            let text = Some(STRING_ELT(object, index)).filter(|&text| text != R_NaString)?;
            let raw = matches!(Rf_getCharCE(text), cetype_t::CE_BYTES);
            Some(CStr::from_ptr(if raw { R_CHAR(text) } else { Rf_translateCharUTF8(text) }).to_bytes_with_nul())
        };
        (0..Rf_xlength(object)).map(text).collect()
    }
}

/// Unprotected memory for a converted argument. A list around it tells it from a raw vector that the caller gave.
unsafe fn buffer<'a>(original: SEXP, bytes: usize) -> (SEXP, &'a mut [u8]) {
    // SAFETY: the list is protected while R allocates, and has at least `bytes` bytes.
    unsafe {
        let holder = Rf_protect(Rf_allocVector(SEXPTYPE::VECSXP, 2));
        SET_VECTOR_ELT(holder, 0, original);
        SET_VECTOR_ELT(holder, 1, Rf_allocVector(SEXPTYPE::RAWSXP, bytes.max(1) as isize));
        Rf_unprotect(1);
        (holder, std::slice::from_raw_parts_mut(RAW(VECTOR_ELT(holder, 1)), bytes))
    }
}

/// Converts a protected object for a pointer parameter. The object in the result is not protected.
unsafe fn pointer(object: SEXP, kind: Kind, read_only: bool) -> Option<Passed> {
    // SAFETY: each accessor follows a test of the type, and nothing is allocated after the holder.
    unsafe {
        match (kind, TYPEOF(object)) {
            (Kind::Object(sexp), given) => {
                let object = match (sexp, given) {
                    (Sexp::Real, SEXPTYPE::INTSXP) if !numbers::is_coded(object) => {
                        Rf_coerceVector(object, SEXPTYPE::REALSXP)
                    }
                    (Sexp::Char, SEXPTYPE::STRSXP) if Rf_xlength(object) == 1 => {
                        return Some((STRING_ELT(object, 0) as u64, object));
                    }
                    _ => object,
                };
                (TYPEOF(object) == sexp_type(sexp).0).then_some((object as u64, object))
            }
            (Kind::Pointer | Kind::Untyped, SEXPTYPE::NILSXP) => Some((0, object)),
            (Kind::Strings, SEXPTYPE::STRSXP) => {
                let texts = texts(object)?;
                let table = size_of::<usize>() * (texts.len() + 1);
                let (holder, memory) = buffer(object, table + texts.iter().map(|text| text.len()).sum::<usize>());
                memory[..table].fill(0);
                memory[table..].copy_from_slice(&texts.concat());
                let mut next = memory.as_ptr() as usize + table;
                for (entry, text) in memory.chunks_exact_mut(size_of::<usize>()).zip(texts) {
                    entry.copy_from_slice(&next.to_ne_bytes());
                    next += text.len();
                }
                Some((memory.as_ptr() as u64, holder))
            }
            (Kind::String | Kind::Untyped | Kind::Numbers(Number::Integer { bits: 8, .. }), SEXPTYPE::STRSXP) => {
                let [text] = texts(object)?[..] else { return None };
                if read_only {
                    return Some((text.as_ptr() as u64, object));
                }
                let (holder, memory) = buffer(object, text.len());
                memory.copy_from_slice(text);
                Some((memory.as_ptr() as u64, holder))
            }
            (Kind::Numbers(_), _) if numbers::is_coded(object) => None,
            _ => match Elements::of(object) {
                Some(elements) => array(object, elements, kind, read_only),
                None => Some((address(object)? as u64, object)),
            },
        }
    }
}

unsafe fn array(object: SEXP, elements: Elements, kind: Kind, read_only: bool) -> Option<Passed> {
    // SAFETY: the caller protects the object, and nothing is allocated after the holder.
    unsafe {
        let holder = match (kind, elements) {
            (Kind::Numbers(Number::Double), Elements::Integers(_)) => Rf_coerceVector(object, SEXPTYPE::REALSXP),
            (Kind::Numbers(number), _) if !elements.are(number) => {
                let (holder, memory) = buffer(object, elements.count() * number.bytes());
                return elements.write(number, memory).map(|()| (memory.as_ptr() as u64, holder));
            }
            (Kind::Numbers(_) | Kind::Untyped, _) | (Kind::String | Kind::Pointer, Elements::Bytes(_)) => {
                if read_only {
                    object
                } else {
                    Rf_duplicate(object)
                }
            }
            _ => return None,
        };
        // R may allocate to give the data of a compact sequence.
        let address = Elements::of(Rf_protect(holder)).map(Elements::address);
        Rf_unprotect(1);
        Some((address? as u64, holder))
    }
}

/// An argument as the routine left it, unprotected.
unsafe fn changed(holder: SEXP, kind: Kind) -> SEXP {
    // SAFETY: for a pointer to data, only `buffer` makes a list. The result is protected while R allocates.
    unsafe {
        if matches!(kind, Kind::Object(_)) || TYPEOF(holder) != SEXPTYPE::VECSXP {
            return holder;
        }
        let (original, memory) = (VECTOR_ELT(holder, 0), VECTOR_ELT(holder, 1));
        let (count, memory) = (Rf_xlength(original), slice(RAW(memory), Rf_xlength(memory) as usize));
        let result = Rf_protect(match (kind, TYPEOF(original)) {
            (Kind::Strings, _) => {
                let result = Rf_protect(Rf_allocVector(SEXPTYPE::STRSXP, count));
                for (index, &entry) in slice(memory.as_ptr().cast::<usize>(), count as usize).iter().enumerate() {
                    SET_STRING_ELT(result, index as isize, c_string(entry));
                }
                Rf_unprotect(1);
                result
            }
            (_, SEXPTYPE::STRSXP) => text_in(memory),
            (Kind::Numbers(number), _) => numbers::vector(number, numbers::read(number, memory).take(count as usize)),
            _ => original,
        });
        DUPLICATE_ATTRIB(result, original);
        Rf_unprotect(1);
        result
    }
}

/// The unprotected string in an array of characters, which need not hold a NUL.
pub fn text_in(memory: &[u8]) -> SEXP {
    let text = memory.split(|&byte| byte == 0).next().unwrap_or_default();
    // SAFETY: R protects the argument.
    unsafe { Rf_ScalarString(make_char(&String::from_utf8_lossy(text))) }
}

/// An unprotected list of `first` and then `element` of each object.
unsafe fn list_after(first: SEXP, objects: &[SEXP], element: impl Fn(usize, SEXP) -> SEXP) -> SEXP {
    // SAFETY: `first` and the list are protected while R allocates.
    unsafe {
        Rf_protect(first);
        let list = Rf_protect(Rf_allocVector(SEXPTYPE::VECSXP, objects.len() as isize + 1));
        SET_VECTOR_ELT(list, 0, first);
        for (index, &object) in objects.iter().enumerate() {
            SET_VECTOR_ELT(list, index as isize + 1, element(index, object));
        }
        Rf_unprotect(2);
        list
    }
}

unsafe extern "C" fn after(routine: &Routine, objects: *mut SEXP, slot: u64, options: SEXP) -> SEXP {
    let Signature { parameters, result, .. } = &routine.signature;
    // SAFETY: the objects are those that `before` left, and `options` is null or an integer.
    unsafe {
        for (index, _) in parameters.iter().enumerate().filter(|(_, p)| matches!(p.kind, Kind::Function(_))) {
            *objects.add(index) = callback::finish_argument(*objects.add(index));
        }
        if callback::was_called_elsewhere() {
            return ptr::null_mut();
        }
        let objects = slice(objects, parameters.len());
        let options = if options.is_null() { 0 } else { *INTEGER(options) };
        let as_pointer = options & AS_POINTER != 0 && !matches!(result, Kind::Number(_));
        // A pointer may lead into an argument or into the code's own data.
        let owners = || list_after(routine.owner.get(), objects, |_, object| object);
        let mut value = value(slot, if as_pointer { Kind::Pointer } else { *result }, owners);
        if options & ALL != 0 {
            value = list_after(value, objects, |index, holder| changed(holder, parameters[index].kind));
        }
        let protected = parameters.iter().filter(|parameter| needs_memory(parameter.kind)).count();
        if protected > 0 {
            Rf_unprotect(protected as i32);
        }
        value
    }
}

pub fn duplicate(object: Arg) -> Robj {
    // SAFETY: the argument is protected.
    unsafe { Robj::from_sexp(Rf_duplicate(object.sexp())) }
}
