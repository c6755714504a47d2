//! What base R's functions give, where that follows from their arguments.

use super::syntax::{Argument, Tree};
use super::value::{NULL, NUMBER, Value, common_types, mode_types};
use crate::package::Freshness;
use crate::types::{COMPLEX, DOUBLE, ENVIRONMENT, INTEGER, LIST, LOGICAL, PAIRLIST, RAW, STRING, TypeSet};

/// R's compiler keeps no longer result of an operation on constants.
const LONGEST_FOLDED: i64 = 10;

/// The arguments of a call, and their values.
pub struct Given<'g, 'a> {
    pub tree: &'g Tree<'a>,
    pub arguments: &'g [Argument<'a>],
    pub values: &'g [Value<'a>],
}

/// What a function gives, and what becomes of the freshness of its arguments.
pub type Outcome<'a> = (Value<'a>, Freshness);

/// The types for which a predicate such as `is.double` is true, when the object has no class.
pub fn tested_types(predicate: &str) -> Option<TypeSet> {
    match predicate.strip_prefix("is.")? {
        "null" => Some(NULL),
        "numeric" => Some(NUMBER),
        "list" => Some(TypeSet::of(&[LIST, PAIRLIST])),
        "function" => TypeSet::named("function"),
        name @ ("logical" | "integer" | "double" | "complex" | "character" | "raw") => TypeSet::named(name),
        _ => None,
    }
}

/// The type that a function such as `as.double` converts to.
pub fn converted_types(function: &str) -> Option<TypeSet> {
    mode_types(function.strip_prefix("as.")?).filter(|types| types.within(TypeSet::ATOMIC))
}

/// Whether `setMethod()` cannot change what the function does with objects that have no class.
pub fn is_sealed(function: &str) -> bool {
    !function.starts_with(char::is_alphabetic)
        || converted_types(function).is_some()
        || ["c", "rep", "length", "dim", "is.numeric"].contains(&function)
}

