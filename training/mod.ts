import { join } from "node:path";
import { readModel, type Summary, train, type TrainOptions } from "./network/mod.ts";
import { embeddingRates, examplesFor, freshModel } from "./recipe.ts";
import { knownWords, type Share } from "./tasks/wordings.ts";
import { generateTraces } from "./traces/parallel.ts";
import type { Trace } from "./traces/trace.ts";
import { readTraces, TRACE_FILES } from "./traces/trace_file.ts";

export interface ModelTraining
  extends Pick<TrainOptions, "out" | "threads" | "resume" | "signal" | "onProgress" | "onEvaluate"> {
  readonly minutes: number;
  readonly seed: number;
  /** How many traces to make, unless `data` names a folder of them. */
  readonly traces?: number;
  readonly data?: string;
  /** The folder of a model to go on from, or of one to take word embeddings from. */
  readonly from?: string;
  readonly embeddings?: string;
  onTraces?(fraction: number): void;
}

const TRACES_A_MINUTE = 12_000;
const MOST_TRACES = 700_000;
const HELD_OUT = 500;

/** Makes the traces and trains on them. Gives nothing if it was stopped before training began. */
export async function trainModel(options: ModelTraining): Promise<Summary | undefined> {
  const { minutes, seed, data, from, signal, onTraces } = options;
  const model = from ? await readModel(from) : await freshModel(seed, options.embeddings);
  const roles = new Set<string>();
  async function* traces(share: Share, count: number): AsyncGenerator<Trace> {
    let made = 0;
    for await (
      const trace of data ? readTraces(join(data, TRACE_FILES[share])) : generateTraces({ seed, count, share })
    ) {
      if (signal?.aborted) return;
      if (!data && share === "training") onTraces?.(++made / count);
      roles.add(trace.role);
      yield trace;
    }
  }
  const words = knownWords();
  const count = options.traces ?? Math.min(MOST_TRACES, Math.ceil(minutes * TRACES_A_MINUTE));
  const examples = await examplesFor(model, words, traces("training", count));
  const heldOut = await examplesFor(model, words, traces("held-out", Math.min(HELD_OUT, count)));
  if (signal?.aborted) return undefined;
  return train({
    ...options,
    model,
    examples,
    heldOut,
    embeddingRates: embeddingRates(model),
    evaluateEveryMinutes: Math.max(2, minutes / 8),
    metadata: { roles: [...roles].sort(), words: words.join(" ") },
  });
}
