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
