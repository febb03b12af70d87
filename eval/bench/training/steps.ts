import { Graph } from "../../../runtime/network/graph.ts";
import { sizeOf } from "../../../runtime/network/safetensors.ts";
import { openSession } from "../../../runtime/network/session.ts";
import { type LayerPart, type Shape, weightDims, weightName } from "../../../runtime/network/shape.ts";
import { type Batch, batches } from "../../../training/network/batches.ts";
import { noise, seeded } from "../../../training/network/random.ts";
import { askPeer } from "../peers/mod.ts";
import { timesAsFast } from "../result.ts";
import { type Measurements, median, type Rig, sum } from "../rig.ts";
import { BATCH_TOKENS, batchJson, prepareLesson } from "./lesson.ts";

const WARM_UP_STEPS = 2;
const PEAK_SIDE = 1024;
const PEAK_PRODUCTS = 8;

interface Mode {
  readonly name: string;
  readonly compiled: boolean;
  readonly bfloat16: boolean;
  /** How far its losses may stray from Bough's, as a share. */
  readonly tolerance: number;
}

const MODES: readonly Mode[] = [
  { name: "eager", compiled: false, bfloat16: false, tolerance: 0.01 },
  { name: "compiled", compiled: true, bfloat16: false, tolerance: 0.01 },
  { name: "compiled, bfloat16", compiled: true, bfloat16: true, tolerance: 0.1 },
];

interface Steps {
  readonly seconds: readonly number[];
  readonly losses: readonly number[];
}

/** Every step takes the same batch, so that PyTorch compiles for one shape, which is its fastest case. */
export async function* steps(rig: Rig): Measurements {
  const lesson = await prepareLesson(rig);
  const [batch] = batches(await lesson.examples("training", 200), rig.size(BATCH_TOKENS, 300));
  const count = WARM_UP_STEPS + rig.size(15, 1);
  const own = { seconds: [] as number[], losses: [] as number[] };
  {
    await using learner = await lesson.learner();
    for (let step = 1; step <= count; step++) {
      own.seconds.push(await rig.seconds(async () => own.losses.push((await learner.step(batch, step, 1)).loss)));
    }
  }
  const speedOf = ({ seconds }: Steps): number => batch.tokens / median(seconds.slice(WARM_UP_STEPS));

  for (const mode of rig.size(MODES, MODES.slice(0, 1))) {
    const job = { ...lesson.job, ...mode, kind: "steps", batch: batchJson(batch), count };
    const { answer, skipped } = await askPeer<Steps & { version: string }>(rig, "PyTorch", job);
    // Rounding grows with each step on one batch, so only the first few are compared.
    const [ours, theirs] = [own, answer ?? own].map(({ losses }) => losses[WARM_UP_STEPS]);
    yield {
      name: "Training steps, optimiser included",
      value: speedOf(own),
      unit: "tokens/s",
      // With bfloat16 the results are not the same.
      target: mode.bfloat16 ? undefined : timesAsFast(1.25),
      peer: {
        name: `PyTorch${answer ? ` ${answer.version}` : ""}, ${mode.name}`,
        value: answer && speedOf(answer),
        skipped,
      },
      wrong: Math.abs(theirs / ours - 1) <= mode.tolerance ? undefined : `the loss is ${ours}, and PyTorch's ${theirs}`,
    };
  }

  const reached = speedOf(own) / batch.tokens * operationsOf(lesson.model.shape, batch) / 1e9;
  const peak = await matrixPeak(rig);
  const note = `${reached.toFixed(0)} of ${peak.toFixed(0)} GFLOP/s`;
  yield { name: "Training, as a share of the matrix-multiply peak", value: 100 * reached / peak, unit: "%", note };
}

/** Six for each weight and token that meets it, forward and backward. Attention, padding and Muon are not counted. */
function operationsOf(shape: Shape, { tokens, predictions, words }: Batch): number {
  const dims = weightDims(shape);
  const size = (...parts: LayerPart[]): number => sum(parts.map((part) => sizeOf(dims.get(weightName(0, part))!)));
  const [before, after] = [size("query", "key", "value"), size("output", "gate", "up", "down")];
  return 6 * (tokens * (shape.layers * (before + after) - after) + predictions * (after + words.length * shape.width));
}

/** In GFLOP/s: onnxruntime's best on a chain of large 32-bit products, with constant weights. */
async function matrixPeak(rig: Rig): Promise<number> {
  const dims = [PEAK_SIDE, PEAK_SIDE];
  const data = noise(seeded(1), sizeOf(dims), PEAK_SIDE ** -0.5);
  const graph = new Graph();
  let x = graph.input("x", "float32", dims);
  for (let product = 0; product < PEAK_PRODUCTS; product++) {
    x = graph.op("MatMul", [x, graph.constant("w", data, dims)]);
  }
  graph.output("y", x);
  await using session = await openSession(graph);
  const times = await rig.rounds(10, () => rig.seconds(() => session.run({ x: { data, dims } })));
  return 2 * PEAK_PRODUCTS * PEAK_SIDE ** 3 / Math.min(...times) / 1e9;
}
