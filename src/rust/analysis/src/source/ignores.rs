//! Comments of the form `rllvm: ignore CHECK, CHECK`.

use super::SourceFile;
use super::tokens::{Token, TokenKind};

#[derive(Debug, PartialEq)]
pub struct Ignore {
    /// Where the comment starts.
    pub line: u32,
    /// The line that it speaks of: its own, or the next if it stands alone.
    pub target: u32,
    pub names: Vec<String>,
    /// The compiler may have passed over it.
    pub is_conditional: bool,
}

impl SourceFile {
    pub fn ignores(&self, is_check: impl Fn(&str) -> bool) -> Vec<Ignore> {
        let tokens = if self.text.contains("rllvm:") { self.tokens() } else { &[] };
        let comments = tokens.iter().enumerate().filter(|token| token.1.kind == TokenKind::Comment);
        let ignore = |(at, comment): (usize, &Token)| {
            let text = self.spelling(comment);
            let last_line = comment.line + text.matches('\n').count() as u32;
            let is_code = |token: &&Token| token.kind != TokenKind::Comment;
            let follows_code = tokens[..at].iter().rev().find(is_code).is_some_and(|code| code.line == comment.line);
            let precedes_code = tokens[at..].iter().find(is_code).is_some_and(|code| code.line == last_line);
            Some(Ignore {
                names: names_in(text, &is_check)?,
                line: comment.line,
                target: if follows_code { comment.line } else { last_line + u32::from(!precedes_code) },
                is_conditional: comment.is_conditional,
            })
        };
        comments.filter_map(ignore).collect()
    }
}

/// `None` for an ordinary comment. What follows the list of names is the writer's reason.
fn names_in(comment: &str, is_check: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let text = comment.trim_start_matches(|letter: char| letter.is_whitespace() || "/*#!'cC".contains(letter));
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '-' || letter == '_';
    let mut rest = text
        .strip_prefix("rllvm:")?
        .trim_start()
        .strip_prefix("ignore")
        .filter(|rest| !rest.starts_with(is_in_name))?;
    let mut names: Vec<String> = Vec::new();
    loop {
        let is_expected = names.is_empty() || rest.trim_start().starts_with(',');
        rest = rest.trim_start_matches(|letter: char| letter.is_whitespace() || letter == ',');
        let name = &rest[..rest.find(|letter| !is_in_name(letter)).unwrap_or(rest.len())];
        if !name.starts_with(char::is_alphanumeric) || !(is_expected || is_check(name)) {
            return Some(names);
        }
        names.push(name.to_owned());
        rest = &rest[name.len()..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_names_checks_for_one_line() {
        let text = "a; // rllvm: ignore one, typo as agreed\n/* rllvm: ignore one one */\nb(\"// rllvm: ignore one\");\n\
            /* rllvm: ignore */ c; // see rllvm: ignore one\n";
        let found = SourceFile::new("a.c".into(), text.into()).ignores(|name| name == "one");
        let found: Vec<_> = found.iter().map(|ignore| (ignore.target, ignore.names.join(" "))).collect();
        assert_eq!(found, [(1, "one typo".into()), (3, "one one".into()), (4, String::new())]);
    }
}
