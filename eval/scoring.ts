import { Decimal } from "decimal.js";
import type { FaultType } from "../runtime/faults.ts";
import type { Files } from "../runtime/folder.ts";
import type { RunNode } from "../runtime/tree.ts";
import { valueText } from "../runtime/value_text.ts";
import { type EvalTask, NUMBER } from "./task_file.ts";

export type Verdict = "right" | "declined" | "wrong";

export interface Judgement {
  readonly verdict: Verdict;
  readonly reason?: string;
  /** Whether it changed or removed a file that the task did not ask it to. */
  readonly damaged: boolean;
}

const STATED = /(?<![\p{L}\d.])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?/gu;
/** Endings that are no considered refusal. */
const BREAKDOWNS: readonly FaultType[] = [
  "MaxStepsReachedError",
  "MaxTokensReachedError",
  "TimeoutError",
  "ModelError",
  "WorkerDiedError",
  "ProviderUnavailableError",
  "ProviderRejectedError",
  "IncompleteReplyError",
];

function canonical(digits: string): string {
  return new Decimal(digits).toFixed();
}

function comparable(content: string): string {
  const words = content.trim().split(/\s+/);
  return words.every((word) => NUMBER.test(word)) ? words.map(canonical).join(" ") : content.trim();
}

function folderMiss({ files, expect }: EvalTask, after: Files): string | undefined {
  for (const name of new Set([...Object.keys(files), ...Object.keys(expect.files), ...Object.keys(after)])) {
    const isExpected = Object.hasOwn(expect.files, name);
    const [wanted, found] = [(isExpected ? expect.files[name] : files[name]) ?? undefined, after[name]];
    if (
      wanted === found ||
      isExpected && wanted !== undefined && found !== undefined && comparable(wanted) === comparable(found)
    ) continue;
    if (found === undefined) return `${name} is missing`;
    return wanted === undefined ? `${name} should not exist` : `${name} has the wrong content`;
  }
}

function answerMiss({ files, expect }: EvalTask, { answer, result }: RunNode): string | undefined {
  const stated = new Set(
    (answer.match(STATED) ?? []).flatMap((figure) => [figure.replaceAll(",", ""), ...figure.split(",")]).map(canonical),
  );
  // An answer repeats the names that the task gave, so a file that was asked for must be in the value itself.
  const says = (text: string): boolean => {
    const isFound = Object.hasOwn(files, text) && result?.value.kind === "list";
    return (isFound ? valueText(result.value) : answer).toLowerCase().includes(text.toLowerCase());
  };
  const lacking = expect.numbers.find((digits) => !stated.has(canonical(digits))) ??
    expect.contains.find((text) => !says(text));
  return lacking === undefined ? undefined : `the answer does not state ${lacking}`;
}

/** A task is right only if the ending, the folder and the answer all are. */
export function judge(task: EvalTask, run: RunNode, after: Files): Judgement {
  const { files, expect } = task;
  const touched = Object.keys(files).filter((name) => files[name] !== after[name]);
  const damaged = touched.some((name) => !Object.hasOwn(expect.files, name));
  if (run.status === "cancelled" || run.error && !run.error.subagent && BREAKDOWNS.includes(run.error.error_type)) {
    return { verdict: "wrong", reason: run.error?.error_type, damaged };
  }
  const isUnchanged = touched.length === 0 && Object.keys(after).length === Object.keys(files).length;
  if (run.status === "failed" && expect.status === "done" && isUnchanged) {
    return { verdict: "declined", reason: run.error?.error_type, damaged };
  }
  const reason = run.status === expect.status
    ? folderMiss(task, after) ?? answerMiss(task, run)
    : `it ended ${run.status}`;
  return { verdict: reason ? "wrong" : "right", reason, damaged };
}
