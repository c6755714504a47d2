//! R's parse data as expressions. Operators and keywords are calls, as they are in R.

use crate::types::{COMPLEX, DOUBLE, INTEGER, LOGICAL, NIL, STRING};
use std::ops::Range;

/// The rows of `getParseData()`, in source order.
#[derive(Debug, Default)]
pub struct ParsedFile {
    name: String,
    /// The tokens, end to end.
    text: String,
    rows: Vec<Row>,
}

#[derive(Debug)]
struct Row {
    /// In the file's `text`. Empty unless the row is a token.
    text: Range<u32>,
    parent: Option<u32>,
    line: u32,
}

impl ParsedFile {
    /// Each row has its text, the row of its parent, and its line.
    pub fn new(name: String, rows: impl Iterator<Item = (impl AsRef<str>, Option<u32>, u32)>) -> Self {
        let mut text = String::new();
        let rows = rows.map(|(token, parent, line)| {
            let start = text.len() as u32;
            text.push_str(token.as_ref());
            Row { text: start..text.len() as u32, parent, line }
        });
        Self { name, rows: rows.collect(), text }
    }

    fn text(&self, row: &Row) -> &str {
        &self.text[row.text.start as usize..row.text.end as usize]
    }
}

pub type NodeId = usize;

#[derive(Clone, Debug, Default)]
pub enum Expression<'a> {
    #[default]
    Missing,
    Name(&'a str),
    /// A string without escapes.
    Text(&'a str),
    /// A SEXPTYPE, and the value if it is a whole number.
    Constant(i64, Option<i64>),
    /// `package::name`.
    Qualified(&'a str, &'a str),
    Call(Call<'a>),
    Function(Vec<Argument<'a>>, NodeId),
}

#[derive(Clone, Debug)]
pub struct Call<'a> {
    pub callee: NodeId,
    pub arguments: Vec<Argument<'a>>,
}

/// Also a parameter with its default.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    pub name: Option<&'a str>,
    pub value: NodeId,
}

pub const MISSING: NodeId = 0;
const DOTS: NodeId = 1;
const BLOCK: NodeId = 2;

pub struct Tree<'a> {
    nodes: Vec<Expression<'a>>,
    lines: Vec<u32>,
    /// The name and the first node of each file.
    files: Vec<(&'a str, NodeId)>,
    pub statements: Vec<NodeId>,
}

impl<'a> std::ops::Index<NodeId> for Tree<'a> {
    type Output = Expression<'a>;
    fn index(&self, node: NodeId) -> &Expression<'a> {
        &self.nodes[node]
    }
}

impl<'a> Tree<'a> {
    pub fn new(files: &'a [ParsedFile]) -> Self {
        let mut nodes = vec![Expression::Missing, Expression::Name("..."), Expression::Name("{")];
        nodes.reserve_exact(files.iter().map(|file| file.rows.len()).sum());
        let mut tree = Self { lines: vec![0; nodes.len()], nodes, files: Vec::new(), statements: Vec::new() };
        files.iter().for_each(|file| tree.add(file));
        for node in 0..tree.nodes.len() {
            tree.resolve_pipe(node);
            tree.drop_disabled_branch(node);
        }
        tree
    }

    fn add(&mut self, file: &'a ParsedFile) {
        let first = self.nodes.len();
        // The parts of all rows lie in one list, in which those of each row are together.
        let mut starts = vec![0; file.rows.len() + 1];
        file.rows.iter().filter_map(|row| row.parent).for_each(|parent| starts[parent as usize + 1] += 1);
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let (mut parts, mut next) = (vec![("", MISSING); starts[file.rows.len()]], starts.clone());
        for (node, row) in (first..).zip(&file.rows) {
            match row.parent.map(|parent| &mut next[parent as usize]) {
                Some(at) => parts[std::mem::replace(at, *at + 1)] = (file.text(row), node),
                None if row.text.is_empty() => self.statements.push(node),
                None => {}
            }
        }
        let parts_of = |node: NodeId| &parts[starts[node - first]..starts[node - first + 1]];
        let expression = |(node, row): (NodeId, &Row)| match row.text.is_empty() {
            true => compound(parts_of(node), parts_of),
            false => token(file.text(row)),
        };
        self.nodes.extend((first..).zip(&file.rows).map(expression));
        self.lines.extend(file.rows.iter().map(|row| row.line));
        self.files.push((&file.name, first));
    }

