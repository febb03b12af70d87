import { SandboxError } from "../../fault.ts";
import { parseAmount } from "../cells/amounts.ts";
import { compareWithPeriod, parseDate, type Period, periodOf } from "../cells/dates.ts";
import { compare, type Exact } from "../cells/exact.ts";
import { DateReader } from "../cells/readers.ts";
import { blurred, fold, quoted, valueKey } from "../names.ts";
import type { Filter } from "../query_types.ts";
import type { Group } from "./collector.ts";
import type { Report } from "./report.ts";

type Test = Filter["test"];

const ACCEPTS: Readonly<Record<Test, (order: number) => boolean>> = {
  equals: (order) => order === 0,
  during: (order) => order === 0,
  contains: (order) => order === 0,
  not: (order) => order !== 0,
  above: (order) => order > 0,
  below: (order) => order < 0,
  at_least: (order) => order >= 0,
  at_most: (order) => order <= 0,
};

const PHRASES: Readonly<Record<Test, string>> = {
  equals: "is",
  not: "is not",
  contains: "contains",
  above: "is above",
  below: "is below",
  at_least: "is at least",
  at_most: "is at most",
  during: "is in",
};

/** "from is Leeds and nights is above 2" */
export function describeFilters(where: readonly Filter[]): string {
  return where.map((filter) => `${subjectOf(filter)} ${PHRASES[filter.test]} ${filter.value}`).join(" and ");
}

function subjectOf(filter: Filter): string {
  if (filter.column !== undefined) return filter.column;
  if (filter.test === "contains") return "the line";
  return comparesDates(filter) ? "the date" : parseAmount(filter.value) ? "the number" : "the label";
}

export function isComparison(test: Test): boolean {
  return test === "above" || test === "below" || test === "at_least" || test === "at_most";
}

/** Whether a comparison is with a date, such as `2024-03-01`, and not with a number. */
export function comparesDates({ test, value }: Filter): boolean {
  return test === "during" || (isComparison(test) && !parseAmount(value) && parseDate(value) !== undefined);
}

/** Whether a text contains the filter's value, or else is that value. */
export function textTest({ test, value }: Filter, report: Report): (text: string, line: number) => boolean {
  const key = test === "contains" ? fold : valueKey;
  const fits = (text: string, wanted: string): boolean => test === "contains" ? text.includes(wanted) : text === wanted;
  const wanted = key(value);
  const undecoded = blurred(wanted);
  if (!undecoded.includes("\uFFFD")) return (text) => fits(key(text), wanted);
  return (text, line) => {
    if (!text.includes("\uFFFD")) return fits(key(text), wanted);
    if (!fits(blurred(key(text)), undecoded)) return false;
    report.note("blurred", line, `${quoted(text)} is not UTF-8, so any accented letter in it matched ${quoted(value)}`);
    return true;
  };
}

export function numberTest({ test, value }: Filter): (number: Exact) => boolean {
  const bound = parseAmount(value);
  if (!bound) throw new SandboxError("InvalidArgumentsError", `${test} takes a number, not ${quoted(value)}`);
  const accepts = ACCEPTS[test];
  return (number) => accepts(compare(number, bound));
}

/** Something that is worked out from the date of each row. */
export interface DateUse<Result> {
  readonly reader: DateReader;
  /** Undefined if the text is not a date. */
  of(text: string, line: number): Result | undefined;
}

export function dateTest({ test, value }: Filter, report: Report): DateUse<boolean> {
  const period = parseDate(/^(?:0?[1-9]|1[0-2])$/.test(value) ? `${value}/2000` : value);
  if (!period || (period.monthFirst && !period.isDotted)) {
    const forms = "a month, a year or a date, such as March, 2024, March 2024 or 2024-03-01";
    throw new SandboxError("InvalidArgumentsError", `${test} takes ${forms}, not ${quoted(value)}`);
  }
  const wanted: Period = value.length > 2 ? period : { month: period.month };
  const years = new Set<number | undefined>();
  return dateUse(report, wanted.month !== undefined, (date, line) => {
    const order = compareWithPeriod(date, wanted);
    if (order === 0 && wanted.year === undefined && !years.has(date.year) && years.add(date.year).size === 2) {
      report.note("years", line, `${value} of more than one year was included`);
    }
    return order === undefined ? undefined : ACCEPTS[test](order);
  });
}

export function dateGroups(size: "month" | "year", report: Report): DateUse<Group> {
  return dateUse(report, size === "month", (date) => periodOf(date, size));
}

function dateUse<Result>(
  report: Report,
  needsMonth: boolean,
  use: (date: Period, line: number) => Result | undefined,
): DateUse<Result> {
  const reader = new DateReader(report, needsMonth);
  return {
    reader,
    of(text: string, line: number): Result | undefined {
      const date = reader.read(text, line);
      if (!date) return undefined;
      const result = use(date, line);
      if (result === undefined) {
        throw report.ambiguous(line, `${quoted(text)} lacks the month or year that is asked for`);
      }
      return result;
    },
  };
}
