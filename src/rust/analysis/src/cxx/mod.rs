//! Reads C++ packages through what Rcpp and cpp11 promise, rather than through their code. See `docs/cxx.md`.

mod calls;
mod classes;
mod conversions;
mod empty;
mod glue;

use crate::api::Api;
use crate::program::Program;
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
