import { compare, digitsOf, type Exact, plus, ZERO } from "../cells/exact.ts";
import { quoted } from "../names.ts";
import type { Filter } from "../query_types.ts";
import type { Report } from "./report.ts";

const WORD = "(?:grand |sub[- ]?)?totals?|totale|totaal|sum|summe|gesamt|average|mean";
const ONLY_THE_WORD = new RegExp(String.raw`^[\s*]*(?:${WORD})[\s*:]*$`, "i");
const TOTAL_LABEL = new RegExp(String.raw`^[\s*]*(?:(?:${WORD})(?:[ :(].*)?|.* (?:sub)?total:?)[\s*]*$`, "i");
// A statement's balances stand among its payments.
const BALANCE = /^(?:(?:opening|beginning|starting|closing|ending) balance|balance (?:brought|carried) forward)\b/i;
const SHORTEST_BALANCE = "ending balance".length;
const LONGEST_LABEL = 80;
const INITIALS = characterSet("tsgam* ");
const ENDINGS = characterSet("l:* ");

function characterSet(characters: string): Uint8Array {
  const set = new Uint8Array(128);
  for (const character of characters + characters.toUpperCase()) set[character.charCodeAt(0)] = 1;
  return set;
}

/** Asked of every text cell, so the first and last letters turn most away before the pattern is tried. */
export function isTotalLabel(label: string): boolean {
  if (label.length >= SHORTEST_BALANCE && BALANCE.test(label)) return true;
  const mayBe = INITIALS[label.charCodeAt(0) & 127] + ENDINGS[label.charCodeAt(label.length - 1) & 127] > 0;
  return mayBe && label.length <= LONGEST_LABEL && TOTAL_LABEL.test(label);
}

/** Totals are left out before any filter sees them, so one that leaves them out may find none. */
export function skipsTotals({ test, value }: Filter): boolean {
  return test === "not" && ONLY_THE_WORD.test(value);
}

export interface Candidate {
  readonly line: number;
  /** The label, if it is a word for a total. */
  readonly label?: string;
  /** Whether the row has nothing else that describes an item, such as a date or a name. */
  readonly isBare: boolean;
}

/** Tells the rows that restate others from the rows that count, by their labels and by a running sum. */
export class Totals {
  #sum = ZERO;
  #sumAtLastTotal = ZERO;
  #rows = 0;
  #last?: Exact;
  #lastLine = 0;
  #leading?: { readonly line: number; readonly value: Exact };
  readonly #areWanted: boolean;

  constructor(private readonly report: Report, where: readonly Filter[] = []) {
    this.#areWanted = where.some(({ test, value }) =>
      (test === "equals" || test === "contains") && isTotalLabel(value)
    );
  }

  add(value: Exact | undefined, line: number): void {
    this.#rows++;
    if (!value) return;
    this.#sum = plus(this.#sum, value);
    this.#last = value;
    this.#lastLine = line;
  }

  /** For a row that may be a total: true if it is one, and must be left out. Otherwise the row is added. */
  excludes(value: Exact | undefined, { line, label, isBare }: Candidate): boolean {
    if (this.#areWanted) return false;
    if (this.#rows === 0 && label !== undefined && !BALANCE.test(label)) {
      if (value) this.#leading ??= { line, value };
      return false;
    }
    const addsUp = value !== undefined &&
      (compare(value, this.#sum) === 0 || compare(plus(value, this.#sumAtLastTotal), this.#sum) === 0);
    // "Total Energies" is a name unless its amount says otherwise.
    const isTotal = label === undefined
      ? addsUp && this.#rows > 1
      : addsUp || (isBare && (!value || ONLY_THE_WORD.test(label)));
    if (isTotal) {
      const doubt = value && !addsUp ? `; the rows above it add up to ${digitsOf(this.#sum)}` : "";
      const what = label === undefined ? "a total of the rows above it" : `${quoted(label)}, which sums up other rows`;
      this.report.note("total", line, `left out ${what}${doubt}`);
      this.#sumAtLastTotal = this.#sum;
      return true;
    }
    if (label !== undefined) this.report.note("not a total", line, `${quoted(label)} was counted like any other row`);
    this.add(value, line);
    return false;
  }

  /** Speaks up about totals that only the whole file shows. */
  finish(): void {
    if (this.#leading && this.#rows > 0) {
      const { line, value } = this.#leading;
      if (compare(value, this.#sum) === 0) {
        throw this.report.ambiguous(line, `${digitsOf(value)} is the total of the rows below it: remove it`);
      }
      this.report.note("not a total", line, `${digitsOf(value)} is labelled as a total, and was counted`);
    }
    const last = this.#last;
    if (last && last.units !== 0n && this.#rows > 3 && compare(plus(last, last), this.#sum) === 0) {
      const text = `${digitsOf(last)} equals the sum of the numbers before it, and was counted: it may be their total`;
      this.report.note("may be a total", this.#lastLine, text);
    }
  }
}
