//! As much of GraphQL's syntax as it takes to find an operation's variables.

/// The one operation of a document.
pub(super) struct Operation<'t> {
    pub is_mutation: bool,
    pub variables: Vec<Variable<'t>>,
    /// Every `$name` in the document, without the `$`.
    mentioned: Vec<&'t str>,
}

pub(super) struct Variable<'t> {
    pub name: &'t str,
    /// Its type, as in `[ID!]!`.
    pub kind: String,
    pub has_default: bool,
}

impl<'t> Operation<'t> {
    pub fn read(text: &'t str) -> Result<Self, String> {
        let tokens = tokens(text)?;
        let definitions = definitions(&tokens)?;
        let mut operations = definitions.into_iter().filter(|definition| definition[0] != "fragment");
        let operation = operations.next().ok_or("has no operation")?;
        if operations.next().is_some() {
            return Err("has more than one operation".to_owned());
        }
        match operation[0] {
            "query" | "mutation" | "{" => {}
            "subscription" => return Err("is a subscription, which one request can't carry".to_owned()),
            other => return Err(format!("starts with `{other:.40}`, and not with `query` or `mutation`")),
        }
        let declarations = match operation {
            ["{", ..] => &[][..],
            [_, "(", rest @ ..] | [_, _, "(", rest @ ..] if operation[1] != "{" => rest,
            _ => &[],
        };
        let mentioned = tokens.windows(2).filter(|pair| pair[0] == "$").map(|pair| pair[1]).collect();
        Ok(Self { is_mutation: operation[0] == "mutation", variables: variables(declarations)?, mentioned })
    }

    pub fn undeclared(&self) -> impl Iterator<Item = &'t str> {
        let declared: std::collections::HashSet<_> = self.variables.iter().map(|variable| variable.name).collect();
        self.mentioned.iter().copied().filter(move |name| !declared.contains(name))
    }
}

/// Names, numbers, strings and punctuation, without comments and commas.
fn tokens(mut text: &str) -> Result<Vec<&str>, String> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        let length = match text.chars().next() {
            None => return Ok(tokens),
            Some('#') => {
                text = text.split_once('\n').map_or("", |(_, rest)| rest);
                continue;
            }
            Some('"') => string_length(text).ok_or("has a string that is not closed")?,
            Some(first) if is_word(first) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
            Some(other) => other.len_utf8(),
        };
        tokens.push(&text[..length]);
        text = &text[length..];
    }
}

fn string_length(text: &str) -> Option<usize> {
    let quote = if text.starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
    let mut at = quote.len();
    while !text.as_bytes().get(at..)?.starts_with(quote.as_bytes()) {
        at += if text.as_bytes().get(at)? == &b'\\' { 2 } else { 1 };
    }
    Some(at + quote.len())
}

/// The operations and fragments, each of which ends with its outermost `}`.
fn definitions<'a, 't>(tokens: &'a [&'t str]) -> Result<Vec<&'a [&'t str]>, String> {
    let (mut definitions, mut start, mut open) = (Vec::new(), 0, Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        match *token {
            "{" => open.push("}"),
            "(" => open.push(")"),
            "[" => open.push("]"),
            "}" | ")" | "]" if open.pop() != Some(token) => return Err(format!("has a `{token}` that closes nothing")),
            "}" if open.is_empty() => {
                definitions.push(&tokens[start..=index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    match (open.last(), tokens.get(start)) {
        (Some(closing), _) => Err(format!("lacks a `{closing}`")),
        (None, Some(token)) => Err(format!("has no selection in braces after `{token:.40}`")),
        (None, None) => Ok(definitions),
    }
}

/// Reads the declarations that start these tokens, up to their `)`.
fn variables<'t>(tokens: &[&'t str]) -> Result<Vec<Variable<'t>>, String> {
    let mut depth = 1;
    let end = tokens.iter().position(|token| {
        depth += i32::from(*token == "(") - i32::from(*token == ")");
        depth == 0
    });
    let mut variables: Vec<Variable<'_>> = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for declaration in tokens[..end.unwrap_or_default()].split(|token| *token == "$").skip(1) {
        let [name, ":", rest @ ..] = declaration else {
            return Err(format!("gives `${}` no type", declaration.first().unwrap_or(&"")));
        };
        if !seen.insert(name) {
            return Err(format!("declares `${name}` twice"));
        }
        let kind = rest.iter().copied().take_while(|token| !token.starts_with(['=', '@', '"'])).take(64).collect();
        variables.push(Variable { name, kind, has_default: rest.contains(&"=") });
    }
    Ok(variables)
}
