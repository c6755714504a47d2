//! Rewrites code that uses Rcpp or cpp11 as code that uses R's API. See `docs/cxx.md`.

mod calls;
mod classes;
mod comparisons;
mod conversions;
mod destructors;
mod edit;
mod empty;
mod follow;
mod glue;
mod helpers;
mod modules;
mod names;
mod rows;
mod strings;
mod temporaries;
mod tidy;
mod unwinding;

use crate::api::Api;
use crate::program::{FunctionId, Program};
pub use destructors::owners;
use follow::Follower;
use names::Names;
use std::borrow::Cow;

/// Gives `api` with a row for each library function that is not followed, and the routines of Rcpp's modules with
/// the names that R knows.
pub fn unwrap<'a>(program: &mut Program, api: &'a Api) -> (Cow<'a, Api>, Vec<(FunctionId, String)>) {
    if !(0..program.functions.len()).any(|id| program.is_wrapper_code(id)) {
        return (Cow::Borrowed(api), Vec::new());
    }
    let (mut api, names) = (api.clone(), Names::new(program));
    let conversions = conversions::find(program);
    let mut routines = glue::simplify(program, &conversions);
    routines.iter().for_each(|id| glue::relocate(program, *id));
    conversions::describe(program, &conversions, &mut api);
    let idle = rows::describe(program, &names, &mut api);
    let own: Vec<FunctionId> = program.own_functions().collect();
    let exposed = modules::add_routines(program, &names, &own);

    let mut follower = Follower::new(program, &mut api, &names, idle);
    let users = own.into_iter().filter(|id| follower.expand(*id)).collect();
    for routine in &exposed {
        follower.expand(routine.function);
        routine.call_directly(follower.program);
        routines.push(routine.function);
    }
    helpers::copy_into(&mut follower, &routines, &users);
    names.respell(program);
    (Cow::Owned(api), exposed.into_iter().map(|routine| (routine.function, routine.name)).collect())
}
