//! Finds the calls and statements of one C or C++ function. Each is known by the positions of its tokens.

use super::SourceFile;
use super::tokens::{Token, TokenKind};
use std::ops::{Range, RangeInclusive};

const CONTROLS: [&str; 4] = ["if", "for", "while", "switch"];

/// A line and a column.
pub type Place = (u32, u32);

#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub(super) file: &'a SourceFile,
    pub(super) tokens: &'a [Token],
}

/// A statement with no other inside it, or a block's closing brace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Statement {
    pub first: usize,
    pub last: usize,
}

impl SourceFile {
    /// The code on some lines, and to the end of the block that is open after them.
    pub fn code_on(&self, lines: RangeInclusive<u32>) -> Code<'_> {
        let all = &self.outline().code;
        let rest = &all[all.partition_point(|token| token.line < *lines.start())..];
        let mut depth = 0;
        let is_last = |token: &Token| {
            depth += self.nesting(token);
            depth <= 0 && token.line >= *lines.end() && self.spelling(token) == "}"
        };
        Code { file: self, tokens: &rest[..rest.iter().position(is_last).map_or(rest.len(), |last| last + 1)] }
    }
}

impl<'a> Code<'a> {
    /// Empty outside the code.
    pub fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| self.file.spelling(token))
    }

    pub fn before(&self, at: usize) -> &'a str {
        self.word(at.wrapping_sub(1))
    }

    pub fn is_name(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == TokenKind::Word)
    }

    pub fn place(&self, at: usize) -> Place {
        (self.tokens[at].line, self.file.span_of(&self.tokens[at]).column)
    }

    pub fn token_at(&self, place: Place) -> Option<usize> {
        let first = self.tokens.partition_point(|token| token.line < place.0);
        (first..self.tokens.len()).take_while(|at| self.tokens[*at].line == place.0).find(|at| self.place(*at) == place)
    }

    pub fn positions(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// The lines under `#if` that have one of these words.
    pub fn conditional_lines(&self, words: &[&str]) -> Vec<u32> {
        let is_wanted = |token: &&Token| token.is_conditional && words.contains(&self.file.spelling(token));
        self.tokens.iter().filter(is_wanted).map(|token| token.line).collect()
    }

    /// `None` unless it is on one line, and was valid UTF-8.
    pub fn text(&self, tokens: Range<usize>) -> Option<&'a str> {
        let tokens = self.tokens.get(tokens)?;
        let text = &self.file.text[tokens.first()?.bytes.start..tokens.last()?.bytes.end];
        (!text.contains(['\n', char::REPLACEMENT_CHARACTER])).then_some(text)
    }

    /// The bracket that closes the one at `at`, or `at` if there is none there.
    pub fn closing(&self, at: usize) -> Option<usize> {
        self.file.closing(self.tokens, at)
    }

    /// The bracket that is open just before `at`.
    pub fn opening(&self, at: usize) -> Option<usize> {
        let mut depth = 0;
        (0..at).rev().find(|at| {
            depth += self.file.nesting(&self.tokens[*at]);
            depth > 0
        })
    }

    /// The tokens of a range that are in none of its brackets. An opening bracket stands for all that it holds.
    pub fn outermost(self, tokens: Range<usize>) -> impl Iterator<Item = usize> {
        let next = move |at: &usize| Some(self.closing(*at).unwrap_or(*at) + 1);
        std::iter::successors(Some(tokens.start), next).take_while(move |at| *at < tokens.end)
    }

    pub fn is_call(&self, at: usize) -> bool {
        self.is_name(at) && self.word(at + 1) == "(" && !["return", "sizeof"].contains(&self.word(at))
    }

    /// The tokens of the call whose name is at `at`.
    pub fn call(&self, at: usize) -> Option<Range<usize>> {
        Some(at..self.closing(at + 1)? + 1).filter(|_| self.is_call(at) && ![".", ":"].contains(&self.before(at)))
    }

    /// The call of a function that debug info puts at `at`, which may be a macro that has the call in its arguments.
    pub fn call_of(&self, at: usize, name: &str) -> Option<Range<usize>> {
        let spells = |at: &usize| self.word(*at).trim_start_matches("Rf_") == name.trim_start_matches("Rf_");
        let outer = self.call(at)?;
        if spells(&at) {
            return Some(outer);
        }
        let mut inner = outer.filter(spells);
        self.call(inner.next().filter(|_| inner.next().is_none())?)
    }

    pub fn arguments(&self, call: &Range<usize>) -> Vec<Range<usize>> {
        let inside = call.start + 2..call.end - 1;
        let ends = self.outermost(inside.clone()).filter(|at| self.word(*at) == ",").chain([inside.end]);
        ends.scan(inside.start, |start, end| Some(std::mem::replace(start, end + 1)..end)).collect()
    }

    /// The statement that holds a token. `None` in the head of an `if` or a loop, or where a macro may be such a head.
    pub fn statement(&self, at: usize) -> Option<Statement> {
        let mut first = at;
        loop {
            first = match self.before(first) {
                ";" | "{" | "}" | "else" | "do" => break,
                "" => return None,
                "(" if CONTROLS.contains(&self.before(first - 1)) => return None,
                ")" => match self.opening(first - 1)? {
                    open if CONTROLS.contains(&self.before(open)) => break,
                    open => open,
                },
                _ => first - 1,
            };
        }
        while self.word(first) == "case" || self.word(first + 1) == ":" && self.word(first + 2) != ":" {
            first = (first..at).find(|at| self.word(*at) == ":")? + 1;
        }
        let ends = |at: &usize| [";", ")", "}", "{"].contains(&self.word(*at));
        let last = self.outermost(first..self.tokens.len()).find(ends).filter(|last| self.word(*last) == ";")?;
        let is_headed = self.call(first).is_some_and(|head| self.is_name(head.end));
        let text = &self.file.text[self.tokens[first - 1].bytes.end..self.tokens[last].bytes.end];
        let has_directive = |text: &str| text.lines().any(|line| line.trim_start().starts_with('#'));
        let own = &self.file.text[self.tokens[first].bytes.start..self.tokens[last].bytes.end];
        let statement = Statement { first, last };
        (last >= at && !is_headed && !has_directive(if self.is_in_block(statement) { own } else { text }))
            .then_some(statement)
    }

    /// Whether another statement can stand beside it without new braces.
    pub fn is_in_block(&self, statement: Statement) -> bool {
        [";", "{", "}", ":"].contains(&self.before(statement.first))
    }

    /// A name that the code does not use.
    pub fn unused_name(&self, stem: &str, taken: &[String]) -> String {
        let mut names = (1..).map(|number| if number == 1 { stem.to_owned() } else { format!("{stem}{number}") });
        let is_free = |name: &String| !taken.contains(name) && self.positions().all(|at| self.word(at) != name);
        names.find(is_free).unwrap_or_default()
    }
}
