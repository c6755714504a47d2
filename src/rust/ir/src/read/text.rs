//! Textual IR, and what to say when it does not parse.

use std::mem::MaybeUninit;

use inkwell::support::get_llvm_version;

use super::damage::drop_damaged_metadata;
use super::depth;
use super::size::check_length;
use super::version::{blame_version, leading_number, too_new, too_old};
use crate::error::Position;
use crate::ffi::take_message;
use crate::sys::{SyntaxError, rllvm_parse_assembly};
use crate::{Error, ErrorKind, Module, Result};

/// How many characters of a long line are shown on each side of an error.
const CONTEXT: usize = 60;

/// After an error, `module` is fit only to be dropped.
pub(super) fn parse_into(module: &Module, mut bytes: Vec<u8>, name: &str) -> Result<()> {
    check_length(&bytes, name)?;
    bytes.push(0);
    let text = &bytes[..bytes.len() - 1];
    let text = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text);
    depth::check(text).map_err(|why| Error::new(ErrorKind::Parse, format!("{name}: {why}")))?;
    let mut error = MaybeUninit::uninit();
    // SAFETY: a NUL follows the text. When the shim fails it fills in `error`, with strings for us.
    let (cause, position) = unsafe {
        if rllvm_parse_assembly(module.raw(), text.as_ptr().cast(), text.len(), error.as_mut_ptr()) {
            drop_damaged_metadata(module);
            return Ok(());
        }
        let SyntaxError { line, column, message, source } = error.assume_init();
        let position =
            Position { file: name.into(), line: line.max(1), column: column.max(0) + 1, text: take_message(source) };
        (take_message(message), position)
    };
    Err(explain(&cause, position, text))
}

fn explain(cause: &str, at: Position, text: &[u8]) -> Error {
    let message = format!("{}:{}:{}: {cause}\n{}", at.file, at.line, at.column, excerpt(&at));
    let is_source_code = [".c", ".cc", ".cpp", ".h"].iter().any(|end| at.file.ends_with(end));
    let is_old = is_old_syntax(cause, &at.text);
    let mut error = Error { kind: ErrorKind::Parse, message, position: Some(Box::new(at)) };

    let ours = get_llvm_version().0;
    match clang_version(text) {
        Some(theirs) if theirs > ours => return blame_version(error, &too_new(theirs)),
        _ if is_old => return blame_version(error, &too_old()),
        Some(theirs) if theirs < ours => {
            error.message += &format!("\nThis IR was written by LLVM {theirs}, and may be too old for LLVM {ours}.");
        }
        _ if is_source_code => error.message += "\nFor C or C++ source, use compileIR().",
        _ => {}
    }
    error
}

fn is_old_syntax(cause: &str, line: &str) -> bool {
    // Before LLVM 3.7, `load i32* %p` named no result type and `!0 = metadata !{}` named one.
    cause.contains("no longer supported")
        || cause.starts_with("expected comma after") && line.contains('*')
        || cause == "unexpected type in metadata definition"
}

fn clang_version(text: &[u8]) -> Option<u32> {
    let text = String::from_utf8_lossy(text);
    let (before, after) = text.rsplit_once("clang version ")?;
    // Apple numbers its clang differently from the LLVM inside it.
    leading_number(after).filter(|_| !before.ends_with("Apple "))
}

/// The offending line, cut to a readable length, over a caret.
fn excerpt(at: &Position) -> String {
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let column = at.text.char_indices().take_while(|&(i, _)| (i as i32) < at.column - 1).count();
    let skipped = column.saturating_sub(CONTEXT);
    let line: String = at.text.chars().skip(skipped).take(2 * CONTEXT).map(printable).collect();
    format!("{line}\n{}^", " ".repeat(column - skipped))
}
