//! Finds C's declarations in the text, since debug info has only definitions.

use super::tokens::{Language, Token, TokenKind, split};
use super::{Edit, SourceFile, Span};

/// R's macros that make the symbol of a Fortran routine from its name.
const FORTRAN_MACROS: [&str; 3] = ["F77_NAME", "F77_SUB", "F77_CALL"];
const NOT_TYPES: [&str; 7] = ["return", "else", "do", "case", "typedef", "define", "throw"];
const QUALIFIERS: [&str; 5] = ["const", "volatile", "restrict", "__restrict", "register"];
const KEYWORDS: [&str; 9] = ["void", "char", "short", "int", "long", "float", "double", "signed", "unsigned"];

/// A statement such as `extern SEXP f(SEXP, SEXP);`.
pub struct Prototype<'a> {
    file: &'a SourceFile,
    name: Token,
    /// The words and stars before the name, after any `extern`.
    result: Vec<Token>,
    /// With its brackets.
    list: Vec<Token>,
}

fn without_comments(tokens: &[Token]) -> Vec<&Token> {
    tokens.iter().filter(|token| token.kind != TokenKind::Comment).collect()
}

impl SourceFile {
    /// Each prototype that is written out, with the symbol that it declares.
    pub fn prototypes(&self) -> Vec<(String, Prototype<'_>)> {
        if self.language() != Language::C {
            return Vec::new();
        }
        // Every file is asked, and few need their tokens again.
        let tokens = split(&self.text, Language::C);
        let code = without_comments(&tokens);
        let text = |at: usize| code.get(at).map_or("", |token| self.spelling(token));
        let lines: Vec<u32> = (0..code.len()).filter(|at| text(*at) == "#").map(|at| code[at].line).collect();
        let is_type = |token: &Token| {
            (token.kind == TokenKind::Word || self.spelling(token) == "*") && lines.binary_search(&token.line).is_err()
        };
        let (mut found, mut start) = (Vec::new(), 0);
        while start < code.len() {
            let open = start + code[start..].iter().take_while(|token| is_type(token)).count();
            let starts_statement = start == 0
                || [";", "{", "}", "\"C\""].contains(&text(start - 1))
                || lines.binary_search(&code[start - 1].line).is_ok();
            let words = &code[std::mem::replace(&mut start, open + 1)..open];
            let [result @ .., name] = words else { continue };
            let has_type = result.first().is_some_and(|first| first.kind == TokenKind::Word)
                && result.iter().all(|word| !NOT_TYPES.contains(&self.spelling(word)));
            if !starts_statement || !has_type || text(open) != "(" {
                continue;
            }
            let (name, symbol, open) = match FORTRAN_MACROS.contains(&self.spelling(name)) {
                true if text(open + 3) == "(" => (code[open + 1], format!("{}_", text(open + 1)), open + 3),
                _ => (*name, self.spelling(name).to_owned(), open),
            };
            let end = (open..code.len()).find(|at| [";", "{", "}"].contains(&text(*at)));
            if let Some(end) = end.filter(|end| text(*end) == ";" && text(end - 1) == ")") {
                let result =
                    result.iter().copied().skip_while(|word| self.spelling(word) == "extern").cloned().collect();
                let list = code[open..end].iter().copied().cloned().collect();
                found.push((symbol, Prototype { file: self, name: name.clone(), result, list }));
            }
        }
        found
    }

    /// The places at which a statement that starts with `extern` names a variable.
    pub fn extern_declarations(&self, name: &str) -> Vec<Span> {
        let code = without_comments(if self.language() == Language::C { self.tokens() } else { &[] });
        let statements = code.split(|token| [";", "{", "("].contains(&self.spelling(token)));
        let declared = statements.filter_map(|statement| {
            let mut words = statement.iter().skip_while(|token| self.spelling(token) != "extern");
            words.find(|token| self.spelling(token) == name)
        });
        declared.map(|token| self.span_of(token)).collect()
    }

    /// Replaces some tokens, with one edit for each line that they are on.
    fn replace_tokens(&self, tokens: &[Token], text: &str) -> Vec<Edit> {
        let lines = tokens.chunk_by(|a, b| a.line == b.line).enumerate();
        let edit = |(at, line): (usize, &[Token])| Edit {
            span: Span { end_column: self.span_of(&line[line.len() - 1]).end_column, ..self.span_of(&line[0]) },
            text: if at == 0 { text.to_owned() } else { String::new() },
        };
        lines.map(edit).collect()
    }
}

impl Prototype<'_> {
    pub fn span(&self) -> Span {
        self.file.span_of(&self.name)
    }

    pub fn is_conditional(&self) -> bool {
        self.name.is_conditional
    }

    /// The words and marks of each parameter, without qualifiers. `None` if macros or brackets may hide some.
    pub fn parameters(&self) -> Option<Vec<Vec<&str>>> {
        let words = self.list.get(1..self.list.len() - 1)?.iter().map(|token| self.file.spelling(token));
        let words: Vec<&str> = words.filter(|word| !QUALIFIERS.contains(word)).collect();
        if words.is_empty() || words == ["void"] {
            return Some(Vec::new());
        }
        let is_plain = !words.iter().any(|word| ["(", "#", "<", "FCLEN"].contains(word));
        is_plain.then(|| words.split(|word| *word == ",").map(<[_]>::to_vec).collect())
    }

    /// `None` if the file may not know one of the types.
    pub fn replace_parameters(&self, types: &[String]) -> Option<Vec<Edit>> {
        self.parameters()?;
        let list = if types.is_empty() { "(void)".to_owned() } else { format!("({})", types.join(", ")) };
        self.knows(&list).then(|| self.file.replace_tokens(&self.list, &list))
    }

    /// `None` also if the result is more than a plain type, which may be a macro that matters.
    pub fn replace_result(&self, spelt: &str) -> Option<Vec<Edit>> {
        let is_plain = |word: &str| KEYWORDS.contains(&word) || ["SEXP", "*", "const"].contains(&word);
        let last = self.result.last()?;
        // The name may follow a star with no space.
        let gap = if self.file.text[last.bytes.end..].starts_with(char::is_whitespace) { "" } else { " " };
        (self.knows(spelt) && self.result.iter().all(|token| is_plain(self.file.spelling(token))))
            .then(|| self.file.replace_tokens(&self.result, &format!("{spelt}{gap}")))
    }

    fn knows(&self, types: &str) -> bool {
        let mut words = types.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.all(|word| word.is_empty() || word == "const" || KEYWORDS.contains(&word) || self.file.has_word(word))
    }
}
