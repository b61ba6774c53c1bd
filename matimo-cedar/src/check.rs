//! From a policy file to policies that fit the tools.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use cedar_policy::{
    ActionConstraint, Policy, PolicyId, PolicySet, Schema, ValidationMode, ValidationWarning, Validator,
};
use matimo_spec::Definition;
use matimo_spec::load::{Diagnostic, Report};

use crate::entities::{context_shape, tool_shape, user_shape};
use crate::lint::{Variables, scope_mistake};
use crate::reads::Reads;
use crate::schema::schema_json;
use crate::shape::Shape;
use crate::source::Source;

const MAX_EXPRESSION_DEPTH: usize = 100;
/// Cedar's parser takes about 2 KB for what follows each comma or opening bracket, before it checks the depth.
const MAX_COMMAS_AND_BRACKETS: usize = 100_000;
const MAX_PROBLEMS: usize = 100;

/// The policies of one file, checked against a set of tools.
#[derive(Debug, Default)]
pub struct PolicyFile {
    /// Those that name no action.
    general: Vec<Checked>,
    by_tool: HashMap<String, Vec<Checked>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Checked {
    /// Its id is its `@id`, or else its file and line.
    pub policy: Policy,
    pub reads: Reads,
}

/// A policy and its bytes in the file.
type Placed = (Policy, Range<usize>);

impl PolicyFile {
    /// Checks `text`, which errors and policy ids attribute to `file`.
    ///
    /// # Errors
    /// Each mistake, with its line and a suggested fix.
    pub fn check(file: &Path, text: &str, tools: &[&Definition]) -> Result<Self, Vec<Diagnostic>> {
        let source = Source::new(file, text);
        let policies = parse(&source)?;
        let contexts: Vec<_> =
            tools.iter().map(|tool| (tool.name.as_str(), context_shape(Shape::of_arguments(tool)))).collect();
        let schema =
            Schema::from_json_value(schema_json(&contexts)).map_err(|error| vec![source.cedar_error(&error, 0..0)])?;
        let (validator, principal, resource) = (Validator::new(schema), user_shape(), tool_shape(tools));
        let (mut checked, mut problems) = (Self::default(), Vec::new());
        for (policy, bytes) in policies {
            let json = policy.to_json().map_err(|error| vec![source.cedar_error(&error, bytes.clone())])?;
            let names = tool_names(&policy);
            let applies = |name: &str| names.as_ref().is_none_or(|names| names.contains(name));
            let contexts = contexts.iter().filter(|(name, _)| applies(name)).map(|(_, context)| context).collect();
            let mut mistakes = Vec::from_iter(scope_mistake(&json, names.as_ref()));
            Variables { principal: &principal, resource: &resource, contexts }.find_mistakes(&json, &mut mistakes);
            if mistakes.is_empty() {
                problems.extend(validate(&validator, &policy, &bytes, &source));
            }
            problems.extend(mistakes.into_iter().map(|mistake| {
                let start = source.text[bytes.clone()].find(&mistake.word).map(|offset| bytes.start + offset);
                source.error(
                    start.map_or(bytes.clone(), |start| start..start + mistake.word.len()),
                    mistake.message,
                    mistake.help,
                )
            }));
            if problems.len() >= MAX_PROBLEMS {
                break;
            }
            let mut policy = Checked { policy, reads: Reads::default() };
            policy.reads.add(&json["conditions"]);
            match names {
                None => checked.general.push(policy),
                Some(names) => {
                    names.into_iter().for_each(|name| checked.by_tool.entry(name).or_default().push(policy.clone()))
                }
            }
        }
        // A policy for every tool has its mistake once for each of them.
        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert((problem.line, problem.column)));
        if problems.is_empty() { Ok(checked) } else { Err(problems) }
    }

    /// The policies that can apply to the tool of this name.
    pub(crate) fn applying_to(&self, tool: &str) -> impl Iterator<Item = &Checked> + Clone {
        self.general.iter().chain(self.by_tool.get(tool).into_iter().flatten())
    }
}

