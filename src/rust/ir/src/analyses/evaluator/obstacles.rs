//! Why the evaluator may have declined. LLVM does not say, so this looks for what it cannot do.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Value;
use crate::core::types::Shape;
use crate::core::value::{Block, Call, Constant, Function, GlobalVariable, Instruction, class};
use crate::sys::{Trait, rllvm_accessed_object, rllvm_evaluator_trait};

fn has<K>(value: Value<K>, which: Trait) -> bool {
    // SAFETY: the shim accepts any live value.
    unsafe { rllvm_evaluator_trait(value.raw(), which) }
}

/// The nodes that `root` reaches, depth first, and the edges that close cycles.
fn explore<N: Copy + Eq + Hash>(root: N, successors: impl Fn(N) -> Vec<N>) -> (Vec<N>, FxHashSet<(N, N)>) {
    let (mut order, mut closing) = (vec![root], FxHashSet::default());
    let mut on_path = FxHashMap::from_iter([(root, true)]);
    let mut path = vec![(root, successors(root).into_iter())];
    while let Some((node, rest)) = path.last_mut() {
        let node = *node;
        match rest.next().map(|next| (next, on_path.get(&next).copied())) {
            Some((next, None)) => {
                order.push(next);
                on_path.insert(next, true);
                path.push((next, successors(next).into_iter()));
            }
            Some((next, Some(true))) => _ = closing.insert((node, next)),
            Some(_) => {}
            None => {
                on_path.insert(node, false);
                path.pop();
            }
        }
    }
    (order, closing)
}

/// The function that an instruction calls, perhaps through an alias.
fn callee(instruction: Instruction) -> Option<Function> {
    let called = instruction.cast::<class::Call>()?.callee();
    let is_alias = called.leaf_class().name() == "GlobalAlias";
    if is_alias { called.operands().next()?.cast() } else { called.cast() }
}

fn sentence(function: Function, what: &str, at: Instruction) -> String {
    let place = at.location().map(|at| format!(" ({}:{})", at.file_name(), at.line));
    format!("`{}` {what}{}", function.name(), place.unwrap_or_default())
}

enum Obstacle {
    /// Stops the evaluator if it gets there.
    Firm(String),
    /// Depends on the values, so it is mentioned only when nothing else explains a failure.
    Possible(String),
}

use Obstacle::{Firm, Possible};

fn call_obstacle(call: Call, callee: Option<Function>) -> Option<Obstacle> {
    let Some(callee) = callee else {
        let is_assembly = call.callee().cast::<class::InlineAsm>().is_some();
        return Some(if is_assembly {
            Firm("has inline assembly".into())
        } else {
            Possible("calls through a pointer".into())
        });
    };
    let name = callee.name();
    let is_variadic = callee.function_type().is_ok_and(|ty| matches!(ty.shape(), Shape::Function { variadic: true }));
    Some(match () {
        _ if has(call, Trait::Modelled) => return None,
        _ if name.starts_with("llvm.memset") => {
            Possible("calls `memset`, which is evaluated only on memory that is already zero".into())
        }
        _ if name.starts_with("llvm.") => Firm(format!("calls the intrinsic `{name}`, which the evaluator lacks")),
        _ if callee.is_declaration() && has(call, Trait::Foldable) => {
            Possible(format!("calls `{name}`, which is not defined, and which LLVM computes only for some arguments"))
        }
        _ if callee.is_declaration() => Firm(format!("calls `{name}`, which is not defined in the module")),
        _ if has(callee, Trait::Interposable) => Firm(format!("calls `{name}`, which the linker may replace")),
        _ if is_variadic => Firm(format!("calls `{name}`, which is variadic")),
        _ => return None,
    })
}

fn access_obstacle(access: Instruction, verb: &str, needs: Trait) -> Option<Obstacle> {
    // SAFETY: the instruction is live, and the shim gives null or a value of the same module.
    let global: GlobalVariable =
        unsafe { Value::<class::Any>::from_nullable(access.module(), rllvm_accessed_object(access.raw())) }?.cast()?;
    (!has(global, needs)).then(|| Firm(format!("{verb} `{}`, which is or may be defined elsewhere", global.name())))
}

