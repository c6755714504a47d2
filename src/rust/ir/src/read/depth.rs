//! Limits on how deeply IR may nest. LLVM parses, verifies and prints by recursion, through
//! brackets and through names alike, so the text is measured before LLVM sees it.

use rustc_hash::FxHashMap;

/// A level of brackets takes up to a few kilobytes of stack.
const MAX_BRACKETS: u32 = 256;

/// A kind of definition that can refer to others of its kind.
struct Kind {
    sigil: u8,
    /// The words after `=` that mark a definition as one of this kind. Metadata needs none.
    keywords: &'static [&'static [u8]],
    plural: &'static str,
    limit: u32,
}

const KINDS: [Kind; 3] = [
    Kind { sigil: b'!', keywords: &[], plural: "metadata nodes", limit: 12_000 },
    Kind { sigil: b'%', keywords: &[b"type"], plural: "named types", limit: 1_000 },
    Kind { sigil: b'@', keywords: &[b"alias", b"ifunc"], plural: "aliases", limit: 1_000 },
];

const PUNCTUATION: [bool; 256] = byte_set(b"\";()[]{}<>");
const PUNCTUATION_AND_SIGILS: [bool; 256] = byte_set(b"\";()[]{}<>!%@");

const fn byte_set(mut bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [byte, rest @ ..] = bytes {
        set[*byte as usize] = true;
        bytes = rest;
    }
    set
}

/// The definitions of one kind, in order, and the names that each uses.
#[derive(Default)]
struct Definitions<'t> {
    names: Vec<&'t [u8]>,
    /// Where each definition's references begin.
    starts: Vec<usize>,
    /// A name, and how many levels it lies below the definition that uses it.
    references: Vec<(&'t [u8], u32)>,
}

/// Says which limit `text` passes, if any.
pub(super) fn check(text: &[u8]) -> Result<(), String> {
    for (kind, definitions) in KINDS.iter().zip(scan(text)?) {
        if definitions.nest_deeper_than(kind.limit) {
            return Err(format!("{} are nested more than {} deep.", kind.plural, kind.limit));
        }
    }
    Ok(())
}

