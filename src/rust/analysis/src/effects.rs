//! What each function may do, whatever the path: which memory it writes, and whether it collects or jumps.
//!
//! This is all that is needed of numerical code, which is most code, so the interpreter skips it.

use crate::api::{Contract, Model, Role, Source};
use crate::program::{
    Call, Function, FunctionId, GlobalId, Kind, Operand, Operation, Operator, Program, Register, Terminator,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// Some memory, in terms that a function's caller can translate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Region {
    /// What a parameter points to.
    Parameter(usize),
    /// Whatever can be reached from there.
    Beyond(usize),
    /// Made by this instruction.
    Local(Register),
    Global(GlobalId),
    Unknown,
}

type Regions = SmallVec<[Region; 2]>;

/// A pointer with more possible targets than this is no longer followed.
const MOST_REGIONS: usize = 80;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    pub collects: bool,
    pub raises: bool,
    pub returns: bool,
    pub handles_objects: bool,
    pub allocates: bool,
    pub frees: bool,
    /// It may change the type or length of an object.
    pub retypes: bool,
    /// Globals count as `Unknown` here; `GlobalUse` has the detail.
    pub writes: BTreeSet<Region>,
    /// Pointers to these are left where they cannot be followed.
    pub leaks: BTreeSet<Region>,
    /// Where the result may point. `Local` stands for new memory.
    pub result: BTreeSet<Region>,
    /// Where the pointers in that new memory may point.
    pub result_holds: BTreeSet<Region>,
}

/// Which globals can change after start-up.
#[derive(Debug)]
pub struct GlobalUse {
    pub written: Vec<bool>,
    pub leaked: Vec<bool>,
}

impl GlobalUse {
    pub fn new(program: &Program) -> Self {
        let mut leaked = vec![false; program.globals.len()];
        for cell in program.globals.iter().flat_map(|global| &global.contents).flat_map(|contents| &contents.cells) {
            if let Operand::Global(global, _) = cell.2 {
                leaked[global] = true;
            }
        }
        Self { written: vec![false; leaked.len()], leaked }
    }
}

impl Effects {
    /// `Some(false)` only when proven.
    pub fn writes_parameter(&self, position: usize) -> Option<bool> {
        let touches = |regions: &BTreeSet<Region>| {
            regions.contains(&Region::Parameter(position)) || regions.contains(&Region::Beyond(position))
        };
        let may_be_found = touches(&self.leaks) && self.writes.contains(&Region::Unknown);
        if touches(&self.writes) { Some(true) } else { (!may_be_found).then_some(false) }
    }
}

pub struct Scan<'a> {
    program: &'a Program,
    rows: &'a [Option<&'a Contract>],
    known: &'a [Effects],
    globals: &'a mut GlobalUse,
    found: Effects,
    targets: Vec<Regions>,
    holds: FxHashMap<Register, Regions>,
    changed: bool,
}

