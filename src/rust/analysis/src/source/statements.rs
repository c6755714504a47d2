//! Finds statements and OpenMP regions in C and C++, by their brackets.

use super::SourceFile;
use super::outline::Directive;
use super::tokens::Token;
use std::ops::{Range, RangeInclusive};

/// What one thread at a time runs, or only the main one.
const EXCLUSIVE: [&str; 5] = ["critical", "master", "masked", "single", "ordered"];

/// The statement under a `#pragma omp`.
#[derive(Debug, PartialEq)]
pub struct Region {
    pub pragma: u32,
    pub lines: RangeInclusive<u32>,
}

impl SourceFile {
    /// What several threads run.
    pub fn parallel_regions(&self) -> Vec<Region> {
        let is_alone =
            |pragma: &Directive| ["if(0)", "num_threads(1)"].iter().any(|one| pragma.words.concat().contains(one));
        self.regions(|pragma| pragma.has("parallel") && !is_alone(pragma))
    }

    pub fn exclusive_regions(&self) -> Vec<Region> {
        self.regions(|pragma| EXCLUSIVE.iter().any(|word| pragma.starts_with(&["pragma", "omp", word])))
    }

    fn regions(&self, is_wanted: impl Fn(&Directive) -> bool) -> Vec<Region> {
        if !self.text.contains("pragma") || !self.text.contains("omp") || self.is_r_code() {
            return Vec::new();
        }
        let outline = self.outline();
        let region = |pragma: &Directive| {
            let (pragma, code) = (*pragma.lines.start(), &outline.code);
            let first = code.partition_point(|token| token.line < pragma);
            let lines = code.get(first)?.line..=code[self.statement_end(first)?].line;
            // Any other condition on the pragma alone may have left it out.
            let is_about_openmp = |word: &String| word.contains("OPENMP") || word.split('_').any(|part| part == "OMP");
            let around = outline.branches.iter().filter(|branch| branch.lines.contains(&pragma));
            let mut own = around.filter(|branch| !branch.lines.contains(lines.end()));
            own.all(|branch| {
                let condition = &outline.directives[branch.directive];
                condition.words.iter().any(is_about_openmp) && !condition.has("ifndef") && !condition.has("!")
            })
            .then_some(Region { pragma, lines })
        };
        let pragmas = outline.directives.iter().filter(|one| one.starts_with(&["pragma", "omp"]) && is_wanted(one));
        pragmas.filter_map(region).collect()
    }

    /// The position in the outline's code of the last token of the statement that starts at `at`.
    fn statement_end(&self, mut at: usize) -> Option<usize> {
        let code = &self.outline().code;
        let word = |at: usize| code.get(at).map(|token| self.spelling(token));
        let mut open_ifs = 0;
        loop {
            match word(at)? {
                keyword @ ("for" | "while" | "if" | "switch") => {
                    open_ifs += usize::from(keyword == "if");
                    at = self.closing(code, at + 1)? + 1;
                    continue;
                }
                "{" => at = self.closing(code, at)?,
                _ => {
                    while word(at)? != ";" {
                        at = self.closing(code, at)? + 1;
                    }
                }
            }
            if open_ifs == 0 || word(at + 1) != Some("else") {
                return Some(at);
            }
            (open_ifs, at) = (open_ifs - 1, at + 2);
        }
    }

    /// The position of the bracket that closes the one at `at`, or `at` if no bracket is there.
    pub(super) fn closing(&self, code: &[Token], at: usize) -> Option<usize> {
        let mut depth = 0;
        let length = code.get(at..)?.iter().position(|token| {
            depth += self.nesting(token);
            depth <= 0
        })?;
        (depth == 0).then_some(at + length)
    }

    /// 1 for a bracket that opens, and -1 for one that closes.
    pub(super) fn nesting(&self, token: &Token) -> i32 {
        match self.spelling(token) {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }

    /// The code from the start of a line to the end of the statement that it ends in.
    pub(super) fn statements_on(&self, line: u32) -> &[Token] {
        &self.outline().code[self.extent_of_statements(line)]
    }

    pub(super) fn extent_of_statements(&self, line: u32) -> Range<usize> {
        let code = &self.outline().code;
        let (first, next) = (code.partition_point(|one| one.line < line), code.partition_point(|one| one.line <= line));
        let last = next.saturating_sub(1).max(first);
        let rest = code[last..].iter().position(|token| [";", "{", "}"].contains(&self.spelling(token)));
        first..rest.map_or(code.len(), |rest| last + rest + 1)
    }

    /// Whether the statements on a line spell these tokens in a row.
    pub fn spells(&self, line: u32, words: &[&str]) -> bool {
        self.statements_on(line).windows(words.len()).any(|tokens| self.are(tokens, words))
    }

    pub(super) fn are(&self, tokens: &[Token], words: &[&str]) -> bool {
        tokens.iter().map(|token| self.spelling(token)).eq(words.iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_is_one_statement() {
        let text = "#ifdef _OPENMP\n#pragma omp parallel for \\\n private(j)\n#endif\nfor (;;)\nif (a) { b; }\nelse c(\n);\nd;\n\
            #if 0\n#pragma omp parallel\n#endif\n{ e; }\n#pragma omp parallel\n{";
        let regions = SourceFile::new("a.c".into(), text.into()).parallel_regions();
        assert_eq!(regions, [Region { pragma: 2, lines: 5..=8 }]);
    }
}
