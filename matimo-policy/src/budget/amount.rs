//! Exact amounts. With floats, ten times 0.1 is not 1, and a small amount vanishes beside a large one.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

const DECIMALS: usize = 9;
const ONE: u128 = 10_u128.pow(DECIMALS as u32);

/// A number that is not negative, in billionths. Sums stop at [`Amount::MAX`], which is over any limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Amount(u128);

impl Amount {
    pub const ZERO: Self = Self(0);
    pub const MAX: Self = Self(u128::MAX);

    pub fn whole(count: u64) -> Self {
        Self(u128::from(count) * ONE)
    }

    /// By its shortest decimal spelling, which is what is sent.
    pub fn from_float(number: f64) -> Option<Self> {
        if number == 0.0 { Some(Self::ZERO) } else { Self::parse(&number.to_string()) }
    }

    /// The sum of what `path` leads to, through every item of any list on the way. `None` if some of
    /// it is missing, negative or not a number.
    pub fn sum_at(value: &Value, path: &[String]) -> Option<Self> {
        match (value, path) {
            (Value::Array(items), _) => {
                items.iter().try_fold(Self::ZERO, |sum, item| Some(sum.plus(Self::sum_at(item, path)?)))
            }
            (_, [name, rest @ ..]) => Self::sum_at(value.get(name)?, rest),
            (Value::Number(number), []) => {
                number.as_u64().map(Self::whole).or_else(|| Self::from_float(number.as_f64()?))
            }
            // Many services take money as text.
            (Value::String(text), []) => Self::parse(text),
            _ => None,
        }
    }

    /// Digits with at most one point, rounded up, so that no amount above zero is free.
    fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
        if [whole, fraction].iter().any(|part| part.is_empty() || !part.bytes().all(|byte| byte.is_ascii_digit())) {
            return None;
        }
        let (kept, rest) = fraction.split_at(fraction.len().min(DECIMALS));
        let billionths = format!("{whole}{kept:0<DECIMALS$}").parse().unwrap_or(u128::MAX);
        Some(Self(billionths).plus(Self(rest.bytes().any(|digit| digit != b'0').into())))
    }

    pub fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    pub fn minus(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{}.{:0DECIMALS$}", self.0 / ONE, self.0 % ONE);
        f.write_str(text.trim_end_matches('0').trim_end_matches('.'))
    }
}
