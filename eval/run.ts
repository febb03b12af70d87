import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { type Bough, type BoughOptions, openBough } from "../runtime/bough.ts";
import type { Files } from "../runtime/folder.ts";
import { tokenTotals } from "../runtime/report/mod.ts";
import type { RunNode } from "../runtime/tree.ts";
import { FACTORING_FOLDER } from "../training/factoring_folder.ts";
import { judge } from "./scoring.ts";
import { type Scored, type SetReport, setReport } from "./summary.ts";
import type { EvalTask, TaskSet } from "./task_file.ts";

export interface EvalOptions {
  /** Tasks at once. The local model batches them. */
  readonly concurrency?: number;
  /** Cancels the running tasks, and leaves them out of the report. */
  readonly signal?: AbortSignal;
  onResult?(result: Scored, run: RunNode): void;
}

export const LOCAL_CONCURRENCY = 48;

/** A session over a scratch folder, with the factoring example loaded, as the embedded model's sets need it. */
export function openForEval(options: BoughOptions): Promise<Bough> {
  const agents = [FACTORING_FOLDER, ...options.agents ?? []];
  return openBough({ ...options, agents, dir: undefined });
}

export async function evaluate(bough: Bough, { name, tasks }: TaskSet, options: EvalOptions = {}): Promise<SetReport> {
  const { concurrency = LOCAL_CONCURRENCY, signal, onResult } = options;
  const started = performance.now();
  const results: Scored[] = [];
  const queue = tasks.entries();
  await Promise.all(Array.from({ length: concurrency }, async () => {
    for (const [index, task] of queue) {
      if (signal?.aborted) return;
      const [result, run] = await attempt(bough, task, `task-${index}`, signal);
      if (signal?.aborted) return;
      results[index] = result;
      onResult?.(result, run);
    }
  }));
  return setReport(name, results.filter(Boolean), Math.round(performance.now() - started) / 1000);
}

async function attempt(bough: Bough, task: EvalTask, name: string, signal?: AbortSignal): Promise<[Scored, RunNode]> {
  const folder = join(bough.dir, name);
  try {
    mkdirSync(folder);
    for (const [path, content] of Object.entries(task.files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    const session = bough.sessionIn(name);
    const started = session.start(task.task, { role: task.role });
    const cancel = (): void => started.cancel();
    signal?.addEventListener("abort", cancel);
    const run = await started.result;
    signal?.removeEventListener("abort", cancel);
    return [{
      id: task.id ?? name,
      kind: task.kind,
      task: task.task,
      ...judge(task, run, filesIn(folder)),
      calls: session.tree.calls.size,
      subagents: session.tree.runs.size - session.tree.roots.length,
      ...tokenTotals(run),
      ms: Math.round(run.endedAt! - (run.startedAt ?? run.endedAt!)),
    }, run];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function filesIn(folder: string): Files {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => entry.isDirectory() ? [] : join(entry.parentPath, entry.name));
  return Object.fromEntries(
    paths.map((path) => [relative(folder, path).replaceAll(sep, "/"), readFileSync(path, "utf8")]),
  );
}
