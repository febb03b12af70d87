import { isPlaceholder, parseAmount } from "../cells/amounts.ts";
import { parseDate } from "../cells/dates.ts";
import type { Exact } from "../cells/exact.ts";
import { NumberReader, type Reader } from "../cells/readers.ts";
import { quoted } from "../names.ts";
import type { Row } from "../query/collector.ts";
import { comparesDates, dateTest, type DateUse, isComparison, numberTest, textTest } from "../query/filters.ts";
import type { Report } from "../query/report.ts";
import { skipsTotals } from "../query/totals.ts";
import type { Filter } from "../query_types.ts";
import { isBlank } from "./layout.ts";
import {
  type Column,
  columnNamed,
  dateColumn,
  numberColumn,
  onlyOne,
  sampleMark,
  sampleValues,
  type Table,
} from "./table.ts";

export interface RowFilter {
  readonly reader?: Reader;
  passes(row: Row, line: number): boolean;
  /** After the last row: the filter as the file spells it. Throws if its value was nowhere, or in two columns. */
  resolved(): Filter;
}

export interface Setting {
  readonly table: Table;
  readonly report: Report;
  readonly measured?: Column;
}

export function numberReader({ table, report }: Setting): NumberReader {
  return new NumberReader(report, { delimiter: table.delimiter, mark: () => sampleMark(table) });
}

/** For a cell that is not what its column holds: notes one that says it has no value, and refuses any other. */
export function skipCell(row: Row, { name, index }: Column, line: number, kind: string, report: Report): void {
  const cell = row[index];
  if (isBlank(cell)) return;
  if (!isPlaceholder(cell)) throw report.ambiguous(line, `${quoted(cell)} in column ${name} is not a ${kind}`);
  report.note(`placeholder ${name}`, line, `left out a row whose ${name} is ${quoted(cell)}`);
}

/** Works something out from a row's date; a row without one is left out. */
export function byDate<Result>(
  use: DateUse<Result>,
  column: Column,
  report: Report,
): (row: Row, line: number) => Result | undefined {
  return (row, line) => {
    const cell = row[column.index] ?? "";
    const result = use.of(cell, line);
    if (result !== undefined) return result;
    if (isBlank(cell)) report.note("undated", line, `left out a row with no ${column.name}`);
    skipCell(row, column, line, "date", report);
    return undefined;
  };
}

export function rowFilter(filter: Filter, setting: Setting): RowFilter {
  const { table, report } = setting;
  const named = filter.column === undefined ? undefined : columnNamed(table, filter.column, report);
  const period = filter.test === "contains" ? undefined : parseDate(filter.value);
  if (comparesDates(filter) || (period && named?.holds === "date")) {
    const column = named ?? dateColumn(table, period?.year === undefined || period.month !== undefined, report);
    const use = dateTest(filter, report);
    const test = byDate(use, column, report);
    const resolved = { ...filter, column: column.name };
    return { reader: use.reader, passes: (row, line) => test(row, line) === true, resolved: () => resolved };
  }
  if (isComparison(filter.test)) {
    return comparison(filter, named ?? setting.measured ?? numberColumn(table, report), setting);
  }
  return textFilter(filter, named, setting);
}

function comparison(filter: Filter, column: Column, setting: Setting): RowFilter {
  const reader = numberReader(setting);
  const test = numberTest(filter);
  return {
    reader,
    passes(row: Row, line: number): boolean {
      const number = reader.read(row[column.index] ?? "", line);
      if (!number) skipCell(row, column, line, "number", setting.report);
      return number !== undefined && test(number);
    },
    resolved: () => ({ ...filter, column: column.name }),
  };
}

function textFilter(filter: Filter, named: Column | undefined, setting: Setting): RowFilter {
  const { table, report } = setting;
  const { test, value } = filter;
  const columns = named ? [named] : table.columns;
  const hasText = textTest(filter, report);
  const reader = test !== "contains" && parseAmount(value) ? numberReader(setting) : undefined;
  const isEqual: ((number: Exact) => boolean) | undefined = reader && numberTest({ test: "equals", value });
  const spellings = new Map<Column, string>();

  function matches(cell: string, column: Column, line: number): boolean {
    const number = column.holds === "number" ? reader?.read(cell, line) : undefined;
    return number ? isEqual!(number) : hasText(cell, line);
  }

  return {
    reader,
    passes(row: Row, line: number): boolean {
      let isFound = false;
      for (const column of columns) {
        const cell = row[column.index] ?? "";
        if (!matches(cell, column, line)) continue;
        if (!spellings.has(column)) spellings.set(column, cell.includes("\uFFFD") ? value : cell.trim());
        isFound = true;
      }
      return isFound !== (test === "not");
    },
    resolved(): Filter {
      const found = [...spellings.keys()].sort((a, b) => a.index - b.index);
      if (found.length === 0) {
        if (skipsTotals(filter)) return { ...filter, column: named?.name };
        const known = columns.filter((column) => named || column.holds === "text");
        const what = `${named?.name ?? "cell"} that ${test === "contains" ? "contains" : "is"} ${quoted(value)}`;
        // Columns of a few kinds are likelier meant than columns of names or ids.
        const values = known.map((column) => sampleValues(table, column)).sort((a, b) => a.length - b.length);
        throw report.unknown(what, "value", value, values.flat());
      }
      if (test === "contains") return found.length > 1 ? filter : { column: found[0].name, test, value };
      const column = onlyOne(found, `each hold ${quoted(value)}`, report);
      return { column: column.name, test, value: spellings.get(column)! };
    },
  };
}
