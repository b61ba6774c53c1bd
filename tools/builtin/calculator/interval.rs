//! Arithmetic on a range that is sure to hold the answer. Its ends are fractions, so it stays a
//! single point until an irrational number, or one too long to keep, makes it widen.

use matimo::{Error, Result};
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// The longest numerator or denominator: about 4,900 digits.
const MAX_BITS: u64 = 16_384;
/// How many floats a result of the platform's math library may be from the truth.
const LIBRARY_ERROR: usize = 2;

#[derive(Clone)]
pub struct Interval {
    pub low: BigRational,
    pub high: BigRational,
}

pub fn out_of_range() -> Error {
    Error::failed("a number is too large or too small to calculate with")
}

fn bits(value: &BigRational) -> u64 {
    value.numer().bits().max(value.denom().bits())
}

impl From<BigRational> for Interval {
    fn from(value: BigRational) -> Self {
        Self { low: value.clone(), high: value }
    }
}

impl Interval {
    /// The range around some results of the math library.
    pub fn around(floats: &[f64]) -> Result<Self> {
        let end = |pick: fn(f64, f64) -> f64, step: fn(f64) -> f64| {
            let extreme = floats.iter().copied().reduce(pick)?;
            BigRational::from_float((0..LIBRARY_ERROR).fold(extreme, |float, _| step(float)))
        };
        let ends = end(f64::min, f64::next_down).zip(end(f64::max, f64::next_up));
        ends.map(|(low, high)| Self { low, high }).ok_or_else(out_of_range)
    }

    pub fn exact(&self) -> Option<&BigRational> {
        (self.low == self.high).then_some(&self.low)
    }

    /// Applies a function that only rises or only falls.
    pub fn map(&self, function: impl Fn(&BigRational) -> BigRational) -> Self {
        let (first, second) = (function(&self.low), function(&self.high));
        if first <= second { Self { low: first, high: second } } else { Self { low: second, high: first } }
    }

    fn holds_zero(&self) -> bool {
        !self.low.is_positive() && !self.high.is_negative()
    }

    /// Floats that are no nearer to each other than the ends are.
    fn floats(&self) -> Result<[f64; 2]> {
        let outward = |end: &BigRational, step: fn(f64) -> f64| {
            let float = end.to_f64().filter(|float| float.is_normal() || end.is_zero()).ok_or_else(out_of_range)?;
            Ok::<_, Error>(if BigRational::from_float(float).as_ref() == Some(end) { float } else { step(float) })
        };
        Ok([outward(&self.low, f64::next_down)?, outward(&self.high, f64::next_up)?])
    }

    /// Gives up exactness where keeping it would take ever longer.
    pub fn bounded(self) -> Result<Self> {
        if bits(&self.low).max(bits(&self.high)) <= MAX_BITS { Ok(self) } else { Self::around(&self.floats()?) }
    }

    pub fn negated(&self) -> Self {
        self.map(|end| -end)
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self { low: &self.low + &other.low, high: &self.high + &other.high }
    }

    pub fn times(&self, other: &Self) -> Self {
        if let (Some(left), Some(right)) = (self.exact(), other.exact()) {
            return (left * right).into();
        }
        let (first, second) = (self.map(|end| end * &other.low), self.map(|end| end * &other.high));
        Self { low: first.low.min(second.low), high: first.high.max(second.high) }
    }

    pub fn over(&self, divisor: &Self) -> Result<Self> {
        match divisor.holds_zero() {
            true if divisor.exact().is_some() => Err(Error::failed("division by zero")),
            true => Err(Error::failed("division by zero, or by a number that can't be told from it")),
            false => Ok(self.times(&divisor.map(BigRational::recip))),
        }
    }

    pub fn modulo(&self, divisor: &Self) -> Result<Self> {
        Ok(self.plus(&self.over(divisor)?.map(BigRational::floor).times(divisor).negated()))
    }

    fn absolute(&self) -> Self {
        let sizes = self.map(Signed::abs);
        if self.holds_zero() { Self { low: Zero::zero(), ..sizes } } else { sizes }
    }

