import type { Candidates, SandboxFaultType } from "../sandbox/fault.ts";

export type FaultType =
  | SandboxFaultType
  | "DeclinedError"
  | "MaxStepsReachedError"
  | "MaxTokensReachedError"
  | "MaxDepthReachedError"
  | "TimeoutError"
  | "NoProgressError"
  | "CancelledError"
  | "RoleBuildError"
  | "UnknownRoleError"
  | "UnknownToolError"
  | "ToolError"
  | "ModelError"
  | "ProviderUnavailableError"
  | "ProviderRejectedError"
  | "ContextOverflowError"
  | "IncompleteReplyError";

export interface Fault {
  readonly error_type: FaultType;
  /** The role that failed, if the fault arose in a subagent. */
  readonly subagent?: string;
  readonly message: string;
  readonly candidates?: Candidates;
}

/** Thrown by a tool or a model to fail with a chosen type; the loop turns it into a `Fault`. */
export class FaultError extends Error {
  constructor(override readonly name: FaultType, message: string, readonly candidates?: Candidates) {
    super(message);
  }
}

/** Wrong usage or configuration: one line for the user, and exit status 2. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}
