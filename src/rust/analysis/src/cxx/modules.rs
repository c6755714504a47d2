//! Makes a routine for each function and method of an `RCPP_MODULE`, which R calls through Rcpp's own routines.

use super::edit::{call_mut, call_with, instructions_mut, move_to, new_block, new_instruction};
use super::names::{Name, Names, spelt};
use crate::program::{
    Call, Declared, Function, FunctionId, Kind, Operand, Operation, Parameter, Program, Register, Terminator,
};
use rustc_hash::FxHashMap;

const CLASS: &str = "Rcpp::class_::class_";
const FUNCTION: &str = "Rcpp::function";
/// Also `const_method` and `nonconst_method`.
const METHOD: &str = "Rcpp::class_::%method";

pub(super) struct Exposed {
    pub function: FunctionId,
    /// A function's name, or `Class$method`.
    pub name: String,
    target: FunctionId,
}

impl Exposed {
    /// Once Rcpp's code is copied in, its one call through a pointer is that of the target.
    pub fn call_directly(&self, program: &mut Program) {
        let calls = instructions_mut(&mut program.functions[self.function]).filter_map(call_mut);
        if let [call] = &mut calls.filter(|call| call.callee.function().is_none()).collect::<Vec<_>>()[..] {
            call.callee = Operand::Function(self.target);
        }
    }
}

pub(super) fn add_routines(program: &mut Program, names: &Names, own: &[FunctionId]) -> Vec<Exposed> {
    let mut classes = FxHashMap::default();
    let mut found = Vec::new();
    for call in own.iter().flat_map(|id| program.functions[*id].instructions()).filter_map(|one| one.as_call()) {
        let Some(callee) = call.callee.function() else { continue };
        let name = names.of(callee);
        let text = || call.arguments.iter().find_map(|argument| program.text_at(argument.value));
        if name.matches(CLASS) {
            classes.extend(text().map(|text| (&name.argument, text)));
        } else if name.matches(FUNCTION) {
            found.extend(text().and_then(|text| routine(program, names, call, text)));
        } else if name.matches(METHOD) {
            let method = classes.get(&name.argument).zip(text()).map(|(class, text)| format!("{class}${text}"));
            found.extend(method.and_then(|method| routine(program, names, call, method)));
        }
    }
    let add = |(routine, name, target)| {
        program.functions.push(routine);
        Exposed { function: program.functions.len() - 1, name, target }
    };
    found.into_iter().map(add).collect()
}

/// A routine that hands its arguments to Rcpp's code for the function that `call` exposes.
fn routine(program: &Program, names: &Names, call: &Call, name: String) -> Option<(Function, String, FunctionId)> {
    let target = call.arguments.get(..3)?.iter().find_map(|argument| argument.value.function())?;
    let invoker = invoker(program, names, call.callee.function()?)?;
    let exposed = &program.functions[target];
    // A method's object comes first, whether it is `this` or the first parameter of a plain function.
    let skipped = program.functions[invoker].parameters.len().checked_sub(2)?;
    let has_this = exposed.variables.iter().any(|variable| variable.1 == "this");
    let arity = (Name::new(&exposed.source_name).parameter_count() + usize::from(has_this)).checked_sub(skipped)?;
    let object = || Some(Declared { base: "SEXPREC".to_owned(), pointers: 1, is_const: false });
    // The place for the result may come first. An object that is passed in two registers upsets the names.
    let has_place = exposed.parameters.first().is_some_and(|first| first.name.as_deref() == Some("agg.result"));
    let named = exposed.parameters.get(usize::from(has_place) + skipped..).filter(|named| named.len() == arity);
    let parameter = |position: usize| {
        let name = named.and_then(|named| named[position].name.clone());
        Parameter { name, kind: Kind::Pointer, declared: object() }
    };
    let mut routine = Function {
        name: format!("{name}:{}", exposed.name),
        source_name: Name::new(&spelt(&exposed.source_name)).path,
        parameters: (0..arity).map(parameter).collect(),
        result: Kind::Pointer,
        declared_result: object(),
        register_count: arity,
        ..Function::default()
    };
    let mut instructions = Vec::new();
    let mut add = |kind, operation| {
        instructions.push(new_instruction(&mut routine, kind, operation));
        Operand::Register(routine.register_count as Register - 1)
    };
    let (array, size) =
        (add(Kind::Pointer, Operation::Local { count: Operand::Unknown, size: 0 }), program.pointer_size);
    for position in 0..arity as Register {
        let bytes = i64::from(position) * size;
        let address = add(Kind::Pointer, Operation::Offset { base: array, bytes, indices: Vec::new() });
        add(Kind::Void, Operation::Store { address, value: Operand::Register(position), kind: Kind::Pointer, size });
    }
    let arguments: Vec<Operand> = std::iter::repeat_n(Operand::Unknown, 1 + skipped).chain([array]).collect();
    let result = add(Kind::Pointer, call_with(invoker, &arguments));
    routine.blocks = vec![new_block(instructions, Terminator::Return(Some(result)))];
    move_to(&mut routine, exposed.location);
    Some((routine, name, target))
}

/// The call operator of the object that `registrar` constructs, from the table of its virtual methods.
fn invoker(program: &Program, names: &Names, registrar: FunctionId) -> Option<FunctionId> {
    let callees = |id: FunctionId| program.functions[id].callees();
    let registrar = callees(registrar).find(|id| names.of(*id).matches(METHOD)).unwrap_or(registrar);
    let is_constructor =
        |id: &FunctionId| ["CppMethod", "CppFunction"].iter().any(|own| names.of(*id).path.contains(own));
    let constructor = &program.functions[callees(registrar).find(is_constructor)?];
    let tables = constructor.instructions().filter_map(|one| match one.operation {
        Operation::Store { value: Operand::Global(table, _), .. } => program.globals[table].contents.as_ref(),
        _ => None,
    });
    let mut methods = tables.flat_map(|table| &table.cells).filter_map(|cell| cell.2.function());
    methods.find(|id| names.of(*id).path.ends_with("::operator()"))
}
