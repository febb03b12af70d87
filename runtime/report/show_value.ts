import type { CallNode } from "../tree.ts";
import { type Arguments, fieldOf, type Item, mapPointers, type Pointer, type Value } from "../values.ts";
import { counted, cut } from "./phrases.ts";

/** One text of at most `limit` characters: the whole value if it fits, or else what it is and how it starts. */
export function showValue(value: Value, limit: number): string {
  const { text, whole } = opening(value, limit);
  return whole && text.length <= limit ? text : cut(`${describe(value)}: ${text}${whole ? "" : "…"}`, limit);
}

/** A call's arguments, with each `{ref}` shown as its value and every text cut at `limit`. */
export function showArguments(call: CallNode, limit: number): Arguments {
  const shown = mapPointers(Object.values(call.args), (pointer) => {
    const value = pointedAt(pointer, call);
    return value ? showValue(value, limit) : { ...pointer };
  });
  const texts = JSON.parse(JSON.stringify(shown, (_, item) => typeof item === "string" ? cut(item, limit) : item));
  return Object.fromEntries(Object.keys(call.args).map((name, index) => [name, texts[index]]));
}

export function pointedAt({ ref, field }: Pointer, { run }: CallNode): Value | undefined {
  const reference = run.tree.references.get(ref);
  return reference && fieldOf(reference.value, field ?? undefined);
}

export function showItem({ name, value }: Item, limit: number): string {
  const text = showValue(value, limit);
  const shown = value.kind === "list" ? `[${text}]` : text;
  return name === undefined ? shown : `${name}: ${shown}`;
}

/** Reads no more of the value than it takes to pass the limit. */
function opening(value: Value, limit: number): { text: string; whole: boolean } {
  switch (value.kind) {
    case "number":
      return { text: value.digits, whole: true };
    case "text":
      return { text: value.text, whole: true };
    case "file":
      return { text: value.start, whole: value.whole };
    case "list":
      if (value.items.length === 0) return { text: "none", whole: true };
      return joinUpTo(value.items, (item) => showItem(item, limit), ", ", limit);
    case "table":
      return joinUpTo([value.columns, ...value.rows], (row) => row.join(" | "), "\n", limit);
  }
}

function joinUpTo<Part>(
  parts: readonly Part[],
  show: (part: Part) => string,
  separator: string,
  limit: number,
): { text: string; whole: boolean } {
  let text = "";
  let used = 0;
  while (used < parts.length && text.length <= limit) text += (used ? separator : "") + show(parts[used++]);
  return { text, whole: used === parts.length };
}

function describe(value: Value): string {
  switch (value.kind) {
    case "number":
      return `a number of ${counted(value.digits.length, "character")}`;
    case "text":
      return `a text of ${counted(value.text.length, "character")}`;
    case "file":
      return `${value.file.path}, ${counted(value.file.size, "byte")}`;
    case "list":
      return `a list of ${counted(value.items.length, "item")}`;
    case "table":
      return `a table of ${counted(value.rows.length, "row")}`;
  }
}
