import type { Change, ChangedFile } from "../../sandbox/types.ts";
import { type Fault, FaultError, toFault } from "../faults.ts";
import type { CallRequest } from "../models/model.ts";
import type { Tool, ToolContext, ToolResult } from "../tools/tool.ts";
import type { CallNode, RunNode } from "../tree.ts";
import { type Intake, newIntake, resolveArguments } from "./arguments.ts";
import { Turns } from "./control/turns.ts";
import { followChanges, unsupportedBehind, writtenFigureWarnings } from "./honesty/taint.ts";
import { boundedWarnings } from "./honesty/warnings.ts";
import { emit, type Kit, type Run } from "./state.ts";

/** A call, and what the loop learns about it that is not in its node. */
export interface Call {
  readonly run: Run;
  readonly kit: Kit;
  readonly node: CallNode;
  readonly tool?: Tool;
  readonly intake: Intake;
  /** Changes and subagents. Even a stopped call waits for them, so that the tree is complete when it ends. */
  readonly underWay: Promise<unknown>[];
  readonly changed: string[];
  /** Of a fan-out: its files, or those that failed if any did. */
  parts?: readonly string[];
}

/** What `ask` is given beyond what any tool is. */
export const CALL: unique symbol = Symbol("call");
export interface CallContext extends ToolContext {
  readonly [CALL]: Call;
}

/** Thrown by `ask`, whose faults name a subagent. */
export class SubagentFailure {
  constructor(readonly fault: Fault) {}
}

/** Makes the calls of one step, side by side. If the run is stopped, those that have not started are left out. */
export async function takeStep(run: Run, kit: Kit, requests: readonly CallRequest[]): Promise<Call[]> {
  const turns = new Turns(run.task.session.limits.concurrency);
  const calls = await Promise.all(requests.map(async (request) => {
    if (!await turns.take(run.stopper)) return [];
    const call = await makeCall(run, kit, request);
    turns.release();
    return [call];
  }));
  return calls.flat();
}

/** Keeps the call from ending, and its run's own clock from running, until `work` has settled. */
export function waitFor<Result>(call: Call, work: Promise<Result>): Promise<Result> {
  const clock = call.run.meter!.ownTime;
  const resume = (): void => clock.resume();
  clock.pause();
  call.underWay.push(work.then(resume, resume));
  return work;
}

async function makeCall(run: Run, kit: Kit, request: CallRequest): Promise<Call> {
  const call = startCall(run, kit, request);
  let outcome: ToolResult | Fault;
  try {
    outcome = request.fault ?? await run.stopper.race(useTool(call));
  } catch (error) {
    outcome = error instanceof SubagentFailure ? error.fault : toFault(error, "ToolError");
  }
  while (call.underWay.length > 0) await call.underWay.pop();
  endCall(call, outcome);
  return call;
}

function startCall(run: Run, kit: Kit, { tool, args }: CallRequest): Call {
  const { session } = run.task;
  const id = session.newReferenceId();
  const { steps: step, tokens } = run.meter!;
  emit(run.task, run.node.id, { type: "call_started", call: id, step, tool, args, tokens });
  return {
    run,
    kit,
    node: session.tree.calls.get(id)!,
    tool: kit.tools.find(({ name }) => name === tool),
    intake: newIntake(),
    underWay: [],
    changed: [],
  };
}

async function useTool(call: Call): Promise<ToolResult> {
  const { run, node, tool } = call;
  const { sandbox, limits } = run.task.session;
  // Even a refused call is read, for the files and numbers that it names.
  const args = await resolveArguments(run, node.args, tool?.parameters, call.intake);
  if (!tool) throw refusal(call);
  run.stopper.throwIfStopped();
  const context: CallContext = {
    sandbox,
    limits,
    signal: run.stopper.signal,
    change: (changes) => waitFor(call, change(call, changes)),
    [CALL]: call,
  };
  const result = await tool.run(args, context);
  if (!result?.value?.kind) throw new FaultError("ToolError", `${tool.name} gave no value`);
  return result;
}

function refusal({ node, kit }: Call): FaultError {
  if (kit.withheld.includes(node.tool)) return readOnly(node);
  const tools = kit.tools.map(({ name }) => name).join(", ") || "none";
  return new FaultError("UnknownToolError", `${kit.role.name} has no tool named ${node.tool}. Its tools are: ${tools}`);
}

function readOnly({ tool }: CallNode): FaultError {
  return new FaultError("AccessDeniedError", `${tool} changes files, and this session is read-only`);
}

async function change(call: Call, changes: readonly Change[]): Promise<ChangedFile[]> {
  const { task, node: { id }, stopper } = call.run;
  stopper.throwIfStopped();
  if (call.node.endedAt !== undefined) {
    throw new FaultError("ToolError", "A call cannot change files once it has ended");
  }
  if (task.session.sandbox.readOnly) throw readOnly(call.node);
  const files = await task.session.sandbox.change(changes, { task: id.split(".")[0], run: id }, stopper.signal);
  if (files.length > 0) emit(task, id, { type: "files_changed", files });
  followChanges(call.run, changes, files);
  for (const { path, effect } of files) if (effect !== "removed") call.changed.push(path);
  return files;
}

function endCall(call: Call, outcome: ToolResult | Fault): void {
  const { run, node: { id }, intake } = call;
  if ("error_type" in outcome) {
    const subagent = outcome.subagent ?? call.node.runs.at(-1)?.role;
    const error = subagent === undefined ? outcome : { ...outcome, subagent };
    return emit(run.task, run.node.id, { type: "call_ended", call: id, error, warnings: [] });
  }
  const { value, label, files = [], warnings = [] } = outcome;
  const unsupported = unsupportedBehind(call, outcome);
  const sources = [...new Set([...intake.references.map(({ id }) => id), ...call.node.runs.flatMap(resultId)])];
  emit(run.task, run.node.id, {
    type: "call_ended",
    call: id,
    result: { id, value, label, sources, files, unsupported },
    warnings: boundedWarnings([...warnings, ...writtenFigureWarnings(call, unsupported)]),
  });
}

function resultId({ result }: RunNode): string[] {
  return result ? [result.id] : [];
}
