import type { Budget } from "../roles/role.ts";

export interface Limits {
  /** How many levels of subagents there may be below the top run. */
  readonly depth: number;
  readonly callsPerRun: number;
  readonly expressionLength: number;
  /** The most runs of a task that work at once at each depth, and the most calls of one step. */
  readonly concurrency: number;
  /** The most that any role gets. These seconds leave out the time spent waiting for subagents or at the gate. */
  readonly run: Budget;
  /** For all the runs of one task together. */
  readonly tree: Budget;
}

/** In characters. */
export const TASK_LIMIT = 100_000;

export const STANDARD_LIMITS: Limits = {
  depth: 3,
  callsPerRun: 1000,
  expressionLength: 100_000,
  concurrency: 64,
  run: { steps: 100, tokens: 1_000_000, seconds: 600 },
  tree: { steps: 1_000_000, tokens: 200_000_000, seconds: 86_400 },
};

export const STRICT_LIMITS: Limits = { ...STANDARD_LIMITS, depth: 1, callsPerRun: 10, expressionLength: 1000 };

/** The base, with these in place. One that is undefined stays as it is. */
export function withLimits({ run, tree, ...others }: Partial<Limits> = {}, base = STANDARD_LIMITS): Limits {
  return { ...base, ...given(others), run: { ...base.run, ...given(run) }, tree: { ...base.tree, ...given(tree) } };
}

function given<Fields extends object>(fields?: Fields): Partial<Fields> {
  return Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== undefined)) as Partial<Fields>;
}
