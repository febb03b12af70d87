import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Change, ChangedFile } from "../../../sandbox/types.ts";
import { listed } from "../../report/phrases.ts";
import type { ToolResult } from "../../tools/tool.ts";
import { type CallNode, type RunTree, unsupportedIn } from "../../tree.ts";
import type { Arguments, Reference } from "../../values.ts";
import { describe, type Intake, newIntake } from "../arguments.ts";
import type { Call } from "../call.ts";
import { emit, type Run } from "../state.ts";
import { figuresIn } from "./mentions.ts";

/** What arithmetic needs and no task spells out: a mean of two, a square, a percentage. */
const CONSTANTS = new Set(["0", "1", "2", "3", "4", "10", "100"]);
const FIGURES_NAMED = 10;

/** The figures behind a call's result that came from neither the user's task nor a result. */
export function unsupportedBehind(call: Call, { files = [] }: ToolResult): string[] {
  const { run, node, intake } = call;
  // What a subagent made of the figures in its task and inputs is already recorded in its own result.
  if (node.runs.length > 0) return [...new Set(node.runs.flatMap(({ result }) => result?.unsupported ?? []))];

  const changes = call.tool!.changes;
  // Where a tool reads a file, a number such as a line range only picks among what is really there.
  const picksFromFiles = files.length > 0 && !changes;
  const literals = intake.literals.filter(({ text, format }) =>
    !picksFromFiles || format === "expression" || (format === "value" && !files.includes(text))
  );
  return [
    ...new Set([
      ...unsupportedIntake(run, { ...intake, literals }, { constants: !changes }),
      ...files.flatMap((path) => unsupportedIn(run.node.tree, path)),
    ]),
  ];
}

/** A file that is written anew or removed is rid of its unsupported figures; a copy or a move takes them along. */
export function followChanges(run: Run, changes: readonly Change[], files: readonly ChangedFile[]): void {
  const { tree } = run.node;
  if (tree.marks.size === 0) return;
  const after = files.map(({ path, effect }) => effect === "removed" ? [] : figuresAfter(changes, path, tree));
  for (const [index, { path }] of files.entries()) mark(run, path, after[index]);
}

function figuresAfter(changes: readonly Change[], path: string, tree: RunTree): readonly string[] {
  for (const change of changes) {
    if (change.kind === "write" && posix.normalize(change.path) === path) return [];
    if (!("to" in change)) continue;
    // A folder is copied or moved with all that is in it.
    const within = posix.relative(`/${change.to}`, `/${path}`);
    if (within.split("/")[0] !== "..") return unsupportedIn(tree, posix.join(change.from, within));
  }
  return unsupportedIn(tree, path);
}

/** Notes that the files which the call changed now hold these figures, and says so. */
export function writtenFigureWarnings({ run, changed }: Call, unsupported: readonly string[]): string[] {
  if (unsupported.length === 0 || changed.length === 0) return [];
  for (const path of changed) mark(run, path, [...new Set([...unsupportedIn(run.node.tree, path), ...unsupported])]);
  return [`What was written to ${listed(changed, FIGURES_NAMED)} rests on ${unsupportedFigures(unsupported)}`];
}

function mark({ task, node }: Run, path: string, unsupported: readonly string[]): void {
  if (isDeepStrictEqual(unsupported, unsupportedIn(node.tree, path))) return;
  emit(task, node.id, { type: "file_marked", path, unsupported });
}

export function unsupportedFigures(figures: readonly string[]): string {
  const noun = figures.length === 1 ? "an unsupported figure" : "unsupported figures";
  return `${noun}, from neither the task nor a result: ${listed(figures, FIGURES_NAMED)}`;
}

/** Where a value that a model put together came from. */
export function originsOf(run: Run, intake: Intake): Pick<Reference, "sources" | "files" | "unsupported"> {
  return {
    sources: [...new Set(intake.references.map(({ id }) => id))],
    files: [...new Set(intake.references.flatMap(({ files }) => files))],
    unsupported: [...new Set(unsupportedIntake(run, intake, { constants: false }))],
  };
}

/** The same for one named input of an ask. */
export function inputOrigins(run: Run, ask: CallNode, name: string): ReturnType<typeof originsOf> {
  const intake = newIntake();
  describe(run, (ask.args.inputs as Arguments)[name], intake);
  return originsOf(run, intake);
}

function unsupportedIntake(run: Run, { references, literals }: Intake, allow: { constants: boolean }): string[] {
  const written = literals.flatMap(({ text }) => figuresIn(text))
    .filter((figure) => !(allow.constants && CONSTANTS.has(figure.key)))
    .filter((figure) => run.provenance.sourceOf(figure) === "unsupported");
  return [...references.flatMap(({ unsupported }) => unsupported), ...written.map(({ text }) => text)];
}
