//! What has been spent in the last period. Times are in milliseconds since 1970.

use serde::{Deserialize, Serialize};

use super::amount::Amount;

/// Spending within this fraction of the period is kept as one sum, which bounds what is stored.
const BUCKETS: u64 = 60;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ledger(Vec<Bucket>);

#[derive(Serialize, Deserialize)]
struct Bucket {
    start: u64,
    /// The whole sum counts for a period from the latest call in it.
    latest: u64,
    spent: Amount,
}

/// Why an amount does not fit.
#[derive(Debug, PartialEq)]
pub(super) struct Shortfall {
    pub left: Amount,
    /// How long until it would.
    pub wait: u64,
}

impl Ledger {
    /// Adds `amount`, which is at most `limit`, and gives the start of its bucket.
    pub fn spend(&mut self, amount: Amount, limit: Amount, period: u64, now: u64) -> Result<u64, Shortfall> {
        self.0.retain(|bucket| bucket.latest.saturating_add(period) > now);
        let mut spent = self.0.iter().fold(Amount::ZERO, |sum, bucket| sum.plus(bucket.spent));
        if spent.plus(amount) > limit {
            let left = limit.minus(spent);
            let last_to_expire = self.0.iter().find(|bucket| {
                spent = spent.minus(bucket.spent);
                spent.plus(amount) <= limit
            });
            return Err(Shortfall {
                left,
                wait: last_to_expire.map_or(0, |it| it.latest.saturating_add(period) - now),
            });
        }
        match self.0.last_mut() {
            // Another machine's clock may be ahead of this one.
            Some(last) if now < last.start.saturating_add(period.div_ceil(BUCKETS)) => {
                (last.latest, last.spent) = (last.latest.max(now), last.spent.plus(amount));
                Ok(last.start)
            }
            _ => {
                self.0.push(Bucket { start: now, latest: now, spent: amount });
                Ok(now)
            }
        }
    }

    /// Takes `amount` off the bucket that it went into, unless that has expired.
    pub fn refund(&mut self, amount: Amount, start: u64) {
        if let Some(bucket) = self.0.iter_mut().find(|bucket| bucket.start == start) {
            bucket.spent = bucket.spent.minus(amount);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PERIOD: u64 = 6000;

    #[test]
    fn the_limit_holds_over_any_period_and_little_is_stored() {
        let (mut ledger, mut accepted, limit) = (Ledger::default(), Vec::new(), 500);
        for now in (0..10 * PERIOD).step_by(7) {
            if ledger.spend(Amount::whole(1), Amount::whole(limit), PERIOD, now).is_ok() {
                accepted.push(now);
            }
            assert!(ledger.0.len() as u64 <= BUCKETS + 1);
        }
        assert!(accepted.windows(limit as usize + 1).all(|calls| calls[limit as usize] - calls[0] >= PERIOD));
        assert!(accepted.len() as u64 > 9 * limit, "{}", accepted.len());
    }

    #[test]
    fn a_refusal_says_when_the_amount_will_fit() {
        let mut ledger = Ledger::default();
        let mut spend = |amount, now| ledger.spend(Amount::whole(amount), Amount::whole(10), PERIOD, now);
        assert_eq!((spend(4, 0), spend(4, 1000)), (Ok(0), Ok(1000)));
        assert_eq!(spend(3, 2000), Err(Shortfall { left: Amount::whole(2), wait: 4000 }));
        assert_eq!(spend(7, 2000), Err(Shortfall { left: Amount::whole(2), wait: 5000 }));
        assert_eq!(spend(7, 7000), Ok(7000));
    }

    #[test]
    fn a_late_refund_takes_nothing_from_later_calls() {
        let (mut ledger, one) = (Ledger::default(), Amount::whole(1));
        let start = ledger.spend(one, one, PERIOD, 0).unwrap();
        ledger.spend(one, one, PERIOD, PERIOD).unwrap();
        ledger.refund(one, start);
        assert!(ledger.spend(one, one, PERIOD, PERIOD + 1).is_err());
    }
}
