//! Whether to try again, and when.

use std::time::Duration;

use matimo_spec::{Backoff, Definition};

use crate::error::{Error, Repeat};

/// The wait before another attempt, after `retries` earlier ones; `None` ends the call.
pub(crate) fn retry_delay(definition: &Definition, error: &Error, retries: u32) -> Option<Duration> {
    let is_safe = error.0.repeat == Repeat::Safely || (error.is_retryable() && definition.is_repeatable());
    let policy = definition.retry.as_ref().filter(|policy| retries < policy.retries && is_safe)?;
    let longest = Duration::from_millis(policy.max_delay_ms);
    if let Some(asked) = error.retry_after() {
        // Jitter only adds here, since coming back early would be refused again.
        return (asked <= longest).then(|| asked + asked.min(Duration::from_secs(10)).mul_f64(fastrand::f64() / 10.0));
    }
    let factor = match policy.backoff {
        Backoff::Exponential => 2_u64.saturating_pow(retries),
        Backoff::Linear => u64::from(retries) + 1,
        Backoff::Fixed => 1,
    };
    let delay = Duration::from_millis(policy.initial_delay_ms.saturating_mul(factor)).min(longest);
    Some(delay.mul_f64(0.75 + fastrand::f64() / 2.0).min(longest))
}
