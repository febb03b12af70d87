import { SandboxError } from "../../fault.ts";
import { type Amount, parseAmount } from "../cells/amounts.ts";
import { digitsOf, type Exact, times, ZERO } from "../cells/exact.ts";
import type { NumberReader, Reader } from "../cells/readers.ts";
import { listed, nameKey, quoted } from "../names.ts";
import { Collector, type Group, type Row } from "../query/collector.ts";
import { dateGroups, describeFilters } from "../query/filters.ts";
import type { Report } from "../query/report.ts";
import { OneUnit, type Scan } from "../query/scan.ts";
import { Totals } from "../query/totals.ts";
import type { Query, QueryAnswer, QueryData } from "../query_types.ts";
import { isBlank } from "./layout.ts";
import { byDate, numberReader, rowFilter, type Setting, skipCell } from "./row_filters.ts";
import { RowSorter } from "./row_sorter.ts";
import { type Column, columnNamed, columnsNamed, dateColumn, numberColumn, sampleMark, type Table } from "./table.ts";

interface Grouping {
  readonly name: string;
  readonly column: Column;
  readonly reader?: Reader;
  of(row: Row, line: number): Group | undefined;
}

export function tableScan(table: Table, query: Query, report: Report): Scan {
  const { stat } = query;
  const isRanked = (query.top ?? query.bottom) !== undefined;
  const named = query.column === undefined ? undefined : columnNamed(table, query.column, report);
  const needsNumbers = stat === "count"
    ? isRanked && query.by === undefined
    : stat !== undefined || isRanked || query.times !== undefined;
  const wantsNumbers = needsNumbers || (named ? named.holds === "number" && !stat : query.unit === "numbers");
  const measured = wantsNumbers ? holdingNumbers(named ?? numberColumn(table, report), table, report) : undefined;
  const factor = query.times === undefined
    ? undefined
    : holdingNumbers(columnNamed(table, query.times, report), table, report);

  const setting = { table, report, measured: measured ?? (named?.holds === "number" ? named : undefined) };
  const filters = (query.where ?? []).map((filter) => rowFilter(filter, setting));
  const grouping = query.by === undefined ? undefined : groupingOf(query.by, setting);
  const [measures, factors] = [numberReader(setting), numberReader(setting)];
  // Even a count watches a column of numbers, to tell a total from the rows.
  const watched = measured ?? table.columns.findLast(({ holds }) => holds === "number");
  const currency = measured && columnsNamed(table, "currency").find((column) => column !== grouping?.column);
  const shown = isRanked || !named && !measured ? table.columns : measured ? undefined : [named!];
  const measure = factor ? `${measured?.name} × ${factor.name}` : measured?.name;
  const spellers = spellersFor(grouping || stat ? [] : shown ?? [], setting);
  const addsProduct = factor !== undefined && isRanked && !stat;

  async function pass(): Promise<() => Omit<QueryAnswer, "notes">> {
    const collector = new Collector(query, { columns: shown && table.header, measure }, report);
    const totals = new Totals(report, query.where);
    const sorter = new RowSorter(table, totals, report);
    const [units, factorUnits, currencies] = [new OneUnit(report), new OneUnit(report), new OneUnit(report)];
    if (table.amountAbove) report.note("above", table.amountAbove, "left out the figures above the table's header");
    const mixesAmounts = stat !== "count" && needsNumbers;

    function checked(amount: Amount | undefined, column: Column, row: Row, line: number, one: OneUnit): Exact | void {
      if (amount) {
        if (mixesAmounts) one.check(amount.unit, line);
        return amount;
      }
      if (isBlank(row[column.index]) && (factor || stat === "mean" || stat === "median" || stat === "stdev")) {
        report.note(`empty ${column.name}`, line, `left out a row with no ${column.name}`);
      }
      skipCell(row, column, line, "number", report);
    }

    await table.each((row, line) => {
      const cell = watched ? row[watched.index] ?? "" : "";
      const figure = measured ? measures.read(cell, line) : parseAmount(cell);
      if (!sorter.isData(row, figure, line)) return;
      for (const [{ index }, speller] of spellers) speller.read(row[index] ?? "", line);
      // Every filter sees every row, so that each can tell whether its value is anywhere.
      let passes = true;
      for (const filter of filters) passes = filter.passes(row, line) && passes;
      if (!passes) return;
      let value = measured ? checked(figure, measured, row, line, units) : ZERO;
      if (value && factor) {
        const other = checked(factors.read(row[factor.index] ?? "", line), factor, row, line, factorUnits);
        value = other && times(value, other);
      }
      if (!value || (named && !measured && !hasValue(row, named, line, report))) return;
      if (currency && mixesAmounts) currencies.check(row[currency.index]?.trim().toUpperCase() || undefined, line);
      const group = grouping?.of(row, line);
      if (grouping && !group) return;
      collector.add(value, addsProduct ? [...table.header.map((_, at) => row[at]), digitsOf(value)] : row, group);
    });

    return () => {
      const where = filters.map((filter) => filter.resolved());
      if (needsNumbers && collector.count === 0) {
        const condition = where.length ? ` where ${describeFilters(where)}` : "";
        throw report.lacks(`numbers in ${measure}${condition}`);
      }
      if (measured) totals.finish();
      const { data, moments } = collector.result();
      const column = (measured ?? named)?.name;
      const resolved = { ...query, unit: undefined, column, times: factor?.name, where, by: grouping?.name };
      if (data.kind !== "table") return { data, moments, resolved };
      if (grouping) return { data: { ...data, columns: [grouping.name, data.columns[1]] }, resolved };
      const product = addsProduct ? [{ name: measure!, index: table.header.length, holds: "text" } as const] : [];
      return { data: rowsOf(table, [...shown!, ...product], data.rows, spellers), resolved };
    };
  }

  const readers = [...filters, grouping].flatMap((user) => user?.reader ?? []);
  return { pass, readers: [measures, factors, ...readers, ...spellers.values()] };
}

