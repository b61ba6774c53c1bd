//! How each pack's provider file reads its service's throttles.

use std::time::Duration;

use matimo::{ErrorCode, Toolset, Value, json};

use crate::support::{Reply, Server, failure};

#[derive(Debug, PartialEq)]
enum Advice {
    /// Even a write may be repeated, after this many seconds if the service says.
    Retry(Option<u64>),
    Stop,
}

/// What a write under this pack's provider file makes of the reply. It has no retries, so that nothing waits.
async fn advice(pack: &str, status: u16, body: Value) -> Advice {
    let (server, folder) = (Server::replying([Reply::json(body).status(status)]), tempfile::tempdir().unwrap());
    let tool = json!({
        "name": "write", "description": "Write.", "authentication": {"type": "none"}, "error_handling": {"retry": 0},
        "execution": {"type": "http", "method": "POST", "url": server.origin},
    });
    std::fs::write(folder.path().join("write.yaml"), tool.to_string()).unwrap();
    std::fs::copy(format!("tools/{pack}/provider.yaml"), folder.path().join("provider.yaml")).unwrap();
    let outcome = Toolset::load(folder.path()).unwrap().execute("write", json!({})).await;
    let error = failure(outcome, ErrorCode::RateLimitExceeded);
    if error.is_retryable() { Advice::Retry(error.retry_after().as_ref().map(Duration::as_secs)) } else { Advice::Stop }
}

#[tokio::test]
async fn gmail_gives_its_wait_in_the_message_and_its_daily_limit_is_a_quota() {
    let refusal = |reason: &str, message: &str| json!({"error": {"message": message, "errors": [{"reason": reason}]}});
    let until = "User-rate limit exceeded.  Retry after 2100-01-01T00:00:00.123Z (Mail sending)";
    let expected = 4_102_444_800 - std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    for (status, reason) in [(429, "rateLimitExceeded"), (403, "userRateLimitExceeded")] {
        let advice = advice("gmail", status, refusal(reason, until)).await;
        assert!(matches!(advice, Advice::Retry(Some(wait)) if wait.abs_diff(expected) < 60), "{advice:?}");
    }
    let concurrent = refusal("rateLimitExceeded", "Too many concurrent requests for user");
    assert_eq!(advice("gmail", 429, concurrent).await, Advice::Retry(None));
    assert_eq!(advice("gmail", 403, refusal("dailyLimitExceeded", "Daily Limit Exceeded")).await, Advice::Stop);
}

#[tokio::test]
async fn hubspot_is_waited_for_as_its_own_client_does() {
    for (policy, limit, expected) in [
        (Some("TEN_SECONDLY_ROLLING"), "ten_secondly_rolling", Advice::Retry(Some(10))),
        (Some("SECONDLY"), "secondly", Advice::Retry(Some(1))),
        (Some("DAILY"), "daily", Advice::Stop),
        (None, "daily", Advice::Stop),
    ] {
        let refusal = json!({"message": format!("You have reached your {limit} limit."), "policyName": policy});
        assert_eq!(advice("hubspot", 429, refusal).await, expected, "{limit}");
    }
    assert_eq!(advice("hubspot", 423, json!({"message": "Locked"})).await, Advice::Retry(Some(2)));
}

#[tokio::test]
async fn the_secondary_limit_of_github_is_left_alone_for_a_minute() {
    for status in [403, 429] {
        let refusal = json!({"message": "You have exceeded a secondary rate limit."});
        assert_eq!(advice("github", status, refusal).await, Advice::Retry(Some(60)));
    }
}
