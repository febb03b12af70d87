import type { ChangedFile } from "../../sandbox/types.ts";
import type { RunEvent } from "../../runtime/events.ts";
import type { Fault } from "../../runtime/faults.ts";
import { changedFiles, showArguments, showValue, tokenTotals } from "../../runtime/report/mod.ts";
import { counted } from "../../runtime/report/phrases.ts";
import type { CallNode, RunNode, RunTree } from "../../runtime/tree.ts";
import { safeLine, safeText } from "../safe_text.ts";

const TASK_WIDTH = 120;
const VALUE_WIDTH = 80;
const MESSAGE_WIDTH = 300;
/** An ask with more subagents than this shows its failures, a few of the others, and a count. */
const MOST_RUNS = 10;
const SAMPLE_RUNS = 3;
const MOST_FILES = 20;
const GLYPHS: Record<RunNode["status"], string> = {
  waiting: "○",
  running: "●",
  done: "✓",
  failed: "✗",
  cancelled: "⊘",
};

/** Prints a task's tree as it grows: each call of the top run, in order, once it has ended. */
export function treePrinter(tree: RunTree, print: (text: string) => void): (event: RunEvent) => void {
  let printed = 0;
  return (event) => {
    const run = tree.runs.get(event.run)!;
    if (run.parent) return;
    if (event.type === "run_created") {
      printed = 0;
      print(headLine(run));
    }
    for (; run.calls[printed]?.endedAt !== undefined; printed++) {
      print(branch(callLines(run.calls[printed]), false).join("\n"));
    }
    if (event.type === "run_ended") print(`└─ ${closingLine(run)}`);
  };
}

/** The whole tree of a run that has ended. */
export function treeText(run: RunNode): string {
  return [headLine(run), ...branches([...run.calls.map(callLines), [closingLine(run)]])].join("\n");
}

/** What follows the tree: the answer, then the files that changed. */
export function answerText(run: RunNode, dryRun: boolean): string {
  const files = changedFiles(run);
  const heading = dryRun
    ? "A dry run, so nothing changed. It would have:"
    : `Files (bough undo ${run.id} takes this back):`;
  return [safeText(run.answer), ...files.length > 0 ? [`${heading}\n${fileLines(files)}`] : []].join("\n\n");
}

export function fileLines(files: readonly ChangedFile[]): string {
  const lines = files.slice(0, MOST_FILES).map(({ path, effect }) => `  ${effect} ${safeLine(path)}`);
  return [...lines, ...files.length > MOST_FILES ? [`  and ${files.length - MOST_FILES} more`] : []].join("\n");
}

function headLine({ role, task, replaces }: RunNode): string {
  return `${safeLine(role, VALUE_WIDTH)}${replaces ? " (taking over)" : ""}: ${safeLine(task, TASK_WIDTH)}`;
}

function closingLine(run: RunNode): string {
  const { own, largest, total } = tokenTotals(run);
  const tokens = total === own ? counted(own, "token") : `tokens: ${own} own, ${largest} largest, ${total} in all`;
  const time = `${Math.round(run.endedAt! - (run.startedAt ?? run.endedAt!))} ms`;
  return `${GLYPHS[run.status]} ${run.status}${
    run.status === "failed" ? ` (${run.error?.error_type})` : ""
  } · ${time} · ${tokens}`;
}

function callLines(call: CallNode): string[] {
  const [only, other] = call.runs;
  if (only && !other && call.args.each === undefined) {
    const [head, ...rest] = runLines(only);
    return [`ask ${head}`, ...rest];
  }
  const { shown, note } = folded(call.runs);
  const head = `${call.error ? "✗ " : ""}${safeLine(call.tool, VALUE_WIDTH)} ${argumentsText(call)}`.trimEnd();
  return [head + outcomeText(call), ...branches([...shown.map(runLines), ...note ? [[note]] : []])];
}

function runLines(run: RunNode): string[] {
  const id = run.changedWithin.size > 0 ? ` · run ${run.id}` : "";
  const outcome = run.error ? faultText(run.error) : run.result ? valueText(run) : safeLine(run.answer, VALUE_WIDTH);
  const closing = `${GLYPHS[run.status]} ${outcome} · ${counted(run.tokens, "token")}${id}`;
  return [headLine(run), ...branches([...run.calls.map(callLines), [closing]])];
}

function folded(runs: readonly RunNode[]): { shown: readonly RunNode[]; note?: string } {
  if (runs.length <= MOST_RUNS) return { shown: runs };
  const having = (status: RunNode["status"]): RunNode[] => runs.filter((run) => run.status === status);
  const shown = [...having("failed").slice(0, MOST_RUNS), ...having("done").slice(0, SAMPLE_RUNS)];
  const counts = (["done", "failed", "cancelled"] as const).filter((status) => having(status).length > 0)
    .map((status) => `${having(status).length} ${status}`);
  return { shown, note: `… ${runs.length - shown.length} more subagents (in all: ${counts.join(", ")})` };
}

function argumentsText(call: CallNode): string {
  const entries = Object.entries(showArguments(call, VALUE_WIDTH));
  const texts = entries.map(([name, value], index) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return safeLine(index === 0 && typeof value === "string" ? text : `${name}: ${text}`, VALUE_WIDTH);
  });
  return safeLine(texts.join(", "), 2 * TASK_WIDTH);
}

function outcomeText(call: CallNode): string {
  return call.error ? ` → ${faultText(call.error)}` : ` = ${valueText(call)}`;
}

function valueText({ result }: CallNode | RunNode): string {
  return result ? safeLine(showValue(result.value, VALUE_WIDTH)) : "";
}

function faultText({ error_type, subagent, message }: Fault): string {
  return safeLine(`${error_type}${subagent ? ` in ${subagent}` : ""}: ${message}`, MESSAGE_WIDTH);
}

function branches(children: readonly string[][]): string[] {
  return children.flatMap((lines, index) => branch(lines, index === children.length - 1));
}

function branch(lines: readonly string[], last: boolean): string[] {
  const [first, rest] = last ? ["└─ ", "   "] : ["├─ ", "│  "];
  return lines.map((line, index) => (index === 0 ? first : rest) + line);
}
