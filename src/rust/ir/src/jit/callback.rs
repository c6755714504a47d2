//! Entry points by which compiled code calls the host's functions. Like thunks they are IR, so that no Rust frame is on
//! the stack while the host runs. They are never unloaded, because compiled code may keep their addresses.

use std::cell::{Cell, OnceCell};
use std::fmt::Write;

use super::orc::Linker;
use super::signature::Kind;
use super::thunk::{from_slot, to_slot, type_text};
use crate::codegen::target::{Output, TargetMachine};
use crate::sys::rllvm_throw_jump;
use crate::{Module, Result};

/// The addresses of what an entry point calls. It has a 64-bit slot for the result, and then one for each parameter,
/// which are filled as a thunk's are.
pub struct Hooks {
    /// The first argument of `arguments` and `result`.
    pub context: usize,
    /// `()` gives a token for a jump, or null if the host cannot be called now. The result is then zero.
    pub enter: usize,
    /// `(body, data, cleanup, data, token)` runs `body(data)` and `cleanup(data, jumps)`, then goes on with any jump.
    pub guard: usize,
    /// `(context, slots)` gives the call to evaluate.
    pub arguments: usize,
    /// `(call, environment)` gives the call's value, or jumps.
    pub evaluate: usize,
    pub environment: usize,
    /// `(context, slots, value)` fills the first slot. It gives null, or else a failure to evaluate.
    pub result: usize,
    /// `()` undoes `enter`.
    pub leave: usize,
    /// `(token)` tells whether to throw the jump as an exception, and if so undoes `enter` and keeps the token alive.
    pub throws: usize,
    /// `(token)` goes on with a jump that was thrown.
    pub resume: usize,
    /// `(token)` forgets a jump that compiled code caught.
    pub release: usize,
}

fn entry_text(name: &str, result: Kind, parameters: &[Kind], hooks: &Hooks) -> String {
    let at = |address: usize| format!("inttoptr (i64 {address} to ptr)");
    let [context, enter, guard, arguments, evaluate, environment] =
        [hooks.context, hooks.enter, hooks.guard, hooks.arguments, hooks.evaluate, hooks.environment].map(at);
    let [convert, leave, throws, resume, release] =
        [hooks.result, hooks.leave, hooks.throws, hooks.resume, hooks.release].map(at);
    let throw = at(rllvm_throw_jump as *const () as usize);
    let (mut formals, mut stores) = (Vec::new(), String::new());
    for (i, &kind) in (1..).zip(parameters) {
        formals.push(format!("{} %a{i}", type_text(kind)));
        stores += &to_slot(kind, &format!("%a{i}"), &format!("%w{i}"));
        _ = writeln!(stores, "%s{i} = getelementptr i64, ptr %slots, i64 {i}\nstore i64 %w{i}, ptr %s{i}");
    }
    let (ty, formals, count) = (type_text(result), formals.join(", "), parameters.len() + 1);
    let ending = match result {
        Kind::Void => "ret void".into(),
        _ => format!("{}ret {ty} %value", from_slot(result, "%slots", "%value")),
    };
    // Some ABIs have the callee extend a narrow integer.
    let extension = match &*ty {
        "i1" => "zeroext",
        "i8" | "i16" => "signext",
        _ => "",
    };
    format!(
        "define internal ptr @body(ptr %slots) uwtable {{
          %call = call ptr {arguments}(ptr {context}, ptr %slots)
          %value = call ptr {evaluate}(ptr %call, ptr {environment})
          %failure = call ptr {convert}(ptr {context}, ptr %slots, ptr %value)
          %fine = icmp eq ptr %failure, null
          br i1 %fine, label %done, label %fail
        fail:
          call ptr {evaluate}(ptr %failure, ptr {environment})
          br label %done
        done:
          ret ptr %value
        }}
        define internal void @cleanup(ptr %token, i32 %jumps) uwtable {{
          %returns = icmp eq i32 %jumps, 0
          br i1 %returns, label %done, label %ask
        ask:
          %throws = call zeroext i1 {throws}(ptr %token)
          br i1 %throws, label %throw, label %done
        throw:
          call void {throw}(ptr %token, ptr {resume}, ptr {release})
          br label %done
        done:
          ret void
        }}
        define {extension} {ty} @{name}({formals}) uwtable {{
          %slots = alloca [{count} x i64], align 8
          store i64 0, ptr %slots
          {stores}
          %token = call ptr {enter}()
          %refused = icmp eq ptr %token, null
          br i1 %refused, label %done, label %run
        run:
          call ptr {guard}(ptr @body, ptr %slots, ptr @cleanup, ptr %token, ptr %token)
          call void {leave}()
          br label %done
        done:
          {ending}
        }}\n"
    )
}

thread_local! {
    static LINKER: OnceCell<&'static Linker> = const { OnceCell::new() };
    static COUNT: Cell<usize> = const { Cell::new(0) };
}

/// Compiles a C function with this signature, and gives its address.
pub fn entry_point(result: Kind, parameters: &[Kind], hooks: &Hooks) -> Result<usize> {
    let linker = match LINKER.with(|linker| linker.get().copied()) {
        Some(linker) => linker,
        None => Linker::new().map(|new| LINKER.with(|linker| *linker.get_or_init(|| Box::leak(Box::new(new)))))?,
    };
    let name = format!("rllvm.callback.{}", COUNT.replace(COUNT.get() + 1));
    let module = Module::parse(entry_text(&name, result, parameters, hooks), "callback")?;
    let machine = TargetMachine::host(0)?;
    machine.retarget(&module)?;
    module.verify()?;
    linker.add_object(&machine.emit_here(&module, Output::Object)?)?;
    linker.look_up(&name)
}