impl<'a> Given<'_, 'a> {
    /// `None` for a function that is not modelled.
    pub fn apply(&self, function: &str) -> Option<Outcome<'a>> {
        let value = match function {
            "list" => return Some((Value::new(TypeSet::of(&[LIST]), self.count()), Freshness::Shared)),
            "c" => self.combined(),
            _ => self.result(function)?,
        };
        let is_constant = !value.is_constant
            && self.values.iter().all(|value| value.is_constant)
            && value.length.is_none_or(|length| length <= LONGEST_FOLDED)
            && is_folded(function);
        let value = if is_constant { Value { is_constant, ..value.at_most(Freshness::Shared) } } else { value };
        // A method may keep its arguments, and so may a list.
        let keeps = self.values.iter().any(|value| !value.is_plain) && value.freshness != Freshness::Fresh
            || value.types.overlaps(TypeSet::LISTS);
        Some((value, if keeps { Freshness::Probable } else { Freshness::Fresh }))
    }

    fn result(&self, function: &str) -> Option<Value<'a>> {
        let logical = Value::constant(LOGICAL, None);
        let of = |code| TypeSet::of(&[code]);
        Some(match (function, self.values) {
            ("logical" | "integer" | "numeric" | "double" | "character" | "raw" | "complex", _) => {
                let length = self.named(["length.out"]).or_else(|| self.named(["length"]));
                Value::new(mode_types(function)?, length.and_then(|[length]| length_from(length, 0)))
            }
            ("vector", _) => {
                let [mode, length] = self.named(["mode", "length"])?;
                let types = mode.map_or(Some(of(LOGICAL)), |mode| mode_types(mode.text?));
                Value::new(types.unwrap_or(TypeSet::VECTOR | TypeSet::CONS | NULL), length_from(length, 0))
            }
            ("matrix", _) => {
                let [data, rows, columns, ..] = self.named(["data", "nrow", "ncol", "byrow", "dimnames"])?;
                let data = data.unwrap_or(&logical);
                let types = if data.is_plain_among(TypeSet::VECTOR) { data.types } else { TypeSet::VECTOR };
                Value::new(types, (|| rows?.number?.checked_mul(columns?.number?))())
            }
            ("array", _) => match self.named(["data", "dim", "dimnames"])?[0].unwrap_or(&logical) {
                data if data.is_plain_among(TypeSet::VECTOR) => Value::new(data.types, None),
                _ => Value::probably_new(),
            },
            ("rep" | "rep.int" | "rep_len", _) => self.repeated(function)?,
            ("+" | "-" | "*" | "/" | "^" | "%%" | "%/%", [left, right]) => arithmetic(function, left, right),
            ("-", [operand]) => arithmetic(function, &Value::constant(INTEGER, Some(0)), operand),
            // R has one `TRUE` and one `FALSE` for all such results of length one.
            ("==" | "!=" | "<" | ">" | "<=" | ">=" | "&" | "|" | "!", operands)
                if operands.iter().all(|x| x.is_plain) =>
            {
                let raw = operands.iter().fold(of(RAW), |raw, operand| raw & operand.types);
                Value::new(of(LOGICAL) | raw, None).at_most(Freshness::Shared)
            }
            (":", [from, to]) if from.is_plain || to.is_plain => match from.number.zip(to.number) {
                Some((from, to)) => Value::new(of(INTEGER), Some((to - from).abs() + 1)),
                None => Value::new(NUMBER, None),
            },
            ("seq_len" | "seq_along", [x]) => {
                let length = if function == "seq_len" { x.number } else { x.length.filter(|_| x.is_plain) };
                Value::new(if length.is_some() { of(INTEGER) } else { NUMBER }, length)
            }
            ("length" | "NROW" | "NCOL", [x]) => {
                let number = x.length.filter(|_| x.is_plain && function == "length");
                Value { number, ..Value::new(NUMBER, x.is_plain.then_some(1)).at_most(Freshness::Probable) }
            }
            ("dim" | "nrow" | "ncol", [x]) => {
                Value::new(if x.is_plain { of(INTEGER) } else { NUMBER } | NULL, None).at_most(Freshness::Shared)
            }
            ("isTRUE" | "isFALSE" | "identical" | "missing", _) => Value { is_constant: false, ..logical },
            (_, [x]) if tested_types(function).is_some() && (x.is_plain || function != "is.numeric") => {
                Value { is_constant: false, ..logical }
            }
            ("paste" | "paste0" | "sprintf", _) => Value { types: of(STRING), ..Value::probably_new() },
            ("new.env" | "parent.frame" | "globalenv" | "emptyenv" | "baseenv", _) => {
                Value { types: of(ENVIRONMENT), ..Value::unknown() }
            }
            ("[", [x, ..]) if x.is_plain_among(TypeSet::VECTOR) => {
                Value::new(x.types, None).at_most(Freshness::Probable)
            }
            ("[[", [x, ..]) if x.is_plain_among(TypeSet::ATOMIC) => {
                Value::new(x.types, Some(1)).at_most(Freshness::Shared)
            }
            ("(" | "invisible" | "force" | "identity", [x]) if self.count().is_some() => x.clone(),
            ("as.vector", [_, _]) => match self.named(["x", "mode"])? {
                [Some(x), Some(mode)] if x.is_plain && mode.text != Some("numeric") => {
                    converted(x, mode_types(mode.text?).filter(|types| types.within(TypeSet::ATOMIC))?)
                }
                _ => return None,
            },
            ("as.vector" | "as.matrix" | "as.array" | "unname" | "drop", [x]) if x.is_plain_among(TypeSet::ATOMIC) => {
                Value { is_constant: false, ..x.clone() }
            }
            ("as.vector" | "as.matrix" | "as.array" | "unname" | "drop" | "unclass" | "structure", _) => {
                let x = self.named(["x", "..."])?[0]?;
                Value { holders: x.holders.clone(), ..Value::probably_new().at_most(x.freshness) }
            }
            (
                "[" | "cbind" | "rbind" | "t" | "aperm" | "diag" | "seq" | "seq.int" | "rev" | "order" | "sample"
                | "which" | "match" | "cumsum" | "sqrt" | "abs" | "exp" | "log" | "range" | "lapply" | "sapply"
                | "vapply" | "outer" | "%*%" | "crossprod" | "tcrossprod" | "rowSums" | "colSums" | "rowMeans"
                | "colMeans",
                _,
            ) => Value::probably_new(),
            _ => {
                let types = converted_types(function)?;
                converted(self.named(["x", "..."]).and_then(|[x, _]| x).unwrap_or(&Value::unknown()), types)
            }
        })
    }

    /// How many arguments there are.
    fn count(&self) -> Option<i64> {
        (!self.arguments.iter().any(|argument| self.tree.is_dots(argument))).then_some(self.values.len() as i64)
    }

    fn named<const N: usize>(&self, parameters: [&str; N]) -> Option<[Option<&Value<'a>>; N]> {
        let matched = self.tree.match_arguments(self.arguments, &parameters)?;
        Some(std::array::from_fn(|parameter| matched[parameter].map(|at| &self.values[at])))
    }

    fn combined(&self) -> Value<'a> {
        let is_option =
            |name: &str| name.len() > 1 && ["recursive", "use.names"].iter().any(|own| own.starts_with(name));
        if self.values.iter().any(|value| !value.is_plain)
            || self.arguments.iter().filter_map(|a| a.name).any(is_option)
        {
            return Value::probably_new();
        }
        if self.values.iter().any(|value| !value.types.within(TypeSet::ATOMIC | NULL)) {
            return Value::new(TypeSet::VECTOR | NULL, None);
        }
        let types = self.values.iter().fold(NULL, |types, value| common_types(types, value.types));
        Value::new(types, self.values.iter().try_fold(0, |sum: i64, value| sum.checked_add(value.length?)))
    }

    fn repeated(&self, function: &str) -> Option<Value<'a>> {
        let x = self.named(["x", "..."])?[0]?;
        if !x.is_plain_among(TypeSet::VECTOR) {
            return Some(Value::probably_new());
        }
        let length = match function {
            "rep_len" => self.named(["x", "length.out"]).and_then(|[_, length]| length?.number),
            _ => self.named(["x", "times"]).and_then(|[_, times]| times?.number?.checked_mul(x.length?)),
        };
        // An empty vector is given back as it is.
        let is_copied = x.length.is_some_and(|length| length > 0);
        Some(Value::new(x.types, length).at_most(if is_copied { Freshness::Fresh } else { Freshness::Probable }))
    }
}

