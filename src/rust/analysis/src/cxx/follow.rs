//! Copies the code of Rcpp and cpp11 into the functions that call it, where the engine reads it as it reads C.

use super::edit::{
    call_mut, call_sites, call_with, inline, instructions_mut, move_to, new_block, new_call, new_instruction,
};
use super::names::{Names, label};
use super::tidy::tidy;
use super::{comparisons, rows, strings, temporaries, unwinding};
use crate::api::{Api, Contract, Model, Source};
use crate::program::{
    BlockId, Function, FunctionId, Instruction, Kind, Location, Operand, Operation, Parameter, Program, STAND_IN,
    Terminator, lies_in,
};
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A library function with more instructions than this, once its callees are copied in, stays a call.
const LARGEST_FOLLOWED: usize = 4000;
/// Nothing more is copied into a function of this size.
const LARGEST_CALLER: usize = 40_000;
const DEEPEST: usize = 40;

/// The functions that are followed although they have loops.
const LOOPS: [&str; 6] = [
    "Rcpp::Vector::import_expression",
    "Rcpp::MatrixRow::operator=",
    "Rcpp::MatrixColumn::operator=",
    "cpp11::as_sexp(std::initializer_list%)",
    "cpp11::detail::as_sexp_strings(std::initializer_list%)",
    // Its constructors, and the lambda in which one of them names the elements.
    "cpp11::writable::r_vector::r_vector%",
];

pub(super) struct Follower<'a> {
    pub program: &'a mut Program,
    pub api: &'a mut Api,
    names: &'a Names,
    /// The functions whose calls can be left out.
    idle: FxHashSet<FunctionId>,
    /// It keeps its argument alive, and returns it.
    keep: FunctionId,
    reuse: FunctionId,
    /// The body of each library function with its callees copied in, or `None` if it stays a call.
    bodies: FxHashMap<FunctionId, Option<Rc<Function>>>,
    throwers: Vec<(Vec<Kind>, FunctionId)>,
    /// For a function with a row and the name of a wrapper that calls it, a declaration that has that name.
    aliases: FxHashMap<(FunctionId, String), FunctionId>,
}

impl<'a> Follower<'a> {
    pub fn new(program: &'a mut Program, api: &'a mut Api, names: &'a Names, idle: FxHashSet<FunctionId>) -> Self {
        let keep = rows::stand_in(program, api, "protect", "model=keep\targ=1\tsexp");
        let reuse = rows::stand_in(program, api, "assign", "model=reuse\t-\tread; -");
        let (bodies, throwers, aliases) = Default::default();
        Self { program, api, names, idle, keep, reuse, bodies, throwers, aliases }
    }

    pub fn row(&self, id: FunctionId) -> Option<&Contract> {
        let function = &self.program.functions[id];
        self.api.row(&function.name).filter(|_| !function.is_defined())
    }

    /// Rewrites one of the package's functions. False if it uses no wrapper.
    pub fn expand(&mut self, id: FunctionId) -> bool {
        let callees = || self.program.functions[id].callees();
        let takes_wrappers =
            ["Rcpp::", "cpp11::"].iter().any(|own| self.program.functions[id].source_name.contains(own));
        let uses_wrappers = takes_wrappers || callees().any(|callee| self.program.is_wrapper_code(callee));
        if !callees().any(|callee| self.program.is_library(callee)) {
            return uses_wrappers;
        }
        let mut function = self.program.functions[id].clone();
        unwinding::drop_cleanups(self.program, &mut function);
        self.prepare(id, &mut function);
        for (site, callee) in call_sites(&function) {
            if self.program.is_wrapper_code(callee)
                && function.register_count < LARGEST_CALLER
                && let Some(body) = self.body(callee, 0)
            {
                let body = self.named_after(&body, callee);
                self.inline(&mut function, site, body);
            }
        }
        tidy(&mut function);
        self.program.functions[id] = function;
        uses_wrappers
    }

    /// False if the call does not fit the body, and so stays.
    pub fn inline(&mut self, function: &mut Function, site: (BlockId, usize), body: Function) -> bool {
        let instruction = &function.blocks[site.0].instructions[site.1];
        let call = instruction.as_call().expect("the site is a call");
        let kinds: Vec<Kind> = call.arguments.iter().map(|argument| argument.kind).collect();
        let fits = instruction.kind == body.result && body.parameters.iter().map(|one| &one.kind).eq(&kinds);
        if fits {
            let thrower = call.unwind.map(|_| self.thrower(kinds));
            inline(function, site, body, thrower);
        }
        fits
    }

    /// An empty function. The engine takes it that a callee may have changed its arguments before it threw.
    fn thrower(&mut self, kinds: Vec<Kind>) -> FunctionId {
        if let Some(known) = self.throwers.iter().find(|known| known.0 == kinds) {
            return known.1;
        }
        let id = self.program.functions.len();
        self.program.functions.push(Function {
            name: format!("{STAND_IN}{id}"),
            parameters: kinds.iter().map(|kind| Parameter { kind: *kind, ..Parameter::default() }).collect(),
            register_count: kinds.len(),
            blocks: vec![new_block(Vec::new(), Terminator::Return(None))],
            ..Function::default()
        });
        self.throwers.push((kinds, id));
        id
    }

