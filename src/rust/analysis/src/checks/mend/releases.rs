//! Writes calls of `UNPROTECT()`, and changes their counts.

use super::body::Body;
use crate::program::{Kind, Location};
use crate::source::{Rewrite, Statement};
use std::ops::Range;

/// The argument of an `UNPROTECT()`, as a sum.
struct Count<'a> {
    tokens: Range<usize>,
    /// Each with whether it is subtracted.
    terms: Vec<(bool, &'a str)>,
    constant: i64,
}

impl<'a> Body<'a> {
    /// `PROTECT` or `UNPROTECT`, spelt as this function spells them.
    pub fn spelt(&self, upper: &str) -> String {
        let has = |word| self.code.positions().any(|at| self.code.word(at) == word);
        if has("Rf_unprotect") && !has("UNPROTECT") { format!("Rf_{}", upper.to_lowercase()) } else { upper.to_owned() }
    }

    pub fn release_of(&self, count: &str) -> String {
        format!("{}({count});", self.spelt("UNPROTECT"))
    }

    fn count(&self, release: Location) -> Option<Count<'a>> {
        let (code, name) = (self.code, self.token(release)?);
        let call = code.call(name).filter(|_| ["UNPROTECT", "Rf_unprotect", "unprotect"].contains(&code.word(name)))?;
        let tokens = call.start + 2..call.end - 1;
        let mut count = Count { tokens: tokens.clone(), terms: Vec::new(), constant: 0 };
        let mut is_negative = false;
        let mut parts = code.outermost(tokens).peekable();
        while let Some(at) = parts.next() {
            match code.word(at) {
                "-" if code.before(at) != "-" => is_negative = !is_negative,
                "+" if code.before(at) != "+" => {}
                _ if parts.peek().is_some_and(|next| !["+", "-"].contains(&code.word(*next))) => return None,
                word if code.is_name(at) || word == "(" => {
                    let (is_negative, text) = (std::mem::take(&mut is_negative), code.text(at..code.closing(at)? + 1)?);
                    match text.parse::<i32>() {
                        Ok(number) => count.constant += i64::from(if is_negative { -number } else { number }),
                        Err(_) => count.terms.push((is_negative, text)),
                    }
                }
                _ => return None,
            }
        }
        Some(count)
    }

    /// The variable that all these releases take their counts from, if adding to it after `statement` reaches them.
    pub fn counter(&self, releases: impl IntoIterator<Item = Location>, statement: Statement) -> Option<&'a str> {
        let name_in = |release| match self.count(release)?.terms[..] {
            [(false, name)] => Some(name),
            _ => None,
        };
        let mut names = releases.into_iter().map(name_in);
        let name = names.next()?.filter(|first| names.all(|name| name == Some(first)))?;
        let mut mentions = self.code.positions().filter(|at| self.code.word(*at) == name);
        let is_set = |at: &usize| self.code.word(at + 1) == "=" && self.code.word(at + 2) != "=";
        let is_counter = mentions.clone().any(|at| self.code.word(at + 1) == "+" || self.code.before(at) == "+");
        (is_counter && mentions.rfind(is_set)? < statement.first).then_some(name)
    }

    /// Adds a number, and perhaps a variable, to the count of a release. One that is left with nothing goes.
    pub fn recount(&self, rewrite: &mut Rewrite, release: Location, by: i64, variable: Option<&str>) -> Option<()> {
        let Count { tokens, terms, constant } = self.count(release)?;
        let (constant, number) = (constant + by, (constant + by).abs().to_string());
        let mut terms: Vec<(bool, &str)> = terms.into_iter().chain(variable.map(|name| (false, name))).collect();
        terms.extend((constant != 0).then_some((constant < 0, number.as_str())));
        terms.sort_by_key(|term| term.0);
        if terms.is_empty() {
            let is_whole = |whole: &Statement| (whole.first + 2..whole.last - 1) == tokens;
            return rewrite.remove(self.statement(release).filter(is_whole)?);
        }
        let sum: String = terms
            .iter()
            .map(|(is_negative, term)| format!(" {} {term}", if *is_negative { '-' } else { '+' }))
            .collect();
        rewrite.replace(tokens, sum.strip_prefix(" + ")?.to_owned())
    }

    /// Releases objects at a `return`, after any call in it, or at the end of a function that returns nothing.
    pub fn release_at_return(&self, rewrite: &mut Rewrite, location: Location, count: &str) -> Option<()> {
        let (code, at, release) = (self.code, self.token(location)?, self.release_of(count));
        if code.word(at) == "}" && self.function.result == Kind::Void {
            rewrite.add_before(Statement { first: at, last: at }, release);
            return Some(());
        }
        let statement = code.statement(at).filter(|statement| code.word(statement.first) == "return")?;
        let places = code.place(statement.first)..=code.place(statement.last);
        let is_inside = |location: Location| places.contains(&(location.line, location.column));
        if !self.points().any(|point| is_inside(self.location(point)) && self.collects(point)) {
            rewrite.add_before(statement, release);
            return Some(());
        }
        let declared = self.function.declared_result.as_ref()?;
        let declared = match declared.base.as_str() {
            _ if declared.is_sexp() => "SEXP",
            plain @ ("int" | "double") if declared.pointers == 0 => plain,
            _ => return None,
        };
        rewrite.delay_return(statement, declared, &code.unused_name("result", &[]), release)
    }
}

pub fn increment(counter: &str, by: i64) -> String {
    if by == 1 { format!("{counter}++;") } else { format!("{counter} += {by};") }
}
