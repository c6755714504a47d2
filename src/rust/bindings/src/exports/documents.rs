//! The text of `registrationCode()` and `routineReference()`.

use extendr_api::Robj;
use rllvm_ir::{Error, Result};

use crate::boundary::to_r::{named_list, strings};
use crate::exports::analysis::Request;

fn registration_code(mut request: Request, unread: Vec<String>) -> Result<Robj> {
    request.package.unread = unread;
    let code = request.analysis.results.registration_code(&request.package).filter(|_| !request.is_for_function);
    let code = code.ok_or_else(|| Error::argument("`x` must be a package, or a Module from readPackage()."))?;
    Ok(named_list([
        ("lines", strings(code.lines.iter().map(Some))),
        ("warnings", strings(code.warnings.iter().map(Some))),
    ]))
}

fn routine_reference(mut request: Request, unread: Vec<String>) -> Result<Vec<String>> {
    request.package.unread = unread;
    Ok(request.analysis.results.reference(&request.entries, &request.package))
}

export! {
    mod documents;
    registration_code(request, unread);
    routine_reference(request, unread);
}
