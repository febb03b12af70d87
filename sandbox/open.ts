import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { assemble, rulesOf } from "./assemble.ts";
import { SandboxError } from "./fault.ts";
import type { Changing } from "./folder/changing.ts";
import type { Reading, Remote } from "./folder/folder.ts";
import { Gate } from "./gate/gate.ts";
import type { Journal } from "./gate/journal.ts";
import { waitAtMost } from "./gate/waiting.ts";
import { Host } from "./host/host.ts";
import type { Permission } from "./host/permissions.ts";
import type { Scope } from "./host/worker.ts";
import { lazy } from "./lazy.ts";
import { rootOf } from "./root.ts";
import type { FetchKept, Piece } from "./steps.ts";
import type { ChangedFile, Sandbox, SandboxOptions } from "./types.ts";

/** How long `close` lets a change under way finish. */
const GRACE_MS = 30;

export interface OpenOptions extends SandboxOptions {
  readonly dir: string;
  /** Where the undo journal is kept. Without it, changes can be undone only until `close`. */
  readonly home?: string;
  /** More files and folders that are private if they lie inside `dir`, such as a folder of roles and tools. */
  readonly privatePaths?: readonly string[];
}

export interface OpenSandbox extends Sandbox, AsyncDisposable {
  /** The folder's real path. */
  readonly root: string;
  /** Takes back what these runs and their descendants changed; by default, the last task. Empty if there is nothing. */
  undo(runs?: string | readonly string[]): Promise<ChangedFile[]>;
  /** Puts back what the last undo took. */
  redo(): Promise<ChangedFile[]>;
  /** What the Worker holds, by its own account. */
  permissions(): Promise<Permission[]>;
  /** The same Worker, with the path policy rooted at an existing sub-folder, and a journal in memory. */
  within(subfolder: string): Sandbox;
  /** Abandons the calls under way, which fail. */
  close(): Promise<void>;
}

export async function openSandbox(options: OpenOptions): Promise<OpenSandbox> {
  const { readOnly = false, dryRun = false } = options;
  const root = rootOf(options.dir);
  const home = options.home === undefined ? undefined : realPath(options.home);
  const homeInside = home === undefined ? undefined : pathInside(root, home);
  if (homeInside === "" || (home !== undefined && pathInside(join(home, "undo"), root) !== undefined)) {
    throw new SandboxError("AccessDeniedError", `Cannot work in ${options.dir}: it holds Bough's own state`);
  }
  const privatePaths = (options.privatePaths ?? []).flatMap((path) => pathInside(root, realPath(path)) || []);
  const rules = { ...rulesOf(options), home: homeInside, privatePaths };
  const scopeOf = (subfolder: string): Scope => ({ root, subfolder, rules, dryRun });

  const fetchers = new Map<string, FetchKept>();
  const host = new Host(
    new URL("./host/worker.ts", import.meta.url),
    { root, write: !readOnly && !dryRun, except: homeInside },
    { fetchKept: (subfolder: string, piece: Piece, position: number) => fetchers.get(subfolder)!(piece, position) },
  );
  const permissions = (): Promise<Permission[]> => host.call("permissions", home ? [root, home] : [root]);
  // The caller may give up its own grants once the Worker has loaded.
  await permissions();

  const top = remoteFolder(host, scopeOf(""), fetchers);
  const journal = home === undefined || dryRun ? undefined : lazy(async (): Promise<Journal> => {
    const { DiskJournal } = await import("./gate/disk_journal.ts");
    return new DiskJournal({ home, root, read: top.changing.read });
  });
  const gate = new Gate({ folder: () => Promise.resolve(top.changing), journal }, options);

  const close = async (): Promise<void> => {
    await waitAtMost(GRACE_MS, gate.queue.idle());
    await host.close();
  };
  return {
    ...assemble(top.reading, gate, options),
    root,
    permissions,
    undo: (runs) => gate.undo(typeof runs === "string" ? [runs] : runs),
    redo: () => gate.redo(),
    within(subfolder: string): Sandbox {
      const { reading, changing } = remoteFolder(host, scopeOf(subfolder), fetchers);
      return assemble(reading, new Gate({ folder: () => Promise.resolve(changing) }, options), options);
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

/** The folder's operations, each a call to the Worker. */
function remoteFolder(
  host: Host,
  scope: Scope,
  fetchers: Map<string, FetchKept>,
): { reading: Reading; changing: Remote<Changing> } {
  const forward = <T>(side: string, methods: readonly (keyof T)[]): T =>
    Object.fromEntries(
      methods.map((method) => [method, (...args: unknown[]) => host.call(side, scope, method, args)]),
    ) as T;
  return {
    reading: forward<Reading>("reading", ["kinds", "list", "open", "text", "search", "query", "outline"]),
    changing: {
      ...forward<Remote<Changing>>("changing", [
        "tryLock",
        "unlock",
        "plan",
        "states",
        "preview",
        "read",
        "retain",
        "sweep",
      ]),
      async apply(plan, fetch): Promise<void> {
        fetchers.set(scope.subfolder, fetch);
        await host.call("apply", scope, plan).finally(() => fetchers.delete(scope.subfolder));
      },
    },
  };
}

/** Follows links as far as the path can be followed: the rest may be made later. */
function realPath(given: string): string {
  const path = resolve(given);
  try {
    return Deno.realPathSync(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** The path as the sandbox spells it, if it lies inside the root. */
function pathInside(root: string, path: string): string | undefined {
  const inner = relative(root, path);
  return isAbsolute(inner) || inner.split(sep)[0] === ".." ? undefined : inner.replaceAll(sep, "/");
}
