//! The rows of the built-in tables and of the user's, by symbol.

use super::{Contract, Source, Word, parse};
use once_cell::sync::Lazy;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt;
use std::sync::Arc;

macro_rules! table {
    ($file:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../inst/api/", $file))
    };
}

static BUILT_IN: Lazy<Api> = Lazy::new(|| {
    let mut api = Api::default();
    for table in
        [table!("r.tsv"), table!("rmath.tsv"), table!("libc.tsv"), table!("linear-algebra.tsv"), table!("fortran.tsv")]
    {
        api.add_rows(table).expect("the built-in tables are tested");
    }
    api
});

#[derive(Clone, Debug, Default)]
pub struct Api {
    rows: FxHashMap<String, Arc<Contract>>,
    /// The symbols that exist in every R session, so that installing one allocates nothing.
    symbols: FxHashSet<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct TableError {
    pub line: usize,
    pub problem: String,
}

impl fmt::Display for TableError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.problem)
    }
}

impl Api {
    pub fn built_in() -> &'static Self {
        &BUILT_IN
    }

    pub fn add_rows(&mut self, table: &str) -> Result<(), TableError> {
        for (index, line) in table.trim_start_matches('\u{feff}').lines().enumerate() {
            let fail = |problem| TableError { line: index + 1, problem };
            // write.table() and spreadsheets quote their cells.
            let columns: Vec<&str> = line.trim().split('\t').map(|cell| cell.trim().trim_matches('"')).collect();
            match columns[..] {
                [""] | ["name", "effects", "result", "arguments"] => {}
                [first, ..] if first.starts_with('#') => {}
                [names, effects, result, arguments] => {
                    let contract = Arc::new(parse::row(effects, result, arguments).map_err(fail)?);
                    if let (true, Some(Word::Literal(name))) = (contract.is_variable, &contract.result.text) {
                        self.symbols.insert(name.to_string());
                    }
                    self.rows.extend(names.split_whitespace().map(|name| (name.to_owned(), contract.clone())));
                }
                _ => return Err(fail(format!("a row has 4 columns, separated by tabs, not {}", columns.len()))),
            }
        }
        Ok(())
    }

    pub fn add_symbols(&mut self, names: impl IntoIterator<Item = String>) {
        self.symbols.extend(names);
    }

    /// Installing a symbol that every R session has allocates nothing. `name` gives the text of the first argument.
    pub fn collects<T: AsRef<str>>(&self, row: &Contract, name: impl FnOnce() -> Option<T>) -> bool {
        let is_installed = || name().is_some_and(|name| self.symbols.contains(name.as_ref()));
        row.collects && !(row.result.source == Source::Permanent && is_installed())
    }

    pub fn row(&self, symbol: &str) -> Option<&Contract> {
        // Intrinsics carry their operand types as suffixes: llvm.memcpy.p0.p0.i64.
        let family = symbol.match_indices('.').nth(1).filter(|_| symbol.starts_with("llvm."));
        self.rows.get(family.map_or(symbol, |(end, _)| &symbol[..end])).map(Arc::as_ref)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{Model, TypeSource};

    #[test]
    fn the_built_in_tables_parse() {
        let row = Api::built_in().row("Rf_allocVector").unwrap();
        assert!(row.collects);
        assert_eq!(row.result.types, Some(TypeSource::Argument(0)));
        assert_eq!(Api::built_in().row("llvm.memcpy.p0.p0.i64").unwrap().model, Some(Model::CopyMemory));
    }

    #[test]
    fn a_bad_row_is_named_with_its_line() {
        let problem = |row: &str| Api::default().add_rows(&format!("# mine\r\n{row}\r\n")).unwrap_err().to_string();
        assert_eq!(problem("f\t-\tfresh type=real\t-"), "line 2: `real` is not a type");
        assert_eq!(problem("f\t-\targ=2\tsexp"), "line 2: `2` is not the number of an argument");
        assert_eq!(problem("f\tcolects\t-\t-"), "line 2: `colects` has no meaning here");
        assert_eq!(problem("f - - -"), "line 2: a row has 4 columns, separated by tabs, not 1");
    }
}
