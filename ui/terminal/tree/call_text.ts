import { showValue } from "../../../runtime/report/mod.ts";
import type { CallNode, RunNode } from "../../../runtime/tree.ts";
import { type Argument, type Arguments, fieldOf, isPointer, type Value } from "../../../runtime/values.ts";

const VALUE_LIMIT = 200;
const ITEMS_SHOWN = 12;
const BARE_ARGUMENTS = new Set(["path", "of", "stat", "expression", "task", "pattern"]);
/** An input with a name such as `r1` stands for its value; one such as `total` is a word of the sentence. */
const PLACEHOLDER = /^[a-z]\d+$/i;

/** A value on one line. A list of plain numbers drops their names, which the tree shows beside each. */
export function brief(value: Value): string {
  if (value.kind !== "list" || value.items.length === 0) return showValue(value, VALUE_LIMIT).trim();
  const items = value.items.slice(0, ITEMS_SHOWN);
  const areFiles = items.every(({ name, value }) =>
    value.kind === "number" && (name === undefined || /\.\w/.test(name))
  );
  if (!areFiles) return showValue(value, VALUE_LIMIT);
  const more = value.items.length - items.length;
  return items.map((item) => brief(item.value)).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export function argumentText(argument: Argument, call: CallNode): string {
  if (isPointer(argument)) {
    const reference = call.run.tree.references.get(argument.ref);
    const value = reference && fieldOf(reference.value, argument.field);
    return value?.kind === "file" ? value.file.path : value ? brief(value) : `{ref: ${argument.ref}}`;
  }
  if (typeof argument !== "object" || argument === null) return String(argument);
  const parts = Object.entries(argument).slice(0, VALUE_LIMIT);
  return parts.map(([name, item]) => (Array.isArray(argument) ? "" : `${name} `) + argumentText(item, call)).join(", ");
}

/** The text with the values of the call's inputs in place of their names, or else after it. */
function withInputs(text: string, call: CallNode, isFormula: boolean): string {
  const { inputs } = call.args;
  if (typeof inputs !== "object" || inputs === null) return text;
  const unused = new Set(Object.keys(inputs));
  const valueOf = (name: string): string => argumentText((inputs as Arguments)[name], call);
  const filled = text.replace(/(?<![\w./-])[a-z_]\w*(?!\.?\w)/gi, (name) => {
    if (!Object.hasOwn(inputs, name) || !(isFormula || PLACEHOLDER.test(name))) return name;
    unused.delete(name);
    return valueOf(name);
  });
  return [filled, ...unused.values().map((name) => `${name} = ${valueOf(name)}`)].join(" · ");
}

export function taskText(run: RunNode): string {
  return run.parent ? withInputs(run.task, run.parent, false) : run.task;
}

export function argumentsText(call: CallNode): string {
  return Object.entries(call.args).flatMap(([name, argument]) => {
    const text = argumentText(argument, call);
    if (name === "expression" || name === "task") return withInputs(text, call, name === "expression");
    if (name === "inputs" || argument === false || (name === "role" && call.tool === "ask")) return [];
    return BARE_ARGUMENTS.has(name) ? text : argument === true ? name : `${name}: ${text}`;
  }).join(" ");
}
