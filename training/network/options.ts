import type { Metadata, Model } from "../../runtime/network/folder.ts";
import { type Example, fedLength } from "./batches.ts";
import type { Rates } from "./learner.ts";

export interface TrainOptions {
  /** Where training starts. To resume, give the same model again. */
  readonly model: Model;
  readonly examples: readonly Example[];
  /** Scored whole at each measurement, so a few hundred is plenty. */
  readonly heldOut?: readonly Example[];
  /** The folder for the model, its checkpoint and log.csv. */
  readonly out: string;
  /** The whole run's length, with any part before a resume. Given both, it ends at whichever comes first. */
  readonly minutes?: number;
  readonly steps?: number;
  readonly seed?: number;
  readonly resume?: boolean;
  readonly threads?: number;
  /** Defaults to 2,500, or 512 with LoRA. */
  readonly batchTokens?: number;
  readonly rates?: Partial<Rates>;
  /** For each token, a multiplier of its embedding's rate; 0 freezes it. With LoRA, all are frozen unless given. */
  readonly embeddingRates?: ArrayLike<number>;
  readonly weightDecay?: number;
  /** Freezes the base and trains adapters of this rank, which are merged into the saved model. */
  readonly lora?: { readonly rank: number };
  /** Stops after the step in hand, and saves. */
  readonly signal?: AbortSignal;
  /** Called at the start and after every step. */
  readonly onProgress?: (progress: Progress) => void;
  /** Called with the saved model at the start, every so often, and at the end. Its time counts towards `minutes`. */
  readonly onEvaluate?: (folder: string, step: number) => unknown;
  readonly evaluateEveryMinutes?: number;
  /** Goes into bough.json, over the model's own, beside a summary under `training`. */
  readonly metadata?: Metadata;
}

export interface Progress {
  readonly step: number;
  readonly examples: number;
  readonly minutes: number;
  /** From 0 to 1. */
  readonly fraction: number;
  /** The learning rates, as a share of their peaks. */
  readonly pace: number;
  /** A running mean, absent before the first step. */
  readonly loss?: number;
  readonly gradientNorm?: number;
  /** The latest measurement. */
  readonly heldOutLoss?: number;
  readonly tokensPerSecond: number;
  /** Infinite before the first step of a run that is set in steps. */
  readonly secondsLeft: number;
}

export interface Summary {
  readonly steps: number;
  readonly examples: number;
  readonly tokens: number;
  readonly passes: number;
  readonly minutes: number;
  readonly loss?: number;
  readonly heldOutLoss?: number;
  /** False if the signal stopped it early. */
  readonly finished: boolean;
}

export const DEFAULT_RATES: Rates = { matrices: 0.003, embeddings: 0.005, norms: 0.003, adapters: 0.001 };

function problemOf(example: Example, { shape }: Model): string | undefined {
  const { tokens, learned } = example;
  if (tokens.length !== learned.length) return `has ${tokens.length} tokens but ${learned.length} marks`;
  if (fedLength(example) === 0) return "has no learned token after its first";
  if (fedLength(example) > shape.context) return `has ${tokens.length} tokens, and the model reads ${shape.context}`;
  for (const token of tokens) {
    if (token >= shape.vocabulary) return `has token ${token}, and the vocabulary's size is ${shape.vocabulary}`;
  }
}

export function checkOptions(options: TrainOptions): void {
  const { model, examples, heldOut = [], minutes, steps, batchTokens, lora, embeddingRates } = options;
  if (minutes === undefined && steps === undefined) throw new RangeError("Training needs a number of minutes or steps");
  for (const [name, value] of Object.entries({ minutes, steps, batchTokens, rank: lora?.rank })) {
    if (value !== undefined && !(value > 0)) throw new RangeError(`Training's ${name} must be above 0, not ${value}`);
  }
  if (embeddingRates && embeddingRates.length !== model.shape.vocabulary) {
    throw new RangeError(`There are ${embeddingRates.length} embedding rates for ${model.shape.vocabulary} tokens`);
  }
  if (examples.length === 0) throw new RangeError("Training needs at least one example");
  for (const [name, set] of Object.entries({ "Example": examples, "Held-out example": heldOut })) {
    set.forEach((example, index) => {
      const problem = problemOf(example, model);
      if (problem) throw new RangeError(`${name} ${index + 1} ${problem}`);
    });
  }
}
