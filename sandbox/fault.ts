export type SandboxFaultType =
  | "FileNotFoundError"
  | "FileExistsError"
  | "FileChangedError"
  | "AccessDeniedError"
  | "LimitExceededError"
  | "UnreadableFileError"
  | "StorageError"
  | "NoMatchError"
  | "AmbiguousDataError"
  | "InvalidArgumentsError"
  | "CalculationError"
  | "ChangeRejectedError"
  | "WorkerDiedError";

/** What a person could pick to put a fault right: `given` is the word at fault, if the call named one. */
export interface Candidates {
  readonly of: "file" | "column" | "value" | "overwrite";
  readonly given?: string;
  readonly options: readonly string[];
}

export class SandboxError extends Error {
  constructor(override readonly name: SandboxFaultType, message: string, readonly candidates?: Candidates) {
    super(message);
  }
}

export function fileChanged(path: string): SandboxError {
  return new SandboxError("FileChangedError", `${path} has changed since it was read`);
}

/** Undefined if the sandbox refuses, for any reason or for the one given. */
export function unlessRefused<T>(attempt: () => T, reason?: SandboxFaultType): T | undefined {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof SandboxError && (reason === undefined || error.name === reason)) return undefined;
    throw error;
  }
}
