//! The one way out of Rust. A failure returns to R as a value, and R's `unwrap()` signals it, so
//! no `longjmp` crosses a Rust frame and no message is ever used as a format string.

use std::any::Any;
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

use extendr_api::Robj;
use rllvm_ir::{Error, ErrorKind, Result};

use crate::boundary::to_r::{ToR, named_list};

/// Makes plain functions of this file callable from R, as `rs_<name>()`:
///
/// ```ignore
/// export! {
///     mod phi;
///     phi_blocks(phi);
/// }
/// ```
///
/// Each argument is converted by `FromR`, and is named in errors as it is named here. Each
/// function returns a `Result` of something that is `ToR`. `tools/document.R` reads these lists.
macro_rules! export {
    (mod $module:ident; $($name:ident($($argument:ident),*);)*) => {
        #[allow(non_snake_case, clippy::too_many_arguments, reason = "the arguments are those of an R function")]
        mod exported {
            use extendr_api::prelude::*;
            $(
                #[extendr]
                fn $name($($argument: Robj),*) -> Robj {
                    $crate::boundary::export::guard(|| super::$name($(
                        $crate::boundary::from_r::Arg::new(stringify!($argument), &$argument).get()?
                    ),*))
                }
            )*
            extendr_module! { mod $module; $(fn $name;)* }
        }
        pub use exported::*;
    };
}

thread_local! {
    static PANIC_PLACE: RefCell<String> = const { RefCell::new(String::new()) };
}

/// The default hook prints to the terminal. The error that the panic becomes says it all.
pub fn silence_panics() {
    panic::set_hook(Box::new(|info| {
        PANIC_PLACE.set(info.location().map(|at| format!(" at {at}")).unwrap_or_default());
    }));
}

pub fn guard<T: ToR>(body: impl FnOnce() -> Result<T>) -> Robj {
    panic::catch_unwind(AssertUnwindSafe(|| body()?.to_r()))
        .unwrap_or_else(|payload| Err(panic_error(payload.as_ref())))
        .unwrap_or_else(failure)
}

fn panic_error(payload: &(dyn Any + Send)) -> Error {
    let what = payload.downcast_ref::<String>().map(String::as_str);
    let what = what.or(payload.downcast_ref::<&str>().copied()).unwrap_or("panic");
    let place = PANIC_PLACE.take();
    Error::new(ErrorKind::Internal, format!("Internal error{place}: {what}. This is a bug in Rllvm."))
}

/// An expression vector, which no binding returns and which R can test for without dispatch.
fn failure(error: Error) -> Robj {
    let parts = || -> Result<[Robj; 3]> {
        let fields = match error.position {
            None => Vec::new(),
            Some(at) => vec![
                ("file", at.file.to_r()?),
                ("line", at.line.to_r()?),
                ("column", at.column.to_r()?),
                ("text", at.text.to_r()?),
            ],
        };
        Ok([error.kind.name().to_r()?, error.message.to_r()?, named_list(fields)])
    };
    extendr_api::Expressions::from_values(parts().expect("text and numbers always convert")).into()
}