/// The modelled functions that R's compiler applies to constants.
fn is_folded(function: &str) -> bool {
    !function.starts_with(|first: char| first.is_alphabetic() || first == '[')
        || ["c", "rep", "seq_len", "seq_along", "seq.int", "sqrt", "abs", "exp", "log", "range"].contains(&function)
}

fn length_from(given: Option<&Value>, default: i64) -> Option<i64> {
    given.map_or(Some(default), |length| length.number)
}

/// A vector that has the type already, and no attributes, is given back as it is.
fn converted<'a>(x: &Value<'a>, types: TypeSet) -> Value<'a> {
    let length = x.length.filter(|_| x.is_plain_among(TypeSet::VECTOR | NULL));
    let number = x.number.filter(|_| types.within(NUMBER));
    let new = Value { number, ..Value::new(types, length) };
    match x.is_plain {
        true if !x.types.overlaps(types) => new,
        true => Value { holders: x.holders.clone(), ..new.at_most(x.freshness) },
        false => Value { holders: x.holders.clone(), ..new.at_most(x.freshness.min(Freshness::Probable)) },
    }
}

fn arithmetic<'a>(operator: &str, left: &Value, right: &Value) -> Value<'a> {
    if !left.is_plain || !right.is_plain {
        return Value::probably_new();
    }
    let least = TypeSet::of(&[if matches!(operator, "/" | "^") { DOUBLE } else { INTEGER }]);
    let numeric = NULL | NUMBER | TypeSet::of(&[LOGICAL, COMPLEX]);
    let types = common_types(common_types(left.types & numeric, right.types & numeric), least);
    let length = left.length.zip(right.length).map(|(a, b)| if a.min(b) == 0 { 0 } else { a.max(b) });
    let number = left.number.zip(right.number).and_then(|(a, b)| match operator {
        "+" => Some(a + b),
        "-" => Some(a - b),
        "*" => Some(a * b),
        _ => None,
    });
    Value { number: number.filter(|n| n.abs() <= i64::from(i32::MAX)), ..Value::new(types, length) }
}
