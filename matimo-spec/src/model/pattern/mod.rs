//! JSON Schema's `pattern`: an ECMA-262 regular expression, matched in linear time.

mod translate;

use std::sync::OnceLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

/// Each expression, and whether it must match or must not.
type Conditions = Box<[(Regex, bool)]>;

/// A regular expression that runs in linear time, compiled on first use.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Pattern {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Option<Conditions>>,
}

impl Pattern {
    /// A pattern in the syntax of ECMA-262.
    ///
    /// # Errors
    /// Why it can't be compiled. Look-ahead is supported only right after a leading `^`, and
    /// look-behind, back-references and `\p{..}` not at all.
    pub fn new(source: &str) -> Result<Self, String> {
        // Not kept, since a few bytes such as `a{99}{99}{9}` compile to megabytes.
        compile(source)?;
        Ok(Self { source: source.to_owned(), compiled: OnceLock::new() })
    }

    /// A pattern that matches where all of these do. With more look-aheads than one may have, it matches nothing.
    pub fn all<'a>(patterns: impl Iterator<Item = &'a Self>) -> Option<Self> {
        let sources: std::collections::BTreeSet<_> = patterns.map(Self::as_str).collect();
        let source = match sources.len() {
            1 => (*sources.first()?).to_owned(),
            _ => format!("^{}", sources.iter().map(|source| translate::as_look_aheads(source)).collect::<String>()),
        };
        (!sources.is_empty()).then(|| Self { source, compiled: OnceLock::new() })
    }

    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// Whether the pattern matches anywhere in `text`.
    pub fn is_match(&self, text: &str) -> bool {
        let compiled = self.compiled.get_or_init(|| compile(&self.source).ok());
        compiled.as_ref().is_some_and(|all| all.iter().all(|(regex, must_match)| regex.is_match(text) == *must_match))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

fn compile(source: &str) -> Result<Conditions, String> {
    let compile =
        |(text, must_match): (String, bool)| Ok((Regex::new(&text).map_err(|it| it.to_string())?, must_match));
    translate::conditions(source)?.into_iter().map(compile).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_one_of_several_patterns_applies() {
        let patterns = ["^a", "z$|y$", "^(?!.*b).{3}$"].map(|source| Pattern::new(source).unwrap());
        let all = Pattern::all(patterns.iter()).unwrap();
        let texts = ["acz", "acy", "qcz", "acq", "abz", "accz"];
        assert_eq!(texts.map(|text| all.is_match(text)), [true, true, false, false, false, false]);
        assert_eq!(Pattern::all(patterns[..1].iter().chain(&patterns[..1])).unwrap().as_str(), "^a");
    }

    #[test]
    fn a_pattern_means_what_it_does_in_ecma_262() {
        for (source, matching, other) in [
            (r"^\<.+\>$", "<x@y>", "x@y"),
            (r"^\_\-\/\ \é$", "_-/ é", "_"),
            (r"^a.b$", "a😀b", "a\rb"),
            (r"^a[^]b$", "a\nb", "ab"),
            (r"a[]|b", "b", "a"),
            (r"^\s$", "\u{a0}", "\u{85}"),
            (r"^[\S]+$", "é😀", "a\u{3000}"),
            (r"^[^\s]\S$", "ab", "a\u{feff}"),
            (r"^[\w-.]+$", "a-.", "/"),
            (r"^[+-\d]+$", "+-1", ","),
            (r"^[a-c-e]+$", "b-e", "d"),
            (r"^[[a&&b~~]+$", "[&~", "c"),
            (r"^[+--]$", ",", "a"),
            (r"^[\b]\cJ\0$", "\u{8}\n\0", "b"),
            (r"^\u00e9\u{1F600}\uD83D\uDE00\x41$", "é😀😀A", "e"),
            (r"^{a}x{,2}y{2}]$", "{a}x{,2}yy]", "axyy"),
            (r"^(?<n>a)|(?<n>b)$", "b", "c"),
            (r"^\d\w$", "1a", "١é"),
            (r"^(?!-)(?=.*\d)(?!.*(--|__))[a-z\d_-]+$", "a-1", "a--1"),
            (r"^(?![)(])\S+$", "a(", "(a"),
            // These have no meaning in ECMA-262, and keep the one that they have elsewhere.
            (r"(?i)\Aab\z", "AB", "abc"),
            (r"(?s)^[[:alpha:]].$", "a\n", "1\n"),
        ] {
            let pattern = Pattern::new(source).unwrap_or_else(|why| panic!("{source}: {why}"));
            assert!(pattern.is_match(matching) && !pattern.is_match(other), "{source}");
        }
    }

    #[test]
    fn what_can_not_be_matched_in_linear_time_is_refused() {
        for source in
            ["a(?=b)", "^(?=a)b|c", "^(?!a)*b", "(?<!a)b", r"(a)\1", r"\p{L}", r"\uD800", "[a", "(", "a\\", "^(?=a"]
        {
            assert!(Pattern::new(source).is_err(), "{source}");
        }
        assert!(!Pattern::new("^(a+)+$").unwrap().is_match(&format!("{}b", "a".repeat(10_000))));
    }
}
