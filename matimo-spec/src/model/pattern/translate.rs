//! From ECMA-262's syntax to the matcher's, where the two differ.

/// Each look-ahead is one more pass over the text.
const MAX_LOOK_AHEADS: usize = 16;

const EVERYTHING: &str = r"\x00-\x{10FFFF}";
const LINE_ENDS: &str = r"\n\r\x{2028}\x{2029}";
const SPACES: &str = r"\t-\r\x20\xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}";
const NOT_SPACES: &str = concat!(
    r"\x00-\x08\x0E-\x1F\x21-\x9F\xA1-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E}",
    r"\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF}",
);

/// The expressions that a text must match, or must not. A look-ahead at the very start is one of
/// its own, which is how it can be matched without backtracking.
pub(super) fn conditions(source: &str) -> Result<Vec<(String, bool)>, String> {
    let mut reader = Reader { rest: source, dot_takes_all: false };
    let mut conditions = Vec::new();
    if (source.starts_with("^(?=") || source.starts_with("^(?!")) && reader.eat("^") {
        while let Some(must_match) = [("(?=", true), ("(?!", false)].iter().find(|it| reader.eat(it.0)).map(|it| it.1) {
            conditions.push((format!("^(?:{})", reader.sequence()?.0), must_match));
            if !reader.eat(")") || conditions.len() > MAX_LOOK_AHEADS {
                return Err(format!("a look-ahead is not closed, or there are more than {MAX_LOOK_AHEADS}"));
            }
        }
    }
    let (rest, has_alternatives) = reader.sequence()?;
    if !reader.rest.is_empty() {
        return Err("a `)` closes nothing".to_owned());
    }
    if !conditions.is_empty() && has_alternatives {
        return Err("look-around is not supported in only one alternative".to_owned());
    }
    conditions.push((if conditions.is_empty() { rest } else { format!("^(?:{rest})") }, true));
    Ok(conditions)
}

/// Look-aheads that hold at the start of a text in which the pattern matches.
pub(super) fn as_look_aheads(source: &str) -> String {
    let mut reader = Reader { rest: source, dot_takes_all: false };
    if !reader.eat("^") || !(reader.rest.starts_with("(?=") || reader.rest.starts_with("(?!")) {
        return format!(r"(?=[\s\S]*(?:{source}))");
    }
    while (reader.eat("(?=") || reader.eat("(?!")) && reader.sequence().is_ok() && reader.eat(")") {}
    format!("{}(?={})", &source[1..source.len() - reader.rest.len()], reader.rest)
}

/// One element of a class, or what an escape stands for.
enum Atom {
    Char(char),
    /// As it is written inside brackets.
    Set(String),
}

struct Reader<'a> {
    rest: &'a str,
    /// The flag `s` was set, so `.` is left to the matcher.
    dot_takes_all: bool,
}

