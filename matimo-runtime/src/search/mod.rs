//! Ranked search over names, tags, descriptions, parameters and output fields.

pub(crate) mod index;
pub(crate) mod words;

use indexmap::IndexSet;
use matimo_spec::nearest;

use self::index::{Entry, Index};
use crate::tool::Tool;
use crate::toolset::Toolset;

/// What a match counts for when it is not the word itself.
const SYNONYM: f32 = 0.6;
const COMPLETION: f32 = 0.7;
const MISSPELLING: f32 = 0.5;
/// How much a score grows when the query has every word of the tool's name.
const WHOLE_NAME_BONUS: f32 = 0.5;
/// How much it grows when a word has the same ending too, as `issues` has in `list_issues`.
const SAME_FORM_BONUS: f32 = 0.1;
/// How many of the best tools have their names compared with the query.
const MAX_RERANKED: usize = 100;
/// Only this many of a query's words are also tried as starts of words and as misspellings.
const MAX_GUESSED: usize = 32;

/// A word of a query.
pub(crate) struct Word {
    pub term: String,
    /// How much it says about which tool is meant.
    pub rarity: f32,
    /// For each tool that has it, in the set's order, from 0 to 1 how well.
    pub matches: Vec<(usize, f32)>,
}

impl Toolset {
    /// The tools that match any word of `query`, best first.
    ///
    /// Case, `camelCase`, English endings and stop words make no difference. The start of a word,
    /// a misspelling or a common synonym (`remove` for `delete`) matches too, and counts for less.
    pub fn search(&self, query: &str) -> Vec<&Tool> {
        let mut ranked = self.rank(query, &self.words(query));
        let named = self.tools().get_index_of(query.trim());
        ranked.retain(|(position, _)| Some(*position) != named);
        let positions = named.into_iter().chain(ranked.into_iter().map(|(position, _)| position));
        positions.map(|position| &self.tools()[position]).collect()
    }

    pub(crate) fn words(&self, query: &str) -> Vec<Word> {
        let index = self.search_index(|| Index::new(self.list()));
        let mut terms = IndexSet::new();
        for token in words::tokens(query) {
            match words::term(token).filter(|whole| token.is_ascii() && index.get(whole).is_some()) {
                Some(whole) => terms.extend([whole]),
                None => terms.extend(words::terms(token)),
            }
        }
        terms.into_iter().enumerate().map(|(position, term)| Word::new(index, term, position < MAX_GUESSED)).collect()
    }

    /// The position and score of each tool that matches, best first.
    pub(crate) fn rank(&self, query: &str, words: &[Word]) -> Vec<(usize, f32)> {
        let mut scores = vec![0.0; self.count()];
        for word in words {
            word.matches.iter().for_each(|(position, strength)| scores[*position] += word.rarity * strength);
        }
        let best_first = |left: &(usize, f32), right: &(usize, f32)| right.1.total_cmp(&left.1);
        let mut ranked: Vec<_> = scores.into_iter().enumerate().filter(|(_, score)| *score > 0.0).collect();
        ranked.sort_by(best_first);
        let forms: IndexSet<_> = words::tokens(query).flat_map(words::parts).map(str::to_lowercase).collect();
        let guessed = &words[..words.len().min(MAX_GUESSED)];
        let asked: IndexSet<_> = guessed
            .iter()
            .flat_map(|word| words::synonyms(&word.term).into_iter().chain([word.term.clone()]))
            .collect();
        for (position, score) in ranked.iter_mut().take(MAX_RERANKED) {
            let name: Vec<_> = words::tokens(self.tools()[*position].name()).flat_map(words::parts).collect();
            let bonus = |part: &&str| {
                let is_asked = words::term(part).is_none_or(|term| asked.contains(&term));
                WHOLE_NAME_BONUS * f32::from(is_asked)
                    + SAME_FORM_BONUS * f32::from(forms.contains(&part.to_lowercase()))
            };
            *score *= 1.0 + name.iter().map(bonus).sum::<f32>() / name.len().max(1) as f32;
        }
        ranked.sort_by(best_first);
        ranked
    }
}

impl Word {
    fn new(index: &Index, term: String, may_guess: bool) -> Self {
        let exact = index.get(&term);
        let mut entries: Vec<_> = exact.map(|entry| (entry, 1.0)).into_iter().collect();
        entries.extend(words::synonyms(&term).iter().filter_map(|other| Some((index.get(other)?, SYNONYM))));
        if may_guess && term.chars().count() >= if exact.is_some() { 4 } else { 3 } {
            entries.extend(index.starting_with(&term).map(|entry| (entry, COMPLETION)));
        }
        if may_guess && entries.is_empty() {
            entries.extend(misspelled(index, &term).map(|entry| (entry, MISSPELLING)));
        }
        let mut matches: Vec<_> = (entries.iter())
            .flat_map(|(entry, worth)| entry.postings.iter().map(move |it| (it.tool, it.strength * worth)))
            .collect();
        matches.sort_by(|left, right| left.0.cmp(&right.0).then(right.1.total_cmp(&left.1)));
        matches.dedup_by_key(|(position, _)| *position);
        Self { rarity: index.rarity(matches.len().max(1)), term, matches }
    }

    #[cfg(feature = "agent")]
    pub fn strength_in(&self, tool: usize) -> f32 {
        self.matches.binary_search_by_key(&tool, |(position, _)| *position).map_or(0.0, |found| self.matches[found].1)
    }
}

/// The term that a longer word is a misspelling or another inflection of. People get the start right.
fn misspelled<'a>(index: &'a Index, term: &str) -> Option<&'a Entry> {
    let (start, _) = term.char_indices().nth(2).filter(|_| term.chars().count() >= 5)?;
    index.get(nearest(term, index.starting_with(&term[..start]).map(|entry| entry.term.as_str()))?)
}