fn obstacle(instruction: Instruction) -> Option<Obstacle> {
    if has(instruction, Trait::Volatile) {
        return Some(Firm("has a volatile access".into()));
    }
    if instruction.test("isAtomic").unwrap_or(false) {
        return Some(Firm("has an atomic operation".into()));
    }
    if let Some(call) = instruction.cast() {
        return call_obstacle(call, callee(instruction));
    }
    match instruction.opcode()?.name() {
        "load" => access_obstacle(instruction, "reads", Trait::Readable),
        "store" => access_obstacle(instruction, "writes", Trait::Writable),
        "alloca" => {
            let is_single = instruction.operands().next()?.cast().map(crate::core::constants::read);
            let is_single = matches!(is_single, Some(Ok(crate::core::constants::Datum::Integer(1))));
            (!is_single).then(|| Firm("has a variable-length array".into()))
        }
        name @ ("va_arg" | "resume" | "landingpad") => Some(Firm(format!("has a `{name}` instruction"))),
        "unreachable" => Some(Possible("may reach an `unreachable` instruction".into())),
        _ => None,
    }
}

/// The obstacles in `root` and its callees, each once a function, and never none.
pub(super) fn find(root: Function) -> Vec<String> {
    let callees = |function| Function::instructions(function).filter_map(callee).collect();
    let (functions, recursive) = explore(root, callees);
    let (mut firm, mut possible) = (Vec::new(), Vec::new());
    for function in functions {
        let Some(entry) = function.blocks().next() else { continue };
        let (blocks, back_edges) = explore(entry, Block::successors);
        let reachable: FxHashSet<_> = blocks.into_iter().map(Value::raw).collect();
        let latches: FxHashSet<_> =
            back_edges.into_iter().filter_map(|(latch, _)| latch.terminator()).map(Value::raw).collect();
        let mut said = FxHashSet::default();
        for at in function.blocks().filter(|block| reachable.contains(&block.raw())).flat_map(Block::instructions) {
            let looping = latches.contains(&at.raw()).then(|| Firm("has a loop".into()));
            let recursion = callee(at).filter(|&callee| recursive.contains(&(function, callee)));
            let recursion =
                recursion.map(|callee| Firm(format!("has recursion, through its call to `{}`", callee.name())));
            for found in [looping, recursion, obstacle(at)].into_iter().flatten() {
                let (list, what) = match found {
                    Firm(what) => (&mut firm, what),
                    Possible(what) => (&mut possible, what),
                };
                if said.insert(what.clone()) {
                    list.push(sentence(function, &what, at));
                }
            }
        }
    }
    if !firm.is_empty() {
        return firm;
    }
    let name = root.name();
    possible.push(format!(
        "`{name}` may use an invalid address, an undefined value, or an operation that LLVM cannot fold"
    ));
    possible
}

/// The evaluator gives a callee the caller's own `byval` argument rather than a copy, so its
/// result cannot be trusted if such a call is within reach, even through a table of pointers.
pub(super) fn uncopied_argument<'m>(root: Function<'m>, arguments: &[Constant<'m>]) -> Option<String> {
    if root.parameters().any(|parameter| has(parameter, Trait::CopiesArgument)) {
        return Some(format!("`{}` takes a struct by value, which the evaluator does not copy", root.name()));
    }
    fn mentioned(value: Value) -> Vec<Value> {
        let operands: Vec<_> = match value.cast::<class::Function>() {
            Some(function) => function.instructions().flat_map(Value::operands).collect(),
            None => value.operands().collect(),
        };
        operands.into_iter().filter(|operand| operand.cast::<class::Constant>().is_some()).collect()
    }
    let what = "passes a struct by value, which the evaluator does not copy";
    let roots = arguments.iter().map(|argument| argument.any()).chain([root.any()]);
    roots.flat_map(|root| explore(root, mentioned).0).filter_map(Value::cast).find_map(|function: Function| {
        function.instructions().find(|&at| has(at, Trait::CopiesArgument)).map(|at| sentence(function, what, at))
    })
}
