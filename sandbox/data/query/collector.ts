import { SandboxError } from "../../fault.ts";
import { compare, digitsOf, type Exact, exact } from "../cells/exact.ts";
import { valueKey } from "../names.ts";
import type { Query, QueryAnswer, QueryData, Statistic } from "../query_types.ts";
import type { Report } from "./report.ts";
import { Tally } from "./statistics.ts";

export const ROW_LIMIT = 100_000;
const NUMBER_LIMIT = 1_000_000;
const MEDIAN_LIMIT = 10_000_000;

export type Row = readonly string[];

export interface Group {
  readonly name: string;
  /** Sorts months and years; other groups keep the order of the file. */
  readonly order?: number;
}

export interface Shape {
  /** The header of the rows that the result shows; without one it shows numbers. */
  readonly columns?: Row;
  /** What is measured, for the header of a grouped result. */
  readonly measure?: string;
}

interface Entry {
  readonly value: Exact;
  readonly row: Row;
}

type Result = Pick<QueryAnswer, "data" | "moments">;

/** Takes what passed the filters, and keeps no more of it than the query's result needs. */
export class Collector {
  count = 0;
  readonly #tally?: Tally;
  readonly #ranking?: Ranking;
  readonly #groups = new Map<string, Group & { readonly tally: Tally }>();
  readonly #numbers: string[] = [];
  readonly #rows: Row[] = [];

  constructor(private readonly query: Query, private readonly shape: Shape, private readonly report: Report) {
    const { stat, top, bottom, by } = query;
    if (top ?? bottom) this.#ranking = new Ranking(top ?? bottom!, top ? -1 : 1);
    if (stat && by === undefined) this.#tally = new Tally(stat);
  }

  add(value: Exact, row: Row, group?: Group): void {
    if (++this.count > MEDIAN_LIMIT && this.query.stat === "median") {
      throw this.report.overLimit(MEDIAN_LIMIT, "numbers for a median");
    }
    if (group) this.#tallyOf(group).add(value);
    else if (this.#ranking) this.#ranking.add(value, row);
    else if (this.#tally) this.#tally.add(value);
    else if (this.shape.columns) {
      if (this.#rows.push([...row]) > ROW_LIMIT) throw this.report.overLimit(ROW_LIMIT, "rows in its result");
    } else if (this.#numbers.push(digitsOf(value)) > NUMBER_LIMIT) {
      throw this.report.overLimit(NUMBER_LIMIT, "numbers in its result");
    }
  }

  result(): Result {
    const { by, stat } = this.query;
    if (by !== undefined) return { data: this.#grouped(by, stat!) };
    const ranked = this.#ranking?.entries(this.#tally ? undefined : this.report);
    if (this.#tally) {
      for (const { value } of ranked ?? []) this.#tally.add(value);
      const digits = this.#tally.digits();
      if (digits === undefined) {
        throw new SandboxError("CalculationError", `${this.report.path}: a standard deviation needs two numbers`);
      }
      const moments = this.#tally.moments();
      return { data: { kind: "number", digits }, ...moments && { moments } };
    }
    const { columns } = this.shape;
    if (columns) return { data: { kind: "table", columns, rows: ranked?.map(({ row }) => row) ?? this.#rows } };
    return { data: { kind: "numbers", values: ranked?.map(({ value }) => digitsOf(value)) ?? this.#numbers } };
  }

  #tallyOf(group: Group): Tally {
    const key = valueKey(group.name);
    const known = this.#groups.get(key);
    if (known) return known.tally;
    if (this.#groups.size === ROW_LIMIT) throw this.report.overLimit(ROW_LIMIT, "groups");
    const tally = new Tally(this.query.stat!);
    this.#groups.set(key, { name: group.name.trim() || "(blank)", order: group.order, tally });
    return tally;
  }

  #grouped(by: string, stat: Statistic): QueryData {
    const groups = [...this.#groups.values()].sort((a, b) => (a.order ?? 0) - (b.order ?? 0));
    let rows: Row[] = groups.map(({ name, tally }) => [name, tally.digits() ?? ""]);
    if (this.#ranking) {
      for (const row of rows) if (row[1]) this.#ranking.add(exact(row[1]), row);
      rows = this.#ranking.entries(this.report).map(({ row }) => row);
    }
    const { measure = stat } = this.shape;
    return { kind: "table", columns: [by, stat === "count" || measure === by ? stat : measure], rows };
  }
}

/** The first `size` entries in the order of their values, and one more to show a tie. */
class Ranking {
  readonly #entries: Entry[] = [];
  #bar?: Exact;

  constructor(private readonly size: number, private readonly direction: 1 | -1) {}

  add(value: Exact, row: Row): void {
    if (this.#bar && compare(value, this.#bar) * this.direction >= 0) return;
    if (this.#entries.push({ value, row: [...row] }) > 2 * this.size + 64) this.#prune();
  }

  entries(report?: Report): Entry[] {
    this.#prune();
    const [last, next] = this.#entries.slice(this.size - 1);
    if (next && compare(last.value, next.value) === 0) {
      report?.note("tie", undefined, `others tie at ${digitsOf(last.value)}; the first in the file were kept`);
    }
    return this.#entries.slice(0, this.size);
  }

  #prune(): void {
    this.#entries.sort((a, b) => compare(a.value, b.value) * this.direction).splice(this.size + 1);
    this.#bar = this.#entries[this.size]?.value;
  }
}
