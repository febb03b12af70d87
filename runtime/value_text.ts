import { parseAmount } from "../sandbox/data/cells/amounts.ts";
import { digitsOf, exact } from "../sandbox/data/cells/exact.ts";
import { toCsv } from "../sandbox/data/table/csv.ts";
import type { Item, Value } from "./values.ts";

/** A value as it is saved in a file, with no line end after the last line. */
export function valueText(value: Value): string {
  switch (value.kind) {
    case "number":
      return value.digits;
    case "text":
      return value.text;
    case "file":
      return value.start;
    case "table":
      return tableText([value.columns, ...value.rows]);
    case "list":
      return value.items.map(itemText).join("\n");
  }
}

function itemText({ name, value }: Item): string {
  const text = valueText(value);
  if (name === undefined) return text;
  return `${asText(name)}:${text.includes("\n") ? "\n" : " "}${text}`;
}

function tableText(rows: readonly (readonly string[])[]): string {
  return toCsv(rows.map((row) => row.map(asText)));
}

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
function asText(cell: string): string {
  const isFormula = /^\s*[=@]|^[\t\r]/.test(cell) || (/^\s*[-+]./s.test(cell) && !parseAmount(cell));
  return isFormula ? `'${cell}` : cell;
}

/** JSON from a model or a user's tool, as a value. An object is a list of named items. */
export function toValue(json: unknown): Value {
  if (typeof json === "bigint" || (typeof json === "number" && Number.isFinite(json))) {
    return { kind: "number", digits: digitsOf(exact(String(json))) };
  }
  if (Array.isArray(json)) return { kind: "list", items: json.map((item) => ({ value: toValue(item) })) };
  if (typeof json === "object" && json !== null) {
    return { kind: "list", items: Object.entries(json).map(([name, item]) => ({ name, value: toValue(item) })) };
  }
  return { kind: "text", text: String(json ?? "") };
}
