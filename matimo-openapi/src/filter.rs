//! Choosing what to import by globs. Nothing here is particular to OpenAPI.

use glob::Pattern;
use matimo_spec::nearest;

use crate::Error;

/// Which candidates one of the globs matches, given the spellings of each. With no globs, all do.
///
/// # Errors
///
/// If a glob matches nothing. The message calls a candidate a `noun`, and suggests a spelling.
pub fn matching(noun: &str, globs: &[String], spellings: &[Vec<String>]) -> Result<Vec<bool>, Error> {
    let mut matched = vec![globs.is_empty(); spellings.len()];
    for written in globs {
        let glob = Pattern::new(written).ok();
        let fits = |text: &String| text == written || glob.as_ref().is_some_and(|glob| glob.matches(text));
        let hits: Vec<_> = (0..spellings.len()).filter(|&index| spellings[index].iter().any(fits)).collect();
        if hits.is_empty() {
            let near = nearest(written, spellings.iter().flatten().map(String::as_str));
            let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            return Err(Error(format!("no {noun} matches `{written}`{hint}")));
        }
        hits.into_iter().for_each(|index| matched[index] = true);
    }
    Ok(matched)
}
