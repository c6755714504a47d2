//! Splits C, C++, Fortran and R just far enough to tell code from comments and strings.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    FixedFortran,
    FreeFortran,
    R,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name, keyword or number.
    Word,
    /// A string or character, with its quotes.
    Text,
    Comment,
    /// Any other character.
    Mark,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub bytes: Range<usize>,
    /// Where it starts, from 1.
    pub line: u32,
    /// It lies under `#if` or its kin, other than a header's guard.
    pub is_conditional: bool,
}

impl Language {
    pub fn of(file: &str) -> Self {
        match file.rsplit_once('.').map_or("", |parts| parts.1) {
            "R" | "r" | "S" | "s" | "q" if !file.starts_with("src/") => Self::R,
            "f" | "F" | "for" => Self::FixedFortran,
            "f90" | "F90" | "f95" | "F95" | "f03" | "F03" | "f08" | "F08" => Self::FreeFortran,
            _ => Self::C,
        }
    }
}

pub fn is_fortran(file: &str) -> bool {
    matches!(Language::of(file), Language::FixedFortran | Language::FreeFortran)
}

pub fn split(text: &str, language: Language) -> Vec<Token> {
    let (mut tokens, mut start, mut line) = (Vec::new(), 0, 1);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let starts_line = start == 0 || text[..start].ends_with('\n');
        let token = (!first.is_whitespace() && first != '\u{feff}').then(|| next(rest, starts_line, language));
        let length = token.map_or(first.len_utf8(), |token| token.1);
        tokens.extend(token.map(|(kind, _)| Token { kind, bytes: start..start + length, line, is_conditional: false }));
        line += rest.bytes().take(length).filter(|byte| *byte == b'\n').count() as u32;
        start += length;
    }
    if language != Language::R {
        mark_conditionals(text, &mut tokens);
    }
    tokens
}

/// The kind and length of the token with which `rest` starts.
fn next(rest: &str, starts_line: bool, language: Language) -> (TokenKind, usize) {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '.' && language == Language::R;
    let to_line_end = || rest.find('\n').unwrap_or(rest.len());
    let first = rest.chars().next().unwrap_or_default();
    match (language, first) {
        (Language::C, '/') if rest.starts_with("//") => (TokenKind::Comment, to_line_end()),
        (Language::C, '/') if rest.starts_with("/*") => (TokenKind::Comment, through(rest, 2, "*/")),
        (Language::R, '#') | (Language::FixedFortran | Language::FreeFortran, '!') => {
            (TokenKind::Comment, to_line_end())
        }
        (Language::FixedFortran, 'c' | 'C' | '*') if starts_line => (TokenKind::Comment, to_line_end()),
        (_, '"' | '\'') | (Language::R, '`') => (TokenKind::Text, quoted(rest, first, language)),
        // A user's operator, such as `%'%`, may hold a quote.
        (Language::R, '%') => (TokenKind::Mark, through(&rest[..to_line_end()], 1, "%")),
        _ if is_word(first) => {
            // C++ may separate the digits of a number with quotes.
            let is_number = language == Language::C && first.is_ascii_digit();
            let word = rest.find(|letter| !(is_word(letter) || is_number && letter == '\'')).unwrap_or(rest.len());
            raw_string(rest, word, language).map_or((TokenKind::Word, word), |length| (TokenKind::Text, length))
        }
        _ => (TokenKind::Mark, first.len_utf8()),
    }
}

/// The length up to and with the first `end` after `from`, or of all that there is.
fn through(rest: &str, from: usize, end: &str) -> usize {
    rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
}

fn quoted(rest: &str, quote: char, language: Language) -> usize {
    let mut letters = rest.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' if matches!(language, Language::C | Language::R) => drop(letters.next()),
            // Lines that the preprocessor skips may have a lone quote.
            '\n' if language != Language::R => return at,
            _ if letter == quote => return at + 1,
            _ => {}
        }
    }
    rest.len()
}

/// The length of a raw string, if the first `word` bytes start one.
fn raw_string(rest: &str, word: usize, language: Language) -> Option<usize> {
    let (prefix, after) = rest.split_at(word);
    let quote = after.chars().next().filter(|quote| *quote == '"' || *quote == '\'' && language == Language::R)?;
    let opening = match language {
        Language::C if ["R", "LR", "uR", "UR", "u8R"].contains(&prefix) => after.find('(')?,
        Language::R if ["r", "R"].contains(&prefix) => after.find(['(', '[', '{'])?,
        _ => return None,
    };
    let closing = match &after[opening..=opening] {
        "(" => ')',
        "[" => ']',
        _ => '}',
    };
    Some(through(rest, word + opening + 1, &format!("{closing}{}{quote}", &after[1..opening])))
}

fn mark_conditionals(text: &str, tokens: &mut [Token]) {
    let code: Vec<usize> = (0..tokens.len()).filter(|at| tokens[*at].kind != TokenKind::Comment).collect();
    let spelling = |at: usize| code.get(at).map_or("", |at| &text[tokens[*at].bytes.clone()]);
    let is_guarded = [0, 1, 3, 4].map(spelling) == ["#", "ifndef", "#", "define"] && spelling(2) == spelling(5);
    let starts_line = |at: usize| at == 0 || tokens[code[at - 1]].line < tokens[code[at]].line;
    let mut changes = vec![0; tokens.len()];
    for at in (0..code.len()).filter(|at| spelling(*at) == "#" && starts_line(*at)) {
        changes[code[at]] = match spelling(at + 1) {
            "if" | "ifdef" | "ifndef" => 1,
            "endif" => -1,
            _ => 0,
        };
    }
    let mut depth = 0;
    for (token, change) in tokens.iter_mut().zip(changes) {
        depth += change;
        token.is_conditional = depth > i32::from(is_guarded);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(text: &str, language: Language, is_wanted: fn(&Token) -> bool) -> Vec<&str> {
        split(text, language).into_iter().filter(is_wanted).map(|token| &text[token.bytes]).collect()
    }

    #[test]
    fn a_string_holds_no_comment() {
        let comments = |text, language| chosen(text, language, |token| token.kind == TokenKind::Comment);
        let c = r#"a("\" // no", '"', R"x( )" /* no )x", 1'000); /* one */ // two"#;
        assert_eq!(comments(c, Language::C), ["/* one */", "// two"]);
        assert_eq!(comments("f('\n#', `#`, r\"-(\")\" #)-\" %#% 1) # one", Language::R), ["# one"]);
        assert_eq!(comments("c one\n      call f('\\', '!') ! two", Language::FixedFortran), ["c one", "! two"]);
        assert_eq!(comments("call f ! one", Language::FreeFortran), ["! one"]);
    }

    #[test]
    fn a_guard_is_no_condition() {
        let text = "/* é */\n#ifndef A\n#define A\nalways\n#ifdef B\nmaybe\n#endif\nagain\n#endif\n";
        let words = chosen(text, Language::C, |token| token.is_conditional && token.kind == TokenKind::Word);
        assert_eq!(words, ["ifdef", "B", "maybe"]);
    }

    #[test]
    fn any_text_can_be_split() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String =
                (0..12).filter_map(|_| random.choice("\"'`\\/*#%!Rr(é\n -".chars().collect::<Vec<_>>())).collect();
            for language in [Language::C, Language::FixedFortran, Language::FreeFortran, Language::R] {
                let kept: String = split(&text, language).into_iter().map(|token| &text[token.bytes]).collect();
                assert_eq!(kept.replace([' ', '\n'], ""), text.replace([' ', '\n'], ""));
            }
        }
    }
}
