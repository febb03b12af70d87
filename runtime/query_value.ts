import { queryTable, runQuery, textSource } from "../sandbox/data/mod.ts";
import type { Query, QueryAnswer, Statistic } from "../sandbox/data/query_types.ts";
import { valueText } from "./value_text.ts";
import type { Described } from "./values.ts";
import type { ToolContext } from "./tools/tool.ts";

export const STATISTIC_NAMES: Readonly<Record<Statistic, string>> = {
  sum: "sum",
  mean: "mean",
  median: "median",
  stdev: "standard deviation",
  min: "minimum",
  max: "maximum",
  count: "number",
};

/** A file is streamed in the sandbox; any other value goes through the same code here. */
export function queryValue({ value, label }: Described, query: Query, context: ToolContext): Promise<QueryAnswer> {
  if (value.kind === "file") return context.sandbox.query(value.file, query);
  if (value.kind === "table") return queryTable({ ...value, name: label }, query);
  if (value.kind === "list" && value.items.length > 0 && value.items.every(({ name }) => name !== undefined)) {
    const rows = value.items.map((item) => [item.name!, valueText(item.value)]);
    return queryTable({ name: label, columns: ["name", "value"], rows }, query);
  }
  return runQuery(textSource(label, valueText(value)), query);
}

/** What a value is called in a label. */
export function nameOf({ value, label }: Described): string {
  return value.kind === "file" ? value.file.path : label;
}
