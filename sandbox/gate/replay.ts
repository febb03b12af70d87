import { SandboxError } from "../fault.ts";
import { foldersAbove } from "../paths.ts";
import { type FileState, type FolderChange, lossesOf, pieceOf, type Plan, sameBytes } from "../steps.ts";
import type { Step, Transition } from "../steps.ts";
import type { Remembered } from "./history.ts";

export type Direction = "undo" | "redo";
type Present = Map<string, FileState | null | "other">;

/** The paths whose present states `replayPlan` needs. */
export function pathsOf(entries: readonly Remembered[]): string[] {
  const places = entries.flatMap(({ entry }) => [...entry.files, ...entry.folders]);
  return [...new Set(places.flatMap(({ path }) => [path, ...foldersAbove(path)]))];
}

/**
 * The plan that takes one entry back, or makes it again, given what is present; which it then brings up to date, for
 * the next entry. A file that is already as wanted is left alone, so a change or an undo that was cut short can be
 * finished.
 */
export function replayPlan({ entry, offsets, overtaken }: Remembered, direction: Direction, present: Present): Plan {
  const wanted = direction === "undo" ? entry.files.map(reversed) : entry.files;
  const folders = direction === "undo" ? entry.folders.map(reversedFolder) : entry.folders;
  const due: Transition[] = [];
  for (const transition of wanted) {
    const { path, before, after } = transition;
    const now = present.get(path)!;
    // A move onto an identical file alters only the mode.
    const isAsWanted = now !== "other" && sameBytes(now, after) &&
      (!sameBytes(before, after) || now?.mode === after?.mode);
    // If a later run left it so, undoing that run would bring this entry's work back, for good.
    if (isAsWanted && !overtaken?.has(path)) continue;
    if (now === "other" || !sameBytes(now, before)) throw changedSince(direction, path);
    due.push({ ...transition, before: now, after: after && withAttributes(after, before, now) });
  }

  const renamed = withRenames(due);
  const available = new Set([...Object.keys(offsets), ...lossesOf(renamed).map(({ key }) => key)]);
  const steps = renamed.flatMap((step): Step[] => {
    if (!step.after || step.source) return [step];
    const kept = pieceOf(step, "after");
    if (!kept || available.has(kept.key)) {
      return [{ ...step, source: { kind: "restore", head: step.after.size - (kept?.size ?? 0), kept } }];
    }
    // There are no bytes for a moved file that has gone, nor for the part of a change that never happened.
    if (direction === "redo" && step.partner === undefined) return [];
    throw changedSince(direction, step.partner ?? step.path);
  });

  const needed = [
    ...folders.flatMap(({ path, effect }) => effect === "created" ? [path, ...foldersAbove(path)] : []),
    ...steps.flatMap(({ path, after }) => after ? foldersAbove(path) : []),
  ];
  const fileInTheWay = needed.find((path) => present.get(path) && present.get(path) !== "other");
  if (fileInTheWay) throw changedSince(direction, fileInTheWay);

  for (const { path, after } of steps) present.set(path, after);
  for (const { path, effect } of folders) present.set(path, effect === "created" ? "other" : null);
  return { steps, folders };
}

function reversed(transition: Transition): Transition {
  return { ...transition, before: transition.after, after: transition.before };
}

function reversedFolder(folder: FolderChange): FolderChange {
  return { ...folder, effect: folder.effect === "created" ? "removed" : "created" };
}

/** A file that comes back gets its old time. One that stays keeps a mode that was set since, and is new to `make`. */
function withAttributes(after: FileState, before: FileState | null, now: FileState | null): FileState {
  return now ? { ...after, modified: undefined, mode: before?.mode === after.mode ? now.mode : after.mode } : after;
}

/** A move is a rename, unless its other end must get back a file that it replaced. */
function withRenames(transitions: readonly Transition[]): Step[] {
  const leaving = new Set(transitions.filter(({ after }) => !after).map(({ path }) => path));
  return transitions.map((transition) => {
    const from = transition.partner;
    return from && transition.after && leaving.has(from)
      ? { ...transition, source: { kind: "rename", from } }
      : transition;
  });
}

function changedSince(direction: Direction, path: string): SandboxError {
  return new SandboxError("FileChangedError", `Cannot ${direction}: ${path} has changed since`);
}
