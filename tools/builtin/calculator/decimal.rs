//! Fractions to and from decimal text.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, Zero};

const MAX_EXPONENT: u32 = 4_000;

fn power_of_ten(exponent: i32) -> BigRational {
    BigRational::from_integer(10.into()).pow(exponent)
}

/// Reads text such as `-1.5e3` with no rounding.
pub fn parse(text: &str) -> Option<BigRational> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits: BigInt = [whole, fraction].concat().parse().ok()?;
    let exponent = exponent.parse().ok().filter(|it: &i32| it.unsigned_abs() <= MAX_EXPONENT)?;
    Some(power_of_ten(exponent - i32::try_from(fraction.len()).ok()?) * digits)
}

/// A decimal if one is exact, and else a fraction.
pub fn spell(value: &BigRational) -> String {
    // A denominator of twos and fives has fewer of each than it has bits.
    let places = value.denom().bits() as usize;
    let scaled = value.abs() * BigInt::from(10).pow(places as u32);
    if !scaled.is_integer() {
        return value.to_string();
    }
    let digits = format!("{:0>1$}", scaled.to_integer().to_string(), places + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places);
    let sign = if value.is_negative() { "-" } else { "" };
    format!("{sign}{whole}.{}", fraction.trim_end_matches('0')).trim_end_matches('.').to_owned()
}

pub fn rounded(value: &BigRational, places: i32) -> BigRational {
    let scale = power_of_ten(places);
    (value * &scale).round() / scale
}

/// The number in this range that has the fewest digits.
pub fn shortest_between(low: &BigRational, high: &BigRational) -> BigRational {
    if !low.is_positive() && !high.is_negative() {
        return BigRational::zero();
    }
    let middle = (low + high) / BigInt::from(2);
    let bits = middle.numer().bits() as f64 - middle.denom().bits() as f64;
    let leading = (bits * std::f64::consts::LOG10_2) as i32 + 2;
    let mut candidates = (0..22).map(|digits| rounded(&middle, digits - leading));
    candidates.find(|candidate| (low..=high).contains(&candidate)).unwrap_or(middle)
}
