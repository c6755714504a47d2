//! What to say of IR that another version of LLVM wrote.

use inkwell::support::get_llvm_version;

use crate::{Error, ErrorKind};

/// The number that `text` starts with, such as the 22 of "22.1.8".
pub(super) fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

pub(super) fn too_new(producer: u32) -> String {
    let ours = get_llvm_version().0;
    format!(
        "This IR was written by LLVM {producer} and is too new for LLVM {ours}, which Rllvm uses. \
         Make it with clang {ours}, or with compileIR()."
    )
}

pub(super) fn too_old() -> String {
    let ours = get_llvm_version().0;
    format!(
        "This IR is too old for LLVM {ours}, which Rllvm uses. \
         Make it again with clang {ours}, or with compileIR()."
    )
}

/// `error`, blamed on the version of the IR.
pub(super) fn blame_version(error: Error, why: &str) -> Error {
    Error { kind: ErrorKind::Version, message: format!("{}\n{why}", error.message), ..error }
}
