//! The symbols that `R CMD check` reports in a package's library.

use once_cell::sync::Lazy;
use rustc_hash::FxHashMap;

const NON_API: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../inst/api/checks/non-api.tsv"));
const FORBIDDEN: &str =
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../inst/api/checks/forbidden-call.tsv"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refusal {
    /// `since` is the first version of R that reports it, and `now` what the latest does.
    NonApi {
        symbol: &'static str,
        since: &'static str,
        now: &'static str,
        advice: Option<&'static str>,
    },
    Forbidden {
        name: &'static str,
        harm: &'static str,
        advice: &'static str,
    },
}

static BY_SYMBOL: Lazy<FxHashMap<&str, Refusal>> = Lazy::new(|| {
    let non_api = named_rows(NON_API).map(|(symbol, [since, now, advice])| {
        (symbol, Refusal::NonApi { symbol, since, now, advice: Some(advice).filter(|advice| *advice != "-") })
    });
    let forbidden =
        named_rows(FORBIDDEN).map(|(symbol, [name, harm, advice])| (symbol, Refusal::Forbidden { name, harm, advice }));
    non_api.chain(forbidden).collect()
});

impl Refusal {
    pub fn of(symbol: &str) -> Option<Self> {
        BY_SYMBOL.get(symbol).copied()
    }
}

/// Each name in the first column of a built-in table, with the other cells of its row.
pub fn named_rows<const N: usize>(table: &str) -> impl Iterator<Item = (&str, [&str; N])> {
    table.lines().filter(|line| !line.starts_with('#')).flat_map(|line| {
        let cells: Vec<&str> = line.split('\t').collect();
        let rest: [&str; N] = cells[1..].try_into().expect("the built-in tables are tested");
        cells[0].split(' ').map(move |name| (name, rest))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_symbol_has_one_row() {
        let rows: Vec<(&str, [&str; 3])> = named_rows(NON_API).chain(named_rows(FORBIDDEN)).collect();
        assert_eq!(rows.iter().copied().collect::<FxHashMap<_, _>>().len(), rows.len());
        assert!(matches!(Refusal::of("SETLENGTH"), Some(Refusal::NonApi { since: "4.5", now: "hidden", .. })));
        assert!(matches!(Refusal::of("addInputHandler"), Some(Refusal::NonApi { now: "accepted", .. })));
        assert_eq!(Refusal::of("Rf_allocVector"), None);
    }
}
