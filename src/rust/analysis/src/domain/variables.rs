//! The symbols of a joined state: the new ones for numbers that differ, and the old ones that it keeps.

use super::{Ledger, Linear, Range, Symbol};
use crate::program::Register;

/// The symbols that one state at a loop's head gives to the numbers that change. Each round takes
/// them in the same order, so a state that has settled compares equal to its predecessor.
#[derive(Default)]
pub struct LoopSymbols {
    pub(super) own: Vec<Symbol>,
    /// The sorted registers whose number, or whose memory, the loop adds to.
    pub tallies: Vec<Register>,
}

/// A new symbol, and the value that it has on each side.
pub(super) struct Variable {
    pub symbol: Symbol,
    pub values: [Linear; 2],
    pub range: Range,
    pub is_number: bool,
    /// Only what a loop adds to has this symbol.
    pub is_tally: bool,
}

impl Variable {
    /// Its range at a loop's head. Widening alone would take a first step from 0 to 1 for the setting of a flag.
    pub fn widened(&self) -> Range {
        let is_counting = self.is_tally && self.range == Range::boolean() && self.values == [0.into(), 1.into()];
        if is_counting { Range::at_least(0) } else { self.range.clone() }
    }
}

/// Whether the joined state can mention `value`: a loop's own symbols are about to change meaning.
#[inline(always)]
pub(super) fn keep(ledger: &mut Ledger, loop_symbols: Option<&LoopSymbols>, value: &Linear) -> bool {
    match value.terms[..] {
        [] => true,
        [(symbol, _)] if ledger.alive.contains(symbol) => true,
        _ => keep_anew(ledger, loop_symbols.map_or(&[], |symbols| &symbols.own), value),
    }
}

fn keep_anew(Ledger { symbols, alive, .. }: &mut Ledger, own: &[Symbol], value: &Linear) -> bool {
    // Most symbols are older than the loop.
    let mut newer = value.symbols().filter(|symbol| own.first().is_some_and(|first| first <= symbol));
    if newer.any(|symbol| symbols.unknowns(symbol).iter().any(|unknown| own.contains(unknown))) {
        return false;
    }
    for symbol in value.symbols() {
        match symbols.unknowns(symbol) {
            [] => alive.insert_for_good(symbol),
            [only] if *only == symbol => alive.insert(symbol),
            unknowns => unknowns.iter().chain([&symbol]).for_each(|one| alive.insert(*one)),
        }
    }
    true
}
