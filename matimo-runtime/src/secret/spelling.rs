//! The ways in which a service may write a secret, and finding them in text.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use memchr::memmem::Finder;

/// A secret of fewer bytes than this occurs inside ordinary words.
const MIN_DISTINCTIVE: usize = 8;
/// A secret of fewer bytes than this may be an ordinary word or number.
const MIN_LONG: usize = 16;
/// JSON inside JSON doubles its backslashes each time.
const MAX_BACKSLASHES: usize = 64;
/// The most bytes that spell one character, with its backslashes.
const MAX_SPELLING: usize = 2 * MAX_BACKSLASHES + 32;

/// The names of HTML's entities for ASCII, by which encoders such as PHP's write them.
#[rustfmt::skip]
const ENTITIES: [(char, &str); 31] = [
    ('&', "amp"), ('<', "lt"), ('>', "gt"), ('"', "quot"), ('\'', "apos"), (' ', "nbsp"), ('!', "excl"), ('#', "num"),
    ('$', "dollar"), ('%', "percnt"), ('(', "lpar"), (')', "rpar"), ('*', "ast"), ('+', "plus"), (',', "comma"),
    ('.', "period"), ('/', "sol"), (':', "colon"), (';', "semi"), ('=', "equals"), ('?', "quest"), ('@', "commat"),
    ('[', "lbrack"), ('\\', "bsol"), (']', "rsqb"), ('^', "Hat"), ('_', "lowbar"), ('`', "grave"), ('{', "lbrace"),
    ('|', "vert"), ('}', "rcub"),
];

/// How likely a needle is to stand in text that does not hold the secret.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rarity {
    /// It may be a part of a word.
    Common,
    /// It may be a word.
    Uncommon,
    Unique,
}

/// One encoding of a secret. Any of its symbols may be escaped as well.
pub(super) struct Needle {
    text: String,
    pub rarity: Rarity,
    /// Its longest run of letters and digits. Escaping leaves those alone, so a text without the
    /// run can't hold the secret, and most texts are cleared by one fast search.
    anchor: Finder<'static>,
    /// The most bytes that can spell what precedes the anchor.
    lead: usize,
}

/// The secret as it is, in base64 and in hexadecimal.
pub(super) fn needles(secret: &str) -> Vec<Needle> {
    let bytes = secret.as_bytes();
    let rarity = match bytes.len() {
        0 => return Vec::new(),
        1..MIN_DISTINCTIVE => Rarity::Common,
        MIN_DISTINCTIVE..MIN_LONG => Rarity::Uncommon,
        _ => Rarity::Unique,
    };
    let mut needles = vec![Needle::new(secret.to_owned(), rarity), Needle::new(STANDARD_NO_PAD.encode(bytes), rarity)];
    if rarity == Rarity::Common {
        return needles;
    }
    let is_word = bytes[1..].iter().all(u8::is_ascii_lowercase) || bytes.iter().all(u8::is_ascii_digit);
    let rarity = if is_word { rarity } else { Rarity::Unique };
    // Inside longer base64, the spelling depends on where the secret starts. Each needle is the
    // whole groups of three bytes at one of the three alignments.
    let aligned = [0, 1, 2].map(|skipped| STANDARD_NO_PAD.encode(bytes[skipped..].as_chunks::<3>().0.as_flattened()));
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    needles.extend(aligned.into_iter().chain([hex.to_uppercase(), hex]).map(|text| Needle::new(text, rarity)));
    needles
}

impl Needle {
    fn new(text: String, rarity: Rarity) -> Self {
        let anchor = text.split(|c: char| !c.is_ascii_alphanumeric()).max_by_key(|run| run.len()).unwrap_or_default();
        let lead = max_length(&text[..text.find(anchor).unwrap_or_default()]);
        Self { anchor: Finder::new(anchor).into_owned(), lead, rarity, text }
    }

    pub fn may_occur_in(&self, text: &[u8]) -> bool {
        text.len() >= self.text.len() && self.anchor.find(text).is_some()
    }

    #[cfg(feature = "streaming")]
    pub fn max_length(&self) -> usize {
        max_length(&self.text)
    }

    /// Every place where it stands in `text`, overlapping ones too.
    pub fn matches<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        let mut untried = 0;
        let starts = std::iter::from_fn(move || {
            let anchor = untried + self.anchor.find(text.get(untried..)?)?;
            let starts = anchor.saturating_sub(self.lead).max(untried)..=anchor;
            untried = anchor + 1;
            Some(starts)
        });
        starts.flatten().filter_map(|start| {
            let exact = text[start..].starts_with(self.text.as_bytes()).then_some(start + self.text.len());
            let escaped = || self.text.chars().try_fold(start, |at, c| Some(at + spelling_length(c, &text[at..])?));
            Some(start..exact.or_else(escaped)?)
        })
    }
}

