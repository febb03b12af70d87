import { runQuery, textSource } from "../../../sandbox/data/mod.ts";
import type { ToolContext } from "../../../runtime/tools/tool.ts";
import type { Described } from "../../../runtime/values.ts";

const FILES: Record<string, string> = {
  "a.txt": "1\n2\n3\n",
  "b.txt": "10\n",
  "gaps.txt": "1\nn/a\n2\n",
  "note.txt": "ring Al\n\nring Bo\n",
  "trips.csv": "date,from,nights\n2024-03-01,Leeds,2\n2024-03-09,York,9\n2024-04-01,Leeds,5\n",
};

const handle = (path: string) => ({ path, size: 0, version: "" });

/** A sandbox with a few files in memory, which can only open and query them. */
export const CONTEXT = {
  limits: { expressionLength: 10_000 },
  signal: new AbortController().signal,
  sandbox: {
    open: (path) => Promise.resolve(handle(path)),
    query: ({ path }, query) => runQuery(textSource(path, FILES[path]), query),
  } as ToolContext["sandbox"],
} as ToolContext;

export function file(path: string): Described {
  return { label: path, value: { kind: "file", file: handle(path), start: "", whole: false } };
}
