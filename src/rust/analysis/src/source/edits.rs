//! Finds the text behind a place in debug info, which has no ends, and one place for all the code of a macro.
//! So an edit is offered only where the tokens are the ones expected.

use super::tokens::{Token, TokenKind};
use super::{Edit, SourceFile, Span};

impl SourceFile {
    fn column_of(&self, token: &Token) -> u32 {
        (token.bytes.start - self.text[..token.bytes.start].rfind('\n').map_or(0, |end| end + 1)) as u32 + 1
    }

    pub(super) fn span_of(&self, token: &Token) -> Span {
        let column = self.column_of(token);
        Span { column, end_column: column + token.bytes.len() as u32, ..Span::line(&self.name, token.line) }
    }

    /// The code from a place on. A place with no column is the start of its line.
    fn code_from(&self, start: &Span) -> impl Iterator<Item = &Token> {
        let tokens = self.tokens();
        let first = tokens.partition_point(|token| (token.line, self.column_of(token)) < (start.line, start.column));
        tokens[first..].iter().filter(|token| token.kind != TokenKind::Comment)
    }

    /// The same span, with columns that count characters, as editors do.
    pub fn in_characters(&self, span: &Span) -> Span {
        let line = self.text.split('\n').nth(span.line.saturating_sub(1) as usize).unwrap_or_default();
        let convert = |column: u32| {
            let before = line.get(..(column as usize).checked_sub(1)?)?;
            Some(before.trim_start_matches('\u{feff}').chars().count() as u32 + 1)
        };
        let [column, end_column] = [span.column, span.end_column].map(|column| convert(column).unwrap_or(column));
        Span { column, end_column, ..span.clone() }
    }

    /// The word that starts at a place.
    pub fn word_at(&self, start: &Span) -> Option<Span> {
        let word = self.code_from(start).next().filter(|token| token.kind == TokenKind::Word)?;
        Some(self.span_of(word)).filter(|span| (span.line, span.column) == (start.line, start.column))
    }

    /// Replaces the token after the keyword at `start`, if it is one of `old` and ends the statement.
    pub fn replace_returned(&self, start: &Span, old: &[&str], new: &str) -> Option<Edit> {
        self.word_at(start)?;
        let mut code = self.code_from(start);
        let [keyword, value, end] = [code.next()?, code.next()?, code.next()?];
        let fits =
            self.spelling(keyword) == "return" && old.contains(&self.spelling(value)) && self.spelling(end) == ";";
        fits.then(|| Edit { span: self.span_of(value), text: new.to_owned() })
    }

    /// Replaces the count of arguments in the row of a registration table, if it is the row's only such number.
    pub fn replace_count(&self, row: &Span, name: &str, old: usize, new: usize) -> Option<Edit> {
        let is_name = |token: &&Token| self.spelling(token).trim_matches('"') == name;
        let mut code = self.code_from(row).skip_while(|token| token.line == row.line && !is_name(token));
        code.next().filter(is_name)?;
        // The row ends with the brace, or the bracket of the macro, that its name is in.
        let mut depth = 0;
        let cells = code.take_while(|token| {
            let mark = self.spelling(token);
            depth += i32::from(["(", "{"].contains(&mark)) - i32::from([")", "}"].contains(&mark));
            depth >= 0 && mark != ";"
        });
        let cells: Vec<&Token> = cells.collect();
        let is_count = |at: &usize| {
            let word = |at: usize| cells.get(at).map(|token| self.spelling(token));
            word(at - 1) == Some(",")
                && word(*at) == Some(&old.to_string())
                && word(at + 1).is_none_or(|end| end == ",")
        };
        let mut counts = (1..cells.len()).filter(is_count);
        let count = cells[counts.next().filter(|_| counts.next().is_none())?];
        Some(Edit { span: self.span_of(count), text: new.to_string() })
    }

    /// Replaces `void OLD`, with which a line starts, by `head`.
    pub fn replace_head(&self, line: &Span, old: &str, head: &str) -> Option<Edit> {
        let mut code = self.code_from(line).take_while(|token| token.line == line.line);
        let [result, name] = [code.next()?, code.next()?];
        let span = Span { end_column: self.span_of(name).end_column, ..self.span_of(result) };
        (self.spelling(result) == "void" && self.spelling(name) == old).then(|| Edit { span, text: head.to_owned() })
    }
}
