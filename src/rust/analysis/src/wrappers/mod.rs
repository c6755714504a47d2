//! Reads C++ packages through what Rcpp and cpp11 promise, rather than through their code. See `docs/cxx.md`.

mod classes;
mod conversions;
mod empty;
mod glue;
mod library;

use crate::api::Api;
use crate::program::{Call, Function, Instruction, Program};
use std::borrow::Cow;

/// Takes the wrappers' plumbing out of `program`, and adds a row for each conversion that it uses.
pub fn unwrap<'a>(program: &mut Program, api: &'a Api) -> Cow<'a, Api> {
    let mut api = Cow::Borrowed(api);
    if (0..program.functions.len()).any(|id| program.is_library(id)) {
        let conversions = conversions::find(program);
        glue::simplify(program, &conversions);
        conversions::describe(program, &conversions, api.to_mut());
    }
    api
}

/// The direct calls in a function, with their callees.
fn calls<'a>(
    program: &'a Program,
    function: &'a Function,
) -> impl Iterator<Item = (&'a Instruction, &'a Call, &'a Function)> {
    function.instructions().filter_map(|instruction| {
        let call = instruction.as_call()?;
        Some((instruction, call, &program.functions[call.callee.function()?]))
    })
}
