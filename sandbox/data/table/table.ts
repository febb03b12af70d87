import { type DecimalMark, isPlaceholder, parseAmount } from "../cells/amounts.ts";
import { parseDate } from "../cells/dates.ts";
import { blurred, fold, listed, nameKey, quoted, wordsOf } from "../names.ts";
import type { Row } from "../query/collector.ts";
import { MOST_OPTIONS, type Report } from "../query/report.ts";
import type { TextFile } from "../text.ts";
import { eachRow, parseBlock, type RowVisitor } from "./csv.ts";
import { isBlank, isRule, type Layout } from "./layout.ts";

export interface Column {
  readonly name: string;
  readonly index: number;
  /** Judged by the start of the table; `nothing` if no cell there is filled. */
  readonly holds: "number" | "date" | "text" | "nothing";
}

export interface Table {
  readonly columns: readonly Column[];
  readonly header: Row;
  readonly delimiter?: string;
  readonly amountAbove?: Layout["amountAbove"];
  /** The first rows. */
  readonly sample: readonly Row[];
  /** Visits every row below the header. */
  each(visit: RowVisitor): Promise<void> | void;
}

const CELLS_JUDGED = 200;
const IDENTIFIER = /^(?:.*[\s_-])?(?:id|no\.?|nr|#|index|row|year|zip|postcode|phone|code)$|^column 1$/i;

export function fileTable(file: TextFile, layout: Layout): Table {
  const { delimiter, header, offset, line: firstLine, hasHeader, amountAbove } = layout;
  const belowHeader = (visit: RowVisitor): RowVisitor => (row, line) => {
    if (line > firstLine || !hasHeader) visit(row, line);
  };
  const sample: Row[] = [];
  parseBlock(file.head.slice(offset), delimiter, firstLine, belowHeader((row) => sample.push([...row])));
  return {
    header,
    delimiter,
    amountAbove,
    sample,
    columns: columnsOf(header, sample),
    each: (visit) => eachRow(file, delimiter, layout, belowHeader(visit)),
  };
}

export function memoryTable(header: Row, rows: readonly Row[]): Table {
  const each = (visit: RowVisitor): void => rows.forEach((row, index) => visit(row, index + 2));
  return { header, delimiter: ",", sample: rows, columns: columnsOf(header, rows), each };
}

function columnsOf(header: Row, sample: readonly Row[]): Column[] {
  return header.flatMap((cell, index) => {
    const holds = isPackedDates(cell, sample, index) ? "date" : judge(sample, index);
    const name = cell.trim().replace(/\s+/g, " ").replace(index === 0 ? /^# (?=.)/ : /^$/, "");
    return name === "" && holds === "nothing" ? [] : { name: name || `column ${index + 1}`, index, holds };
  });
}

/** Only its header tells `20240301` from an amount. */
function isPackedDates(name: string, sample: readonly Row[], index: number): boolean {
  const first = sample.find((row) => !isBlank(row[index]))?.[index].trim() ?? "";
  return /dat(?:e|um)|day|posted/i.test(name) && /^\d{8}$/.test(first) && parseDate(first) !== undefined;
}

function judge(sample: readonly Row[], index: number): Column["holds"] {
  let [cells, numbers, dates] = [0, 0, 0];
  for (const row of sample) {
    const cell = row[index];
    if (isBlank(cell) || isPlaceholder(cell)) continue;
    if (parseAmount(cell)) numbers++;
    else if (/\d/.test(cell) && parseDate(cell)) dates++;
    if (++cells === CELLS_JUDGED) break;
  }
  return cells === 0 ? "nothing" : numbers >= cells / 2 ? "number" : dates >= cells / 2 ? "date" : "text";
}

/** The distinct cells of a column at the start of the table. */
export function sampleValues({ sample }: Table, { index }: Column): string[] {
  const cells = sample.filter((row) => !isBlank(row[index]) && !isRule(row)).map((row) => row[index].trim());
  return [...new Set(cells)];
}

/** The decimal mark that the number columns show, if they show just one. */
export function sampleMark({ columns, sample }: Table): DecimalMark | undefined {
  const marks = new Set<DecimalMark | undefined>();
  for (const { index, holds } of columns) {
    if (holds === "number") { for (const row of sample) marks.add(parseAmount(row[index] ?? "")?.mark); }
  }
  marks.delete(undefined);
  return marks.size === 1 ? [...marks][0] : undefined;
}

/** The columns that a name could mean, by the closest way of matching that finds any. */
export function columnsNamed({ columns }: Table, name: string): Column[] {
  const withoutUnit = (text: string): string => nameKey(text.replace(/\s*[([].*[)\]]$/, ""));
  const wordsOnly = (text: string): string => nameKey(wordsOf(text).join(""));
  for (const key of [(text: string): string => text.trim(), fold, nameKey, withoutUnit, wordsOnly]) {
    const wanted = key(name);
    const found = columns.filter((column) => key(column.name) === wanted);
    if (found.length && wanted) return found;
  }
  const undecoded = columns.filter((column) => column.name.includes("\uFFFD"));
  const wanted = nameKey(blurred(name));
  return undecoded.filter((column) => [nameKey, withoutUnit].some((key) => key(blurred(column.name)) === wanted));
}

export function columnNamed(table: Table, name: string, report: Report): Column {
  const found = columnsNamed(table, name);
  if (found.length === 0) {
    throw report.unknown(`column ${quoted(name)}`, "column", name, table.columns.map((column) => column.name));
  }
  return onlyOne(found, `could each be ${quoted(name)}`, report, name);
}

/** The column that is meant where none is named. Columns that number the rows, such as `id` and `year`, give way. */
export function numberColumn(table: Table, report: Report): Column {
  const all = table.columns.filter(({ holds }) => holds === "number");
  if (all.length === 0) throw report.lacks(table.sample.length ? "column of numbers" : "rows below its header");
  const measures = all.filter(({ name }) => !IDENTIFIER.test(name));
  if (all.length === 1 || measures.length !== 1) return onlyOne(all, "hold numbers", report);
  const others = all.filter((column) => column !== measures[0]).map(({ name }) => name);
  report.note("column", undefined, `no column was named, so ${measures[0].name} was used and not ${listed(others)}`);
  return measures[0];
}

/** The column of dates, or else of months or years. */
export function dateColumn(table: Table, needsMonth: boolean, report: Report): Column {
  const dates = table.columns.filter(({ holds }) => holds === "date");
  const found = dates.length ? dates : columnsNamed(table, needsMonth ? "month" : "year");
  if (found.length === 0) throw report.lacks("column of dates");
  return onlyOne(found, "hold dates", report);
}

export function onlyOne(columns: readonly Column[], what: string, report: Report, given?: string): Column {
  if (columns.length === 1) return columns[0];
  const options = columns.slice(0, MOST_OPTIONS).map(({ name }) => name);
  const names = listed(columns.length > MOST_OPTIONS ? [...options, "more"] : options);
  const fix = new Set(options).size === 1 ? "rename one" : "name one";
  const candidates = { of: "column", options, ...given !== undefined && { given } } as const;
  throw report.ambiguous(undefined, `the columns ${names} ${what}: ${fix}`, candidates);
}
