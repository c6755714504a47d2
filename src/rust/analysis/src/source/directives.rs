//! What a file includes and defines, and under which conditions.

use super::SourceFile;
use super::outline::Directive;

impl SourceFile {
    /// Whether a test of `R_VERSION` keeps a line from new versions of R.
    pub fn is_for_old_r(&self, line: u32) -> bool {
        self.outline().branches.iter().any(|branch| branch.is_for_old_r && branch.lines.contains(&line))
    }

    /// Whether it has a macro that stands for one of `names`, in new versions of R too.
    pub fn has_macro_for(&self, names: &[&str]) -> bool {
        let stands_for = |one: &Directive| one.words.iter().skip(2).any(|word| names.contains(&word.as_str()));
        names.iter().any(|name| self.text.contains(name))
            && self
                .outline()
                .directives
                .iter()
                .any(|one| one.starts_with(&["define"]) && stands_for(one) && !self.is_for_old_r(*one.lines.start()))
    }

    /// The names, without folders, of the headers that it includes before a line, under no condition.
    pub fn includes(&self, before: u32) -> impl Iterator<Item = String> {
        let is_certain = move |line: u32| {
            let first = self.tokens().partition_point(|token| token.line < line);
            line < before && !self.tokens()[first].is_conditional
        };
        let directives = self.outline().directives.iter();
        directives.filter(move |one| one.starts_with(&["include"]) && is_certain(*one.lines.start())).map(|one| {
            let path = one.words[1..].concat();
            path.trim_matches(['<', '>', '"']).rsplit('/').next().unwrap_or_default().to_owned()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backport_is_for_old_versions() {
        let text = "#if R_VERSION < R_Version(4, 5, 0)\n#define A \\\n old\n#else\n#define B new\n#endif\n\
            #if R_VERSION >= R_Version(4, 5, 0)\n#elif C\nold\n#endif\nnew\n#endif\n#else\n#";
        let file = SourceFile::new("a.c".into(), text.into());
        assert_eq!([3, 5, 9, 11].map(|line| file.is_for_old_r(line)), [true, false, true, false]);
        assert_eq!(["old", "new", "B"].map(|name| file.has_macro_for(&[name])), [false, true, false]);
    }
}
