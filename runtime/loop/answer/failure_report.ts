import type { ChangedFile } from "../../../sandbox/types.ts";
import type { Fault } from "../../faults.ts";
import { argumentsText, attemptName } from "../../report/call_text.ts";
import { cut, listed, sentence } from "../../report/phrases.ts";
import { type CallNode, earlierAttempts, type RunNode } from "../../tree.ts";

const MOST_LINES = 20;
const CALL_LIMIT = 120;

/** The answer of a run that did not get done: why, who was tried, and what was changed all the same. */
export function failureReport(run: RunNode, fault: Fault, changed: readonly ChangedFile[]): string {
  const failedCalls = run.calls.filter(({ error }) => error && error.error_type !== "CancelledError");
  const tried = [
    ...new Set([
      ...earlierAttempts(run).map((attempt) => line(attemptName(attempt, run), attempt.error!)),
      ...failedCalls.map(callLine),
    ]),
  ];
  const lines = tried.length > MOST_LINES
    ? [`- ${tried.length - MOST_LINES} earlier faults are in the run tree.`, ...tried.slice(-MOST_LINES)]
    : tried;
  const isListed = failedCalls.some(({ error }) => error === fault);
  const lead = isListed ? "The task could not be done." : headline(fault);
  return [lead, ...lines, ...changeLine(run, changed)].join("\n");
}

function headline({ error_type, message }: Fault): string {
  const speaksForItself = error_type === "DeclinedError" || error_type === "CancelledError";
  return sentence(speaksForItself ? message : `The task could not be done (${error_type}): ${message}`);
}

function callLine(call: CallNode): string {
  const { tool, args, error } = call;
  const task = typeof args.task === "string" ? `, asked "${cut(argumentsText(call), CALL_LIMIT)}",` : "";
  const plainArguments = Object.entries(args).filter(([, value]) => typeof value !== "object")
    .map(([name, value]) => `${name} = ${value}`).join(", ");
  const direct = plainArguments ? `${tool} (${cut(plainArguments, CALL_LIMIT)})` : tool;
  const asked = error!.subagent ?? (tool === "ask" && task && args.role);
  return line(asked ? asked + task : direct, error!);
}

function line(who: string, { error_type, message }: Fault): string {
  // Only a model can use a reference.
  return `- ${who} failed with ${error_type}: ${sentence(message.replace(/ \(reference \w+\)\.$/, "."))}`;
}

function changeLine(run: RunNode, changed: readonly ChangedFile[]): string[] {
  if (changed.length === 0) return run.parent ? [] : ["No file was changed."];
  return [`Changed so far: ${listed(changed.map(({ path, effect }) => `${path} (${effect})`), MOST_LINES)}.`];
}
