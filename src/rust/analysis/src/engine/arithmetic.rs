//! Integer arithmetic and comparisons.

use super::Interpreter;
use super::instruction::{ARITHMETIC, COMPARISON, TRUNCATION, ZERO_EXTENSION, range_of};
use crate::access::Aspect;
use crate::domain::{Definition, Label, Lattice, Linear, ObjectId, Pointer, Range, State};
use crate::program::{Kind, Operand, Operation, Operator, Predicate};
use crate::types::{C_NULL, CHAR, NIL, SYMBOL, TypeSet};

/// A symbol with no more values than this, such as a type, is followed through any arithmetic.
const MOST_TABULATED: i64 = 64;
/// A larger multiple of a length is more likely a hash than a size.
const LARGEST_SCALE: i32 = 64;

impl Interpreter<'_> {
    pub(super) fn arithmetic(
        &mut self,
        state: &State,
        operator: Operator,
        values: [&Linear; 2],
        kind: Kind,
        wraps: bool,
    ) -> Linear {
        let Kind::Integer(bits @ ..=64) = kind else { return self.ledger.symbols.any() };
        let [a, b] = values;
        if let (Operator::And, Some(mask @ 1..)) = (operator, b.as_constant())
            && mask & (mask + 1) == 0
        {
            // Multiples of the next power of two do not reach the low bits.
            let mut low = a.clone();
            low.terms = low.terms.iter().copied().filter(|term| i64::from(term.1) & mask != 0).collect();
            if self.range(state, &low).within(&Range::between(0, mask)) {
                return low;
            }
        }
        let symbols = &mut self.ledger.symbols;
        let is_truth = |value| state.facts.range(symbols, value).within(&Range::boolean());
        let exact = match operator {
            Operator::And | Operator::Or | Operator::Xor if !(is_truth(a) && is_truth(b)) => None,
            Operator::And => return symbols.both(a, b),
            Operator::Or => return symbols.either(a, b),
            Operator::Xor if b.as_constant() == Some(1) => return a.negated_truth(),
            Operator::Add => a.plus(b),
            Operator::Subtract => a.minus(b),
            Operator::Multiply => Some(symbols.product(a, b)),
            Operator::ShiftLeft => b.as_constant().filter(|by| (0..31).contains(by)).and_then(|by| a.times(1 << by)),
            _ => None,
        };
        // Nothing that describes an R object comes near 64 bits, nor does a counter.
        let is_step = matches!(operator, Operator::Add | Operator::Subtract)
            && values.iter().any(|value| value.as_constant().is_some_and(|step| signed(32).contains(step)));
        let fits = |value: &Linear| match bits {
            _ if !wraps => true,
            64 => is_step || self.is_made_of(value, is_narrow, 1) || self.range(state, value).within(&signed(60)),
            _ => self.range(state, value).within(&signed(bits)),
        };
        if let Some(result) = exact.filter(fits) {
            return result;
        }
        self.tabulate(state, &values, |known| fold(operator, known[0], known[1], bits)).unwrap_or_else(|| {
            let operands = vec![(operator as i64).into(), i64::from(bits).into(), a.clone(), b.clone()];
            let range = match (operator, b.as_constant()) {
                (Operator::And, Some(mask @ 0..)) => Range::between(0, mask),
                _ => range_of(kind),
            };
            self.ledger.symbols.define(Definition::Function(ARITHMETIC, operands), range)
        })
    }

    /// Works out `compute` for each value of the one symbol on which the operands depend.
    pub(super) fn tabulate(
        &mut self,
        state: &State,
        values: &[&Linear],
        compute: impl Fn(&[i64]) -> Option<i64>,
    ) -> Option<Linear> {
        let symbols = &self.ledger.symbols;
        let values: Vec<Linear> = values.iter().map(|value| state.facts.simplify(symbols, value)).collect();
        let Some(symbol) = values.iter().flat_map(Linear::symbols).next() else {
            return Linear::checked(compute(&values.iter().map(|value| value.constant).collect::<Vec<_>>())?);
        };
        // A table of a table is one table, and two tables of the same key combine.
        let key_of = |symbol| if let Definition::Lookup(key, _) = symbols.definition(symbol) { *key } else { symbol };
        let key = key_of(symbol);
        if values.iter().flat_map(Linear::symbols).any(|other| key_of(other) != key) {
            return None;
        }
        let at = |value: &Linear, given: i64| {
            value.terms.iter().try_fold(value.constant, |sum, (symbol, factor)| {
                let own = match symbols.definition(*symbol) {
                    Definition::Lookup(_, table) => table.iter().find(|row| row.0 == given)?.1,
                    _ => given,
                };
                sum.checked_add(own.checked_mul(i64::from(*factor))?)
            })
        };
        let row = |given| {
            let result = compute(&values.iter().map(|value| at(value, given)).collect::<Option<Vec<_>>>()?)?;
            Linear::checked(result).map(|_| (given, result))
        };
        let table: Vec<(i64, i64)> =
            self.range(state, &key.into()).values(MOST_TABULATED)?.map(row).collect::<Option<_>>()?;
        let results = Range::of(table.iter().map(|row| row.1));
        Some(
            results
                .as_point()
                .map_or_else(|| self.ledger.symbols.define(Definition::Lookup(key, table), results), Linear::from),
        )
    }

    /// 1 if `value` lies in `range`, else 0.
    pub(super) fn lies_in(&mut self, state: &State, value: &Linear, range: Range) -> Linear {
        match state.facts.decide(&self.ledger.symbols, value, &range) {
            Some(answer) => i64::from(answer).into(),
            None if self.range(state, value) == Range::boolean() => {
                if range.contains(1) {
                    value.clone()
                } else {
                    value.negated_truth()
                }
            }
            None => self.ledger.symbols.define(Definition::Within(value.clone(), range), Range::boolean()),
        }
    }

    pub(super) fn compare(&mut self, state: &State, predicate: Predicate, values: [&Linear; 2]) -> Linear {
        let [a, b] = values;
        let is_natural = |this: &Self, value| this.range(state, value).lowest() >= Some(0);
        let largest = if matches!(predicate, Predicate::Less | Predicate::Below) { -1 } else { 0 };
        let wanted = match predicate {
            Predicate::Equal => Some(Range::point(0)),
            Predicate::NotEqual => Some(Range::point(0).complement()),
            Predicate::Less | Predicate::LessOrEqual => Some(Range::at_most(largest)),
            _ => (is_natural(self, a) && is_natural(self, b)).then(|| Range::at_most(largest)),
        };
        match (wanted.zip(a.minus(b)), a.as_constant(), b.as_constant()) {
            (Some((wanted, difference)), ..) => self.lies_in(state, &difference, wanted),
            // As unsigned, a negative number is larger than any natural one.
            (None, _, Some(bound @ 0..)) if is_unsigned(predicate) => {
                self.lies_in(state, a, Range::between(0, bound + largest))
            }
            (None, Some(bound @ 0..), _) if is_unsigned(predicate) => {
                self.lies_in(state, b, Range::between(0, bound - largest - 1).complement())
            }
            _ => {
                let below = |known: &[i64]| {
                    Some(i64::from((known[0] as u64) < known[1] as u64 || largest == 0 && known[0] == known[1]))
                };
                is_unsigned(predicate).then(|| self.tabulate(state, &values, below)).flatten().unwrap_or_else(|| {
                    let operands = vec![(predicate as i64).into(), a.clone(), b.clone()];
                    self.ledger.symbols.define(Definition::Function(COMPARISON, operands), Range::boolean())
                })
            }
        }
    }

    pub(super) fn compare_pointers(
        &mut self,
        state: &mut State,
        predicate: Predicate,
        pointers: [&Pointer; 2],
    ) -> Linear {
        let [a, b] = pointers;
        if a.object == b.object
            && a.interior == b.interior
            && let (Some(a), Some(b)) = (&a.offset, &b.offset)
        {
            let predicate = match predicate {
                Predicate::Below => Predicate::Less,
                Predicate::BelowOrEqual => Predicate::LessOrEqual,
                other => other,
            };
            return self.compare(state, predicate, [a, b]);
        }
        match (predicate, self.same_object(state, pointers)) {
            (Predicate::Equal, Some(same)) => same,
            (Predicate::NotEqual, Some(same)) => same.negated_truth(),
            _ => self.ledger.symbols.unknown(Range::boolean()),
        }
    }

    fn same_object(&mut self, state: &mut State, pointers: [&Pointer; 2]) -> Option<Linear> {
        let [a, b] = pointers;
        let is_start = |pointer: &Pointer| !pointer.interior && pointer.offset == Some(0.into());
        for (fixed, other) in [(a, b), (b, a)].into_iter().filter(|pair| is_start(pair.0)) {
            // There is one NULL and one null pointer, so comparing with them tests the type.
            if let Some(kind @ (NIL | C_NULL)) = state.object(fixed.object).kind.as_constant() {
                let other = state.object(other.object).kind.clone();
                let same = if kind == NIL { TypeSet::of(&[NIL]) } else { TypeSet::NULL_POINTER };
                return Some(self.lies_in(state, &other, same.into()));
            }
        }
        let types = pointers.map(|pointer| self.types(state, pointer.object));
        if (types[0] | types[1]).within(TypeSet::OBJECT) && !types[0].overlaps(types[1]) {
            return Some(0.into());
        }
        if a.object == b.object && types[0] == TypeSet::of(&[CHAR]) {
            // Text that may have been re-encoded is compared with the original to learn whether it is a copy.
            state.object_mut(a.object).sharing_tested = true;
        }
        if !is_start(a) || !is_start(b) {
            return None;
        }
        let (a, b) = (a.object, b.object);
        let symbol = |id: ObjectId| state.object(id).text().filter(|_| self.types(state, id) == TypeSet::of(&[SYMBOL]));
        if let (Some(a), Some(b)) = (symbol(a), symbol(b)) {
            return Some(i64::from(a == b).into());
        }
        let shares_input = || state.object(a).inputs.iter().any(|path| state.object(b).inputs.contains(path));
        if state.may_aliases(a).contains(&b) || shares_input() {
            // Asking whether a conversion made a copy shows that the code knows it may not have.
            [a, b].into_iter().for_each(|id| state.object_mut(id).sharing_tested = true);
        }
        let difference = self.address(state, a).minus(&self.address(state, b))?;
        Some(self.lies_in(state, &difference, Range::point(0)))
    }

    pub(super) fn address(&mut self, state: &mut State, id: ObjectId) -> Linear {
        if let Some(address) = &state.object(id).address {
            return address.clone();
        }
        let address = match state.object(id).label {
            Label::Global(global) => self.address_in(global, 0),
            _ => self.ledger.symbols.any(),
        };
        state.object_mut(id).address.insert(address).clone()
    }

    /// The address of a global, or with `loads`, of what it always holds.
    pub(super) fn address_in(&mut self, global: usize, loads: i64) -> Linear {
        let operands = vec![(global as i64).into(), loads.into()];
        self.ledger.symbols.define(Definition::Function(super::instruction::ADDRESS_OF_GLOBAL, operands), Range::all())
    }

    pub(super) fn zero_extend(&mut self, state: &State, value: Linear, from: u32) -> Linear {
        if self.range(state, &value).lowest() >= Some(0) {
            return value;
        }
        let mask = 1_i64.checked_shl(from).filter(|_| from < 60).map(|size| size - 1);
        self.tabulate(state, &[&value], |known| Some(known[0] & mask?)).unwrap_or_else(|| {
            let operands = vec![i64::from(from).into(), value];
            self.ledger.symbols.define(Definition::Function(ZERO_EXTENSION, operands), Range::at_least(0))
        })
    }

    pub(super) fn truncate(&mut self, state: &State, value: Linear, kind: Kind) -> Linear {
        let Kind::Integer(bits @ ..=64) = kind else { return self.ledger.symbols.any() };
        // A length that is cast to `int` is taken to fit.
        let is_size = || value.as_constant().is_none() && self.is_made_of(&value, is_extent, 2);
        let was_narrow = || value.as_symbol().is_some() && self.is_made_of(&value, is_narrow, 0);
        if bits >= 32 && (is_size() || was_narrow()) || self.range(state, &value).within(&signed(bits)) {
            return value;
        }
        self.tabulate(state, &[&value], |known| Some(wrap(known[0], bits))).unwrap_or_else(|| {
            let operands = vec![i64::from(bits).into(), value];
            self.ledger.symbols.define(Definition::Function(TRUNCATION, operands), range_of(kind))
        })
    }

    /// Whether a comparison asks if a size survived its cast to `int`, which `truncate` takes for granted.
    pub(super) fn tests_for_overflow(
        &self,
        predicate: Predicate,
        operands: [Operand; 2],
        values: [&Linear; 2],
    ) -> bool {
        let definition =
            |operand: Operand| Some(&self.context.instruction(self.site.function, operand.register()?)?.operation);
        let is_cast = |operand| match definition(operand) {
            Some(Operation::Copy(value) | Operation::ZeroExtend { value, .. }) => {
                matches!(definition(*value), Some(Operation::Truncate(_)))
            }
            other => matches!(other, Some(Operation::Truncate(_))),
        };
        let asks_sign = matches!(
            (predicate, operands),
            (Predicate::Less, [_, Operand::Integer(0)]) | (Predicate::LessOrEqual, [Operand::Integer(0), _])
        );
        let is_variable = values.iter().any(|value| value.as_constant().is_none());
        is_variable && (asks_sign || values[0] == values[1]) && operands.into_iter().any(is_cast)
    }

    /// Whether a value is a modest multiple of such aspects of inputs, or of their products up to `depth` deep.
    fn is_made_of(&self, value: &Linear, is_wanted: fn(Aspect) -> bool, depth: u32) -> bool {
        let is_modest = |symbol| match self.ledger.symbols.definition(symbol) {
            Definition::Input(_, aspect) => is_wanted(*aspect),
            Definition::Within(..) => true,
            Definition::Product(a, b) => {
                depth > 0 && [a, b].iter().all(|one| self.is_made_of(one, is_wanted, depth - 1))
            }
            _ => false,
        };
        signed(32).contains(value.constant)
            && value.terms.iter().all(|(symbol, factor)| factor.abs() <= LARGEST_SCALE && is_modest(*symbol))
    }
}

