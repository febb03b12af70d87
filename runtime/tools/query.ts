import * as v from "valibot";
import { describeFilters } from "../../sandbox/data/query/filters.ts";
import { type Query, type QueryData, STATISTICS, TESTS } from "../../sandbox/data/query_types.ts";
import { nameOf, queryValue, STATISTIC_NAMES } from "../query_value.ts";
import type { Described, Value } from "../values.ts";
import { defineTool, textArgument, type Tool, type ToolContext, valueArgument } from "./tool.ts";

const UNIT_NAMES = { numbers: "numbers", lines: "lines", filled_lines: "non-blank lines" } as const;

const FILTER = v.strictObject({
  column: v.optional(textArgument("Left out: the one column that fits")),
  test: v.picklist(TESTS),
  // Models send a number where a filter compares with one.
  value: v.pipe(
    v.custom<string | number>((input) => typeof input === "string" || typeof input === "number", "Expected a text"),
    v.metadata({ type: "string", description: "A text or a number; for during, a month, a year or both" }),
  ),
});

function rankArgument(description: string): v.GenericSchema<number | string, number> {
  return v.pipe(
    v.custom<number | string>((input) => /^\d+$/.test(String(input)), "Expected a whole number"),
    v.metadata({ type: "integer", description }),
    v.transform(Number),
  );
}

export const QUERY: Tool = defineTool({
  name: "query",
  description: "Measures a file of numbers, a text file or a table (CSV), exactly and at any size: a statistic, " +
    "filtered rows, totals by a column or by month, the top rows.",
  args: {
    of: valueArgument("A file's path, or a reference to a file or to an earlier result"),
    stat: v.optional(v.pipe(v.picklist(STATISTICS), v.description("Left out: the values or rows themselves"))),
    unit: v.optional(v.pipe(
      v.picklist(["numbers", "lines", "filled_lines"]),
      v.description("What to count or list in a file that is not a table"),
    )),
    column: v.optional(textArgument("The column to measure")),
    times: v.optional(textArgument("A second column that multiplies the first, row by row")),
    where: v.optional(v.pipe(v.array(FILTER), v.description("Filters that must all hold"))),
    by: v.optional(textArgument("A column to group by, or month or year")),
    top: v.optional(rankArgument("Keep this many of the largest")),
    bottom: v.optional(rankArgument("Keep this many of the smallest")),
  },
  async run({ of, where, ...rest }, context) {
    const source = await opened(of, context);
    const filters = where?.map((filter) => ({ ...filter, value: String(filter.value) }));
    const { data, resolved, notes } = await queryValue(source, { ...rest, where: filters }, context);
    return {
      value: valueOf(data, resolved),
      label: labelOf(resolved, data, nameOf(source)),
      files: source.value.kind === "file" ? [source.value.file.path] : [],
      warnings: notes,
    };
  },
});

async function opened(of: Described, { sandbox }: ToolContext): Promise<Described> {
  if (of.value.kind !== "text") return of;
  return { ...of, value: { kind: "file", file: await sandbox.open(of.value.text), start: "", whole: false } };
}

function valueOf(data: QueryData, { unit, by }: Query): Value {
  if (data.kind === "numbers") {
    return { kind: "list", items: data.values.map((digits) => ({ value: { kind: "number", digits } })) };
  }
  if (data.kind === "table" && (unit === "lines" || unit === "filled_lines") && by === undefined) {
    return { kind: "list", items: data.rows.map(([text]) => ({ value: { kind: "text", text } })) };
  }
  return data;
}

function labelOf(query: Query, data: QueryData, source: string): string {
  const { stat, unit, column, times, where, by, top, bottom } = query;
  const measure = times === undefined ? column : `${column} times ${times}`;
  // Every row that passes a filter on the column has a value in it.
  const countsRows = stat === "count" && where?.some((filter) => filter.column === measure && filter.test !== "not");
  const things = measure === undefined || countsRows ? unit ? UNIT_NAMES[unit] : "rows" : `${measure} values`;
  const place = `in ${source}${where ? ` where ${describeFilters(where)}` : ""}`;
  const statistic = stat === "count"
    ? `${things === "numbers" ? "count" : "number"} of ${things}`
    : stat && `${STATISTIC_NAMES[stat]} of ${measure ?? "the numbers"}`;

  const size = top ?? bottom;
  if (size === undefined) return `the ${statistic ?? things}${by === undefined ? "" : ` by ${by}`} ${place}`;
  const ranked = (plural: string, singular = plural.slice(0, -1)): string =>
    `the ${top ? "top" : "bottom"} ${size === 1 ? singular : `${size} ${plural}`}`;
  if (by !== undefined) return `${ranked(`${by} groups`, by)} by the ${statistic} ${place}`;
  if (stat) return `the ${STATISTIC_NAMES[stat]} of ${ranked(things)} ${place}`;
  return `${
    measure !== undefined && data.kind === "table" ? `${ranked("rows")} by ${measure}` : ranked(things)
  } ${place}`;
}
