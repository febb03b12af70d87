import { type Fault, RETRY_CAN_HELP } from "../faults.ts";
import type { RunNode } from "../tree.ts";
import type { Reference } from "../values.ts";
import { Stopper } from "./control/stopper.ts";
import { endRun } from "./ending.ts";
import { Provenance } from "./honesty/provenance.ts";
import { work } from "./run.ts";
import { emit, type Run, type TaskState } from "./state.ts";

export interface Assignment {
  readonly role: string;
  readonly task: string;
  /** The id for the first attempt of a top run. */
  readonly id?: string;
  readonly askedBy?: { readonly run: Run; readonly call: string };
  readonly inputs?: Readonly<Record<string, Reference>>;
}

const ID_LENGTH = 8;

export function newTopRunId(): string {
  return crypto.randomUUID().slice(0, ID_LENGTH);
}

/** Runs an assignment to its end, through the retries and fallbacks that its roles declare. Gives the last attempt. */
export async function carryOut(task: TaskState, assignment: Assignment): Promise<RunNode> {
  const tried: string[] = [];
  let run = createRun(task, assignment);
  while (true) {
    const conclusion = await work(run);
    tried.push(run.node.role);
    const role = "fault" in conclusion ? successor(run, conclusion.fault, tried) : undefined;
    const replaceable = await endRun(run, conclusion, { replaced: role !== undefined });
    task.live.delete(run.node.id);
    run.stopper.close();
    if (role === undefined || !replaceable) return run.node;
    run = createRun(task, { ...assignment, role, id: undefined }, run.node.id);
  }
}

function createRun(task: TaskState, assignment: Assignment, replaces?: string): Run {
  const { role, askedBy, inputs = {} } = assignment;
  const parent = askedBy?.run;
  const id = parent ? `${parent.node.id}.${++parent.subagentCount}` : assignment.id ?? newTopRunId();
  const stopper = new Stopper(parent?.stopper ?? task.stopper);
  task.live.set(id, stopper);
  emit(task, id, {
    type: "run_created",
    role,
    task: assignment.task,
    ...askedBy && { call: askedBy.call },
    ...replaces !== undefined && { replaces },
  });
  const node = task.session.tree.runs.get(id)!;
  const provenance = new Provenance(node, Object.values(inputs), parent?.provenance ?? task.earlier);
  return { task, node, parent, depth: parent ? parent.depth + 1 : 0, inputs, stopper, provenance, subagentCount: 0 };
}

/** The role that gets the next attempt, if there is to be one. */
function successor(run: Run, fault: Fault, tried: readonly string[]): string | undefined {
  const role = run.task.session.roles.get(run.node.role);
  const unwanted = fault.error_type === "CancelledError" || (run.parent ?? run.task).stopper.fault;
  if (unwanted || !role || role instanceof Error) return undefined;
  const attempts = tried.filter((name) => name === role.name).length;
  if (attempts <= role.retries && RETRY_CAN_HELP[fault.error_type]) return role.name;
  return role.fallback === undefined || tried.includes(role.fallback) ? undefined : role.fallback;
}
