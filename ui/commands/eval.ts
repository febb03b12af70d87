import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { evaluate, LOCAL_CONCURRENCY, openForEval } from "../../eval/run.ts";
import { BUILT_IN_SETS, loadSet } from "../../eval/sets.ts";
import { compare, readReport, report, type Scored, type SetReport } from "../../eval/summary.ts";
import type { TaskSet } from "../../eval/task_file.ts";
import { UsageError } from "../../runtime/faults.ts";
import { isHosted } from "../../runtime/models/choose.ts";
import type { RunNode } from "../../runtime/tree.ts";
import { giveUp } from "../grants.ts";
import { type Args, boughOptions, MODEL_OPTIONS, type Options, SESSION_OPTIONS, userPath } from "../options.ts";
import { comparisonText, scoreTable } from "../plain/eval_tables.ts";
import { columns, print } from "../plain/output.ts";
import { bar, ProgressLines } from "../plain/progress.ts";
import { treeText } from "../plain/tree.ts";
import { safeJson, safeLine, safeText } from "../safe_text.ts";
import { onStopSignal } from "../signals.ts";

export const usage = `eval [SET | FILE.jsonl]... [flags]

Runs each task in a folder of its own, and scores it right, declined or wrong. Without a name, it runs every set
below but tuning.

${columns([...BUILT_IN_SETS].map(([name, { description }]) => [name, description]), "  ")}`;

export const examples = [
  "bough eval core wide",
  "bough eval my-tasks.jsonl --model ollama:qwen3 --save qwen3.json",
  "bough eval --compare before.json after.json",
];

export const options = {
  json: { help: "Print the results as one JSON object" },
  save: { value: "FILE", kind: "path", help: "Also save that object" },
  compare: { help: "Compare two saved results, and run nothing" },
  show: { value: "N", kind: "count", help: "How many wrong tasks to show as trees (default: 3)" },
  first: { value: "N", kind: "count", help: "Run only the first N tasks of each set" },
  ...MODEL_OPTIONS,
  agents: SESSION_OPTIONS.agents,
  limits: SESSION_OPTIONS.limits,
} as const satisfies Options;

const HOSTED_CONCURRENCY = 4;

export async function main({ flags, words }: Args<typeof options>): Promise<number> {
  if (flags.compare) return await printComparison(words);
  if (flags.first === 0) throw new UsageError("--first must be at least 1.");
  if (flags.save && (isFolder(flags.save) || !isFolder(dirname(flags.save)))) {
    throw new UsageError(`--save must name a file in a folder that exists, not ${flags.save}.`);
  }
  const names = words.length > 0 ? words : [...BUILT_IN_SETS].filter(([, set]) => set.isDefault).map(([name]) => name);
  const sets: TaskSet[] = [];
  for (const name of names) {
    const set = await loadSet(name, userPath);
    sets.push({ ...set, tasks: set.tasks.slice(0, flags.first) });
  }

  const stop = new AbortController();
  using _signals = onStopSignal(() => stop.abort());
  await using bough = await openForEval(boughOptions(flags));
  for (const role of new Set(sets.flatMap(({ tasks }) => tasks.map(({ role }) => role)))) await bough.ready(role);
  const { name: model } = await bough.model();
  giveUp(bough.unneededGrants());

  const reports: SetReport[] = [];
  const wrong: [Scored, RunNode][] = [];
  using progress = new ProgressLines();
  for (const set of sets) {
    let done = 0;
    const onResult = (result: Scored, run: RunNode): void => {
      if (result.verdict === "wrong" && wrong.length < (flags.show ?? 3)) wrong.push([result, run]);
      done++;
      progress.show(() => [`${safeLine(set.name)} ${bar(done / set.tasks.length)} ${done}/${set.tasks.length}`]);
    };
    const concurrency = isHosted(model) ? HOSTED_CONCURRENCY : LOCAL_CONCURRENCY;
    reports.push(await evaluate(bough, set, { concurrency, signal: stop.signal, onResult }));
    if (stop.signal.aborted) return 130;
  }
  progress.clear();

  const json = safeJson(report(model, reports));
  print(flags.json ? json : [scoreTable(reports), ...wrong.map(wrongText)].join("\n\n"));
  if (flags.save) await Deno.writeTextFile(flags.save, `${json}\n`);
  return 0;
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function wrongText([{ id, reason }, run]: [Scored, RunNode]): string {
  return `Wrong: ${safeLine(`${id}, as ${reason}`)}\n${treeText(run)}\n${safeText(run.answer)}`;
}

async function printComparison(paths: readonly string[]): Promise<number> {
  if (paths.length !== 2) throw new UsageError("--compare takes two saved results: the earlier, then the later.");
  const comparisons = compare(await readReport(userPath(paths[0])), await readReport(userPath(paths[1])));
  if (comparisons.length === 0) throw new UsageError("The two results have no set in common.");
  print(comparisonText(comparisons));
  return 0;
}
