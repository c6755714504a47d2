//! Must-be-executed contexts: the instructions that run whenever a given one does.

use rustc_hash::FxHashSet;

use crate::analyses::dominators::Dominators;
use crate::core::value::{Block, Instruction};
use crate::ffi::push;
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::sys::{rllvm_join_point, rllvm_must_execute, rllvm_must_execute_step};
use crate::{Error, Result, Value};

/// How far to explore from a point.
#[derive(Clone, Copy)]
pub struct Reach {
    pub inter_block: bool,
    pub forward: bool,
    pub backward: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

fn check_explorable(block: Option<Block>) -> Result<()> {
    let function = block.and_then(Block::function);
    Dominators::with_loops(function.ok_or_else(|| Error::argument("This code is not part of a function."))?).map(drop)
}

impl<'m> Instruction<'m> {
    /// This instruction, those that must follow it, and those that must precede it, nearest first.
    pub fn must_execute(self, reach: Reach) -> Result<Vec<Instruction<'m>>> {
        check_explorable(self.block())?;
        let Reach { inter_block, forward, backward } = reach;
        let mut found: Vec<LLVMValueRef> = Vec::new();
        let mut seen = FxHashSet::default();
        // SAFETY: the instruction is in a verified function, whose instructions the shim reports.
        unsafe {
            rllvm_must_execute(self.raw(), inter_block, forward, backward, (&raw mut found).cast(), Some(push));
            found.retain(|&raw| seen.insert(raw));
            Ok(found.into_iter().map(|raw| Value::from_raw(self.module(), raw)).collect())
        }
    }

    /// The nearest instruction of the context in one direction.
    pub fn must_execute_step(self, direction: Direction, inter_block: bool) -> Result<Option<Instruction<'m>>> {
        check_explorable(self.block())?;
        // SAFETY: the instruction is in a verified function, and the shim gives null or another.
        unsafe {
            let step = rllvm_must_execute_step(self.raw(), inter_block, direction == Direction::Forward);
            Ok(Value::from_nullable(self.module(), step))
        }
    }
}

impl<'m> Block<'m> {
    /// The block at which the paths from this one, or to it, are sure to meet.
    pub fn join_point(self, direction: Direction) -> Result<Option<Block<'m>>> {
        check_explorable(Some(self))?;
        // SAFETY: the block is in a verified function, and the shim gives null or another.
        unsafe {
            Ok(Block::from_block(self.module(), rllvm_join_point(self.raw_block(), direction == Direction::Forward)))
        }
    }
}
