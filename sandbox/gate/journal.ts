import { SandboxError } from "../fault.ts";
import { JOURNAL_LIMITS, megabytes } from "../limits.ts";
import type { FolderChange, Piece, Transition } from "../steps.ts";
import type { Author } from "../types.ts";

/** One change that passed the gate. */
export interface JournalEntry extends Author {
  readonly id: string;
  readonly time: number;
  readonly files: readonly Transition[];
  readonly folders: readonly FolderChange[];
}

export type JournalRecord =
  | { readonly kind: "change"; readonly entry: JournalEntry }
  /** Where pieces lie in the entry's file of kept bytes. */
  | { readonly kind: "kept"; readonly id: string; readonly offsets: Readonly<Record<string, number>> }
  /** The entries that one undo took back share a batch. */
  | { readonly kind: "undone"; readonly id: string; readonly batch: string }
  | { readonly kind: "redone" | "dropped"; readonly id: string };

export interface Journal {
  /** Keeps other processes out until `unlock`. Gives the folders in which a killed process was writing. */
  lock(signal?: AbortSignal): Promise<readonly string[]>;
  unlock(): void;
  /** Says that staged files are about to appear in these folders. */
  announce(folders: readonly string[]): Promise<void>;
  records(): Promise<readonly JournalRecord[]>;
  append(record: JournalRecord): Promise<void>;
  /** Copies pieces out of the folder. Gives the offset of each, by its key. */
  keep(entry: JournalEntry, pieces: readonly Piece[], signal?: AbortSignal): Promise<Record<string, number>>;
  readKept(id: string, offset: number, size: number): Promise<Uint8Array>;
  /** Prunes until this many more bytes fit, but never the given task; refuses if they cannot. */
  makeRoom(bytes: number, task: string): Promise<void>;
}

/** A journal that lasts as long as the process. The folder itself retains the bytes. */
export function memoryJournal(retain: (pieces: readonly Piece[]) => Promise<void>): Journal {
  const records: JournalRecord[] = [];
  let used = 0;
  return {
    lock: () => Promise.resolve([]),
    unlock(): void {},
    announce: () => Promise.resolve(),
    records: () => Promise.resolve(records),
    append: (record) => Promise.resolve(void records.push(record)),
    async keep(_, pieces): Promise<Record<string, number>> {
      await retain(pieces);
      return Object.fromEntries(pieces.map(({ key }) => [key, 0]));
    },
    readKept: () => Promise.reject(new SandboxError("WorkerDiedError", "The bytes to restore went with the sandbox")),
    makeRoom(bytes): Promise<void> {
      if (used + bytes > JOURNAL_LIMITS.bytes) return Promise.reject(tooLargeToUndo(bytes));
      used += bytes;
      return Promise.resolve();
    },
  };
}

export function tooLargeToUndo(bytes: number): SandboxError {
  const limit = megabytes(JOURNAL_LIMITS.bytes);
  const message = `This change could not be undone: it destroys ${megabytes(bytes)}, and the limit is ${limit} a task`;
  return new SandboxError("LimitExceededError", message);
}