    fn resolve_pipe(&mut self, node: NodeId) {
        let Some((operator, &[left, right])) = self.operation(node) else { return };
        let Some(mut call) = self.call(right.value).cloned() else { return };
        if operator == "|>" {
            match call.arguments.iter_mut().find(|argument| self.name(argument.value) == Some("_")) {
                Some(placeholder) => placeholder.value = left.value,
                None => call.arguments.insert(0, left),
            }
            self.nodes[node] = Expression::Call(call);
        } else if operator.starts_with('%') && operator.contains('>') {
            // Such a pipe may or may not add an argument.
            call.arguments.insert(0, unnamed(DOTS));
            self.nodes[right.value] = Expression::Call(call);
        }
    }

    fn drop_disabled_branch(&mut self, node: NodeId) {
        let Some(("if", [test, branches @ ..])) = self.operation(node) else { return };
        let mut first = test.value;
        while let Some(("&&", [left, _])) = self.operation(first) {
            first = left.value;
        }
        let taken = match self[first] {
            Expression::Constant(_, Some(0)) => branches.get(1),
            Expression::Constant(_, Some(_)) if first == test.value => branches.first(),
            _ => return,
        };
        let arguments = taken.copied().into_iter().collect();
        self.nodes[node] = Expression::Call(Call { callee: BLOCK, arguments });
    }

    pub fn place(&self, node: NodeId) -> (&'a str, u32) {
        (self.files[self.files.partition_point(|file| file.1 <= node).saturating_sub(1)].0, self.lines[node])
    }

    pub fn call(&self, node: NodeId) -> Option<&Call<'a>> {
        if let Expression::Call(call) = &self[node] { Some(call) } else { None }
    }

    /// A name, or a string in a place where R takes it for one.
    pub fn name(&self, node: NodeId) -> Option<&'a str> {
        if let Expression::Name(name) | Expression::Text(name) = self[node] { Some(name) } else { None }
    }

    pub fn text(&self, node: NodeId) -> Option<&'a str> {
        if let Expression::Text(text) = self[node] { Some(text) } else { None }
    }

    pub fn is_dots(&self, argument: &Argument) -> bool {
        matches!(self[argument.value], Expression::Name("..."))
    }

    /// The name and arguments of a call, whichever package the name is taken from.
    pub fn operation(&self, node: NodeId) -> Option<(&'a str, &[Argument<'a>])> {
        let call = self.call(node)?;
        match self[call.callee] {
            Expression::Qualified(_, name) => Some((name, &call.arguments)),
            _ => Some((self.name(call.callee)?, &call.arguments)),
        }
    }

    /// The variable that a call sets, and whether it does so outside its function.
    pub fn assigned(&self, node: NodeId) -> Option<(&'a str, bool)> {
        let (operator @ ("<-" | "=" | "<<-" | "for"), [target, ..]) = self.operation(node)? else { return None };
        let mut target = target.value;
        while let Some(call) = self.call(target) {
            target = call.arguments.first()?.value;
        }
        Some((self.name(target)?, operator == "<<-"))
    }

    pub fn children(&self, node: NodeId) -> impl DoubleEndedIterator<Item = NodeId> {
        let (arguments, other) = match &self[node] {
            Expression::Call(call) => (&call.arguments[..], Some(call.callee)),
            Expression::Function(parameters, body) => (&parameters[..], Some(*body)),
            _ => (&[][..], None),
        };
        other.into_iter().chain(arguments.iter().map(|argument| argument.value))
    }

    /// A node and all below it.
    pub fn walk(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        let mut waiting = vec![root];
        std::iter::from_fn(move || waiting.pop().inspect(|node| waiting.extend(self.children(*node).rev())))
    }

    /// The names that occur at or below a node.
    pub fn names(&self, root: NodeId) -> impl Iterator<Item = &'a str> {
        self.walk(root).filter_map(|node| if let Expression::Name(name) = self[node] { Some(name) } else { None })
    }

    /// The argument for each of `parameters`, by R's rules. `None` if the call passes `...`, or cannot be matched.
    pub fn match_arguments(&self, arguments: &[Argument], parameters: &[&str]) -> Option<Vec<Option<usize>>> {
        let dots = parameters.iter().position(|name| *name == "...");
        let before_dots = dots.unwrap_or(parameters.len());
        let exact = |name: &&str| arguments.iter().position(|argument| argument.name == Some(name));
        let mut matched: Vec<Option<usize>> = parameters.iter().map(exact).collect();
        let (named, positional): (Vec<usize>, Vec<usize>) = (0..arguments.len())
            .filter(|at| !matched.contains(&Some(*at)))
            .partition(|at| arguments[*at].name.is_some());
        for at in named.into_iter().chain(positional) {
            let start = arguments[at].name.unwrap_or("");
            match (0..before_dots).find(|free| matched[*free].is_none() && parameters[*free].starts_with(start)) {
                Some(free) => matched[free] = Some(at),
                None => drop(dots?),
            }
        }
        let given = matched.into_iter().map(|at| at.filter(|at| arguments[*at].value != MISSING));
        (!arguments.iter().any(|argument| self.is_dots(argument))).then(|| given.collect())
    }
}

