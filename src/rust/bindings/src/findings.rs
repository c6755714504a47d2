//! The columns of `checkRoutines()`.

use extendr_api::Robj;
use rllvm_analysis::report::{Check, Finding};
use rllvm_ir::Result;

use crate::analysis::{Request, place_columns, step_columns};
use crate::to_r::{list_of, named_list, strings};

fn findings(request: Request) -> Result<Robj> {
    let report = request.analysis.findings(&request.package);
    let (rows, gaps) = (&report.findings, &report.gaps);
    let text = |cell: fn(&Finding) -> &str| strings(rows.iter().map(|row| Some(cell(row))));
    let [file, line] = place_columns(rows.iter().map(|row| row.line.as_ref()));
    let columns: Vec<Option<i32>> =
        rows.iter().map(|row| Some(row.line.as_ref()?.column as i32).filter(|column| *column > 0)).collect();
    let findings = named_list([
        ("check", text(|row| row.check.name())),
        ("severity", text(|row| row.check.severity())),
        ("routine", text(|row| &row.routine)),
        file,
        line,
        ("column", columns.into()),
        ("message", text(|row| &row.message)),
        ("fix", text(|row| &row.fix)),
        ("name", strings(rows.iter().map(|row| row.name.as_ref()))),
        ("unresolved", rows.iter().map(|row| row.is_unresolved).collect::<Vec<_>>().into()),
        ("steps", list_of(rows, |row| step_columns(&row.steps))),
    ]);
    let [file, line] = place_columns(gaps.iter().map(|gap| gap.line.as_ref()));
    let routines = ("routine", strings(gaps.iter().map(|gap| Some(&gap.routine))));
    let gaps = named_list([routines, file, line, ("reason", strings(gaps.iter().map(|gap| Some(&gap.reason))))]);
    Ok(named_list([("findings", findings), ("gaps", gaps)]))
}

fn check_names() -> Result<Robj> {
    Ok(strings(Check::ALL.map(|check| Some(check.name()))))
}

export! {
    mod findings;
    findings(request);
    check_names();
}
