/** `units` / 10^`scale`. Adding a million of these takes a fraction of the time that a decimal library does. */
export interface Exact {
  readonly units: bigint;
  readonly scale: number;
}

export const ZERO: Exact = { units: 0n, scale: 0 };

const powersOfTen: bigint[] = [];

function rescaled({ units, scale }: Exact, to: number): bigint {
  return to === scale ? units : units * (powersOfTen[to - scale] ??= 10n ** BigInt(to - scale));
}

/** From a number as JavaScript writes it: `-12.5`, `1e3`. */
export function exact(text: string): Exact {
  const [mantissa, exponent = "0"] = text.split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  const value = { units: BigInt(whole + fraction), scale: fraction.length - Number(exponent) };
  return value.scale < 0 ? { units: rescaled(value, 0), scale: 0 } : value;
}

export function plus(a: Exact, b: Exact): Exact {
  const scale = Math.max(a.scale, b.scale);
  return { units: rescaled(a, scale) + rescaled(b, scale), scale };
}

export function times(a: Exact, b: Exact): Exact {
  return { units: a.units * b.units, scale: a.scale + b.scale };
}

export function compare(a: Exact, b: Exact): number {
  const scale = Math.max(a.scale, b.scale);
  const left = rescaled(a, scale);
  const right = rescaled(b, scale);
  return left < right ? -1 : left > right ? 1 : 0;
}

/** Plain digits, with no exponent and no trailing zeros. */
export function digitsOf({ units, scale }: Exact): string {
  if (scale === 0) return String(units);
  const padded = String(units < 0n ? -units : units).padStart(scale + 1, "0");
  const fraction = padded.slice(-scale).replace(/0+$/, "");
  return `${units < 0n ? "-" : ""}${padded.slice(0, -scale)}${fraction && "."}${fraction}`;
}
