import { HIDDEN } from "./decoder.ts";
import { decodingGraph } from "./decoding_graph.ts";
import { readWeights } from "./folder.ts";
import type { NetworkOptions } from "./protocol.ts";
import { floatsOf, sizeOf, type StoredTensor } from "./safetensors.ts";
import { type Feeds, openSession, type Session } from "./session.ts";
import { EMBEDDING, outputLayer, type Shape } from "./shape.ts";

/** One sequence's keys and values: for each cache, [capacity, features]. */
export interface Memory {
  length: number;
  caches: Float32Array[];
}

export interface Extension {
  readonly memory: Memory;
  readonly tokens: readonly number[];
  readonly candidates: readonly number[];
}

const LARGE_MODEL = 50e6;

type Rows = (token: number) => Float32Array;

/** Widens a table's rows as they are first needed. */
function rowsOf(table: StoredTensor): Rows {
  const width = table.dims[1];
  const rows = new Array<Float32Array | undefined>(table.dims[0]);
  return (token) => rows[token] ??= floatsOf(table, token * width, width);
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** Runs the network on the calling thread. */
export class Engine {
  readonly #features: number;
  /** Where the caches of a batch are laid side by side. */
  #scratch = new Float32Array();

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
    return { length: 0, caches: Array.from({ length: 2 * this.shape.layers }, () => new Float32Array()) };
  }

  /** Extends several sequences in one pass, and scores each one's candidates. */
  async extend(batch: readonly Extension[]): Promise<Float32Array[]> {
    const length = Math.max(...batch.map(({ tokens }) => tokens.length));
    const past = Math.max(...batch.map(({ memory }) => memory.length));
    const outputs = await this.session.run({ ...this.#tokens(batch, length, past), ...this.#pasts(batch, past) });
    const { width } = this.shape;
    return batch.map(({ memory, tokens, candidates }, row) => {
      this.#remember(memory, outputs, row * length, tokens.length);
      const state = outputs.states.subarray(row * width, (row + 1) * width);
      return Float32Array.from(candidates, (token) => dot(state, this.output(token)));
    });
  }

  async close(): Promise<void> {
    await this.session[Symbol.asyncDispose]();
  }

  /** Both the past and the new tokens are padded on the right, and the mask hides the padding. */
  #tokens(batch: readonly Extension[], length: number, past: number): Feeds {
    const [rows, total, { width }] = [batch.length, past + length, this.shape];
    const embedded = new Float32Array(rows * length * width);
    const positions = new BigInt64Array(rows * length);
    const mask = new Float32Array(rows * length * total);
    batch.forEach(({ memory, tokens }, row) => {
      tokens.forEach((token, i) => {
        const at = row * length + i;
        embedded.set(this.embedding(token), at * width);
        positions[at] = BigInt(memory.length + i);
        mask.fill(HIDDEN, at * total + memory.length, at * total + past);
        mask.fill(HIDDEN, at * total + past + i + 1, (at + 1) * total);
      });
    });
    const last = BigInt64Array.from(batch, ({ tokens }, row) => BigInt(row * length + tokens.length - 1));
    return {
      embedded: { data: embedded, dims: [rows * length, width] },
      positions: { data: positions, dims: [rows, length] },
      mask: { data: mask, dims: [rows, 1, length, total] },
      last: { data: last, dims: [rows] },
    };
  }

  #pasts(batch: readonly Extension[], past: number): Feeds {
    const [count, features] = [2 * this.shape.layers, this.#features];
    const size = batch.length * past * features;
    const alone = batch.length === 1;
    if (!alone && this.#scratch.length < count * size) this.#scratch = new Float32Array(2 * count * size);
    const feeds: Feeds = {};
    for (let cache = 0; cache < count; cache++) {
      const used = batch.map(({ memory }) => memory.caches[cache].subarray(0, memory.length * features));
      const data = alone ? used[0] : this.#scratch.subarray(cache * size, (cache + 1) * size);
      if (!alone) used.forEach((values, row) => data.set(values, row * past * features));
      feeds[`past_${cache}`] = { data, dims: [batch.length, past, features] };
    }
    return feeds;
  }

  #remember(memory: Memory, outputs: Record<string, Float32Array>, first: number, count: number): void {
    const features = this.#features;
    const needed = (memory.length + count) * features;
    memory.caches = memory.caches.map((cache, index) => {
      const roomy = cache.length >= needed ? cache : new Float32Array(2 * needed);
      if (roomy !== cache) roomy.set(cache);
      roomy.set(
        outputs[`new_${index}`].subarray(first * features, (first + count) * features),
        memory.length * features,
      );
      return roomy;
    });
    memory.length += count;
  }
}
