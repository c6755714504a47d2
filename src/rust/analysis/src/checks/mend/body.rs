//! A function as a graph of what it does to the protect stack, beside its text.

use crate::api::Contract;
use crate::checks::routine::Scope;
use crate::program::{Declared, Function, FunctionId, Instruction, Kind, Location, Operand, Terminator};
use crate::source::{Code, Statement};
use rustc_hash::FxHashSet;

/// Words that change the stack, or the paths, when the preprocessor chooses other lines.
const DECISIVE: [&str; 7] =
    ["PROTECT", "UNPROTECT", "Rf_protect", "Rf_unprotect", "PROTECT_WITH_INDEX", "return", "goto"];

/// A block, and the position of an instruction in it. The terminator comes after the last.
pub type Point = (usize, usize);
pub type Points = FxHashSet<Point>;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Protect,
    Release(Operand),
    /// A helper, or `UNPROTECT_PTR()`, changes the depth by this much.
    Shift(Option<i64>),
    Return,
    Other,
}

pub struct Body<'a> {
    pub scope: &'a Scope<'a>,
    pub id: FunctionId,
    pub function: &'a Function,
    pub code: Code<'a>,
    predecessors: Vec<Vec<usize>>,
}

impl<'a> Body<'a> {
    pub fn new(scope: &'a Scope<'a>, id: FunctionId) -> Option<Self> {
        let function = &scope.results.program.functions[id];
        let own = locations(function).filter(|location| location.file == function.location.file);
        let lines = function.location.line..=own.map(|location| location.line).max()?;
        let code = scope.package.source(&scope.results.span(function.location)?)?.code_on(lines);
        let mut predecessors = vec![Vec::new(); function.blocks.len()];
        for (from, block) in function.blocks.iter().enumerate() {
            block.successors().into_iter().for_each(|to| predecessors[to].push(from));
        }
        Some(Self { scope, id, function, code, predecessors })
    }

    /// Whether another platform may protect, release or return where this one does not.
    pub fn has_unread_paths(&self) -> bool {
        let compiled: FxHashSet<u32> = locations(self.function).map(|location| location.line).collect();
        self.code.conditional_lines(&DECISIVE).iter().any(|line| !compiled.contains(line))
    }

    pub fn points(&self) -> impl Iterator<Item = Point> + use<'a> {
        let blocks = self.function.blocks.iter().enumerate();
        blocks.flat_map(|(id, block)| (0..=block.instructions.len()).map(move |at| (id, at)))
    }

    pub fn instruction(&self, (block, at): Point) -> Option<&'a Instruction> {
        self.function.blocks[block].instructions.get(at)
    }

    pub fn callee(&self, point: Point) -> Option<FunctionId> {
        self.instruction(point)?.as_call()?.callee.function()
    }

    pub fn location(&self, point: Point) -> Location {
        self.instruction(point).map_or(self.function.blocks[point.0].location, |one| one.location)
    }

    pub fn token(&self, location: Location) -> Option<usize> {
        self.code.token_at((location.line, location.column)).filter(|_| location.file == self.function.location.file)
    }

    pub fn statement(&self, location: Location) -> Option<Statement> {
        self.code.statement(self.token(location)?)
    }

    pub fn collects(&self, point: Point) -> bool {
        let is_call = self.instruction(point).is_some_and(|one| one.as_call().is_some());
        let collects =
            |id: FunctionId| self.row(id).map_or(self.scope.results.effects[id].collects, |row| row.collects);
        is_call && self.callee(point).is_none_or(collects)
    }

    /// Whether it is a call whose value may be an object. A library's function has no declared type, so any pointer counts.
    pub fn gives_object(&self, point: Point) -> bool {
        let Some(callee) = self.callee(point).map(|id| &self.scope.results.program.functions[id]) else { return false };
        let is_object = callee.declared_result.as_ref().map_or(callee.result == Kind::Pointer, Declared::is_sexp);
        is_object && self.action(point) == Action::Other
    }

    fn row(&self, id: FunctionId) -> Option<&'a Contract> {
        let function = &self.scope.results.program.functions[id];
        self.scope.results.api.row(&function.name).filter(|_| !function.is_defined())
    }

    pub fn is_balanced(&self) -> bool {
        self.scope.results.summaries[self.id].exits.iter().all(|exit| exit.balance == Some(0))
    }

    pub fn action(&self, point: Point) -> Action {
        let Some(instruction) = self.instruction(point) else {
            let is_return = || self.token(self.location(point)).is_some_and(|at| self.code.word(at) == "return");
            return match self.function.blocks[point.0].terminator {
                Terminator::Return(_) => Action::Return,
                Terminator::Jump(_) if is_return() => Action::Return,
                _ => Action::Other,
            };
        };
        let (Some(call), Some(callee)) = (instruction.as_call(), self.callee(point)) else { return Action::Other };
        match (self.scope.results.program.functions[callee].name.as_str(), call.arguments.first()) {
            ("Rf_protect" | "R_ProtectWithIndex", _) => Action::Protect,
            ("Rf_unprotect", Some(count)) => Action::Release(count.value),
            ("Rf_unprotect_ptr", _) => Action::Shift(Some(-1)),
            _ => {
                let mut balances = self.scope.results.summaries[callee].exits.iter().map(|exit| exit.balance);
                let first = balances.next().unwrap_or(Some(0));
                match first.filter(|_| balances.all(|other| other == first)) {
                    Some(0) => Action::Other,
                    change => Action::Shift(change),
                }
            }
        }
    }

    pub fn releases(&self) -> impl Iterator<Item = Point> {
        self.points().filter(|point| matches!(self.action(*point), Action::Release(_)))
    }

    pub fn next(&self, point: Point) -> Vec<Point> {
        let results = self.scope.results;
        let stops = |id: FunctionId| match &results.program.functions[id] {
            function if function.is_defined() => !results.effects[id].returns,
            function => function.never_returns || self.row(id).is_some_and(|row| row.never_returns),
        };
        match self.instruction(point) {
            Some(_) if self.callee(point).is_some_and(stops) => Vec::new(),
            Some(_) => vec![(point.0, point.1 + 1)],
            None if self.action(point) == Action::Return => Vec::new(),
            None => self.function.blocks[point.0].successors().into_iter().map(|block| (block, 0)).collect(),
        }
    }

    /// The targets, and the points from which a path reaches one without passing a barrier.
    pub fn leading_to(&self, targets: impl IntoIterator<Item = Point>, barriers: &[Point]) -> Points {
        let (mut found, mut waiting) = (Points::default(), Vec::from_iter(targets));
        while let Some(point) = waiting.pop() {
            if found.insert(point) {
                let end_of = |block: &usize| (*block, self.function.blocks[*block].instructions.len());
                let earlier = match point {
                    (block, 0) => self.predecessors[block].iter().map(end_of).collect(),
                    (block, at) => vec![(block, at - 1)],
                };
                let leads_here = |from: &Point| !barriers.contains(from) && self.next(*from).contains(&point);
                waiting.extend(earlier.into_iter().filter(leads_here));
            }
        }
        found
    }

    pub fn goes_into(&self, point: Point, points: &Points) -> bool {
        self.next(point).iter().any(|next| points.contains(next))
    }
}

fn locations(function: &Function) -> impl Iterator<Item = Location> {
    function.instructions().map(|one| one.location).chain(function.blocks.iter().map(|block| block.location))
}
