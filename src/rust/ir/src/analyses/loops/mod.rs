//! LLVM's natural loops, and what scalar evolution knows of them.

mod large_stack;
mod nesting;

use std::ptr::{self, null_mut};

use large_stack::with_stack;
use nesting::Nesting;

use crate::analyses::dominators::{Dominators, Point};
use crate::core::value::{Block, Function};
use crate::ffi::{push, take_message};
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::sys::{
    self, LoopBounds, LoopTrips, rllvm_loop_bounds, rllvm_loop_contains, rllvm_loop_depth, rllvm_loop_has,
    rllvm_loop_header, rllvm_loop_part, rllvm_loop_trips,
};
pub use crate::sys::{LoopPart as Part, LoopProperty as Property};
use crate::{Error, Result, Value};

/// As deep as clang lets braces nest.
const MAX_DEPTH: u32 = 256;

/// Scalar evolution takes seconds over so many loops in a row, and its time grows with their cube.
const MAX_EVOLVING_LOOPS: usize = 250;

const STACK_PER_INSTRUCTION: usize = 4096;

/// The loop goes on while `compared predicate last` holds.
pub struct Bounds<'m> {
    pub variable: Value<'m>,
    pub initial: Value<'m>,
    /// `None` if no one value holds it.
    pub step: Option<Value<'m>>,
    pub last: Value<'m>,
    pub compared: Value<'m>,
    pub predicate: String,
    /// The sign of the step, or 0 if that is unknown.
    pub direction: i32,
}

/// How often the header runs.
pub struct Trips {
    pub exact: Option<f64>,
    pub most: Option<f64>,
    /// One less than the exact count, as a formula.
    pub back_edges: Option<String>,
}

pub struct Loop<'m> {
    pub dominators: Dominators<'m>,
    header: Block<'m>,
}

impl<'m> Dominators<'m> {
    /// As [`Dominators::of`], for questions about loops.
    pub fn with_loops(function: Function<'m>) -> Result<Self> {
        let dominators = Self::of(function)?;
        if Nesting::of(&dominators)?.depth > MAX_DEPTH {
            let name = function.name();
            return Err(Error::argument(format!("The loops of `{name}` are nested more than {MAX_DEPTH} deep.")));
        }
        Ok(dominators)
    }

    /// The innermost loop around `point`.
    pub fn loop_for(&self, point: Point<'m>) -> Option<Loop<'m>> {
        let block = point.block;
        // SAFETY: the block is in the analysed function, and so is the header.
        let header = unsafe { Value::from_nullable(block.module(), rllvm_loop_header(self.raw(), block.raw())) }?;
        Some(Loop { dominators: self.clone(), header })
    }

    /// In the order of their headers.
    pub fn loops(&self) -> impl Iterator<Item = Loop<'m>> {
        self.points().filter_map(|point| self.loop_for(point).filter(|found| found.header == point.block))
    }

    pub fn loop_depth(&self, point: Point) -> usize {
        // SAFETY: the block is in the analysed function.
        unsafe { rllvm_loop_depth(self.raw(), point.block.raw()) as usize }
    }
}

impl<'m> Loop<'m> {
    pub fn header(&self) -> Block<'m> {
        self.header
    }

    pub fn contains(&self, point: Point) -> bool {
        // SAFETY: `header` heads a loop of `dominators`.
        unsafe { rllvm_loop_contains(self.dominators.raw(), self.header.raw(), point.block.raw()) }
    }

    pub fn part(&self, part: Part) -> Vec<Value<'m>> {
        let mut found: Vec<LLVMValueRef> = Vec::new();
        // SAFETY: `header` heads a loop of `dominators`, and the shim sends values of its function.
        unsafe {
            rllvm_loop_part(
                self.dominators.raw(),
                self.header.raw(),
                part,
                Some(push),
                ptr::from_mut(&mut found).cast(),
            );
            found.into_iter().map(|raw| Value::from_raw(self.header.module(), raw)).collect()
        }
    }

    pub fn has(&self, property: Property) -> bool {
        // SAFETY: `header` heads a loop of `dominators`.
        unsafe { rllvm_loop_has(self.dominators.raw(), self.header.raw(), property) }
    }

    /// Asks scalar evolution, which recurses along chains of instructions, unless there are too many loops.
    fn evolve<T: Default>(&self, question: impl FnOnce(*mut sys::Dominators, LLVMValueRef) -> T) -> Result<T> {
        let nesting = Nesting::of(&self.dominators)?;
        if nesting.loops > MAX_EVOLVING_LOOPS {
            return Ok(T::default());
        }
        let (dominators, header) = (self.dominators.raw(), self.header.raw());
        // SAFETY: LLVM keeps nothing in thread-local storage for these, and the questions use only the shim.
        unsafe { with_stack(STACK_PER_INSTRUCTION * nesting.instructions, || question(dominators, header)) }
    }

    pub fn bounds(&self) -> Result<Option<Bounds<'m>>> {
        let mut raw = LoopBounds {
            variable: null_mut(),
            initial: null_mut(),
            step: null_mut(),
            last: null_mut(),
            compared: null_mut(),
            predicate: null_mut(),
            direction: 0,
        };
        // SAFETY: `header` heads a loop of `dominators`.
        let found = self.evolve(|dominators, header| unsafe { rllvm_loop_bounds(dominators, header, &mut raw) })?;
        // SAFETY: the values are in the loop's context, and the text is ours.
        Ok(found.then_some(raw).and_then(|raw| unsafe {
            let predicate = take_message(raw.predicate);
            let [variable, initial, step, last, compared] =
                [raw.variable, raw.initial, raw.step, raw.last, raw.compared]
                    .map(|value| Value::from_nullable(self.header.module(), value));
            let (variable, initial, last, compared) = (variable?, initial?, last?, compared?);
            Some(Bounds { variable, initial, step, last, compared, predicate, direction: raw.direction })
        }))
    }

    pub fn trips(&self) -> Result<Trips> {
        let mut raw = LoopTrips { exact: f64::NAN, most: f64::NAN, back_edges: null_mut() };
        // SAFETY: `header` heads a loop of `dominators`, and the text is ours.
        let formula = self.evolve(|dominators, header| unsafe {
            rllvm_loop_trips(dominators, header, &mut raw);
            take_message(raw.back_edges)
        })?;
        let known = |count: f64| (!count.is_nan()).then_some(count);
        Ok(Trips {
            exact: known(raw.exact),
            most: known(raw.most),
            back_edges: (!formula.is_empty()).then_some(formula),
        })
    }
}