    fn prepare(&self, id: FunctionId, function: &mut Function) {
        let is_idle = |one: &Instruction| {
            let callee = one.as_call().and_then(|call| call.callee.function());
            one.kind == Kind::Void && callee.is_some_and(|callee| self.idle.contains(&callee))
        };
        function.blocks.iter_mut().for_each(|block| block.instructions.retain(|one| !is_idle(one)));
        strings::follow_texts(self.program, self.names, id, function);
        tidy(function);
        temporaries::sink(self.program, function);
    }

    fn body(&mut self, id: FunctionId, depth: usize) -> Option<Rc<Function>> {
        if !self.bodies.contains_key(&id) && depth < DEEPEST {
            // A function that leads back to itself stays a call there.
            self.bodies.insert(id, None);
            let body = self.flatten(id, depth).map(Rc::new);
            self.bodies.insert(id, body);
        }
        self.bodies.get(&id)?.clone()
    }

    fn flatten(&mut self, id: FunctionId, depth: usize) -> Option<Function> {
        let is_wrapper = self.program.is_wrapper_code(id);
        let mut function = self.followed_part(id, is_wrapper)?;
        for (site, callee) in call_sites(&function) {
            let body = self.body(callee, depth + 1);
            let is_copied = body.is_some_and(|body| self.inline(&mut function, site, Function::clone(&body)));
            // Of the standard library, only such plumbing as `std::forward` is followed.
            if !is_copied && !is_wrapper || function.register_count > LARGEST_FOLLOWED {
                return None;
            }
        }
        tidy(&mut function);
        Some(function)
    }

    /// The paths of a library function that return, without the protection that it is trusted to get right.
    fn followed_part(&self, id: FunctionId, is_wrapper: bool) -> Option<Function> {
        let (original, name) = (&self.program.functions[id], self.names.of(id));
        if !original.is_defined() || original.variadic || !(is_wrapper || lies_in(original, "St")) {
            return None;
        }
        let mut function = original.clone();
        if let Some(code) = unwinding::protected_code(self.program, self.names, id) {
            let call = new_instruction(&mut function, Kind::Pointer, call_with(code, &[Operand::Register(0)]));
            let result = Terminator::Return(Some(Operand::Register(call.result)));
            function.blocks = vec![new_block(vec![call], result)];
        }
        unwinding::drop_failures(&mut function);
        self.prepare(id, &mut function);
        let returns = function.blocks.iter().any(|block| matches!(block.terminator, Terminator::Return(_)));
        let catches = function.instructions().any(|one| one.as_call().is_some_and(|call| call.unwind.is_some()))
            || function.callees().any(|callee| self.program.functions[callee].returns_twice);
        let may_loop = LOOPS.iter().any(|pattern| name.matches(pattern));
        if !returns || catches || !may_loop && has_loop(&function) {
            return None;
        }
        comparisons::adjust(name, &mut function, self.reuse);
        self.trust(&mut function);
        function.variables.clear();
        move_to(&mut function, Location::default());
        Some(function)
    }

    /// Keeps alive all that the function makes or protects, and leaves the protect stack alone.
    fn trust(&self, function: &mut Function) {
        for block in 0..function.blocks.len() {
            for mut instruction in std::mem::take(&mut function.blocks[block].instructions) {
                let (mut is_new, result) = (false, Operand::Register(instruction.result));
                if let Some(call) = instruction.as_call() {
                    let callee = call.callee.function();
                    let row = callee.and_then(|callee| self.row(callee));
                    is_new = row
                        .map_or(callee.is_none(), |row| matches!(row.result.source, Source::Fresh | Source::Copy(_)));
                    if row.is_some_and(|row| row.model == Some(Model::Unprotect)) {
                        continue;
                    } else if row.is_some_and(Contract::moves_protect_stack) && !call.arguments.is_empty() {
                        instruction.operation = call_with(self.keep, &[call.arguments[0].value]);
                    } else if callee.is_some_and(|callee| self.program.functions[callee].name == "ALTREP") {
                        // Both ways of reaching an element do the same.
                        instruction.operation = Operation::Copy(Operand::Integer(0));
                    }
                }
                let keep =
                    (is_new && instruction.kind == Kind::Pointer).then(|| new_call(function, self.keep, &[result]));
                function.blocks[block].instructions.extend([instruction].into_iter().chain(keep));
            }
        }
    }

    /// So that a message names the call that the user wrote, and not the function of R's that it leads to.
    fn named_after(&mut self, body: &Function, wrapper: FunctionId) -> Function {
        let (mut body, mut name) = (body.clone(), None);
        for call in instructions_mut(&mut body).filter_map(call_mut) {
            let Some(callee) = call.callee.function().filter(|id| self.row(*id).is_some()) else { continue };
            let functions = &mut self.program.functions;
            let name = name.get_or_insert_with(|| label(&functions[wrapper].source_name));
            call.callee = Operand::Function(*self.aliases.entry((callee, name.clone())).or_insert_with(|| {
                functions.push(Function { source_name: name.clone(), ..functions[callee].clone() });
                functions.len() - 1
            }));
        }
        body
    }
}

fn has_loop(function: &Function) -> bool {
    let blocks = (0..).zip(&function.blocks);
    let edges = blocks.flat_map(|(from, block)| block.successors().into_iter().map(move |to| (from, to as u32)));
    petgraph::algo::toposort(&DiGraph::<(), ()>::from_edges(edges), None).is_err()
}
