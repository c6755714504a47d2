//! Edits inside expressions. The arguments of a macro have only the macro's place, so these search a line's statements.

use super::tokens::Token;
use super::{Edit, SourceFile, Span};

/// What binds more loosely than `==`, as single tokens.
const LOOSER: [&str; 9] = [",", ";", "?", ":", "&", "|", "^", "=", "return"];

impl SourceFile {
    /// Renames each call of `old` on a line. `None` unless there is one, and all are whole statements.
    pub fn rename_statements(&self, line: u32, old: &str, new: &str) -> Option<Vec<Edit>> {
        let code = &self.outline().code;
        let on_line = code.partition_point(|one| one.line < line)..code.partition_point(|one| one.line <= line);
        let edit = |at: usize| {
            let starts = [";", "{", "}", ")", "else"].contains(&self.spelling(&code[at.checked_sub(1)?]));
            let is_whole = starts && self.spelling(code.get(self.closing(code, at + 1)? + 1)?) == ";";
            is_whole.then(|| Edit { span: self.span_of(&code[at]), text: new.to_owned() })
        };
        let edits: Vec<Edit> =
            on_line.filter(|at| self.spelling(&code[*at]) == old).map(edit).collect::<Option<_>>()?;
        (!edits.is_empty()).then_some(edits)
    }

    /// Rewrites `x == constant` and `constant != x` as calls of `test`. `None` unless there are `count` on the line.
    pub fn replace_comparisons(&self, line: u32, constants: &[(&str, &str)], count: usize) -> Option<Vec<Edit>> {
        let (code, extent) = (&self.outline().code, self.extent_of_statements(line));
        let mut edits = Vec::new();
        for at in extent.start.max(1)..extent.end.saturating_sub(2) {
            if edits.len() == count && code[at].line > line {
                break;
            }
            let negation = match &self.text[code[at].bytes.start..code[at + 1].bytes.end] {
                "==" => "",
                "!=" => "!",
                _ => continue,
            };
            let test_for = |token| constants.iter().find(|pair| pair.0 == self.spelling(token)).map(|pair| pair.1);
            if test_for(&code[at - 1]).or(test_for(&code[at + 2])).is_none() {
                continue;
            }
            let left = &code[at - self.operand_length(code[..at].iter().rev(), -1)?..at];
            let right = &code[at + 2..][..self.operand_length(code[at + 2..].iter(), 1)?];
            let (test, value) = match (left, right) {
                (value, [constant]) if test_for(constant).is_some() => (test_for(constant)?, value),
                ([constant], value) => (test_for(constant)?, value),
                _ => return None,
            };
            let (first, last) = (self.span_of(left.first()?), self.span_of(right.last()?));
            let value = &self.text[value.first()?.bytes.start..value.last()?.bytes.end];
            let span = (first.line == last.line).then_some(Span { end_column: last.end_column, ..first })?;
            edits.push(Edit { span, text: format!("{negation}{test}({value})") });
        }
        let are_apart = edits.is_sorted_by(|a, b| (a.span.line, a.span.end_column) <= (b.span.line, b.span.column));
        (edits.len() == count && are_apart).then_some(edits)
    }

    /// How many tokens an operand of `==` has, in the direction 1 or -1. `None` if it meets another comparison.
    fn operand_length<'a>(&self, tokens: impl Iterator<Item = &'a Token>, direction: i32) -> Option<usize> {
        let mut depth = 0;
        for (length, token) in tokens.enumerate() {
            depth += direction * self.nesting(token);
            let (before, word) = (&self.text[..token.bytes.start], self.spelling(token));
            let is_scope = word == ":" && (before.ends_with(':') || self.text[token.bytes.end..].starts_with(':'));
            let compares = word == "=" && (direction > 0 || before.ends_with(['=', '!', '<', '>']));
            if depth == 0 && (compares || is_scope && length == 0) || ["}", "else"].contains(&word) {
                return None;
            } else if depth < 0 || depth == 0 && LOOSER.contains(&word) && !is_scope {
                return Some(length);
            }
        }
        None
    }

    /// Casts the variable `factor`, if it is multiplied just once in the statements on a line.
    pub fn cast_factor(&self, line: u32, factor: &str, to: &str) -> Option<Edit> {
        let mut products = self.statements_on(line).windows(3).filter(|tokens| self.are(&tokens[1..], &[factor, "*"]));
        let product = products.next().filter(|_| products.next().is_none())?;
        let span = self.span_of(&product[1]);
        ["(", ",", "=", "+"]
            .contains(&self.spelling(&product[0]))
            .then(|| Edit { span: Span { end_column: span.column, ..span }, text: format!("({to}) ") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comparison_is_rewritten_only_between_plain_bounds() {
        let rewritten = |text: &str| {
            let edits = SourceFile::new("a.c".into(), text.into()).replace_comparisons(1, &[("NA", "is")], 1);
            edits.map(|edits| edits[0].text.clone())
        };
        assert_eq!(rewritten("n += p->x[i, 1] + a::b == NA;").unwrap(), "is(p->x[i, 1] + a::b)");
        assert_eq!(rewritten("if (a && NA != *f(x, y)) {").unwrap(), "!is(*f(x, y))");
        for text in ["f(a == b == NA);", "f(x == NA + 1);", "f(x\n== NA);", "x == NA", "f(NA == x != y);"] {
            assert_eq!(rewritten(text), None, "{text}");
        }
    }
}