/// The most bytes that can spell `text`.
fn max_length(text: &str) -> usize {
    text.chars().map(|c| if c.is_ascii_alphanumeric() { 1 } else { MAX_SPELLING }).sum()
}

/// How many bytes at the start of `text` spell `c`, if they do.
fn spelling_length(c: char, text: &[u8]) -> Option<usize> {
    if c.is_ascii_alphanumeric() {
        return (text.first() == Some(&(c as u8))).then_some(1);
    }
    // Any number of backslashes may stand before a symbol, and a backslash of the secret's own may
    // have been counted with an earlier one.
    let unslashed = after_backslashes(text);
    let mut buffer = [0; 4];
    let utf8 = c.encode_utf8(&mut buffer).as_bytes();
    // In a form, in URL-safe base64, after a backslash, and doubled as in CSV and SQL.
    let stand_ins =
        [(' ', "+"), ('+', "-"), ('/', "_"), ('\n', "n"), ('\r', "r"), ('\t', "t"), ('"', "\"\""), ('\'', "''")];
    let rest = after_escaped_bytes(utf8, unslashed)
        .or_else(|| after_entity(c, unslashed))
        .or_else(|| after_unicode_escape(c, unslashed))
        .or_else(|| unslashed.strip_prefix(stand_ins.iter().find(|(plain, _)| *plain == c)?.1.as_bytes()))
        .or_else(|| unslashed.strip_prefix(utf8))
        .or((c == '\\').then_some(unslashed))?;
    Some(text.len() - rest.len())
}

fn after_backslashes(text: &[u8]) -> &[u8] {
    &text[text.iter().take(MAX_BACKSLASHES).take_while(|next| **next == b'\\').count()..]
}

/// What follows `prefix` and then `value` in so many hexadecimal digits.
fn after_hex<'a>(text: &'a [u8], prefix: &str, value: u32, digits: usize) -> Option<&'a [u8]> {
    let (number, rest) = text.strip_prefix(prefix.as_bytes())?.split_at_checked(digits)?;
    (u32::from_str_radix(str::from_utf8(number).ok()?, 16).ok()? == value).then_some(rest)
}

/// `%2F`, `%252F`, `\x2f`, or quoted-printable's `=2F`.
fn after_escaped_bytes<'a>(utf8: &[u8], text: &'a [u8]) -> Option<&'a [u8]> {
    utf8.iter().try_fold(text, |text, byte| {
        let text = text.strip_prefix(b"\\").unwrap_or(text);
        ["%25", "%", "x", "="].iter().find_map(|prefix| after_hex(text, prefix, (*byte).into(), 2))
    })
}

/// `\u002f`, or a surrogate pair.
fn after_unicode_escape(c: char, text: &[u8]) -> Option<&[u8]> {
    let mut units = [0; 2];
    (c.encode_utf16(&mut units).iter())
        .try_fold(text, |text, unit| after_hex(after_backslashes(text), "u", (*unit).into(), 4))
}

/// `&amp;`, `&#38;` or `&#x26;`, perhaps escaped again for HTML or for JSON.
fn after_entity(c: char, text: &[u8]) -> Option<&[u8]> {
    let text = text.strip_prefix(b"&").or_else(|| text.strip_prefix(b"u0026"))?;
    [text.strip_prefix(b"amp;"), Some(text)].into_iter().flatten().find_map(|text| {
        let end = text.iter().take(12).position(|byte| *byte == b';')?;
        let name = str::from_utf8(&text[..end]).ok()?;
        let is_it = match name.strip_prefix('#') {
            Some(hex) if hex.starts_with(['x', 'X']) => u32::from_str_radix(&hex[1..], 16) == Ok(c.into()),
            Some(decimal) => decimal.parse() == Ok(u32::from(c)),
            // Beyond ASCII there are thousands of names, and the rest of the secret must match too.
            None => ENTITIES.contains(&(c, name)) || !c.is_ascii(),
        };
        is_it.then_some(&text[end + 1..])
    })
}

/// Whether this part of the text is not inside a longer word or number.
pub(super) fn stands_alone(text: &[u8], found: &Range<usize>) -> bool {
    let (before, after) = (&text[..found.start], &text[found.end..]);
    let follows_escape = matches!(before, [.., b'%', _, _] | [.., b'\\', _] | [.., b'\\', b'u', _, _, _, _]);
    let joins = |edge: u8, next: Option<&u8>, beyond: Option<&u8>| match next {
        Some(b'.') => edge.is_ascii_digit() && beyond.is_some_and(u8::is_ascii_digit),
        next => edge.is_ascii_alphanumeric() && next.is_some_and(u8::is_ascii_alphanumeric),
    };
    (follows_escape || !joins(text[found.start], before.last(), before.iter().nth_back(1)))
        && !joins(text[found.end - 1], after.first(), after.get(1))
}
