import { batches, shuffled } from "../../../training/network/batches.ts";
import type { Rates } from "../../../training/network/mod.ts";
import { askPeer } from "../peers/mod.ts";
import { timesAsFast } from "../result.ts";
import type { Measurements, Rig } from "../rig.ts";
import { BATCH_TOKENS, batchJson, prepareLesson } from "./lesson.ts";

const GOAL = 0.6;
const WARM_UP_TOKENS = 20_000;
const SCORE_EVERY_TOKENS = 20_000;
const MOST_STEPS = 400;
/** Both are tuned for this goal; docs/performance.md has the sweeps. */
const ADAMW_RATE = 0.001;
const MUON_RATE = 0.012;
/** PyTorch is stopped after this many times Bough's longer time. */
const PATIENCE = 3;

/** The held-out loss after so many seconds of training, from 0 on. Scoring is not timed. */
export type Curve = readonly (readonly [seconds: number, loss: number])[];

/** When the curve first reaches the goal, read off the line between two scores. */
export function crossing(curve: Curve, goal: number): number | undefined {
  const at = curve.findIndex(([, loss]) => loss <= goal);
  if (at <= 0) return undefined;
  const [[start, above], [end, below]] = [curve[at - 1], curve[at]];
  return start + (end - start) * (above - goal) / (above - below);
}

/** Both warm up and then hold their rates, so that neither needs to know how long it will take. */
export async function* timeToLoss(rig: Rig): Measurements {
  const lesson = await prepareLesson(rig);
  const examples = await lesson.examples("training", rig.size(12_000, 500));
  const heldOut = [...batches(await lesson.examples("held-out", rig.size(200, 20)), BATCH_TOKENS)];
  const [goal, warmUpTokens, scoreEveryTokens] = rig.size([GOAL, WARM_UP_TOKENS, SCORE_EVERY_TOKENS], [
    3.5,
    2500,
    2500,
  ]);

  async function secondsWith(rates: Partial<Rates>): Promise<number> {
    await using learner = await lesson.learner(rates);
    const curve: Curve[number][] = [[0, await learner.score(heldOut)]];
    let [step, tokens, seconds] = [0, 0, 0];
    const stream = batches(shuffled(examples, 1, 0), BATCH_TOKENS);
    while (curve.at(-1)![1] > goal && step < MOST_STEPS) {
      seconds += await rig.seconds(() => {
        const batch = stream.next().value!;
        tokens += batch.tokens;
        return learner.step(batch, ++step, Math.min(1, tokens / warmUpTokens));
      });
      if (tokens >= curve.length * scoreEveryTokens) curve.push([seconds, await learner.score(heldOut)]);
    }
    const value = crossing(curve, goal);
    if (value === undefined) throw new Error(`Training did not come down to a loss of ${goal} in ${step} steps`);
    return value;
  }
  const times = {
    "bough train's rates": await secondsWith({}),
    "a rate tuned for it": await secondsWith({ matrices: MUON_RATE }),
  };

  const { answer, skipped } = await askPeer<{ version: string; curve: Curve }>(rig, "PyTorch", {
    ...lesson.job,
    kind: "loss",
    examples: examples.map(({ tokens, learned }) => [[...tokens], [...learned]]),
    heldOut: heldOut.map(batchJson),
    rate: ADAMW_RATE,
    mostSeconds: PATIENCE * Math.max(...Object.values(times)),
    goal,
    warmUpTokens,
    scoreEveryTokens,
  });
  const [reached, last] = [answer && crossing(answer.curve, goal), answer?.curve.at(-1)];
  for (const [rates, value] of Object.entries(times)) {
    yield {
      name: `Training to a held-out loss of ${goal}, at ${rates}`,
      value,
      unit: "s",
      target: timesAsFast(2),
      peer: { name: `PyTorch${answer ? ` ${answer.version}` : ""}, AdamW`, value: reached ?? last?.[0], skipped },
      note: last && !reached
        ? `PyTorch was stopped at a loss of ${last[1].toFixed(2)}, so the ratio is a lower bound`
        : undefined,
    };
  }
}
