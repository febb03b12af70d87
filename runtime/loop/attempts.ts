import { type Fault, RETRY_CAN_HELP } from "../faults.ts";
import type { Role } from "../roles/role.ts";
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

/** Who makes one attempt at an assignment. */
interface Attempt {
  readonly role: string;
  readonly onFallbackModel: boolean;
}

const ID_LENGTH = 8;

export function newTopRunId(): string {
  return crypto.randomUUID().slice(0, ID_LENGTH);
}

/** Runs an assignment to its end, through its roles' retries and fallbacks, and the fallback model. Gives the last attempt. */
export async function carryOut(task: TaskState, assignment: Assignment): Promise<RunNode> {
  const tried: Attempt[] = [{
    role: assignment.role,
    onFallbackModel: assignment.askedBy?.run.onFallbackModel ?? false,
  }];
  let run = createRun(task, { ...assignment, ...tried[0] });
  while (true) {
    const conclusion = await work(run);
    const next = "fault" in conclusion ? successor(run, conclusion.fault, tried) : undefined;
    const replaceable = await endRun(run, conclusion, { replaced: next !== undefined });
    task.live.delete(run.node.id);
    run.stopper.close();
    if (next === undefined || !replaceable) return run.node;
    tried.push(next);
    run = createRun(task, { ...assignment, ...next, id: undefined }, run.node.id);
  }
}

function createRun(task: TaskState, assignment: Assignment & Attempt, replaces?: string): Run {
  const { role, onFallbackModel, askedBy, inputs = {} } = assignment;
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
  const depth = parent ? parent.depth + 1 : 0;
  return { task, node, parent, depth, onFallbackModel, inputs, stopper, provenance, subagentCount: 0 };
}

/** The next attempt, if there is to be one. */
function successor(run: Run, { error_type }: Fault, tried: readonly Attempt[]): Attempt | undefined {
  const { task, parent, onFallbackModel } = run;
  const { roles, hasFallbackModel } = task.session;
  const role = roles.get(run.node.role);
  const unwanted = error_type === "CancelledError" || (parent ?? task).stopper.fault;
  if (unwanted || !role || role instanceof Error) return undefined;

  const attemptsBy = (name: string): number =>
    tried.filter((attempt) => attempt.role === name && attempt.onFallbackModel === onFallbackModel).length;
  if (attemptsBy(role.name) <= role.retries && RETRY_CAN_HELP[error_type]) return { role: role.name, onFallbackModel };
  if (role.fallback !== undefined && attemptsBy(role.fallback) === 0) return { role: role.fallback, onFallbackModel };
  // A subagent's decline becomes its top run's, so the fallback model gets the user's own words, and plans anew.
  if (parent || onFallbackModel || error_type !== "DeclinedError") return undefined;
  const first = roles.get(tried[0].role) as Role;
  return hasFallbackModel?.(first) ? { role: first.name, onFallbackModel: true } : undefined;
}
