import type { Sandbox } from "../../sandbox/types.ts";
import type { Fault } from "../faults.ts";
import type { PermissionStates } from "../permissions.ts";
import type { Role } from "../roles/role.ts";
import type { Tool } from "../tools/tool.ts";
import type { Argument, Arguments, Reference } from "../values.ts";

export interface Model {
  readonly name: string;
  /** Tools that it needs in every role, as a hosted model needs `page`. */
  readonly tools?: readonly Tool[];
  /** Opens a fresh context for one run. A throw here is a `RoleBuildError`, unless it is a `FaultError`. */
  open(brief: Brief): Context | Promise<Context>;
  /** Of a model that runs in a Worker: what that may do. */
  permissions?(): Promise<PermissionStates>;
  close?(): Promise<void>;
}

/** All that a run's context starts from. */
export interface Brief {
  /** Its instructions include the descriptions of its skills. */
  readonly role: Role;
  readonly task: string;
  readonly depth: number;
  /** Results that the parent passed on, by the names that the task uses. */
  readonly inputs: Readonly<Record<string, Reference>>;
  /** The session's earlier tasks, oldest first, for a follow-up. Empty for a subagent. */
  readonly earlier: readonly Exchange[];
  readonly tools: readonly Tool[];
  readonly subagents: readonly Pick<Role, "name" | "description">[];
  /** For recognising which words of the task name files, columns and cells. */
  readonly folder: Pick<Sandbox, "kinds" | "outline">;
  readonly signal: AbortSignal;
  /** Streams the model's text as it is written. */
  onText(text: string): void;
}

export interface Exchange {
  readonly task: string;
  readonly answer: string;
  readonly result?: Reference;
}

export interface Context {
  /** Takes the outcomes of the last move's calls, in order (none at first), and gives the next move. */
  next(outcomes: readonly Outcome[]): Promise<Move>;
  /** The size of the context so far. */
  readonly tokens: number;
  /** Exactly what the model has seen and written, for a person to read. */
  transcript(): string;
  close(): void;
}

export interface CallRequest {
  readonly tool: string;
  readonly args: Arguments;
  /** Set if the model's call could not be parsed: the loop records this fault and runs nothing. */
  readonly fault?: Fault;
}

export type Move =
  | { readonly kind: "calls"; readonly calls: readonly CallRequest[] }
  /** Without a text, the program words the answer from the values and their labels. An array is a list. */
  | { readonly kind: "finish"; readonly text?: string; readonly value?: Argument }
  | { readonly kind: "give_up"; readonly reason: string };

export type Outcome =
  | { readonly result: Reference; readonly warnings: readonly string[] }
  | { readonly fault: Fault };
