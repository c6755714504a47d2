//! Gathers changes to a function's statements, and lays them out as the code around them is.

use super::code::{Code, Statement};
use super::{Edit, Span};
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone)]
pub struct Rewrite<'a> {
    code: Code<'a>,
    /// The new statements before and after an old one.
    neighbours: BTreeMap<Statement, [Vec<String>; 2]>,
    /// Ranges of bytes, each within a line.
    replacements: Vec<(Range<usize>, String)>,
}

impl<'a> Rewrite<'a> {
    pub fn new(code: Code<'a>) -> Self {
        Self { code, neighbours: BTreeMap::new(), replacements: Vec::new() }
    }

    pub fn add_before(&mut self, statement: Statement, new: String) {
        self.neighbours.entry(statement).or_default()[0].push(new);
    }

    pub fn add_after(&mut self, statement: Statement, new: String) {
        self.neighbours.entry(statement).or_default()[1].push(new);
    }

    pub fn replace(&mut self, tokens: Range<usize>, new: String) -> Option<()> {
        self.code.text(tokens.clone())?;
        self.replacements.push((self.bytes(tokens.start).start..self.bytes(tokens.end - 1).end, new));
        Some(())
    }

    pub fn remove(&mut self, statement: Statement) -> Option<()> {
        let is_needed = !self.code.is_in_block(statement) || self.code.before(statement.first) == ":";
        self.replace(statement.first..statement.last + 1, if is_needed { "{}" } else { "" }.to_owned())?;
        if !is_needed && self.starts_line(statement.first) && self.rest_of_line(statement.last).is_empty() {
            let indent = self.indent(statement.first).len();
            self.replacements.last_mut()?.0.start -= indent;
        }
        Some(())
    }

    /// Makes some tokens the argument of a call.
    pub fn wrap(&mut self, tokens: Range<usize>, function: &str) {
        self.replacements.push(insertion(self.bytes(tokens.start).start, format!("{function}(")));
        self.replacements.push(insertion(self.bytes(tokens.end - 1).end, ")".to_owned()));
    }

    /// Turns `return x;` into a declaration of `name`, which is returned after `between`.
    pub fn delay_return(&mut self, statement: Statement, declared: &str, name: &str, between: String) -> Option<()> {
        let touches = self.bytes(statement.first).end == self.bytes(statement.first + 1).start;
        let head = format!("{declared} {name} ={}", if touches { " " } else { "" });
        self.add_after(statement, between);
        self.add_after(statement, format!("return {name};"));
        self.replace(statement.first..statement.first + 1, head)
    }

    /// In source order. Those at one place are in the order of their text.
    pub fn edits(&self) -> Vec<Edit> {
        let mut changes = Vec::new();
        let mut endings = Vec::new();
        for (statement, [before, after]) in &self.neighbours {
            let (opening, ending) = self.lay_out(*statement, before, after);
            changes.extend(opening);
            endings.push(ending);
        }
        changes.extend(self.replacements.iter().cloned().chain(endings));
        changes.retain(|(bytes, text)| !bytes.is_empty() || !text.is_empty());
        changes.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        let edit = |(bytes, text): (Range<usize>, String)| {
            let line = self.code.file.text[..bytes.start].matches('\n').count() as u32 + 1;
            let column = (bytes.start - self.line_start(bytes.start)) as u32 + 1;
            let span =
                Span { column, end_column: column + bytes.len() as u32, ..Span::line(&self.code.file.name, line) };
            Edit { span, text }
        };
        changes.into_iter().map(edit).collect()
    }

    fn lay_out(&self, statement: Statement, before: &[String], after: &[String]) -> (Vec<Change>, Change) {
        let Statement { first, last } = statement;
        let is_alone = self.starts_line(first);
        let gap = if is_alone { format!("\n{}", self.indent(first)) } else { " ".to_owned() };
        let mut opening: String = before.iter().map(|new| format!("{new}{gap}")).collect();
        let mut ending: String = after.iter().map(|new| format!("{gap}{new}")).collect();
        let mut changes = Vec::new();
        if self.code.word(first) == "}" {
            let inner = self.code.opening(first).map_or("", |open| self.indent(open + 1));
            opening.insert_str(0, inner.strip_prefix(self.indent(first)).filter(|_| is_alone).unwrap_or_default());
        } else if self.code.is_in_block(statement) {
            // A label cannot stand before a declaration.
            if self.code.before(first) == ":" && (!before.is_empty() || self.code.word(first) == "return") {
                changes.push(insertion(self.bytes(first - 1).end, ";".to_owned()));
            }
        } else {
            changes.push(insertion(self.bytes(first - 1).end, " {".to_owned()));
            let head = if self.code.before(first) == ")" { self.code.opening(first - 1) } else { None };
            ending +=
                &if is_alone { format!("\n{}}}", self.indent(head.unwrap_or(first - 1))) } else { " }".to_owned() };
        }
        changes.push(insertion(self.bytes(first).start, opening));
        // A comment stays with its statement.
        let rest = self.rest_of_line(last);
        let is_comment = rest.trim_start().starts_with("//")
            || rest.trim_start().starts_with("/*") && rest.find("*/") == Some(rest.len() - 2);
        (changes, insertion(self.bytes(last).end + if is_alone && is_comment { rest.len() } else { 0 }, ending))
    }

    fn bytes(&self, at: usize) -> &Range<usize> {
        &self.code.tokens[at].bytes
    }

    fn line_start(&self, byte: usize) -> usize {
        self.code.file.text[..byte].rfind('\n').map_or(0, |end| end + 1)
    }

    fn indent(&self, at: usize) -> &'a str {
        let line = &self.code.file.text[self.line_start(self.bytes(at).start)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn starts_line(&self, at: usize) -> bool {
        self.line_start(self.bytes(at).start) + self.indent(at).len() == self.bytes(at).start
    }

    fn rest_of_line(&self, at: usize) -> &'a str {
        self.code.file.text[self.bytes(at).end..].lines().next().unwrap_or_default().trim_end()
    }
}

type Change = (Range<usize>, String);

fn insertion(byte: usize, text: String) -> Change {
    (byte..byte, text)
}
