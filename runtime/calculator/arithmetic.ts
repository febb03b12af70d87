import {
  approximate,
  DIGIT_LIMIT,
  inexact,
  isExact,
  magnitude,
  quotient,
  type Real,
  real,
  settled,
  squareRoot,
} from "../../sandbox/data/precision.ts";
import { calculationError, type Operator } from "./parse.ts";

// Beyond this, the library's logarithms slow down and then run out of digits.
const ROUNDED_POWER_DIGITS = 200;

const OPERATIONS: Readonly<Record<Operator, (a: Real, b: Real) => Real>> = {
  "+": (a, b) => ({ value: a.value.plus(b.value), error: Math.max(a.error, b.error) }),
  "-": (a, b) => ({ value: a.value.minus(b.value), error: Math.max(a.error, b.error) }),
  "*": multiply,
  "of": multiply,
  "/": (a, b) => quotient(a, divisor(b)),
  "mod": (a, b) => ({ value: settled(a).mod(settled(divisor(b))), error: Math.max(a.error, b.error) }),
  "^": power,
};

export function operate(a: Real, operator: Operator, b: Real): Real {
  return withinLimit(OPERATIONS[operator](a, b));
}

export function withinLimit(number: Real): Real {
  const { value, error } = number;
  if (Math.abs(value.e) >= DIGIT_LIMIT) throw tooLong(DIGIT_LIMIT);
  return isExact(number) && value.sd() <= DIGIT_LIMIT ? number : inexact(value, error);
}

export function rounded(number: Real, places: Real): Real {
  const count = settled(places);
  if (!count.isInteger() || count.abs().gt(DIGIT_LIMIT)) {
    throw calculationError(`round takes a whole number of places up to ${DIGIT_LIMIT}, not ${count.toSD(10)}`);
  }
  return real(settled(number).toNearest(`1e${-count.toNumber()}`));
}

export function root(number: Real): Real {
  if (settled(number).lt(0)) throw calculationError("a negative number has no square root");
  return squareRoot({ ...number, value: number.value.abs() });
}

function multiply(a: Real, b: Real): Real {
  const error = Math.max(a.error + magnitude(b.value), b.error + magnitude(a.value));
  return { value: a.value.times(b.value), error };
}

function divisor(number: Real): Real {
  if (settled(number).isZero()) throw calculationError("division by zero");
  return number;
}

function power(base: Real, exponent: Real): Real {
  const times = settled(exponent);
  if (settled(base).isZero()) return times.lt(0) ? divisor(base) : real(times.isZero() ? 1 : 0);
  if (base.value.lt(0) && !times.isInteger()) throw calculationError("a negative number has no fractional power");
  // The size of the result is known before any of it is computed.
  const size = magnitude(base.value) * times.toNumber();
  if (!(Math.abs(size) < DIGIT_LIMIT)) throw tooLong(DIGIT_LIMIT);
  if (times.isInteger() && isExact(base) && times.abs().times(base.value.sd()).lte(4 * DIGIT_LIMIT)) {
    const product = real(base.value.pow(times.abs()));
    return times.lt(0) ? quotient(real(1), withinLimit(product)) : product;
  }
  if (size > ROUNDED_POWER_DIGITS) throw tooLong(ROUNDED_POWER_DIGITS);
  const value = approximate(base.value, Math.ceil(size), (it) => it.pow(times.isInteger() ? times : exponent.value));
  if (!value.isFinite() || value.isZero()) throw tooLong(DIGIT_LIMIT);
  return inexact(value, size + base.error - magnitude(base.value) + magnitude(times), size + exponent.error);
}

function tooLong(limit: number): Error {
  return calculationError(`the result would have more than ${limit} digits`);
}
