use super::check::{Check, Run};
use super::evidence::{Detail, Evidence, Fault, Verdicts};
use super::paths::AnyPathCheck;
use super::routine::{Draft, Routine, Scope, Text};
use super::shared_constants::SharedConstants;
use super::write_intent::{Write, are_meant};
use crate::access::{Access, AccessPath};
use crate::api::Writes;
use crate::domain::ObjectId;
use crate::engine::event::{Event, Observer, View, object_at, pointers};
use crate::finding::Severity;
use crate::program::{FunctionId, Location, Operand, Operation, Register, lies_in};
use crate::results::Results;
use crate::types::C_MEMORY;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

const MOST_NAMED: usize = 4;

pub const CHECK: Check = Check {
    name: "mutated-argument",
    severity: Severity::Warning,
    summary: "The caller's object is changed in place.",
    help: "A `.Call` or `.External` routine writes into an argument, and has neither copied it nor asked whether it is \
        shared. Every R variable that shares the object then changes. `coerceVector()` is no copy when the type already \
        matches, nor is a vector of Rcpp's. The elements of a list from `shallow_duplicate()` or `lengthgets()` are still the \
        caller's, and all of R shares the result of `ScalarLogical()`. \
        Environments and external pointers are exempt, and so is a write in a large helper that takes an \
        integer flag and asks about sharing on some path.\n\n\
        In a package, a write is taken to be meant when the R code shows it: every call makes the vector anew, as \
        `double(n)` does, or passes the first argument of a replacement function; the routine only returns `NULL`, a count or a flag, has a \
        parameter such as `in_place`, or \
        some call drops or hides its result; or no R code that users can reach calls the routine. It is also meant when \
        the routine fills a vector that it neither reads nor returns, changes three arguments, or changes two that it \
        returns in a list. In a package where ten routines and more than half of those that write are meant to, only a write \
        after `coerceVector()` counts.\n\n\
        A write in a helper is one finding, at the write, which names the routines that reach it. To suppress it, put the \
        comment there, or at the call in each of those routines.",
    faulty: "SEXP first_to_one(SEXP x) {
    x = coerceVector(x, REALSXP);
    REAL(x)[0] = 1;
    return x;
}",
    correct: "SEXP first_to_one(SEXP x) {
    x = isReal(x) ? duplicate(x) : coerceVector(x, REALSXP);
    REAL(x)[0] = 1;
    return x;
}",
    run: Run::Paths(|| {
        Box::new(MutatedArgument {
            verdicts: Verdicts::new(),
            constants: SharedConstants::new(),
            call: None,
            read: FxHashSet::default(),
        })
    }),
};

struct MutatedArgument {
    verdicts: Verdicts<Mutation>,
    constants: SharedConstants,
    /// The latest call: its register, its callee, and the objects that it passes.
    call: Option<(Register, FunctionId, Vec<Option<ObjectId>>)>,
    /// The parameters whose data this run may have read.
    read: FxHashSet<usize>,
}

struct Mutation {
    input: AccessPath,
    /// It is the result of a conversion, which may be the input itself.
    is_converted: bool,
    is_blind: bool,
    /// The innermost place in the package's own code that the engine saw.
    place: Location,
    /// The helper that is called there and makes the write, and the position at which it takes the object.
    helper: Option<(FunctionId, usize)>,
}

/// A routine's first write to one of its arguments.
struct Reach<'a> {
    write: Write<'a>,
    fault: &'a Fault<Mutation>,
}

impl Mutation {
    /// The class of an object says whether a conversion copies its slot, and what C memory points to may be no object.
    fn is_doubtful(&self, at: &View, object: ObjectId, writes: Writes) -> bool {
        match self.input.steps.last() {
            Some(Access::Attribute(_)) => self.is_converted,
            Some(Access::Anywhere) => writes != Writes::PARTS && at.types(object).has(C_MEMORY),
            _ => false,
        }
    }
}

impl Detail for Mutation {
    fn is_same(a: &Fault<Self>, b: &Fault<Self>) -> bool {
        a.detail.input == b.detail.input
    }

    /// A helper may change its arguments: the fault is that of the routine which lends it R's.
    fn is_helpers(_: &Fault<Self>, _: &Fault<Self>) -> bool {
        false
    }
}

impl Observer for MutatedArgument {
    fn on(&mut self, at: &View, event: &Event) {
        match *event {
            Event::Access { address, is_load: true, .. } => self.note_read(at, address.object),
            Event::Call(call) => pointers(call.arguments)
                .filter(|(_, data)| data.interior)
                .for_each(|(_, data)| self.note_read(at, data.object)),
            _ => {}
        }
        match *event {
            Event::Call(call) if at.context.program.functions[call.callee].is_defined() => {
                let objects = (0..call.arguments.len()).map(|position| object_at(call.arguments, position));
                self.call = Some((at.site.register, call.callee, objects.collect()));
            }
            Event::Call(_) => self.call = None,
            Event::Write { object, writes, unasked } => {
                self.constants.on(at, object, writes);
                let mutations = unasked.iter().map(|input| self.mutation(at, object, input.clone()));
                for mutation in Vec::from_iter(mutations.filter(|one| !one.is_doubtful(at, object, writes))) {
                    let fault = Fault::new(at, Some(object), mutation);
                    self.verdicts.fault(at, fault, Evidence::OnePath);
                }
            }
            _ => {}
        }
    }

