name: calculator
description: >-
  Calculate. Give an `expression`, or else an `operation` with `a` and `b`. Arithmetic is exact, so 0.1 + 0.2 is 0.3 and
  large integers keep every digit. A result that is not exact says so, and one that can't be trusted is an error.
version: 1.0.0
tags: [math]
read_only: true
parameters:
  expression:
    type: string
    minLength: 1
    maxLength: 2000
    description: >-
      Numbers, `pi` and `e`, with + - * / ^ and parentheses. `%` is the remainder, with the sign of the divisor. The
      functions are sqrt, abs, floor, ceil, round, exp, log (natural; also ln), log2, log10, sin, cos, tan, asin, acos
      and atan, in radians. Write every multiplication out, and use no thousands separators.
  operation:
    type: string
    enum: [add, subtract, multiply, divide, power, modulo, sqrt, sin, cos, tan, log, log10]
    description: In place of `expression`. The first six take `a` and `b`, and the rest only `a`.
  a: {type: number, description: The operation's first number.}
  b: {type: number, description: The operation's second number.}
  precision: {type: number, format: integer, min: 0, max: 100, description: 'Round to this many decimal places, with halves going away from zero.'}
execution: {type: function, code: ./calculator.rs, timeout: 10000}
output_schema:
  type: object
  required: [exact]
  properties:
    result: {type: number, description: 'The answer, or the nearest number to it. Absent when no 64-bit number is near.'}
    exact: {type: boolean, description: 'Whether `result` is precisely the answer, after any rounding that was asked for.'}
    exactValue: {type: string, description: 'The answer as a decimal or a fraction, when it is known and `result` can''t hold it.'}
    margin: {type: number, description: 'How far `result` may be from the answer, when that is not known exactly.'}
examples:
  - {name: Compound interest, params: {expression: 2500 * (1 + 0.04 / 12) ^ 60, precision: 2}}
  - {name: One operation, params: {operation: divide, a: 22, b: 7}}
