//! Works through a program from callees to callers, and decides which functions to interpret, and how.

use crate::api::{Api, Refusal, Source};
use crate::checks::{self, PathChecks};
use crate::engine::event::Observer;
use crate::engine::{self, Context, Dump};
use crate::finding::Report;
use crate::graph::{Edge, Flow, Group, imports};
use crate::package::{Classes, Package};
use crate::program::{FunctionId, Kind, Program};
use crate::results::Results;
use crate::stop::Stop;
use crate::summary::Summary;
use crate::{cxx, effects, entries};
use rustc_hash::FxHashSet;

/// A helper that costs no more than this many instructions is interpreted anew at each call, which
/// keeps everything that its arguments imply. Larger ones are replaced by their summaries.
const INLINE_OBJECT_HELPER: usize = 700;
/// Nor may it take more fuel than this, as nested loops do.
const INLINE_WORK: usize = 1200;
const INLINE_PLAIN_HELPER: usize = 40;
const DEEPEST_INLINE: usize = 10;
/// Rounds in which the summaries of a few mutually recursive functions may settle.
const RECURSION_ROUNDS: usize = 4;
const LARGEST_RECURSION: usize = 6;
/// A function that took more fuel than this is not run again once the globals are known.
const MOST_WORK_TO_REPEAT: usize = 150_000;

/// What has been learnt of one program, with the faults that were met on the way.
pub struct Analysis {
    pub results: Results,
    path_checks: PathChecks,
}

impl Analysis {
    /// `None` if `keep_going`, which is asked every few milliseconds, says to stop.
    pub fn new(program: Program, api: &Api, classes: &Classes, keep_going: &dyn Fn() -> bool) -> Option<Self> {
        let mut path_checks = PathChecks::new(checks::ALL);
        Some(Self { results: analyse(program, api, classes, keep_going, &mut path_checks)?, path_checks })
    }

    pub fn findings(&self, package: &Package) -> Report {
        self.path_checks.report(&self.results, package)
    }
}

/// The states of one function at each call and return, for someone who works on the analysis.
pub fn dump(
    program: Program,
    api: &Api,
    classes: &Classes,
    keep_going: &dyn Fn() -> bool,
    symbol: &str,
) -> Option<Vec<String>> {
    let mut dump = Dump::new(symbol);
    analyse(program, api, classes, keep_going, &mut dump)?;
    Some(dump.lines)
}

fn analyse(
    mut program: Program,
    api: &Api,
    classes: &Classes,
    keep_going: &dyn Fn() -> bool,
    observer: &mut dyn Observer,
) -> Option<Results> {
    let owners = cxx::owners(&program, api);
    // Once the code of Rcpp and cpp11 is copied in, what it calls looks like the package's own doing.
    let refused = imports(&program, Refusal::of);
    let (api, exposed) = cxx::unwrap(&mut program, api);
    let api = &api;
    effects::set_aside_counting_calls(&mut program, api);
    let stop = Stop::new(keep_going);
    let mut context = Context::new(&program, api, classes, &stop)?;
    context.owners = owners;
    let registered = entries::registered(&program, &context.rows);
    let allocators = program.own_functions().filter(|id| context.effects[*id].allocates);
    let serves_allocator = context.calls.reached_from(allocators, Edge::CALL);
    let (storers, routines) =
        (context.globals.storers().collect(), registered.iter().map(|one| one.function).collect());
    let mut driver = Driver { storers, routines, context, observer, serves_allocator };
    driver.summarise_all()?;
    let Context { effects, summaries, calls, .. } = driver.context;
    Some(Results { program, calls, effects, summaries, registered, exposed, api: Api::clone(api), refused })
}

struct Driver<'a> {
    context: Context<'a>,
    observer: &'a mut dyn Observer,
    /// A function that allocates calls it, and so needs to know when it raises an error.
    serves_allocator: Vec<bool>,
    storers: FxHashSet<FunctionId>,
    /// The functions that are registered with R.
    routines: FxHashSet<FunctionId>,
}

