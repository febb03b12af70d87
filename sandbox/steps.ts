// What the gate and the folder say to each other about a change. All of it is plain data.
import type { Change } from "./types.ts";

export interface FileState {
  /** SHA-256 of the bytes. */
  readonly hash: string;
  readonly size: number;
  readonly mode?: number;
  readonly modified?: number;
}

/** One file's part in a change. `null` is no file. */
export interface Transition {
  readonly path: string;
  readonly before: FileState | null;
  readonly after: FileState | null;
  /** The shorter of the two states is the start of the longer, so only the tail need be kept. */
  readonly appended?: boolean;
  /** The path at the other end of a move. */
  readonly partner?: string;
}

export interface FolderChange {
  readonly path: string;
  readonly effect: "created" | "removed";
  readonly mode?: number;
}

/** Where a file's new bytes come from. */
export type Source =
  | { readonly kind: "change"; readonly change: Change }
  | { readonly kind: "rename"; readonly from: string }
  /** The first `head` bytes of the file as it is, then any that the journal kept. */
  | { readonly kind: "restore"; readonly head: number; readonly kept?: Piece };

export interface Step extends Transition {
  readonly source?: Source;
}

export interface Plan {
  readonly steps: readonly Step[];
  readonly folders: readonly FolderChange[];
}

/** Bytes that undo or redo will need: the file at `path` from `start` on, filed under `key`. */
export interface Piece {
  readonly key: string;
  readonly path: string;
  readonly start: number;
  readonly size: number;
}

/** The most bytes of a piece that cross between threads in one message. */
export const READ_BYTES = 4 * 1024 * 1024;

/** Gives some of a kept piece's bytes, from a position within it. */
export type FetchKept = (piece: Piece, position: number) => Promise<Uint8Array>;

export function sameBytes(a: FileState | null, b: FileState | null): boolean {
  return a?.hash === b?.hash;
}

/** The part of one state of a file that its other state does not hold. */
export function pieceOf(transition: Transition, side: "before" | "after"): Piece | undefined {
  const state = transition[side];
  const start = transition.appended ? Math.min(transition.before?.size ?? 0, transition.after?.size ?? 0) : 0;
  if (!state || state.size === start) return undefined;
  return { key: `${state.hash}+${start}`, path: transition.path, start, size: state.size - start };
}

export function renamedPaths(steps: readonly Step[]): Set<string> {
  return new Set(steps.flatMap(({ source }) => source?.kind === "rename" ? [source.from] : []));
}

/** The bytes that these steps destroy. A file that is only renamed loses none. */
export function lossesOf(steps: readonly Step[]): Piece[] {
  const renamed = renamedPaths(steps);
  return steps.flatMap((step) => renamed.has(step.path) ? [] : pieceOf(step, "before") ?? []);
}
