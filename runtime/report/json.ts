import type { ChangedFile } from "../../sandbox/types.ts";
import type { Figure } from "../events.ts";
import type { Fault } from "../faults.ts";
import { type CallNode, earlierAttempts, type RunNode } from "../tree.ts";
import type { Arguments } from "../values.ts";
import { showArguments, showValue } from "./show_value.ts";
import { changedFiles } from "./totals.ts";

const TEXT_LIMIT = 2000;

export interface RunJson {
  readonly id: string;
  readonly role: string;
  readonly task: string;
  readonly status: RunNode["status"];
  readonly answer: string;
  readonly result?: string;
  readonly error?: Fault;
  readonly warnings: readonly string[];
  readonly figures: readonly Figure[];
  /** By this run and its subagents. */
  readonly changed: readonly ChangedFile[];
  readonly model?: string;
  readonly tokens: number;
  readonly ms: number;
  readonly calls: readonly CallJson[];
  readonly replaces?: string;
  /** Of a top run: the failed attempts before it, oldest first. A subagent's are among its ask's `runs`. */
  readonly attempts?: readonly RunJson[];
}

export interface CallJson {
  readonly id: string;
  readonly step: number;
  readonly tool: string;
  readonly args: Arguments;
  readonly result?: string;
  readonly error?: Fault;
  readonly runs: readonly RunJson[];
}

/** The run as `--json` prints it. */
export function runJson(run: RunNode): RunJson {
  const attempts = run.parent ? [] : earlierAttempts(run);
  return { ...attemptJson(run), ...attempts.length > 0 && { attempts: attempts.map(attemptJson) } };
}

function attemptJson(run: RunNode): RunJson {
  const { id, role, task, status, answer, warnings, figures, model, tokens, replaces, startedAt, endedAt } = run;
  return {
    id,
    role,
    task,
    status,
    answer,
    ...outcomeJson(run),
    warnings,
    figures,
    changed: changedFiles(run),
    ...model !== undefined && { model },
    tokens,
    ms: startedAt === undefined || endedAt === undefined ? 0 : Math.round(endedAt - startedAt),
    calls: run.calls.map(callJson),
    ...replaces !== undefined && { replaces },
  };
}

function callJson(call: CallNode): CallJson {
  const { id, step, tool } = call;
  return {
    id,
    step,
    tool,
    args: showArguments(call, TEXT_LIMIT),
    ...outcomeJson(call),
    runs: call.runs.map(attemptJson),
  };
}

function outcomeJson({ result, error }: RunNode | CallNode): Pick<CallJson, "result" | "error"> {
  return { ...result && { result: showValue(result.value, TEXT_LIMIT) }, ...error && { error } };
}
