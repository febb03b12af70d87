import assert from "node:assert/strict";
import { type ByteSource, runQuery } from "../../../sandbox/data/mod.ts";
import type { Query } from "../../../sandbox/data/query_types.ts";
import { SandboxError } from "../../../sandbox/fault.ts";

export function source(content: string | Uint8Array, path = "a.csv", chunkSize = Infinity): ByteSource {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  return {
    path,
    size: bytes.length,
    async *chunks() {
      for (let at = 0; at < bytes.length; at += chunkSize) yield bytes.subarray(at, at + chunkSize);
    },
  };
}

/** The answer's number, numbers or rows, and its notes as one text. */
export async function ask(content: string | Uint8Array, query: Query = { stat: "sum" }, path = "a.csv") {
  const { data, notes, resolved } = await runQuery(source(content, path), query);
  const result = data.kind === "number" ? data.digits : data.kind === "numbers" ? data.values : data.rows;
  return { result, notes: notes.join("\n"), resolved };
}

export async function fault(answer: Promise<unknown>, name: string, message: RegExp): Promise<SandboxError> {
  const error = await answer.then((result) => assert.fail(`gave ${JSON.stringify(result)}`), (error) => error);
  assert.ok(error instanceof SandboxError, error);
  assert.equal(error.name, name, error.message);
  assert.match(error.message, message);
  return error;
}
