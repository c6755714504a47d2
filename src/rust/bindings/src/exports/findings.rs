//! The columns of `checkRoutines()`.

use std::path::PathBuf;

use extendr_api::Robj;
use rllvm_analysis::checks::{self, Check};
use rllvm_analysis::finding::{Finding, Report, first_of_each_cause};
use rllvm_analysis::package::Package;
use rllvm_analysis::source::{Edit, SourceFile, Span};
use rllvm_ir::Result;

use crate::boundary::from_r::Arg;
use crate::boundary::to_r::{list_of, named_list, strings};
use crate::exports::analysis::{Request, place_columns, step_columns};

fn own_files(request: Request) -> Result<Robj> {
    Ok(strings(request.analysis.results.own_files().into_iter().map(Some)))
}

/// `sources` is what R's `source_files()` gives.
fn findings(mut request: Request, sources: Arg, checks: Vec<String>) -> Result<Robj> {
    let read = |path: PathBuf| String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
    let texts = sources
        .field::<Vec<String>>("texts")?
        .into_iter()
        .chain(sources.field::<Vec<PathBuf>>("paths")?.into_iter().map(read));
    let names: Vec<String> = sources.field("names")?;
    request.package.sources = names.into_iter().zip(texts).map(|(name, text)| SourceFile::new(name, text)).collect();
    request.package.unread = sources.field("unread")?;

    let mut report = request.analysis.findings(&request.package);
    report.keep_findings(|finding| checks.iter().any(|name| name == finding.check));
    if request.is_for_function {
        let names: Vec<&str> = request.entries.iter().map(|entry| request.analysis.results.routine(entry)).collect();
        report.keep_routines(&names);
    }
    Ok(report_tables(&report, &request.package))
}

/// `counts` says how many of the keys each finding has. The positions count from 1.
fn first_of_causes(keys: Vec<String>, counts: Vec<i32>) -> Result<Robj> {
    let mut keys = keys.into_iter();
    let keys = Vec::from_iter(counts.iter().map(|count| keys.by_ref().take(*count as usize).collect()));
    Ok(Vec::from_iter(first_of_each_cause(&keys).into_iter().map(|at| at as i32 + 1)).into())
}

fn empty_report() -> Result<Robj> {
    Ok(report_tables(&Report::default(), &Package::default()))
}

fn finding_columns(rows: &[Finding], package: &Package) -> Robj {
    let text = |cell: fn(&Finding) -> &str| strings(rows.iter().map(|row| Some(cell(row))));
    let [file, line, column, end] = span_columns(rows.iter().map(|row| row.span.as_ref()), package);
    named_list([
        ("check", text(|row| row.check)),
        ("severity", text(|row| row.severity.name())),
        ("routine", strings(rows.iter().map(|row| row.routine.as_ref()))),
        file,
        line,
        column,
        ("message", text(|row| &row.message)),
        ("fix", text(|row| &row.fix.advice)),
        ("steps", list_of(rows, |row| step_columns(&row.steps))),
        end,
        ("edits", list_of(rows, |row| edit_columns(&row.fix.edits, package))),
    ])
}

fn report_tables(report: &Report, package: &Package) -> Robj {
    let gaps = &report.gaps;
    let [file, line] = place_columns(gaps.iter().map(|gap| gap.span.as_ref()));
    let routines = ("routine", strings(gaps.iter().map(|gap| Some(&gap.routine))));
    let gaps = named_list([routines, file, line, ("reason", strings(gaps.iter().map(|gap| Some(&gap.reason))))]);
    let callers = |row: &Finding| strings(row.reached_from.iter().map(|caller| Some(&caller.0)));
    named_list([
        ("findings", finding_columns(&report.findings, package)),
        ("callers", list_of(&report.findings, callers)),
        ("causes", list_of(&report.findings, |row| strings(row.cause_keys().map(Some)))),
        ("suppressed", finding_columns(&report.suppressed, package)),
        ("gaps", gaps),
        ("checked", strings(report.checked.iter().map(Some))),
    ])
}

fn span_columns<'a>(spans: impl Iterator<Item = Option<&'a Span>>, package: &Package) -> [(&'static str, Robj); 4] {
    let in_characters =
        |span: &Span| package.source(span).map_or_else(|| span.clone(), |file| file.in_characters(span));
    let spans: Vec<Option<Span>> = spans.map(|span| span.map(in_characters)).collect();
    let numbers = |cell: fn(&Span) -> u32| {
        let known = |span: &Option<Span>| i32::try_from(cell(span.as_ref()?)).ok().filter(|column| *column > 0);
        Robj::from(spans.iter().map(known).collect::<Vec<_>>())
    };
    let [file, line] = place_columns(spans.iter().map(Option::as_ref));
    [file, line, ("column", numbers(|span| span.column)), ("endColumn", numbers(|span| span.end_column))]
}

fn edit_columns(edits: &[Edit], package: &Package) -> Robj {
    let text = ("text", strings(edits.iter().map(|edit| Some(&edit.text))));
    named_list(span_columns(edits.iter().map(|edit| Some(&edit.span)), package).into_iter().chain([text]))
}

fn checks() -> Result<Robj> {
    let text = |cell: fn(&Check) -> &str| strings(checks::ALL.iter().map(|check| Some(cell(check))));
    Ok(named_list([
        ("name", text(|check| check.name)),
        ("severity", text(|check| check.severity.name())),
        ("summary", text(|check| check.summary)),
        ("help", text(|check| check.help)),
        ("faulty", text(|check| check.faulty)),
        ("correct", text(|check| check.correct)),
    ]))
}

export! {
    mod findings;
    own_files(request);
    findings(request, sources, checks);
    first_of_causes(keys, counts);
    empty_report();
    checks();
}