function holdingNumbers(column: Column, table: Table, report: Report): Column {
  if (column.holds === "number" || column.holds === "nothing") return column;
  // A column with some numbers is read, so that the fault can name the first cell that is not one.
  if (table.sample.some((row) => parseAmount(row[column.index] ?? ""))) return column;
  const options = table.columns.filter(({ holds }) => holds === "number").map(({ name }) => name);
  const example = table.sample.map((row) => row[column.index]).find((cell) => !isBlank(cell));
  const hint = options.length ? `; numbers are in ${listed(options)}` : "";
  throw new SandboxError(
    "NoMatchError",
    `${report.path}: column ${column.name} holds no numbers, but cells like ${quoted(example!)}${hint}`,
    options.length ? { of: "column", given: column.name, options } : undefined,
  );
}

function hasValue(row: Row, column: Column, line: number, report: Report): boolean {
  const cell = row[column.index];
  if (isBlank(cell)) return false;
  if (column.holds !== "number" || parseAmount(cell)) return true;
  skipCell(row, column, line, "number", report);
  return false;
}

function groupingOf(by: string, { table, report }: Setting): Grouping {
  const size = nameKey(by);
  const [own] = columnsNamed(table, by);
  if ((size === "month" || size === "year") && (!own || own.holds === "date")) {
    const column = own ?? dateColumn(table, size === "month", report);
    const use = dateGroups(size, report);
    return { name: own?.name ?? size, column, reader: use.reader, of: byDate(use, column, report) };
  }
  const column = columnNamed(table, by, report);
  return { name: column.name, column, of: (row) => ({ name: row[column.index] ?? "" }) };
}

/** Rows leave their semicolons behind, and then `1.234` would pass for a decimal. So it is settled first. */
function spellersFor(columns: readonly Column[], setting: Setting): Map<Column, NumberReader> {
  const { table } = setting;
  const numeric = columns.filter(({ holds }) => holds === "number");
  if (numeric.length === 0 || table.delimiter !== ";" || sampleMark(table)) return new Map();
  return new Map(numeric.map((column) => [column, numberReader(setting)]));
}

/** Cells stay as the file has them, except that decimal commas become points: a few rows alone might not show them. */
function rowsOf(
  table: Table,
  columns: readonly Column[],
  rows: readonly Row[],
  spellers: ReadonlyMap<Column, NumberReader>,
): QueryData {
  const hasCommas = sampleMark(table) === ",";
  const cellOf = (row: Row, column: Column): string => {
    const cell = row[column.index]?.trim() ?? "";
    const isRespelled = hasCommas || spellers.get(column)?.mark === ",";
    const amount = isRespelled && column.holds === "number" && /[.,]/.test(cell) ? parseAmount(cell) : undefined;
    return amount ? `${digitsOf(amount.withComma ?? amount)}${amount.unit ? ` ${amount.unit}` : ""}` : cell;
  };
  return {
    kind: "table",
    columns: columns.map(({ name }) => name),
    rows: rows.map((row) => columns.map((column) => cellOf(row, column))),
  };
}
