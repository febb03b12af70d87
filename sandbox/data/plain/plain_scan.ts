import { SandboxError } from "../../fault.ts";
import { isPlaceholder } from "../cells/amounts.ts";
import { digitsOf, ZERO } from "../cells/exact.ts";
import { NumberReader } from "../cells/readers.ts";
import { nameKey, quoted } from "../names.ts";
import { Collector, type Group } from "../query/collector.ts";
import { dateGroups, describeFilters, isComparison } from "../query/filters.ts";
import type { Report } from "../query/report.ts";
import { OneUnit, type Scan } from "../query/scan.ts";
import { isTotalLabel, Totals } from "../query/totals.ts";
import type { Query, QueryAnswer } from "../query_types.ts";
import { eachLine, type TextFile } from "../text.ts";
import { type Line, readLine } from "./line.ts";
import { columnFilter, type Item, labelsOf, LineDates, lineFilter } from "./line_filters.ts";
import { checkSeparators, styleOf } from "./style.ts";

const UNREAD: Line = { label: "", numbers: [] };
const SCALE = /\d (thousand|million|billion|bn)\b/i;
const RULE = /^\s*[-=_]{3,}\s*$/;

/** A query of a file that is not a table: of its numbers, or of its lines. */
export function plainScan(file: TextFile, query: Query, report: Report): Scan {
  const { stat, by, where: asked = [] } = query;
  if (query.times !== undefined) throw report.lacks("columns to multiply: it is not a table");
  const isRanked = (query.top ?? query.bottom) !== undefined;
  const needsNumbers = stat === "count" ? isRanked && by === undefined : stat !== undefined || isRanked;
  const unit = query.unit ?? (!needsNumbers && asked.some(({ test }) => test === "contains") ? "lines" : "numbers");
  if (unit !== "numbers" && needsNumbers) {
    throw new SandboxError("InvalidArgumentsError", "lines can be counted, listed and filtered, but not measured");
  }

  const style = styleOf(file);
  const setting = { style, report, allowsNone: stat === "count" };
  const columns = [query.column, ...asked.map(({ column, test }) => isComparison(test) ? column : undefined)];
  const filters = [
    ...[...new Set(columns)].flatMap((name) => name !== undefined && columnFilter(name, setting) || []),
    ...asked.map((filter) => lineFilter(filter, setting)),
  ];
  const size = by === undefined ? undefined : nameKey(by);
  const periods = size === "month" || size === "year" ? new LineDates(dateGroups(size, report), report) : undefined;
  const hasLabels = (by !== undefined || isRanked) && labelsOf(style).length > 0;
  if (by !== undefined && !periods && !hasLabels) throw report.lacks(`column ${quoted(by)}, and no labels to group by`);
  const groupOf = (item: Item): Group | undefined => periods ? periods.of(item) : { name: item.read.label };
  const numbers = new NumberReader(report);
  const readsLines = unit === "numbers" || by !== undefined || query.column !== undefined ||
    asked.some(({ test }) => test !== "contains");
  const resolvedBy = by === undefined ? undefined : periods ? size : "label";

  async function pass(): Promise<() => Omit<QueryAnswer, "notes">> {
    const header = unit !== "numbers" ? ["line"] : hasLabels ? ["label", "amount"] : undefined;
    const collector = new Collector({ ...query, by: resolvedBy }, { columns: header }, report);
    const totals = new Totals(report, query.column ? [{ test: "equals", value: query.column }, ...asked] : asked);
    const units = new OneUnit(report);
    let numbersSeen = 0;
    let ruleLine = -1;
    let doubtedLine = -1;

    function passes(item: Item): boolean {
      // Every filter sees every item, so that each can tell whether its value is anywhere.
      let all = true;
      for (const filter of filters) all = filter.passes(item) && all;
      return all;
    }

    /** Whether a line such as `rent 5k` would have counted, had its amount been read. */
    function passesUnread(read: Line, text: string, line: number): boolean {
      if (read.numbers.length > 0 || !read.unread) return false;
      return passes({ text, line, read: { ...read, label: read.label.replace(read.unread, "").trim() } });
    }

    function collect(item: Item, row: readonly string[]): void {
      const group = by === undefined ? undefined : groupOf(item);
      if (by === undefined || group) collector.add(item.number ?? ZERO, row, group);
    }

    function takeLine(text: string, line: number): void {
      if (unit === "filled_lines" && text.trim() === "") return;
      const read = readsLines ? readLine(text, style.commasSeparate) : UNREAD;
      const items = read.numbers.map((number): Item => ({ text, line, read, number: numbers.read(number, line) }));
      const [item] = (items.length ? items : [{ text, line, read }]).filter(passes);
      if (item) collect(item, [text]);
    }

    function takeNumbers(text: string, line: number): void {
      const read = readLine(text, style.commasSeparate);
      if (line <= style.titles.length) {
        if (read.numbers.length) report.note("title", line, `left out the title ${quoted(text)}`);
        else if (read.unread || isPlaceholder(text)) noteDoubts(read, text, line, report);
        return;
      }
      if (read.numbers.length === 0 && RULE.test(text)) ruleLine = line;
      else if (filters.length === 0 ? read.label !== "" : passesUnread(read, text, line)) {
        noteDoubts(read, text, line, report);
      }
      const label = read.label !== "" && isTotalLabel(read.label) ? read.label : undefined;
      const mayBeTotal = read.numbers.length === 1 && (label !== undefined || ruleLine === line - 1);
      for (const spelling of read.numbers) {
        const number = numbers.read(spelling, line)!;
        numbersSeen++;
        if (!mayBeTotal) totals.add(number, line);
        else if (totals.excludes(number, { line, label, isBare: read.date === undefined })) continue;
        const item = { text, line, read, number };
        if (!passes(item)) continue;
        if (filters.length > 0 && doubtedLine !== line && read.label !== "") noteDoubts(read, text, line, report);
        doubtedLine = line;
        if (needsNumbers) units.check(number.unit, line);
        collect(item, hasLabels ? [read.label, digitsOf(number)] : UNREAD.numbers);
      }
    }

    if (unit === "numbers") checkSeparators(style, report);
    let next = 1;
    for await (const block of file.blocks()) next = eachLine(block, next, unit === "numbers" ? takeNumbers : takeLine);

    return () => {
      if (unit === "numbers" && numbersSeen === 0) {
        if (stat !== "count") throw report.lacks("numbers");
        report.clear();
      }
      const where = filters.map((filter) => filter.resolved());
      periods?.finish();
      if (needsNumbers && collector.count === 0) {
        throw report.lacks(`numbers where ${describeFilters(where)}`);
      }
      totals.finish();
      return { ...collector.result(), resolved: { ...query, unit, column: undefined, where, by: resolvedBy } };
    };
  }

  return {
    pass,
    readers: [numbers, ...filters.flatMap(({ reader }) => reader ?? []), ...periods ? [periods.use.reader] : []],
  };
}

function noteDoubts({ numbers, unread, quantity }: Line, text: string, line: number, report: Report): void {
  if (quantity) report.note("quantity", line, `left out the ${quantity} in ${quoted(text)}, which is not money`);
  if (unread) report.note("unread", line, `left out ${quoted(unread)}, which is not plainly a number`);
  else if (numbers.length === 0) report.note("words", line, `left out ${quoted(text)}, which has no amount`);
  const scale = numbers.length > 0 && SCALE.exec(text)?.[1];
  if (scale) report.note("scale", line, `the number in ${quoted(text)} was taken without its ${quoted(scale)}`);
  if (numbers.length > 1) report.note("several", line, `every number in ${quoted(text)} was counted`);
}
