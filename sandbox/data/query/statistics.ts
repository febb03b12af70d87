import { compare, digitsOf, type Exact, exact, plus, times, ZERO } from "../cells/exact.ts";
import { deviation, quotient, real, shownDigits, Wide } from "../precision.ts";
import type { Moments, Statistic } from "../query_types.ts";

// A double gives back any decimal of 15 digits unchanged.
const SAFE_UNITS = 10n ** 15n;
const SAFE_SCALE = 22;
const HALF = exact("0.5");

/** One statistic of numbers that come one at a time. Only the median keeps them. */
export class Tally {
  count = 0;
  #sum = ZERO;
  #squares = ZERO;
  #extreme?: Exact;
  #median?: Median;

  constructor(private readonly stat: Statistic) {}

  add(value: Exact): void {
    this.count++;
    const { stat } = this;
    if (stat === "sum" || stat === "mean" || stat === "stdev") {
      this.#sum = plus(this.#sum, value);
      if (stat === "stdev") this.#squares = plus(this.#squares, times(value, value));
    } else if (stat === "median") (this.#median ??= new Median()).add(value);
    else if (stat !== "count") {
      if (!this.#extreme || compare(value, this.#extreme) === (stat === "max" ? 1 : -1)) this.#extreme = value;
    }
  }

  /** Undefined if there are too few numbers. */
  digits(): string | undefined {
    if (this.stat === "count") return String(this.count);
    if (this.count < (this.stat === "stdev" ? 2 : 1)) return undefined;
    const sum = digitsOf(this.#sum);
    if (this.stat === "mean") return shownDigits(quotient(real(sum), real(this.count)));
    if (this.stat === "stdev") {
      return shownDigits(deviation(this.count, new Wide(sum), new Wide(digitsOf(this.#squares))));
    }
    return digitsOf(this.#median?.value() ?? this.#extreme ?? this.#sum);
  }

  moments(): Moments | undefined {
    if (this.stat !== "mean" && this.stat !== "stdev") return undefined;
    const sums = { count: this.count, sum: digitsOf(this.#sum) };
    return this.stat === "mean" ? sums : { ...sums, squares: digitsOf(this.#squares) };
  }
}

/** Keeps eight bytes a number, and beside them the few numbers that a double cannot hold. */
class Median {
  #doubles = new Float64Array(8);
  #count = 0;
  readonly #long: { readonly double: number; readonly value: Exact }[] = [];

  add(value: Exact): void {
    if (this.#count === this.#doubles.length) {
      const grown = new Float64Array(this.#count * 2);
      grown.set(this.#doubles);
      this.#doubles = grown;
    }
    const fits = value.units < SAFE_UNITS && value.units > -SAFE_UNITS && value.scale <= SAFE_SCALE;
    const double = fits ? Number(value.units) / Number(`1e${value.scale}`) : Number(digitsOf(value));
    if (!fits) this.#long.push({ double, value });
    this.#doubles[this.#count++] = double;
  }

  value(): Exact {
    const sorted = this.#doubles.subarray(0, this.#count).sort();
    return times(plus(this.#ranked(sorted, (this.#count - 1) >> 1), this.#ranked(sorted, this.#count >> 1)), HALF);
  }

  #ranked(sorted: Float64Array, rank: number): Exact {
    const double = sorted[rank];
    const alike = this.#long.filter((entry) => entry.double === double).map((entry) => entry.value);
    if (alike.length === 0) return exact(String(double));
    const first = sorted.indexOf(double);
    const count = sorted.lastIndexOf(double) + 1 - first;
    while (alike.length < count) alike.push(exact(String(double)));
    return alike.sort(compare)[rank - first];
  }
}
