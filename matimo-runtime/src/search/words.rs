//! Turning text into the terms that are compared.

/// Words that say nothing about which tool is meant.
const STOP_WORDS: [&str; 55] = [
    "a", "about", "am", "an", "and", "any", "are", "as", "at", "be", "by", "can", "could", "did", "do", "does", "for",
    "from", "has", "have", "how", "i", "in", "into", "is", "it", "its", "me", "my", "need", "of", "on", "or", "our",
    "please", "s", "some", "that", "the", "their", "them", "there", "these", "this", "to", "us", "want", "was", "we",
    "what", "which", "who", "with", "you", "your",
];

/// Words that tools' authors and users take for one another. The first groups are verbs that only read.
const SYNONYMS: [&[&str]; 10] = [
    &["get", "fetch", "retrieve", "read", "show", "view", "look", "lookup", "tell", "give", "check", "describe"],
    &["list", "all", "show", "get"],
    &["search", "find", "query", "lookup"],
    &["create", "add", "make", "insert"],
    &["update", "edit", "change", "modify", "set", "rename"],
    &["delete", "remove", "erase", "destroy"],
    &["send", "post", "publish"],
    &["run", "execute"],
    &["email", "mail"],
    &["new", "create"],
];
#[cfg(feature = "agent")]
const READING_GROUPS: usize = 3;

/// Runs of letters and digits.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|token| !token.is_empty())
}

/// A token's words: `listHTTPRoutes` has three. A script that is written without spaces gives each
/// character and each pair of neighbours.
pub(crate) fn parts(token: &str) -> Vec<&str> {
    let chars: Vec<_> = token.char_indices().collect();
    let offset = |index: usize| chars.get(index).map_or(token.len(), |(offset, _)| *offset);
    let is = |index: usize, test: fn(char) -> bool| chars.get(index).is_some_and(|(_, c)| test(*c));
    let mut parts = Vec::new();
    let mut start = 0;
    for next in 1..=chars.len() {
        let last = next - 1;
        // The `s` of `IDs` starts no word.
        let goes_on_in_lower_case = is(next + 1, char::is_lowercase) && &token[offset(next + 1)..] != "s";
        let at_capital = is(next, char::is_uppercase) && (!is(last, char::is_uppercase) || goes_on_in_lower_case);
        if next == chars.len() || at_capital || is(last, is_unspaced) || is(next, is_unspaced) {
            parts.push(&token[offset(start)..offset(next)]);
            start = next;
        }
        if is(last, is_unspaced) && is(next, is_unspaced) {
            parts.push(&token[offset(last)..offset(next + 1)]);
        }
    }
    parts
}

/// Thai, Lao, Burmese, Khmer, kana and Han; and Hangul, whose particles join the word before them.
fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c), 0xe00..=0xeff | 0x1000..=0x109f | 0x1780..=0x17ff | 0x3040..=0x9fff | 0xac00..=0xd7af)
}

/// A word in lower case and without its English ending, unless it is a stop word.
pub(crate) fn term(word: &str) -> Option<String> {
    let word = word.to_lowercase();
    STOP_WORDS.binary_search(&word.as_str()).is_err().then(|| stem(word))
}

/// The terms of all the words in a text.
pub(crate) fn terms(text: &str) -> impl Iterator<Item = String> {
    tokens(text).flat_map(parts).filter_map(term)
}

fn stem(mut word: String) -> String {
    let strip = |word: &mut String, ending: &str, shortest: usize| {
        let rest = word.strip_suffix(ending).filter(|rest| rest.len() >= shortest);
        let keeps_vowel = |rest: &&str| ending == "s" || rest.contains(['a', 'e', 'i', 'o', 'u', 'y']);
        rest.filter(keeps_vowel).map(str::len).map(|length| word.truncate(length)).is_some()
    };
    if !word.ends_with("ss") && !word.ends_with("us") {
        strip(&mut word, "s", 2);
    }
    if word.ends_with("tion") {
        strip(&mut word, "ion", 5);
    } else if strip(&mut word, "ing", 3) || strip(&mut word, "ed", 3) {
        // `running` is `run`, but `added` is `add`.
        if matches!(word.as_bytes(), [_, _, .., a, b] if a == b && b"bdgmnprt".contains(a)) {
            word.pop();
        }
    }
    strip(&mut word, "e", 3);
    if strip(&mut word, "y", 3) {
        word.push('i');
    }
    word
}

fn groups_with<'a>(term: &'a str, groups: &'a [&[&str]]) -> impl Iterator<Item = &'a [&'a str]> {
    let is_term = move |word: &&str| word.get(..2) == term.get(..2) && stem((*word).to_owned()) == term;
    groups.iter().copied().filter(move |group| group.iter().any(is_term))
}

/// The other terms that may stand for this one.
pub(crate) fn synonyms(term: &str) -> Vec<String> {
    groups_with(term, &SYNONYMS).flatten().map(|word| stem((*word).to_owned())).filter(|other| other != term).collect()
}

#[cfg(feature = "agent")]
pub(crate) fn is_reading_verb(term: &str) -> bool {
    groups_with(term, &SYNONYMS[..READING_GROUPS]).next().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stop_words_are_sorted() {
        assert!(STOP_WORDS.is_sorted());
    }

    #[test]
    fn tokens_split_into_words() {
        assert_eq!(parts("listHTTPRoutes"), ["list", "HTTP", "Routes"]);
        assert_eq!(parts("userIDs"), ["user", "IDs"]);
        assert_eq!(parts("s3Bucket"), ["s3", "Bucket"]);
        assert_eq!(parts("Slack消息"), ["Slack", "消", "消息", "息"]);
    }

    #[test]
    fn forms_of_a_word_share_a_term() {
        let families = [
            "create creates created creating creation",
            "company companies",
            "reply replies replied",
            "run runs running",
            "add added adding",
            "address addresses",
            "status statuses",
            "id IDs",
            "react reactions",
        ];
        for family in families {
            let terms: Vec<_> = terms(family).collect();
            assert!(terms.iter().all(|term| *term == terms[0]), "{terms:?}");
        }
        assert_eq!(terms("the string of an action").collect::<Vec<_>>(), ["string", "action"]);
    }
}
