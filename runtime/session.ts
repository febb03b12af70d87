import type { Sandbox } from "../sandbox/types.ts";
import type { RunEvent } from "./events.ts";
import { type Fault, messageOf, UsageError } from "./faults.ts";
import { carryOut, newTopRunId } from "./loop/attempts.ts";
import { timeLimit } from "./loop/control/budget.ts";
import { Stopper } from "./loop/control/stopper.ts";
import { EventLog } from "./loop/event_log.ts";
import { brokenRole, kitBuilder, type KitSources, unknownRole } from "./loop/kit.ts";
import { type Limits, TASK_LIMIT, withLimits } from "./loop/limits.ts";
import type { SessionState, TaskState } from "./loop/state.ts";
import { applyEvent, emptyTree, type RunNode, type RunTree } from "./tree.ts";

export interface SessionOptions extends KitSources {
  readonly sandbox: Sandbox;
  /** In place of the standard ones. */
  readonly limits?: Partial<Limits>;
  /** The events of a saved session, to go on from. */
  readonly earlier?: readonly RunEvent[];
  /** Whether each run's end records what its model saw and wrote. True by default. */
  readonly transcripts?: boolean;
  /** Called with each new event, once it is in the tree. */
  onEvent?(event: RunEvent): void;
}

export interface Session {
  readonly tree: RunTree;
  /** Throws a `UsageError` for an empty or over-long task, and for an unknown or broken role. */
  start(task: string, options?: { readonly role?: string }): Task;
}

export interface Task {
  /** The id of the top run's first attempt. */
  readonly id: string;
  readonly events: AsyncIterable<RunEvent>;
  /** The last attempt of the top run. Never rejects. */
  readonly result: Promise<RunNode>;
  /** Cancels one run and those below it; by default, the whole task. */
  cancel(runId?: string): void;
}

const CANCELLED: Fault = { error_type: "CancelledError", message: "Cancelled by the user" };

export function createSession(options: SessionOptions): Session {
  const { sandbox, roles, earlier = [], transcripts = true } = options;
  const tree = earlier.reduce(applyEvent, emptyTree());
  let lastId = [...tree.calls.keys(), ...tree.references.keys()]
    .reduce((last, id) => Math.max(last, Number(id.slice(1))), 0);
  const session: SessionState = {
    sandbox,
    roles,
    transcripts,
    tree,
    limits: checked(withLimits(options.limits)),
    kit: kitBuilder(options, sandbox.readOnly),
    hasFallbackModel: options.hasFallbackModel,
    newReferenceId: () => `r${++lastId}`,
  };
  return {
    tree,
    start(text: string, { role = "agent" } = {}): Task {
      checkTask(text, role, roles);
      return startTask(session, { role, task: text }, options.onEvent);
    },
  };
}

function checked(limits: Limits): Limits {
  if (!(limits.concurrency >= 1)) throw new UsageError(`concurrency must be at least 1, not ${limits.concurrency}`);
  return limits;
}

function checkTask(text: string, name: string, roles: KitSources["roles"]): void {
  if (text.trim() === "") throw new UsageError("The task is empty");
  if (text.length > TASK_LIMIT) {
    throw new UsageError(
      `The task has ${text.length} characters, and the limit is ${TASK_LIMIT}. Put the data in a file`,
    );
  }
  const role = roles.get(name);
  if (!role) throw new UsageError(unknownRole(name, roles));
  if (role instanceof Error) throw new UsageError(brokenRole(name, role));
}

function startTask(
  session: SessionState,
  assignment: { role: string; task: string },
  onEvent: SessionOptions["onEvent"],
): Task {
  const id = newTopRunId();
  const events = new EventLog();
  const task: TaskState = {
    session,
    earlier: endedTasks(session.tree),
    stopper: new Stopper(),
    turns: [],
    spent: { steps: 0, tokens: 0 },
    live: new Map(),
    warnings: new Set(),
    record(event: RunEvent): void {
      applyEvent(session.tree, event);
      events.add(event);
      try {
        onEvent?.(event);
      } catch (error) {
        task.warnings.add(`An event listener failed: ${messageOf(error)}`);
      }
    },
  };
  const clock = timeLimit(session.limits.tree.seconds, "The task", task);
  const result = carryOut(task, { ...assignment, id }).finally(() => {
    clock.pause();
    events.close();
  });
  return {
    id,
    events,
    result,
    cancel: (runId = id) => (runId === id ? task.stopper : task.live.get(runId))?.stop(CANCELLED),
  };
}

function endedTasks({ roots }: RunTree): RunNode[] {
  const replaced = new Set(roots.map(({ replaces }) => replaces));
  return roots.filter(({ id, endedAt }) => endedAt !== undefined && !replaced.has(id));
}
