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

/** The closed set of fault types, and whether the same request could end better if it were simply made again. */
export const RETRY_CAN_HELP: Readonly<Record<FaultType, boolean>> = {
  FileNotFoundError: false,
  FileExistsError: false,
  FileChangedError: true,
  AccessDeniedError: false,
  LimitExceededError: false,
  UnreadableFileError: false,
  StorageError: true,
  NoMatchError: false,
  AmbiguousDataError: false,
  InvalidArgumentsError: true,
  CalculationError: false,
  ChangeRejectedError: false,
  WorkerDiedError: true,
  DeclinedError: false,
  MaxStepsReachedError: false,
  MaxTokensReachedError: false,
  MaxDepthReachedError: false,
  TimeoutError: true,
  NoProgressError: true,
  CancelledError: false,
  RoleBuildError: false,
  UnknownRoleError: false,
  UnknownToolError: false,
  ToolError: true,
  ModelError: true,
  ProviderUnavailableError: true,
  ProviderRejectedError: false,
  ContextOverflowError: false,
  IncompleteReplyError: true,
};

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

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whatever was thrown, as a value. An error that is not named after a fault type gets the type `otherwise`. */
export function toFault(error: unknown, otherwise: FaultType): Fault {
  if (!(error instanceof Error && Object.hasOwn(RETRY_CAN_HELP, error.name))) {
    return { error_type: otherwise, message: messageOf(error) };
  }
  const { name, message, candidates } = error as FaultError;
  return { error_type: name, message, ...candidates && { candidates } };
}
