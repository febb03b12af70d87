import { quoted } from "../names.ts";
import type { Report } from "../query/report.ts";
import { type Amount, type DecimalMark, parseAmount } from "./amounts.ts";
import { type DateOrder, parseDate, type Period } from "./dates.ts";

/**
 * A spelling such as `1,234` or `03/04/2024` is settled by the other cells of its column, which may come later. So a
 * reader assumes one way, learns as it goes, and says at the end whether the file must be read again.
 */
export interface Reader {
  /** True if the assumption was wrong, and has been changed. Throws if the file does not settle it. */
  settle(): boolean;
}

const DATES_REMEMBERED = 10_000;

interface Doubt {
  readonly text: string;
  readonly line: number;
}

export interface Surroundings {
  /** The table's delimiter. */
  readonly delimiter?: string;
  /** The decimal mark of the table's other columns, if they agree on one. */
  mark?(): DecimalMark | undefined;
}

export class NumberReader implements Reader {
  #assumed: DecimalMark = ".";
  #sawPoint = false;
  #sawComma = false;
  #sawWhole = false;
  #pointDoubt?: Doubt;
  #commaDoubt?: Doubt;

  constructor(private readonly report: Report, private readonly surroundings: Surroundings = {}) {}

  /** The decimal mark that it reads a doubtful number with. */
  get mark(): DecimalMark {
    return this.#assumed;
  }

  read(text: string, line: number): Amount | undefined {
    const amount = parseAmount(text);
    if (!amount) return undefined;
    if (amount.withComma) {
      if (text.includes(",")) this.#commaDoubt ??= { text, line };
      else this.#pointDoubt ??= { text, line };
      if (this.#assumed === ",") return { ...amount, ...amount.withComma };
    } else if (amount.mark === ".") this.#sawPoint = true;
    else if (amount.mark === ",") this.#sawComma = true;
    else this.#sawWhole = true;
    return amount;
  }

  settle(): boolean {
    const doubt = this.#commaDoubt ?? this.#pointDoubt;
    if (!doubt) return false;
    const mark = this.#provenMark() ?? this.#likelyMark(doubt);
    if (!mark) {
      const { text, line } = doubt;
      const [whole, fraction] = /(\d+)[.,](\d+)/.exec(text)!.slice(1);
      const either = `${whole}${fraction} or ${whole}.${fraction}`;
      const fix = "write it without the thousands mark, or with another number of decimals";
      throw this.report.ambiguous(line, `${quoted(text)} could be ${either}: ${fix}`);
    }
    const wasWrong = mark !== this.#assumed;
    this.#assumed = mark;
    return wasWrong;
  }

  #provenMark(): DecimalMark | undefined {
    if (this.#sawPoint === this.#sawComma) return this.#sawPoint ? undefined : this.surroundings.mark?.();
    return this.#sawPoint ? "." : ",";
  }

  #likelyMark({ text, line }: Doubt): DecimalMark | undefined {
    const { delimiter } = this.surroundings;
    if (this.#sawComma || delimiter === ";" || (this.#commaDoubt && this.#pointDoubt)) return undefined;
    if (!this.#commaDoubt) return /€|EUR/.test(text) ? undefined : ".";
    if (delimiter !== "," && !this.#sawWhole) return undefined;
    this.report.note("thousands", line, `the comma in ${quoted(text)} was read as a thousands mark`);
    return ".";
  }
}

export class DateReader implements Reader {
  #assumed: DateOrder = "day first";
  readonly #seen = new Set<DateOrder>();
  #doubt?: Doubt;
  /** It counts only if another dotted date has its month first. */
  #dottedDoubt?: Doubt;
  #sawDottedMonthFirst = false;
  // A large table has far fewer days than rows.
  readonly #known = new Map<string, Period | undefined>();

  /** `needsMonth` is false where only years matter, and so the order does not. */
  constructor(private readonly report: Report, private readonly needsMonth: boolean) {}

  read(text: string, line: number): Period | undefined {
    const known = this.#known.get(text);
    if (known) return known;
    const written = parseDate(text);
    if (written?.order) this.#seen.add(written.order);
    if (written?.isDotted && written.order === "month first") this.#sawDottedMonthFirst = true;
    if (written?.monthFirst && this.needsMonth) {
      if (written.isDotted) this.#dottedDoubt ??= { text, line };
      else this.#doubt ??= { text, line };
    }
    const swaps = this.#assumed === "month first" && (!written?.isDotted || this.#sawDottedMonthFirst);
    const date = swaps ? written?.monthFirst ?? written : written;
    if (this.#known.size === DATES_REMEMBERED) this.#known.clear();
    this.#known.set(text, date);
    return date;
  }

  settle(): boolean {
    const doubt = this.#doubt ?? (this.#sawDottedMonthFirst ? this.#dottedDoubt : undefined);
    if (!doubt) return false;
    if (this.#seen.size !== 1) {
      const { text, line } = doubt;
      throw this.report.ambiguous(line, `day and month could be swapped in ${quoted(text)}: write dates as YYYY-MM-DD`);
    }
    const [order] = this.#seen;
    const wasWrong = order !== this.#assumed;
    this.#assumed = order;
    this.#known.clear();
    return wasWrong;
  }
}
