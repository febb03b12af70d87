import { argumentText, taskText } from "../../../runtime/report/call_text.ts";
import { showValue } from "../../../runtime/report/mod.ts";
import { counted, faultName } from "../../../runtime/report/phrases.ts";
import type { CallNode, RunNode } from "../../../runtime/tree.ts";
import { isPointer, type Value } from "../../../runtime/values.ts";
import { totalsText } from "../../run_text.ts";
import { indented, type Line, span, type Style, wrap } from "../text/line.ts";
import { callStatus, elapsed, glyph, roleName } from "./row_text.ts";
import { isRun, type Node } from "./rows.ts";

export function detailsTitle(node: Node): string {
  return isRun(node) ? `${node.role} · run ${node.id}` : `${node.tool} · call ${node.id}`;
}

/** All that is known of a run or a call, with nothing cut short. */
export function details(node: Node, now: number, width: number): Iterable<Line> {
  return isRun(node) ? runDetails(node, now, width) : callDetails(node, now, width);
}

function* runDetails(run: RunNode, now: number, width: number): Generator<Line> {
  const facts = [run.status, elapsed(run, now), run.model].filter(Boolean).join(" · ");
  yield [glyph(run.status, now), roleName(run.role), span(facts, "dim")];
  yield [span(`  ${totalsText(run)}`, "dim")];
  yield* section("Task", taskText(run), width);
  yield* section(run.parent ? "Handed back" : "Answer", run.answer || run.text, width);
  yield* problems(run, width);
  yield* section("Changed", [...run.changedWithin].map(({ effect, path }) => `${effect} ${path}`).join("\n"), width);
  const context = run.transcript || (run.endedAt === undefined ? "Shown here once the run has ended." : "");
  if (context) yield* heading("Context, as the model saw it");
  yield* indented(wrap(context, width - 2), span("│ ", "dim"));
  if (run.calls.length > 0) yield* heading(counted(run.calls.length, "call"));
  for (const call of run.calls) yield* indented(callDetails(call, now, width - 2));
}

function* callDetails(call: CallNode, now: number, width: number): Generator<Line> {
  const facts = ` ${call.id} · by ${call.run.role} · step ${call.step} · ${elapsed(call, now)}`;
  yield [glyph(callStatus(call), now), span(call.tool, "bold"), span(facts, "dim")];
  for (const [name, argument] of Object.entries(call.args)) {
    const source = isPointer(argument) ? ` (from ${argument.ref})` : "";
    yield* indented(wrap(`${name}: ${argumentText(argument, call)}${source}`, width - 2));
  }
  if (call.result) {
    yield* indented(wrap(`= ${call.result.label}`, width - 2, "green"));
    yield* indented(valueLines(call.result.value, width - 4), span("    "));
  }
  yield* indented(problems(call, width - 2));
}

function* valueLines(value: Value, width: number): Generator<Line> {
  if (value.kind === "list" && value.items.length > 0) {
    for (const { name, value: item } of value.items) {
      yield* wrap(`${name === undefined ? "" : `${name}: `}${showValue(item, Infinity)}\n`, width);
    }
  } else if (value.kind === "file" && !value.whole) {
    yield* wrap(value.start, width);
    yield* wrap(`… of ${counted(value.file.size, "byte")}, passed on by reference`, width, "dim");
  } else yield* wrap(showValue(value, Infinity), width);
}

function* problems({ error, warnings }: Node, width: number): Generator<Line> {
  if (error) yield* section(faultName(error), error.message, width, "red");
  yield* section("Warnings", warnings.join("\n"), width, "yellow");
}

function heading(title: string, ...styles: Style[]): Line[] {
  return [[], [span(title, "bold", ...styles)]];
}

function* section(title: string, text: string, width: number, ...styles: Style[]): Generator<Line> {
  if (text === "") return;
  yield* heading(title, ...styles);
  yield* indented(wrap(text, width - 2));
}