impl Driver<'_> {
    fn summarise_all(&mut self) -> Option<()> {
        let Context { program, ref calls, ref globals, .. } = self.context;
        let groups = calls.groups_in_order_of_use(program);
        let is_early =
            calls.reached_from(globals.storers().chain(globals.stored_functions()), Edge::CALL | Edge::ARGUMENT);
        self.summarise_groups(groups.iter().filter(|group| is_early[group.members[0]]))?;
        self.context.globals.learn(program, &self.context.summaries);

        let mut is_due = vec![false; is_early.len()];
        for Group { members, .. } in &groups {
            let is_outdated = |id: &FunctionId| {
                let may_gain = || {
                    self.context.globals.is_read_by(&program.functions[*id])
                        || self.context.calls.targets(*id, Edge::all()).any(|target| is_due[target])
                };
                !is_early[*id] || self.context.summaries[*id].work <= MOST_WORK_TO_REPEAT && may_gain()
            };
            let is_any = members.iter().any(is_outdated);
            members.iter().for_each(|id| is_due[*id] = is_any);
        }
        self.summarise_groups(groups.iter().filter(|group| is_due[group.members[0]]))?;
        // Seldom, a function turns out to change an object that was taken to stay as it was stored.
        while self.context.globals.allow_for_changes(program, &self.context.summaries) {
            program.own_functions().for_each(|id| self.context.forget_summary(id));
            self.summarise_groups(groups.iter())?;
        }
        Some(())
    }

    fn summarise_groups<'g>(&mut self, groups: impl Iterator<Item = &'g Group>) -> Option<()> {
        for Group { members, is_recursive } in groups {
            for id in members {
                self.context.forget_summary(*id);
                self.context.is_light[*id] = !self.deals_with_r(*id);
            }
            if *is_recursive {
                self.summarise_recursive(members);
            } else {
                self.summarise(members[0]);
            }
            if self.context.stop.is_asked() {
                return None;
            }
            // A function that calls itself is interpreted in place once, and its inner calls use its summary.
            if let [id] = members[..] {
                self.context.inlined[id] = self.inline_cost(id);
                self.context.specialised.allow(id, !is_recursive && self.context.summaries[id].has_alternatives());
            }
            for id in members {
                if !self.context.is_inlined(*id) {
                    self.context.forget_flow(*id);
                }
            }
        }
        Some(())
    }

    fn needs_interpreting(&self, id: FunctionId) -> bool {
        !self.context.program.is_library(id) && (self.deals_with_r(id) || self.handles_resources(id))
    }

    fn handles_resources(&self, id: FunctionId) -> bool {
        let Context { program, rows, effects, summaries, calls, owners, .. } = &self.context;
        let function = &program.functions[id];
        let passes_resources = |callee: FunctionId| match rows[callee] {
            Some(row) if row.result.source == Source::Memory => function.result == Kind::Pointer,
            Some(row) => row.result.source == Source::Heap || row.frees(),
            None if program.is_library(callee) => false,
            None => {
                summaries[callee].passes_resources() || effects[callee].allocates && self.context.is_inlined(callee)
            }
        };
        // That a helper draws is all that its callers need to know.
        let may_be_routine = || self.routines.contains(&id) || function.external && !calls.is_used(id);
        effects[id].moves_generator
            || effects[id].draws.is_some() && may_be_routine()
            || function.callees().any(passes_resources)
            || !owners.is_empty() && function.instructions().any(|one| owners.contains_key(&one.location))
    }

    fn deals_with_r(&self, id: FunctionId) -> bool {
        let (function, effects) = (&self.context.program.functions[id], &self.context.effects[id]);
        // A routine can return R_NilValue, or its argument, without any call.
        let may_return_object =
            function.result == Kind::Pointer && function.declared_result.as_ref().is_none_or(|result| result.is_sexp());
        let may_leak = effects.raises && (effects.allocates || self.serves_allocator[id]);
        effects.handles_objects || may_return_object || may_leak || self.storers.contains(&id)
    }

    fn summarise(&mut self, id: FunctionId) {
        if self.needs_interpreting(id) {
            self.context.summaries[id] = engine::summarise(&self.context, self.observer, id);
        }
    }

    /// Starts from "never returns" and repeats. If that does not settle, recursive calls are unknown.
    fn summarise_recursive(&mut self, group: &[FunctionId]) {
        let members: Vec<FunctionId> = group.iter().copied().filter(|id| self.needs_interpreting(*id)).collect();
        if members.len() <= LARGEST_RECURSION {
            let unknown: Vec<Summary> =
                members.iter().map(|id| std::mem::take(&mut self.context.summaries[*id])).collect();
            for _ in 0..RECURSION_ROUNDS {
                let mut settled = true;
                for id in &members {
                    let next = engine::summarise(&self.context, self.observer, *id).merged();
                    settled &= next.acts_like(&self.context.summaries[*id]);
                    self.context.summaries[*id] = next;
                }
                if settled {
                    return;
                }
            }
            members.iter().zip(unknown).for_each(|(id, summary)| self.context.summaries[*id] = summary);
            // A second pass tells each what those after it do.
            members.iter().filter(|_| members.len() > 1).for_each(|id| self.summarise(*id));
        }
        members.iter().for_each(|id| self.summarise(*id));
    }

    fn inline_cost(&self, id: FunctionId) -> Option<(usize, usize)> {
        let function = &self.context.program.functions[id];
        let callees = function.callees().filter_map(|callee| self.context.inlined[callee]);
        let (size, depth) =
            callees.fold((function.register_count, 1), |own, callee| (own.0 + callee.0, own.1.max(callee.1 + 1)));
        let is_cheap = match !self.context.program.is_library(id) && self.deals_with_r(id) {
            true => {
                size <= INLINE_OBJECT_HELPER
                    && self.context.summaries[id].problem.is_none()
                    && self.context.summaries[id].work <= INLINE_WORK
            }
            // What a library does with objects and the protect stack is its own affair.
            false if self.context.effects[id].handles_objects => false,
            false => {
                // Where a search stops matters to a caller that uses it as an index.
                let is_simple = |flow: &Flow| match &flow.loops[..] {
                    [only] => {
                        let counts_only = function.blocks[only.head].phis.len() == 1;
                        only.search.is_some() && counts_only && matches!(function.result, Kind::Integer(32 | 64))
                    }
                    loops => loops.is_empty(),
                };
                size <= INLINE_PLAIN_HELPER && self.context.flow(id).is_some_and(is_simple)
            }
        };
        (is_cheap && depth <= DEEPEST_INLINE && !function.variadic).then_some((size, depth))
    }
}
