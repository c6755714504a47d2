//! Tells the preprocessor's lines from the code.

use super::tokens::{Token, TokenKind};
use super::versions::holds_in_new_r;
use std::ops::{Range, RangeInclusive};

/// The tokens of a C or C++ file without its comments, and the directives set apart.
#[derive(Debug, Default)]
pub(super) struct Outline {
    pub code: Vec<Token>,
    pub directives: Vec<Directive>,
    pub branches: Vec<Branch>,
}

#[derive(Debug)]
pub(super) struct Directive {
    /// Its tokens, after the `#`.
    pub words: Vec<String>,
    pub lines: RangeInclusive<u32>,
}

/// One arm of an `#if`.
#[derive(Debug)]
pub(super) struct Branch {
    pub lines: Range<u32>,
    /// The position of the directive that starts it.
    pub directive: usize,
    pub is_for_old_r: bool,
}

impl Directive {
    pub fn starts_with(&self, words: &[&str]) -> bool {
        self.words.get(..words.len()).is_some_and(|own| own == words)
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }
}

impl Outline {
    pub fn new(text: &str, tokens: &[Token]) -> Self {
        let mut outline = Self::default();
        for token in tokens.iter().filter(|token| token.kind != TokenKind::Comment) {
            let open = outline.directives.last_mut().filter(|last| last.lines.contains(&token.line));
            match (open, &text[token.bytes.clone()]) {
                (Some(open), "\\") => open.lines = *open.lines.start()..=token.line + 1,
                (Some(open), word) => open.words.push(word.to_owned()),
                (None, "#") => outline.directives.push(Directive { words: Vec::new(), lines: token.line..=token.line }),
                (None, _) => outline.code.push(token.clone()),
            }
        }
        outline.branches = branches(&outline.directives);
        outline
    }
}

fn branches(directives: &[Directive]) -> Vec<Branch> {
    let mut branches: Vec<Branch> = Vec::new();
    // The current arm of each open `#if`, and whether a new R takes that arm or an earlier one.
    let mut open: Vec<(usize, bool)> = Vec::new();
    for (at, directive) in directives.iter().enumerate() {
        let Some((keyword, condition)) = directive.words.split_first() else { continue };
        let (line, mut is_settled) = (*directive.lines.start(), false);
        if (keyword.starts_with("el") || keyword == "endif")
            && let Some((last, was_settled)) = open.pop()
        {
            (branches[last].lines.end, is_settled) = (line, was_settled);
        }
        if keyword.starts_with("if") || keyword.starts_with("el") {
            let holds = holds_in_new_r(condition).filter(|_| keyword.ends_with("if"));
            open.push((branches.len(), is_settled || holds == Some(true)));
            let is_for_old_r = is_settled || holds == Some(false);
            branches.push(Branch { lines: line..u32::MAX, directive: at, is_for_old_r });
        }
    }
    branches
}
