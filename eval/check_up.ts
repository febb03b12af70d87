import type { RunNode } from "../runtime/tree.ts";
import { evaluate, openForEval } from "./run.ts";
import { grammarTasks, longTasks } from "./sets.ts";
import type { EvalTask } from "./task_file.ts";

export interface CheckUp {
  readonly right: number;
  readonly tasks: number;
  /** The total of three files. */
  readonly demo: RunNode;
}

const TASKS = 100;
let tasks: Promise<EvalTask[]> | undefined;

/** A quick look at a model in training. */
export async function checkUp(folder: string): Promise<CheckUp> {
  await using bough = await openForEval({ model: folder });
  const { right } = await evaluate(bough, {
    name: "held out",
    tasks: await (tasks ??= grammarTasks("agent", "held-out", TASKS)),
  });
  const demo = Promise.withResolvers<RunNode>();
  await evaluate(bough, { name: "demo", tasks: longTasks("agent", 3, 1) }, { onResult: (_, run) => demo.resolve(run) });
  return { right, tasks: TASKS, demo: await demo.promise };
}
