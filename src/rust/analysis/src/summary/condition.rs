//! When a function does something, in terms of its inputs.

use super::Size;
use crate::access::Aspect;
use crate::domain::{Definition, Facts, Lattice, Range, Symbol, Symbols};

const MOST_CLAUSES: usize = 12;
/// Callers seldom know parts that lie deeper in an argument.
const DEEPEST_PART: usize = 2;

/// Each size lies in its range. The default always holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition(Vec<(Size, Range)>);

impl Condition {
    /// What the facts say of the inputs alone.
    pub fn of(symbols: &Symbols, facts: &Facts) -> Self {
        let input = |symbol: Symbol| match symbols.definition(symbol) {
            // What was only taken for granted is no condition, and the dimensions may have been read after a write.
            Definition::Input(_, Aspect::LengthNeeded | Aspect::Rows | Aspect::Columns) => None,
            Definition::Input(path, aspect) if path.steps.len() <= DEEPEST_PART => {
                Some(Size::Input(path.clone(), *aspect))
            }
            _ => None,
        };
        let size = |terms: &[(Symbol, i32)]| match terms {
            [(symbol, 1)] => input(*symbol),
            _ => Some(Size::Sum(
                terms.iter().map(|term| Some((i64::from(term.1), input(term.0)?))).collect::<Option<_>>()?,
                0,
            )),
        };
        let mut clauses: Vec<_> =
            facts.iter().filter_map(|(terms, range)| Some((size(terms)?, range.clone()))).collect();
        if clauses.len() > MOST_CLAUSES {
            // Flags decide most, and a parameter's type is in `Usage::accepts` too.
            clauses.sort_by_key(|clause| match &clause.0 {
                Size::Input(path, aspect) => (path.steps.len(), matches!(aspect, Aspect::Type | Aspect::Length)),
                _ => (usize::MAX, true),
            });
            clauses.truncate(MOST_CLAUSES);
        }
        Self(clauses)
    }

    pub fn clauses(&self) -> &[(Size, Range)] {
        &self.0
    }

    pub fn always_holds(&self) -> bool {
        self.0.is_empty()
    }

    pub fn implies(&self, other: &Self) -> bool {
        other.0.iter().all(|(size, range)| self.range_of(size).is_some_and(|own| own.within(range)))
    }

    /// Makes it hold also when `other` does.
    pub fn weaken(&mut self, other: &Self) {
        self.0.retain_mut(|(size, range)| {
            other.range_of(size).is_some_and(|theirs| {
                *range = range.join(theirs);
                *range != Range::all()
            })
        });
    }

    /// The clauses on the types of parameters, of which there are too few to keep a recursion from settling.
    pub fn on_types(&self) -> Self {
        let is_type = |clause: &&(Size, Range)| matches!(&clause.0, Size::Input(path, Aspect::Type) if path.is_root());
        let mut clauses: Vec<_> = self.0.iter().filter(is_type).cloned().collect();
        clauses.sort_by_key(|clause| if let Size::Input(path, _) = &clause.0 { path.parameter } else { 0 });
        Self(clauses)
    }

    fn range_of(&self, size: &Size) -> Option<&Range> {
        self.0.iter().find(|clause| clause.0 == *size).map(|clause| &clause.1)
    }
}
