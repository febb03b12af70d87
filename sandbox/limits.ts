import { SandboxError } from "./fault.ts";

const MB = 1024 * 1024;

export interface Limits {
  readonly fileBytes: number;
  readonly files: number;
  /** Set where the folder holds only short notes. */
  readonly notes?: { readonly name: RegExp; readonly characters: number };
}

export const LIMITS: Readonly<Record<"standard" | "strict", Limits>> = {
  standard: { fileBytes: 256 * MB, files: 100_000 },
  strict: { fileBytes: 256 * MB, files: 20, notes: { name: /^[a-z0-9-]{1,24}\.txt$/, characters: 400 } },
};

export const SEARCH_LIMITS = { lines: 10_000, lineLength: 10_000, characters: 2_000_000 } as const;
export const PATH_LIMITS = { nameBytes: 255, length: 1024, wildcards: 6 } as const;
export const JOURNAL_LIMITS = { bytes: 1024 * MB, days: 30 } as const;

export function megabytes(bytes: number): string {
  return `${Math.ceil(bytes / MB)} MB`;
}

export function checkFileSize(path: string, size: number, limits: Limits): void {
  if (size <= limits.fileBytes) return;
  throw new SandboxError("LimitExceededError", `${path} is over the limit of ${megabytes(limits.fileBytes)} a file`);
}

export function checkFileCount(count: number, limit: number): void {
  if (count <= limit) return;
  throw new SandboxError("LimitExceededError", `The limit is ${limit.toLocaleString("en")} files a folder`);
}
