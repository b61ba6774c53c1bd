//! What a budget covers, and how much it allows.

use std::time::Duration;

use glob::Pattern;
use matimo_runtime::{CallInfo, Error, ErrorCode, Result};
use matimo_spec::{Definition, Kind, Schema, nearest};

use super::amount::Amount;

/// A limit that holds over any stretch of time as long as its period, for each principal.
///
/// It covers every tool until it is narrowed. Processes that share a store share the budgets of one name.
#[derive(Clone, Debug)]
#[must_use]
pub struct Budget {
    pub(super) name: String,
    /// What is summed; calls are counted if there is none.
    pub(super) argument: Option<String>,
    pub(super) limit: Amount,
    pub(super) period: Duration,
    pub(super) is_shared: bool,
    tools: Vec<Pattern>,
    excluded: Vec<Pattern>,
    tags: Vec<String>,
    is_writes_only: bool,
    /// The first mistake in the settings, which is reported when the client is built.
    mistake: Option<String>,
}

impl Budget {
    /// At most `limit` calls in any `period`.
    pub fn calls(name: impl Into<String>, limit: u64, period: Duration) -> Self {
        Self {
            name: name.into(),
            argument: None,
            limit: Amount::whole(limit),
            period,
            is_shared: false,
            tools: Vec::new(),
            excluded: Vec::new(),
            tags: Vec::new(),
            is_writes_only: false,
            mistake: (period < Duration::from_millis(1)).then(|| "has a period of zero".to_owned()),
        }
    }

    /// At most `limit` as the sum of an argument in any `period`. The argument may be a path, such as
    /// `items.price`, and a list counts with all its items.
    ///
    /// A call in which it is missing, negative or not a number is refused.
    pub fn sum(name: impl Into<String>, argument: impl Into<String>, limit: f64, period: Duration) -> Self {
        let mut budget = Self { argument: Some(argument.into()), ..Self::calls(name, 0, period) };
        match Amount::from_float(limit).filter(|limit| *limit < Amount::MAX) {
            Some(limit) => budget.limit = limit,
            None => budget.mistake = Some("needs a limit from 0 to 1e29".to_owned()),
        }
        budget
    }

    /// Covers only the tools whose names match one of these globs.
    pub fn tools(mut self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let patterns = self.compile(globs);
        if patterns.is_empty() {
            self.mistake.get_or_insert("has an empty list of tools".to_owned());
        }
        self.tools.extend(patterns);
        self
    }

    /// Leaves out the tools whose names match one of these globs.
    pub fn exclude(mut self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let patterns = self.compile(globs);
        self.excluded.extend(patterns);
        self
    }

    /// Covers only the tools that have one of these tags, in any case.
    pub fn tags(mut self, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.tags.extend(tags.into_iter().map(Into::into));
        self
    }

    /// Leaves out the tools that only read.
    pub fn writes_only(self) -> Self {
        Self { is_writes_only: true, ..self }
    }

    /// Makes it one budget for all principals together.
    pub fn shared(self) -> Self {
        Self { is_shared: true, ..self }
    }

