//! Which of the validator's patterns another engine reads the same way. One that an API can't
//! compile fails the whole request, so any doubt counts against it.

/// None of these can be the end of a range.
const SETS: [&str; 6] = [r"\d", r"\D", r"\s", r"\S", r"\w", r"\W"];

/// Whether the pattern is also ECMA-262, as JSON Schema demands: it has no flags, named groups,
/// POSIX classes or escapes such as `\A`, nor what only browsers forgive, such as `[\w-.]` or a lone brace.
pub(super) fn is_standard(pattern: &str) -> bool {
    let mut in_class = false;
    let mut rest = pattern.chars();
    while let Some(c) = rest.next() {
        let after = rest.as_str();
        let is_shared = match c {
            '\\' => rest.next().is_some_and(|escaped| match escaped {
                '-' => in_class,
                'b' | 'B' => !in_class && !rest.as_str().starts_with('{'),
                _ => r"dDsSwWfnrtv^$\.*+?()[]{}|/".contains(escaped),
            }),
            '[' => !std::mem::replace(&mut in_class, true) && !after.trim_start_matches('^').starts_with(']'),
            ']' => std::mem::replace(&mut in_class, false),
            '-' if in_class => {
                let before = &pattern[..pattern.len() - after.len() - 1];
                let is_at_edge = before.ends_with('[') || before.ends_with("[^") || after.starts_with(']');
                is_at_edge || !SETS.into_iter().any(|set| before.ends_with(set) || after.starts_with(set))
            }
            '{' if !in_class => match after.split_once('}') {
                Some((count, tail)) if is_count(count) => {
                    rest = tail.chars();
                    true
                }
                _ => false,
            },
            '}' => in_class,
            '(' => in_class || !after.starts_with('?') || after.starts_with("?:"),
            _ => true,
        };
        if !is_shared {
            return false;
        }
    }
    true
}

/// Whether the text is like `1`, `1,` or `1,2`.
fn is_count(text: &str) -> bool {
    let (least, most) = text.split_once(',').unwrap_or((text, ""));
    !least.is_empty() && least.bytes().chain(most.bytes()).all(|byte| byte.is_ascii_digit())
}

/// Whether Anthropic can surely compile it into a grammar: no word boundaries or counted repeats.
pub(super) fn is_simple(pattern: &str) -> bool {
    is_standard(pattern) && !["{", r"\b", r"\B"].iter().any(|piece| pattern.contains(piece))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_shared_syntax_is_standard() {
        for pattern in [r"^\+[1-9]\d{1,14}$", r"^(?:a|b)[\w\-.(?]+\b", r"\[\\A"] {
            assert!(is_standard(pattern), "{pattern}");
        }
        for pattern in ["(?i)a", "(?P<x>a)", r"\Aa\z", "[[:alpha:]]", "[]a]", "a]", r"\x{41}", r"a\-b", r"\b{end}"] {
            assert!(!is_standard(pattern), "{pattern}");
        }
    }

    #[test]
    fn what_only_browsers_forgive_is_not_standard() {
        for pattern in [r"[-\w][^-\d][\w-][a-z\d]", r"\d-\d{2}a{1,}", r"[{}]\{a\}"] {
            assert!(is_standard(pattern), "{pattern}");
        }
        for pattern in [r"^[\w-.]+$", r"[+-\d]", "^{a}$", "a{,2}", "a{1", "a}"] {
            assert!(!is_standard(pattern), "{pattern}");
        }
    }
}
