import type { Fault } from "../../../runtime/faults.ts";
import type { CallNode, RunNode, RunTree } from "../../../runtime/tree.ts";
import { onlyRun, totalsText } from "../../run_text.ts";
import { fit, hanging, type Line, span, widthOf, wrap } from "../text/line.ts";
import * as text from "./row_text.ts";

export type Node = RunNode | CallNode;

/** One line of the tree. Its text is made only if it is on screen. */
export interface Row {
  readonly key: string;
  readonly guide: string;
  /** What Enter opens. A gap has none, and cannot be selected. */
  readonly node?: Node;
  readonly isAnswer?: boolean;
  /** Set if the row has others below it. */
  readonly folded?: boolean;
  text(width: number, moment: text.Moment): Line;
}

/** An ask with more subagents than this starts as a progress line, with its first failures. */
const LARGE_FAN_OUT = 8;
const FAILURES_SHOWN = 5;
const STRAGGLERS_SHOWN = 3;
const TASK_LINES = 4;
const ANSWER_LINES = 200;
const STREAMED_LINES = 4;

/** Adds a child's rows. `first` is the guide of its first row, and `rest` of those below. */
type Branch = (first: string, rest: string) => void;

export function isRun(node: Node): node is RunNode {
  return "role" in node;
}

export function keyOf(node: Node): string {
  return isRun(node) && node.parent && onlyRun(node.parent) ? node.parent.id : node.id;
}

export function parentOf(node: Node): Node | undefined {
  return isRun(node) ? node.parent : node.run;
}

/** Lays the tree out as rows. `folds` holds what the user has folded or unfolded, by key. */
export function treeRows(tree: RunTree, folds: ReadonlyMap<string, boolean>, width: number): Row[] {
  const rows: Row[] = [];

  function branches(children: readonly Branch[], guide: string): void {
    for (const [index, add] of children.entries()) {
      if (index < children.length - 1) add(`${guide}├─ `, `${guide}│  `);
      else add(`${guide}└─ `, `${guide}   `);
    }
  }

  function note(node: Node, kind: string, line: Row["text"]): Branch {
    return (guide) => rows.push({ key: `${node.id} ${kind}`, guide, node, text: line });
  }

  function fault(node: Node, error: Fault | undefined): Branch[] {
    return error && error.error_type !== "CancelledError" ? [note(node, "fault", () => text.faultLine(error))] : [];
  }

  function rerouted(node: Node, from: RunNode | undefined, to: RunNode | undefined): Branch[] {
    return from && to ? [note(node, "rerouted", () => text.reroutedLine(from, to))] : [];
  }

  function streamed(run: RunNode, most: number): Branch[] {
    if (run.status !== "running" || run.text.trim() === "") return [];
    return [(first, rest) => {
      const tail = run.text.slice(-(most + 1) * width).trim();
      for (const [index, line] of [...wrap(tail, width - rest.length, "italic")].slice(-most).entries()) {
        rows.push({ key: `${run.id} text ${index}`, guide: index ? rest : first, node: run, text: () => line });
      }
    }];
  }

  function calls(run: RunNode): Branch[] {
    return run.calls.flatMap((call, index) => {
      const before = run.calls[index - 1];
      const failed = before?.error && before.step < call.step ? before.runs.at(-1) : undefined;
      // After a failed ask, the next step's ask of another role for the same task is the model's own re-route.
      const isReroute = failed && failed.role !== call.runs[0]?.role && failed.task === call.runs[0]?.task;
      return [...isReroute ? rerouted(call, failed, call.runs[0]) : [], callBranch(call)];
    });
  }

  function subagent(run: RunNode, isAsk: boolean, startsFolded: boolean): Branch {
    return (guide, rest) => {
      const key = keyOf(run);
      const folded = folds.get(key) ?? (startsFolded && run.calls.length > 0);
      const line: Row["text"] = (width, moment) => text.runLine(run, isAsk, moment, width);
      rows.push({ key, guide, node: run, folded: run.calls.length > 0 ? folded : undefined, text: line });
      const isShown = !folded && run.calls.some(({ error }) => error?.message === run.error?.message);
      const own = fault(run, isShown || !run.error ? undefined : { ...run.error, subagent: run.role });
      branches(folded ? own : [...calls(run), ...streamed(run, 1), ...own], rest);
    };
  }

  function subagents(call: CallNode, folded: boolean): Branch[] {
    if (call.runs.length <= LARGE_FAN_OUT) {
      return folded ? [] : call.runs.flatMap((run) => [
        ...rerouted(run, tree.runs.get(run.replaces ?? ""), run),
        subagent(run, false, false),
      ]);
    }
    const failed = call.runs.filter(({ status }) => status === "failed");
    const unfinished = call.runs.filter(({ endedAt }) => endedAt === undefined);
    const shown = folded
      ? [...failed.slice(0, FAILURES_SHOWN), ...unfinished.length <= STRAGGLERS_SHOWN ? unfinished : []]
      : [...failed, ...call.runs.filter(({ status }) => status !== "failed")];
    const progress = note(call, "progress", (width) => text.progressLine(call.runs, width));
    return [progress, ...shown.map((run) => subagent(run, false, folded))];
  }

  function callBranch(call: CallNode): Branch {
    const only = onlyRun(call);
    if (only) return subagent(only, true, false);
    return (guide, rest) => {
      const folded = call.runs.length === 0 ? undefined : folds.get(call.id) ?? call.runs.length > LARGE_FAN_OUT;
      rows.push({ key: call.id, guide, node: call, folded, text: (width, { now }) => text.callLine(call, now, width) });
      branches(folded === undefined ? fault(call, call.error) : subagents(call, folded), rest);
    };
  }

  function ending(run: RunNode): Branch[] {
    if (run.endedAt === undefined) return [];
    return [(first, rest) => {
      for (const [index, line] of endingLines(run, width - rest.length).entries()) {
        rows.push({
          key: `${run.id} answer ${index}`,
          guide: index ? rest : first,
          node: run,
          isAnswer: true,
          text: () => line,
        });
      }
    }];
  }

  function task(run: RunNode): void {
    const folded = folds.get(run.id) ?? run !== tree.roots.at(-1);
    const role = text.roleName(run.role);
    const indent = widthOf([role]) + 2;
    const [first, ...others] = taskLines(run, width - indent - text.MEASURES_WIDTH);
    if (rows.length > 0) rows.push({ key: `${run.id} gap`, guide: "", text: () => [] });
    for (const add of rerouted(run, tree.runs.get(run.replaces ?? ""), run)) add("", "");
    rows.push({
      key: run.id,
      guide: "",
      node: run,
      folded: run.calls.length > 0 ? folded : undefined,
      text: (width, moment) => {
        const undone = moment.isUndone(run) ? [span("undone", "yellow")] : undefined;
        return fit(
          [text.glyph(run.status, moment.now), role, ...first],
          width,
          undone ?? text.measures(run, moment.now),
        );
      },
    });
    for (const [index, line] of others.entries()) {
      rows.push({ key: `${run.id} task ${index}`, guide: "│".padEnd(indent), node: run, text: () => line });
    }
    const waiting = run.status === "waiting"
      ? [note(run, "waiting", () => [span("waiting for the model", "dim")])]
      : [];
    const summary: Branch = (guide) =>
      rows.push({ key: `${run.id} folded`, guide, node: run, folded, text: () => text.foldedLine(run) });
    branches([
      ...folded && run.calls.length > 0 ? [summary] : calls(run),
      ...waiting,
      ...streamed(run, STREAMED_LINES),
      ...ending(run),
    ], "");
  }

  for (const run of tree.roots) task(run);
  return rows;
}

