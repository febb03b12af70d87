import { basename, join } from "node:path";
import { UsageError } from "../runtime/faults.ts";
import type { Value } from "../runtime/values.ts";
import { Random } from "../training/tasks/random.ts";
import type { Share } from "../training/tasks/wordings.ts";
import type { Episode } from "../training/traces/generate.ts";
import { type EvalTask, readTaskFile, type TaskSet } from "./task_file.ts";

interface BuiltInSet {
  readonly description: string;
  readonly isDefault: boolean;
  tasks(): Promise<EvalTask[]> | EvalTask[];
}

const FOLDER = join(import.meta.dirname!, "sets");
/** Training never uses a negative seed. */
const TEST_SEED = -1;
const GRAMMAR_TASKS = 300;

function statedIn(value: Value): { numbers: string[]; contains: string[] } {
  if (value.kind === "number") return { numbers: [value.digits], contains: [] };
  if (value.kind === "table") return { numbers: [], contains: value.rows.flat().slice(0, 12) };
  if (value.kind !== "list") {
    return { numbers: [], contains: (value.kind === "text" ? value.text : value.start).trim().split("\n") };
  }
  const items = value.items.map((item) => statedIn(item.value));
  return { numbers: items.flatMap(({ numbers }) => numbers), contains: items.flatMap(({ contains }) => contains) };
}

/** What the expert did with a drawn task is what is expected. */
function fromEpisode({ kind, role, task, before, after, run }: Episode, id: string): EvalTask {
  const names = new Set([...Object.keys(before), ...Object.keys(after)]);
  const changed = [...names].filter((name) => before[name] !== after[name]).map((name) => [name, after[name] ?? null]);
  const stated = run.result?.label ? statedIn(run.result.value) : { numbers: [], contains: [] };
  const status = run.status === "done" ? "done" : "failed";
  return { id, kind, role, task, files: before, expect: { files: Object.fromEntries(changed), ...stated, status } };
}

export async function grammarTasks(role: string, share: Share, count = GRAMMAR_TASKS): Promise<EvalTask[]> {
  const { Generator } = await import("../training/traces/generate.ts");
  const generator = new Generator({ seed: TEST_SEED, share, role, purpose: "test" });
  const tasks: EvalTask[] = [];
  while (tasks.length < count) {
    const episode = await generator.episode();
    // A task that ends in a fault, with earlier changes kept, has no expectation in a task file's terms.
    const task = fromEpisode(episode, `${role}-${tasks.length + 1}`);
    if (task.expect.status === "done" || Object.keys(task.expect.files).length === 0) tasks.push(task);
  }
  return tasks;
}

/** The total of many files of 10 to 15 numbers: the agent fans it out, and the files role does it in one context. */
export function longTasks(role: string, files: number, count: number): EvalTask[] {
  const random = new Random(files);
  return Array.from({ length: count }, (_, index) => {
    const numbers = Array.from({ length: files }, () => random.several(10, 15, () => random.integer(1, 999)));
    const names = numbers.map((_, file) => `part${file + 1}.txt`);
    const which = files > 4 ? "all the files" : `${names.slice(0, -1).join(", ")} and ${names.at(-1)}`;
    const total = numbers.flat().reduce((sum, number) => sum + number);
    return {
      id: `${role}-${files}-${index + 1}`,
      kind: `${files} files, ${role === "agent" ? "subagents" : "one context"}`,
      role,
      task: `add up the numbers in ${which}`,
      files: Object.fromEntries(names.map((name, file) => [name, `${numbers[file].join("\n")}\n`])),
      expect: { files: {}, numbers: [String(total)], contains: [], status: "done" },
    };
  });
}

function written(name: string, description: string, isDefault: boolean): [string, BuiltInSet] {
  return [name, { description, isDefault, tasks: () => readTaskFile(join(FOLDER, `${name}.jsonl`)) }];
}

export const BUILT_IN_SETS: ReadonlyMap<string, BuiltInSet> = new Map([
  ...["agent", "files", "math"].flatMap((role): [string, BuiltInSet][] => [
    [role, {
      description: `training wordings with new numbers, for the ${role} role`,
      isDefault: true,
      tasks: () => grammarTasks(role, "training"),
    }],
    [`${role}-new`, {
      description: `held-out lines and names of the grammar, for the ${role} role`,
      isDefault: true,
      tasks: () => grammarTasks(role, "held-out"),
    }],
  ]),
  written("core", "13 everyday kinds, worded without sight of the grammar", true),
  written("wide", "all other kinds, worded without sight of the grammar", true),
  written("tuning", "wordings that were studied, and that confidence is calibrated on", false),
  ["long", {
    description: "the total of 4, 40 and 1,000 files, with subagents and in one context",
    isDefault: true,
    tasks: () =>
      [[4, 100], [40, 10], [1000, 1]].flatMap(([files, count]) =>
        ["agent", "files"].flatMap((role) => longTasks(role, files, count))
      ),
  }],
]);

/** A built-in set by its name, or else a task file, which `toPath` finds. */
export async function loadSet(name: string, toPath: (name: string) => string = (path) => path): Promise<TaskSet> {
  const builtIn = BUILT_IN_SETS.get(name);
  if (builtIn) return { name, tasks: await builtIn.tasks() };
  if (!/[./\\]/.test(name)) {
    throw new UsageError(`Unknown set ${name}. Give a task file, or one of: ${[...BUILT_IN_SETS.keys()].join(", ")}.`);
  }
  return { name: basename(name, ".jsonl"), tasks: await readTaskFile(toPath(name)) };
}