impl<'a> Scan<'a> {
    /// `known` has the effects of the functions that `id` calls.
    pub fn run(
        program: &'a Program,
        rows: &'a [Option<&'a Contract>],
        known: &'a [Effects],
        globals: &'a mut GlobalUse,
        id: FunctionId,
    ) -> Effects {
        let function = &program.functions[id];
        let mut targets = vec![Regions::new(); function.register_count];
        for (position, parameter) in function.parameters.iter().enumerate() {
            targets[position].extend(may_point(parameter.kind).then_some(Region::Parameter(position)));
        }
        let mut scan = Self {
            program,
            rows,
            known,
            globals,
            found: known[id].clone(),
            targets,
            holds: FxHashMap::default(),
            changed: true,
        };
        while std::mem::take(&mut scan.changed) {
            scan.pass(function);
        }
        scan.found.returns = scan.can_return(function);
        scan.found
    }

    fn can_return(&self, function: &Function) -> bool {
        let stops =
            |call: &Call| call.unwind.is_none() && call.callee.function().is_some_and(|callee| !self.returns(callee));
        let mut seen = vec![false; function.blocks.len()];
        let mut waiting = vec![0];
        while let Some(id) = waiting.pop() {
            let block = &function.blocks[id];
            if std::mem::replace(&mut seen[id], true)
                || block.instructions.iter().filter_map(|one| one.as_call()).any(stops)
            {
                continue;
            }
            if matches!(block.terminator, Terminator::Return(_)) {
                return true;
            }
            waiting.extend(block.successors());
        }
        false
    }

    fn returns(&self, id: FunctionId) -> bool {
        let callee = &self.program.functions[id];
        self.rows[id]
            .map_or(!callee.never_returns && (!callee.is_defined() || self.known[id].returns), |row| !row.never_returns)
    }

    fn pass(&mut self, function: &Function) {
        for block in &function.blocks {
            for phi in block.phis.iter().filter(|phi| may_point(phi.kind)) {
                phi.incoming.iter().for_each(|edge| self.assign(phi.result, self.of(edge.1)));
            }
            for instruction in &block.instructions {
                let regions = self.operation(instruction.result, instruction.kind, &instruction.operation);
                if may_point(instruction.kind) {
                    self.assign(instruction.result, regions);
                }
            }
            if let Terminator::Return(Some(value)) = block.terminator {
                let returned = self.of(value);
                let new: Regions =
                    returned.iter().copied().filter(|region| matches!(region, Region::Local(_))).collect();
                let held = self.reachable(&new);
                let anonymous = |region| if let Region::Local(_) = region { Region::Local(0) } else { region };
                self.found.result.extend(returned.into_iter().map(anonymous));
                self.found.result_holds.extend(held.into_iter().map(anonymous));
            }
        }
    }

    fn operation(&mut self, result: Register, kind: Kind, operation: &Operation) -> Regions {
        match operation {
            Operation::Local => return [Region::Local(result)].into_iter().collect(),
            Operation::Load { address, .. } if may_point(kind) => return self.contents(&self.of(*address)),
            Operation::Store { address, value, .. } => {
                let places = self.of(*address);
                self.write(&places);
                self.store(&places, &self.of(*value));
            }
            Operation::Offset { base: value, .. } | Operation::Copy(value) => return self.of(*value),
            // The difference of two pointers is no pointer.
            Operation::Arithmetic { operator: Operator::Subtract, right, .. } if !self.of(*right).is_empty() => {}
            Operation::Arithmetic { left: a, right: b, .. } | Operation::Select { yes: a, no: b, .. } => {
                return self.of_all(&[*a, *b]);
            }
            Operation::Pure { operands, .. } => return self.of_all(operands),
            Operation::Opaque(operands) => return self.unknown_use(&self.of_all(operands)),
            Operation::Call(call) => return self.call(result, call),
            _ => {}
        }
        Regions::new()
    }

    fn call(&mut self, result: Register, call: &Call) -> Regions {
        let arguments: Vec<Regions> = call.arguments.iter().map(|argument| self.of(argument.value)).collect();
        for callback in call.arguments.iter().filter_map(|argument| argument.value.function()) {
            self.found.collects |= self.known[callback].collects;
            self.found.raises |= self.known[callback].raises;
        }
        let all = || arguments.iter().flatten().copied().collect::<Regions>();
        let Some(id) = call.callee.function() else { return self.unknown_use(&all()) };
        let callee = &self.program.functions[id];
        match self.rows[id] {
            Some(row) => self.apply_row(result, row, &arguments),
            None if callee.is_defined() => {
                let extra: Regions = arguments.iter().skip(callee.parameters.len()).flatten().copied().collect();
                if !extra.is_empty() {
                    self.unknown_use(&extra);
                }
                self.apply_effects(result, &self.known[id], &arguments)
            }
            None if callee.only_reads => {
                self.reachable(&all()).into_iter().chain(all()).chain([Region::Unknown]).collect()
            }
            None => self.unknown_use(&all()),
        }
    }

    fn apply_row(&mut self, result: Register, row: &Contract, arguments: &[Regions]) -> Regions {
        self.found.collects |= row.collects;
        self.found.raises |= row.raises;
        self.found.handles_objects |= row.handles_objects();
        self.found.allocates |= row.result.source == Source::Heap;
        self.found.retypes |= matches!(row.model, Some(Model::SetType | Model::SetLength));
        let argument = |position: usize| arguments.get(position).cloned().unwrap_or_default();
        let new: Regions = [Region::Local(result)].into_iter().collect();
        for (position, regions) in arguments.iter().enumerate() {
            let Some(parameter) = row.use_of(position) else {
                if !regions.is_empty() {
                    self.unknown_use(regions);
                }
                continue;
            };
            if row.writes(position) {
                self.write(regions);
            }
            if parameter.stored || parameter.into.is_some() {
                self.leak(regions);
            }
            match parameter.role {
                Role::Callback => drop(self.unknown_use(&[])),
                Role::Freed => {
                    self.found.frees = true;
                    self.store(&new, &self.contents(regions));
                }
                _ => {}
            }
        }
        if row.model == Some(Model::CopyMemory) {
            self.store(&argument(0), &self.contents(&argument(1)));
        }
        match row.result.source {
            Source::Argument(position) | Source::Data(position) | Source::Within(position) => argument(position),
            Source::Child(position, _) => self.contents(&argument(position)),
            _ if row.model == Some(Model::Coerce) => argument(0),
            Source::Heap | Source::Memory => new,
            Source::Fresh | Source::Held | Source::Permanent | Source::Copy(_) | Source::Unknown => {
                [Region::Unknown].into_iter().collect()
            }
            _ => Regions::new(),
        }
    }

    fn apply_effects(&mut self, result: Register, callee: &Effects, arguments: &[Regions]) -> Regions {
        self.found.collects |= callee.collects;
        self.found.raises |= callee.raises;
        self.found.handles_objects |= callee.handles_objects;
        self.found.allocates |= callee.allocates;
        self.found.frees |= callee.frees;
        self.found.retypes |= callee.retypes;
        let translate = |scan: &Self, regions: &BTreeSet<Region>| -> Regions {
            let argument = |position: usize| arguments.get(position).cloned().unwrap_or_default();
            let each = regions.iter().flat_map(|region| match *region {
                Region::Parameter(position) => argument(position),
                Region::Beyond(position) => scan.reachable(&argument(position)),
                Region::Local(_) => [Region::Local(result)].into_iter().collect(),
                other => [other].into_iter().collect(),
            });
            each.collect()
        };
        let written = translate(self, &callee.writes);
        self.write(&written);
        // Any pointer that the callee stores there is one that it leaked.
        if callee.leaks.contains(&Region::Unknown) {
            self.store(&written, &[Region::Unknown]);
        }
        self.leak(&translate(self, &callee.leaks));
        self.store(&[Region::Local(result)], &translate(self, &callee.result_holds));
        translate(self, &callee.result)
    }

    fn of(&self, operand: Operand) -> Regions {
        match operand {
            Operand::Register(register) => self.targets[register as usize].clone(),
            Operand::Global(global, _) if !self.program.globals[global].constant => {
                [Region::Global(global)].into_iter().collect()
            }
            Operand::Global(..) => [Region::Unknown].into_iter().collect(),
            _ => Regions::new(),
        }
    }

    fn of_all(&self, operands: &[Operand]) -> Regions {
        operands.iter().flat_map(|operand| self.of(*operand)).collect()
    }

    fn assign(&mut self, register: Register, regions: Regions) {
        let spilled = add(&mut self.targets[register as usize], &regions, &mut self.changed);
        self.leak(&spilled);
    }

    fn contents(&self, places: &[Region]) -> Regions {
        let mut held = Regions::new();
        for place in places {
            match *place {
                Region::Parameter(position) | Region::Beyond(position) => held.push(Region::Beyond(position)),
                Region::Local(local) => held.extend(self.holds.get(&local).into_iter().flatten().copied()),
                Region::Global(_) | Region::Unknown => held.push(Region::Unknown),
            }
        }
        held
    }

    fn reachable(&self, places: &[Region]) -> Regions {
        let mut found = Regions::new();
        let mut waiting = self.contents(places);
        while let Some(region) = waiting.pop() {
            if !found.contains(&region) {
                found.push(region);
                waiting.extend(self.contents(&[region]));
            }
        }
        found
    }

    fn write(&mut self, places: &[Region]) {
        for place in places {
            match *place {
                Region::Local(_) => {}
                Region::Global(global) => {
                    self.globals.written[global] = true;
                    self.found.writes.insert(Region::Unknown);
                }
                outer => drop(self.found.writes.insert(outer)),
            }
        }
    }

    fn store(&mut self, places: &[Region], values: &[Region]) {
        for place in places.iter().filter(|_| !values.is_empty()) {
            if let Region::Local(local) = place {
                let spilled = add(self.holds.entry(*local).or_default(), values, &mut self.changed);
                self.leak(&spilled);
            } else {
                self.leak(values);
                // Whoever loads the pointer again sees it as `Beyond` or `Unknown`.
                self.found.leaks.insert(Region::Unknown);
                self.found.writes.insert(Region::Unknown);
            }
        }
    }

    fn leak(&mut self, regions: &[Region]) {
        for region in self.reachable(regions).into_iter().chain(regions.iter().copied()) {
            match region {
                Region::Local(local) => {
                    drop(add(self.holds.entry(local).or_default(), &[Region::Unknown], &mut self.changed))
                }
                Region::Global(global) => self.globals.leaked[global] = true,
                outer => drop(self.found.leaks.insert(outer)),
            }
        }
    }

    fn unknown_use(&mut self, regions: &[Region]) -> Regions {
        self.leak(regions);
        self.found.writes.insert(Region::Unknown);
        [Region::Unknown].into_iter().collect()
    }
}

/// Pointers also travel as 64-bit integers.
fn may_point(kind: Kind) -> bool {
    matches!(kind, Kind::Pointer | Kind::Other | Kind::Integer(64..))
}

/// Adds regions to a set, and gives back those that did not fit.
fn add(set: &mut Regions, regions: &[Region], changed: &mut bool) -> Regions {
    let mut spilled = Regions::new();
    for region in regions {
        let is_full = set.len() >= MOST_REGIONS && !set.contains(region);
        spilled.extend(is_full.then_some(*region));
        let region = if is_full { Region::Unknown } else { *region };
        if !set.contains(&region) {
            set.push(region);
            *changed = true;
        }
    }
    spilled
}
