import { counted, cut, sentence } from "../../report/phrases.ts";
import { showItem, showValue } from "../../report/show_value.ts";
import type { Described, Item, Value } from "../../values.ts";

/** The most characters of a text or a file that an answer shows. */
export const CONTENT_LIMIT = 10_000;
const ITEMS_SHOWN = 100;
const LINE_LIMIT = 200;

/** Says what a value is and gives it. A value without a label is a sentence already. */
export function wordValue({ value, label }: Described): string {
  if (label === "") return value.kind === "text" ? content(value.text) : showValue(value, CONTENT_LIMIT);
  // Only an article is safe to capitalise: a label may also start with a file's name.
  const lead = label.replace(/^(?:the|an?|each|all|what) /, (article) => article[0].toUpperCase() + article.slice(1));
  switch (value.kind) {
    case "number":
      return `${lead}${/, rounded to [^,)]*$/.test(lead) ? "," : ""} is ${value.digits}.`;
    case "text":
      return withLead(lead, content(value.text));
    case "file":
      return withLead(
        value.file.path,
        content(value.start, value.whole ? undefined : counted(value.file.size, "byte")),
      );
    case "list":
      return wordList(lead, value.items);
    case "table":
      return value.rows.length === 0 ? `${lead}: none.` : `${lead}:\n${alignedTable(value)}`;
  }
}

function withLead(lead: string, text: string): string {
  if (text === "") return `${lead} is empty.`;
  return `${lead}:${text.includes("\n") ? "\n" : " "}${text}`;
}

function content(text: string, wholeSize?: string): string {
  const size = wholeSize ?? (text.length > CONTENT_LIMIT ? counted(text.length, "character") : undefined);
  const shown = cut(text, CONTENT_LIMIT).trimEnd();
  return size ? `${shown}\n(Only the start is shown, of ${size} in all.)` : shown;
}

function wordList(lead: string, items: readonly Item[]): string {
  if (items.length === 0) return `${lead}: none.`;
  const [{ name, value }] = items;
  if (items.length === 1 && name !== undefined) {
    // A fan-out over one file has that file in its label already; the winner among several is still named.
    if (lead.endsWith(` ${name}`) && !lead.endsWith(` and ${name}`)) return wordValue({ value, label: lead });
    if (value.kind === "number") return `${lead} is ${name} (${value.digits}).`;
  }
  const shown = items.slice(0, ITEMS_SHOWN).map((item) => showItem(item, LINE_LIMIT).trimEnd());
  const bareNumbers = items.every((item) => item.name === undefined && item.value.kind === "number");
  const body = bareNumbers ? ` ${sentence(shown.join(", "))}` : `\n${shown.join("\n")}`;
  return `${lead}:${body}${restNote(items.length, "item")}`;
}

function alignedTable({ columns, rows }: Extract<Value, { kind: "table" }>): string {
  const body = rows.slice(0, ITEMS_SHOWN);
  const lines = [columns, ...body].map((row) => row.map((cell) => cut(cell.replace(/\s+/g, " "), LINE_LIMIT)));
  const pads = columns.map((_, column) => {
    const width = Math.max(...lines.map((line) => line[column]?.length ?? 0));
    const isNumeric = body.every((row) => /^-?[\d.,]*$/.test(row[column] ?? ""));
    return (cell = ""): string => isNumeric ? cell.padStart(width) : cell.padEnd(width);
  });
  const text = lines.map((line) => pads.map((pad, column) => pad(line[column])).join("  ").trimEnd()).join("\n");
  return text + restNote(rows.length, "row");
}

function restNote(count: number, noun: string): string {
  return count > ITEMS_SHOWN ? `\n(Only the first ${ITEMS_SHOWN} are shown, of ${counted(count, noun)} in all.)` : "";
}
