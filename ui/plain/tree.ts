import type { ChangedFile } from "../../sandbox/types.ts";
import type { RunEvent } from "../../runtime/events.ts";
import type { Fault } from "../../runtime/faults.ts";
import { argumentsText, argumentText, brief, taskText } from "../../runtime/report/call_text.ts";
import { changedFiles } from "../../runtime/report/mod.ts";
import { counted, faultName } from "../../runtime/report/phrases.ts";
import type { CallNode, RunNode, RunTree } from "../../runtime/tree.ts";
import { GLYPHS, onlyRun, totalsText } from "../run_text.ts";
import { safeLine, safeText } from "../safe_text.ts";

const TASK_WIDTH = 120;
const VALUE_WIDTH = 80;
const MESSAGE_WIDTH = 300;
/** An ask with more subagents than this shows its failures, a few of the others, and a count. */
const MOST_RUNS = 10;
const SAMPLE_RUNS = 3;
const MOST_FILES = 20;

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
  return [safeText(run.answer) + hintFor(run), ...files.length > 0 ? [`${heading}\n${fileLines(files)}`] : []].join(
    "\n\n",
  );
}

/** What the terminal UI would offer as picks. Other faults name their candidates themselves. */
function hintFor({ error }: RunNode): string {
  const { of, options = [] } = error?.candidates ?? {};
  if (of === "overwrite") return "\nTo replace it, say so in the task, or add --overwrite.";
  return of === "file" && options.length > 0 ? `\nThe nearest names: ${safeLine(options.join(", "))}` : "";
}

export function fileLines(files: readonly ChangedFile[]): string {
  const lines = files.slice(0, MOST_FILES).map(({ path, effect }) => `  ${effect} ${safeLine(path)}`);
  return [...lines, ...files.length > MOST_FILES ? [`  and ${files.length - MOST_FILES} more`] : []].join("\n");
}

function headLine(run: RunNode): string {
  const role = `${safeLine(run.role, VALUE_WIDTH)}${run.replaces ? " (taking over)" : ""}`;
  return `${role}: ${safeLine(taskText(run), TASK_WIDTH)}`;
}

function closingLine(run: RunNode): string {
  const { status, error, model, replaces, startedAt, endedAt } = run;
  return [
    `${GLYPHS[status]} ${status}${status === "failed" ? ` (${error?.error_type})` : ""}`,
    ...model && replaces ? [safeLine(model, VALUE_WIDTH)] : [],
    `${Math.round(endedAt! - (startedAt ?? endedAt!))} ms`,
    totalsText(run),
  ].join(" · ");
}

function callLines(call: CallNode): string[] {
  const only = onlyRun(call);
  if (only) {
    const [head, ...rest] = runLines(only);
    return [`ask ${head}`, ...rest];
  }
  const { shown, note } = folded(call.runs);
  const who = call.tool === "ask" ? `ask ${argumentText(call.args.role ?? "", call)}:` : call.tool;
  const head = safeLine(`${call.error ? `${GLYPHS.failed} ` : ""}${who} ${argumentsText(call)}`, 2 * TASK_WIDTH);
  return [head + outcomeText(call), ...branches([...shown.map(runLines), ...note ? [[note]] : []])];
}

function runLines(run: RunNode): string[] {
  const id = run.changedWithin.size > 0 ? ` · run ${run.id}` : "";
  const outcome = run.error ? faultText(run.error) : run.result ? resultText(run) : safeLine(run.answer, VALUE_WIDTH);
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

function outcomeText(call: CallNode): string {
  return call.error ? ` → ${faultText(call.error)}` : ` = ${resultText(call)}`;
}

function resultText({ result }: CallNode | RunNode): string {
  return result ? safeLine(brief(result.value), VALUE_WIDTH) : "";
}

function faultText(fault: Fault): string {
  return safeLine(`${faultName(fault)}: ${fault.message}`, MESSAGE_WIDTH);
}

function branches(children: readonly string[][]): string[] {
  return children.flatMap((lines, index) => branch(lines, index === children.length - 1));
}

function branch(lines: readonly string[], last: boolean): string[] {
  const [first, rest] = last ? ["└─ ", "   "] : ["├─ ", "│  "];
  return lines.map((line, index) => (index === 0 ? first : rest) + line);
}
