//! Bounds the name of a class that is picked from constants, or spelt letter by letter.

use crate::api::Model;
use crate::engine::{Context, Site};
use crate::program::{Call, FunctionId, Operand, Operation, Register};
use crate::types::TypeSet;
use rustc_hash::FxHashSet;

const MOST_STEPS: usize = 500;

/// `None` stands for any letter.
type Pattern = Vec<Option<u8>>;

/// The types of the package's classes that the call of `R_do_new_object()` at `site` may name. `None` if the name may
/// come from anywhere else, such as from R.
pub fn types_by_spelling(context: &Context, callers: &[Site], site: Site) -> Option<TypeSet> {
    if context.classes.is_empty() {
        return None;
    }
    let patterns = patterns(context, &[callers, &[site]].concat())?;
    let differences = |name: &str, pattern: &Pattern| {
        let pairs = name.bytes().zip(pattern).filter(|(own, letter)| letter.is_some_and(|it| it != *own));
        (name.len() == pattern.len()).then(|| pairs.count())
    };
    let types_within = |pattern: &Pattern, most: usize| {
        let own =
            context.classes.iter().filter(|class| differences(class.0, pattern).is_some_and(|count| count <= most));
        own.map(|class| *class.1).reduce(|all, one| all | one)
    };
    // A family of classes may have members that only the C code provides for yet. Making one of those is an error.
    let has_own = patterns.iter().any(|pattern| types_within(pattern, 0).is_some());
    let may_be_kin = |pattern: &Pattern| {
        has_own && !is_basic(&pattern.iter().flatten().map(|it| char::from(*it)).collect::<String>())
    };
    let types_of = |pattern: &Pattern| {
        types_within(pattern, 0).or_else(|| types_within(pattern, 1).filter(|_| may_be_kin(pattern)))
    };
    // A table of names ends with an empty one.
    patterns.iter().filter(|pattern| !pattern.is_empty()).map(types_of).reduce(|all, one| Some(all? | one?))?
}

/// Whether R itself defines the class, as one whose objects have no class attribute.
pub fn is_basic(name: &str) -> bool {
    TypeSet::named(name).is_some() || ["numeric", "matrix", "array", "name", "call"].contains(&name)
}

fn call_at<'a>(context: &Context<'a>, site: Site) -> Option<&'a Call> {
    context.instruction(site.function, site.register)?.as_call()
}

fn model(context: &Context, call: &Call) -> Option<Model> {
    context.rows[call.callee.function()?]?.model
}

/// Follows the first argument of the last of these nested calls back to the strings that it may come from.
fn patterns(context: &Context, sites: &[Site]) -> Option<Vec<Pattern>> {
    let program = context.program;
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let last = sites.len() - 1;
    let mut waiting = vec![(last, call_at(context, sites[last])?.arguments.first()?.value)];
    while let Some((level, operand)) = waiting.pop() {
        let function = &program.functions[sites[level].function];
        let register = match operand {
            Operand::Global(global, _) if context.is_fixed(global) => {
                found.push(program.text_at(operand)?.bytes().map(Some).collect());
                continue;
            }
            Operand::Null | Operand::Undefined => continue,
            _ => operand.register().filter(|_| seen.len() < MOST_STEPS)?,
        };
        if !seen.insert((level, register)) {
            continue;
        }
        if (register as usize) < function.parameters.len() {
            let caller = level.checked_sub(1)?;
            waiting.push((caller, call_at(context, sites[caller])?.arguments.get(register as usize)?.value));
            continue;
        }
        let sources =
            match context.instruction(sites[level].function, register).map(|instruction| &instruction.operation) {
                None => {
                    let phi =
                        function.blocks.iter().flat_map(|block| &block.phis).find(|phi| phi.result == register)?;
                    phi.incoming.iter().map(|edge| edge.1).collect()
                }
                Some(Operation::Select { yes, no, .. }) => vec![*yes, *no],
                Some(Operation::Copy(source)) => vec![*source],
                Some(Operation::Offset { base, bytes: 0, indices }) if indices.is_empty() => vec![*base],
                Some(Operation::Call(call)) => match model(context, call)? {
                    Model::Protect | Model::ClassDefinition => vec![call.arguments.first()?.value],
                    _ => return None,
                },
                Some(Operation::Load { address, .. }) => table(context, sites[level].function, *address)?,
                Some(Operation::Local { .. }) => {
                    found.push(buffer(context, sites[level].function, register)?);
                    continue;
                }
                Some(_) => return None,
            };
        waiting.extend(sources.into_iter().map(|source| (level, source)));
    }
    Some(found)
}

/// The pointers in the array that holds an address, if it never changes.
fn table(context: &Context, id: FunctionId, mut address: Operand) -> Option<Vec<Operand>> {
    if let Operation::Offset { base, .. } = context.instruction(id, address.register()?)?.operation {
        address = base;
    }
    let Operand::Global(global, _) = address else { return None };
    let contents = context.program.globals[global].contents.as_ref().filter(|_| context.is_fixed(global))?;
    Some(contents.cells.iter().map(|cell| cell.2).collect())
}

/// The text of a local array that starts as a constant, and in which only letters at fixed places change.
fn buffer(context: &Context, id: FunctionId, local: Register) -> Option<Pattern> {
    let function = &context.program.functions[id];
    let place = |operand: Operand| match &context.instruction(id, operand.register()?)?.operation {
        Operation::Offset { base, bytes, indices } if *base == Operand::Register(local) && indices.is_empty() => {
            usize::try_from(*bytes).ok()
        }
        _ => (operand == Operand::Register(local)).then_some(0),
    };
    let mut merged = function.blocks.iter().flat_map(|block| &block.phis).flat_map(|phi| &phi.incoming);
    if merged.any(|edge| place(edge.1).is_some()) {
        return None;
    }
    let (mut text, mut changed) = (None, Vec::new());
    for instruction in function.instructions() {
        let mut is_involved = false;
        instruction.for_each_operand(|operand| is_involved |= place(operand).is_some());
        match &instruction.operation {
            _ if !is_involved || place(Operand::Register(instruction.result)).is_some() => {}
            Operation::Load { .. } => {}
            Operation::Store { address, size: 1, .. } => changed.push(place(*address)?),
            Operation::Call(call) if text.is_none() && model(context, call) == Some(Model::CopyMemory) => {
                place(call.arguments.first()?.value).filter(|at| *at == 0)?;
                let source = call.arguments.get(1)?.value;
                text = context
                    .program
                    .text_at(source)
                    .filter(|_| matches!(source, Operand::Global(id, _) if context.is_fixed(id)));
                text.as_ref()?;
            }
            Operation::Call(call) => {
                let mut given = call.arguments.iter().enumerate().filter(|argument| place(argument.1.value).is_some());
                given.all(|(position, _)| only_reads(context, call, position)).then_some(())?;
            }
            _ => return None,
        }
    }
    let mut pattern: Pattern = text?.bytes().map(Some).collect();
    for at in changed {
        *pattern.get_mut(at)? = None;
    }
    Some(pattern)
}

fn only_reads(context: &Context, call: &Call, position: usize) -> bool {
    call.callee.function().is_some_and(|callee| match context.rows[callee] {
        Some(row) => row.parameters.get(position).or(row.parameters.last()).is_some_and(|one| one.writes.is_empty()),
        None => context.effects[callee].written.get(position) == Some(&Some(false)),
    })
}