fn is_extent(aspect: Aspect) -> bool {
    matches!(aspect, Aspect::Length | Aspect::Rows | Aspect::Columns)
}

fn is_narrow(aspect: Aspect) -> bool {
    aspect != Aspect::Number
}

fn is_unsigned(predicate: Predicate) -> bool {
    matches!(predicate, Predicate::Below | Predicate::BelowOrEqual)
}

/// The values of an integer type, as operands spell them.
fn signed(bits: u32) -> Range {
    match bits {
        1 => Range::boolean(),
        64.. => Range::all(),
        _ => Range::between(-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
    }
}

fn wrap(value: i64, bits: u32) -> i64 {
    if bits == 1 { value & 1 } else { value << (64 - bits) >> (64 - bits) }
}

fn fold(operator: Operator, a: i64, b: i64, bits: u32) -> Option<i64> {
    let unsigned = |value: i64| value as u64 & u64::MAX >> (64 - bits);
    // An oversized shift gives poison, which optimised code computes and then discards.
    let shift = u32::try_from(b).ok().filter(|by| *by < bits).unwrap_or(0);
    let result = match operator {
        Operator::Add => a.wrapping_add(b),
        Operator::Subtract => a.wrapping_sub(b),
        Operator::Multiply => a.wrapping_mul(b),
        Operator::Divide => a.checked_div(b)?,
        Operator::Remainder => a.checked_rem(b)?,
        Operator::DivideUnsigned => unsigned(a).checked_div(unsigned(b))? as i64,
        Operator::RemainderUnsigned => unsigned(a).checked_rem(unsigned(b))? as i64,
        Operator::ShiftLeft => a << shift,
        Operator::ShiftRight => a >> shift,
        Operator::ShiftRightUnsigned => (unsigned(a) >> shift) as i64,
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
        Operator::Maximum => a.max(b),
        Operator::Minimum => a.min(b),
        Operator::Absolute => a.wrapping_abs(),
    };
    Some(wrap(result, bits))
}
