//! Handles: S4 objects whose `@ref` is an external pointer.
//!
//! | Handle | Address | Protects |
//! |---|---|---|
//! | module (the *owner*) | the boxed `Module`, freed by a finalizer | the module's R data, and its recent handles |
//! | value, metadata | its `WeakVH` in the module | the owner |
//! | type | the number of its description | nothing |

use std::cell::RefCell;
use std::ptr::{self, NonNull};

use extendr_api::prelude::{Conversions, GetSexp, Rinternals, Robj};
use extendr_ffi::*;
pub use rllvm_ir::core::node::Node;
use rllvm_ir::core::value::{Class, LeafClass};
use rllvm_ir::{Error, ErrorKind, Module, Result, Value};
use rustc_hash::FxHashMap;

use crate::boundary::from_r::{Arg, FromR, with_article};
use crate::boundary::handle_cache::HandleCache;
use crate::boundary::to_r::{ToR, strings, with_names};

#[allow(improper_ctypes, reason = "SEXP is an opaque pointer")]
unsafe extern "C" {
    fn Rf_allocS4Object() -> SEXP;
    fn Rf_classgets(object: SEXP, class: SEXP) -> SEXP;
}

/// The positions in the list that an owner protects.
const DATA: isize = 0;
const CACHE: isize = 1;

/// The handles that may wait on R's protect stack for their list.
const MOST_PROTECTED: usize = 64;

/// Symbols and class attributes, which are never collected.
struct Statics {
    slot: SEXP,
    module_tag: SEXP,
    value_tag: SEXP,
    type_tag: SEXP,
    module_class: SEXP,
    value_classes: RefCell<FxHashMap<LeafClass, SEXP>>,
    other_classes: RefCell<FxHashMap<&'static str, SEXP>>,
}

thread_local! {
    static STATICS: Statics = Statics {
        slot: symbol(c"ref"),
        module_tag: symbol(c"Rllvm::Module"),
        value_tag: symbol(c"Rllvm::Value"),
        type_tag: symbol(c"Rllvm::Type"),
        module_class: class_attribute("Module"),
        value_classes: RefCell::default(),
        other_classes: RefCell::default(),
    };
}

fn symbol(name: &std::ffi::CStr) -> SEXP {
    // SAFETY: the name is not empty, so R raises no error.
    unsafe { Rf_install(name.as_ptr()) }
}

/// The `class` attribute that all the handles of a class share.
fn class_attribute(name: &str) -> SEXP {
    let (class, package) = (strings([Some(name)]), strings([Some("Rllvm")]));
    // SAFETY: both vectors are protected, and the result for ever.
    unsafe {
        Rf_setAttrib(class.get(), symbol(c"package"), package.get());
        R_PreserveObject(class.get());
        class.get()
    }
}

impl Statics {
    /// What `new()` would give, without the cost and risk of running R code. It is not protected.
    fn instance(&self, class: SEXP, pointer: SEXP) -> SEXP {
        // SAFETY: both objects are protected while R allocates, and R accepts any class but "factor".
        unsafe {
            Rf_protect(pointer);
            let object = Rf_protect(Rf_allocS4Object());
            Rf_setAttrib(object, self.slot, pointer);
            Rf_classgets(object, class);
            Rf_unprotect(2);
            object
        }
    }

    /// An unprotected handle. `cache` belongs to the value's module.
    fn value_handle(&self, value: Value, cache: &mut HandleCache) -> SEXP {
        cache.handle(value, |class, address| {
            let mut classes = self.value_classes.borrow_mut();
            let class = *classes.entry(class).or_insert_with(|| class_attribute(class.name()));
            // SAFETY: the owner is reachable from the argument that the value came from.
            let pointer = unsafe { R_MakeExternalPtr(address.as_ptr(), self.value_tag, owner(value.module())) };
            self.instance(class, pointer)
        })
    }
}

pub fn type_tag() -> SEXP {
    STATICS.with(|s| s.type_tag)
}

/// The `ref` slot of any object, or `NULL`.
pub fn reference(object: &Robj) -> SEXP {
    // SAFETY: the object is protected, and R raises no error when an attribute is missing.
    unsafe { Rf_getAttrib(object.get(), STATICS.with(|s| s.slot)) }
}

/// `None` unless `object` is an external pointer. Its tag says who made it, and so what its address is.
///
/// # Safety
/// `object` is protected.
#[inline]
pub unsafe fn tag_of(object: SEXP) -> Option<SEXP> {
    // SAFETY: the caller's promise, and the accessor follows the test of the type.
    unsafe { (TYPEOF(object) == SEXPTYPE::EXTPTRSXP).then(|| R_ExternalPtrTag(object)) }
}