    fn end_run(&mut self, function: FunctionId, is_complete: bool) {
        self.verdicts.end_run(function, is_complete);
        self.constants.end_run(function, is_complete);
        self.read.clear();
    }
}

impl AnyPathCheck for MutatedArgument {
    fn drafts(&self, scope: &Scope) -> Vec<Draft> {
        let routines: Vec<Routine> =
            scope.own_functions.iter().map(|id| scope.routine(*id)).filter(Routine::takes_objects).collect();
        let mut by_line: BTreeMap<_, (Location, Vec<Reach>)> = BTreeMap::new();
        let reaches: Vec<Reach> = routines.iter().flat_map(|routine| self.reaches(routine)).collect();
        let meant = are_meant(&Vec::from_iter(reaches.iter().map(|reach| &reach.write)), scope);
        let mut reported = FxHashSet::default();
        for (reach, _) in reaches.into_iter().zip(meant).filter(|(_, is_meant)| !is_meant) {
            let argument = (reach.write.routine.id, reach.write.argument.clone());
            if reported.insert(argument.clone()) {
                let place = self.place_of_write(scope.results, &reach.fault.detail);
                // Without debug info, nothing tells one write from another.
                let apart = (place.line == 0).then_some(argument);
                by_line.entry((place.file, place.line, apart)).or_insert((place, Vec::new())).1.push(reach);
            }
        }
        by_line
            .into_values()
            .map(|(place, reaches)| describe(place, &reaches))
            .chain(self.constants.drafts(scope))
            .collect()
    }

    fn gap(&self, _: &Routine) -> Option<&'static str> {
        None
    }
}

impl MutatedArgument {
    fn reaches<'a>(&'a self, routine: &'a Routine) -> impl Iterator<Item = Reach<'a>> {
        self.verdicts.of(routine.id).iter().filter_map(move |fault| {
            let Mutation { ref input, is_converted, is_blind, .. } = fault.detail;
            (!copies_at_first_change(routine, input)).then_some(())?;
            let write = Write { routine, argument: argument_of(input, routine)?, input, is_converted, is_blind };
            Some(Reach { write, fault })
        })
    }

    fn note_read(&mut self, at: &View, object: ObjectId) {
        self.read.extend(at.state.object(object).inputs.iter().map(|input| input.parameter));
    }

    fn mutation(&self, at: &View, object: ObjectId, input: AccessPath) -> Mutation {
        let program = at.context.program;
        let mut sites = at.callers.iter().chain([&at.site]).rev();
        let own = sites.find(|site| !program.is_library(site.function)).unwrap_or(&at.site);
        let call = self
            .call
            .as_ref()
            .filter(|call| call.0 == at.site.register && *own == at.site && !program.is_library(call.1));
        let helper = call.and_then(|(_, callee, objects)| {
            let is_written = |position: usize| at.context.effects[*callee].written.get(position) != Some(&Some(false));
            Some((*callee, (0..objects.len()).find(|at| objects[*at] == Some(object) && is_written(*at))?))
        });
        let is_converted = at.state.object(object).alias_set.is_some() && !at.state.object(object).exact;
        let is_blind = !self.read.contains(&input.parameter)
            && match helper {
                Some((helper, position)) => self
                    .verdicts
                    .of(helper)
                    .iter()
                    .any(|own| own.detail.is_blind && own.detail.input.parameter == position),
                None => at.instruction(at.site.register).is_some_and(|one| one.as_call().is_none()),
            };
        Mutation { input, is_converted, is_blind, place: own.location, helper }
    }

    /// Goes down through the helpers that were replaced by their summaries.
    fn place_of_write(&self, results: &Results, mutation: &Mutation) -> Location {
        let (mut place, mut next, mut seen) = (mutation.place, mutation.helper, FxHashSet::default());
        while let Some((helper, position)) = next.filter(|step| seen.insert(*step)) {
            let own = self.verdicts.of(helper).iter().find(|fault| fault.detail.input.parameter == position);
            let found = own
                .map(|fault| (fault.detail.place, fault.detail.helper))
                .or_else(|| first_write(results, helper, position));
            let Some(inner) = found.filter(|inner| inner.0.line > 0) else { break };
            (place, next) = inner;
        }
        place
    }
}

