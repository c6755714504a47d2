//! What each symbol stands for. Equal definitions share a symbol, so a repeated test has a known answer.

use super::{Linear, Range, Symbol};
use crate::access::{AccessPath, Aspect};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::rc::Rc;

/// Deeper definitions are dropped, which bounds the work of evaluating one.
const DEEPEST: u8 = 6;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Unknown,
    Input(AccessPath, Aspect),
    /// 1 if the value lies in the range, else 0.
    Within(Linear, Range),
    /// 1 if both truth values are.
    Both(Linear, Linear),
    /// Looks a symbol of few values up in a table that is sorted by them.
    Lookup(Symbol, Vec<(i64, i64)>),
    Product(Linear, Linear),
    /// Some function, named by the tag, of these values.
    Function(u32, Vec<Linear>),
}

#[derive(Debug)]
struct Entry {
    /// `None` for the many that are `Unknown`.
    definition: Option<Rc<Definition>>,
    range: Range,
    /// The `Unknown` symbols on which it depends.
    unknowns: SmallVec<[Symbol; 4]>,
    depth: u8,
}

#[derive(Debug, Default)]
pub struct Symbols {
    entries: Vec<Entry>,
    defined: FxHashMap<Rc<Definition>, Symbol>,
}

impl Symbols {
    pub fn unknown_symbol(&mut self, range: Range) -> Symbol {
        let symbol = Symbol(self.entries.len() as u32);
        self.entries.push(Entry { definition: None, range, unknowns: smallvec![symbol], depth: 0 });
        symbol
    }

    /// A new value, of which only the range is known.
    pub fn unknown(&mut self, range: Range) -> Linear {
        range.as_point().map_or_else(|| self.unknown_symbol(range).into(), Linear::from)
    }

    pub fn any(&mut self) -> Linear {
        self.unknown(Range::all())
    }

    /// The symbol for `definition`. `range` must hold wherever the definition is used.
    pub fn define(&mut self, definition: Definition, range: Range) -> Linear {
        if let Some(symbol) = self.defined.get(&definition) {
            return (*symbol).into();
        }
        let parts: SmallVec<[Symbol; 4]> = match &definition {
            Definition::Unknown | Definition::Input(..) => SmallVec::new(),
            Definition::Within(value, _) => value.symbols().collect(),
            Definition::Both(a, b) | Definition::Product(a, b) => a.symbols().chain(b.symbols()).collect(),
            Definition::Lookup(symbol, _) => smallvec![*symbol],
            Definition::Function(_, values) => values.iter().flat_map(Linear::symbols).collect(),
        };
        let depth = parts.iter().map(|part| self.entry(*part).depth + 1).max().unwrap_or(0);
        if depth > DEEPEST {
            return self.unknown(range);
        }
        let mut unknowns: SmallVec<[Symbol; 4]> = parts.iter().flat_map(|part| self.unknowns(*part)).copied().collect();
        unknowns.sort_unstable();
        unknowns.dedup();
        let symbol = Symbol(self.entries.len() as u32);
        let definition = Rc::new(definition);
        self.entries.push(Entry { definition: Some(definition.clone()), range, unknowns, depth });
        self.defined.insert(definition, symbol);
        symbol.into()
    }

    pub fn input(&mut self, path: &AccessPath, aspect: Aspect) -> Linear {
        let range = match aspect {
            Aspect::Type => crate::types::TypeSet::POINTER.into(),
            Aspect::Length | Aspect::LengthNeeded | Aspect::Rows | Aspect::Columns => Range::at_least(0),
            Aspect::Number | Aspect::Item(_) | Aspect::Through(_) => Range::all(),
        };
        self.define(Definition::Input(path.clone(), aspect), range)
    }

    pub fn product(&mut self, a: &Linear, b: &Linear) -> Linear {
        let linear = match (a.as_constant(), b.as_constant()) {
            (Some(factor), _) => b.times(factor),
            (_, Some(factor)) => a.times(factor),
            _ => Some(self.define(Definition::Product(a.min(b).clone(), a.max(b).clone()), Range::all())),
        };
        linear.unwrap_or_else(|| self.any())
    }

    pub fn both(&mut self, a: &Linear, b: &Linear) -> Linear {
        match (a.as_constant(), b.as_constant()) {
            (Some(0), _) | (_, Some(0)) => 0.into(),
            (Some(_), _) => b.clone(),
            (_, Some(_)) => a.clone(),
            _ => self.define(Definition::Both(a.min(b).clone(), a.max(b).clone()), Range::boolean()),
        }
    }

    pub fn either(&mut self, a: &Linear, b: &Linear) -> Linear {
        self.both(&a.negated_truth(), &b.negated_truth()).negated_truth()
    }

    fn entry(&self, symbol: Symbol) -> &Entry {
        &self.entries[symbol.0 as usize]
    }

    pub fn definition(&self, symbol: Symbol) -> &Definition {
        self.entry(symbol).definition.as_deref().unwrap_or(&Definition::Unknown)
    }

    pub fn range(&self, symbol: Symbol) -> &Range {
        &self.entry(symbol).range
    }

    pub fn unknowns(&self, symbol: Symbol) -> &[Symbol] {
        &self.entry(symbol).unknowns
    }
}
