import { Decimal } from "decimal.js";

/** A result that does not terminate keeps this many decimal places, or significant digits if that is more. */
export const PRECISION = 10;
/** The digits that such a result carries after its whole part until it is shown. */
const WORKING_DIGITS = 60;
/** The most digits that a number in a calculation may have. */
export const DIGIT_LIMIT = 1_000;

/** Wide enough that a sum or product of two numbers within the limit is never rounded. */
export const Wide = Decimal.clone({
  precision: 4 * DIGIT_LIMIT,
  rounding: Decimal.ROUND_HALF_UP,
  modulo: Decimal.ROUND_FLOOR,
});
const Working = Decimal.clone({ rounding: Decimal.ROUND_HALF_UP });

/** A number, and whether it is the whole truth. */
export interface Real {
  readonly value: Decimal;
  readonly isExact: boolean;
}

export function real(digits: string | number): Real {
  return { value: new Wide(digits), isExact: true };
}

/** Runs an operation that may not terminate, with room for `digits` and the working digits. */
export function approximate(operand: Decimal, digits: number, operate: (operand: Decimal) => Decimal): Decimal {
  Working.set({ precision: Math.max(0, digits) + WORKING_DIGITS });
  return new Wide(operate(new Working(operand)));
}

export function quotient(a: Real, b: Real): Real {
  const bothExact = a.isExact && b.isExact;
  // A quotient that terminates gains fewer than three digits for each of the divisor's.
  const digits = Math.max(a.value.e - b.value.e, bothExact ? a.value.sd() + 3 * b.value.sd() : 0);
  const value = approximate(a.value, digits, (dividend) => dividend.div(b.value));
  if (bothExact && value.times(b.value).eq(a.value)) return { value, isExact: true };
  return inexact(value);
}

export function squareRoot({ value: square, isExact }: Real): Real {
  const value = approximate(square, square.sd(true), (operand) => operand.sqrt());
  return isExact && value.times(value).eq(square) ? { value, isExact } : inexact(value);
}

export function inexact(value: Decimal): Real {
  return { value: value.toSD(Math.max(0, value.e) + WORKING_DIGITS), isExact: false };
}

/** Without the last working digits, where the error lies: 1 / 6 * 3 is 0.5 before it is rounded or compared. */
export function settled({ value, isExact }: Real): Decimal {
  return isExact ? value : value.toDP(WORKING_DIGITS - PRECISION);
}

export function shownDigits(number: Real): string {
  const value = settled(number);
  return (number.isExact ? value : value.toDP(Math.max(PRECISION, PRECISION - 1 - value.e))).toFixed();
}

/** The sample's standard deviation, from exact sums. */
export function deviation(count: number, sum: Decimal, squares: Decimal): Real {
  const spread = { value: squares.times(count).minus(sum.times(sum)), isExact: true };
  return squareRoot(quotient(spread, { value: new Wide(count).times(count - 1), isExact: true }));
}