/// Where numerical code, which is not interpreted, stores through a parameter or hands it to a helper that does.
fn first_write(results: &Results, id: FunctionId, position: usize) -> Option<(Location, Option<(FunctionId, usize)>)> {
    let mut derived = FxHashSet::from_iter([position as Register]);
    for block in &results.program.functions[id].blocks {
        let is_in = |derived: &FxHashSet<Register>, operand: Operand| {
            operand.register().is_some_and(|it| derived.contains(&it))
        };
        for phi in &block.phis {
            if phi.incoming.iter().any(|edge| is_in(&derived, edge.1)) {
                derived.insert(phi.result);
            }
        }
        for instruction in &block.instructions {
            match &instruction.operation {
                Operation::Offset { base, .. } | Operation::Copy(base) if is_in(&derived, *base) => {
                    derived.insert(instruction.result);
                }
                Operation::Store { address, .. } if is_in(&derived, *address) => {
                    return Some((instruction.location, None));
                }
                Operation::Call(call) => {
                    let Some(callee) = call.callee.function() else { continue };
                    let is_written = |at: &usize| results.effects[callee].written.get(*at) == Some(&Some(true));
                    if let Some(at) = (0..call.arguments.len())
                        .filter(is_written)
                        .find(|at| is_in(&derived, call.arguments[*at].value))
                    {
                        return Some((
                            instruction.location,
                            (!results.program.is_library(callee)).then_some((callee, at)),
                        ));
                    }
                }
                _ => {}
            }
        }
    }
    None
}

impl Reach<'_> {
    fn subject(&self) -> String {
        let part = if self.write.argument == self.fault.detail.input { "" } else { "a part of " };
        format!("{part}the caller's `{}`", self.write.routine.wording.input(&self.write.argument))
    }
}

/// Whether a routine copies an argument, and asks if a variable is still that argument.
fn copies_at_first_change(routine: &Routine, input: &AccessPath) -> bool {
    let is_copied = routine.scope.results.summaries[routine.id].usage.get(input).is_some_and(|usage| usage.is_copied);
    let parameter = Operand::Register(input.parameter as Register);
    let is_variable = |other| {
        routine.function.blocks.iter().flat_map(|block| &block.phis).any(|phi| Operand::Register(phi.result) == other)
    };
    is_copied
        && routine.function.instructions().any(|one| match one.operation {
            Operation::Compare { left, right, .. } => {
                left == parameter && is_variable(right) || right == parameter && is_variable(left)
            }
            _ => false,
        })
}

fn describe(place: Location, reaches: &[Reach]) -> Draft {
    let Reach { write: Write { routine, .. }, fault } = reaches[0];
    let by_routine: Vec<&[Reach]> = reaches.chunk_by(|a, b| a.write.routine.id == b.write.routine.id).collect();
    let conversions = fault.made().into_iter().filter(|_| fault.detail.is_converted);
    let mut steps: Vec<_> =
        conversions.map(|(location, _)| (location, "may be the argument itself".to_owned())).collect();
    let indirect = reaches.iter().filter(|reach| reach.fault.location != place);
    steps.extend(indirect.map(|reach| (reach.fault.location, "through this call".to_owned())));
    steps.push((place, "written here".to_owned()));

    let subjects: Vec<String> = by_routine[0].iter().map(Reach::subject).collect();
    let mut message =
        format!("{} {} changed in place", listed(&subjects), if subjects.len() == 1 { "is" } else { "are" });
    if by_routine.len() > 1 || fault.location != place {
        let names = by_routine
            .iter()
            .map(|same| same[0].write.routine.function.source_name.split('(').next().unwrap_or_default());
        message = format!("{message}, through {}", listed(&names.map(|name| format!("{name}()")).collect::<Vec<_>>()));
    }
    let program = &routine.scope.results.program;
    let fix = match routine.function.callees().any(|callee| lies_in(&program.functions[callee], "4Rcpp")) {
        true => "Change a copy from Rcpp::clone(). A vector that is assigned, or passed by value, is no copy.".into(),
        false => "Change a copy from duplicate(), or copy it when MAYBE_REFERENCED() is true.".into(),
    };
    let call = |reach: &Reach| {
        (reach.write.routine.function.source_name.clone(), routine.scope.results.span(reach.fault.location))
    };
    Draft { reached_from: reaches.iter().map(call).collect(), ..routine.draft(place, Text { message, steps, fix }) }
}

fn listed(items: &[String]) -> String {
    match items {
        _ if items.len() > MOST_NAMED => {
            format!("{} and {} more", items[..MOST_NAMED - 1].join(", "), items.len() + 1 - MOST_NAMED)
        }
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// The argument of the routine in which a written input lies.
fn argument_of(input: &AccessPath, routine: &Routine) -> Option<AccessPath> {
    // What hangs from an external pointer is there to be changed.
    if input.steps.iter().any(|step| matches!(step, Access::Field(_))) {
        return None;
    }
    match routine.wording.pairlist {
        Some(pairlist) => Some(AccessPath::external(pairlist, routine.wording.external(input)?.0)),
        None => Some(AccessPath::root(input.parameter)),
    }
}
