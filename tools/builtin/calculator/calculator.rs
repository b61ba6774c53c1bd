mod decimal;
mod interval;
mod parse;

use matimo::{Context, Error, Number, Result};
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};

use super::{Operation, Output, Params};
use interval::Interval;

/// An answer must be known to this share of its size.
const TOLERANCE: f64 = 1e-9;

pub fn run(params: Params, context: Context) -> Result<Output> {
    let mut answer = parse::evaluate(&expression(&params)?, &context)?;
    if let Some(places) = params.precision.and_then(|places| i32::try_from(places).ok()) {
        answer = answer.map(|end| decimal::rounded(end, places));
    }
    match answer.exact() {
        Some(value) => Ok(exactly(value)),
        None => approximately(&answer),
    }
}

fn expression(params: &Params) -> Result<String> {
    let operation = match (&params.expression, &params.operation) {
        (Some(expression), None) if params.a.is_none() && params.b.is_none() => return Ok(expression.clone()),
        (Some(_), _) => return Err(Error::invalid_parameter("expression", "can't go with `operation`, `a` or `b`")),
        (None, None) => return Err(Error::invalid_parameter("expression", "or `operation` must be given")),
        (None, Some(operation)) => operation,
    };
    let needed = |name| Error::invalid_parameter(name, format_args!("is needed for `{operation}`"));
    let a = params.a.ok_or_else(|| needed("a"))?;
    let symbol = match operation {
        Operation::Add => '+',
        Operation::Subtract => '-',
        Operation::Multiply => '*',
        Operation::Divide => '/',
        Operation::Power => '^',
        Operation::Modulo => '%',
        // `log` with a `b` may mean a base, so ignoring it could give a wrong answer.
        _ if params.b.is_some() => {
            return Err(Error::invalid_parameter("b", format_args!("does not apply to `{operation}`")));
        }
        _ => return Ok(format!("{operation}({a})")),
    };
    Ok(format!("({a}) {symbol} ({})", params.b.ok_or_else(|| needed("b"))?))
}

fn exactly(value: &BigRational) -> Output {
    let result = nearest(value);
    let exact = result.and_then(|result| decimal::parse(&result.to_string())).as_ref() == Some(value);
    Output { result, exact, exact_value: (!exact).then(|| decimal::spell(value)), margin: None }
}

/// Gives the shortest decimal that the answer may be, so that every digit means something.
fn approximately(answer: &Interval) -> Result<Output> {
    let value = decimal::shortest_between(&answer.low, &answer.high);
    let margin = (&answer.high - &answer.low).to_f64().unwrap_or(f64::INFINITY);
    let result = nearest(&value).ok_or_else(interval::out_of_range)?;
    let scale = if value.is_zero() { 1e-3 } else { result.as_f64().abs() };
    if margin > TOLERANCE * scale {
        let [low, high] = [&answer.low, &answer.high].map(|end| end.to_f64().unwrap_or(f64::NAN));
        return Err(Error::failed(format!(
            "the answer can't be calculated accurately: it is between {low:?} and {high:?}"
        )));
    }
    let margin = margin.max(result.as_f64().abs() * f64::EPSILON);
    // One digit, and never less than the true margin.
    let margin: f64 = format!("{:.0e}", margin * 1.5).parse().map_err(Error::failed)?;
    Ok(Output { result: Some(result), exact: false, exact_value: None, margin: Some(margin.into()) })
}

fn nearest(value: &BigRational) -> Option<Number> {
    let integer = value.is_integer().then(|| value.to_i64().map(Number::from).or(value.to_u64().map(Number::from)));
    integer.flatten().or_else(|| value.to_f64().filter(|float| float.is_normal()).map(Number::from))
}
