//! What a call does to memory, from the callee's footprint or its row of the API table.

use super::footprint::{Footprint, OpenCall, holds_numbers};
use super::pointer::{Node, NodeId, Offset, Pointer, Targets};
use super::scan::Scan;
use crate::api::{Contract, Model, Role, Source};
use crate::program::{Call, Declared, FunctionId, Kind, Operand};

/// The pieces of new memory that one call keeps apart. Without a bound, they could double with each level of helpers.
const MOST_NEW: u32 = 16;
/// The calls through pointers that are followed from one instruction.
const MOST_FOLLOWED: usize = 32;
/// The calls through pointers that a function leaves to its caller.
const MOST_OPEN_CALLS: usize = 8;

impl Scan<'_> {
    pub fn call(&mut self, call: &Call) -> Targets {
        let arguments: Vec<Targets> = call.arguments.iter().map(|argument| self.of(argument.value)).collect();
        let size = match call.arguments.get(2).map(|argument| argument.value) {
            Some(Operand::Integer(size)) => Some(size),
            _ => None,
        };
        if let Some(id) = call.callee.function() {
            return self.call_function(id, &arguments, size);
        }
        match self.of(call.callee) {
            callees if callees.is_empty() && call.callee.register().is_none() => self.unknown_use(&flat(&arguments)),
            callees => self.call_pointer(&callees, &arguments),
        }
    }

    /// `size` is the third argument, if it is a constant.
    fn call_function(&mut self, id: FunctionId, arguments: &[Targets], size: Option<i64>) -> Targets {
        let callee = &self.program.functions[id];
        match self.rows[id] {
            Some(row) => {
                match arguments {
                    [to, from, ..] if row.model == Some(Model::CopyMemory) => self.memory.copy(to, from, size),
                    // `strtod` and its kin leave a pointer into the text in their last pointer argument.
                    [text, .., rest] if callee.name.contains("strtok") => self.point_into(rest, text),
                    [text, end, ..] if callee.name.contains("strto") => self.point_into(end, text),
                    _ => {}
                }
                self.apply_row(row, arguments)
            }
            None if callee.is_defined() => {
                let extra = flat(arguments.get(callee.parameters.len()..).unwrap_or_default());
                if !extra.is_empty() {
                    self.unknown_use(&extra);
                }
                self.apply_footprint(&self.known[id], arguments)
            }
            None if callee.only_reads => {
                let given = flat(arguments).shifted(Offset::ANY).sure_if(false);
                self.memory.reachable(&given).into_iter().chain(given).chain(Targets::unknown()).collect()
            }
            None => self.unknown_use(&flat(arguments)),
        }
    }

    fn new_memory(&mut self) -> Targets {
        self.memory.address(Node::New(self.site, 0))
    }

    fn point_into(&mut self, place: &Targets, text: &Targets) {
        self.memory.store(place, &text.clone().shifted(Offset::ANY));
    }

    fn call_pointer(&mut self, callees: &Targets, arguments: &[Targets]) -> Targets {
        let mut result = Targets::default();
        for callee in callees.iter() {
            let arguments: Vec<Targets> = arguments.iter().map(|one| one.clone().sure_if(callee.sure)).collect();
            self.calls_followed += 1;
            result.extend(match self.memory.piece(callee.node).node {
                _ if self.calls_followed > MOST_FOLLOWED => self.unknown_use(&flat(&arguments)),
                Node::Function(id) => self.call_function(id, &arguments, None),
                Node::Parameter(_) | Node::Held(..) | Node::Beyond(_) => self.leave_open(callee.node, &arguments),
                _ => self.unknown_use(&flat(&arguments)),
            });
        }
        result
    }

    fn leave_open(&mut self, callee: NodeId, arguments: &[Targets]) -> Targets {
        let same = |call: &OpenCall| call.callee == callee && call.arguments.len() == arguments.len();
        let at = self.open_calls.iter().position(same).unwrap_or(self.open_calls.len());
        if at == MOST_OPEN_CALLS {
            return self.unknown_use(&flat(arguments));
        } else if at == self.open_calls.len() {
            self.open_calls.push(OpenCall { callee, arguments: vec![Targets::default(); arguments.len()] });
        }
        for (known, given) in self.open_calls[at].arguments.iter_mut().zip(arguments) {
            self.memory.share(given);
            self.memory.merge(known, given);
        }
        Targets::unknown()
    }

    fn apply_row(&mut self, row: &Contract, arguments: &[Targets]) -> Targets {
        let calls_back = row.calls_back();
        // R code may call any routine, and so reach what the static variables hold.
        self.runs_foreign_code |= row.evaluates;
        let [mut callbacks, mut data, mut others, mut freed] = std::array::from_fn(|_| Targets::default());
        for (position, given) in arguments.iter().enumerate().filter(|(_, given)| !given.is_empty()) {
            let Some(parameter) = row.use_of(position) else {
                self.unknown_use(given);
                continue;
            };
            match parameter.role {
                _ if row.is_callback_data(position) => {
                    data.extend(given.clone());
                    continue;
                }
                Role::Memory | Role::Object if calls_back => others.extend(given.clone().shifted(Offset::ANY)),
                Role::Callback => callbacks.extend(given.clone()),
                Role::Freed => freed.extend(given.clone()),
                _ => {}
            }
            if parameter.changeable {
                let parts =
                    if parameter.role == Role::Object { self.memory.reachable(given) } else { Targets::default() };
                self.memory.write(&flat(&[given.clone(), parts]).sure_if(false));
            }
            if row.writes(position) {
                self.memory.write(given);
                if calls_back {
                    // Sorting moves pointers about.
                    self.memory.copy(given, given, None);
                }
            }
            if row.result.bare && !parameter.stored && matches!(parameter.into, Some((None, _))) {
                let object = self.new_memory().shifted(Offset::ANY);
                self.memory.store(&object, given);
            } else if parameter.stored || parameter.into.is_some() {
                self.memory.leak(given);
            }
        }
        self.call_back(&callbacks, &data, others);
        let argument = |position: usize| arguments.get(position).cloned().unwrap_or_default();
        match row.result.source {
            Source::Argument(position) | Source::Data(position) => argument(position),
            Source::Within(position) => argument(position).shifted(Offset::ANY),
            Source::Child(position, _) => self.memory.load(&argument(position).shifted(Offset::ANY)),
            _ if row.model == Some(Model::Coerce) => argument(0).sure_if(false),
            // `realloc` may give back the same memory.
            Source::Heap | Source::Memory => self.new_memory().into_iter().chain(freed).collect(),
            Source::Fresh if row.result.bare => self.new_memory(),
            // The copy may be shallow.
            Source::Copy(position) => {
                let copy = self.new_memory();
                self.memory.copy(&copy, &argument(position).sure_if(false), None);
                copy
            }
            Source::Fresh | Source::Held | Source::Permanent | Source::Unknown => Targets::unknown(),
            _ => Targets::default(),
        }
    }

    /// Runs the callbacks of a library function, which hands them the caller's `data` and perhaps its other arguments.
    fn call_back(&mut self, callbacks: &Targets, data: &Targets, others: Targets) {
        for callback in callbacks.iter() {
            let others: Targets = others.clone().sure_if(false).into_iter().chain(Targets::unknown()).collect();
            let Node::Function(id) = self.memory.piece(callback.node).node else {
                self.unknown_use(&flat(&[data.clone(), others]));
                continue;
            };
            let parameters = &self.program.functions[id].parameters;
            let last = parameters.iter().rposition(|parameter| parameter.kind == Kind::Pointer);
            let argument = |position: usize| match &parameters[position].declared {
                _ if parameters[position].kind != Kind::Pointer => Targets::default(),
                Some(declared) if declared.base == "void" && Some(position) == last && !data.is_empty() => data.clone(),
                Some(declared) if Some(position) != last && is_library_value(declared) => others.clone(),
                _ => flat(&[data.clone().sure_if(false), others.clone()]),
            };
            let mut arguments: Vec<Targets> = (0..parameters.len()).map(argument).collect();
            if self.program.functions[id].variadic {
                arguments.push(flat(&[data.clone(), others]).sure_if(false));
            }
            let result = self.call_pointer(&(*callback).into(), &arguments);
            self.memory.leak(&result);
        }
    }

    fn apply_footprint(&mut self, callee: &Footprint, arguments: &[Targets]) -> Targets {
        self.writes_globals |= callee.writes_globals;
        self.runs_foreign_code |= callee.runs_foreign_code;
        let mut ours: Vec<Targets> = Vec::with_capacity(callee.nodes.len());
        for node in &callee.nodes {
            ours.push(match *node {
                Node::Unknown => Targets::unknown(),
                Node::Parameter(position) => arguments.get(position).cloned().unwrap_or_default(),
                Node::Global(_) | Node::Function(_) => self.memory.address(*node),
                Node::New(_, piece) => self.memory.address(Node::New(self.site, piece.min(MOST_NEW))),
                Node::Held(parent, offset) => self.memory.load(&ours[parent as usize].clone().shifted(offset)),
                Node::Beyond(parent) => self.memory.reachable(&ours[parent as usize]),
            });
        }
        let one = |pointer: &Pointer| ours[pointer.node as usize].clone().shifted(pointer.offset).sure_if(pointer.sure);
        let all = |pointers: &Targets| Targets::union(pointers.iter().map(one));
        callee.writes.iter().for_each(|place| self.memory.write(&one(place)));
        callee.leaks.iter().for_each(|node| self.memory.leak(&ours[*node as usize]));
        callee.stores.iter().for_each(|(place, values)| self.memory.store(&one(place), &all(values)));
        for call in &callee.open_calls {
            let arguments: Vec<Targets> = call.arguments.iter().map(all).collect();
            // The callee took the result for an unknown pointer.
            let result = self.call_pointer(&ours[call.callee as usize], &arguments);
            self.memory.leak(&result);
        }
        all(&callee.result)
    }
}

fn is_library_value(declared: &Declared) -> bool {
    declared.is_sexp() || holds_numbers(declared)
}

fn flat(sets: &[Targets]) -> Targets {
    Targets::union(sets.iter().cloned())
}
