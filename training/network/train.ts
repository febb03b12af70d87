import { writeModel } from "../../runtime/network/folder.ts";
import { createBanks } from "./banks.ts";
import { batches, shuffled } from "./batches.ts";
import { removeCheckpoint, restoreCheckpoint, saveCheckpoint, type Tally } from "./checkpoint.ts";
import { Learner } from "./learner.ts";
import { openLog } from "./log.ts";
import { fingerprint } from "./lora.ts";
import { checkOptions, DEFAULT_RATES, type Progress, type Summary, type TrainOptions } from "./options.ts";

const WARM_UP_SHARE = 0.02;
const DECAY_SHARE = 0.6;
const CHECKPOINT_SECONDS = 180;
const LOG_EVERY_STEPS = 10;
/** Measuring the held-out loss takes at most about this share of the time. */
const SCORING_SHARE = 0.01;

/** Warm-up, a constant stretch, then a straight line to zero, for the share of the run that is done. */
function paceAt(fraction: number): number {
  return Math.max(0, Math.min(0.05 + fraction / WARM_UP_SHARE, 1, (1 - fraction) / DECAY_SHARE));
}

function smoothed(mean: number | undefined, value: number): number {
  return mean ? 0.9 * mean + 0.1 * value : value;
}

/** Trains a model and saves it in `out`. A run that stops early leaves a checkpoint there for `resume`. */
export async function train(options: TrainOptions): Promise<Summary> {
  checkOptions(options);
  const { model, examples, out, lora, signal, onProgress, onEvaluate, threads, embeddingRates } = options;
  const { minutes = Infinity, steps = Infinity, seed = 1, evaluateEveryMinutes = 5 } = options;
  // A pretrained model keeps far more for each token, and this holds a 135M one well within 8 GB.
  const batchTokens = options.batchTokens ?? (lora ? 512 : 2500);
  const banks = createBanks(model, lora && { ...lora, seed });
  const base = lora && fingerprint(model);
  const tally: Tally = options.resume
    ? await restoreCheckpoint(out, banks, base)
    : { steps: 0, examples: 0, tokens: 0, seconds: 0, base };
  const rates = { ...DEFAULT_RATES, ...(lora && !embeddingRates && { embeddings: 0 }), ...options.rates };
  const weightDecay = options.weightDecay ?? 0.05;
  await using learner = await Learner.open(model, banks, { rates, embeddingRates, weightDecay, threads });
  const heldOut = [...batches(options.heldOut ?? [], batchTokens)];
  const log = await openLog(out, tally.steps);

  const origin = performance.now() - 1000 * tally.seconds;
  const clock = (): number => (performance.now() - origin) / 1000;
  const fraction = (): number => Math.min(1, Math.max(tally.steps / steps, clock() / 60 / minutes));
  const latest: { loss?: number; gradientNorm?: number; heldOutLoss?: number; tokensPerSecond: number } = {
    tokensPerSecond: 0,
  };
  const due = { scoring: 0, checkpoint: clock() + CHECKPOINT_SECONDS, evaluation: 0 };

  const summary = (): Summary => ({
    steps: tally.steps,
    examples: tally.examples,
    tokens: tally.tokens,
    passes: tally.examples / examples.length,
    minutes: clock() / 60,
    loss: latest.loss,
    heldOutLoss: latest.heldOutLoss,
    finished: fraction() === 1,
  });

  /** Scores if that is due, and tells the caller and the log. */
  const report = async (last: boolean): Promise<void> => {
    const scoring = heldOut.length > 0 && (last ? !signal?.aborted : clock() >= due.scoring);
    if (scoring) {
      const started = clock();
      latest.heldOutLoss = await learner.score(heldOut);
      due.scoring = started + (clock() - started) / SCORING_SHARE;
    }
    const done = fraction();
    const progress: Progress = {
      ...latest,
      step: tally.steps,
      examples: tally.examples,
      minutes: clock() / 60,
      fraction: done,
      pace: paceAt(done),
      secondsLeft: Math.max(0, Math.min(60 * minutes, clock() * steps / tally.steps) - clock()),
    };
    onProgress?.(progress);
    if (scoring || last || tally.steps % LOG_EVERY_STEPS === 0) {
      await log({ ...progress, heldOutLoss: scoring ? latest.heldOutLoss : undefined });
    }
  };

  const save = async (): Promise<void> => {
    await saveCheckpoint(out, banks, { ...tally, seconds: clock() });
    const metadata = { ...model.metadata, ...options.metadata, training: { seed, ...summary() } };
    await writeModel(out, { ...await learner.model(), metadata });
    due.checkpoint = clock() + CHECKPOINT_SECONDS;
  };

  for (const batch of batches(shuffled(examples, seed, tally.examples), batchTokens)) {
    if (signal?.aborted || fraction() === 1) break;
    await report(false);
    const evaluating = onEvaluate !== undefined && clock() >= due.evaluation;
    if (evaluating || clock() >= due.checkpoint) await save();
    if (evaluating) {
      await onEvaluate(out, tally.steps);
      due.evaluation = clock() + 60 * evaluateEveryMinutes;
    }

    // onnxruntime runs each pass from the event loop, so timers and signals get their turn between steps.
    const started = clock();
    const { loss, gradientNorm } = await learner.step(batch, tally.steps + 1, paceAt(fraction()));
    latest.loss = smoothed(latest.loss, loss);
    latest.gradientNorm = gradientNorm;
    latest.tokensPerSecond = smoothed(latest.tokensPerSecond, batch.tokens / (clock() - started));
    tally.steps++;
    tally.examples += batch.examples;
    tally.tokens += batch.tokens;
  }

  await report(true);
  const result = summary();
  await save();
  if (result.finished) await removeCheckpoint(out);
  if (!signal?.aborted) await onEvaluate?.(out, tally.steps);
  return result;
}
