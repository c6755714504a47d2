//! The columns of `checkRoutines()`.

use std::path::PathBuf;

use extendr_api::Robj;
use rllvm_analysis::report::{Check, Finding};
use rllvm_analysis::source::SourceFile;
use rllvm_ir::Result;

use crate::boundary::from_r::Arg;
use crate::boundary::to_r::{list_of, named_list, strings};
use crate::exports::analysis::{Request, place_columns, step_columns};

fn own_files(request: Request) -> Result<Robj> {
    Ok(strings(request.analysis.own_files().into_iter().map(Some)))
}

/// `sources` is what R's `source_files()` gives.
fn findings(mut request: Request, sources: Arg) -> Result<Robj> {
    let read = |path: PathBuf| String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
    let texts = sources
        .field::<Vec<String>>("texts")?
        .into_iter()
        .chain(sources.field::<Vec<PathBuf>>("paths")?.into_iter().map(read));
    let names: Vec<String> = sources.field("names")?;
    request.package.sources = names.into_iter().zip(texts).map(|(name, text)| SourceFile::new(name, text)).collect();
    request.package.unread = sources.field("unread")?;

    let report = request.analysis.findings(&request.package);
    let (rows, gaps) = (&report.findings, &report.gaps);
    let text = |cell: fn(&Finding) -> &str| strings(rows.iter().map(|row| Some(cell(row))));
    let [file, line] = place_columns(rows.iter().map(|row| row.line.as_ref()));
    let columns: Vec<Option<i32>> =
        rows.iter().map(|row| Some(row.line.as_ref()?.column as i32).filter(|column| *column > 0)).collect();
    let findings = named_list([
        ("check", text(|row| row.check.name())),
        ("severity", text(|row| row.check.severity())),
        ("routine", strings(rows.iter().map(|row| row.routine.as_ref()))),
        file,
        line,
        ("column", columns.into()),
        ("message", text(|row| &row.message)),
        ("fix", text(|row| &row.fix)),
        ("steps", list_of(rows, |row| step_columns(&row.steps))),
    ]);
    let [file, line] = place_columns(gaps.iter().map(|gap| gap.line.as_ref()));
    let routines = ("routine", strings(gaps.iter().map(|gap| Some(&gap.routine))));
    let gaps = named_list([routines, file, line, ("reason", strings(gaps.iter().map(|gap| Some(&gap.reason))))]);
    Ok(named_list([("findings", findings), ("gaps", gaps), ("checked", strings(report.checked.iter().map(Some)))]))
}

fn check_names() -> Result<Robj> {
    Ok(strings(Check::ALL.map(|check| Some(check.name()))))
}

export! {
    mod findings;
    own_files(request);
    findings(request, sources);
    check_names();
}