/** Wrapping is the slow part of layout, and a task's text and its answer never change. */
function remembered(layOut: (run: RunNode, width: number) => Line[]): typeof layOut {
  const known = new WeakMap<RunNode, { width: number; lines: Line[] }>();
  return (run, width) => {
    if (known.get(run)?.width !== width) known.set(run, { width, lines: layOut(run, width) });
    return known.get(run)!.lines;
  };
}

function upTo(most: number, lines: Generator<Line>): Line[] {
  const taken = lines.take(most + 1).toArray();
  return taken.length > most ? [...taken.slice(0, most), [span("… open the task to read on", "dim")]] : taken;
}

/** A failed run's report is a headline, then a list of what was tried. */
function* answerLines({ answer, status }: RunNode, width: number): Generator<Line> {
  if (status === "done") return yield* wrap(answer, width);
  const [headline, ...others] = answer.split("\n");
  yield* wrap(headline, width, "bold", status === "failed" ? "red" : "yellow");
  for (const line of others) {
    yield* line.startsWith("- ") ? hanging(span("- ", "dim"), wrap(line.slice(2), width - 2)) : wrap(line, width);
  }
}

const taskLines = remembered((run, width) => upTo(TASK_LINES, wrap(`${run.task}\n`, Math.max(10, width), "bold")));

const endingLines = remembered((run, width) => [
  ...upTo(ANSWER_LINES, answerLines(run, width))
    .map((line) => text.withFigures(line, run)),
  ...run.warnings.flatMap((warning) => upTo(TASK_LINES, wrap(`! ${warning}`, width, "yellow"))),
  [span(totalsText(run), "dim")],
]);
