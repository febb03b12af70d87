import { parseAmount } from "../cells/amounts.ts";
import type { Exact } from "../cells/exact.ts";
import type { Reader } from "../cells/readers.ts";
import { nameKey, nearest, quoted, wordsOf } from "../names.ts";
import { comparesDates, dateTest, type DateUse, isComparison, numberTest, textTest } from "../query/filters.ts";
import type { Report } from "../query/report.ts";
import { skipsTotals } from "../query/totals.ts";
import type { Filter } from "../query_types.ts";
import { type Line, readLine } from "./line.ts";
import type { Style } from "./style.ts";

// What people call the numbers of a list such as `rent 950`, which has no header to name them.
const ANY_AMOUNT = /^(?:amount|cost|expense|price|spend(?:ing)?|value)$/;

/** What a filter sees: a line, and one of its numbers if it has any. */
export interface Item {
  readonly text: string;
  readonly line: number;
  readonly read: Line;
  readonly number?: Exact;
}

export interface LineFilter {
  readonly reader?: Reader;
  passes(item: Item): boolean;
  /** After the last line: the filter as the file spells it. Throws if its value was nowhere. */
  resolved(): Filter;
}

export interface Setting {
  readonly style: Style;
  readonly report: Report;
  /** Whether it is an answer that no line contains a text, as it is when lines are counted. */
  readonly allowsNone: boolean;
}

/** Works something out from a line's date, which may be its whole label, as in `March 950`. */
export class LineDates<Result> {
  #isFound = false;

  constructor(readonly use: DateUse<Result>, private readonly report: Report) {}

  of({ read, line, number }: Item): Result | undefined {
    const result = this.use.of(read.date ?? read.label, line);
    if (result !== undefined) this.#isFound = true;
    else if (number) this.report.note("undated", line, "left out a number with no date");
    return result;
  }

  finish(): void {
    if (!this.#isFound) throw this.report.lacks("dates");
  }
}

export function lineFilter({ test, value }: Filter, setting: Setting): LineFilter {
  const filter = { test, value };
  if (comparesDates(filter)) {
    const dates = new LineDates(dateTest(filter, setting.report), setting.report);
    const resolved = (): Filter => {
      dates.finish();
      return filter;
    };
    return { reader: dates.use.reader, passes: (item) => dates.of(item) === true, resolved };
  }
  if (isComparison(test) || (test !== "contains" && parseAmount(value))) {
    const accepts = numberTest(filter);
    return { passes: ({ number }) => number !== undefined && accepts(number), resolved: () => filter };
  }
  const hasText = textTest(filter, setting.report);
  let spelling: string | undefined;
  return {
    passes({ text, line, read }: Item): boolean {
      const match = test === "contains"
        ? hasText(text, line) ? value : undefined
        : [read.label, text].find((whole) => hasText(whole, line));
      spelling ??= match?.includes("\uFFFD") ? value : match?.trim();
      return (match !== undefined) !== (test === "not");
    },
    resolved(): Filter {
      if (spelling !== undefined) return { test, value: spelling };
      if (skipsTotals(filter)) return filter;
      const known = test === "contains" ? setting.style.sample.flatMap(wordsOf) : labelsOf(setting.style);
      const what = `line that ${test === "contains" ? "contains" : "is, or is labelled,"} ${quoted(value)}`;
      if (test !== "contains" || !setting.allowsNone) throw setting.report.unknown(what, "value", value, known);
      const near = nearest(value, known);
      if (near.length) {
        setting.report.note("near", undefined, `no line contains ${quoted(value)}, but one has ${quoted(near[0])}`);
      }
      return filter;
    },
  };
}

/** A column named in a file that has none: the file's own title means all of it, and a label picks its lines. */
export function columnFilter(name: string, { style, report }: Setting): LineFilter | undefined {
  const key = nameKey(name);
  const mentions = (text: string): boolean =>
    nameKey(text) === key || wordsOf(text).some((word) => nameKey(word) === key);
  const labels = labelsOf(style);
  const isLabel = labels.some((label) => nameKey(label) === key);
  if (!isLabel && style.titles.some(mentions)) return undefined;
  if (labels.length > 0 && ANY_AMOUNT.test(key) && !labels.some(mentions)) {
    report.note("column", undefined, `no label is ${quoted(name)}, so it was taken to mean the amounts`);
    return undefined;
  }
  let spelling: string | undefined;
  return {
    passes({ read: { label, numbers } }: Item): boolean {
      const isMatch = numbers.length > 0 && (isLabel ? nameKey(label) === key : mentions(label));
      if (isMatch) spelling ??= label;
      return isMatch;
    },
    resolved(): Filter {
      if (spelling !== undefined) {
        return isLabel ? { test: "equals", value: spelling } : { test: "contains", value: name };
      }
      const known = [...labels, ...style.titles.map((title) => title.trim())];
      throw report.unknown(`column or label ${quoted(name)}`, "column", name, known);
    },
  };
}

export function labelsOf({ sample, titles, commasSeparate }: Style): string[] {
  const lines = sample.slice(titles.length).map((text) => readLine(text, commasSeparate));
  const numbered = lines.filter(({ numbers }) => numbers.length > 0);
  return (numbered.length ? numbered : lines).map(({ label }) => label).filter((label) => label !== "");
}
