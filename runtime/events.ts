import type { ChangedFile } from "../sandbox/types.ts";
import type { Fault } from "./faults.ts";
import type { Arguments, Reference } from "./values.ts";

export type Ending = "done" | "failed" | "cancelled";

/** Plain JSON. `at` is the time in milliseconds since the epoch, with a fraction. */
export type RunEvent = { readonly at: number; readonly run: string } & EventBody;

export type EventBody =
  | {
    /** The run exists, and may be waiting for its turn. */
    readonly type: "run_created";
    /** The ask that made it; absent for the top run of a task. */
    readonly call?: string;
    readonly role: string;
    readonly task: string;
    /** The failed attempt that this run repeats or takes over. */
    readonly replaces?: string;
  }
  | { readonly type: "run_started"; readonly model: string }
  | { readonly type: "text"; readonly text: string }
  | {
    readonly type: "call_started";
    readonly call: string;
    readonly step: number;
    readonly tool: string;
    /** As the model wrote them, with each `{ref}` in place. */
    readonly args: Arguments;
    readonly tokens: number;
  }
  | {
    readonly type: "call_ended";
    readonly call: string;
    readonly result?: Reference;
    readonly error?: Fault;
    readonly warnings: readonly string[];
  }
  /** A reference that is not a call's result: a named input of an ask, or what is left of a fan-out that failed. */
  | { readonly type: "reference_made"; readonly reference: Reference }
  | { readonly type: "files_changed"; readonly files: readonly ChangedFile[] }
  /** From now on these are the unsupported figures in the file, so that reading them back does not clean them. */
  | { readonly type: "file_marked"; readonly path: string; readonly unsupported: readonly string[] }
  /** What these runs changed has been taken back. */
  | { readonly type: "rolled_back"; readonly runs: readonly string[] }
  | {
    readonly type: "run_ended";
    readonly status: Ending;
    readonly answer: string;
    readonly result?: Reference;
    readonly error?: Fault;
    /** Each figure of the answer, and the call that it came from. */
    readonly figures: readonly Figure[];
    readonly warnings: readonly string[];
    readonly tokens: number;
    readonly transcript: string;
  };

/** Whether it is the first event of a user's task, and not of a subagent or a further attempt. */
export function startsTask(event: RunEvent): boolean {
  return event.type === "run_created" && event.call === undefined && event.replaces === undefined;
}

export interface Figure {
  readonly text: string;
  /** `call` is a key of the tree's `references`, or of its `calls` for a figure quoted from a fault. */
  readonly source: { readonly call: string } | "task" | "unsupported";
}
