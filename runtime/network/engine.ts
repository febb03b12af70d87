import { HIDDEN } from "./decoder.ts";
import { decodingGraph } from "./decoding_graph.ts";
import { readWeights } from "./folder.ts";
import type { Tensor } from "./graph.ts";
import type { ExtendRequest, NetworkOptions } from "./protocol.ts";
import { floatsOf, sizeOf, type StoredTensor } from "./safetensors.ts";
import { type Feeds, openSession, type Session } from "./session.ts";
import { EMBEDDING, outputLayer, type Shape } from "./shape.ts";

/** One sequence's keys and values: for each cache, [capacity, features]. */
export interface Memory {
  caches: Float32Array[];
}

export interface Extension extends Pick<ExtendRequest, "tokens" | "candidates" | "keep" | "scored"> {
  readonly memory: Memory;
}

const LARGE_MODEL = 50e6;

type Rows = (token: number) => Float32Array;

/** Widens a table's rows as they are first needed. */
function rowsOf(table: StoredTensor): Rows {
  const width = table.dims[1];
  const rows = new Array<Float32Array | undefined>(table.dims[0]);
  return (token) => rows[token] ??= floatsOf(table, token * width, width);
}

function integers(values: readonly number[], dims = [values.length]): Tensor {
  const data = new BigInt64Array(values.length);
  values.forEach((value, index) => data[index] = BigInt(value));
  return { data, dims };
}

/** Runs the network on the calling thread. */
export class Engine {
  readonly #features: number;
  /** By feed, memory that is used again in each pass. */
  readonly #scratch = new Map<string, Float32Array>();

  private constructor(
    readonly shape: Shape,
    private readonly session: Session,
    private readonly embedding: Rows,
    private readonly output: Rows,
  ) {
    this.#features = shape.kvHeads * shape.headWidth;
  }

  static async load(folder: string, options: NetworkOptions): Promise<Engine> {
    const weights = await readWeights(folder);
    const { shape, tensors } = weights;
    const size = tensors.values().reduce((sum, { dims }) => sum + sizeOf(dims), 0);
    const { device = "cpu", int8 = device === "cpu" && size >= LARGE_MODEL } = options;
    const session = await openSession(decodingGraph(weights, int8), options);
    const embedding = rowsOf(tensors.get(EMBEDDING)!);
    return new Engine(shape, session, embedding, shape.tied ? embedding : rowsOf(tensors.get(outputLayer(shape))!));
  }

  newMemory(): Memory {
    return { caches: Array.from({ length: 2 * this.shape.layers }, () => new Float32Array()) };
  }

  /** Extends several sequences in one pass, and scores each one's candidates. */
  async extend(batch: readonly Extension[]): Promise<Float32Array[]> {
    const past = Math.max(...batch.map(({ keep }) => keep));
    const tokens = batch.flatMap(({ tokens }) => tokens);
    const words = new Map<number, number>();
    const places = batch.map(({ candidates }) => candidates.map((token) => words.getOrInsert(token, words.size)));
    const { added, logits } = await this.session.run({
      embedded: this.#rows("embedded", this.embedding, tokens),
      candidates: this.#rows("candidates", this.output, [...words.keys()]),
      ...this.#layout(batch, past),
      ...this.#pasts(batch, past),
    });
    let [firstToken, score] = [0, 0];
    return batch.map((extension, row) => {
      this.#remember(extension, added, firstToken, tokens.length);
      firstToken += extension.tokens.length;
      const own = new Float32Array(extension.scored * places[row].length);
      for (let at = 0, end = score + extension.scored; score < end; score++) {
        for (const place of places[row]) own[at++] = logits[score * words.size + place];
      }
      return own;
    });
  }

  async close(): Promise<void> {
    await this.session[Symbol.asyncDispose]();
  }

  /** It holds whatever an earlier pass left there. */
  #room(feed: string, size: number): Float32Array {
    if ((this.#scratch.get(feed)?.length ?? -1) < size) this.#scratch.set(feed, new Float32Array(2 * size));
    return this.#scratch.get(feed)!.subarray(0, size);
  }

  #rows(feed: string, table: Rows, tokens: readonly number[]): Tensor {
    const { width } = this.shape;
    const data = this.#room(feed, tokens.length * width);
    tokens.forEach((token, row) => data.set(table(token), row * width));
    return { data, dims: [tokens.length, width] };
  }

  /** For attention, both the past and the new tokens are padded on the right, and the mask hides the padding. */
  #layout(batch: readonly Extension[], past: number): Feeds {
    const length = Math.max(...batch.map(({ tokens }) => tokens.length));
    const [rows, total] = [batch.length, past + length];
    const mask = this.#room("mask", rows * length * total).fill(0);
    const spread = new Array<number>(rows * length).fill(0);
    const [positions, gathered, scoredTokens]: number[][] = [[], [], []];
    batch.forEach(({ tokens, keep, scored }, row) => {
      for (let i = 0; i < tokens.length; i++) {
        const at = row * length + i;
        spread[at] = positions.length;
        if (i >= tokens.length - scored) scoredTokens.push(positions.length);
        positions.push(keep + i);
        gathered.push(at);
        mask.fill(HIDDEN, at * total + keep, at * total + past);
        mask.fill(HIDDEN, at * total + past + i + 1, (at + 1) * total);
      }
    });
    return {
      positions: integers(positions, [1, positions.length]),
      spread: integers(spread, [rows, length]),
      gathered: integers(gathered),
      scored: integers(scoredTokens),
      mask: { data: mask, dims: [rows, 1, length, total] },
    };
  }

  #pasts(batch: readonly Extension[], past: number): Feeds {
    const features = this.#features;
    const feeds: Feeds = {};
    for (let cache = 0; cache < 2 * this.shape.layers; cache++) {
      const name = `past_${cache}`;
      const used = batch.map(({ memory, keep }) => memory.caches[cache].subarray(0, keep * features));
      const data = batch.length === 1 ? used[0] : this.#room(name, batch.length * past * features);
      if (batch.length > 1) used.forEach((values, row) => data.set(values, row * past * features));
      feeds[name] = { data, dims: [batch.length, past, features] };
    }
    return feeds;
  }

  /** `added` is [caches, `total` tokens, features], and this sequence's tokens start at `first`. */
  #remember({ memory, tokens, keep }: Extension, added: Float32Array, first: number, total: number): void {
    const features = this.#features;
    const needed = (keep + tokens.length) * features;
    if (memory.caches[0].length < needed) {
      const roomy = new Float32Array(memory.caches.length * 2 * needed);
      memory.caches = memory.caches.map((cache, index) => {
        roomy.set(cache, index * 2 * needed);
        return roomy.subarray(index * 2 * needed, (index + 1) * 2 * needed);
      });
    }
    memory.caches.forEach((cache, index) => {
      const start = (index * total + first) * features;
      cache.set(added.subarray(start, start + tokens.length * features), keep * features);
    });
  }
}
