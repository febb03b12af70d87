import { join } from "node:path";
import { homeFolder } from "../../runtime/config.ts";
import { UsageError } from "../../runtime/faults.ts";
import type { Share } from "../../training/tasks/wordings.ts";
import { generateTraces } from "../../training/traces/parallel.ts";
import { showTrace, type Trace } from "../../training/traces/trace.ts";
import { TRACE_FILES, writeTraces } from "../../training/traces/trace_file.ts";
import { GRANTS } from "../grants.ts";
import { type Args, type Options, wordsUpTo } from "../options.ts";
import { columns, print } from "../plain/output.ts";
import { bar, ProgressLines } from "../plain/progress.ts";
import { safeLine } from "../safe_text.ts";

export const usage = `data [flags]

Makes training traces by running a scripted expert through the real loop and tools, and held-out traces with other
names and wordings. bough train --data reads them.`;

export const examples = ["bough data", "bough data --traces 1000 --seed 7 --out traces"];

export const givesUp = GRANTS;

export const options = {
  traces: { value: "N", kind: "count", help: "How many (default: 60000)" },
  seed: { value: "N", kind: "count", help: "The same seed gives the same traces (default: 1)" },
  out: { value: "DIR", kind: "path", help: "Where they go (default: data in BOUGH_HOME)" },
} as const satisfies Options;

const HELD_OUT = 1000;

export async function main({ flags, words }: Args<typeof options>): Promise<number> {
  wordsUpTo(0, words);
  const { traces: count = 60_000, seed = 1, out = join(homeFolder(), "data") } = flags;
  if (count === 0) throw new UsageError("--traces must be at least 1.");
  const started = performance.now();
  const roles = new Map<string, { count: number; sample: Trace }>();
  using progress = new ProgressLines();
  async function* tallied(share: Share, count: number): AsyncGenerator<Trace> {
    let made = 0;
    for await (const trace of generateTraces({ seed, count, share })) {
      const { count: before = 0, sample = trace } = roles.get(trace.role) ?? {};
      if (share === "training") roles.set(trace.role, { count: before + 1, sample });
      made++;
      progress.show(() => [`${share} ${bar(made / count)}`]);
      yield trace;
    }
  }
  const heldOut = Math.min(HELD_OUT, count);
  await writeTraces(join(out, TRACE_FILES.training), tallied("training", count));
  await writeTraces(join(out, TRACE_FILES["held-out"]), tallied("held-out", heldOut));
  progress.clear();

  const mix = [...roles].sort(([, a], [, b]) => b.count - a.count);
  print(columns([["ROLE", "TRACES"], ...mix.map(([role, { count }]) => [role, String(count)])]));
  print("\nWhat is given stands in square brackets; the model learns the rest.\n");
  for (const [, { sample }] of mix.slice(0, 3)) print(`${safeLine(showTrace(sample), 600)}\n`);
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  print(`Wrote ${count} traces, and ${heldOut} held out, to ${safeLine(out)} in ${seconds} s.`);
  return 0;
}