    pub fn power(&self, exponent: &Self) -> Result<Self> {
        let whole = exponent.exact().filter(|it| it.is_integer()).map(BigRational::to_integer);
        let Some(whole) = whole else {
            if self.low.is_negative() {
                return Err(Error::failed("a negative number has no real power but a whole one"));
            }
            return self.float_power(exponent);
        };
        if whole.is_negative() {
            return Self::from(BigRational::one()).over(self)?.power(&exponent.negated());
        }
        let is_odd = whole.bit(0);
        let base = if is_odd { self.clone() } else { self.absolute() };
        let longest = bits(&base.low).max(bits(&base.high));
        match whole.to_i32().filter(|small| u64::from(small.unsigned_abs()) * (longest - 1) <= MAX_BITS) {
            Some(small) => Ok(base.map(|end| end.pow(small))),
            None if base.high.is_negative() => Ok(base.negated().float_power(exponent)?.negated()),
            None if base.low.is_negative() => Err(out_of_range()),
            None => base.float_power(exponent),
        }
    }

    /// For a base that is not negative, the extremes are at the corners.
    fn float_power(&self, exponent: &Self) -> Result<Self> {
        let exponents = exponent.floats()?;
        let corners = self.floats()?.map(|base| exponents.map(|exponent| base.powf(exponent)));
        if !self.holds_zero() && !corners.as_flattened().iter().all(|float| float.is_normal()) {
            return Err(out_of_range());
        }
        Self::around(corners.as_flattened())
    }

    pub fn function(&self, name: &str) -> Result<Self> {
        let one = BigRational::one();
        let steady = |is_defined: bool, function: fn(f64) -> f64| match is_defined {
            true => Self::around(&self.floats()?.map(function)),
            false if self.exact().is_some() => Err(Error::failed(format!("`{name}` has no real value there"))),
            false => Err(Error::failed(format!("`{name}` has no real value there, or too near there to tell"))),
        };
        // Neither wave is ever steeper than 1.
        let wave = |function: fn(f64) -> f64| {
            let [low, high] = self.floats()?;
            Ok::<_, Error>(Self::around(&[function(low)])?.plus(&Self::around(&[low - high, high - low])?))
        };
        let is_zero = self.exact().is_some_and(Zero::is_zero);
        match name {
            "sin" | "tan" | "asin" | "atan" if is_zero => Ok(self.clone()),
            "cos" | "exp" if is_zero => Ok(one.into()),
            "log" | "ln" | "acos" if self.exact() == Some(&one) => Ok(BigRational::zero().into()),
            "abs" => Ok(self.absolute()),
            "floor" => Ok(self.map(BigRational::floor)),
            "ceil" => Ok(self.map(BigRational::ceil)),
            "round" => Ok(self.map(BigRational::round)),
            "sqrt" => self.exact_root().map_or_else(|| steady(!self.low.is_negative(), f64::sqrt), Ok),
            "exp" if self.floats()?.iter().any(|end| !end.exp().is_normal()) => Err(out_of_range()),
            "exp" => steady(true, f64::exp),
            "log" | "ln" => steady(self.low.is_positive(), f64::ln),
            "log2" => self.exact_log(2).map_or_else(|| steady(self.low.is_positive(), f64::log2), Ok),
            "log10" => self.exact_log(10).map_or_else(|| steady(self.low.is_positive(), f64::log10), Ok),
            "sin" => wave(f64::sin),
            "cos" => wave(f64::cos),
            "tan" => wave(f64::sin)?.over(&wave(f64::cos)?),
            "asin" => steady(self.absolute().high <= one, f64::asin),
            "acos" => steady(self.absolute().high <= one, f64::acos),
            "atan" => steady(true, f64::atan),
            _ => Err(Error::invalid_parameter("expression", format_args!("calls `{name}`, which is not a function"))),
        }
    }

    fn exact_root(&self) -> Option<Self> {
        let square = self.exact().filter(|it| !it.is_negative())?;
        let root = BigRational::new(square.numer().sqrt(), square.denom().sqrt());
        (root.pow(2) == *square).then(|| root.into())
    }

    fn exact_log(&self, base: u8) -> Option<Self> {
        let value = self.exact()?;
        let exponent =
            value.to_f64().filter(|float| float.is_normal() && *float > 0.0)?.log(base.into()).round() as i32;
        let power = BigRational::from_integer(base.into()).pow(exponent);
        (power == *value).then(|| BigRational::from_integer(exponent.into()).into())
    }
}
