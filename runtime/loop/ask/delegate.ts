import { type Fault, FaultError } from "../../faults.ts";
import { asWord, counted, listed, sentence } from "../../report/phrases.ts";
import type { ToolResult } from "../../tools/tool.ts";
import { earlierAttempts, type RunNode } from "../../tree.ts";
import type { Described, Reference } from "../../values.ts";
import { carryOut } from "../attempts.ts";
import { type Call, SubagentFailure, waitFor } from "../call.ts";
import { breakIfBusy } from "../control/turns.ts";
import { inputOrigins } from "../honesty/taint.ts";
import { TASK_LIMIT } from "../limits.ts";
import { makeReference } from "../state.ts";
import { expand } from "./expand.ts";

export interface Request {
  readonly role: string;
  readonly task: string;
  readonly each?: readonly string[];
  readonly except: readonly string[];
  readonly inputs?: Readonly<Record<string, Described>>;
}

interface Part {
  readonly file: string;
  readonly run: RunNode;
}

const FILES_NAMED = 5;
const FAILURES_NAMED = 20;

/** Carries out an ask. */
export async function delegate(call: Call, request: Request): Promise<ToolResult> {
  checkAllowed(call, request);
  const inputs = inputReferences(call, request.inputs ?? {});
  const askedBy = { run: call.run, call: call.node.id };
  const start = (task: string): Promise<RunNode> =>
    waitFor(call, carryOut(call.run.task, { role: request.role, task, askedBy, inputs }));
  if (request.each) return await fanOut(call, { ...request, each: request.each }, start);

  const run = await start(request.task);
  if (!run.result) throw new SubagentFailure(faultOf(run));
  return { ...run.result, warnings: run.warnings };
}

function checkAllowed({ run, kit }: Call, { role, task, each, except }: Request): void {
  const { depth } = run.task.session.limits;
  const refuse = (error_type: Fault["error_type"], message: string): never => {
    throw new SubagentFailure({ error_type, subagent: role, message });
  };
  if (!kit.subagents.some(({ name }) => name === role)) {
    const known = listed(kit.subagents.map(({ name }) => name)) || "no role";
    refuse("UnknownRoleError", `${kit.role.name} cannot ask ${role}. It may ask ${known}`);
  }
  if (run.depth >= depth) {
    refuse(
      "MaxDepthReachedError",
      `${kit.role.name} cannot ask ${role}: the limit is ${counted(depth, "level")} of subagents`,
    );
  }
  if (task.trim() === "" || task.length > TASK_LIMIT) {
    throw new FaultError("InvalidArgumentsError", `ask needs a task of 1 to ${TASK_LIMIT} characters`);
  }
  if (except.length > 0 && !each) throw new FaultError("InvalidArgumentsError", "ask takes except only with each");
}

function inputReferences({ run, node }: Call, inputs: Readonly<Record<string, Described>>): Record<string, Reference> {
  return Object.fromEntries(
    Object.entries(inputs).map(([name, input]) => [
      name,
      "id" in input ? input as Reference : makeReference(run, { ...input, ...inputOrigins(run, node, name) }),
    ]),
  );
}

/** The last attempt's fault, with a word on the attempts before it. */
function faultOf(run: RunNode): Fault {
  const { error_type, message, candidates } = run.error!;
  const before = earlierAttempts(run).map(({ role, error }) => `${role} failed with ${error!.error_type}`);
  return {
    error_type,
    subagent: run.role,
    message: before.length === 0 ? message : `${sentence(message)} Before that, ${listed(before)}`,
    ...candidates && { candidates },
  };
}

async function fanOut(
  call: Call,
  { task, each, except }: Request & { each: readonly string[] },
  start: (task: string) => Promise<RunNode>,
): Promise<ToolResult> {
  const { files, warnings } = await expand(call.run.task.session.sandbox, each, except);
  const started: Promise<RunNode>[] = [];
  for (const file of files) {
    await breakIfBusy();
    call.run.stopper.throwIfStopped();
    started.push(start(`${task} ${asWord(file)}`));
  }
  const parts = (await Promise.all(started)).map((run, index) => ({ file: files[index], run }));
  call.run.stopper.throwIfStopped();
  const failed = parts.filter(({ run }) => !run.result);
  call.parts = failed.length > 0 ? failed.map(({ file }) => file) : files;
  if (failed.length > 0) throw new SubagentFailure(fanOutFault(call, parts, failed));
  return {
    ...gather(parts, nameFiles(files, each, except)),
    warnings: [...warnings, ...parts.flatMap(({ run }) => run.warnings)],
  };
}

function nameFiles(files: readonly string[], each: readonly string[], except: readonly string[]): string {
  if (files.length <= FILES_NAMED) return listed(files);
  const matching = each.length <= FILES_NAMED ? ` matching ${listed(each)}` : "";
  return `the ${files.length} files${matching}${except.length > 0 ? ` except ${listed(except, FILES_NAMED)}` : ""}`;
}

/** The parts' results as one list. Its label is theirs, with `files` where each named its own file. */
function gather(parts: readonly Part[], files: string): Omit<Reference, "id"> {
  const results = parts.map(({ run }) => run.result!);
  const subject = parts.length === 1 ? files : `each of ${files}`;
  const labels = new Set(parts.map(({ file }, index) => {
    const { label } = results[index];
    const at = label.lastIndexOf(file);
    return at < 0 ? "" : label.slice(0, at) + subject + label.slice(at + file.length);
  }));
  const changedAll = parts.every(({ run }) => run.changedWithin.size > 0);
  return {
    value: { kind: "list", items: parts.map(({ file }, index) => ({ name: file, value: results[index].value })) },
    label: (labels.size === 1 && [...labels][0]) ||
      `${changedAll ? "what was done with" : "the result for"} ${subject}`,
    sources: results.map(({ id }) => id),
    files: [...new Set(results.flatMap(({ files }) => files))],
    unsupported: [...new Set(results.flatMap(({ unsupported }) => unsupported))],
  };
}

function fanOutFault(call: Call, parts: readonly Part[], failed: readonly Part[]): Fault {
  const lines = failed.slice(0, FAILURES_NAMED).map(({ file, run }) => {
    const { error_type, message } = faultOf(run);
    return sentence(`${file} (${error_type}): ${message}`);
  });
  if (failed.length > lines.length) lines.push(`${failed.length - lines.length} more are in the run tree.`);
  const survivors = parts.filter(({ run }) => run.result);
  if (survivors.length > 0) {
    const { id } = makeReference(
      call.run,
      gather(survivors, `the ${counted(survivors.length, "file")} that did not fail`),
    );
    lines.push(`The other ${survivors.length} succeeded (reference ${id}).`);
  }
  const message = `${failed.length} of ${counted(parts.length, "part")} failed. ${lines.join(" ")}`;
  return { ...faultOf(failed[0].run), message };
}
