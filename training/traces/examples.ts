import type { Encoder } from "../../runtime/models/local/encoder.ts";
import { MARKS } from "../../runtime/models/local/symbols.ts";
import type { Example } from "../network/mod.ts";
import type { Trace } from "./trace.ts";

/** A trace as tokens, with loss on the model's own alone. */
export function toExample({ turns }: Trace, encoder: Encoder): Example {
  const parts = turns.map((turn) => turn.split(" ").flatMap((symbol) => encoder.encode(symbol)));
  return {
    tokens: Uint16Array.from(parts.flat()),
    learned: Uint8Array.from(parts.flatMap((tokens, turn) => tokens.map(() => turn % 2))),
  };
}

/** Drops an ending of one result, which takes little thought. */
export function withoutEnding(trace: Trace): Trace {
  const last = trace.turns.at(-1)!.split(" ");
  return last[0] === MARKS.done && last.length === 3 ? { ...trace, turns: trace.turns.slice(0, -2) } : trace;
}