    /// Looks for what would leave the budget without effect on these tools, or refuse all their calls.
    ///
    /// # Errors
    /// If a glob or tag matches no tool, the conditions together leave none of those that they name,
    /// or a tool that is covered has no such argument.
    pub fn check<'a>(&self, tools: impl IntoIterator<Item = &'a Definition>) -> Result<()> {
        self.check_settings()?;
        let tools: Vec<_> = tools.into_iter().collect();
        let names = || tools.iter().map(|tool| tool.name.as_str());
        if let Some(glob) = self.tools.iter().chain(&self.excluded).find(|glob| !names().any(|name| glob.matches(name)))
        {
            return Err(self.invalid(&format!("names `{glob}`, which matches no tool{}", hint(glob.as_str(), names()))));
        }
        let tags = || tools.iter().flat_map(|tool| &tool.tags).map(String::as_str);
        if let Some(tag) = self.tags.iter().find(|tag| !tags().any(|own| own.eq_ignore_ascii_case(tag))) {
            return Err(self.invalid(&format!("names the tag `{tag}`, which no tool has{}", hint(tag, tags()))));
        }
        let selects_tools = !self.tools.is_empty() || !self.tags.is_empty();
        if selects_tools && !tools.iter().any(|tool| self.covers(tool)) {
            return Err(self.invalid("covers no tool, since none meets all of its conditions"));
        }
        tools.iter().filter(|tool| self.covers(tool)).try_for_each(|tool| self.check_argument(tool))
    }

    fn check_argument(&self, tool: &Definition) -> Result<()> {
        let Some(argument) = &self.argument else { return Ok(()) };
        let refused = |problem: String| self.invalid(&format!("sums `{argument}`, but in `{}` {problem}", tool.name));
        let mut fields = &tool.parameters[..];
        let path = self.path(tool);
        for (depth, name) in path.iter().enumerate() {
            let Some(field) = fields.iter().find(|field| field.name == *name) else {
                let hint = hint(name, fields.iter().map(|field| field.name.as_str()));
                return Err(refused(format!("there is no `{name}`{hint}")));
            };
            let is_last = depth + 1 == path.len();
            match &without_lists(tool, &field.schema).kind {
                Kind::Object(_) | Kind::Boolean if is_last => return Err(refused("that is not a number".to_owned())),
                Kind::Object(inner) if !inner.is_empty() => fields = inner,
                Kind::Boolean | Kind::Integer | Kind::Number | Kind::String if !is_last => {
                    return Err(refused(format!("`{name}` has no fields")));
                }
                // What is in a map or a union is known only in the call.
                _ => break,
            }
        }
        Ok(())
    }

    /// Looks for mistakes that need no tool to be seen, as building a client does.
    ///
    /// # Errors
    /// If the limit, the period or a glob is not valid.
    pub fn check_settings(&self) -> Result<()> {
        self.mistake.as_ref().map_or(Ok(()), |mistake| Err(self.invalid(mistake)))
    }

    /// Whether calls to this tool count.
    pub fn covers(&self, tool: &Definition) -> bool {
        let is_named = |globs: &[Pattern]| globs.iter().any(|glob| glob.matches(&tool.name));
        let is_tagged = || self.tags.iter().any(|tag| tool.tags.iter().any(|own| own.eq_ignore_ascii_case(tag)));
        !(self.is_writes_only && tool.read_only)
            && (self.tools.is_empty() || is_named(&self.tools))
            && (self.tags.is_empty() || is_tagged())
            && !is_named(&self.excluded)
    }

    /// What the call costs, or why it can never be afforded.
    pub(super) fn cost(&self, call: &CallInfo) -> Result<Amount, String> {
        let cost = match self.path(call.definition()).split_first() {
            None => Some(Amount::whole(1)),
            Some((parameter, rest)) => call.argument(parameter).and_then(|value| Amount::sum_at(value, rest)),
        };
        let argument = self.argument.as_deref().unwrap_or_default();
        let cost =
            cost.ok_or_else(|| format!("{}, so `{argument}` must be a number that is not negative", self.rule()))?;
        if cost > self.limit { Err(format!("{}, and this call alone is over that", self.rule())) } else { Ok(cost) }
    }

    /// A parameter's own name may have a dot in it.
    fn path(&self, tool: &Definition) -> Vec<String> {
        match &self.argument {
            None => Vec::new(),
            Some(name) if tool.parameters.iter().any(|field| field.name == *name) => vec![name.clone()],
            Some(path) => path.split('.').map(str::to_owned).collect(),
        }
    }

    /// The start of a refusal.
    pub(super) fn rule(&self) -> String {
        let Self { name, limit, .. } = self;
        let period = humantime::format_duration(self.period);
        match &self.argument {
            Some(argument) => format!("the budget `{name}` allows a total `{argument}` of {limit} in {period}"),
            None if *limit == Amount::whole(1) => format!("the budget `{name}` allows 1 call in {period}"),
            None => format!("the budget `{name}` allows {limit} calls in {period}"),
        }
    }

    pub(super) fn invalid(&self, problem: &str) -> Error {
        Error::new(ErrorCode::InvalidParameter, format!("the budget `{}` {problem}", self.name))
    }

    fn compile(&mut self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Pattern> {
        let compile = |glob: &str| {
            Pattern::new(glob).map_err(|error| format!("names `{glob}`, which is not a glob: {}", error.msg))
        };
        globs.into_iter().map(|glob| compile(glob.as_ref())).collect::<Result<_, _>>().unwrap_or_else(|mistake| {
            self.mistake.get_or_insert(mistake);
            Vec::new()
        })
    }
}

fn without_lists<'a>(tool: &'a Definition, schema: &'a Schema) -> &'a Schema {
    let item = |schema: &&'a Schema| if let Kind::Array(item) = &schema.kind { Some(tool.resolve(item)) } else { None };
    // A named type may be a list of itself.
    std::iter::successors(Some(tool.resolve(schema)), item).take(16).last().unwrap_or(schema)
}

fn hint<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, candidates).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}
