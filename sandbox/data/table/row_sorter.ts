import { parseAmount } from "../cells/amounts.ts";
import { parseDate } from "../cells/dates.ts";
import type { Exact } from "../cells/exact.ts";
import { fold, quoted } from "../names.ts";
import type { Row } from "../query/collector.ts";
import type { Report } from "../query/report.ts";
import { isTotalLabel, type Totals } from "../query/totals.ts";
import { isBlank, isRule } from "./layout.ts";
import type { Column, Table } from "./table.ts";

/** Tells a table's data from what people put among it: blank rows, remarks, units, a repeated header, totals. */
export class RowSorter {
  readonly #labels: readonly Column[];
  readonly #width: number;
  #isFirst = true;

  constructor(private readonly table: Table, private readonly totals: Totals, private readonly report: Report) {
    this.#labels = table.columns.filter(({ holds }, position) =>
      position === 0 || holds === "text" || holds === "date"
    );
    this.#width = table.columns.at(-1)!.index + 1;
  }

  /** `figure` is the row's number in the column that is watched for totals. */
  isData(row: Row, figure: Exact | undefined, line: number): boolean {
    const { header } = this.table;
    const isOrdinary = figure !== undefined && row.length === header.length && row[0] !== header[0];
    if (!isOrdinary && this.#isAside(row, line)) return false;
    this.#isFirst = false;
    let label: string | undefined;
    let others = 0;
    for (const { index } of this.#labels) {
      const cell = row[index];
      if (!cell) continue;
      if (label === undefined && isTotalLabel(cell)) label = cell;
      else others++;
    }
    if (label !== undefined || others === 0) {
      return !this.totals.excludes(figure, { line, label, isBare: others === 0 });
    }
    this.totals.add(figure, line);
    return true;
  }

  #isAside(row: Row, line: number): boolean {
    const { header } = this.table;
    const filled = row.filter((cell) => !isBlank(cell));
    if (filled.length === 0 || isRule(row)) return true;
    const leaveOut = (kind: string, what: string): boolean => {
      this.report.note(kind, line, `left out ${what}`);
      return true;
    };
    if (header.every((name, index) => fold(name) === fold(row[index] ?? ""))) {
      return leaveOut("header", "a repeated header");
    }
    if (this.#isRemark(row, filled)) {
      return leaveOut("remark", `${quoted(filled.join(" "))}, which is not a row of data`);
    }
    if (row.slice(header.length).some((cell) => !isBlank(cell))) {
      const cause = `the row has ${row.length} cells and the header ${header.length}`;
      throw this.report.ambiguous(line, `${cause}: put quotes round a cell that holds the delimiter`);
    }
    if (row.length < this.#width) {
      this.report.note(
        "short",
        line,
        `the row has ${row.length} of ${this.#width} cells; the last were taken as empty`,
      );
    }
    return false;
  }

  #isRemark(row: Row, filled: Row): boolean {
    const { columns } = this.table;
    if (filled.some((cell) => parseAmount(cell) ?? (/\d/.test(cell) && parseDate(cell)))) return false;
    if (columns.length === 1) return row[0].startsWith("#") && !/^#[A-Z]/.test(row[0]);
    const hasFigures = columns.some(({ holds }) => holds === "number" || holds === "date");
    if (row.length !== this.table.header.length) return hasFigures || filled.length === 1;
    if (filled.length === 1 && !isBlank(row[0])) return columns[0].holds !== "text" || /^#|: /.test(row[0]);
    // Units under the header.
    if (!this.#isFirst || !hasFigures) return false;
    return columns[0].holds !== "text" || isBlank(row[0]) || filled.every((cell) => /^\s*[([]/.test(cell));
  }
}
