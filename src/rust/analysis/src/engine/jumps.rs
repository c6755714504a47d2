//! R errors: when a function may raise one, and when only a want of memory would.

use super::{Event, Interpreter};
use crate::access::Aspect;
use crate::api::{Contract, Handling, Source, is_last_resort};
use crate::domain::{Definition, Lattice, Linear, Object, ObjectId, Origin, OriginKind, Pointer, State, Value};
use crate::effects::holds_numbers;
use crate::program::{Block, FunctionId, Location};
use crate::summary::Jump;
use crate::types::TypeSet;

/// A summary keeps this many conditions for a jump apart.
const MOST_JUMPS: usize = 6;

impl Interpreter<'_> {
    /// An error may jump out of the call `by`, which first releases `released`. It may come `from` inside.
    pub(super) fn jump(&mut self, state: &State, by: Origin, from: Option<Location>, released: &[ObjectId]) {
        // Once memory has run out, a leak is the least of the trouble.
        // A helper's assertion is taken to hold, since what its callers put in memory is seldom known.
        let is_assertion = match self.callers.is_empty() {
            true => state.has_failed_assertion && (self.is_helper() || self.takes_structs()),
            false => state.has_failed_assertion || self.is_assertion_of_helper(by),
        };
        if state.is_last_resort || is_assertion {
            return;
        }
        let from = self.call_that_never_returns().or(from).unwrap_or(by.location);
        self.raise(state, Event::Jump { by, from, released });
        if state.has_failed_assertion || self.jumps.iter().any(|jump| jump.when.always_holds()) {
            return;
        }
        for facts in state.facts.cases(&self.ledger.symbols) {
            self.note_jump(Jump { when: self.condition(&facts), from: Some(from) });
        }
    }

    /// R can pass no struct, so the function is a helper even if nothing calls it.
    fn takes_structs(&self) -> bool {
        let mut declared =
            self.context.program.functions[self.site.function].parameters.iter().flat_map(|one| &one.declared);
        declared.any(|one| one.pointers > 0 && !one.is_sexp() && !holds_numbers(one) && one.base != "char")
    }

    /// Whether the running helper, when it was run by itself, showed no error that a caller could cause.
    fn is_assertion_of_helper(&self, by: Origin) -> bool {
        let mut helpers =
            self.callers.iter().skip(1).chain([&self.site]).map(|site| &self.context.summaries[site.function]);
        self.context.row_of(by).is_some_and(|row| row.never_returns)
            && helpers.any(|helper| helper.is_interpreted && helper.jumps.is_empty())
    }

    /// A helper that only stops is the package's own `error()`, and a library's code is not the place to look.
    fn call_that_never_returns(&self) -> Option<Location> {
        let callees = self.callers.iter().skip(1).chain([&self.site]).map(|site| site.function);
        let is_opaque = |id: FunctionId| !self.context.effects[id].returns || self.context.program.is_library(id);
        self.callers.iter().zip(callees).find(|call| is_opaque(call.1)).map(|call| call.0.location)
    }

    fn note_jump(&mut self, jump: Jump) {
        if !self.jumps.iter().any(|known| jump.when.implies(&known.when)) {
            self.jumps.retain(|known| !known.when.implies(&jump.when));
            match self.jumps.get_mut(MOST_JUMPS - 1) {
                Some(last) => last.when.weaken(&jump.when),
                None => self.jumps.push(jump),
            }
        }
    }

    /// Whether a branch on `test` has just shown that an allocation failed.
    pub(super) fn has_failed_to_allocate(&self, state: &State, test: &Linear) -> bool {
        let is_null = |id| self.is_null(state, id);
        let is_tested = |object: &Object| {
            let mut tests = test.symbols().map(|symbol| self.ledger.symbols.definition(symbol));
            tests.any(|test| matches!(test, Definition::Within(kind, _) if *kind == object.kind))
        };
        let allocates = |row: &Contract| row.result.source == Source::Heap && row.handling != Some(Handling::OpensFile);
        let is_allocation = |origin| self.context.row_of(origin).is_some_and(allocates);
        let is_allocated = |object: &Object| {
            object.origins.iter().any(is_allocation) && object.origins.iter().all(|one| one.kind != OriginKind::Null)
        };
        state.resources.held().any(|held| !held.acquired.is_file && is_null(held.object))
            || state.objects().any(|id| is_allocated(state.object(id)) && is_tested(state.object(id)) && is_null(id))
    }

    pub(super) fn note_loaded(&mut self, state: &State, address: &Pointer, value: &Value) {
        let memory = state.object(address.object);
        let is_local = !memory.unknown_origin && memory.origins.iter().all(|one| one.kind == OriginKind::Computed);
        let number = value.number().or_else(|| Some(&state.object(value.object()?).kind));
        self.ledger.loaded.extend(number.and_then(Linear::as_symbol).filter(|_| !is_local && !address.interior));
    }

    /// Whether a test is of an integer or a pointer from C memory, rather than of an R object or a computed double.
    pub(super) fn is_test_of_memory(&self, test: &Linear) -> bool {
        let symbols = &self.ledger.symbols;
        let is_loaded = |value: &Linear| value.symbols().any(|symbol| self.ledger.loaded.contains(&symbol));
        is_loaded(test)
            || test.symbols().any(|symbol| match symbols.definition(symbol) {
                Definition::Within(value, range) => {
                    is_loaded(value) && (*range == TypeSet::NULL_POINTER.into() || !self.is_kind(value))
                }
                _ => false,
            })
    }

    /// Whether a number comes from an R object that the function was given.
    pub(super) fn depends_on_objects(&self, value: &Linear) -> bool {
        value.symbols().any(|symbol| match self.ledger.symbols.definition(symbol) {
            Definition::Unknown => false,
            Definition::Input(_, aspect) => *aspect != Aspect::Number,
            Definition::Within(value, _) => self.depends_on_objects(value),
            Definition::Both(a, b) | Definition::Product(a, b) => {
                self.depends_on_objects(a) || self.depends_on_objects(b)
            }
            Definition::Lookup(key, _) => self.depends_on_objects(&(*key).into()),
            Definition::Function(_, values) => values.iter().any(|value| self.depends_on_objects(value)),
        })
    }

    /// Whether a `switch` is on a code that the package itself chose, so that its `default` is for no real case.
    pub(super) fn is_own_code(&self, value: &Linear) -> bool {
        let is_type = |symbol| self.ledger.symbols.range(symbol).within(&TypeSet::POINTER.into());
        !value.symbols().any(is_type) && !self.depends_on_objects(value)
    }

    fn is_kind(&self, value: &Linear) -> bool {
        value.as_symbol().is_some_and(|symbol| *self.ledger.symbols.range(symbol) == TypeSet::POINTER.into())
    }

    /// Whether a block that ends in an error says that memory has run out, or that it should never be reached.
    pub(super) fn reports_no_ordinary_error(&self, block: &Block) -> bool {
        let arguments = block.instructions.iter().filter_map(|one| one.as_call()).flat_map(|call| &call.arguments);
        arguments.filter_map(|argument| self.context.program.text_at(argument.value)).any(|text| is_last_resort(&text))
    }
}