fn scan(text: &[u8]) -> Result<[Definitions<'_>; KINDS.len()], String> {
    let mut all: [Definitions; KINDS.len()] = Default::default();
    let (mut at, mut brackets) = (0, 0);
    // The latest name outside brackets, the name that the latest `=` followed, and the kind being defined.
    let (mut latest, mut defined, mut open) = (None, None, None::<usize>);
    loop {
        // Nearly all text is inside brackets, where little matters.
        if brackets > 0 {
            let stops = if open.is_some() { &PUNCTUATION_AND_SIGILS } else { &PUNCTUATION };
            at = run_end(text, at, |byte| !stops[usize::from(byte)]);
        }
        let Some(&byte) = text.get(at) else { return Ok(all) };
        let start = at;
        at += 1;
        match byte {
            b'"' => at = run_end(text, at, |b| b != b'"') + 1,
            b';' => at = run_end(text, at, |b| b != b'\n' && b != b'\r'),
            b'(' | b'[' | b'{' | b'<' if brackets == MAX_BRACKETS => {
                return Err(format!("brackets are nested more than {MAX_BRACKETS} deep."));
            }
            b'(' | b'[' | b'{' | b'<' => brackets += 1,
            b')' | b']' | b'}' | b'>' => brackets = brackets.saturating_sub(1),
            b'!' | b'%' | b'@' => {
                let kind = KINDS.iter().position(|kind| kind.sigil == byte).expect("each sigil has a kind");
                let name;
                (name, at) = read_name(text, at);
                if brackets == 0 {
                    latest = Some((kind, name, at));
                }
                // `!"text"` is a string, and the `%T*` of old IR does not contain a `%T`.
                let is_node = byte != b'!' || text.get(start + 1).is_some_and(u8::is_ascii_digit);
                let next = text.get(run_end(text, at, |b| b.is_ascii_whitespace()));
                if open == Some(kind) && is_node && !matches!(next, Some(b'*' | b'=')) {
                    all[kind].references.push((name, brackets.max(1)));
                }
            }
            b'=' => {
                defined = latest.take().filter(|&(_, _, end)| text[end..start].trim_ascii().is_empty());
                open = defined.filter(|&(kind, ..)| KINDS[kind].keywords.is_empty()).map(|(kind, name, _)| {
                    all[kind].begin(name);
                    kind
                });
            }
            _ if is_name_byte(byte) => {
                at = run_end(text, at, is_name_byte);
                match (&text[start..at], defined) {
                    (b"define" | b"declare", _) => (defined, open) = (None, None),
                    (word, Some((kind, name, _))) if KINDS[kind].keywords.contains(&word) => {
                        all[kind].begin(name);
                        open = Some(kind);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

/// The first place from `start` on whose byte does not belong.
fn run_end(text: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    let rest = text.get(start..).unwrap_or_default();
    start + rest.iter().position(|&byte| !belongs(byte)).unwrap_or(rest.len())
}

/// The name that starts at `start`, without quotes, and where it ends.
fn read_name(text: &[u8], start: usize) -> (&[u8], usize) {
    if text.get(start) == Some(&b'"') {
        let end = run_end(text, start + 1, |byte| byte != b'"');
        return (&text[start + 1..end], text.len().min(end + 1));
    }
    let end = run_end(text, start, is_name_byte);
    (&text[start..end], end)
}

impl<'t> Definitions<'t> {
    fn begin(&mut self, name: &'t [u8]) {
        self.names.push(name);
        self.starts.push(self.references.len());
    }

    /// Searches depth first, as LLVM does, so a reference that closes a cycle adds nothing.
    fn nest_deeper_than(mut self, limit: u32) -> bool {
        self.starts.push(self.references.len());
        let numbers: FxHashMap<_, _> = self.names.iter().copied().zip(0..).collect();
        let mut seen = vec![false; self.names.len()];
        // Set once a definition's search has ended.
        let mut heights = vec![None; self.names.len()];
        // Each definition being searched, its next reference, and its height so far.
        let mut path: Vec<(usize, usize, u32)> = Vec::new();
        for root in 0..self.names.len() {
            if !std::mem::replace(&mut seen[root], true) {
                path.push((root, self.starts[root], 1));
            }
            while let Some((definition, next, height)) = path.last_mut() {
                if *height > limit {
                    return true;
                }
                if *next == self.starts[*definition + 1] {
                    heights[*definition] = Some(*height);
                    path.pop();
                    continue;
                }
                let (name, levels) = self.references[*next];
                match numbers.get(name) {
                    Some(&used) if !std::mem::replace(&mut seen[used], true) => path.push((used, self.starts[used], 1)),
                    used => {
                        let below = used.and_then(|&used| heights[used]);
                        *height = below.map_or(*height, |below| (*height).max(below + levels));
                        *next += 1;
                    }
                }
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(count: u32, line: impl Fn(u32) -> String) -> bool {
        check((1..=count).map(line).collect::<Vec<_>>().join(" ").as_bytes()).is_ok()
    }

    #[test]
    fn a_chain_may_reach_its_limit_in_either_direction() {
        type Line = fn(u32, u32) -> String;
        let lines: [(u32, Line); 4] = [
            (12_000, |a, b| format!("!{a} = distinct !DILexicalBlock(scope: !{b})")),
            (1_000, |a, b| format!("%\"t {a}\" = type {{ i8, %\"t {b}\" }}")),
            (1_000, |a, b| format!("@a{a}=internal alias i8, ptr @a{b}")),
            (500, |a, b| format!("%{a} = type {{ [1 x %{b}] }}")),
        ];
        for (limit, line) in lines {
            assert!(passes(limit, |i| line(i, i + 1)) && passes(limit, |i| line(i, i - 1)));
            assert!(!passes(limit + 1, |i| line(i, i + 1)) && !passes(limit + 1, |i| line(i, i - 1)));
        }
    }

    #[test]
    fn what_does_not_nest_is_not_counted() {
        assert!(passes(2000, |i| format!("%t{i} = type {{ %t{}* }}", i + 1)));
        assert!(passes(2000, |i| format!("@g{i} = global ptr @g{}", i + 1)));
        assert!(passes(2000, |i| format!("%t{i} = type opaque declare void @f{i}(%t{})", i + 1)));
        assert!(passes(2000, |i| format!("%t{i} = type {{ i8 }} ; %t{}\n", i + 1)));
        assert!(passes(20_000, |i| format!("!{i} = !{{!\"{}\", !{i}, !1}}", i + 1)));
    }

    #[test]
    fn text_may_end_anywhere() {
        let text = b"%\"a\" = type { %b } ; c\n!0 = !{!\"d\", !0} @e = alias i8, ptr @\"f\"";
        assert!((0..=text.len()).all(|end| check(&text[..end]).is_ok()));
    }
}
