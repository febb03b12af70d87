import type { Feeds } from "../../runtime/network/session.ts";
import { permutation, seeded } from "./random.ts";

export interface Example {
  readonly tokens: Uint16Array;
  /** 1 where the token is to be predicted from those before it. The first token never is. */
  readonly learned: Uint8Array;
}

export interface Batch {
  /** The distinct tokens. The feeds refer to a token by its place here, and the softmax runs over these alone. */
  readonly words: readonly number[];
  readonly feeds: Feeds;
  readonly examples: number;
  readonly tokens: number;
  readonly predictions: number;
}

/** The row length at which attention costs as much as the rest of a layer, roughly. */
const ATTENTION_BREAK_EVEN = 400;

/** How many of an example's tokens are fed: those before its last learned one. */
export function fedLength({ learned }: Example): number {
  return Math.max(0, learned.lastIndexOf(1));
}

/** First fit, for lengths in falling order: where each one starts, counted along rows of `length`. */
function fit(lengths: readonly number[], length: number): { starts: number[]; rows: number; length: number } {
  const used: number[] = [];
  const starts = lengths.map((needed) => {
    let row = used.findIndex((taken) => taken + needed <= length);
    if (row < 0) row = used.push(0) - 1;
    used[row] += needed;
    return row * length + used[row] - needed;
  });
  return { starts, rows: used.length, length };
}

/** Packs examples into rows, several to a row, at whichever row length costs least. */
export function pack(examples: readonly Example[]): Batch {
  const sorted = examples.toSorted((a, b) => fedLength(b) - fedLength(a));
  const lengths = sorted.map(fedLength);
  const cost = ({ rows, length }: ReturnType<typeof fit>): number => rows * length * (ATTENTION_BREAK_EVEN + length);
  const { starts, rows, length } = Array.from({ length: 64 }, (_, extra) => fit(lengths, lengths[0] + extra))
    .reduce((best, layout) => cost(layout) < cost(best) ? layout : best);

  const places = new Map<number, bigint>();
  const placeOf = (token: number): bigint => places.getOrInsertComputed(token, () => BigInt(places.size));
  // Padding has position 0, so it sees only itself, and nothing sees it.
  const [tokens, positions] = [new BigInt64Array(rows * length), new BigInt64Array(rows * length)];
  const [picked, targets]: bigint[][] = [[], []];
  sorted.forEach((example, index) => {
    for (let position = 0; position < lengths[index]; position++) {
      const at = starts[index] + position;
      tokens[at] = placeOf(example.tokens[position]);
      positions[at] = BigInt(position);
      if (!example.learned[position + 1]) continue;
      picked.push(BigInt(at));
      targets.push(placeOf(example.tokens[position + 1]));
    }
  });
  return {
    words: [...places.keys()],
    feeds: {
      tokens: { data: tokens, dims: [tokens.length] },
      positions: { data: positions, dims: [rows, length] },
      picked: { data: BigInt64Array.from(picked), dims: [picked.length] },
      targets: { data: BigInt64Array.from(targets), dims: [targets.length, 1] },
    },
    examples: examples.length,
    tokens: lengths.reduce((sum, fed) => sum + fed, 0),
    predictions: picked.length,
  };
}

/** Cuts a stream of examples into batches of at most `budget` tokens. A longer example is a batch by itself. */
export function* batches(examples: Iterable<Example>, budget: number): Generator<Batch> {
  const taken: Example[] = [];
  let tokens = 0;
  for (const example of examples) {
    if (taken.length > 0 && tokens + fedLength(example) > budget) {
      yield pack(taken.splice(0));
      tokens = 0;
    }
    taken.push(example);
    tokens += fedLength(example);
  }
  if (taken.length > 0) yield pack(taken);
}

/** The examples without end, in a new order on each pass, leaving out the first `seen`. */
export function* shuffled(examples: readonly Example[], seed: number, seen: number): Generator<Example> {
  const count = examples.length;
  for (let pass = Math.floor(seen / count), from = seen % count;; pass++, from = 0) {
    for (const index of permutation(seeded(seed * 7919 + pass), count).subarray(from)) yield examples[index];
  }
}
