import { outlineTable, runQuery } from "../data/mod.ts";
import type { Query, QueryAnswer, TableOutline } from "../data/query_types.ts";
import { unlessRefused } from "../fault.ts";
import { lazy } from "../lazy.ts";
import type { EntryKind, Excerpt, FileHandle, LineRange, Listing, ListOptions, Sandbox } from "../types.ts";
import type { Changing } from "./changing.ts";
import { openFile, reopenFile } from "./files.ts";
import { list } from "./listing.ts";
import { Policy, type Rules } from "./policy.ts";
import { excerpt } from "./reading.ts";
import { search } from "./search.ts";
import type { Store } from "./store.ts";

/** An object's methods, as they look from another thread. */
export type Remote<T> = {
  [Name in keyof T]: T[Name] extends (...args: infer Args) => infer Result ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

export type Reading = Pick<Sandbox, "kinds" | "list" | "open" | "text" | "search" | "query" | "outline">;

export interface Folder {
  readonly reading: Reading;
  /** Loaded on first use, since many tasks only read. */
  changing(): Promise<Changing>;
}

const OUTLINES_KEPT = 32;

const changingModule = lazy(() => import("./changing.ts"));

/** Every operation on one store, behind the path policy. */
export function folderOver(store: Store, rules: Rules): Folder {
  const policy = new Policy(store, rules);
  // An agent and its subagent ask about the same files.
  const outlines = new Map<string, Promise<TableOutline | undefined>>();
  const kindOf = (path: string): EntryKind => {
    const kind = unlessRefused(() => policy.locate(path))?.entry?.kind;
    return kind === "file" || kind === "folder" ? kind : "missing";
  };
  const handleOf = (given: string): FileHandle => {
    const { path, size, version } = openFile(policy, given);
    return { path, size, version };
  };
  return {
    changing: lazy(async () => new (await changingModule()).Changing(policy)),
    reading: {
      kinds: (paths: readonly string[]): Promise<EntryKind[]> => Promise.resolve(paths.map(kindOf)),
      list: (pattern = "", options: ListOptions = {}): Promise<Listing> => list(policy, pattern, options),
      open: (path: string): Promise<FileHandle> => Promise.try(handleOf, path),
      search: (text: string, pattern = "") => search(policy, text, pattern),
      async text(file: FileHandle, options: LineRange & { readonly limit: number }): Promise<Excerpt> {
        return await excerpt(reopenFile(policy, file), options);
      },
      async query(file: FileHandle, query: Query): Promise<QueryAnswer> {
        return await runQuery(reopenFile(policy, file), query);
      },
      async outline(path: string): Promise<TableOutline | undefined> {
        const file = unlessRefused(() => openFile(policy, path));
        if (!file) return undefined;
        if (outlines.size >= OUTLINES_KEPT) outlines.clear();
        return await outlines.getOrInsertComputed(`${file.version} ${file.path}`, () => outlineTable(file));
      },
    },
  };
}
