//! One file of a package, as tokens.

use super::outline::Outline;
use super::tokens::{self, Language, Token, TokenKind};
use std::cell::OnceCell;

/// A source or R file, under the name that debug info or R's parser gives it.
#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub(super) text: String,
    tokens: OnceCell<Vec<Token>>,
    outline: OnceCell<Outline>,
}

impl SourceFile {
    pub fn new(name: String, text: String) -> Self {
        Self { name, text, tokens: OnceCell::new(), outline: OnceCell::new() }
    }

    pub(super) fn language(&self) -> Language {
        Language::of(&self.name)
    }

    pub(super) fn tokens(&self) -> &[Token] {
        self.tokens.get_or_init(|| tokens::split(&self.text, self.language()))
    }

    pub(super) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::new(&self.text, self.tokens()))
    }

    pub(super) fn spelling(&self, token: &Token) -> &str {
        &self.text[token.bytes.clone()]
    }

    /// The words and strings that spell `name`.
    fn mentions<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Token> {
        self.tokens().iter().filter(move |token| match token.kind {
            TokenKind::Word => self.spelling(token).eq_ignore_ascii_case(name),
            TokenKind::Text => self.spelling(token).trim_matches(['"', '\'']) == name,
            TokenKind::Comment | TokenKind::Mark => false,
        })
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.mentions(word).any(|token| self.spelling(token) == word)
    }

    /// Whether a line has covr's mark for code that no test can reach.
    pub fn is_marked_unreachable(&self, line: u32) -> bool {
        let mut own = self.tokens().iter().filter(|token| token.line == line && token.kind == TokenKind::Comment);
        own.any(|comment| self.spelling(comment).contains("nocov"))
    }

    pub fn is_header(&self) -> bool {
        [".h", ".H", ".hpp", ".hh"].iter().any(|extension| self.name.ends_with(extension))
    }

    pub fn is_r_code(&self) -> bool {
        self.language() == Language::R
    }

    /// Whether code that the compiler may have passed over names `name`.
    pub fn may_hide(&self, name: &str, is_compiled: bool) -> bool {
        self.mentions(name).any(|token| token.is_conditional || !is_compiled)
    }

    /// The line of the row for `name` in the table that starts on line `start`. Debug info locates only the table.
    pub fn row_of(&self, name: &str, start: u32) -> Option<u32> {
        let is_exact = |token: &&Token| self.spelling(token).trim_matches('"') == name;
        self.mentions(name).filter(is_exact).map(|token| token.line).find(|line| *line >= start)
    }
}
