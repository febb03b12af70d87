import { argumentsText, brief } from "../../../runtime/report/call_text.ts";
import type { CallNode, RunNode, RunTree } from "../../../runtime/tree.ts";
import { type Line, span } from "../text/line.ts";
import { roleName } from "./row_text.ts";

/** A line in the account of where an answer's figures came from, and the call or file that it leads to. */
export interface Source {
  readonly label: Line;
  readonly call?: CallNode;
  readonly file?: string;
}

const DEEPEST_INDENT = 8;

export function sourcesOf(run: RunNode): Source[] {
  const seen = new Set<string>();
  return run.figures.flatMap(({ text, source }): Source[] => {
    if (source === "task") return [{ label: [span(text, "bold"), span("  is from the task", "dim")] }];
    if (source === "unsupported") return [{ label: [span(text, "bold", "red"), span("  has no source", "red")] }];
    const steps = [...trace(run.tree, source.call, 0, seen)];
    const about = run.tree.references.get(source.call)?.label ?? "quoted from a fault";
    const call = steps[0]?.call ?? run.tree.calls.get(source.call);
    return [{ label: [span(text, "bold", "green"), span(`  ${about}`)], call }, ...steps];
  });
}

/** The calls behind a reference, down to the files. An ask only passes a value on, so it is left out. */
function* trace(tree: RunTree, id: string, depth: number, seen: Set<string>): Generator<Source> {
  if (seen.has(id)) return;
  seen.add(id);
  const reference = tree.references.get(id);
  const call = tree.calls.get(id);
  const isShown = call !== undefined && call.runs.length === 0;
  const guide = (level: number): string => `${"  ".repeat(Math.min(level, DEEPEST_INDENT))}└ `;
  if (isShown) {
    const result = reference ? [span(brief(reference.value), "bold"), span(" = ", "dim")] : [];
    const how = [roleName(call.run.role), span(`${call.tool} `), span(argumentsText(call), "dim")];
    yield { call, label: [span(guide(depth), "dim"), ...result, ...how] };
    const inherited = new Set(reference?.sources.flatMap((source) => tree.references.get(source)?.files ?? []));
    for (const file of reference?.files.filter((file) => !inherited.has(file)) ?? []) {
      yield { file, label: [span(guide(depth + 1), "dim"), span(file, "underline")] };
    }
  }
  const handedBack = call?.runs.flatMap(({ result }) => result?.id ?? []) ?? [];
  for (const source of [...handedBack, ...reference?.sources ?? []]) {
    yield* trace(tree, source, depth + Number(isShown), seen);
  }
}
