import type { ChangedFile } from "../sandbox/types.ts";
import type { Ending, Figure, RunEvent } from "./events.ts";
import type { Fault } from "./faults.ts";
import type { Arguments, Reference } from "./values.ts";

export interface RunNode {
  readonly id: string;
  readonly role: string;
  readonly task: string;
  readonly tree: RunTree;
  readonly parent?: CallNode;
  readonly replaces?: string;
  readonly calls: CallNode[];
  status: "waiting" | "running" | Ending;
  model?: string;
  startedAt?: number;
  endedAt?: number;
  /** What the model has streamed since its last call. */
  text: string;
  answer: string;
  result?: Reference;
  error?: Fault;
  figures: readonly Figure[];
  warnings: readonly string[];
  tokens: number;
  transcript: string;
  /** What this run itself changed, less what was rolled back. */
  changed: ChangedFile[];
  /** The same for this run and all below it, in the order of the changes. */
  readonly changedWithin: Set<ChangedFile>;
}

export interface CallNode {
  readonly id: string;
  readonly run: RunNode;
  readonly step: number;
  readonly tool: string;
  readonly args: Arguments;
  readonly startedAt: number;
  readonly runs: RunNode[];
  endedAt?: number;
  result?: Reference;
  error?: Fault;
  warnings: readonly string[];
}

export interface RunTree {
  /** The top runs, oldest first: one a task, and one more for each retry or fallback of a top role. */
  readonly roots: RunNode[];
  readonly runs: Map<string, RunNode>;
  readonly calls: Map<string, CallNode>;
  /** All that a `{ref}` can name. */
  readonly references: Map<string, Reference>;
  /** By file, each change to its unsupported figures that has not been rolled back. The last one holds. */
  readonly marks: Map<string, { readonly run: string; readonly unsupported: readonly string[] }[]>;
}

export function emptyTree(): RunTree {
  return { roots: [], runs: new Map(), calls: new Map(), references: new Map(), marks: new Map() };
}

/** Folds one event into the tree, in place. The time that it takes does not grow with the tree. */
export function applyEvent(tree: RunTree, event: RunEvent): RunTree {
  if (event.type === "run_created") return addRun(tree, event);
  const run = known(tree.runs, event.run);
  switch (event.type) {
    case "run_started":
      run.status = "running";
      run.model = event.model;
      run.startedAt = event.at;
      break;
    case "text":
      run.text += event.text;
      break;
    case "call_started": {
      const { call: id, step, tool, args, at: startedAt } = event;
      const call: CallNode = { id, run, step, tool, args, startedAt, runs: [], warnings: [] };
      tree.calls.set(id, call);
      run.calls.push(call);
      run.text = "";
      run.tokens = event.tokens;
      break;
    }
    case "call_ended":
      recordEnd(tree, known(tree.calls, event.call), event);
      break;
    case "reference_made":
      tree.references.set(event.reference.id, event.reference);
      break;
    case "files_changed":
      for (const file of event.files) {
        run.changed.push(file);
        for (const holder of lineage(run)) holder.changedWithin.add(file);
      }
      break;
    case "file_marked":
      tree.marks.getOrInsert(event.path, []).push({ run: run.id, unsupported: event.unsupported });
      break;
    case "rolled_back":
      for (const id of event.runs) forgetChanges(known(tree.runs, id));
      break;
    case "run_ended":
      recordEnd(tree, run, event);
      run.status = event.status;
      run.answer = event.answer;
      run.figures = event.figures;
      run.tokens = event.tokens;
      run.transcript = event.transcript;
      break;
  }
  return tree;
}

export function unsupportedIn({ marks }: RunTree, path: string): readonly string[] {
  return marks.get(path)?.at(-1)?.unsupported ?? [];
}

/** The run and every run below it, parents first. */
export function* runsWithin(run: RunNode): Generator<RunNode> {
  yield run;
  for (const call of run.calls) for (const child of call.runs) yield* runsWithin(child);
}

/** The failed attempts that this run repeated or took over, oldest first. */
export function earlierAttempts(run: RunNode): RunNode[] {
  const replaced = run.replaces === undefined ? undefined : run.tree.runs.get(run.replaces);
  return replaced ? [...earlierAttempts(replaced), replaced] : [];
}

function addRun(tree: RunTree, event: Extract<RunEvent, { type: "run_created" }>): RunTree {
  const parent = event.call === undefined ? undefined : known(tree.calls, event.call);
  const run: RunNode = {
    id: event.run,
    role: event.role,
    task: event.task,
    tree,
    parent,
    replaces: event.replaces,
    calls: [],
    status: "waiting",
    text: "",
    answer: "",
    figures: [],
    warnings: [],
    tokens: 0,
    transcript: "",
    changed: [],
    changedWithin: new Set(),
  };
  tree.runs.set(run.id, run);
  (parent?.runs ?? tree.roots).push(run);
  return tree;
}

function recordEnd(
  tree: RunTree,
  node: RunNode | CallNode,
  event: Extract<RunEvent, { type: "call_ended" | "run_ended" }>,
): void {
  node.endedAt = event.at;
  node.result = event.result;
  node.error = event.error;
  node.warnings = event.warnings;
  if (event.result) tree.references.set(event.result.id, event.result);
}

function forgetChanges(run: RunNode): void {
  for (const holder of lineage(run)) for (const file of run.changed) holder.changedWithin.delete(file);
  const { marks } = run.tree;
  for (const { path } of run.changed) {
    if (marks.has(path)) marks.set(path, marks.get(path)!.filter((mark) => mark.run !== run.id));
  }
  run.changed = [];
}

function* lineage(run: RunNode): Generator<RunNode> {
  for (let node: RunNode | undefined = run; node; node = node.parent?.run) yield node;
}

function known<Node>(nodes: ReadonlyMap<string, Node>, id: string): Node {
  const node = nodes.get(id);
  if (!node) throw new Error(`Cannot apply an event: no earlier event introduced ${id}`);
  return node;
}
