import type { Sandbox } from "../../sandbox/types.ts";
import type { EventBody, RunEvent } from "../events.ts";
import type { Exchange, Model } from "../models/model.ts";
import type { Role } from "../roles/role.ts";
import type { Tool } from "../tools/tool.ts";
import type { RunNode, RunTree } from "../tree.ts";
import type { Reference } from "../values.ts";
import type { Meter } from "./control/budget.ts";
import type { Stopper } from "./control/stopper.ts";
import type { Turns } from "./control/turns.ts";
import type { Provenance } from "./honesty/provenance.ts";
import type { Limits } from "./limits.ts";

/** A role, made ready to run. */
export interface Kit {
  readonly role: Role;
  readonly model: Model;
  readonly tools: readonly Tool[];
  /** The names of the role's tools that a read-only session has removed. */
  readonly withheld: readonly string[];
  readonly subagents: readonly Pick<Role, "name" | "description">[];
}

export interface SessionState {
  readonly sandbox: Sandbox;
  readonly roles: ReadonlyMap<string, Role | Error>;
  readonly limits: Limits;
  readonly transcripts: boolean;
  readonly tree: RunTree;
  kit(role: string, onFallbackModel: boolean): Promise<Kit>;
  hasFallbackModel?(role: Role): boolean;
  newReferenceId(): string;
}

export interface TaskState {
  readonly session: SessionState;
  /** The last attempts of the session's earlier tasks. */
  readonly earlier: readonly (Exchange & RunNode)[];
  readonly stopper: Stopper;
  /** One queue for each depth: a parent keeps its turn while it waits, so a shared queue would deadlock. */
  readonly turns: Turns[];
  readonly spent: { steps: number; tokens: number };
  /** The stoppers of the runs that have not ended. */
  readonly live: Map<string, Stopper>;
  /** About the task as a whole; the top run reports them. */
  readonly warnings: Set<string>;
  record(event: RunEvent): void;
}

/** What a run needs while it works. All that it has done is in its node. */
export interface Run {
  readonly task: TaskState;
  readonly node: RunNode;
  readonly parent?: Run;
  readonly depth: number;
  /** Whether it is part of a task's second try, after the session's model declined it. */
  readonly onFallbackModel: boolean;
  readonly inputs: Readonly<Record<string, Reference>>;
  readonly stopper: Stopper;
  readonly provenance: Provenance;
  subagentCount: number;
  /** Absent until the run has its turn and its role is built. */
  meter?: Meter;
}

export function emit(task: TaskState, run: string, body: EventBody): void {
  task.record({ at: performance.timeOrigin + performance.now(), run, ...body });
}

/** Gives an id to a value that is no call's result, so that a `{ref}` can name it. */
export function makeReference(run: Run, value: Omit<Reference, "id">): Reference {
  const reference = { ...value, id: run.task.session.newReferenceId() };
  emit(run.task, run.node.id, { type: "reference_made", reference });
  return reference;
}