/// A handle of `class` that holds the external pointer `pointer`.
pub fn handle_of_class(class: &'static str, pointer: &Robj) -> Robj {
    adopt(STATICS.with(|s| {
        let mut classes = s.other_classes.borrow_mut();
        let class = *classes.entry(class).or_insert_with(|| class_attribute(class));
        // SAFETY: the `Robj` protects the pointer.
        s.instance(class, unsafe { pointer.get() })
    }))
}

fn owner(module: &Module) -> SEXP {
    let owner = module.host().get();
    assert!(!owner.is_null(), "only a module that R owns has handles");
    owner.cast()
}

fn handle_cache(module: &Module) -> HandleCache {
    // SAFETY: only `HandleCache` uses this element, and callers keep one `HandleCache` at a time.
    unsafe { HandleCache::in_list(R_ExternalPtrProtected(owner(module)), CACHE) }
}

unsafe extern "C" fn free_module(owner: SEXP) {
    // SAFETY: R runs this once, on a pointer made by `Module::to_r`.
    unsafe {
        let module = R_ExternalPtrAddr(owner).cast::<Module>();
        R_ClearExternalPtr(owner);
        if !module.is_null() {
            drop(Box::from_raw(module));
        }
    }
}

/// The R data attached to a module, `NULL` at first.
pub fn module_data(module: &Module) -> Robj {
    // SAFETY: the owner is an external pointer.
    unsafe { Robj::from_sexp(VECTOR_ELT(R_ExternalPtrProtected(owner(module)), DATA)) }
}

pub fn set_module_data(module: &Module, data: Arg) {
    // SAFETY: the owner is an external pointer.
    unsafe { SET_VECTOR_ELT(R_ExternalPtrProtected(owner(module)), DATA, data.sexp()) };
}

/// Why an object is not a live handle.
pub enum Unusable {
    NotAHandle,
    Stale(&'static str),
}

/// The one way from an R object to something live.
///
/// # Safety
/// `object` is protected for `'a`.
pub unsafe fn live<'a>(object: SEXP) -> std::result::Result<Node<'a>, Unusable> {
    const RESTORED: Unusable = Unusable::Stale("a handle does not survive being saved or sent to another process");
    // SAFETY: each accessor follows a test of the type. Only this file makes pointers with our
    // tags; R nulls their addresses when it restores them, and so does the finalizer.
    STATICS.with(|s| unsafe {
        let pointer = if object == R_NilValue { R_NilValue } else { Rf_getAttrib(object, s.slot) };
        let owner = match tag_of(pointer).ok_or(Unusable::NotAHandle)? {
            tag if tag == s.value_tag => R_ExternalPtrProtected(pointer),
            tag if tag == s.module_tag => pointer,
            tag if tag == s.type_tag => return Err(Unusable::NotAHandle),
            _ => return Err(Unusable::Stale("its `ref` slot was not made by Rllvm")),
        };
        let address = NonNull::new(R_ExternalPtrAddr(pointer)).ok_or(RESTORED)?;
        let module = R_ExternalPtrAddr(owner).cast::<Module>().as_ref().ok_or(RESTORED)?;
        if owner == pointer {
            return Ok(Node::Module(module));
        }
        module.resolve(address).map(Node::Value).ok_or(Unusable::Stale("its value has been deleted from the module"))
    })
}

/// What an argument is a handle of. `wanted` describes it, for the error.
pub fn resolve<'a>(arg: Arg<'a>, wanted: impl Fn() -> String) -> Result<Node<'a>> {
    // SAFETY: an argument is protected for `'a`.
    unsafe { live(arg.sexp()) }.map_err(|problem| match problem {
        Unusable::NotAHandle => arg.mismatch(&wanted()),
        Unusable::Stale(why) => {
            Error::new(ErrorKind::StaleHandle, format!("`{}` is no longer valid: {why}.", arg.name))
        }
    })
}

/// Fails unless `value`, the argument called `name`, belongs to `module`.
pub fn check_same_module<K>(name: &str, value: Value<K>, module: &Module) -> Result<()> {
    if ptr::eq(value.module(), module) {
        return Ok(());
    }
    Err(Error::argument(format!("`{name}` belongs to another module.")))
}

impl<'a> FromR<'a> for Node<'a> {
    fn from_r(arg: Arg<'a>) -> Result<Self> {
        resolve(arg, || "a Module or a Value".into())
    }
}

impl<'a> FromR<'a> for &'a Module {
    fn from_r(arg: Arg<'a>) -> Result<Self> {
        match resolve(arg, || "a Module".into())? {
            Node::Module(module) => Ok(module),
            Node::Value(_) => Err(arg.mismatch("a Module")),
        }
    }
}

