//! `--env-file`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use matimo::{Error, ErrorCode, Result};

/// Sets the variables that the environment lacks or leaves empty. A later file wins over an earlier
/// one. Call it only at the start of `main`.
pub fn load(files: &[PathBuf]) -> Result<()> {
    let files = files.iter().map(|file| read(file)).collect::<Result<Vec<_>>>()?;
    for (name, value) in files.into_iter().flatten().collect::<HashMap<_, _>>() {
        if std::env::var_os(&name).is_none_or(|set| set.is_empty()) {
            #[allow(unsafe_code)]
            // SAFETY: the program has no other thread yet.
            unsafe {
                std::env::set_var(name, value);
            }
        }
    }
    Ok(())
}

/// The file's variables, in order. A value is taken as it is written: a `$` in a password is a `$`.
fn read(path: &Path) -> Result<Vec<(String, String)>> {
    let invalid = |problem: String| Error::new(ErrorCode::InvalidParameter, format!("{}: {problem}", path.display()));
    let text = std::fs::read_to_string(path).map_err(|error| invalid(error.to_string()))?;
    parse(&text).map_err(|(line, problem)| invalid(format!("line {line} {problem}")))
}

/// A problem is given with its line's number, and never with its text, which may be a secret.
fn parse(text: &str) -> Result<Vec<(String, String)>, (usize, &'static str)> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut lines = text.split(['\n', '\r']).zip(1..);
    let mut variables = Vec::new();
    while let Some((line, number)) = lines.next() {
        let line = line.trim_start();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=').unwrap_or_default();
        let name = name.trim();
        if name.is_empty()
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
            || line.contains('\0')
        {
            return Err((number, "is not `NAME=value`, in UTF-8"));
        }
        let value = match value.trim_start().chars().next() {
            Some(quote @ ('"' | '\'')) => {
                let mut quoted = value.trim_start()[1..].to_owned();
                let mut last_line = 0;
                while !quoted[last_line..].contains(quote) {
                    let next = lines.next().filter(|(next, _)| !next.contains('\0'));
                    last_line = quoted.len();
                    quoted.extend(["\n", next.ok_or((number, "opens a quote that is never closed"))?.0]);
                }
                let (inside, after) = quoted.split_once(quote).unwrap_or_default();
                if !after.trim().is_empty() && !after.trim().starts_with('#') {
                    return Err((number, "goes on after its closing quote; use the other kind of quote around it"));
                }
                inside.to_owned()
            }
            Some('“' | '‘') => return Err((number, "has a curly quote; write a straight one")),
            _ => value.split(" #").flat_map(|part| part.split("\t#")).next().unwrap_or_default().trim().to_owned(),
        };
        variables.push((name.to_owned(), value));
    }
    Ok(variables)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn values_are_taken_as_they_are_written() {
        let text = "\u{feff}# keys\r\nA=pa$word#1 # note\r\n\r\nexport B = ' x # \\n' # note\r\nC=\"two\r\nlines\"\r\nD=\r\nE=a=b";
        let expected = [("A", "pa$word#1"), ("B", " x # \\n"), ("C", "two\nlines"), ("D", ""), ("E", "a=b")];
        assert_eq!(parse(text).unwrap(), expected.map(|(name, value)| (name.to_owned(), value.to_owned())));
    }

    #[test]
    fn a_line_that_could_be_misread_is_refused() {
        for line in ["s3cret", "A: s3cret", "A B=c", "A=\"open", "A=\"a\\\"b\"", "A=“a”", "A=\0"] {
            assert_eq!(parse(&format!("OK=1\n{line}\n")).unwrap_err().0, 2, "{line}");
        }
    }
}
