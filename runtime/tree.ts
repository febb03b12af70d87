import type { ChangedFile } from "../sandbox/types.ts";
import type { Ending, Figure } from "./events.ts";
import type { Fault } from "./faults.ts";
import type { Arguments, Reference } from "./values.ts";

export interface RunNode {
  readonly id: string;
  readonly role: string;
  readonly task: string;
  readonly parent?: CallNode;
  readonly replaces?: string;
  readonly calls: CallNode[];
  status: "waiting" | "running" | Ending;
  model?: string;
  startedAt?: number;
  endedAt?: number;
  /** What the model has streamed since its last call. */
  text: string;
  answer: string;
  result?: Reference;
  error?: Fault;
  figures: readonly Figure[];
  warnings: readonly string[];
  tokens: number;
  transcript: string;
  /** What this run itself changed, less what was rolled back. */
  changed: ChangedFile[];
}

export interface CallNode {
  readonly id: string;
  readonly run: RunNode;
  readonly step: number;
  readonly tool: string;
  readonly args: Arguments;
  readonly startedAt: number;
  readonly runs: RunNode[];
  endedAt?: number;
  result?: Reference;
  error?: Fault;
  warnings: readonly string[];
}

export interface RunTree {
  /** The top runs, oldest first: one a task, and one more for each retry or fallback of a top role. */
  readonly roots: RunNode[];
  readonly runs: Map<string, RunNode>;
  readonly calls: Map<string, CallNode>;
}
