import { cpus, totalmem } from "node:os";
import { messageOf } from "../../runtime/faults.ts";
import { type Result, resultOf } from "./result.ts";
import { type Measurements, Rig } from "./rig.ts";

export interface Benchmark {
  readonly description: string;
  measure(rig: Rig): Measurements | Promise<Measurements>;
}

export type Benchmarks = Readonly<Record<string, Benchmark>>;

/** Each is imported as it runs, so that none pays for what another has loaded. */
export const BENCHMARKS: Benchmarks = {
  demo: {
    description: "bough run of the three-file total: time and peak memory",
    measure: async (rig) => (await import("./whole/commands.ts")).demo(rig),
  },
  library: {
    description: "the same task through the library, with the model loaded",
    measure: async (rig) => (await import("./interfaces.ts")).library(rig),
  },
  mcp: {
    description: "the same task through bough mcp",
    measure: async (rig) => (await import("./interfaces.ts")).mcp(rig),
  },
  "fan-out": {
    description: "a subagent for each of 1,000 and 10,000 files",
    measure: async (rig) => (await import("./whole/commands.ts")).fanOut(rig),
  },
  table: {
    description: "the sum of a column of 1,000,000 and 5,000,000 rows, beside awk and Python",
    measure: async (rig) => (await import("./whole/table.ts")).table(rig),
  },
  listing: {
    description: "listing 100,000 files",
    measure: async (rig) => (await import("./whole/commands.ts")).listing(rig),
  },
  eval: {
    description: "bough eval",
    measure: async (rig) => (await import("./whole/commands.ts")).evaluation(rig),
  },
  data: {
    description: "bough data",
    measure: async (rig) => (await import("./whole/commands.ts")).data(rig),
  },
  runtime: {
    description: "the loop's own cost for a call and for a subagent",
    measure: async (rig) => (await import("./runtime.ts")).runtime(rig),
  },
  hosted: {
    description: "the hosted path, against a server on loopback",
    measure: async (rig) => (await import("./hosted.ts")).hosted(rig),
  },
  tasks: {
    description: "whole tasks and single tokens on the embedded model, beside llama.cpp",
    measure: async (rig) => (await import("./decoding/mod.ts")).embedded(rig),
  },
  "tasks-135m": {
    description: "the same on SmolLM2-135M",
    measure: async (rig) => (await import("./decoding/mod.ts")).large(rig),
  },
  "training-steps": {
    description: "tokens a second in training, beside PyTorch and the matrix-multiply peak",
    measure: async (rig) => (await import("./training/steps.ts")).steps(rig),
  },
  "training-loss": {
    description: "the time to a fixed held-out loss, beside PyTorch with AdamW",
    measure: async (rig) => (await import("./training/loss.ts")).timeToLoss(rig),
  },
};

export interface BenchOptions {
  /** Small inputs and single rounds: it shows that a benchmark works, and is held to no target. */
  readonly quick: boolean;
  readonly signal: AbortSignal;
}

/** A benchmark that breaks ends in a result that says so. */
export async function* runBenchmark(
  name: string,
  { measure }: Benchmark,
  options: BenchOptions,
): AsyncIterable<Result> {
  await using rig = new Rig(options.quick, options.signal);
  try {
    for await (const measurement of await measure(rig)) {
      yield resultOf(name, { ...measurement, ...rig.quick && { target: undefined } });
    }
  } catch (error) {
    if (!rig.signal.aborted) yield resultOf(name, { name, value: null, unit: "", wrong: messageOf(error) });
  }
}

export function machine(): string {
  const { os, arch } = Deno.build;
  const memory = Math.round(totalmem() / 2 ** 30);
  return `${
    cpus()[0]?.model
  }, ${navigator.hardwareConcurrency} cores, ${memory} GB, ${os} ${arch}, Deno ${Deno.version.deno}`;
}