impl<'a, K: Class> FromR<'a> for Value<'a, K> {
    fn from_r(arg: Arg<'a>) -> Result<Self> {
        let wanted = || with_article(K::NAME);
        let value = match resolve(arg, wanted)? {
            Node::Value(value) => value.cast(),
            Node::Module(_) => None,
        };
        value.ok_or_else(|| arg.mismatch(&wanted()))
    }
}

/// A list of handles, or one handle.
impl<'a> FromR<'a> for Vec<Node<'a>> {
    fn from_r(arg: Arg<'a>) -> Result<Self> {
        let Some(list) = arg.object.as_list().filter(|_| !arg.object.is_null()) else {
            return Ok(vec![arg.get()?]);
        };
        let element = |object: Robj| {
            let node: Node = Arg::new(arg.name, &object).get()?;
            // SAFETY: the list keeps its elements, and so their modules, alive for `'a`.
            Ok(unsafe { std::mem::transmute::<Node<'_>, Node<'a>>(node) })
        };
        list.values().map(element).collect()
    }
}

/// Hands a new module over to R.
impl ToR for Module {
    fn to_r(self) -> Result<Robj> {
        let module = Box::leak(Box::new(self));
        let tag = STATICS.with(|s| s.module_tag);
        // SAFETY: the finalizer alone frees the box. R never moves the owner, and frees it last.
        let _owner = unsafe {
            let kept = adopt(Rf_allocVector(SEXPTYPE::VECSXP, 2));
            let owner = adopt(R_MakeExternalPtr(ptr::from_mut(module).cast(), tag, kept.get()));
            R_RegisterCFinalizerEx(owner.get(), Some(free_module), Rboolean::FALSE);
            module.host().set(owner.get().cast());
            owner
        };
        (&*module).to_r()
    }
}

impl ToR for &Module {
    fn to_r(self) -> Result<Robj> {
        Ok(adopt(STATICS.with(|s| s.instance(s.module_class, owner(self)))))
    }
}

impl<K> ToR for Value<'_, K> {
    fn to_r(self) -> Result<Robj> {
        Ok(adopt(STATICS.with(|s| s.value_handle(self.any(), &mut handle_cache(self.module())))))
    }
}

impl ToR for Node<'_> {
    fn to_r(self) -> Result<Robj> {
        match self {
            Node::Module(module) => module.to_r(),
            Node::Value(value) => value.to_r(),
        }
    }
}

/// An unprotected list. The elements skip `Robj`, which costs a lock and a hash operation each.
pub fn handle_list<'m, K>(mut values: impl Iterator<Item = Value<'m, K>>) -> SEXP {
    // SAFETY: each handle is protected or stored as soon as it is made, and the list is protected.
    STATICS.with(|statics| unsafe {
        let mut last: Option<(&Module, HandleCache)> = None;
        let mut handle = |value: Value<'m, K>| {
            last.take_if(|last| !ptr::eq(last.0, value.module()));
            let (_, cache) = last.get_or_insert_with(|| (value.module(), handle_cache(value.module())));
            statics.value_handle(value.any(), cache)
        };
        // Counting a linked list would wait for memory at each value. Making a handle gives the next time to arrive.
        let (mut first, mut count) = ([R_NilValue; MOST_PROTECTED], 0);
        for value in values.by_ref().take(MOST_PROTECTED) {
            first[count] = Rf_protect(handle(value));
            count += 1;
        }
        let rest: Vec<_> = if count == MOST_PROTECTED { values.collect() } else { Vec::new() };
        let list = Rf_protect(Rf_allocVector(SEXPTYPE::VECSXP, (count + rest.len()) as isize));
        for (index, element) in (0..).zip(first[..count].iter().copied().chain(rest.into_iter().map(handle))) {
            SET_VECTOR_ELT(list, index, element);
        }
        Rf_unprotect(count as i32 + 1);
        list
    })
}

impl<K> ToR for Vec<Value<'_, K>> {
    fn to_r(self) -> Result<Robj> {
        Ok(adopt(handle_list(self.into_iter())))
    }
}

/// A list of handles, named by the values' own names.
pub fn named_handles<'m, K>(values: impl IntoIterator<Item = Value<'m, K>>) -> Result<Robj> {
    let values: Vec<_> = values.into_iter().collect();
    let names: Vec<_> = values.iter().map(|value| value.name()).collect();
    Ok(with_names(values.to_r()?, names))
}

/// Protects an object that was just made.
fn adopt(object: SEXP) -> Robj {
    // SAFETY: callers pass the result of an allocation, with no other allocation in between.
    unsafe { Robj::from_sexp(object) }
}
