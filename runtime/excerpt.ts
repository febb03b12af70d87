import type { Excerpt, Sandbox } from "../sandbox/types.ts";
import { valueText } from "./value_text.ts";
import type { Item, Value } from "./values.ts";

/**
 * A value's text, with its files read, of which a value holds only the starts. They are read up to `limit` characters
 * in all, so the text is right that far even if it is not `whole`.
 */
export async function excerptOf(value: Value, sandbox: Pick<Sandbox, "text">, limit: number): Promise<Excerpt> {
  let left = limit;
  let whole = true;
  async function withFilesRead(value: Value): Promise<Value> {
    if (value.kind === "list") {
      const items: Item[] = [];
      for (const item of value.items) items.push({ ...item, value: await withFilesRead(item.value) });
      return { ...value, items };
    }
    if (value.kind !== "file" || value.whole) return value;
    const excerpt = left > 0 ? await sandbox.text(value.file, { limit: left }) : { text: "", whole: false };
    left -= excerpt.text.length;
    whole &&= excerpt.whole;
    return { kind: "text", text: excerpt.text };
  }
  return { text: valueText(await withFilesRead(value)), whole };
}
