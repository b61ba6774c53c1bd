//! Telling a question from an order, in English. `close the issue` matches the tool that gets an
//! issue, with its `closed_at`, and that tool's success would pass for the change.

use crate::search::words;
use crate::tool::Tool;

/// Compared as they are written, so that `closed issues` is a question.
const CHANGING_VERBS: &str = "add approve archive assign cancel change close comment create delete destroy disable \
    edit enable erase insert invite join lock make merge modify move post publish remove rename reopen reply send \
    set start stop subscribe unsubscribe update upload write";
/// Words that may stand between the start of a clause and its verb.
const LEAD_INS: &str =
    "also can could i just kindly let lets must need now please s shall should us want we will would you";
const CONJUNCTIONS: &str = "and then to";
/// What follows a verb, and seldom a noun.
const DETERMINERS: &str = "a an it my our the them these this";
/// Terms that a question may have whichever tool answers it.
const FILLER_TERMS: &str = "current detail info informat latest mani much now recent todai";

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub(super) fn is_filler(term: &str) -> bool {
    has(FILLER_TERMS, term)
}

/// Whether a clause starts with a verb for something other than what `reader` does. `best` is the
/// best match of all tools, whose name may hold a verb that is not listed here.
pub(super) fn asks_for_change(query: &str, reader: &Tool, best: &Tool) -> bool {
    let query = lowered(&query.replace([',', ';', ':', '!', '?'], " then ").replace(". ", " then "));
    let (readers_name, bests_name) = (lowered(reader.name()), lowered(best.name()));
    let readers_verb = lowered(reader.description()).into_iter().next().and_then(|word| words::term(&word));
    query.split(|word| has(CONJUNCTIONS, word)).any(|clause| {
        let mut rest = clause.iter().skip_while(|word| has(LEAD_INS, word));
        let Some((first, term)) = rest.next().and_then(|first| Some((first, words::term(first)?))) else {
            return false;
        };
        let only_a_writer_has_it = !best.definition().read_only
            && bests_name.contains(first)
            && words::terms(reader.name()).all(|own| own != term);
        let (changes, has_object) = (has(CHANGING_VERBS, first), rest.next().is_some_and(|it| has(DETERMINERS, it)));
        let is_verb = changes || has_object || only_a_writer_has_it;
        // `merge request` may be the reader's subject, but not in `merge the merge request`.
        let is_readers_own =
            readers_name.contains(first) && !(changes && has_object) || readers_verb.as_ref() == Some(&term);
        is_verb && !is_readers_own && !words::is_reading_verb(&term)
    })
}

fn lowered(text: &str) -> Vec<String> {
    words::tokens(text).flat_map(words::parts).map(str::to_lowercase).collect()
}
