//! BM25F: what each term adds to each tool's score.

use std::collections::HashMap;
use std::ops::Range;

use matimo_spec::{Definition, Field};

use super::words;
use crate::tool::Tool;

/// BM25's usual constants: how soon repeats stop counting, and how much length is held against a text.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.75;

/// How much a word counts in a tool's name, tags, description, the names of its parameters and output
/// fields, and what is said of its parameters.
const WEIGHTS: [f32; 5] = [5.0, 1.0, 1.0, 0.3, 0.15];

pub(crate) struct Index {
    /// In sorted order, so that terms with a common start stand together.
    entries: Vec<Entry>,
    tool_count: usize,
}

pub(crate) struct Entry {
    pub term: String,
    pub postings: Vec<Posting>,
}

pub(crate) struct Posting {
    /// The tool's position in its set.
    pub tool: usize,
    /// From 0 to 1, how much the tool is about the term.
    pub strength: f32,
}

impl Index {
    pub(crate) fn new<'a>(tools: impl Iterator<Item = &'a Tool>) -> Self {
        let mut vocabulary = Vocabulary::default();
        let documents: Vec<_> =
            tools.map(|tool| sections(tool.definition()).map(|texts| vocabulary.numbers(&texts))).collect();
        let average_lengths: [f32; WEIGHTS.len()] = std::array::from_fn(|section| {
            let lengths = documents.iter().map(|document| document[section].len()).filter(|length| *length > 0);
            lengths.clone().sum::<usize>() as f32 / lengths.count() as f32
        });
        let mut postings: Vec<Vec<Posting>> = vocabulary.terms.iter().map(|_| Vec::new()).collect();
        for (tool, document) in documents.iter().enumerate() {
            for ((terms, weight), average) in document.iter().zip(WEIGHTS).zip(average_lengths) {
                let strength = weight / (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * terms.len() as f32 / average);
                for term in terms {
                    match postings[*term].last_mut() {
                        Some(posting) if posting.tool == tool => posting.strength += strength,
                        _ => postings[*term].push(Posting { tool, strength }),
                    }
                }
            }
        }
        postings.iter_mut().flatten().for_each(|posting| posting.strength /= posting.strength + SATURATION);
        let entry = |(term, number): (String, usize)| Entry { term, postings: std::mem::take(&mut postings[number]) };
        let mut entries: Vec<_> = vocabulary.terms.into_iter().map(entry).collect();
        entries.sort_unstable_by(|left, right| left.term.cmp(&right.term));
        Self { entries, tool_count: documents.len() }
    }

    pub(crate) fn get(&self, term: &str) -> Option<&Entry> {
        self.starting_with(term).next().filter(|entry| entry.term == term)
    }

    pub(crate) fn starting_with(&self, start: &str) -> impl Iterator<Item = &Entry> {
        let first = self.entries.partition_point(|entry| entry.term.as_str() < start);
        self.entries[first..].iter().take_while(move |entry| entry.term.starts_with(start))
    }

    /// How much it says about a tool that it has a term which this many tools have.
    pub(crate) fn rarity(&self, tools: usize) -> f32 {
        (1.0 + (self.tool_count.saturating_sub(tools) as f32 + 0.5) / (tools as f32 + 0.5)).ln()
    }
}

/// The texts that go with each of [`WEIGHTS`].
fn sections(definition: &Definition) -> [Vec<&str>; WEIGHTS.len()] {
    let fields_of = |schema| definition.types.fields(schema);
    let outputs = definition.output.as_ref().map_or(&[][..], fields_of);
    let mut details = Vec::new();
    for Field { schema, .. } in &definition.parameters {
        details.push(definition.types.description(schema));
        details.extend(definition.resolve(schema).choices.iter().filter_map(|choice| choice.as_str()));
    }
    let inner = definition.parameters.iter().chain(outputs).flat_map(|field| fields_of(&field.schema));
    [
        vec![&definition.name],
        definition.tags.iter().map(String::as_str).collect(),
        vec![&definition.description],
        definition.parameters.iter().chain(outputs).chain(inner).map(|field| field.name.as_str()).collect(),
        details,
    ]
}

/// Numbers the terms. Most tokens recur, so each is split and stemmed once.
#[derive(Default)]
struct Vocabulary<'a> {
    terms: HashMap<String, usize>,
    tokens: HashMap<&'a str, Range<usize>>,
    /// The numbers of each token's terms, end to end.
    token_terms: Vec<usize>,
}

impl<'a> Vocabulary<'a> {
    fn numbers(&mut self, texts: &[&'a str]) -> Vec<usize> {
        let mut numbers = Vec::new();
        for token in texts.iter().flat_map(|text| words::tokens(text)) {
            let range = self.tokens.entry(token).or_insert_with(|| {
                let start = self.token_terms.len();
                let mut parts = words::parts(token);
                // So that `github` finds `GitHub`.
                if parts.len() > 1 && token.is_ascii() {
                    parts.push(token);
                }
                for term in parts.into_iter().filter_map(words::term) {
                    let next = self.terms.len();
                    self.token_terms.push(*self.terms.entry(term).or_insert(next));
                }
                start..self.token_terms.len()
            });
            numbers.extend(&self.token_terms[range.clone()]);
        }
        numbers
    }
}
