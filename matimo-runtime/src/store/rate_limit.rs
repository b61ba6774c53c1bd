//! A definition's `rate_limiting`, kept for each tool and principal.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use matimo_spec::RateLimit;
use serde::{Deserialize, Serialize};

use super::storage::{Entry, Storage};
use crate::call_info::{CallInfo, Principal};
use crate::error::{Error, ErrorCode, Repeat, Result};

const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(3600);
/// Calls within this long count as made with the last of them, which bounds what is stored.
const BUCKET_SECONDS: u64 = 30;

/// Times are since 1970, so that they mean the same to every process.
#[derive(Default, Serialize, Deserialize)]
struct Schedule {
    /// When the next call would be due if there were no bursts.
    due: Duration,
    /// When calls of the last hour started, or will, and how many.
    starts: VecDeque<(Duration, u32)>,
}

/// Waits for the call's turn, unless that is further off than `timeout`.
pub(crate) async fn wait(storage: &Storage, call: &CallInfo, limit: &RateLimit, timeout: Duration) -> Result<()> {
    let parts: Vec<_> = [call.tool()].into_iter().chain(call.principal().map(Principal::id)).collect();
    let book = |schedule: Option<Schedule>| {
        let (mut schedule, now) = (schedule.unwrap_or_default(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        match schedule.book(limit, now, timeout) {
            Ok(wait) => {
                let ttl = schedule.due.saturating_sub(now) + HOUR;
                (Entry::Set(schedule, Some(ttl)), Ok(wait))
            }
            Err(wait) => (Entry::Keep, Err(wait)),
        }
    };
    let wait = storage.update(&Storage::key("rate-limit:1", &parts), book).await?.map_err(|wait| {
        let message = format!("`{}` has reached its own rate limit", call.tool());
        Error::new(ErrorCode::RateLimitExceeded, message).with_repeat(Repeat::Safely).with_retry_after(wait)
    })?;
    if !wait.is_zero() {
        tokio::time::sleep(wait).await;
    }
    Ok(())
}

impl Schedule {
    /// Books the earliest start and gives the wait for it, or gives a wait that is too long.
    fn book(&mut self, limit: &RateLimit, now: Duration, timeout: Duration) -> Result<Duration, Duration> {
        let interval = limit.requests_per_minute.and_then(|rate| MINUTE.checked_div(rate)).unwrap_or_default();
        let burst = interval * limit.burst_size.unwrap_or(1).saturating_sub(1);
        let due = self.due.max(now);
        self.starts.retain(|(start, _)| *start + HOUR > now);
        let quota_frees_at =
            limit.quota_per_hour.and_then(|quota| self.nth_latest_start(quota)).map(|start| start + HOUR);
        let start = due.saturating_sub(burst).max(now).max(quota_frees_at.unwrap_or_default());
        if start - now > timeout {
            return Err(start - now);
        }
        self.due = due.max(start) + interval;
        match self.starts.back_mut() {
            _ if limit.quota_per_hour.is_none() => {}
            Some((last, count)) if last.as_secs() / BUCKET_SECONDS >= start.as_secs() / BUCKET_SECONDS => {
                (*last, *count) = (start.max(*last), *count + 1);
            }
            _ => self.starts.push_back((start, 1)),
        }
        Ok(start - now)
    }

    fn nth_latest_start(&self, n: u32) -> Option<Duration> {
        let mut seen = 0;
        self.starts.iter().rev().find_map(|(start, count)| {
            seen += count;
            (seen >= n).then_some(*start)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waits(limit: RateLimit, at_seconds: &[u64]) -> Vec<Result<u64, u64>> {
        let mut schedule = Schedule::default();
        let wait = |seconds: &u64| {
            let booked = schedule.book(&limit, Duration::from_secs(*seconds), Duration::from_secs(25));
            booked.map(|wait| wait.as_secs()).map_err(|wait| wait.as_secs())
        };
        at_seconds.iter().map(wait).collect()
    }

    fn limit(requests_per_minute: Option<u32>, burst_size: Option<u32>, quota_per_hour: Option<u32>) -> RateLimit {
        RateLimit { requests_per_minute, burst_size, quota_per_hour }
    }

    #[test]
    fn a_burst_goes_at_once_and_the_rest_queue() {
        assert_eq!(
            waits(limit(Some(6), Some(2), None), &[0, 0, 0, 0, 0, 100, 100, 100]),
            [Ok(0), Ok(0), Ok(10), Ok(20), Err(30), Ok(0), Ok(0), Ok(10)]
        );
    }

    #[test]
    fn the_quota_holds_over_any_hour() {
        let hourly = || limit(None, None, Some(2));
        assert_eq!(waits(hourly(), &[0, 600, 1200, 3590, 3600]), [Ok(0), Ok(0), Err(2400), Ok(10), Err(600)]);
        assert_eq!(waits(hourly(), &[0, 5, 3600]), [Ok(0), Ok(0), Ok(5)]);
    }
}
