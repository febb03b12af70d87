import type { Reader } from "../cells/readers.ts";
import type { QueryAnswer } from "../query_types.ts";
import type { Report } from "./report.ts";

/** Units that a bare number is unlikely to share: percent, and millions of a currency. */
const SCALED = /^%$|\p{Sc}m+$/u;

/** A query that is bound to one file. */
export interface Scan {
  readonly readers: readonly Reader[];
  /** Reads the file once. The answer is put off, since it and its faults hold only if the readers guessed right. */
  pass(): Promise<() => Omit<QueryAnswer, "notes">>;
}

export async function runScan({ readers, pass }: Scan, report: Report): Promise<QueryAnswer> {
  const settle = (): boolean => readers.filter((reader) => reader.settle()).length > 0;
  const dropPassNotes = report.bookmark();
  let answer = await pass();
  while (settle()) {
    dropPassNotes();
    answer = await pass();
  }
  const result = answer();
  if (result.data.kind === "table" && result.data.rows.some((row) => row.some((cell) => cell.includes("\uFFFD")))) {
    report.note("undecoded", undefined, "some letters are not UTF-8, and all look like \uFFFD: save the file as UTF-8");
  }
  return { ...result, notes: report.notes() };
}

/** Refuses to mix amounts that are not in one currency or measure. */
export class OneUnit {
  #first?: { readonly unit: string; readonly line: number };
  #firstBare?: number;

  constructor(private readonly report: Report) {}

  check(unit: string | undefined, line: number): void {
    if (unit === "\uFFFD" && !this.#first) {
      this.report.note("sign", line, "the currency signs are not UTF-8, and were taken to be all the same");
    }
    if (unit === undefined) this.#firstBare ??= line;
    else this.#first ??= { unit, line };
    const first = this.#first;
    if (!first) return;
    if (unit !== undefined && unit !== first.unit) {
      throw this.report.ambiguous(
        line,
        `an amount in ${unit} cannot be mixed with line ${first.line}'s in ${first.unit}`,
      );
    }
    if (this.#firstBare === undefined || !SCALED.test(first.unit)) return;
    const amount = first.unit === "%" ? "a percentage" : `an amount in ${first.unit}`;
    throw this.report.ambiguous(first.line, `${amount} cannot be mixed with the number on line ${this.#firstBare}`);
  }
}
