//! LLVM's dominator trees, kept for each function until the module is edited.

use std::cell::{OnceCell, RefCell};
use std::ffi::c_void;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analyses::loops::nesting::Nesting;
use crate::core::value::{Block, Function, Instruction};
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::{Error, Result, Value};

unsafe extern "C" {
    fn rllvm_flow_new(function: LLVMValueRef) -> *mut c_void;
    fn rllvm_flow_drop(flow: *mut c_void);
    fn rllvm_flow_reaches(flow: *mut c_void, block: LLVMValueRef) -> bool;
    fn rllvm_flow_dominates(flow: *mut c_void, post: bool, a: LLVMValueRef, b: LLVMValueRef) -> bool;
    fn rllvm_flow_parent(flow: *mut c_void, post: bool, block: LLVMValueRef) -> LLVMValueRef;
    fn rllvm_comes_before(a: LLVMValueRef, b: LLVMValueRef) -> bool;
}

pub(crate) struct Analyses {
    raw: *mut c_void,
    pub(crate) instruction_count: usize,
    pub(crate) nesting: OnceCell<Nesting>,
}

impl Drop for Analyses {
    fn drop(&mut self) {
        // SAFETY: the pointer is ours, the context is live, and deleting the analyses does not touch the IR.
        unsafe { rllvm_flow_drop(self.raw) }
    }
}

type Cache = RefCell<FxHashMap<LLVMValueRef, Rc<Analyses>>>;

/// The dominators, post-dominators and loops of a valid function.
#[derive(Clone)]
pub struct Flow<'m> {
    function: Function<'m>,
    pub(crate) analyses: Rc<Analyses>,
}

/// A block, or one of its instructions, in the function of the [`Flow`] that gave it.
#[derive(Clone, Copy)]
pub struct Point<'m> {
    pub block: Block<'m>,
    instruction: Option<Instruction<'m>>,
}

impl<'m> Flow<'m> {
    pub fn of(function: Function<'m>) -> Result<Self> {
        if function.is_declaration() {
            let name = function.name();
            return Err(Error::argument(format!("`{name}` is only declared in this module, so it has no blocks.")));
        }
        function.module().verify()?;
        let cache = function.module().cached(|| Ok(Cache::default()))?;
        let analyse = || {
            // SAFETY: the function is valid and has a body.
            let raw = unsafe { rllvm_flow_new(function.raw()) };
            Rc::new(Analyses { raw, instruction_count: function.instructions().count(), nesting: OnceCell::new() })
        };
        let analyses = cache.borrow_mut().entry(function.raw()).or_insert_with(analyse).clone();
        Ok(Self { function, analyses })
    }

    pub fn function(&self) -> Function<'m> {
        self.function
    }

    pub(crate) fn raw(&self) -> *mut c_void {
        self.analyses.raw
    }

    /// `None` unless `value` is a block or an instruction of this function.
    pub fn point(&self, value: Value<'m>) -> Option<Point<'m>> {
        let instruction = value.cast();
        let block = value.cast().or_else(|| instruction.and_then(Instruction::block))?;
        (block.function() == Some(self.function)).then_some(Point { block, instruction })
    }

    pub fn points(&self) -> impl Iterator<Item = Point<'m>> + use<'m> {
        self.function.blocks().map(|block| Point { block, instruction: None })
    }

    pub fn is_reachable(&self, point: Point) -> bool {
        // SAFETY: the block is in the analysed function.
        unsafe { rllvm_flow_reaches(self.raw(), point.block.raw()) }
    }

    /// Whether every path to `b`, or with `post` every path from it, passes `a`. A block shares
    /// this both ways with its own instructions.
    pub fn dominates(&self, post: bool, a: Point, b: Point) -> bool {
        // SAFETY: the blocks are in the analysed function, and only neighbours are ordered.
        unsafe {
            match a.instruction.zip(b.instruction) {
                Some((x, y)) if a.block == b.block && x != y => rllvm_comes_before(x.raw(), y.raw()) != post,
                _ => rllvm_flow_dominates(self.raw(), post, a.block.raw(), b.block.raw()),
            }
        }
    }

    /// The immediate dominator or post-dominator.
    pub fn parent(&self, post: bool, point: Point) -> Option<Block<'m>> {
        // SAFETY: the block is in the analysed function, and so is its parent.
        unsafe { Value::from_nullable(self.function.module(), rllvm_flow_parent(self.raw(), post, point.block.raw())) }
    }
}
