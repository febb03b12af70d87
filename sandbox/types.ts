import type { Query, QueryAnswer, TableOutline } from "./data/query_types.ts";

/** A file as it was when it was opened. Using it after the file has changed is a `FileChangedError`. */
export interface FileHandle {
  readonly path: string;
  readonly size: number;
  readonly version: string;
}

export type EntryKind = "file" | "folder" | "missing";

export interface Listing {
  /** Relative paths with forward slashes, in natural order. */
  readonly paths: readonly string[];
  /** Hidden files, private files and `node_modules` that the pattern would have matched. */
  readonly skipped: readonly string[];
}

export interface ListOptions {
  /** Match as a shell does: letter case counts, and a pattern without a slash stays in the top folder. */
  readonly exact?: boolean;
}

/** Lines count from 1. */
export interface LineRange {
  readonly from?: number;
  readonly to?: number;
  readonly last?: number;
}

export interface Excerpt {
  readonly text: string;
  /** False if the text was cut at the limit that the caller gave. */
  readonly whole: boolean;
}

export interface Match {
  readonly path: string;
  /** The number of matching lines. Past the search limits, `lines` holds fewer. */
  readonly count: number;
  readonly lines: readonly { readonly number: number; readonly text: string }[];
}

export type Content = string | FileHandle;

/** Copy, move and delete take a file or a whole folder. `to` is the full new path. */
export type Change =
  | { readonly kind: "write"; readonly path: string; readonly content: Content; readonly overwrite: boolean }
  | { readonly kind: "append"; readonly path: string; readonly content: Content }
  | { readonly kind: "edit"; readonly path: string; readonly find: string; readonly replace: string }
  | { readonly kind: "copy" | "move"; readonly from: string; readonly to: string; readonly overwrite: boolean }
  | { readonly kind: "delete"; readonly path: string };

/** Who makes a change: the top run of the task, and the run itself. */
export interface Author {
  readonly task: string;
  readonly run: string;
}

export interface ChangedFile {
  readonly path: string;
  readonly effect: "created" | "changed" | "removed";
  readonly run: string;
}

export type Confirmation =
  | { readonly kind: "overwrite"; readonly path: string; readonly before: Excerpt; readonly after: Excerpt }
  | { readonly kind: "delete"; readonly paths: readonly string[] };

/** All that a tool can do to the folder. A refusal is a thrown `SandboxError`. */
export interface Sandbox {
  readonly readOnly: boolean;
  /** Changes are seen by later calls, but never reach the disk. */
  readonly dryRun: boolean;
  /** Never refuses: a path that the policy denies is `missing`. */
  kinds(paths: readonly string[]): Promise<EntryKind[]>;
  /** The files of a glob pattern or a folder; all of them by default. */
  list(pattern?: string, options?: ListOptions): Promise<Listing>;
  open(path: string): Promise<FileHandle>;
  text(file: FileHandle, options: LineRange & { readonly limit: number }): Promise<Excerpt>;
  search(text: string, pattern?: string): Promise<{ matches: Match[]; skipped: readonly string[] }>;
  query(file: FileHandle, query: Query): Promise<QueryAnswer>;
  /** Undefined if the file is neither a table nor a list of labelled amounts, or cannot be read. */
  outline(path: string): Promise<TableOutline | undefined>;
  /** Passes the gate, all or nothing: ordered, confirmed, journalled, applied. */
  change(changes: readonly Change[], author: Author, signal?: AbortSignal): Promise<ChangedFile[]>;
  /** Takes back what these runs changed, leaving nothing to redo. */
  rollBack(runs: readonly string[]): Promise<ChangedFile[]>;
}

export interface SandboxOptions {
  readonly limits?: "standard" | "strict";
  readonly readOnly?: boolean;
  readonly dryRun?: boolean;
  /** Lets every write, copy and move replace a file. */
  readonly overwrite?: boolean;
  /** Private files and folders that tools may use after all, each by its name or its path in the folder. */
  readonly allowPrivate?: readonly string[];
  /** Asked before a file is replaced or deleted. Without it, the change goes ahead. */
  confirm?(confirmation: Confirmation, signal?: AbortSignal): Promise<boolean>;
}
