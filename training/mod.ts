import { join } from "node:path";
import { UsageError } from "../runtime/faults.ts";
import { type Model, readModel, type Summary, train, type TrainOptions } from "./network/mod.ts";
import { embeddingRates, examplesFor, freshModel } from "./recipe.ts";
import { knownWords, type Share } from "./tasks/wordings.ts";
import { Course, reconcile, type Teaching } from "./teaching/course.ts";
import { missingSymbols, passagesOf, symbolRates, withSymbols } from "./teaching/pretrained.ts";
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
  /** The folder of a pretrained model to fine-tune with LoRA, and a file of plain text to mix in. */
  readonly base?: string;
  readonly text?: string;
  /** Lessons to learn as well. With them, `minutes` covers all the work, and not the training alone. */
  readonly teach?: Teaching;
  onTraces?(fraction: number): void;
  onNote?(text: string): void;
}

/** What suits one kind of training. */
interface Method {
  readonly tracesAMinute: number;
  readonly heldOut: number;
  /** How many of the lessons' tasks the taught model is tried on. */
  readonly examined: number;
  settings(model: Model, minutes: number): Partial<TrainOptions>;
}

const MOST_TRACES = 850_000;
/** Plain text, as a share of the traces' tokens. */
const TEXT_SHARE = 0.1;
/** Of a teaching run's minutes, the most that goes on making traces. */
const TRACING_SHARE = 0.2;
/** Kept back for saving and trying a taught model. */
const CLOSING_MINUTES = 0.1;

const WHOLE: Method = {
  tracesAMinute: 12_000,
  heldOut: 500,
  examined: 100,
  settings: (model, minutes) => ({
    embeddingRates: embeddingRates(model),
    batchTokens: minutes < 30 ? 2500 : 4000,
    evaluateEveryMinutes: Math.max(2, minutes / 8),
  }),
};

/** They leave what a trained model knows in place. */
const GENTLE_RATES = { matrices: 0.0006, embeddings: 0.003, norms: 0.001 };

const FURTHER: Method = {
  ...WHOLE,
  settings: (model, minutes) => ({ ...WHOLE.settings(model, minutes), rates: GENTLE_RATES }),
};

const LESSONS: Method = {
  tracesAMinute: 7_000,
  heldOut: 200,
  examined: 100,
  settings: (model) => ({
    batchTokens: 1_500,
    rates: GENTLE_RATES,
    embeddingRates: embeddingRates(model),
    evaluateEveryMinutes: Infinity,
  }),
};

const LORA: Method = {
  tracesAMinute: 800,
  heldOut: 48,
  examined: 20,
  settings: (model, minutes) => ({
    lora: { rank: 16 },
    batchTokens: 384,
    embeddingRates: symbolRates(model),
    evaluateEveryMinutes: Math.max(15, minutes / 4),
  }),
};

async function startingModel({ base, from, seed, embeddings }: ModelTraining): Promise<Model> {
  if (base) return withSymbols(await readModel(base));
  if (!from) return freshModel(seed, embeddings);
  const model = await readModel(from);
  if (missingSymbols(model).length > 0) throw new UsageError(`Bough did not train ${from}. Give it as --base.`);
  return model;
}

/** Makes the traces and trains on them. Gives nothing if it was stopped before training began. */
export async function trainModel(options: ModelTraining): Promise<Summary | undefined> {
  const started = performance.now();
  const { minutes, seed, data, text, teach, threads, signal, onTraces, onNote } = options;
  const model = await startingModel(options);
  const isPretrained = Boolean(options.base || model.metadata.pretrained);
  const method = isPretrained ? LORA : teach ? LESSONS : options.from ? FURTHER : WHOLE;
  await using course = teach && await Course.open(teach, model);
  if (course) onNote?.(`Checked ${course.wordings} wordings.`);

  const roles = new Set<string>();
  async function* builtIn(share: Share, count: number): AsyncGenerator<Trace> {
    let made = 0;
    const source = data
      ? readTraces(join(data, TRACE_FILES[share]))
      : generateTraces({ seed, count, share }, threads || undefined);
    for await (const trace of source) {
      if (signal?.aborted) return;
      if (!data && share === "training") onTraces?.(++made / count);
      roles.add(trace.role);
      yield trace;
    }
  }
  async function* traces(share: Share, count: number): AsyncGenerator<Trace> {
    if (!course) return yield* builtIn(share, count);
    const deadline = options.traces ? Infinity : started + 60_000 * minutes * TRACING_SHARE;
    const lessonSeed = share === "training" ? seed : -seed - 1;
    const { taught, builtIn: others } = await course.alongside(builtIn(share, count), lessonSeed, deadline);
    const kept = reconcile(taught, others);
    const dropped = taught.length + others.length - kept.length;
    if (share === "training" && !signal?.aborted) {
      onNote?.(
        `Made ${taught.length} traces of the lessons and ${others.length} built-in ones, ` +
          `and left out ${dropped} that decline what a lesson teaches.`,
      );
    }
    yield* kept;
  }

  const words = course?.knowledge.words ?? knownWords();
  const count = options.traces ?? Math.min(MOST_TRACES, Math.ceil(minutes * method.tracesAMinute));
  const examples = await examplesFor(model, words, traces("training", count));
  const heldOut = await examplesFor(model, words, traces("held-out", Math.min(method.heldOut, count)));
  if (signal?.aborted) return undefined;
  const tokens = examples.reduce((sum, example) => sum + example.tokens.length, 0);
  const passages = text ? await passagesOf(text, model, Math.ceil(TEXT_SHARE * tokens)) : [];
  const spent = (performance.now() - started) / 60_000 + CLOSING_MINUTES;
  const summary = await train({
    ...options,
    model,
    examples: examples.concat(passages),
    heldOut: data && isPretrained ? heldOut.slice(0, method.heldOut) : heldOut,
    minutes: course ? Math.max(minutes / 2, minutes - spent) : minutes,
    ...method.settings(model, minutes),
    metadata: {
      roles: [...roles].sort(),
      ...course?.knowledge,
      words: words.join(" "),
      ...isPretrained && { pretrained: true },
    },
  });
  if (course && summary.finished) {
    const right = await course.examine(options.out, -seed - 2, method.examined);
    onNote?.(`${right} of ${method.examined} new tasks in the lessons' own wordings right.`);
  }
  return summary;
}
