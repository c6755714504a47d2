//! LLVM's natural loops, and what scalar evolution knows of them.

pub(crate) mod nesting;

use std::ffi::{c_char, c_void};
use std::ptr::{self, null_mut};

use crate::analyses::dominators::{Flow, Point};
use crate::child::with_stack;
use crate::core::value::{Block, Function};
use crate::ffi::take_message;
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::{Error, Result, Value};

/// As deep as clang lets braces nest.
const MAX_DEPTH: u32 = 256;

/// Scalar evolution takes seconds over so many loops in a row, and its time grows with their cube.
const MAX_EVOLVING_LOOPS: usize = 250;

const STACK_PER_INSTRUCTION: usize = 4096;

/// `Parent` and `Children` are the headers of those loops, and `Guard` is a branch.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Part {
    Blocks,
    Latches,
    Exiting,
    Exits,
    PreHeader,
    Entering,
    Parent,
    Children,
    Guard,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub enum Property {
    SimplifyForm,
    RotatedForm,
    AnnotatedParallel,
}

#[repr(C)]
struct RawBounds {
    values: [LLVMValueRef; 5],
    predicate: *mut c_char,
    direction: i32,
}

#[repr(C)]
struct RawTrips {
    exact: f64,
    most: f64,
    back_edges: *mut c_char,
}

type Sink = unsafe extern "C" fn(*mut c_void, LLVMValueRef);

unsafe extern "C" {
    fn rllvm_loop_header(flow: *mut c_void, block: LLVMValueRef) -> LLVMValueRef;
    fn rllvm_loop_depth(flow: *mut c_void, block: LLVMValueRef) -> u32;
    fn rllvm_loop_contains(flow: *mut c_void, header: LLVMValueRef, block: LLVMValueRef) -> bool;
    fn rllvm_loop_part(flow: *mut c_void, header: LLVMValueRef, part: Part, sink: Sink, to: *mut c_void);
    fn rllvm_loop_has(flow: *mut c_void, header: LLVMValueRef, property: Property) -> bool;
    fn rllvm_loop_bounds(flow: *mut c_void, header: LLVMValueRef, bounds: &mut RawBounds) -> bool;
    fn rllvm_loop_trips(flow: *mut c_void, header: LLVMValueRef, trips: &mut RawTrips);
}

/// How the shim returns a list.
///
/// # Safety
/// `to` points to a `Vec<T>` that nobody else is using.
pub(crate) unsafe extern "C" fn push<T>(to: *mut c_void, item: T) {
    // SAFETY: the caller's promise.
    unsafe { (*to.cast::<Vec<T>>()).push(item) }
}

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
    pub flow: Flow<'m>,
    header: Block<'m>,
}

impl<'m> Flow<'m> {
    /// As [`Flow::of`], for questions about loops.
    pub fn with_loops(function: Function<'m>) -> Result<Self> {
        let flow = Self::of(function)?;
        if flow.nesting().depth > MAX_DEPTH {
            let name = function.name();
            return Err(Error::argument(format!("The loops of `{name}` are nested more than {MAX_DEPTH} deep.")));
        }
        Ok(flow)
    }

    fn nesting(&self) -> nesting::Nesting {
        *self.analyses.nesting.get_or_init(|| nesting::measure(self))
    }

    /// The innermost loop around `point`.
    pub fn loop_for(&self, point: Point<'m>) -> Option<Loop<'m>> {
        let block = point.block;
        // SAFETY: the block is in the analysed function, and so is the header.
        let header = unsafe { Value::from_nullable(block.module(), rllvm_loop_header(self.raw(), block.raw())) }?;
        Some(Loop { flow: self.clone(), header })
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
        // SAFETY: `header` heads a loop of `flow`.
        unsafe { rllvm_loop_contains(self.flow.raw(), self.header.raw(), point.block.raw()) }
    }

    pub fn part(&self, part: Part) -> Vec<Value<'m>> {
        let mut found: Vec<LLVMValueRef> = Vec::new();
        // SAFETY: `header` heads a loop of `flow`, and the shim sends values of its function.
        unsafe {
            rllvm_loop_part(self.flow.raw(), self.header.raw(), part, push, ptr::from_mut(&mut found).cast());
            found.into_iter().map(|raw| Value::from_raw(self.header.module(), raw)).collect()
        }
    }

    pub fn has(&self, property: Property) -> bool {
        // SAFETY: `header` heads a loop of `flow`.
        unsafe { rllvm_loop_has(self.flow.raw(), self.header.raw(), property) }
    }

    /// Asks scalar evolution, which recurses along chains of instructions, unless there are too many loops.
    fn evolve<T: Default>(&self, question: impl FnOnce(*mut c_void, LLVMValueRef) -> T) -> Result<T> {
        if self.flow.nesting().loops > MAX_EVOLVING_LOOPS {
            return Ok(T::default());
        }
        let (flow, header) = (self.flow.raw(), self.header.raw());
        // SAFETY: LLVM keeps nothing in thread-local storage for these, and the questions use only the shim.
        unsafe { with_stack(STACK_PER_INSTRUCTION * self.flow.analyses.instruction_count, || question(flow, header)) }
    }

    pub fn bounds(&self) -> Result<Option<Bounds<'m>>> {
        let mut raw = RawBounds { values: [null_mut(); 5], predicate: null_mut(), direction: 0 };
        // SAFETY: `header` heads a loop of `flow`.
        let found = self.evolve(|flow, header| unsafe { rllvm_loop_bounds(flow, header, &mut raw) })?;
        // SAFETY: the values are in the loop's context, and the text is ours.
        Ok(found.then_some(raw).and_then(|raw| unsafe {
            let predicate = take_message(raw.predicate);
            let [variable, initial, step, last, compared] =
                raw.values.map(|value| Value::from_nullable(self.header.module(), value));
            let (variable, initial, last, compared) = (variable?, initial?, last?, compared?);
            Some(Bounds { variable, initial, step, last, compared, predicate, direction: raw.direction })
        }))
    }

    pub fn trips(&self) -> Result<Trips> {
        let mut raw = RawTrips { exact: f64::NAN, most: f64::NAN, back_edges: null_mut() };
        // SAFETY: `header` heads a loop of `flow`, and the text is ours.
        let formula = self.evolve(|flow, header| unsafe {
            rllvm_loop_trips(flow, header, &mut raw);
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
