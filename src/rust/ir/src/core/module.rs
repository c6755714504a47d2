//! A module, with the context, handles and caches that live and die with it.

use std::any::Any;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::ptr;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::core::weak_handles::{Handle, HandleTable};
use crate::ffi::{borrow_text, take_message, to_text};
use crate::llvm_sys::LLVMDiagnosticSeverity;
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::*;
use crate::{Error, ErrorKind, Result};

/// An LLVM context that collects its errors. LLVM's default handler would exit.
pub(crate) struct Context {
    inner: inkwell::context::Context,
    errors: RefCell<Vec<String>>,
}

impl Context {
    pub(crate) fn new() -> Rc<Self> {
        let inner = inkwell::context::Context::create();
        let context = Rc::new(Self { inner, errors: RefCell::default() });
        let errors = ptr::from_ref(&context.errors).cast_mut().cast();
        // SAFETY: `errors` is pinned by the `Rc`, and is dropped after `inner`.
        unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(collect), errors) };
        context
    }

    pub(crate) fn raw(&self) -> LLVMContextRef {
        self.inner.raw()
    }

    /// The errors that LLVM reported since the last call, one a line.
    pub(crate) fn take_errors(&self) -> String {
        self.errors.take().join("\n")
    }
}

extern "C" fn collect(info: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the pointer given in `Context::new`.
    unsafe {
        if LLVMGetDiagInfoSeverity(info) == LLVMDiagnosticSeverity::LLVMDSError {
            let errors = &*errors.cast::<RefCell<Vec<String>>>();
            errors.borrow_mut().push(take_message(LLVMGetDiagInfoDescription(info)));
        }
    }
}

/// The operands of each instruction that is in no block, by position. The instruction itself holds stand-ins, because
/// LLVM's passes crash on a user that has no parent.
type Detached = FxHashMap<Handle, Vec<(u32, Handle)>>;

pub struct Module {
    // Fields drop in order: analyses need the module, and the handles and the module need their context.
    analysis: RefCell<Vec<Rc<dyn Any>>>,
    pub(crate) handles: RefCell<HandleTable>,
    pub(crate) detached: RefCell<Detached>,
    inner: inkwell::module::Module<'static>,
    pub(crate) context: Rc<Context>,
    edits: Cell<u64>,
    verified: Cell<bool>,
    host: Cell<*mut c_void>,
}

impl Module {
    /// An empty module in a context of its own.
    pub fn new(name: &str) -> Self {
        Self::new_in(Context::new(), name)
    }

    pub(crate) fn new_in(context: Rc<Context>, name: &str) -> Self {
        let c_name = std::ffi::CString::new(name).unwrap_or_default();
        // SAFETY: the new module belongs to `context` and to nobody else.
        unsafe {
            let raw = LLVMModuleCreateWithNameInContext(c_name.as_ptr(), context.raw());
            Self::from_raw(context, raw)
        }
    }

    /// # Safety
    /// `raw` is a module in `context`, and the caller gives up owning it.
    pub(crate) unsafe fn from_raw(context: Rc<Context>, raw: LLVMModuleRef) -> Self {
        Self {
            handles: RefCell::default(),
            detached: RefCell::default(),
            // SAFETY: the context outlives the module, as the order of the fields ensures.
            inner: unsafe { inkwell::module::Module::new(raw) },
            context,
            edits: Cell::new(0),
            verified: Cell::new(false),
            analysis: RefCell::default(),
            host: Cell::new(ptr::null_mut()),
        }
    }

    /// Gives up owning the module. The caller keeps the context alive until it is disposed of.
    pub(crate) fn into_raw(self) -> LLVMModuleRef {
        std::mem::ManuallyDrop::new(self.inner).as_mut_ptr()
    }

    pub(crate) fn inkwell(&self) -> &inkwell::module::Module<'static> {
        &self.inner
    }

    pub fn raw(&self) -> LLVMModuleRef {
        self.inner.as_mut_ptr()
    }

    pub fn raw_context(&self) -> LLVMContextRef {
        self.context.raw()
    }

    /// A pointer kept for whoever owns the module, so that a value can lead back to that owner.
    pub fn host(&self) -> &Cell<*mut c_void> {
        &self.host
    }

    /// How often the IR has changed. Whatever is derived from the IR is good for one count.
    pub fn edit_count(&self) -> u64 {
        self.edits.get()
    }

    /// Every change to the IR must call this.
    pub fn mark_edited(&self) {
        self.edits.set(self.edits.get() + 1);
        self.verified.set(false);
        self.analysis.take();
    }

    /// The result of `analyse`, which runs again only after an edit. There is one result for each `T`.
    pub fn cached<T: Any>(&self, analyse: impl FnOnce() -> Result<T>) -> Result<Rc<T>> {
        let known = self.analysis.borrow().iter().find_map(|any| any.clone().downcast().ok());
        if let Some(result) = known {
            return Ok(result);
        }
        let result = Rc::new(analyse()?);
        self.analysis.borrow_mut().push(result.clone());
        Ok(result)
    }

    /// Runs LLVM's verifier, once per edit count. Passes and analyses crash on invalid IR.
    pub fn verify(&self) -> Result<()> {
        if self.verified.get() {
            return Ok(());
        }
        self.inner.verify().map_err(|report| {
            let message = format!("The module is not valid IR:\n{}", to_text(report.to_bytes()).trim_end());
            Error::new(ErrorKind::Verify, message)
        })?;
        self.verified.set(true);
        Ok(())
    }

    /// A verified copy to transform and throw away. It shares this module's context, which makes
    /// it cheap, so it must not be handed to users.
    pub fn scratch_copy(&self) -> Result<Self> {
        self.verify()?;
        // SAFETY: the module is valid, and its clone is in the same context.
        let copy = unsafe { Self::from_raw(self.context.clone(), LLVMCloneModule(self.raw())) };
        copy.verified.set(true);
        Ok(copy)
    }

    pub fn name(&self) -> Cow<'_, str> {
        // SAFETY: the module owns its identifier.
        unsafe { borrow_text(|length| LLVMGetModuleIdentifier(self.raw(), length)) }
    }

    /// The file that the compiler was given.
    pub fn source_file(&self) -> Cow<'_, str> {
        // SAFETY: the module owns the name.
        unsafe { borrow_text(|length| LLVMGetSourceFileName(self.raw(), length)) }
    }

    pub fn set_name(&self, name: &str) {
        // SAFETY: LLVM copies the bytes.
        unsafe { LLVMSetModuleIdentifier(self.raw(), name.as_ptr().cast(), name.len()) }
    }

    /// The whole module as textual IR.
    pub fn text(&self) -> String {
        // SAFETY: the module is live, and the string is ours to free.
        unsafe { take_message(LLVMPrintModuleToString(self.raw())) }
    }
}
