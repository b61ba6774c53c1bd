//! What policies, the audit log, and a budget on each store, add to a typed call.

use std::time::Duration;

use matimo::audit::{AuditExt, AuditFile, AuditLog, Key};
use matimo::budget::{Budget, BudgetExt};
use matimo::policy::{Policy, PolicyExt};
use matimo::{Client, ClientBuilder, Principal};

use super::calls::{list_issues, post_message, toolset};
use crate::measure::{Unit, alternate, row, seconds};
use crate::{Result, mock};

/// For each caller. A round starts and ends with fewer calls under way, so it must not be short.
const CALLS_PER_ROUND: usize = 100;
const ROUNDS: usize = 15;

#[derive(Clone, Copy)]
enum Work {
    Read,
    Write,
    /// No two calls have the same value for the argument that the policies read.
    NewWrite,
}

pub fn run(mock: &str) -> Result<()> {
    // Not in the system's temporary folder, which may be in memory.
    let folder = tempfile::tempdir_in(std::env::current_exe()?.parent().ok_or("the program has no folder")?)?;
    let builder = || Client::builder().credential("MOCK_URL", mock).credential("MOCK_TOKEN", mock::TOKEN);
    let compare = |name: &str, controlled: ClientBuilder, work, at_once, target| {
        let times = time([builder().build()?, controlled.build()?], work, at_once)?;
        row(&format!("{name}, {at_once} at a time; without"), Unit::Seconds, &times[1], &times[0], target);
        Result::Ok(())
    };

    let log =
        AuditLog::new(AuditFile::open(folder.path().join("audit.jsonl"), Some(Key::new(mock::TOKEN.repeat(16))?))?)?;
    let audited = || builder().audit(log.clone());
    compare("Typed write with the audit log", audited(), Work::Write, 64, Some(1.5))?;
    compare("Typed read with the audit log", audited(), Work::Read, 64, Some(1.5))?;
    for (work, name) in [(Work::Write, "write"), (Work::Read, "read"), (Work::NewWrite, "write with new arguments")] {
        for own in [5, 100] {
            let name = format!("Typed {name} with the log and 100 policies, {own} for its tool");
            compare(&name, audited().policy(policies(work, own, 100)?), work, 64, Some(1.5))?;
        }
    }
    for all in [100, 1000] {
        let name = format!("Typed write with new arguments and {all} policies, 5 for its tool");
        compare(&name, builder().policy(policies(Work::Write, 5, all)?), Work::NewWrite, 64, None)?;
    }
    compare("Typed write with the audit log", audited(), Work::Write, 1, None)?;

    let sqlite = format!("sqlite:{}", folder.path().join("matimo.db").display());
    let redis =
        std::env::var("TEST_REDIS_URL").inspect_err(|_| eprintln!("For Redis, run this under .ci/redis-server."));
    let stores =
        [("memory", "memory:".to_owned()), ("SQLite", sqlite)].into_iter().chain(redis.ok().map(|url| ("Redis", url)));
    for (store, url) in stores {
        let budget = Budget::calls("calls", u64::MAX, Duration::from_secs(3600));
        let on_store = |budget| Result::Ok(builder().store(matimo::store::open(&url)?).budget(budget));
        compare(
            &format!("Typed write with each user's budget in {store}"),
            on_store(budget.clone())?,
            Work::Write,
            64,
            None,
        )?;
        compare(&format!("Typed write with one budget in {store}"), on_store(budget.shared())?, Work::Write, 64, None)?;
    }
    Ok(())
}

/// One permit for a role, and many forbids that match no call. `own` of them apply to the tool that is timed.
fn policies(work: Work, own: usize, all: usize) -> Result<Policy> {
    let forbid = |index: usize| match (work, index < own) {
        (Work::Write | Work::NewWrite, true) | (Work::Read, false) => {
            ("post_message", format!("channel == \"secret-{index}\""))
        }
        _ => ("list_issues", format!("bytes == {}", 1000 + index)),
    };
    let forbids = (1..all).map(forbid).map(|(tool, test)| {
        format!("forbid (principal, action == Action::\"{tool}\", resource) when {{ context.input.{test} }};\n")
    });
    let permit = "permit (principal, action, resource) when { principal.roles.contains(\"staff\") };\n";
    Ok(Policy::parse(&[permit.to_owned()].into_iter().chain(forbids).collect::<String>(), &toolset())?)
}

/// The seconds for one call with each client, in each round. Each caller is another user.
fn time(clients: [Client; 2], work: Work, at_once: usize) -> Result<Vec<Vec<f64>>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let text = "All work and \"no\" play. ".repeat(4);
    let round = |way: usize| {
        let caller = async |user: usize| {
            let client = clients[way].for_principal(Principal::new(format!("user-{user}")).role("staff"));
            for _ in 0..CALLS_PER_ROUND {
                let post = |channel| post_message(post_message::Params::new().channel(channel).text(&text));
                match work {
                    Work::Read => drop(list_issues(list_issues::Params::new().bytes(100)).with(&client).await?),
                    Work::Write => drop(post("general".to_owned()).with(&client).await?),
                    Work::NewWrite => drop(post(fastrand::u64(..).to_string()).with(&client).await?),
                }
            }
            Result::Ok(())
        };
        let all = futures_util::future::try_join_all((0..at_once).map(caller));
        Ok(seconds(|| runtime.block_on(all))? / (CALLS_PER_ROUND * at_once) as f64)
    };
    // The first round opens the connections.
    alternate(1, 2, round)?;
    alternate(ROUNDS, 2, round)
}
