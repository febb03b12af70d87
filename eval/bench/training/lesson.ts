import { join } from "node:path";
import { createBanks } from "../../../training/network/banks.ts";
import type { Batch } from "../../../training/network/batches.ts";
import { Learner, type Rates } from "../../../training/network/learner.ts";
import { DEFAULT_RATES, type Example, type Model, readModel, writeModel } from "../../../training/network/mod.ts";
import { embeddingRates, examplesFor, freshModel } from "../../../training/recipe.ts";
import { knownWords, type Share } from "../../../training/tasks/wordings.ts";
import { generateTraces } from "../../../training/traces/parallel.ts";
import type { Rig } from "../rig.ts";

/** As `bough train` has them for a short run. */
export const BATCH_TOKENS = 2500;
const WEIGHT_DECAY = 0.05;

/** An untrained model of the embedded one's shape, which both engines start from. */
export interface Lesson {
  readonly model: Model;
  examples(share: Share, count: number): Promise<Example[]>;
  learner(rates?: Partial<Rates>): Promise<Learner>;
  /** What every job for PyTorch holds. */
  readonly job: Readonly<Record<string, unknown>>;
}

export async function prepareLesson(rig: Rig): Promise<Lesson> {
  const folder = join(rig.root, "model");
  await writeModel(folder, await freshModel(1));
  // Read back, so that Bough too starts from the rounded weights.
  const model = await readModel(folder);
  const options = { rates: DEFAULT_RATES, embeddingRates: embeddingRates(model), weightDecay: WEIGHT_DECAY };
  return {
    model,
    examples: (share, count) => examplesFor(model, knownWords(), generateTraces({ seed: 1, count, share })),
    learner: (rates) => Learner.open(model, createBanks(model), { ...options, rates: { ...DEFAULT_RATES, ...rates } }),
    job: {
      ...options,
      embeddingRates: [...options.embeddingRates],
      folder,
      shape: model.shape,
      cores: navigator.hardwareConcurrency,
    },
  };
}

export function batchJson({ words, feeds }: Batch): Record<string, unknown> {
  const lists = Object.entries(feeds).map(([name, { data }]) => [name, Array.from(data as BigInt64Array, Number)]);
  return { ...Object.fromEntries(lists), words, rows: feeds.positions.dims[0] };
}
