//! Computing a call with LLVM's `Evaluator`, which runs no machine code.

mod obstacles;

use std::ptr;

use serde::{Deserialize, Serialize};

use crate::child::{Budget, in_child};
use crate::core::value::{Constant, Function, GlobalVariable};
use crate::ffi::push;
use crate::llvm_sys::core::{LLVMSetInitializer, LLVMTypeOf};
use crate::llvm_sys::prelude::LLVMValueRef;
use crate::sys::{Verdict, rllvm_drop_unused_constants, rllvm_evaluate};
use crate::{Error, Module, Result, Value};

/// The evaluator recurses on calls, can take exponential time, and unpacks arrays of any size.
const BUDGET: Budget = Budget { seconds: 10, bytes: 1 << 30 };

#[derive(Serialize, Deserialize)]
enum Refusal {
    Declined,
    LocalEscapes,
}

/// What a call does.
#[derive(Default)]
pub struct Effects<'m> {
    /// `None` for `void`.
    pub value: Option<Constant<'m>>,
    /// Each changed variable, with its new initializer.
    pub changes: Vec<(GlobalVariable<'m>, Constant<'m>)>,
    /// The variables that the call passes to `llvm.invariant.start`.
    pub invariants: Vec<GlobalVariable<'m>>,
}

/// The effects, or else at least one reason why they are unknown.
pub type Evaluation<'m> = std::result::Result<Effects<'m>, Vec<String>>;

impl Effects<'_> {
    pub fn commit(&self) {
        for (global, initializer) in &self.changes {
            // SAFETY: the evaluator keeps a variable's type, and the constant refers to no local.
            unsafe { LLVMSetInitializer(global.raw(), initializer.raw()) };
            global.module().mark_edited();
        }
    }
}

impl Module {
    /// Deletes the addresses that an evaluation computed, which would show as users of their
    /// globals. Like an edit, it ends the life of any constant without a use or a handle.
    pub fn drop_unused_constants(&self) {
        // SAFETY: the module is live.
        unsafe { rllvm_drop_unused_constants(self.raw()) }
    }
}

impl<'m> Function<'m> {
    /// Fails unless this is a valid definition with `count` parameters.
    pub fn check_evaluable(self, count: usize) -> Result<()> {
        let (name, wanted) = (self.name(), self.parameters().count());
        if self.is_declaration() {
            return Err(Error::argument(format!("`{name}` is only declared, so it has no body to evaluate.")));
        }
        if count != wanted {
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(Error::argument(format!("`{name}` takes {wanted} argument{plural}, not {count}.")));
        }
        self.module().verify()
    }

    pub fn evaluate(self, arguments: &[Constant<'m>]) -> Result<Evaluation<'m>> {
        self.check_evaluable(arguments.len())?;
        for (index, (parameter, argument)) in self.parameters().zip(arguments).enumerate() {
            // SAFETY: both values are live.
            if unsafe { LLVMTypeOf(parameter.raw()) != LLVMTypeOf(argument.raw()) } {
                let (wanted, given) = (parameter.stored_type().text(), argument.stored_type().text());
                return Err(Error::argument(format!("Argument {} must have type {wanted}, not {given}.", index + 1)));
            }
        }
        let rehearsal = in_child(BUDGET, || Ok(self.run(arguments).map(drop)))?;
        let reasons = match rehearsal {
            Ok(Ok(())) => match obstacles::uncopied_argument(self, arguments) {
                Some(reason) => vec![reason],
                None => return Ok(self.run(arguments).map_err(|_| obstacles::find(self))),
            },
            Ok(Err(Refusal::LocalEscapes)) => {
                vec![format!("`{}` returns the address of a local variable, or leaves one in a global", self.name())]
            }
            Ok(Err(Refusal::Declined)) => obstacles::find(self),
            Err(cause) => vec![format!("`{}` is too much to evaluate: {cause}", self.name())],
        };
        Ok(Err(reasons))
    }

    /// Only for arguments that `evaluate` has checked.
    fn run(self, arguments: &[Constant<'m>]) -> std::result::Result<Effects<'m>, Refusal> {
        let module = self.module();
        let arguments: Vec<_> = arguments.iter().map(|argument| argument.raw()).collect();
        let (mut changes, mut invariants) = (Vec::<LLVMValueRef>::new(), Vec::<LLVMValueRef>::new());
        let mut value = ptr::null_mut();
        // SAFETY: the arguments fit a verified definition. The results are read only after a
        // success, when they are constants that outlive the evaluator.
        unsafe {
            let (changed, invariant) = ((&raw mut changes).cast(), (&raw mut invariants).cast());
            let (start, count) = (arguments.as_ptr(), arguments.len());
            let verdict = rllvm_evaluate(self.raw(), start, count, &mut value, changed, invariant, Some(push));
            match verdict {
                Verdict::Evaluated => {}
                Verdict::Declined => return Err(Refusal::Declined),
                Verdict::LocalEscapes => return Err(Refusal::LocalEscapes),
            }
            let change = |pair: &[_]| (Value::from_raw(module, pair[0]), Value::from_raw(module, pair[1]));
            Ok(Effects {
                value: Value::from_nullable(module, value),
                changes: changes.chunks(2).map(change).collect(),
                invariants: invariants.into_iter().map(|raw| Value::from_raw(module, raw)).collect(),
            })
        }
    }
}
