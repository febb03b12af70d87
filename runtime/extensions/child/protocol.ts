// Both ends of the pipe import this file. The child has no import map, so it imports no package.

export interface Thrown {
  readonly name: string;
  readonly message: string;
}

export type Settled = { readonly value?: unknown; readonly error?: Thrown };

/** Each is answered by one `result`. */
export type Job = { readonly kind: "call"; readonly args: unknown } | { readonly kind: "permissions" };

export type ToChild =
  | Job
  | { readonly kind: "reply"; readonly id: number } & Settled;

/** The child's first `result` is the tool's declaration. */
export type FromChild =
  | { readonly kind: "result" } & Settled
  | { readonly kind: "files"; readonly id: number; readonly operation: string; readonly args: readonly unknown[] };

/** Sets a message apart from whatever the tool prints. JSON never holds this character unescaped. */
const MARK = "\x1e";
const LONGEST_LINE = 64_000_000;

export function encode(message: ToChild | FromChild): Uint8Array {
  return new TextEncoder().encode(`\n${MARK}${JSON.stringify(message, refuseNonNumbers)}\n`);
}

/** JSON would make null of them, and a calculation that went wrong would pass for a result. */
function refuseNonNumbers(_: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`it gave ${value}, which is not a number`);
  return value;
}

export async function* messages(stream: ReadableStream<BufferSource>): AsyncGenerator<unknown> {
  let line = "";
  for await (const chunk of stream.pipeThrough(new TextDecoderStream())) {
    const [first, ...rest] = chunk.split("\n");
    line += first;
    if (line.length > LONGEST_LINE) throw new Error(`a message is longer than ${LONGEST_LINE} characters`);
    for (const next of rest) {
      if (line.startsWith(MARK)) yield JSON.parse(line.slice(MARK.length));
      line = next;
    }
  }
}

export function thrown(error: unknown): Thrown {
  return error instanceof Error ? { name: error.name, message: error.message } : { name: "Error", message: `${error}` };
}
