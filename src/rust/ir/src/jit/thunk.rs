//! Entry points that `.Call` can use. They are IR, so that no Rust frame is on the stack while the routine runs or an
//! error is raised, and R may jump out of either.

use std::fmt::Write;

use super::signature::{Extension, Kind, Number, Signature};
use super::{Image, exception};
use crate::codegen::target::{Output, TargetMachine};
use crate::{Module, Result};

/// The addresses of what a thunk calls. For `n` parameters, a thunk has an array of `n` objects and one of `n` 64-bit
/// slots. An integer or a pointer fills its slot, and any floating-point number is held as a double.
pub struct Hooks {
    /// The first argument of each of the next hooks that take one.
    pub context: usize,
    /// `(context, objects, slots, list or null)` fills the slots. It gives null, or else a failure.
    pub before: usize,
    /// `(context, objects, result slot, options or null)` gives the R value, or null if the call has failed.
    pub after: usize,
    /// `(context, exception)` gives the failure for a C++ exception that has left the routine, or for null that of
    /// `after`.
    pub thrown: usize,
    /// `(failure, environment)` does not return.
    pub raise: usize,
    pub environment: usize,
}

pub struct Thunks {
    /// Takes one object for each parameter.
    pub direct: usize,
    /// Takes a list of objects, and options.
    pub listed: usize,
}

pub fn type_text(kind: Kind) -> String {
    match kind {
        Kind::Void => "void".into(),
        Kind::Number(Number::Integer { bits, .. }) => format!("i{bits}"),
        Kind::Number(Number::Float) => "float".into(),
        Kind::Number(Number::Double) => "double".into(),
        _ => "ptr".into(),
    }
}

/// Instructions that load a value of `kind` from the slot at `pointer`, and call it `name`.
pub(super) fn from_slot(kind: Kind, pointer: &str, name: &str) -> String {
    let (held, cast) = match kind {
        Kind::Number(Number::Integer { bits: ..64, .. }) => ("i64", "trunc"),
        Kind::Number(Number::Float) => ("double", "fptrunc"),
        Kind::Number(_) => ("i64", "bitcast"),
        _ => ("i64", "inttoptr"),
    };
    format!("{name}.held = load {held}, ptr {pointer}\n{name} = {cast} {held} {name}.held to {}\n", type_text(kind))
}

/// Instructions that turn `value` into the bits of a slot, and call them `name`.
pub(super) fn to_slot(kind: Kind, value: &str, name: &str) -> String {
    let ty = type_text(kind);
    match kind {
        Kind::Void => format!("{name} = add i64 0, 0\n"),
        Kind::Number(Number::Integer { bits: ..64, .. }) => format!("{name} = zext {ty} {value} to i64\n"),
        Kind::Number(Number::Float) => {
            format!("{name}.wide = fpext float {value} to double\n{name} = bitcast double {name}.wide to i64\n")
        }
        Kind::Number(_) => format!("{name} = bitcast {ty} {value} to i64\n"),
        _ => format!("{name} = ptrtoint ptr {value} to i64\n"),
    }
}

/// The `call` or `invoke` of `callee` with `%v0`, `%v1` and so on, and names its result `%result`.
pub fn call_text(opcode: &str, signature: &Signature, callee: &str) -> String {
    let attribute = |extension: Extension| extension.map_or("", |signed| if signed { "signext" } else { "zeroext" });
    let parameters = signature.parameters.iter().enumerate();
    let arguments: Vec<_> =
        parameters.map(|(i, p)| format!("{} {} %v{i}", type_text(p.kind), attribute(p.extension))).collect();
    let types = signature.parameters.iter().map(|parameter| type_text(parameter.kind));
    let types: Vec<_> = types.chain(signature.variadic.then(|| "...".into())).collect();
    let named = if signature.result == Kind::Void { "" } else { "%result = " };
    let (convention, result) = (signature.convention, type_text(signature.result));
    format!("{named}{opcode} cc {convention} {result} ({}) {callee}({})\n", types.join(", "), arguments.join(", "))
}

