import { type Confidence, type LocalContext, NO_THRESHOLDS } from "../runtime/models/local/context.ts";
import { loadLocalModel } from "../runtime/models/local/mod.ts";
import type { Brief, Context } from "../runtime/models/model.ts";
import { readModel, writeModel } from "../runtime/network/folder.ts";
import { evaluate, openForEval } from "./run.ts";
import { loadSet } from "./sets.ts";
import type { TaskSet } from "./task_file.ts";

export interface Reading {
  readonly confidence: number;
  readonly isWrong: boolean;
}

const MOST_WRONG = 0.02;
const THRESHOLDS = [0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.93, 0.95];

/** The lowest that keeps wrong results rare, or else the highest. */
export function bestThreshold(readings: readonly Reading[]): number {
  const wrongAt = (threshold: number): number =>
    readings.filter(({ confidence, isWrong }) => isWrong && confidence >= threshold).length;
  return THRESHOLDS.find((threshold) => wrongAt(threshold) <= MOST_WRONG * readings.length) ?? THRESHOLDS.at(-1)!;
}

/** Runs a set with no threshold, and finds those that would have served best. A change that destroys gets a quarter of the doubt. */
async function calibrate(folder: string, set: TaskSet, signal?: AbortSignal): Promise<Confidence> {
  const contexts = new Map<string, LocalContext>();
  const model = await loadLocalModel(folder, { confidence: NO_THRESHOLDS });
  async function open(brief: Brief): Promise<Context> {
    const context = await model.open(brief) as LocalContext;
    if (brief.depth === 0) contexts.set(brief.task, context);
    return context;
  }
  try {
    await using bough = await openForEval({ model: { name: model.name, open } });
    const { results } = await evaluate(bough, set, { signal });
    const [move, formula] = [false, true].map((hasFormula) =>
      bestThreshold(results.flatMap((result) => {
        const context = contexts.get(result.task);
        if (context?.hasFormula !== hasFormula) return [];
        return { confidence: context.confidence, isWrong: result.verdict === "wrong" };
      }))
    );
    return { move, formula, destructive: (3 + move) / 4 };
  } finally {
    await model.close();
  }
}

/** Sets the thresholds in a model's folder, from wordings that its grammar does not hold. A stop leaves them as they were. */
export async function calibrateModel(folder: string, signal?: AbortSignal): Promise<Confidence | undefined> {
  const confidence = await calibrate(folder, await loadSet("tuning"), signal);
  if (signal?.aborted) return undefined;
  const model = await readModel(folder);
  await writeModel(folder, { ...model, metadata: { ...model.metadata, confidence } });
  return confidence;
}
