//! Reserving a call's cost before it is sent, and giving it back if it never is.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use matimo_runtime::{
    CallInfo, ClientBuilder, Decision, Entry, Error, ErrorCode, Outcome, Principal, Result, Storage, Value,
    spawn_cleanup,
};
use tokio::sync::watch;

use super::amount::Amount;
use super::definition::Budget;
use super::ledger::{Ledger, Shortfall};

/// The annotation that holds, by the budget's name, the bucket in which a call has reserved its cost.
const RESERVATIONS: &str = "budget_reservations";
const MAX_REFUND_WAIT: Duration = Duration::from_secs(1);

/// Adds [`budget`](Self::budget) to a client's builder.
pub trait BudgetExt {
    /// Refuses calls past the budget with `POLICY_DENIED`. A mistake in it is an error of `build`.
    #[must_use]
    fn budget(self, budget: Budget) -> Self;
}

impl BudgetExt for ClientBuilder {
    fn budget(self, budget: Budget) -> Self {
        self.on_build(|builder, storage| {
            budget.check_settings()?;
            let account = Arc::new(Account { budget, storage: storage.clone(), refunds: watch::Sender::new(()) });
            let (deciding, reserving, deferring) = (account.clone(), account.clone(), account.clone());
            Ok(builder
                .before(move |call| deciding.clone().decide(call))
                .before_send(move |call| reserving.clone().reserve(call))
                .on_deferred(move |call, outcome| deferring.refund_if_unsent(call, outcome))
                .after(move |call, outcome| account.refund_if_unsent(call, outcome)))
        })
    }
}

struct Account {
    budget: Budget,
    storage: Storage,
    /// Each refund that is under way holds a receiver.
    refunds: watch::Sender<()>,
}

impl Account {
    /// Looks without reserving, so that no one is asked to approve a call that can't be afforded.
    async fn decide(self: Arc<Self>, call: CallInfo) -> Decision {
        if !self.budget.covers(call.definition()) {
            return Decision::Allow;
        }
        let reason = match self.budget.cost(&call) {
            Ok(cost) => {
                // A call that follows a failed one should find its cost given back.
                if !self.refunds.is_closed() {
                    let _ = tokio::time::timeout(MAX_REFUND_WAIT, self.refunds.closed()).await;
                }
                // If the store is down, the reservation fails and says so.
                let ledger = self.storage.get(&self.key(&call)).await.ok().flatten();
                let Err(reason) = self.spend(&mut ledger.unwrap_or_default(), cost) else { return Decision::Allow };
                reason
            }
            Err(reason) => reason,
        };
        call.annotate("budget", self.budget.name.as_str());
        Decision::Deny(reason)
    }

    async fn reserve(self: Arc<Self>, call: CallInfo) -> Result<()> {
        if !self.budget.covers(call.definition()) {
            return Ok(());
        }
        let (name, mut reservations) = (&self.budget.name, call.annotation(RESERVATIONS).unwrap_or_default());
        if reservations.get(name).is_some() {
            return Err(self.budget.invalid("is added twice; give each budget its own name"));
        }
        let refused = |reason: String| {
            call.annotate("budget", name.as_str());
            let message = format!("the call to `{}` was refused: {reason}", call.tool());
            Error::new(ErrorCode::PolicyDenied, message).with_detail("reason", reason)
        };
        let cost = self.budget.cost(&call).map_err(refused)?;
        let spend = |ledger: Option<Ledger>| {
            let mut ledger = ledger.unwrap_or_default();
            match self.spend(&mut ledger, cost) {
                Ok(bucket) => (self.entry(ledger), Ok(bucket)),
                Err(reason) => (Entry::Keep, Err(reason)),
            }
        };
        reservations[name] = self.storage.update(&self.key(&call), spend).await?.map_err(refused)?.into();
        call.annotate(RESERVATIONS, reservations);
        Ok(())
    }

    fn refund_if_unsent(self: &Arc<Self>, call: &CallInfo, outcome: &Outcome<'_>) {
        if outcome.may_have_been_sent {
            return;
        }
        let bucket = call.annotation(RESERVATIONS).and_then(|all| all.get(&self.budget.name).and_then(Value::as_u64));
        let Some((bucket, cost)) = bucket.and_then(|bucket| Some((bucket, self.budget.cost(call).ok()?))) else {
            return;
        };
        let (account, key, under_way) = (self.clone(), self.key(call), self.refunds.subscribe());
        spawn_cleanup(async move {
            let refund = |ledger: Option<Ledger>| {
                let Some(mut ledger) = ledger else { return (Entry::Keep, ()) };
                ledger.refund(cost, bucket);
                (account.entry(ledger), ())
            };
            if let Err(error) = account.storage.update(&key, refund).await {
                tracing::warn!(budget = account.budget.name.as_str(), %error, "a call that was not sent still counts");
            }
            drop(under_way);
        });
    }

    fn spend(&self, ledger: &mut Ledger, cost: Amount) -> Result<u64, String> {
        let milliseconds = |duration: Duration| u64::try_from(duration.as_millis()).unwrap_or(u64::MAX);
        let now = milliseconds(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        let spent = ledger.spend(cost, self.budget.limit, milliseconds(self.budget.period), now);
        spent.map_err(|Shortfall { left, wait }| {
            let wait = humantime::format_duration(Duration::from_secs(wait.div_ceil(1000)));
            let left = if left == Amount::ZERO { "it is used up".to_owned() } else { format!("only {left} is left") };
            format!("{}, and {left}; there is room again in {wait}", self.budget.rule())
        })
    }

    fn entry(&self, ledger: Ledger) -> Entry<Ledger> {
        Entry::Set(ledger, Some(self.budget.period))
    }

    fn key(&self, call: &CallInfo) -> String {
        let Budget { name, argument, is_shared, .. } = &self.budget;
        let principal = call.principal().filter(|_| !is_shared).map(Principal::id);
        let parts: Vec<_> =
            [name.as_str(), argument.as_deref().unwrap_or_default()].into_iter().chain(principal).collect();
        Storage::key("budget:1", &parts)
    }
}
