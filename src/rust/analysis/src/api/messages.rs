//! What the text of an error says about its cause.

const FAILURES: [&str; 7] = ["fail", "not ", "n't", "unable", "out of", "insufficient", "error"];
const IMPOSSIBILITIES: [&str; 11] = [
    // R code has checked a choice, such as of a method, before it passes it.
    "unknown",
    "unrecogni",
    "internal error",
    "assert",
    "should never",
    "should not happen",
    "shouldn't happen",
    "cannot happen",
    "can't happen",
    "bug report",
    "please report",
];

/// Whether it says that memory has run out, or that it should never be reached.
pub fn is_last_resort(text: &str) -> bool {
    let text = text.to_lowercase();
    let has_any = |words: &[&str]| words.iter().any(|word| text.contains(word));
    has_any(&["alloc", "memory"]) && has_any(&FAILURES) || has_any(&IMPOSSIBILITIES)
}
