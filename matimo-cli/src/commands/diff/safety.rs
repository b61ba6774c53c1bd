//! Changes to what a tool can reach, and to what guards it.

use std::collections::HashSet;

use matimo_spec::load::CheckedTool;
use matimo_spec::{Authentication, Definition, Execution, Kind, Method, OAuth, Part, RateLimit, Schema};

use super::changes::{AGENTS, CALLERS, Changes, NOBODY, SAFETY};
use crate::destinations::destinations;

/// What the old tools reach. A new tool that stays within this has no new power.
#[derive(Default)]
pub struct Known {
    destinations: HashSet<String>,
    /// Each credential, with where it goes; a handler's go to `None`.
    uses: HashSet<(String, Option<String>)>,
    oauth_endpoints: HashSet<String>,
}

impl Known {
    pub fn of(tools: &[CheckedTool]) -> Self {
        let tools = || tools.iter().map(|tool| &tool.definition);
        Self {
            destinations: tools().flat_map(destinations).collect(),
            uses: tools().flat_map(uses).collect(),
            oauth_endpoints: tools().flat_map(oauth_endpoints).collect(),
        }
    }
}

fn uses(tool: &Definition) -> Vec<(String, Option<String>)> {
    let mut places: Vec<_> = destinations(tool).into_iter().map(Some).collect();
    places.extend(places.is_empty().then_some(None));
    tool.credentials
        .iter()
        .flat_map(|credential| places.iter().map(|place| (credential.name.clone(), place.clone())))
        .chain(tool.oauth().map(|oauth| (oauth.client_secret.clone(), Some(with_defaults(oauth, &oauth.token_url)))))
        .collect()
}

pub fn added(known: &Known, tool: &Definition, changes: &mut Changes) {
    for destination in destinations(tool).iter().filter(|it| !known.destinations.contains(*it)) {
        changes.add(SAFETY, format!("reaches {destination}, which no tool did"));
    }
    for url in oauth_endpoints(tool).iter().filter(|url| !known.oauth_endpoints.contains(*url)) {
        changes.add(SAFETY, format!("signs in through {url}, which no tool did"));
    }
    for (credential, place) in uses(tool).into_iter().filter(|it| !known.uses.contains(it)) {
        let place = place.unwrap_or_else(|| "a handler".to_owned());
        changes.add(SAFETY, format!("gives the credential `{credential}` to {place}, which no tool did"));
    }
    let needs_approval_by_default =
        method(tool) == Some(Method::Delete) || matches!(tool.execution, Execution::Command(_));
    if needs_approval_by_default && !tool.requires_approval {
        changes.add(SAFETY, "turns off the approval that such a tool requires by default");
    }
}

pub fn compare(old: &Definition, new: &Definition, changes: &mut Changes) {
    changes.flag(
        (old.requires_approval, new.requires_approval),
        (CALLERS, "now requires approval, which an unattended call does not get"),
        (SAFETY, "no longer requires approval"),
    );
    if !new.requires_approval {
        changes.flag(
            (old.model_requires_approval, new.model_requires_approval),
            (if old.requires_approval { NOBODY } else { AGENTS }, "now requires approval of a model's calls"),
            (SAFETY, "no longer requires approval of a model's calls"),
        );
    }
    changes.flag(
        (old.handler_confirms, new.handler_confirms),
        (NOBODY, "now shows an approver what it will do"),
        (SAFETY, "no longer shows an approver what it will do"),
    );
    labels(old, new, changes);
    authentication(old, new, changes);
    match (method(old), method(new)) {
        (Some(was), Some(now)) if was != now => {
            // A policy may permit or forbid by any method, so no direction is safe.
            changes.add(SAFETY, format!("sends {} in place of {}", now.as_str(), was.as_str()));
            let only_reads = matches!(now, Method::Get | Method::Head | Method::Options);
            // A claim that the method implies needs no line of its own.
            if !only_reads && (new.read_only || matches!(now, Method::Post | Method::Patch)) {
                claims(old, new, changes);
            }
        }
        _ if std::mem::discriminant(&old.execution) != std::mem::discriminant(&new.execution) => {
            changes.add(SAFETY, "has another type of execution");
        }
        _ => claims(old, new, changes),
    }
    let (was, now) = (destinations(old), destinations(new));
    for (these, those, breaks, verb) in [(&now, &was, SAFETY, "now reaches"), (&was, &now, NOBODY, "no longer reaches")]
    {
        these.iter().filter(|it| !those.contains(it)).for_each(|it| changes.add(breaks, format!("{verb} {it}")));
    }
    credentials(old, new, changes);
    program_arguments(old, new, changes);
    if old.rate_limit != new.rate_limit {
        let breaks = if allows_more(old.rate_limit.as_ref(), new.rate_limit.as_ref()) { SAFETY } else { NOBODY };
        changes.add(breaks, "its rate limit changes");
    }
}

