import { type Comparison, interval, type SetReport, type Tally } from "../../eval/summary.ts";
import { safeLine } from "../safe_text.ts";
import { columns } from "./output.ts";

const HEADER = [
  "SET / KIND",
  "TASKS",
  "RIGHT",
  "DECLINED",
  "WRONG",
  "CALLS",
  "SUBAGENTS",
  "OWN",
  "LARGEST",
  "TOTAL",
  "MS",
];
const VERDICTS = ["right", "declined", "wrong"] as const;
const MOST_CHANGES = 20;

function percent(count: number, of: number): string {
  return `${(100 * count / of).toFixed(1)}%`;
}

function withInterval(count: number, of: number): string {
  const [low, high] = interval(count, of).map((share) => Math.round(100 * share));
  return `${percent(count, of).padStart(6)} (${low}–${high})`;
}

function row(tally: Tally, indent: string): string[] {
  const { calls, subagents, own, largest, total, ms } = tally.mean;
  return [
    indent + safeLine(tally.name, 40),
    String(tally.tasks),
    ...VERDICTS.map((verdict) => withInterval(tally[verdict], tally.tasks)),
    ...[calls, subagents].map((mean) => mean.toFixed(1)),
    ...[own, largest, total, ms].map((mean) => mean.toFixed(0)),
  ];
}

export function scoreTable(sets: readonly SetReport[]): string {
  const rows = sets.flatMap((
    set,
  ) => [row(set, ""), ...set.kinds.length > 1 ? set.kinds.map((kind) => row(kind, "  ")) : []]);
  const sum = (field: "tasks" | "seconds" | "damaged"): number => sets.reduce((total, set) => total + set[field], 0);
  return [
    columns([HEADER, ...rows]),
    "",
    "In brackets, 95% intervals. OWN, LARGEST and TOTAL are tokens; they and the other figures are means for a task.",
    `${sum("tasks")} tasks in ${sum("seconds").toFixed(1)} s. ${
      sum("damaged")
    } damaged a file that they were not asked to change.`,
  ].join("\n");
}

export function comparisonText(comparisons: readonly Comparison[]): string {
  const rows = comparisons.map(({ before, after }) => [
    safeLine(before.name),
    ...VERDICTS.map((verdict) => `${percent(before[verdict], before.tasks)} → ${percent(after[verdict], after.tasks)}`),
    `${before.mean.total} → ${after.mean.total}`,
  ]);
  const changed = comparisons.flatMap((comparison) => comparison.changed);
  const shown = changed.slice(0, MOST_CHANGES).map((
    [was, now],
  ) => [`${was.verdict} → ${now.verdict}`, safeLine(now.task, 90)]);
  return [
    columns([["SET", "RIGHT", "DECLINED", "WRONG", "TOTAL TOKENS"], ...rows]),
    `\nTasks with another verdict: ${changed.length}`,
    ...shown.length > 0 ? [columns(shown, "  ")] : [],
  ].join("\n");
}