fn thunk_text(
    name: &str,
    personality: &str,
    direct: bool,
    signature: &Signature,
    routine: usize,
    hooks: &Hooks,
) -> String {
    let at = |address: usize| format!("inttoptr (i64 {address} to ptr)");
    let [context, before, after, thrown, raise, environment] =
        [hooks.context, hooks.before, hooks.after, hooks.thrown, hooks.raise, hooks.environment].map(at);
    let count = signature.parameters.len();
    let mut body = format!("%objects = alloca [{count} x ptr]\n%slots = alloca [{count} x i64]\n");
    let (formals, list, options) = if direct {
        for i in 0..count {
            _ = writeln!(body, "%o{i} = getelementptr ptr, ptr %objects, i64 {i}\nstore ptr %a{i}, ptr %o{i}");
        }
        ((0..count).map(|i| format!("ptr %a{i}")).collect::<Vec<_>>().join(", "), "null", "null")
    } else {
        ("ptr %list, ptr %options".into(), "%list", "%options")
    };
    _ = writeln!(
        body,
        "%failure = call ptr {before}(ptr {context}, ptr %objects, ptr %slots, ptr {list})
        %fine = icmp eq ptr %failure, null
        br i1 %fine, label %run, label %fail
        fail:
        %never = call ptr {raise}(ptr %failure, ptr {environment})
        ret ptr %never
        run:"
    );
    for (i, parameter) in signature.parameters.iter().enumerate() {
        _ = writeln!(body, "%s{i} = getelementptr i64, ptr %slots, i64 {i}");
        body += &from_slot(parameter.kind, &format!("%s{i}"), &format!("%v{i}"));
    }
    body += &call_text("invoke", signature, &at(routine));
    _ = writeln!(
        body,
        "to label %returned unwind label %threw
        threw:
        %pad = landingpad {{ ptr, i32 }} catch ptr null
        %exception = extractvalue {{ ptr, i32 }} %pad, 0
        br label %failed
        failed:
        %cause = phi ptr [%exception, %threw], [null, %returned]
        %uncaught = call ptr {thrown}(ptr {context}, ptr %cause)
        %neither = call ptr {raise}(ptr %uncaught, ptr {environment})
        ret ptr %neither
        returned:"
    );
    body += &to_slot(signature.result, "%result", "%slot");
    format!(
        "define ptr @{name}({formals}) uwtable personality ptr @{personality} {{
        {body}
        %value = call ptr {after}(ptr {context}, ptr %objects, i64 %slot, ptr {options})
        %lacking = icmp eq ptr %value, null
        br i1 %lacking, label %failed, label %done
        done:
        ret ptr %value
        }}\n"
    )
}

impl Image {
    /// Compiles the entry points of the routine at `routine`. They live as long as the image.
    pub fn thunks(&self, signature: &Signature, routine: usize, hooks: &Hooks) -> Result<Thunks> {
        let number = self.next_number();
        // Objects that named the same personality would share a pointer to it, which might be too far from one.
        let [direct, listed, personality] =
            ["direct", "listed", "personality"].map(|kind| format!("rllvm.{kind}.{number}"));
        self.linker.define(&personality, exception::personality())?;
        let text = format!("declare i32 @{personality}(...)\n")
            + &thunk_text(&direct, &personality, true, signature, routine, hooks)
            + &thunk_text(&listed, &personality, false, signature, routine, hooks);
        let (module, machine) = (Module::parse(text, "thunks")?, TargetMachine::host(0)?);
        machine.retarget(&module)?;
        module.verify()?;
        self.linker.add_object(&machine.emit_here(&module, Output::Object)?)?;
        Ok(Thunks { direct: self.linker.look_up(&direct)?, listed: self.linker.look_up(&listed)? })
    }
}
