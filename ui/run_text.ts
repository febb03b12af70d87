import { tokenTotals } from "../runtime/report/mod.ts";
import { counted } from "../runtime/report/phrases.ts";
import type { CallNode, RunNode } from "../runtime/tree.ts";

/** Each state has a shape of its own, so that it shows without colour. */
export const GLYPHS: Readonly<Record<RunNode["status"], string>> = {
  waiting: "○",
  running: "◐",
  done: "✓",
  failed: "✗",
  cancelled: "⊘",
};

/** What delegation bought, and what it cost. */
export function totalsText(run: RunNode): string {
  const { own, largest, total } = tokenTotals(run);
  return total === own ? counted(own, "token") : `tokens: ${own} own · ${largest} largest · ${total} total`;
}

/** The subagent that shares its ask's line, as an only one does. */
export function onlyRun(call: CallNode): RunNode | undefined {
  return call.runs.length === 1 && call.args.each === undefined ? call.runs[0] : undefined;
}
