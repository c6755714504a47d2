//! LLVM's dominator trees, kept for each function until the module is edited.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::core::value::{Block, Function, Instruction};
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::sys::{
    self, rllvm_comes_before, rllvm_dominates, rllvm_dominators_drop, rllvm_dominators_new, rllvm_immediate_dominator,
    rllvm_is_reachable,
};
use crate::{Error, Result, Value};

struct Trees(*mut sys::Dominators);

impl Drop for Trees {
    fn drop(&mut self) {
        // SAFETY: the pointer is ours, the context is live, and deleting the analyses does not touch the IR.
        unsafe { rllvm_dominators_drop(self.0) }
    }
}

type Cache = RefCell<FxHashMap<LLVMValueRef, Rc<Trees>>>;

/// The dominators and post-dominators of a valid function, from which its loops follow.
#[derive(Clone)]
pub struct Dominators<'m> {
    function: Function<'m>,
    trees: Rc<Trees>,
}

/// A block, or one of its instructions, in the function of the [`Dominators`] that gave it.
#[derive(Clone, Copy)]
pub struct Point<'m> {
    pub block: Block<'m>,
    instruction: Option<Instruction<'m>>,
}

impl<'m> Dominators<'m> {
    pub fn of(function: Function<'m>) -> Result<Self> {
        if function.is_declaration() {
            let name = function.name();
            return Err(Error::argument(format!("`{name}` is only declared in this module, so it has no blocks.")));
        }
        function.module().verify()?;
        let cache = function.module().cached(|| Ok(Cache::default()))?;
        let analyse = || {
            // SAFETY: the function is valid and has a body.
            Rc::new(Trees(unsafe { rllvm_dominators_new(function.raw()) }))
        };
        let trees = cache.borrow_mut().entry(function.raw()).or_insert_with(analyse).clone();
        Ok(Self { function, trees })
    }

    pub fn function(&self) -> Function<'m> {
        self.function
    }

    pub(crate) fn raw(&self) -> *mut sys::Dominators {
        self.trees.0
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
        unsafe { rllvm_is_reachable(self.raw(), point.block.raw()) }
    }

    /// Whether every path to `b`, or with `post` every path from it, passes `a`. A block shares
    /// this both ways with its own instructions.
    pub fn dominates(&self, post: bool, a: Point, b: Point) -> bool {
        // SAFETY: the blocks are in the analysed function, and only neighbours are ordered.
        unsafe {
            match a.instruction.zip(b.instruction) {
                Some((x, y)) if a.block == b.block && x != y => rllvm_comes_before(x.raw(), y.raw()) != post,
                _ => rllvm_dominates(self.raw(), post, a.block.raw(), b.block.raw()),
            }
        }
    }

    /// The immediate dominator or post-dominator.
    pub fn parent(&self, post: bool, point: Point) -> Option<Block<'m>> {
        // SAFETY: the block is in the analysed function, and so is its parent.
        unsafe {
            Value::from_nullable(self.function.module(), rllvm_immediate_dominator(self.raw(), post, point.block.raw()))
        }
    }
}
