//! What a failed reply means, by HTTP's rules and the service's own, and how long it asks us to wait.

use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use matimo_spec::{ErrorRule, Failure};
use matimo_types::json_text;
use reqwest::header::{HeaderMap, RETRY_AFTER};

/// Widespread wordings, for a tool whose definition and provider file give none.
static COMMON_RULES: LazyLock<Vec<ErrorRule>> =
    LazyLock::new(|| serde_json::from_str(include_str!("common_errors.json")).expect("the bundled rules are valid"));

/// A reply that failed.
pub(super) struct FailedReply<'a> {
    pub status: u16,
    pub headers: &'a HeaderMap,
    pub body: &'a str,
    /// What `success_when` points to, or else the body.
    pub reason: &'a str,
}

pub(super) struct Verdict {
    /// The status that the reply stands for, which a service may give in words.
    pub status: u16,
    /// Waiting will not help, whatever statuses the tool retries.
    pub is_final: bool,
    /// A server error that a rule for any status has read as a refusal, perhaps by chance.
    pub is_doubtful: bool,
    pub wait: Option<Duration>,
}

impl FailedReply<'_> {
    pub fn verdict(&self, rules: &[ErrorRule]) -> Verdict {
        let rules = if rules.is_empty() { &COMMON_RULES } else { rules };
        let rule = rules.iter().find(|rule| self.meets(rule));
        let status = match rule.map(|rule| rule.means) {
            Some(Failure::Unauthorized) => 401,
            Some(Failure::Forbidden) => 403,
            Some(Failure::Throttled | Failure::Quota) => 429,
            // A gateway's status says more than these do.
            Some(Failure::ServerError | Failure::Unavailable) if self.status >= 500 => self.status,
            Some(Failure::ServerError) => 500,
            Some(Failure::Unavailable) => 503,
            Some(_) if matches!(self.status, 401 | 403 | 429) => 400,
            None if self.status == 403 && (self.headers.contains_key(RETRY_AFTER) || self.is_exhausted()) => 429,
            _ => self.status,
        };
        let wait = (self.header(RETRY_AFTER.as_str()).and_then(wait_in_header))
            .or_else(|| wait_in_header(self.header(rule?.wait_header.as_ref()?)?))
            .or_else(|| wait_in_text(self.body, rule?.wait_after.as_ref()?))
            .or_else(|| {
                self.limit_header("reset").filter(|_| status == 429 && self.is_exhausted()).and_then(wait_in_header)
            })
            .or_else(|| rule?.wait_ms.map(Duration::from_millis));
        Verdict {
            status,
            is_final: rule.is_some_and(|rule| matches!(rule.means, Failure::Quota | Failure::Failed)),
            is_doubtful: self.status >= 500 && status < 500 && rule.is_some_and(|rule| rule.statuses.is_empty()),
            wait,
        }
    }

    fn meets(&self, rule: &ErrorRule) -> bool {
        if !rule.statuses.is_empty() && !rule.statuses.contains(&self.status) {
            return false;
        }
        let text = match &rule.pointer {
            Some(pointer) => json_text::pointer(self.body, pointer).map(json_text::unquote).unwrap_or_default(),
            None => self.reason.into(),
        };
        let holds_one = |text: String| rule.contains.iter().any(|words| text.contains(words));
        (rule.equals.is_empty() || rule.equals.iter().any(|words| *words == text))
            && (rule.contains.is_empty() || holds_one(text.to_lowercase()))
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    fn limit_header(&self, ending: &str) -> Option<&str> {
        ["x-ratelimit", "ratelimit", "x-rate-limit"].iter().find_map(|start| self.header(&format!("{start}-{ending}")))
    }

    fn is_exhausted(&self) -> bool {
        self.limit_header("remaining") == Some("0")
    }
}

fn until(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::now()).unwrap_or_default()
}

fn wait_in_header(value: &str) -> Option<Duration> {
    httpdate::parse_http_date(value).ok().map(until).or_else(|| parse_wait(value))
}

/// The time or duration that follows `words`, which are in lower case.
fn wait_in_text(text: &str, words: &str) -> Option<Duration> {
    let rest = text[text.to_ascii_lowercase().find(words)? + words.len()..].trim_start_matches([' ', ':', '=', '"']);
    let mut pieces = rest.split(|c: char| !c.is_ascii_alphanumeric() && !".:+-".contains(c));
    let mut next = || pieces.next().unwrap_or_default().trim_end_matches('.');
    let (first, second) = (next(), next());
    parse_wait(&format!("{first} {second}")).or_else(|| parse_wait(first))
}

/// Seconds, seconds since 1970, an RFC 3339 time, or a duration with its unit.
fn parse_wait(text: &str) -> Option<Duration> {
    let Ok(seconds) = text.parse() else {
        let duration = || humantime::parse_duration(&text.to_ascii_lowercase().replace("milliseconds", "ms")).ok();
        return humantime::parse_rfc3339_weak(text).ok().map(until).or_else(duration);
    };
    let seconds = Duration::try_from_secs_f64(seconds).ok()?;
    // No wait is 30 years long.
    Some(if seconds.as_secs() > 1_000_000_000 { until(SystemTime::UNIX_EPOCH.checked_add(seconds)?) } else { seconds })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_read_from_a_message() {
        let millis = |text: &str| {
            wait_in_text(&format!("{{\"é\": \"Try again in{text}\"}}"), "again in").map(|it| it.as_millis())
        };
        for (text, expected) in [
            (" 20s.", 20_000),
            (" 1.5 seconds, please", 1_500),
            (": 6m0s or so", 360_000),
            (" 2 Minutes", 120_000),
            (" 250 milliseconds", 250),
            (" 7", 7_000),
            (" 2020-01-01T00:00:00.123Z (Mail sending)", 0),
        ] {
            assert_eq!(millis(text), Some(expected), "{text}");
        }
        assert!(millis(" 2100-01-01T00:00:00Z.").unwrap() > 1_000_000_000);
        assert_eq!([" a moment", " -1", ""].map(millis), [None; 3]);
    }
}
