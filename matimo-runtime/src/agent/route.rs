//! Calling the one read-only tool that some words describe. A wrong answer is worse than none, so
//! any doubt is a refusal.

use std::collections::HashSet;

use matimo_spec::{Field, validate};
use serde_json::Value;

use super::intent::{asks_for_change, is_filler};
use crate::agent::shown::Shown;
use crate::error::{Error, ErrorCode, Result};
use crate::reply::Response;
use crate::search::{Word, words};
use crate::tool::Tool;
use crate::toolset::Toolset;

/// A tool whose score is at least this share of another's is too close to tell from it.
const CLOSE: f32 = 0.85;
/// A tool whose score is under this share of the best is not what was meant, even if only it could run.
const OUTRANKED: f32 = 0.7;
/// The share of a query's meaning that a tool must account for.
const ENOUGH: f32 = 0.55;
/// What a word weighs that no tool has. It may name something that no tool offers, or be filler.
const UNKNOWN_WORD: f32 = 0.75;
/// A word that is weaker than this in a tool is only mentioned in passing, as in a parameter's description.
const ABOUT: f32 = 0.3;
const MAX_NAMED: usize = 5;

/// The reply of the tool that [`Toolset::route`] chose.
#[derive(Debug)]
#[non_exhaustive]
pub struct Routed {
    /// The whole reply. [`Response::tool`] is the tool.
    pub response: Response,
    /// The output fields that the query names. None means the whole output.
    pub fields: Vec<String>,
}

impl Routed {
    /// The JSON text of the fields that were asked for.
    pub fn json(&self) -> String {
        self.response.project(&self.fields)
    }

    /// The same for a model.
    pub fn for_model(&self) -> Shown {
        self.response.fields_for_model(&self.fields)
    }
}

impl Toolset {
    /// Calls the tool that [`choose`](Self::choose) picks, and keeps the fields of its declared
    /// output that `query` names: `issue title and state` gives `title` and `state`.
    ///
    /// # Errors
    /// As for [`choose`](Self::choose), and any failure of the call.
    pub async fn route(&self, query: &str, arguments: Value) -> Result<Routed> {
        let tool = self.choose(query, &arguments)?;
        let fields = fields_asked(tool, query, &arguments);
        Ok(Routed { response: self.execute_for_model(tool.name(), arguments).await?, fields })
    }

    /// The one offered, read-only tool that matches `query` and accepts `arguments`.
    ///
    /// # Errors
    /// [`ErrorCode::ToolNotFound`], with the names under the detail `candidates`, when two
    /// tools are close, the match is weak, or the words ask for a change. If the tool that they
    /// describe refuses the arguments, that is the error.
    pub fn choose(&self, query: &str, arguments: &Value) -> Result<&Tool> {
        let mut words = self.words(query);
        // In `weather in Oslo`, with `Oslo` as an argument, that word says nothing of the tool.
        let values: HashSet<_> = entries(arguments).flat_map(|(_, value)| scalar_terms(value)).collect();
        words.retain(|word| !values.contains(&word.term) || word.matches.iter().any(|(_, it)| *it >= ABOUT));
        let mut ranked = self.rank(query, &words);
        let tool = |position: usize| &self.tools()[position];
        ranked.retain(|(position, _)| self.offers(tool(*position)));
        let refusal = |why: &str, candidates: &[(usize, f32)]| {
            let names: Vec<_> = candidates.iter().take(MAX_NAMED).map(|(position, _)| tool(*position).name()).collect();
            let hint = if names.is_empty() { String::new() } else { format!("; consider `{}`", names.join("`, `")) };
            Error::new(ErrorCode::ToolNotFound, format!("`{query:.200}` {why}{hint}")).with_detail("candidates", names)
        };
        let Some(&(best_of_all, _)) = ranked.first() else { return Err(refusal("matches no tool", &[])) };
        let readers: Vec<_> = ranked.iter().copied().filter(|(it, _)| tool(*it).definition().read_only).collect();
        let Some(&(best, best_score)) = readers.first() else {
            return Err(refusal("matches no read-only tool", &ranked));
        };
        let contenders = readers.iter().copied().take_while(|(_, score)| *score >= best_score * OUTRANKED * CLOSE);
        let mut fitting: Vec<_> = contenders.filter(|(it, _)| accepts(tool(*it), arguments).is_ok()).collect();
        let top_score = fitting.first().map_or(0.0, |(_, score)| *score);
        fitting.retain(|(_, score)| *score >= top_score * CLOSE && top_score >= best_score * OUTRANKED);
        let chosen = fitting.first().map_or(best, |(position, _)| *position);
        if asks_for_change(query, tool(chosen), tool(best_of_all)) {
            Err(refusal("asks for a change, and only read-only tools are routed to", &ranked))
        } else if !accounts_for(chosen, &words) {
            Err(refusal("matches no tool well enough", &ranked))
        } else if fitting.len() > 1 {
            Err(refusal("matches several tools about equally", &fitting))
        } else {
            accepts(tool(chosen), arguments).map(|()| tool(chosen))
        }
    }
}

