export interface Quote {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

// A single quote that touches a letter on its outer side is an apostrophe.
const TYPED = /"[^"]+"|“[^“”]+”|«[^«»]+»|`[^`]+`|(?<![\p{L}\p{N}])['‘](?:[^'‘’]|['’](?=\p{L}))+['’](?![\p{L}\p{N}])/gu;
// deno-lint-ignore no-control-regex -- JSON forbids these characters in a string
const WRITTEN = /"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[\da-f]{4})+"/gi;

/** A person's quotes hold their text as it is. A parent run writes JSON strings, so that any text can cross an ask. */
export function findQuotes(task: string, author: "person" | "run"): Quote[] {
  const written = author === "run" && task.search(WRITTEN) >= 0;
  return Array.from(task.matchAll(written ? WRITTEN : TYPED), ({ 0: quote, index }) => ({
    start: index,
    end: index + quote.length,
    text: written ? JSON.parse(quote) as string : quote.slice(1, -1),
  }));
}
