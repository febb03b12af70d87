import { createWriteStream } from "node:fs";
import { open } from "node:fs/promises";
import { dirname } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import * as v from "valibot";
import { messageOf, UsageError } from "../../runtime/faults.ts";
import type { Trace } from "./trace.ts";

const Line = v.object({ role: v.string(), kind: v.string(), turns: v.pipe(v.array(v.string()), v.minLength(2)) });

export const TRACE_FILES = { "training": "traces.jsonl", "held-out": "held-out.jsonl" } as const;

/** Writes one JSON trace a line. The file appears only once it is whole. */
export async function writeTraces(path: string, traces: AsyncIterable<Trace>): Promise<void> {
  await Deno.mkdir(dirname(path), { recursive: true });
  const lines = Readable.from(traces).map((trace) => `${JSON.stringify(trace)}\n`);
  await pipeline(lines, createWriteStream(`${path}.part`));
  await Deno.rename(`${path}.part`, path);
}

export async function* readTraces(path: string): AsyncGenerator<Trace> {
  let number = 0;
  try {
    await using file = await open(path);
    for await (const line of file.readLines()) {
      number++;
      if (line !== "") yield v.parse(Line, JSON.parse(line));
    }
  } catch (cause) {
    throw new UsageError(`${path}${number > 0 ? `, line ${number}` : ""}: ${messageOf(cause)}`, { cause });
  }
}
