import { join } from "node:path";
import { EMBEDDED, loadLocalModel } from "../../../runtime/models/local/mod.ts";
import { readModel } from "../../../runtime/network/folder.ts";
import { DEFAULT_BASE, fetchModel } from "../../../runtime/network/hub.ts";
import { ggufOf } from "../../../training/network/export/gguf.ts";
import { askPeer } from "../peers/mod.ts";
import { type Measurement, type Target, timesAsFast } from "../result.ts";
import { type Measurements, type Rig, sum } from "../rig.ts";
import { type Choices, type Recording, recordTasks } from "./recording.ts";
import { type Passes, passesOf, picksOf, replay } from "./replay.ts";

const AT_ONCE = 16;
const CACHED_TOKENS = 8;
const CHECKED_RUNS = 4;
/** The engines round differently, so a near tie may go either way. */
const LEAST_AGREEMENT = 0.8;

/** The same work for both engines, with Bough's time for it. */
interface Workload extends Pick<Measurement, "name" | "unit" | "target" | "note"> {
  readonly count: number;
  readonly seconds: number;
  readonly tasks: readonly (readonly Passes[])[];
  readonly atOnce: number;
  /** The numbers of sequences to try llama.cpp with. */
  readonly sequences: readonly number[];
}

interface LlamaAnswer {
  readonly version: string;
  readonly timings: readonly { seconds: number; settings: Record<string, unknown> }[];
  readonly picks: readonly (readonly number[])[];
}

interface Subject {
  readonly label: string;
  readonly folder: string;
  readonly recording: Recording;
  readonly singleTokens: number;
  readonly singleTarget?: Target;
  /** How many tasks llama.cpp's settings are tried on. */
  readonly trial: number;
}

export async function* embedded(rig: Rig): Measurements {
  const recording = await recordTasks(rig, rig.size({ warmUp: 100, timed: 300 }, { warmUp: 10, timed: 30 }));
  const singleTokens = rig.size(400, 40);
  yield* compare(rig, { label: "embedded", folder: EMBEDDED, recording, singleTokens, trial: rig.size(30, 3) });
}

export async function* large(rig: Rig): Measurements {
  const named = Deno.env.get("BOUGH_BENCH_MODEL");
  // Nothing is downloaded unless the user names it.
  const folder = named
    ? await fetchModel(named, { signal: rig.signal })
    : await fetchModel(DEFAULT_BASE, { fetch: () => Promise.reject(new Error("offline")) }).catch(() => undefined);
  if (!folder) {
    const skipped = `the model is not in the cache; BOUGH_BENCH_MODEL=${DEFAULT_BASE} downloads it`;
    return yield { name: "Whole tasks, 135M", value: null, unit: "tasks/s", skipped };
  }
  const recording = await recordTasks(rig, rig.size({ warmUp: 50, timed: 75 }, { warmUp: 4, timed: 9 }));
  const label = named && named !== DEFAULT_BASE ? named : "135M";
  const [singleTokens, trial] = rig.size([128, 3], [16, 1]);
  yield* compare(rig, { label, folder, recording, singleTokens, trial, singleTarget: timesAsFast(1) });
}

async function* compare(rig: Rig, subject: Subject): Measurements {
  const { workloads, trial, checked, picks } = await timeBough(rig, subject);
  const gguf = join(rig.root, "model.gguf");
  const bytes = ggufOf(await readModel(subject.folder), true);
  if (!bytes) throw new Error("llama.cpp does not know this model's pre-tokenizer");
  await Deno.writeFile(gguf, bytes);
  const longest = Math.max(...[trial, ...workloads.map(({ tasks }) => tasks)].flat(2).map((run) => run.flat().length));
  const job = { gguf, contextSize: longest + 2, cores: navigator.hardwareConcurrency, trial, checked, workloads };
  const { answer, skipped } = await askPeer<LlamaAnswer>(rig, "node-llama-cpp", job);

  const agreed = answer?.picks.flat().filter((token, index) => token === picks[index]).length ?? picks.length;
  const wrong = agreed < LEAST_AGREEMENT * picks.length
    ? `the engines agree on only ${agreed} of ${picks.length} tokens`
    : undefined;
  for (const [index, { name, unit, target, note, count, seconds }] of workloads.entries()) {
    const theirs = answer?.timings[index];
    const settings = theirs && Object.entries(theirs.settings).map((setting) => setting.join(" ")).join(", ");
    yield {
      name: `${name}, ${subject.label}`,
      value: count / seconds,
      unit,
      target,
      peer: { name: `llama.cpp ${answer?.version ?? ""}`.trim(), value: theirs && count / theirs.seconds, skipped },
      wrong,
      note: [note, settings && `llama.cpp was best with ${settings}`].filter(Boolean).join("; ") || undefined,
    };
  }
}

