//! Reading an expression, and working it out on the way.

use std::f64::consts::{E, PI};

use matimo::{Context, Error, Result};

use super::decimal;
use super::interval::Interval;
use crate::builtin::stop_if_cancelled;

const MAX_DEPTH: usize = 64;

pub fn evaluate(expression: &str, context: &Context) -> Result<Interval> {
    let mut parser = Parser { rest: expression, depth: 0, context };
    let answer = parser.sum()?;
    if parser.rest.trim().is_empty() { Ok(answer) } else { Err(parser.expected("an operator")) }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    context: &'a Context,
}

impl<'a> Parser<'a> {
    fn sum(&mut self) -> Result<Interval> {
        let mut total = self.product()?;
        while let Some(symbol) = self.symbol(&["+", "-"]) {
            let term = self.product()?;
            total = total.plus(&if symbol == "+" { term } else { term.negated() }).bounded()?;
        }
        Ok(total)
    }

    fn product(&mut self) -> Result<Interval> {
        let mut total = self.power()?;
        while let Some(symbol) = self.symbol(&["*", "/", "%"]) {
            // In `50% + 1`, the writer means a percentage, and not 50 modulo +1.
            if symbol == "%" && self.rest.trim_start().starts_with(['+', '-']) {
                return Err(self.expected("a divisor, in parentheses if it has a sign, since `%` is the remainder,"));
            }
            let factor = self.power()?;
            let outcome = match symbol {
                "*" => total.times(&factor),
                "/" => total.over(&factor)?,
                _ => total.modulo(&factor)?,
            };
            total = outcome.bounded()?;
        }
        Ok(total)
    }

    /// As on paper, `-2^2` is -4 and `2^3^2` is 512.
    fn power(&mut self) -> Result<Interval> {
        stop_if_cancelled(self.context)?;
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Error::invalid_parameter("expression", format_args!("is nested more than {MAX_DEPTH} deep")));
        }
        let value = match self.symbol(&["+", "-"]) {
            Some("-") => self.power()?.negated(),
            Some(_) => self.power()?,
            None => match (self.operand()?, self.symbol(&["^", "**"])) {
                (base, Some(_)) => base.power(&self.power()?)?.bounded()?,
                (value, None) => value,
            },
        };
        self.depth -= 1;
        Ok(value)
    }

    fn operand(&mut self) -> Result<Interval> {
        self.rest = self.rest.trim_start();
        if !self.rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '(') {
            return self.number();
        }
        match self.take(|c| c.is_ascii_alphanumeric()).to_ascii_lowercase().as_str() {
            "" => self.group(),
            "pi" => Interval::around(&[PI]),
            "e" => Interval::around(&[E]),
            name if self.rest.trim_start().starts_with('(') => self.group()?.function(name),
            name => Err(self.expected(&format!("`(` after `{name}`, which is not a constant,"))),
        }
    }

    fn group(&mut self) -> Result<Interval> {
        self.symbol(&["("]);
        let value = self.sum()?;
        self.symbol(&[")"]).map(|_| value).ok_or_else(|| self.expected("an operator or `)`"))
    }

    fn number(&mut self) -> Result<Interval> {
        let (start, mut previous) = (self.rest, ' ');
        let text = self.take(|c| {
            let follows_exponent = matches!(std::mem::replace(&mut previous, c), 'e' | 'E');
            c.is_ascii_digit() || ".eE".contains(c) || follows_exponent && "+-".contains(c)
        });
        decimal::parse(text).map(Interval::from).ok_or_else(|| {
            self.rest = start;
            self.expected("a number of a usable size")
        })
    }

    fn symbol(&mut self, symbols: &[&'static str]) -> Option<&'static str> {
        let rest = self.rest.trim_start();
        let symbol = symbols.iter().find(|symbol| rest.starts_with(**symbol))?;
        self.rest = &rest[symbol.len()..];
        Some(symbol)
    }

    fn take(&mut self, mut belongs: impl FnMut(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn expected(&self, what: &str) -> Error {
        match self.rest.trim() {
            "" => Error::invalid_parameter("expression", format_args!("needs {what} at its end")),
            rest => Error::invalid_parameter("expression", format_args!("needs {what} at `{rest:.30}`")),
        }
    }
}