/// The text and the node of a row.
type Part<'a> = (&'a str, NodeId);

fn unnamed<'a>(value: NodeId) -> Argument<'a> {
    Argument { name: None, value }
}

fn unquoted(text: &str) -> &str {
    ['`', '"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}

fn token(text: &str) -> Expression<'_> {
    let number = |digits: &str| digits.parse::<f64>().ok().filter(|n| n.fract() == 0.0 && *n <= f64::from(i32::MAX));
    match text.as_bytes() {
        b"NULL" => Expression::Constant(NIL, None),
        b"TRUE" | b"FALSE" => Expression::Constant(LOGICAL, Some(i64::from(text == "TRUE"))),
        b"NA" => Expression::Constant(LOGICAL, None),
        b"NA_integer_" => Expression::Constant(INTEGER, None),
        b"NA_real_" | b"Inf" | b"NaN" => Expression::Constant(DOUBLE, None),
        b"NA_complex_" => Expression::Constant(COMPLEX, None),
        [b'"' | b'\'', ..] if !text.contains('\\') => Expression::Text(unquoted(text)),
        // R abbreviates a long string as `[1200 chars quoted with '"']`.
        b"NA_character_" | [b'"' | b'\'', ..] | [b'r' | b'R', b'"' | b'\'', ..] | [b'[', b'0'..=b'9', ..] => {
            Expression::Constant(STRING, None)
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => match text.strip_suffix('L') {
            // R reads `1.5L` as a double.
            Some(digits) => {
                let hexadecimal = || i32::from_str_radix(digits.to_lowercase().strip_prefix("0x")?, 16).ok();
                let whole = number(digits).map(|n| n as i64).or_else(|| hexadecimal().map(i64::from));
                Expression::Constant(if whole.is_some() { INTEGER } else { DOUBLE }, whole)
            }
            None if text.ends_with('i') => Expression::Constant(COMPLEX, None),
            None => Expression::Constant(DOUBLE, number(text).map(|n| n as i64)),
        },
        b"->" => Expression::Name("<-"),
        b"->>" => Expression::Name("<<-"),
        b"**" => Expression::Name("^"),
        _ => Expression::Name(unquoted(text)),
    }
}

fn compound<'a: 'p, 'p>(parts: &[Part<'a>], parts_of: impl Fn(NodeId) -> &'p [Part<'a>]) -> Expression<'a> {
    let call = |callee, arguments| Expression::Call(Call { callee, arguments });
    let operands = || parts.iter().filter(|part| part.0.is_empty()).map(|part| unnamed(part.1)).collect();
    match *parts {
        [] => Expression::Constant(NIL, None),
        [("break" | "next", keyword)] => call(keyword, Vec::new()),
        [(text, _)] if !["", ";"].contains(&text) => token(text),
        [("function" | "\\", _), _, ref parameters @ .., _, (_, body)] => Expression::Function(list(parameters), body),
        [("for", keyword), (_, header), (_, body)] => match *parts_of(header) {
            [_, (_, variable), _, (_, sequence), _] => call(keyword, [variable, sequence, body].map(unnamed).into()),
            _ => Expression::Missing,
        },
        [(package, _), ("::" | ":::", _), (name, _)] => Expression::Qualified(unquoted(package), unquoted(name)),
        [("", callee), ("(", _), ref arguments @ .., _] => call(callee, list(arguments)),
        [("", object), ("[", bracket), ref indices @ .., _]
        | [("", object), ("[[", bracket), ref indices @ .., _, _] => {
            call(bracket, [unnamed(object)].into_iter().chain(list(indices)).collect())
        }
        [("", value), ("->" | "->>", arrow), (_, target)] => call(arrow, vec![unnamed(target), unnamed(value)]),
        // Statements that `;` separates have a row of their own, with no other token.
        _ => call(parts.iter().find(|part| !["", ";"].contains(&part.0)).map_or(BLOCK, |word| word.1), operands()),
    }
}

/// Arguments or parameters, with the commas between them.
fn list<'a>(parts: &[Part<'a>]) -> Vec<Argument<'a>> {
    let one = |parts: &[Part<'a>]| Argument {
        name: parts.first().filter(|first| !first.0.is_empty()).map(|first| unquoted(first.0)),
        value: parts.last().filter(|last| last.0.is_empty()).map_or(MISSING, |last| last.1),
    };
    parts.split(|part| part.0 == ",").filter(|_| !parts.is_empty()).map(one).collect()
}