async function timeBough(
  rig: Rig,
  { folder, recording, singleTokens, singleTarget, trial }: Subject,
): Promise<{ workloads: Workload[]; trial: Passes[][]; checked: Passes[]; picks: number[] }> {
  await using parts = new AsyncDisposableStack();
  const { decoder } = parts.adopt(await loadLocalModel(folder), (model) => model.close());
  const { network, encoder, closed } = decoder;
  const inPasses = (runs: readonly Choices[]): Passes[] => runs.map((run) => passesOf(run, encoder));
  const [warmUp, whole] = [recording.warmUp, recording.timed].map((tasks) => tasks.map(({ runs }) => runs));
  // No task is replayed twice, as the decoder would remember it.
  const [first, second, third] = [0, 1, 2].map((share) => whole.filter((_, index) => index % 3 === share));
  const [alone, together] = [second, third].map((tasks) => tasks.map(([top]) => [top]));

  await replay(decoder, warmUp, AT_ONCE);
  async function replayed(
    tasks: readonly (readonly Choices[])[],
    atOnce: number,
  ): Promise<Omit<Workload, "name" | "unit" | "sequences">> {
    const seconds = await rig.seconds(() => replay(decoder, tasks, atOnce));
    return { count: tasks.length, seconds, tasks: tasks.map(inPasses), atOnce };
  }

  const wholeTasks = { unit: "tasks/s", sequences: [1, 4], target: timesAsFast(2) };
  const workloads: Workload[] = [
    { name: "Whole tasks, the model's part", ...wholeTasks, ...await replayed(first, 1) },
    { name: "Distinct runs, one by one", unit: "runs/s", sequences: [1], ...await replayed(alone, 1) },
    {
      name: `Distinct runs, ${AT_ONCE} at once`,
      unit: "runs/s",
      sequences: [4, AT_ONCE],
      ...await replayed(together, AT_ONCE),
    },
  ];
  if (folder === EMBEDDED) {
    const seconds = sum(recording.timed.map(({ seconds }) => seconds));
    workloads.unshift({
      name: "Whole tasks, loop and tools included",
      ...wholeTasks,
      count: whole.length,
      seconds,
      tasks: whole.map(inPasses),
      atOnce: 1,
      note: recording.note,
    });
  }

  const text = whole.flatMap(inPasses).flat(2);
  const single = [
    text.slice(0, CACHED_TOKENS),
    ...text.slice(CACHED_TOKENS).slice(0, singleTokens - 1).map((token) => [token]),
  ];
  workloads.push({
    name: "One token at a time",
    unit: "tokens/s",
    target: singleTarget,
    count: single.length,
    seconds: await rig.seconds(() => picksOf(network, single, closed)),
    tasks: [[single]],
    atOnce: 1,
    sequences: [1],
  });

  const checked = inPasses(alone.slice(0, rig.size(CHECKED_RUNS, 1)).flat());
  const vocabulary = Array.from({ length: network.shape.vocabulary }, (_, token) => token);
  const picks: number[] = [];
  for (const run of checked) picks.push(...await picksOf(network, run, vocabulary));
  return { workloads, trial: warmUp.slice(0, trial).map(inPasses), checked, picks };
}
