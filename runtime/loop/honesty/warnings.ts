import { cut } from "../../report/phrases.ts";

const MOST_WARNINGS = 20;
const WARNING_LIMIT = 1000;
const MORE = "There were more warnings than can be listed; each is on its own call in the run tree";

/** Each warning once, and no more than a person would read. */
export function boundedWarnings(warnings: readonly string[]): string[] {
  if (warnings.length === 0) return [];
  const distinct = new Set(warnings);
  const overflowed = distinct.delete(MORE) || distinct.size > MOST_WARNINGS;
  const kept = distinct.values().take(MOST_WARNINGS).map((warning) => cut(warning, WARNING_LIMIT));
  return [...kept, ...overflowed ? [MORE] : []];
}
