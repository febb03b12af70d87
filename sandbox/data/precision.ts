import { Decimal } from "decimal.js";
import { SandboxError } from "../fault.ts";

/** A result that does not terminate keeps this many decimal places, or significant digits if that is more. */
const PRECISION = 10;
/** The digits that such a result carries after its whole part until it is shown. */
const WORKING_DIGITS = 60;
/** Digits just above a number's error are dropped too, since errors add up. */
const GUARD_DIGITS = 8;
/** The most digits that a number in a calculation may have. */
export const DIGIT_LIMIT = 1_000;

/** Wide enough that a sum or product of two numbers within the limit is never rounded. */
export const Wide = Decimal.clone({
  precision: 4 * DIGIT_LIMIT,
  rounding: Decimal.ROUND_HALF_UP,
  modulo: Decimal.ROUND_FLOOR,
});
const Working = Decimal.clone({ rounding: Decimal.ROUND_HALF_UP });

export interface Real {
  readonly value: Decimal;
  /** The power of ten by which the value may be off: -Infinity if it is exact. */
  readonly error: number;
}

export function real(digits: Decimal.Value): Real {
  return { value: new Wide(digits), error: -Infinity };
}

export function isExact({ error }: Real): boolean {
  return error === -Infinity;
}

/** The common logarithm of a number's size, roughly. */
export function magnitude(value: Decimal): number {
  const [mantissa, exponent] = value.abs().toExponential(16).split("e");
  return Math.log10(Number(mantissa)) + Number(exponent);
}

/** Runs an operation that may not terminate, with room for `digits` and the working digits. */
export function approximate(operand: Decimal, digits: number, operate: (operand: Decimal) => Decimal): Decimal {
  Working.set({ precision: Math.max(0, digits) + WORKING_DIGITS });
  return new Wide(operate(new Working(operand)));
}

/** Cut to the working digits. `errors` are those that the operands bring. */
export function inexact(value: Decimal, ...errors: number[]): Real {
  const digits = Math.max(0, value.e) + WORKING_DIGITS;
  return { value: value.toSD(digits), error: Math.max(value.isZero() ? -Infinity : value.e - digits, ...errors) };
}

export function quotient(a: Real, b: Real): Real {
  const areExact = isExact(a) && isExact(b);
  // A quotient that terminates gains fewer than three digits for each of the divisor's.
  const digits = Math.max(a.value.e - b.value.e, areExact ? a.value.sd() + 3 * b.value.sd() : 0);
  const value = approximate(a.value, digits, (dividend) => dividend.div(b.value));
  if (areExact && value.times(b.value).eq(a.value)) return real(value);
  const scale = magnitude(b.value);
  return inexact(value, a.error - scale, b.error + magnitude(value) - scale);
}

export function squareRoot(square: Real): Real {
  const value = approximate(square.value, Math.ceil(square.value.sd(true) / 2), (operand) => operand.sqrt());
  if (isExact(square) && value.times(value).eq(square.value)) return real(value);
  return inexact(value, Math.min(square.error - magnitude(value), square.error / 2));
}

/** Without the digits where the error lies: 1 / 6 * 3 is 0.5 before it is rounded or compared. */
export function settled(number: Real): Decimal {
  if (isExact(number)) return number.value;
  const places = -Math.ceil(number.error) - GUARD_DIGITS;
  if (places < 0) throw new SandboxError("CalculationError", "the result is too large to keep its digits: divide last");
  return number.value.toDP(places);
}

export function shownDigits(number: Real): string {
  const value = settled(number);
  return (isExact(number) ? value : value.toDP(Math.max(PRECISION, PRECISION - 1 - value.e))).toFixed();
}

/** The sample's standard deviation, from the sum of the numbers and the sum of their squares. */
export function deviation(count: number, sum: Decimal, squares: Decimal): Real {
  return squareRoot(quotient(real(squares.times(count).minus(sum.times(sum))), real(new Wide(count).times(count - 1))));
}
