// Replays traces through llama.cpp. Node runs it, as it would for node-llama-cpp's own users.
//
// A task is a list of runs, the top one first. A run is a list of passes, and a pass is the tokens that come before one
// choice. So forced tokens go in together, and nothing is sampled but the choices.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [jobPath, installation] = process.argv.slice(2);
const { gguf, contextSize, cores, trial, checked, workloads } = JSON.parse(readFileSync(jobPath, "utf8"));

let library;
try {
  library = createRequire(resolve(installation, "package.json")).resolve("node-llama-cpp");
} catch {
  console.log("missing");
  process.exit(0);
}
const { getLlama } = await import(pathToFileURL(library));
const llama = await getLlama({ gpu: false, build: "never", skipDownload: true, maxThreads: cores, logLevel: "error" });
const model = await llama.loadModel({ modelPath: gguf });

/** Hands out sequences as llama.cpp's server does its slots: the free one whose cache shares most with the prompt. */
class Slots {
  #waiting = [];

  constructor(context) {
    this.free = Array.from({ length: context.totalSequences }, () => context.getSequence());
  }

  async take(prompt) {
    while (this.free.length === 0) await new Promise((wake) => this.#waiting.push(wake));
    const shared = this.free.map((sequence) => sequence.compareContextTokens(prompt).firstDifferentIndex);
    const [sequence] = this.free.splice(shared.indexOf(Math.max(...shared)), 1);
    await sequence.adaptStateToTokens(prompt.slice(0, -1), false);
    return sequence;
  }

  release(sequence) {
    this.free.push(sequence);
    this.#waiting.shift()?.();
  }
}

async function replayRun(slots, [prompt, ...passes]) {
  const sequence = await slots.take(prompt);
  const choices = sequence.evaluate(prompt.slice(sequence.nextTokenIndex), { temperature: 0, yieldEogToken: true });
  const picks = [(await choices.next()).value];
  for (const tokens of passes) picks.push((await choices.next(tokens)).value);
  await choices.return();
  slots.release(sequence);
  return picks;
}

async function replay({ tasks, atOnce }, settings) {
  const context = await model.createContext({ contextSize, ...settings });
  const slots = new Slots(context);
  await replayRun(slots, trial[0][0].slice(0, 2));
  const picks = [];
  const queue = tasks.entries();
  const start = performance.now();
  await Promise.all(Array.from({ length: atOnce }, async () => {
    for (const [index, [top, ...subagents]] of queue) {
      picks[index] = await replayRun(slots, top);
      await Promise.all(subagents.map((run) => replayRun(slots, run)));
    }
  }));
  const seconds = (performance.now() - start) / 1000;
  await context.dispose();
  return { seconds, settings, picks };
}

async function fastest(workload, choices) {
  const tried = [];
  for (const settings of choices) tried.push(await replay(workload, settings));
  return tried.reduce((best, other) => other.seconds < best.seconds ? other : best);
}

const kernels = [true, false].map((flashAttention) => ({ threads: cores, flashAttention, sequences: 1 }));
const sample = { tasks: trial, atOnce: 1 };
// Untimed, so that the first settings do not pay for warming up.
await replay(sample, kernels[0]);
let { settings } = await fastest(sample, kernels);
if (cores > 1) ({ settings } = await fastest(sample, [settings, { ...settings, threads: 1 }]));

const timings = [];
for (const workload of workloads) {
  // Many runs at once may gain from threads that one alone does not.
  const threadCounts = [...new Set([settings.threads, workload.atOnce > 1 ? cores : settings.threads])];
  const choices = threadCounts.flatMap((threads) =>
    workload.sequences.map((sequences) => ({ ...settings, threads, sequences }))
  );
  const best = await fastest(workload, choices);
  timings.push({ seconds: best.seconds, settings: best.settings });
}
const { picks } = await replay({ tasks: checked.map((run) => [run]), atOnce: 1 }, settings);
console.log(JSON.stringify({ version: llama.llamaCppRelease.release, timings, picks }));
await llama.dispose();
