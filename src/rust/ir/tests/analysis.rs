//! Runs the checks on their fixtures. A line that ends in `/* CHECK */` must have that finding, and no other line any.

use rllvm_analysis::Analysis;
use rllvm_analysis::api::Api;
use rllvm_analysis::checks;
use rllvm_analysis::finding::{Finding, Report};
use rllvm_analysis::package::{Classes, Package};
use rllvm_analysis::source::SourceFile;
use rllvm_ir::Module;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/testthat/fixtures/checks");

const FORMAT_HEADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../inst/format-headers");

fn output(command: &mut Command, input: &str) -> String {
    output_and_log(command, input).0
}

fn output_and_log(command: &mut Command, input: &str) -> (String, String) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{command:?} failed: {log}");
    (String::from_utf8(output.stdout).unwrap(), log)
}

static CLANG: LazyLock<String> = LazyLock::new(|| {
    let config = std::env::var("LLVM_CONFIG").expect("`make test-rust` sets LLVM_CONFIG");
    format!("{}/clang", output(Command::new(config).arg("--bindir"), "").trim())
});
static R_HEADERS: LazyLock<String> =
    LazyLock::new(|| output(Command::new("Rscript").args(["-e", "cat(R.home('include'))"]), ""));

fn check(code: &str) -> Report {
    let flags = "-x c - -S -emit-llvm -g -Wall -fno-discard-value-names -Xclang -disable-O0-optnone -o -";
    let headers = ["-I", FORMAT_HEADERS, "-I", &R_HEADERS];
    let (ir, log) = output_and_log(Command::new(&*CLANG).args(flags.split(' ')).args(headers), code);
    let program = Module::parse(ir, "fixture").unwrap().lower().unwrap();
    let source = SourceFile::new("<stdin>".to_owned(), code.to_owned());
    let analysis = Analysis::new(program, Api::built_in(), &Classes::new(), &|| true).unwrap();
    analysis.findings(&Package { sources: vec![source], warnings: vec![log], ..Package::default() })
}

fn fixtures() -> impl Iterator<Item = (&'static str, String)> {
    let read = |name| std::fs::read_to_string(format!("{FIXTURES}/{name}.c")).expect("each check has a fixture");
    // A fixture that is a folder is a package, which only R can read.
    let is_file = |check: &&&checks::Check| !std::path::Path::new(FIXTURES).join(check.name).is_dir();
    checks::ALL.iter().filter(is_file).map(move |check| (check.name, read(check.name)))
}

fn places<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<(u32, &'static str)> {
    findings.into_iter().map(|finding| (finding.span.as_ref().unwrap().line, finding.check)).collect()
}

#[test]
fn each_fixture_has_the_findings_that_it_marks() {
    for (name, code) in fixtures() {
        let marked = (1..).zip(code.lines()).filter(|line| line.1.ends_with(&format!("/* {name} */")));
        let marked: Vec<_> = marked.map(|line| (line.0, name)).collect();
        let report = check(&code);
        assert!(!marked.is_empty() && report.gaps.is_empty(), "{name}: {:?}", report.gaps);
        assert_eq!(places(&report.findings), marked);
    }
}

/// Each file has a correct `good()` that is easily taken for faulty, and a `bad()` that is marked with its check.
#[test]
fn only_the_faulty_twin_has_a_finding() {
    for file in std::fs::read_dir(format!("{FIXTURES}/../twins")).unwrap().map(|entry| entry.unwrap().path()) {
        let code = std::fs::read_to_string(&file).unwrap();
        let marked = code.lines().find(|line| line.starts_with("SEXP bad(")).unwrap().split(' ').rev().nth(1).unwrap();
        let report = check(&code);
        let found: Vec<_> = report.findings.iter().map(|one| (one.routine.as_deref().unwrap(), one.check)).collect();
        assert_eq!(found, [("bad", marked)], "{file:?}");
        assert!(report.gaps.is_empty(), "{file:?}: {:?}", report.gaps);
    }
}

#[test]
fn an_edit_removes_its_finding_and_adds_none() {
    let mut mended = 0;
    for (_, code) in fixtures() {
        let findings = check(&code).findings;
        for finding in findings.iter().filter(|finding| !finding.fix.edits.is_empty()) {
            let mut lines: Vec<String> = code.lines().map(str::to_owned).collect();
            for edit in finding.fix.edits.iter().rev() {
                let bytes = edit.span.column as usize - 1..edit.span.end_column as usize - 1;
                lines[edit.span.line as usize - 1].replace_range(bytes, &edit.text);
            }
            let others = findings.iter().filter(|other| !std::ptr::eq(*other, finding));
            // An edit may add lines.
            let kind = |one: &Finding| (one.routine.clone(), one.check);
            let left: Vec<_> = check(&lines.join("\n")).findings.iter().map(kind).collect();
            assert_eq!(left, others.map(kind).collect::<Vec<_>>(), "{finding:?}");
            mended += 1;
        }
    }
    assert!(mended >= 2);
}
