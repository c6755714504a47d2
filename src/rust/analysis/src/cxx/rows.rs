//! Gives rows of the API table to library functions, and to stand-ins for them.

use super::names::Names;
use crate::api::Api;
use crate::program::{Function, FunctionId, Program, STAND_IN};
use rustc_hash::FxHashSet;

const TABLE: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../inst/api/cxx/functions.tsv"));

/// Each pattern, with the rest of its row.
fn table() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = TABLE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('\t'));
    lines.flat_map(|(patterns, row)| patterns.split("; ").map(move |pattern| (pattern, row)))
}

/// Replaces each function that the table lists by its row. Gives those that do nothing of interest.
pub(super) fn describe(program: &mut Program, names: &Names, api: &mut Api) -> FxHashSet<FunctionId> {
    let table: Vec<_> = table().collect();
    let mut idle = FxHashSet::default();
    for id in 0..program.functions.len() {
        if let Some((_, row)) = table.iter().find(|(pattern, _)| names.of(id).matches(pattern)) {
            replace(program, api, id, row);
            idle.extend((!row.contains(char::is_alphabetic)).then_some(id));
        }
    }
    idle
}

/// `row` lacks its first column.
pub(super) fn replace(program: &mut Program, api: &mut Api, id: FunctionId, row: &str) {
    let function = &mut program.functions[id];
    if api.add_rows(&format!("{}\t{row}", function.name)).is_ok() {
        function.blocks.clear();
    }
}

/// A new function that does what `row` says.
pub(super) fn stand_in(program: &mut Program, api: &mut Api, source_name: &str, row: &str) -> FunctionId {
    let id = program.functions.len();
    let (name, source_name) = (format!("{STAND_IN}{id}"), source_name.to_owned());
    program.functions.push(Function { name, source_name, ..Function::default() });
    replace(program, api, id, row);
    id
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_parses() {
        for (pattern, row) in table() {
            assert_eq!(Api::default().add_rows(&format!("f\t{row}")), Ok(()), "{pattern}");
        }
    }
}
