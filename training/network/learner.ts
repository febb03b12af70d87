import type { Model } from "../../runtime/network/folder.ts";
import type { Tensor } from "../../runtime/network/graph.ts";
import { type Feeds, openSession, type Session } from "../../runtime/network/session.ts";
import { type Bank, stateName, unpacked } from "./banks.ts";
import type { Batch } from "./batches.ts";
import { mergeAdapters } from "./lora.ts";
import { lossGraph, stepGraph } from "./step_graph.ts";

/** The peak learning rate of each kind of weight. `matrices` is Muon's, and the rest are AdamW's. */
export type Rates = Readonly<Record<Bank["kind"], number>>;

export interface LearnerOptions {
  readonly rates: Rates;
  readonly embeddingRates?: ArrayLike<number>;
  readonly weightDecay: number;
  readonly threads?: number;
}

function scalar(value: number): Tensor {
  return { data: Float32Array.of(value), dims: [] };
}

/** A batch with the banks' state, of whose token tables it takes only its own rows. */
export function feedsOf(banks: readonly Bank[], { words, feeds }: Batch, width: number): Feeds {
  const rowsOf = (table: Float32Array): Tensor => {
    const data = new Float32Array(words.length * width);
    words.forEach((word, row) => data.set(table.subarray(word * width, (word + 1) * width), row * width));
    return { data, dims: [words.length, width] };
  };
  const state = banks.flatMap((bank) =>
    bank.state.map((data, part) => [
      stateName(bank, part),
      bank.kind === "embeddings" ? rowsOf(data) : { data, dims: [data.length] },
    ])
  );
  return { ...feeds, ...Object.fromEntries(state) };
}

/** Takes training steps, which change the banks' state. */
export class Learner implements AsyncDisposable {
  private constructor(
    private readonly base: Model,
    private readonly banks: readonly Bank[],
    private readonly options: LearnerOptions,
    private readonly stepping: Session,
    private readonly scoring: Session,
  ) {}

  static async open(base: Model, banks: readonly Bank[], options: LearnerOptions): Promise<Learner> {
    const stepping = await openSession(stepGraph(base, banks, options.weightDecay), { threads: options.threads });
    const scoring = await openSession(lossGraph(base, banks).graph, { threads: options.threads });
    return new Learner(base, banks, options, stepping, scoring);
  }

  /** Takes step number `step`, counted from 1, at `pace` times the peak rates. */
  async step(batch: Batch, step: number, pace: number): Promise<{ loss: number; gradientNorm: number }> {
    const { rates, embeddingRates } = this.options;
    const { width } = this.base.shape;
    const rowRates = Float32Array.from(batch.words, (word) => pace * rates.embeddings * (embeddingRates?.[word] ?? 1));
    const outputs = await this.stepping.run({
      ...feedsOf(this.banks, batch, width),
      ...Object.fromEntries(Object.entries(rates).map(([kind, rate]) => [`rate.${kind}`, scalar(pace * rate)])),
      "rate.embeddings": { data: rowRates, dims: [rowRates.length, 1] },
      step: scalar(step),
    });
    const [[loss], [gradientNorm]] = [outputs.loss, outputs.gradient_norm];
    if (!Number.isFinite(loss + gradientNorm)) {
      throw new Error(`Training diverged at step ${step}; the last checkpoint is kept. Try lower rates`);
    }
    for (const bank of this.banks) {
      bank.state = bank.state.map((previous, part) => {
        const next = outputs[`next.${stateName(bank, part)}`];
        if (bank.kind !== "embeddings") return next;
        batch.words.forEach((word, row) => previous.set(next.subarray(row * width, (row + 1) * width), word * width));
        return previous;
      });
    }
    return { loss, gradientNorm };
  }

  /** The mean loss on the batches' learned tokens. */
  async score(batches: readonly Batch[]): Promise<number> {
    let [total, predictions] = [0, 0];
    for (const batch of batches) {
      const { loss } = await this.scoring.run(feedsOf(this.banks, batch, this.base.shape.width));
      total += loss[0] * batch.predictions;
      predictions += batch.predictions;
    }
    return total / predictions;
  }

  /** The model as it now stands, with any adapters merged in. */
  async model(): Promise<Model> {
    const weights = new Map(this.base.weights);
    for (const bank of this.banks) {
      const trained = bank.kind === "adapters"
        ? await mergeAdapters(this.base.shape, this.base.weights, unpacked(bank))
        : unpacked(bank).entries().map(([name, { data }]) => [name, data] as const);
      for (const [name, data] of trained) weights.set(name, data);
    }
    return { ...this.base, weights };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stepping[Symbol.asyncDispose]();
    await this.scoring[Symbol.asyncDispose]();
  }
}