fn accepts(tool: &Tool, arguments: &Value) -> Result<()> {
    let checked = validate::arguments(
        &tool.definition().types,
        &tool.definition().parameters,
        tool.arguments_from_model(arguments.clone()),
    );
    checked.map(drop).map_err(|problems| Error::validation(tool.name(), &problems))
}

/// Whether the tool is about some word, and has most of them. Words such as `get` prove nothing.
fn accounts_for(tool: usize, words: &[Word]) -> bool {
    let subjects = words.iter().filter(|word| !words::is_reading_verb(&word.term) && !is_filler(&word.term));
    let weight = |word: &Word| word.rarity * if word.matches.is_empty() { UNKNOWN_WORD } else { 1.0 };
    let matched = subjects.clone().filter(|word| word.strength_in(tool) > 0.0);
    let is_about_one = matched.clone().any(|word| word.strength_in(tool) >= ABOUT);
    is_about_one && matched.map(weight).sum::<f32>() >= subjects.map(weight).sum::<f32>() * ENOUGH
}

/// The output fields whose words are all in the query, and are not there to name the tool or an argument.
fn fields_asked(tool: &Tool, query: &str, arguments: &Value) -> Vec<String> {
    let asked: HashSet<_> = words::terms(query).collect();
    let of_arguments = entries(arguments).flat_map(|(name, value)| words::terms(name).chain(scalar_terms(value)));
    let mut spent: HashSet<_> = words::terms(tool.name()).collect();
    // In `closed issues`, the first word says which issues, and doesn't ask for `closed_at`.
    let in_order: Vec<_> = words::tokens(query).map(words::term).collect();
    let qualifies = |pair: &&[Option<String>]| pair[1].as_ref().is_some_and(|noun| spent.contains(noun));
    let qualifiers: Vec<_> = in_order.windows(2).filter(qualifies).filter_map(|pair| pair[0].clone()).collect();
    spent.extend(qualifiers.into_iter().chain(of_arguments));
    let is_asked = |field: &&Field| {
        let terms: Vec<_> = words::terms(&field.name).collect();
        let is_fresh = |term: &String| !spent.contains(term) && !words::is_reading_verb(term);
        terms.iter().all(|term| asked.contains(term)) && terms.iter().any(is_fresh)
    };
    let output = tool.definition().output_schema();
    let fields_of = |schema| tool.definition().types.fields(schema);
    let outer = output.as_deref().map_or(&[][..], fields_of);
    let mut fields: Vec<_> = outer.iter().filter(is_asked).map(|field| field.name.clone()).collect();
    let found: HashSet<_> = fields.iter().cloned().collect();
    for parent in outer.iter().filter(|parent| !found.contains(&parent.name)) {
        let inner = fields_of(&parent.schema).iter().filter(is_asked).filter(|field| !found.contains(&field.name));
        fields.extend(inner.map(|field| format!("{}.{}", parent.name, field.name)));
    }
    fields
}

fn entries(arguments: &Value) -> impl Iterator<Item = (&String, &Value)> {
    arguments.as_object().into_iter().flatten()
}

fn scalar_terms(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => words::terms(text).collect(),
        Value::Number(number) => words::terms(&number.to_string()).collect(),
        _ => Vec::new(),
    }
}
