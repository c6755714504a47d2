//! Prints the states of one function, to show why the analysis says what it does.

use super::{Event, Observer, View};
use crate::domain::{Linear, ObjectId, Value};
use crate::program::FunctionId;

pub struct Dump {
    symbol: String,
    run: Vec<String>,
    /// Those of the last complete run.
    pub lines: Vec<String>,
}

impl Dump {
    pub fn new(symbol: &str) -> Self {
        Self { symbol: symbol.to_owned(), run: Vec::new(), lines: Vec::new() }
    }
}

impl Observer for Dump {
    fn on(&mut self, at: &View, event: &Event) {
        let functions = &at.context.program.functions;
        let what = match event {
            _ if functions[at.outermost().function].name != self.symbol => return,
            Event::Call(call) => &functions[call.callee].source_name,
            Event::Return { .. } => "return",
            _ => return,
        };
        let branches = at.ledger.trace.branches(at.state.trace).take(8);
        let path: Vec<String> = branches.map(|branch| format!("{}>{}", branch.from.line, branch.to.line)).collect();
        let doubt = if at.state.may_be_infeasible { ", may be infeasible" } else { "" };
        let (line, depth) = (at.site.location.line, number(at, &at.state.depth));
        let indent = "  ".repeat(at.callers.len());
        self.run.push(format!("{indent}{line}: {what}, depth {depth}{doubt}, after {}", path.join(" ")));
        for (register, value) in at.state.registers() {
            let name = at.function().variable(*register).map_or_else(|| format!("%{register}"), str::to_owned);
            let value = match value {
                Value::Number(value) => number(at, value),
                Value::Pointer(pointer) => object(at, pointer.object),
            };
            self.run.push(format!("{indent}    {name} = {value}"));
        }
    }

    fn end_run(&mut self, _: FunctionId, is_complete: bool) {
        let run = std::mem::take(&mut self.run);
        if is_complete && !run.is_empty() {
            self.lines = run;
        }
    }
}

fn number(at: &View, value: &Linear) -> String {
    let terms: String = value.terms.iter().map(|(symbol, factor)| format!("{factor} s{} + ", symbol.0)).collect();
    let range = if terms.is_empty() { String::new() } else { format!(" in {}", at.range(value)) };
    format!("{terms}{}{range}", value.constant)
}

fn object(at: &View, id: ObjectId) -> String {
    let (object, types) = (at.state.object(id), at.types(id));
    let flags = [
        (object.escaped, " escaped"),
        (object.unknown_origin, " unknown-origin"),
        (object.alias_set.is_some(), " aliased"),
        (at.state.stack.iter().any(|entry| entry.object == id), " protected"),
        (at.state.resources.holds(id), " held"),
    ];
    let flags: String = flags.into_iter().filter_map(|(is_set, word)| is_set.then_some(word)).collect();
    let types = if types.is_informative() { types.to_string() } else { "?".to_owned() };
    let inputs: String =
        object.inputs.iter().map(|path| format!(" input {}{:?}", path.parameter, path.steps)).collect();
    format!("#{id} {types}, {:?}, {} parts{flags}{inputs}", object.rooting, object.slots.len())
}
