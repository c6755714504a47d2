//! The abstract interpreter: runs one function on symbolic arguments, and summarises what it does.

mod arithmetic;
mod call;
mod callbacks;
mod control;
mod instruction;
mod memory;
mod merge;
mod models;
mod objects;
mod protection;
mod replay;
mod results;
mod summary;
mod watch;

pub use summary::{Problem, Summary, Usage};

use crate::api::Writes;
use crate::domain::{Event, Facts, Ledger, Linear, Note, Object, ObjectId, Range, State, Value};
use crate::path::{Aspect, Path};
use crate::program::{Function, FunctionId, Kind, Location, Register};
use crate::types::TypeSet;
use crate::world::World;
use std::cell::Cell;
use std::collections::BTreeMap;

/// Holds the value that a call returns.
const RESULT: Register = Register::MAX;

/// How hard to try. When the fuel runs out, the function is run again with less care.
#[derive(Clone, Copy)]
struct Effort {
    /// The states that are kept apart at any point.
    states: usize,
    /// Whether helpers are interpreted in place, and loops of fixed length unrolled.
    expands: bool,
    fuel_per_instruction: usize,
}

const EFFORTS: [Effort; 3] = [
    Effort { states: 8, expands: true, fuel_per_instruction: 150 },
    Effort { states: 2, expands: true, fuel_per_instruction: 150 },
    Effort { states: 1, expands: false, fuel_per_instruction: 300 },
];
const SPARE_FUEL: usize = 30_000;
const FUEL_BETWEEN_POLLS: usize = 2000;

impl Effort {
    fn fuel(self, function: &Function) -> usize {
        SPARE_FUEL + self.fuel_per_instruction * (function.register_count + function.blocks.len())
    }
}

/// An instruction that is being run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Site {
    function: FunctionId,
    register: Register,
    location: Location,
}

struct Interpreter<'a> {
    world: &'a World<'a>,
    ledger: Ledger,
    effort: Effort,
    fuel: usize,
    /// The fuel at which to ask next whether the user wants to stop.
    next_poll: usize,
    site: Site,
    /// The calls in progress, from the outermost.
    callers: Vec<Site>,
    usage: BTreeMap<Path, Usage>,
    /// What it writes in objects that others can reach.
    writes_open: Writes,
    /// It writes through a pointer whose target is not known.
    writes_foreign: bool,
    reshapes_open: summary::Reshapes,
    /// It runs R code.
    evaluates: bool,
    writes_input: bool,
    /// The integer parameters of a helper, by position.
    flags: Vec<(usize, Linear)>,
    /// The facts under which a callee makes the write that is being applied.
    facts_at_write: Option<Facts>,
    /// How often it has relied on an input's being as it was given.
    inputs_trusted: Cell<usize>,
    /// It calls PROTECT or its like itself.
    moves_protect_stack: bool,
    is_balance_known: bool,
    /// Every path from here ends in an error.
    is_doomed: bool,
    watch: watch::Watch,
}

pub fn summarise(world: &World, id: FunctionId) -> Summary {
    let function = &world.program.functions[id];
    let give_up = |problem| Summary { problem: Some(problem), ..Summary::from_effects(function, &world.effects[id]) };
    if world.flow(id).is_none() {
        return give_up(Problem::DeepLoops);
    }
    let mut callees = function.instructions().filter_map(|one| one.as_call()?.callee.function());
    if callees.any(|callee| world.program.functions[callee].returns_twice) {
        return give_up(Problem::Setjmp);
    }
    let attempt = |effort: Effort| {
        let mut interpreter = Interpreter {
            world,
            ledger: Ledger::default(),
            effort,
            fuel: effort.fuel(function),
            next_poll: usize::MAX,
            site: Site { function: id, register: 0, location: function.location },
            callers: Vec::new(),
            usage: BTreeMap::new(),
            writes_open: Writes::empty(),
            writes_foreign: false,
            reshapes_open: summary::Reshapes::default(),
            evaluates: false,
            writes_input: false,
            flags: Vec::new(),
            facts_at_write: None,
            inputs_trusted: Cell::new(0),
            moves_protect_stack: false,
            is_balance_known: true,
            is_doomed: false,
            watch: watch::Watch::default(),
        };
        let start = interpreter.start();
        let exits = interpreter.run(id, vec![start]);
        (interpreter.fuel > 0).then(|| interpreter.summary(id, exits))
    };
    EFFORTS.into_iter().find_map(attempt).unwrap_or_else(|| give_up(Problem::TooMuchWork))
}

impl Interpreter<'_> {
    fn start(&mut self) -> State {
        let mut state = State::default();
        state.push_frame();
        for (register, parameter) in (0..).zip(&self.world.program.functions[self.site.function].parameters) {
            let path = Path::root(register as usize);
            let value: Value = match parameter.kind {
                Kind::Pointer => {
                    let object = self.input_object(path, self.note(Event::Parameter));
                    state.add(Object { variable: Some((self.site.function, register)), ..object }).into()
                }
                _ => self.ledger.symbols.input(&path, Aspect::Number).into(),
            };
            if let (Kind::Integer(_), Value::Number(flag), true) = (parameter.kind, &value, self.is_helper()) {
                self.flags.push((register as usize, flag.clone()));
            }
            state.set(register, value);
        }
        state
    }

    fn input_object(&mut self, path: Path, note: Note) -> Object {
        Object {
            length: Some(self.ledger.symbols.input(&path, Aspect::Length)),
            open: true,
            exact: true,
            inputs: [path.clone()].into(),
            ..Object::new(self.ledger.symbols.input(&path, Aspect::Type), note)
        }
    }

    /// False once the fuel is gone, which it is at once if the user wants to stop.
    fn can_go_on(&mut self) -> bool {
        if self.fuel <= self.next_poll {
            self.fuel = if self.world.stop.is_asked() { 0 } else { self.fuel };
            self.next_poll = self.fuel.saturating_sub(FUEL_BETWEEN_POLLS);
        }
        self.fuel > 0
    }

    fn note(&self, event: Event) -> Note {
        Note { location: self.site.location, event }
    }

    /// The place, in the function being summarised, that is being run.
    fn outermost(&self) -> Location {
        self.callers.first().unwrap_or(&self.site).location
    }

    fn range(&self, state: &State, value: &Linear) -> Range {
        state.facts.range(&self.ledger.symbols, value)
    }

    fn assume(&self, state: &mut State, value: &Linear, range: &Range) -> bool {
        state.facts.assume(&self.ledger.symbols, value, range)
    }

    fn types(&self, state: &State, id: ObjectId) -> TypeSet {
        state.types(&self.ledger.symbols, id)
    }

    fn kind_among(&mut self, types: TypeSet) -> Linear {
        self.ledger.symbols.unknown(types.into())
    }

    fn add_foreign(&mut self, state: &mut State, types: TypeSet, event: Event) -> ObjectId {
        let kind = self.kind_among(types);
        state.add(Object::foreign(kind, self.note(event)))
    }

    /// Records something about each input that the object may be.
    fn record(&mut self, state: &State, id: ObjectId, change: impl Fn(&mut Usage)) {
        for path in &state.object(id).inputs {
            change(self.usage.entry(path.clone()).or_default());
        }
    }
}
