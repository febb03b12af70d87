import type { Fault } from "../../../runtime/faults.ts";
import {
  argumentsText,
  argumentText,
  attemptName,
  brief,
  fanOutSize,
  taskText,
} from "../../../runtime/report/call_text.ts";
import { counted, faultName } from "../../../runtime/report/phrases.ts";
import { type CallNode, type RunNode, runsWithin } from "../../../runtime/tree.ts";
import { GLYPHS } from "../../run_text.ts";
import { FRAME_MS } from "../shell.ts";
import { compact, duration, progressBar } from "../text/format.ts";
import { ACCENT, clip, clipMiddle, fit, type Line, type Span, span, type Style, widthOf } from "../text/line.ts";

/** What a row needs beyond its node. */
export interface Moment {
  readonly now: number;
  isUndone(run: RunNode): boolean;
}

const SPINNER = "◐◓◑◒";
const STYLES: Record<RunNode["status"], Style> = {
  waiting: "dim",
  running: ACCENT,
  done: "green",
  failed: "red",
  cancelled: "yellow",
};
const BUILT_IN_COLOURS: ReadonlyMap<string, Style> = new Map([["agent", ACCENT], ["files", "blue"]]);

export const MEASURES_WIDTH = 16;
/** A narrower row has no room for its time and tokens. */
const MEASURED_WIDTH = 36;

export function glyph(status: RunNode["status"], now = 0): Span {
  const mark = status === "running" ? SPINNER[Math.floor(now / (2 * FRAME_MS)) % SPINNER.length] : GLYPHS[status];
  return span(`${mark} `, STYLES[status]);
}

export function roleName(role: string): Span {
  return span(`${role} `, "bold", BUILT_IN_COLOURS.get(role) ?? "magenta");
}

export function elapsed({ startedAt, endedAt }: RunNode | CallNode, now: number): string {
  return startedAt === undefined ? "" : duration((endedAt ?? now) - startedAt);
}

export function measures(node: RunNode | CallNode, now: number): Line {
  const tokens = "tokens" in node && node.tokens > 0 ? `${compact(node.tokens)} tok` : "";
  return [span(`  ${elapsed(node, now)} ${tokens.padStart(6)}`, "dim")];
}

/** The outcome keeps at least half of the room; the subject gives way in its middle. */
function arranged(head: Line, subject: Span, outcome: Line, right: Line, width: number): Line {
  const measured = width < MEASURED_WIDTH ? [] : right;
  const room = width - widthOf(head) - widthOf(measured);
  // A fault's type is spelled out in the row below, so here it is shown only if there is room.
  const isSpare = outcome.at(-1)?.styles.includes("red") && widthOf([subject, ...outcome]) > room;
  const end = isSpare ? [] : clip(outcome, Math.max(room - widthOf([subject]), Math.floor(room / 2)));
  return fit([...head, clipMiddle(subject, room - widthOf(end)), ...end], width, measured);
}

/** An ask hands back a value or a fault. A tool's fault gets a row of its own. */
function outcome({ result, error }: RunNode | CallNode, sign: "→" | "="): Line {
  if (error?.error_type === "CancelledError") return [span(" cancelled", "yellow")];
  if (error) return sign === "=" ? [] : [span(" → ", "dim"), span(error.error_type, "red")];
  return result ? [span(` ${sign} `, "dim"), span(brief(result.value), "bold")] : [];
}

/** A subagent. `isAsk` if the row also stands for the ask that made it. */
export function runLine(run: RunNode, isAsk: boolean, moment: Moment, width: number): Line {
  const head = [glyph(run.status, moment.now), ...isAsk ? [span("ask ")] : [], roleName(run.role)];
  const end = moment.isUndone(run) ? [span(" undone", "yellow")] : outcome(run, "→");
  return arranged(head, span(taskText(run)), end, measures(run, moment.now), width);
}

export function callStatus({ endedAt, error }: CallNode): RunNode["status"] {
  if (error) return error.error_type === "CancelledError" ? "cancelled" : "failed";
  return endedAt === undefined ? "running" : "done";
}

export function callLine(call: CallNode, now: number, width: number): Line {
  const status = callStatus(call);
  if (call.tool !== "ask") {
    const head = [...status === "done" ? [] : [glyph(status, now)], span(`${call.tool} `)];
    return arranged(head, span(argumentsText(call), "dim"), outcome(call, "="), [], width);
  }
  const head = [glyph(status, now), span("ask "), roleName(argumentText(call.args.role ?? "", call))];
  // The rows below spell out a fan-out's task, and this one needs its room for the results.
  const size = fanOutSize(call);
  return arranged(
    head,
    span(size > 0 ? `× ${size}` : argumentsText(call)),
    outcome(call, "→"),
    measures(call, now),
    width,
  );
}

export function faultLine(fault: Fault): Line {
  return [span(faultName(fault), "red", "bold"), span(`: ${fault.message}`, "red")];
}

export function reroutedLine(from: RunNode, to: RunNode): Line {
  // A run has no model until it starts.
  const [before, after] = to.model ? [attemptName(from, to), attemptName(to, from)] : [from.role, to.role];
  return [span(before === after ? `↪ ${after} tries again` : `↪ re-routed from ${before} to ${after}`, "magenta")];
}

export function foldedLine(run: RunNode): Line {
  const subagents = runsWithin(run).drop(1).reduce((count) => count + 1, 0);
  return [span(counted(run.calls.length, "call") + (subagents ? `, ${counted(subagents, "subagent")}` : ""), "dim")];
}

export function progressLine(runs: readonly RunNode[], width: number): Line {
  const replaced = new Set(runs.map(({ replaces }) => replaces));
  const counts = { failed: 0, cancelled: 0, running: 0, waiting: 0, done: 0 };
  for (const { id, status } of runs) if (!replaced.has(id)) counts[status]++;
  const ended = counts.done + counts.failed + counts.cancelled;
  const total = ended + counts.running + counts.waiting;
  const notes = (["failed", "cancelled", "running"] as const).filter((status) => counts[status] > 0)
    .map((status) => span(` · ${counts[status]} ${status}`, STYLES[status]));
  const bar = progressBar(ended / total, Math.max(4, Math.min(30, width - 44)), "green");
  return [...bar, span(` ${counts.done} of ${total} done`), ...notes];
}

/** Underlines each figure that has a source, and marks one that has none. */
export function withFigures(line: Line, { figures }: RunNode): Line {
  const sources = new Map(figures.map(({ text, source }) => [text, source]));
  return line.flatMap(({ text, styles }) =>
    text.split(/(-?\d(?:[\d,.]*\d)?)/).map((part, index) => {
      const source = index % 2 === 1 ? sources.get(part) : undefined;
      if (source === "unsupported") return span(part, "red", "bold", "underline");
      return typeof source === "object" ? span(part, "green", "bold", "underline") : span(part, ...styles);
    })
  );
}
