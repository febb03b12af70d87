// The only code that touches the folder. It runs with leave to use that folder, and nothing else.
import type { Changing } from "../folder/changing.ts";
import { Disk } from "../folder/disk.ts";
import { type Folder, folderOver, type Reading } from "../folder/folder.ts";
import { Overlay } from "../folder/overlay.ts";
import { startSlice } from "../folder/pace.ts";
import { denied, Policy, type Rules } from "../folder/policy.ts";
import { isWithin } from "../paths.ts";
import type { FetchKept, Plan } from "../steps.ts";
import { queryPermissions } from "./permissions.ts";
import { serve } from "./serve.ts";

/** Sent with every call, so that a Worker that was restarted needs no setting up. */
export interface Scope {
  readonly root: string;
  /** Where the path policy is rooted, within the root. */
  readonly subfolder: string;
  readonly rules: Rules;
  readonly dryRun: boolean;
}

// Only a fault's message leaves here, and looking for a missing file is mostly the cost of its stack.
Error.stackTraceLimit = 0;

const folders = new Map<string, { folder: Folder; disk: Disk }>();

function folderOf({ root, subfolder, rules, dryRun }: Scope): Folder {
  if (!folders.has(subfolder)) {
    // Strict limits are for the names within the sub-folder, not for the way to it.
    const limits = { ...rules.limits, notes: undefined };
    const { path, entry } = new Policy(new Disk(root), { ...rules, limits }).locate(subfolder);
    if (entry?.kind !== "folder") throw denied(subfolder || root, "it is not a folder");
    const inside = (other: string): string[] => isWithin(other, path) ? [other.slice(path ? path.length + 1 : 0)] : [];
    const [home] = rules.home === undefined ? [] : inside(rules.home);
    const disk = new Disk(path ? `${root}/${path}` : root);
    const own = { ...rules, home, privatePaths: rules.privatePaths.flatMap(inside) };
    folders.set(subfolder, { disk, folder: folderOver(dryRun ? new Overlay(disk) : disk, own) });
  }
  return folders.get(subfolder)!.folder;
}

function invoke<T>(target: T, method: keyof T, args: unknown[]): unknown {
  startSlice();
  return Reflect.apply(target[method] as () => unknown, target, args);
}

await serve(
  (channel) => ({
    permissions: queryPermissions,
    reading: (scope: Scope, method: keyof Reading, args: unknown[]) => invoke(folderOf(scope).reading, method, args),
    async changing(scope: Scope, method: keyof Changing, args: unknown[]): Promise<unknown> {
      return invoke(await folderOf(scope).changing(), method, args);
    },
    async apply(scope: Scope, plan: Plan): Promise<void> {
      const fetch: FetchKept = (piece, position) => channel.call("fetchKept", scope.subfolder, piece, position);
      await (await folderOf(scope).changing()).apply(plan, fetch);
    },
  }),
  () => folders.forEach(({ disk }) => disk.unlock()),
);
