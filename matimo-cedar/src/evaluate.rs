//! Deciding one call.

use std::borrow::Cow;
use std::sync::Arc;

use cedar_policy::{
    Authorizer, Context, Decision, Entities, Entity, EntityUid, Policy, PolicyId, PolicySet, Request,
    RestrictedExpression,
};
use matimo_spec::Definition;
use serde_json::Value;

use crate::cache::Cache;
use crate::check::PolicyFile;
use crate::entities::{self, EntityType};
use crate::reads::Reads;
use crate::shape::Shape;

/// The id of the permit that a handler's private step gets from its parent.
const PARENTS_PERMIT: &str = "(the permit of the tool that this is a step of)";

/// The principal. A call that has none is by the user whose id is empty.
#[derive(Default)]
pub struct User<'a> {
    /// Their id.
    pub id: &'a str,
    /// Their roles.
    pub roles: Vec<&'a str>,
}

/// A call to decide.
pub struct Question<'a> {
    /// Who it is for.
    pub user: User<'a>,
    /// Whether a model made it.
    pub by_model: bool,
    /// The operator's name for the deployment.
    pub environment: &'a str,
    /// Whether it has been approved.
    pub approved: bool,
    /// Gives a validated argument by name.
    pub argument: &'a dyn Fn(&str) -> Option<&'a Value>,
}

/// What the policies say of a call.
#[derive(Debug, Default)]
pub struct Verdict {
    /// A policy permits it, none forbids it, and none failed.
    pub is_allowed: bool,
    /// Approval would not help, since a policy could not be evaluated.
    pub has_failed: bool,
    /// The ids of the policies that decided, sorted.
    pub policies: Vec<String>,
    /// Their `@reason`s, or what failed.
    pub reasons: Vec<String>,
}

/// The policies that can apply to one tool, so that the others cost its calls nothing.
#[derive(Debug)]
pub struct ToolPolicy {
    policies: PolicySet,
    /// The arguments that some policy reads.
    input: Shape,
    reads_user: bool,
    action: EntityUid,
    tool: Entity,
    /// The entities when no policy reads the user.
    tool_alone: Entities,
    verdicts: Cache<Arc<Verdict>>,
    offers: Cache<bool>,
}

impl ToolPolicy {
    /// A private step, which no policy can name, needs no permit of its own. It can still be forbidden.
    pub fn new(file: &PolicyFile, definition: &Definition, is_private_step: bool) -> Self {
        let applying = file.applying_to(&definition.name);
        let permit =
            || Policy::parse(Some(PolicyId::new(PARENTS_PERMIT)), "permit (principal, action, resource);").ok();
        let policies =
            applying.clone().map(|checked| checked.policy.clone()).chain(is_private_step.then(permit).flatten());
        let reads = applying.fold(Reads::default(), |reads, checked| reads.and(&checked.reads));
        let tool = entities::tool(definition);
        Self {
            policies: PolicySet::from_policies(policies).expect("the checker found the ids distinct"),
            input: Shape::of_arguments(definition).retain(|name| reads.argument(name)),
            reads_user: reads.user,
            action: EntityType::Action.uid(&definition.name),
            tool_alone: entity_store([tool.clone()]),
            tool,
            verdicts: Cache::default(),
            offers: Cache::default(),
        }
    }

    /// Cedar skips a policy that fails to evaluate, so a failing `forbid` would let a call through.
    /// Here any failure refuses it.
    pub fn decide(&self, question: &Question<'_>) -> Arc<Verdict> {
        let Question { user, by_model, environment, approved, argument } = question;
        let arguments: Vec<_> = self.input.names().map(argument).collect();
        let key = (user.id, &user.roles, by_model, environment, approved, arguments);
        self.verdicts.get_or_insert_with(&key, || self.evaluate(question).into())
    }

    fn evaluate(&self, Question { user, by_model, environment, approved, argument }: &Question<'_>) -> Verdict {
        let (approved, input) = (RestrictedExpression::new_bool(*approved), entities::record(&self.input, argument));
        let request = match self.request(user, *by_model, environment, approved, input) {
            Ok(request) => request,
            Err(problem) => return Verdict { has_failed: true, reasons: vec![problem], ..Verdict::default() },
        };
        let response = Authorizer::new().is_authorized(&request, &self.policies, &self.entities(user));
        let failures = response
            .diagnostics()
            .errors()
            .map(|cedar_policy::AuthorizationError::PolicyEvaluationError(error)| error.policy_id());
        let mut ids: Vec<_> = failures.collect();
        let has_failed = !ids.is_empty();
        if !has_failed {
            ids.extend(response.diagnostics().reason());
        }
        ids.sort_by_key::<&str, _>(|id| (*id).as_ref());
        let reason = |id: &&PolicyId| match has_failed {
            true => Some(format!(
                "the policy `{}` can't be evaluated for these arguments; a number may be too large or have over four decimal places",
                AsRef::<str>::as_ref(id)
            )),
            false => self.policies.annotation(id, "reason").map(str::to_owned),
        };
        let is_allowed = !has_failed && response.decision() == Decision::Allow;
        Verdict {
            is_allowed,
            has_failed,
            reasons: if is_allowed { Vec::new() } else { ids.iter().filter_map(reason).collect() },
            policies: ids.iter().map(|id| AsRef::<str>::as_ref(id).to_owned()).collect(),
        }
    }

    /// Whether a model's call could be allowed for this user, with some arguments and approval.
    pub fn could_allow(&self, user: &User<'_>, environment: &str) -> bool {
        let is_possible = |approved| {
            let (approved, input) =
                (RestrictedExpression::new_bool(approved), RestrictedExpression::new_unknown("input"));
            self.request(user, true, environment, approved, input).is_ok_and(|request| {
                Authorizer::new().is_authorized_partial(&request, &self.policies, &self.entities(user)).decision()
                    != Some(Decision::Deny)
            })
        };
        self.offers.get_or_insert_with(&(user.id, &user.roles, environment), || is_possible(false) || is_possible(true))
    }

    fn entities(&self, user: &User<'_>) -> Cow<'_, Entities> {
        match self.reads_user {
            true => Cow::Owned(entity_store([self.tool.clone(), entities::user(user.id, user.roles.iter().copied())])),
            false => Cow::Borrowed(&self.tool_alone),
        }
    }

    fn request(
        &self,
        user: &User<'_>,
        by_model: bool,
        environment: &str,
        approved: RestrictedExpression,
        input: RestrictedExpression,
    ) -> Result<Request, String> {
        let text = |text: &str| RestrictedExpression::new_string(text.to_owned());
        let pairs = [
            ("approved", approved),
            ("caller", text(if by_model { "model" } else { "code" })),
            ("environment", text(environment)),
            ("input", input),
        ];
        let pairs = pairs.map(|(name, value)| (name.to_owned(), value));
        let context = Context::from_pairs(pairs).map_err(|error| error.to_string())?;
        Request::new(EntityType::User.uid(user.id), self.action.clone(), self.tool.uid(), context, None)
            .map_err(|error| error.to_string())
    }
}

fn entity_store(entities: impl IntoIterator<Item = Entity>) -> Entities {
    Entities::from_entities(entities, None).expect("a user and a tool are distinct, and have no parents")
}
