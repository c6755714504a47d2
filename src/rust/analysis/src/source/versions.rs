//! Decides a condition of the preprocessor for a version of R that is later than any it names.

/// Parentheses nest no deeper than this in a condition that is decided.
const DEEPEST: usize = 16;

/// `None` if it depends on more than the version.
pub fn holds_in_new_r(condition: &[String]) -> Option<bool> {
    decide(&condition.concat(), DEEPEST)
}

fn decide(condition: &str, depth: usize) -> Option<bool> {
    let inner = |part| decide(part, depth.checked_sub(1)?);
    for (operator, decisive) in [(b'|', true), (b'&', false)] {
        let parts = split(condition, operator);
        if parts.len() > 1 {
            let answers: Vec<Option<bool>> = parts.into_iter().map(inner).collect();
            return if answers.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                answers.iter().all(Option::is_some).then_some(!decisive)
            };
        }
    }
    if let Some(negated) = condition.strip_prefix('!') {
        return inner(negated).map(|answer| !answer);
    }
    if let Some(enclosed) = condition.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        return inner(enclosed);
    }
    if ["defined(R_VERSION)", "definedR_VERSION"].contains(&condition) {
        return Some(true);
    }
    match (condition.strip_prefix("R_VERSION"), condition.strip_suffix("R_VERSION")) {
        (Some(rest), _) if rest.starts_with(['<', '=', '>', '!']) => Some(rest.starts_with(['>', '!'])),
        (_, Some(rest)) if rest.trim_end_matches('=').ends_with(['<', '>']) => Some(rest.contains('<')),
        _ => None,
    }
}

/// The parts between the doubled `operator`s that lie outside all parentheses.
fn split(condition: &str, operator: u8) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, pair) in condition.as_bytes().windows(2).enumerate() {
        depth += i32::from(pair[0] == b'(') - i32::from(pair[0] == b')');
        if depth == 0 && at >= start && pair == [operator; 2] {
            parts.push(&condition[start..at]);
            start = at + 2;
        }
    }
    parts.push(&condition[start..]);
    parts
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_version_is_known() {
        let decide = |condition| super::decide(condition, super::DEEPEST);
        assert_eq!(decide("defined(R_VERSION)&&(R_VERSION>=R_Version(4,5,0))"), Some(true));
        assert_eq!(decide("!defined(R_VERSION)||R_Version(4,5,0)>R_VERSION"), Some(false));
        assert_eq!(decide("A&&R_VERSION<263424"), Some(false));
        assert_eq!(decide("A||R_VERSION<263424"), None);
        assert_eq!(decide("(|||&&&"), None);
    }
}
