//! Copies the package's functions that use wrappers into the routines that call them.
//!
//! C++ passes and returns a wrapper in memory, whose contents a summary does not follow.

use super::edit::call_sites;
use super::follow::Follower;
use super::tidy::tidy;
use crate::api::Contract;
use crate::program::{Function, FunctionId};
use rustc_hash::FxHashSet;

/// The first function that a routine calls is copied whatever its size; others, while it stays this small.
const LARGEST_ROUTINE: usize = 8000;
const DEEPEST: usize = 4;

/// `users` are the functions that call a wrapper.
pub(super) fn copy_into(follower: &mut Follower, routines: &[FunctionId], users: &FxHashSet<FunctionId>) {
    let is_suitable = |id: &FunctionId| {
        let function = &follower.program.functions[*id];
        // One that protects by hand is judged by its own balance.
        let is_obstacle = |callee| {
            follower.row(callee).is_some_and(Contract::moves_protect_stack)
                || follower.program.functions[callee].returns_twice
        };
        !function.variadic && !routines.contains(id) && !function.callees().any(is_obstacle)
    };
    let helpers: FxHashSet<FunctionId> = users.iter().copied().filter(is_suitable).collect();
    for id in routines {
        let mut routine = follower.program.functions[*id].clone();
        let mut is_first = true;
        for _ in 0..DEEPEST {
            let size = routine.register_count;
            for (site, callee) in call_sites(&routine).into_iter().filter(|site| helpers.contains(&site.1)) {
                let helper: &Function = &follower.program.functions[callee];
                let is_small = routine.register_count + helper.register_count <= LARGEST_ROUTINE;
                if std::mem::take(&mut is_first) || is_small && !helper.callees().any(|inner| inner == callee) {
                    let helper = helper.clone();
                    follower.inline(&mut routine, site, helper);
                }
            }
            if routine.register_count == size {
                break;
            }
            tidy(&mut routine);
        }
        follower.program.functions[*id] = routine;
    }
}
