//! Runs a function on symbolic arguments, with less care each time that its fuel runs out.

use super::interpreter::Effort;
use super::{Context, Interpreter, Observer};
use crate::access::{AccessPath, Aspect};
use crate::domain::{Object, OriginKind, Reason, State, Value};
use crate::program::{FunctionId, Kind, Operand};
use crate::summary::Summary;

const EFFORTS: [Effort; 3] = [
    Effort { states: 8, expands: true, unrolls: true, fuel_per_instruction: 150, is_last: false },
    Effort { states: 2, expands: true, unrolls: true, fuel_per_instruction: 150, is_last: false },
    Effort { states: 1, expands: false, unrolls: false, fuel_per_instruction: 300, is_last: true },
];
/// For numerical code of which only the resources are of interest.
const LIGHT_EFFORTS: [Effort; 2] =
    [Effort { states: 3, expands: true, unrolls: false, fuel_per_instruction: 150, is_last: false }, EFFORTS[2]];

pub fn summarise(context: &Context, observer: &mut dyn Observer, id: FunctionId) -> Summary {
    summarise_for(context, observer, id, &[])
}

/// For calls whose first arguments are `constants`, apart from those that are `Operand::Unknown`.
pub(super) fn summarise_for(
    context: &Context,
    observer: &mut dyn Observer,
    id: FunctionId,
    constants: &[Operand],
) -> Summary {
    let function = &context.program.functions[id];
    let give_up = |reason| Summary { problem: Some(reason), ..Summary::from_effects(function, &context.effects[id]) };
    if context.flow(id).is_none() {
        return give_up(Reason::DeepLoops);
    }
    if function.callees().any(|callee| context.program.functions[callee].returns_twice) {
        return give_up(Reason::Setjmp);
    }
    let mut attempt = |effort: Effort| {
        let mut interpreter = Interpreter::new(context, observer, id, effort);
        let start = interpreter.start(constants);
        let exits = interpreter.run(id, vec![start]);
        let summary = (interpreter.fuel > 0).then(|| interpreter.summary(id, exits));
        observer.end_run(id, summary.is_some());
        summary
    };
    let efforts = if context.is_light[id] { &LIGHT_EFFORTS[..] } else { &EFFORTS };
    // Constants seldom make up for what was too much without them.
    let first = if constants.is_empty() { 0 } else { context.summaries[id].failed_tries };
    let outcome = |(failed_tries, effort): (usize, &Effort)| Some(Summary { failed_tries, ..attempt(*effort)? });
    efforts.iter().enumerate().skip(first).find_map(outcome).unwrap_or_else(|| give_up(Reason::OutOfFuel))
}

impl Interpreter<'_> {
    fn start(&mut self, constants: &[Operand]) -> State {
        let mut state = State::default();
        state.push_frame();
        for (register, parameter) in (0..).zip(&self.context.program.functions[self.site.function].parameters) {
            let path = AccessPath::root(register as usize);
            let value: Value = match (parameter.kind, constants.get(register as usize)) {
                (Kind::Integer(_), Some(constant @ Operand::Integer(_)))
                | (Kind::Pointer, Some(constant @ (Operand::Global(..) | Operand::Function(_)))) => {
                    self.value(&mut state, *constant, parameter.kind)
                }
                (Kind::Pointer, _) => {
                    let object = self.input_object(path, self.origin(OriginKind::Parameter));
                    state.add(Object { variable: Some((self.site.function, register)), ..object }).into()
                }
                _ => self.ledger.symbols.input(&path, Aspect::Number).into(),
            };
            self.takes_flags |= matches!(parameter.kind, Kind::Integer(_)) && self.is_helper();
            state.set(register, value);
        }
        state
    }
}