/// Adds a policy file's mistakes to the checker's report on the tools.
///
/// # Errors
/// If the file can't be read.
pub fn check_file(file: &Path, report: &mut Report) -> std::io::Result<()> {
    let text = crate::source::read(file)?;
    report.files.push(file.to_owned());
    // A tool may be missing only because its own file has an error.
    if !report.has_errors() {
        let tools: Vec<_> = report.tools.iter().map(|tool| &tool.definition).collect();
        let problems = PolicyFile::check(file, &text, &tools).err();
        report.diagnostics.extend(problems.into_iter().flatten());
    }
    Ok(())
}

fn parse(source: &Source<'_>) -> Result<Vec<Placed>, Vec<Diagnostic>> {
    let text = &source.text;
    let refuse = |bytes, message: &str, help: &str| vec![source.error(bytes, message.to_owned(), help.to_owned())];
    if let Some((start, _)) = text.match_indices([',', '(', '[', '{']).nth(MAX_COMMAS_AND_BRACKETS) {
        let message = format!("the file has over {MAX_COMMAS_AND_BRACKETS} commas and opening brackets");
        return Err(refuse(start..start, &message, "give users roles in place of long lists"));
    }
    let set = PolicySet::from_str_with_depth_limit(text, MAX_EXPRESSION_DEPTH).map_err(|errors| {
        errors.iter().take(MAX_PROBLEMS).map(|error| source.cedar_error(error, 0..0)).collect::<Vec<_>>()
    })?;
    if let Some(template) = set.templates().next() {
        let start = text.find(&template.to_string()).unwrap_or_default();
        return Err(refuse(
            start..start,
            "a template is never linked, so it would do nothing",
            "name a principal or a role",
        ));
    }
    if set.is_empty() {
        return Err(refuse(
            0..0,
            "the file has no policy, so every call would be refused",
            "start with `permit (principal, action, resource);`",
        ));
    }
    let (mut policies, mut ids) = (Vec::new(), HashSet::new());
    let (mut end, mut line) = (0, 1);
    // Cedar numbers them in the file's order, and keeps the text of each.
    for policy in (0..).map_while(|number| set.policy(&PolicyId::new(format!("policy{number}")))) {
        let own_text = policy.to_string();
        let is_comment =
            |start: usize| text[..start].rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with("//"));
        let start = text[end..]
            .match_indices(&own_text)
            .map(|(offset, _)| end + offset)
            .find(|start| !is_comment(*start))
            .unwrap_or(end);
        line += text[end..start].matches('\n').count();
        end = text.floor_char_boundary(start + own_text.len());
        let name = source.file.file_name().unwrap_or_default().display();
        let mut id = policy.annotation("id").map_or_else(|| format!("{name}:{line}"), str::to_owned);
        if policy.annotation("id").is_none() && ids.contains(&id) {
            id += &format!("#{}", policies.len() + 1);
        }
        if !ids.insert(id.clone()) {
            return Err(refuse(start..end, &format!("two policies have the id `{id}`"), "give each its own"));
        }
        line += text[start..end].matches('\n').count();
        policies.push((policy.new_id(PolicyId::new(id)), start..end));
    }
    Ok(policies)
}

/// The tools that a policy's scope names, unless it is for all.
fn tool_names(policy: &Policy) -> Option<HashSet<String>> {
    let actions = match policy.action_constraint() {
        ActionConstraint::Any => return None,
        ActionConstraint::Eq(action) => vec![action],
        ActionConstraint::In(actions) => actions,
    };
    Some(actions.iter().map(|action| action.id().unescaped().to_owned()).collect())
}

fn validate(validator: &Validator, policy: &Policy, bytes: &Range<usize>, source: &Source<'_>) -> Vec<Diagnostic> {
    let alone = PolicySet::from_policies([policy.clone()]).expect("one policy has no other to clash with");
    let result = validator.validate(&alone, ValidationMode::Strict);
    let errors: Vec<_> =
        result.validation_errors().take(MAX_PROBLEMS).map(|error| source.cedar_error(error, bytes.clone())).collect();
    if !errors.is_empty() {
        return errors;
    }
    let is_serious = |warning: &&ValidationWarning| {
        !matches!(warning, ValidationWarning::MixedScriptString(_) | ValidationWarning::MixedScriptIdentifier(_))
    };
    result.validation_warnings().filter(is_serious).map(|warning| source.cedar_error(warning, bytes.clone())).collect()
}
