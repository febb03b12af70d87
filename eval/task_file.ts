import * as v from "valibot";
import { messageOf, UsageError } from "../runtime/faults.ts";
import { TASK_LIMIT } from "../runtime/loop/limits.ts";

export const NUMBER = /^-?\d*\.?\d+$/;

const Name = v.pipe(
  v.string(),
  v.check(
    (name) => !/^$|^[\\/]|^[a-z]:|(?:^|[\\/])\.\.(?:[\\/]|$)|\0/i.test(name),
    "a file's name must lie inside the folder",
  ),
);
const Digits = v.pipe(v.union([v.string(), v.number()]), v.transform(String), v.regex(NUMBER, "not a number"));

const EvalTask = v.object({
  id: v.optional(v.pipe(v.union([v.string(), v.number()]), v.transform(String))),
  kind: v.optional(v.string(), "task"),
  task: v.pipe(
    v.string(),
    v.regex(/\S/, "the task is empty"),
    v.maxLength(TASK_LIMIT, `over ${TASK_LIMIT} characters`),
  ),
  role: v.optional(v.string(), "agent"),
  files: v.optional(v.record(Name, v.string()), {}),
  expect: v.strictObject({
    files: v.optional(v.record(Name, v.nullable(v.string())), {}),
    numbers: v.optional(v.array(Digits), []),
    contains: v.optional(v.array(v.string()), []),
    status: v.optional(v.picklist(["done", "failed"]), "done"),
  }),
});
export type EvalTask = v.InferOutput<typeof EvalTask>;

export interface TaskSet {
  readonly name: string;
  readonly tasks: readonly EvalTask[];
}

/** Reads a file of one JSON task a line. */
export async function readTaskFile(path: string): Promise<EvalTask[]> {
  const bytes = await Deno.readFile(path).catch((cause) => {
    throw new UsageError(`Cannot read the task file ${path}: ${messageOf(cause)}`, { cause });
  });
  const tasks = new TextDecoder().decode(bytes).split("\n").flatMap((line, index) => {
    if (line.trim() === "") return [];
    try {
      return [{ id: `line ${index + 1}`, ...v.parse(EvalTask, JSON.parse(line)) }];
    } catch (cause) {
      const field = v.isValiError(cause) ? `${v.getDotPath(cause.issues[0]) ?? "the task"}: ` : "";
      throw new UsageError(`${path}, line ${index + 1}: ${field}${messageOf(cause)}`, { cause });
    }
  });
  if (tasks.length === 0) throw new UsageError(`${path} holds no tasks.`);
  return tasks;
}