impl Reader<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Takes the longest start that is made of such characters.
    fn take_while(&mut self, test: fn(char) -> bool) -> &str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// What stands before the end or an unmatched `)`, and whether it has a `|` outside any group.
    fn sequence(&mut self) -> Result<(String, bool), String> {
        let (mut written, mut depth, mut has_alternatives) = (String::new(), 0usize, false);
        while depth > 0 || !self.rest.starts_with(')') {
            match self.next() {
                None => break,
                Some('[') => written += &self.class()?,
                Some('.') if !self.dot_takes_all => written += &format!("[^{LINE_ENDS}]"),
                Some('{') if !self.is_at_count() => written += r"\{",
                Some('\\') if self.rest.starts_with(['b', 'B', 'A', 'z']) => {
                    written.extend(['\\'].into_iter().chain(self.next()))
                }
                Some('\\') => {
                    written += &match self.escape()? {
                        Atom::Char(c) => literal(c),
                        Atom::Set(set) => format!("[{set}]"),
                    }
                }
                Some('(') => {
                    depth += 1;
                    self.read_group_start();
                    written.push('(');
                }
                Some(other) => {
                    depth -= usize::from(other == ')');
                    has_alternatives |= other == '|' && depth == 0;
                    written.push(other);
                }
            }
        }
        Ok((written, has_alternatives))
    }

    fn read_group_start(&mut self) {
        let flags = self.rest.strip_prefix('?').and_then(|rest| rest.split(|c: char| !c.is_ascii_lowercase()).next());
        self.dot_takes_all |= flags.is_some_and(|flags| flags.contains('s'));
        // Nothing is captured, and ECMA-262 allows names that the matcher would not.
        if !self.rest.starts_with("?<=") && !self.rest.starts_with("?<!") && self.eat("?<") {
            self.take_while(|c| c != '>');
            self.next();
        }
    }

    /// Whether the `{` just read starts `{1}`, `{1,}` or `{1,2}`. Any other is text.
    fn is_at_count(&self) -> bool {
        let after_digits = |text| str::trim_start_matches(text, |c: char| c.is_ascii_digit());
        let after = after_digits(self.rest);
        after.len() < self.rest.len() && after.strip_prefix(',').map_or(after, after_digits).starts_with('}')
    }

    fn class(&mut self) -> Result<String, String> {
        let is_negated = self.eat("^");
        let mut written = String::new();
        while !self.eat("]") {
            let first = self.class_atom()?;
            if !self.rest.starts_with("-]") && self.eat("-") {
                written += &match (first, self.class_atom()?) {
                    (Atom::Char(low), Atom::Char(high)) => format!("{}-{}", literal(low), literal(high)),
                    // Beside a set such as `\w`, a hyphen is itself.
                    (first, second) => [first, Atom::Char('-'), second].map(Atom::in_class).concat(),
                };
            } else {
                written += &first.in_class();
            }
        }
        let (is_negated, written) =
            if written.is_empty() { (!is_negated, EVERYTHING) } else { (is_negated, &*written) };
        Ok(format!("[{}{written}]", if is_negated { "^" } else { "" }))
    }

    fn class_atom(&mut self) -> Result<Atom, String> {
        let posix = self.rest.strip_prefix("[:").map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_lowercase()));
        if let Some(after) =
            posix.filter(|after| self.rest.len() - after.len() > 2).and_then(|it| it.strip_prefix(":]"))
        {
            let set = self.rest[..self.rest.len() - after.len()].to_owned();
            self.rest = after;
            return Ok(Atom::Set(set));
        }
        match self.next().ok_or("a `[` is not closed")? {
            '\\' => self.escape(),
            other => Ok(Atom::Char(other)),
        }
    }

    fn escape(&mut self) -> Result<Atom, String> {
        Ok(Atom::Char(match self.next().ok_or("it ends in a `\\`")? {
            's' => return Ok(Atom::Set(SPACES.to_owned())),
            'S' => return Ok(Atom::Set(NOT_SPACES.to_owned())),
            set @ ('d' | 'D' | 'w' | 'W') => return Ok(Atom::Set(format!("\\{set}"))),
            'a' => '\x07',
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            '0' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => '\0',
            'c' => self
                .next()
                .filter(char::is_ascii_alphabetic)
                .map(|c| char::from(c as u8 % 32))
                .ok_or("`\\c` needs a letter")?,
            'x' => self.code_point(2)?,
            'u' => self.code_point(4)?,
            'U' => self.code_point(8)?,
            'p' | 'P' => return Err("Unicode classes such as `\\p{L}` are not supported".to_owned()),
            'k' | '0'..='9' => return Err("back-references are not supported".to_owned()),
            other if other.is_ascii_alphabetic() => return Err(format!("`\\{other}` is not an escape")),
            other => other,
        }))
    }

    fn code_point(&mut self, digits: usize) -> Result<char, String> {
        let code = match self.hex(digits) {
            Some(high @ 0xD800..0xDC00) if self.eat("\\u") => {
                let low = self.hex(4).filter(|low| (0xDC00..0xE000).contains(low));
                low.map(|low| 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00))
            }
            code => code,
        };
        code.and_then(char::from_u32).ok_or_else(|| "an escape does not name a character".to_owned())
    }

    /// A number of so many digits, or of any length in braces.
    fn hex(&mut self, digits: usize) -> Option<u32> {
        if self.eat("{") {
            let code = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16).ok();
            return code.filter(|_| self.eat("}"));
        }
        let (code, rest) = self.rest.split_at_checked(digits)?;
        self.rest = rest;
        u32::from_str_radix(code, 16).ok()
    }
}

impl Atom {
    fn in_class(self) -> String {
        match self {
            Self::Char(c) => literal(c),
            Self::Set(set) => set,
        }
    }
}

fn literal(c: char) -> String {
    format!(r"\x{{{:X}}}", u32::from(c))
}