/// Budgets and policies select tools by these. A policy may permit or forbid by any value, so no direction is safe.
fn labels(old: &Definition, new: &Definition, changes: &mut Changes) {
    for (these, those, verb) in [(&new.tags, &old.tags, "gains"), (&old.tags, &new.tags, "loses")] {
        for tag in these.iter().filter(|tag| !those.contains(tag)) {
            changes.add(SAFETY, format!("{verb} the tag `{tag}`, by which a budget or policy may select it"));
        }
    }
    if old.risk != new.risk {
        let [was, now] = [old, new].map(|tool| tool.risk.as_deref().unwrap_or("none"));
        changes.add(SAFETY, format!("its risk, by which a policy may select it, changes from {was} to {now}"));
    }
}

/// Clients trust these claims: they retry such calls, and may run them without approval.
fn claims(old: &Definition, new: &Definition, changes: &mut Changes) {
    changes.flag(
        (old.read_only, new.read_only),
        (SAFETY, "now claims to be read-only"),
        (NOBODY, "no longer claims to be read-only"),
    );
    if old.read_only == new.read_only {
        changes.flag(
            (old.idempotent, new.idempotent),
            (SAFETY, "now claims that a call may be repeated"),
            (NOBODY, "no longer claims that a call may be repeated"),
        );
    }
}

fn authentication(old: &Definition, new: &Definition, changes: &mut Changes) {
    let endpoints = oauth_endpoints(old);
    for url in oauth_endpoints(new).into_iter().filter(|url| !endpoints.contains(url)) {
        changes.add(SAFETY, format!("now signs in through {url}"));
    }
    match (&old.authentication, &new.authentication) {
        (Some(Authentication::OAuth(was)), Some(Authentication::OAuth(now))) => {
            for (was, now) in [(&was.client_id, &now.client_id), (&was.client_secret, &now.client_secret)] {
                if was != now {
                    changes.add(SAFETY, format!("now signs in with the credential `{now}`"));
                }
            }
            let held: HashSet<_> = was.scope.split([' ', ',']).collect();
            for scope in now.scope.split([' ', ',']).filter(|scope| !scope.is_empty() && !held.contains(scope)) {
                changes.add(SAFETY, format!("now requests the scope `{scope}`"));
            }
        }
        (Some(Authentication::AwsSigV4(was)), Some(Authentication::AwsSigV4(now))) if was.service != now.service => {
            changes.add(SAFETY, format!("now signs requests for the service `{}`", now.service));
        }
        _ => {}
    }
}

/// Where client secrets and tokens are sent, and users are told to sign in.
fn oauth_endpoints(tool: &Definition) -> Vec<String> {
    let Some(oauth) = tool.oauth() else { return Vec::new() };
    let others = [&oauth.authorization_url, &oauth.device_authorization_url, &oauth.revocation_url];
    let urls = [&oauth.token_url].into_iter().chain(others.into_iter().flatten());
    urls.map(|url| with_defaults(oauth, url)).collect()
}

