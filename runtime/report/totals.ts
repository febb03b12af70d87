import type { ChangedFile } from "../../sandbox/types.ts";
import { earlierAttempts, type RunNode, runsWithin } from "../tree.ts";

export interface TokenTotals {
  /** This run's context alone. */
  readonly own: number;
  readonly largest: number;
  readonly total: number;
}

/** `largest` and `total` cover every context that the run's task took, failed attempts too. */
export function tokenTotals(run: RunNode): TokenTotals {
  let largest = 0;
  let total = 0;
  for (const attempt of [...earlierAttempts(run), run]) {
    for (const { tokens } of runsWithin(attempt)) {
      largest = Math.max(largest, tokens);
      total += tokens;
    }
  }
  return { own: run.tokens, largest, total };
}

/** The net effect of the run and its subagents on each file. A file that was made and then removed is left out. */
export function changedFiles(run: RunNode): ChangedFile[] {
  const net = new Map<string, ChangedFile>();
  for (const change of run.changedWithin) {
    const isNew = (net.get(change.path) ?? change).effect === "created";
    if (change.effect !== "removed") net.set(change.path, { ...change, effect: isNew ? "created" : "changed" });
    else if (isNew) net.delete(change.path);
    else net.set(change.path, change);
  }
  return [...net.values()];
}
