import {
  approximate,
  DIGIT_LIMIT,
  inexact,
  quotient,
  type Real,
  real,
  settled,
  squareRoot,
} from "../../sandbox/data/precision.ts";
import { calculationError, type Operator } from "./parse.ts";

// Beyond this, the library's logarithms slow down and then run out of digits.
const FRACTIONAL_POWER_DIGITS = 200;

const OPERATIONS: Readonly<Record<Operator, (a: Real, b: Real) => Real>> = {
  "+": (a, b) => ({ value: a.value.plus(b.value), isExact: a.isExact && b.isExact }),
  "-": (a, b) => ({ value: a.value.minus(b.value), isExact: a.isExact && b.isExact }),
  "*": multiply,
  "of": multiply,
  "/": (a, b) => quotient(a, divisor(b)),
  "mod": (a, b) => ({ value: settled(a).mod(settled(divisor(b))), isExact: a.isExact && b.isExact }),
  "^": power,
};

export function operate(a: Real, operator: Operator, b: Real): Real {
  return withinLimit(OPERATIONS[operator](a, b));
}

export function withinLimit(number: Real): Real {
  const { value, isExact } = number;
  if (!value.isFinite() || Math.abs(value.e) >= DIGIT_LIMIT) throw tooLong();
  return isExact && value.sd() <= DIGIT_LIMIT ? number : inexact(value);
}

export function rounded(number: Real, places: Real): Real {
  const count = settled(places);
  if (!count.isInteger() || count.abs().gt(DIGIT_LIMIT)) {
    throw calculationError(`round takes a whole number of places up to ${DIGIT_LIMIT}, not ${count.toSD(10)}`);
  }
  const value = settled(number).toNearest(`1e${-count.toNumber()}`);
  return { value, isExact: number.isExact || count.lte(40) };
}

export function root(number: Real): Real {
  if (settled(number).lt(0)) throw calculationError("a negative number has no square root");
  return squareRoot({ ...number, value: number.value.abs() });
}

function multiply(a: Real, b: Real): Real {
  return { value: a.value.times(b.value), isExact: a.isExact && b.isExact };
}

function divisor(number: Real): Real {
  if (settled(number).isZero()) throw calculationError("division by zero");
  return number;
}

function power(base: Real, exponentGiven: Real): Real {
  const exponent = settled(exponentGiven);
  if (base.value.isZero()) return exponent.lt(0) ? divisor(base) : real(exponent.isZero() ? 1 : 0);
  if (base.value.lt(0) && !exponent.isInteger()) throw calculationError("a negative number has no fractional power");
  // The size of the result is known before any of it is computed.
  const magnitude = logarithm(base) * exponent.toNumber();
  if (!(Math.abs(magnitude) < DIGIT_LIMIT)) throw tooLong();
  if (exponent.isInteger() && base.isExact && exponent.abs().times(base.value.sd()).lte(4 * DIGIT_LIMIT)) {
    const product = { value: base.value.pow(exponent.abs()), isExact: true };
    return exponent.lt(0) ? quotient(real(1), withinLimit(product)) : product;
  }
  if (magnitude > FRACTIONAL_POWER_DIGITS) throw tooLong(FRACTIONAL_POWER_DIGITS);
  return inexact(approximate(base.value, Math.ceil(magnitude), (operand) => operand.pow(exponentGiven.value)));
}

function logarithm({ value }: Real): number {
  const [mantissa, exponent] = value.abs().toExponential(16).split("e");
  return Math.log10(Number(mantissa)) + Number(exponent);
}

function tooLong(limit = DIGIT_LIMIT): Error {
  return calculationError(`the result would have more than ${limit} digits`);
}