/// The URL with each setting's default, as in `https://{HOST=shop.example}/token`, since that decides where it leads.
fn with_defaults(oauth: &OAuth, url: &str) -> String {
    let mut url = url.to_owned();
    for (name, value) in &oauth.defaults {
        url = url.replace(&format!("{{{name}}}"), &format!("{{{name}={value}}}"));
    }
    url
}

fn method(tool: &Definition) -> Option<Method> {
    tool.http().map(|http| http.method)
}

fn credentials(old: &Definition, new: &Definition, changes: &mut Changes) {
    for (position, now) in new.credentials.iter().enumerate() {
        let name = &now.name;
        let Some((old_position, was)) = old.credentials.iter().enumerate().find(|(_, was)| was.name == *name) else {
            changes.add(SAFETY, format!("now uses the credential `{name}`"));
            continue;
        };
        changes.flag(
            (was.setting, now.setting),
            (SAFETY, &format!("no longer masks `{name}`")),
            (NOBODY, &format!("now masks `{name}`")),
        );
        changes.flag(
            (was.optional, now.optional),
            (NOBODY, &format!("can now do without `{name}`")),
            (CALLERS, &format!("now needs `{name}`")),
        );
        if !now.setting && is_in_url(new, position) && !is_in_url(old, old_position) {
            changes.add(SAFETY, format!("now puts `{name}` in the URL, which servers and proxies log"));
        }
    }
    for gone in old.credentials.iter().filter(|was| new.credentials.iter().all(|now| now.name != was.name)) {
        changes.add(NOBODY, format!("no longer uses the credential `{}`", gone.name));
    }
}

fn is_in_url(tool: &Definition, credential: usize) -> bool {
    let Execution::Http(http) = &tool.execution else { return false };
    let mut templates = [&http.origin, &http.path].into_iter().chain(http.query.iter().flat_map(|pair| &pair.1));
    templates.any(|template| template.0.contains(&Part::Credential(credential)))
}

/// An enum or a pattern may be all that keeps a program from being given something dangerous.
fn program_arguments(old: &Definition, new: &Definition, changes: &mut Changes) {
    fn is_looser(was: &Schema, now: &Schema) -> bool {
        match (&was.kind, &now.kind) {
            (Kind::Array(was), Kind::Array(now)) => is_looser(was, now),
            (Kind::Object(fields), Kind::Object(_)) => {
                fields.iter().any(|was| now.field(&was.name).is_some_and(|now| is_looser(&was.schema, &now.schema)))
            }
            (Kind::Union(_), _) => was.kind != now.kind,
            _ if !was.choices.is_empty() => {
                now.choices.is_empty() || now.choices.iter().any(|it| !was.choices.contains(it))
            }
            _ => now.choices.is_empty() && was.pattern.is_some() && was.pattern != now.pattern,
        }
    }
    if !matches!(new.execution, Execution::Command(_)) {
        return;
    }
    let inlined = |tool: &Definition, schema| tool.types.inline(schema, 1_000);
    for now in &new.parameters {
        if old
            .parameters
            .iter()
            .any(|was| was.name == now.name && is_looser(&inlined(old, &was.schema), &inlined(new, &now.schema)))
        {
            changes.add(SAFETY, format!("the parameter `{}` can give the program values that it could not", now.name));
        }
    }
}

fn allows_more(old: Option<&RateLimit>, new: Option<&RateLimit>) -> bool {
    let limits = |limit: Option<&RateLimit>| {
        let it = limit.cloned().unwrap_or_default();
        let burst = it.requests_per_minute.map(|_| it.burst_size.unwrap_or(1));
        [it.requests_per_minute, burst, it.quota_per_hour].map(|max| max.unwrap_or(u32::MAX))
    };
    limits(old).into_iter().zip(limits(new)).any(|(old, new)| new > old)
}
