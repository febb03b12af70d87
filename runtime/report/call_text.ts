import type { CallNode, RunNode } from "../tree.ts";
import { type Argument, type Arguments, isPointer, type Value } from "../values.ts";
import { counted } from "./phrases.ts";
import { pointedAt, showValue } from "./show_value.ts";

const VALUE_LIMIT = 200;
const ITEMS_SHOWN = 12;
const NUMBERS_SHOWN = 6;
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

/** An argument with each reference shown as its value, or a file's as its name. */
export function argumentText(argument: Argument, call: CallNode): string {
  const value = isPointer(argument) && pointedAt(argument, call);
  if (value) return value.kind === "file" ? value.file.path : brief(value);
  if (typeof argument !== "object" || argument === null) return String(argument);
  const parts = Object.entries(argument).slice(0, VALUE_LIMIT);
  return parts.map(([name, item]) => (Array.isArray(argument) ? "" : `${name} `) + argumentText(item, call)).join(", ");
}

/** In a formula, a file of plain numbers reads better as the first of them than as its name. */
function operandText(argument: Argument, call: CallNode): string {
  const value = isPointer(argument) && pointedAt(argument, call);
  if (!value || value.kind !== "file") return argumentText(argument, call);
  // The last word of a file's start may be cut short.
  const words = value.start.trim().split(/\s+/).slice(0, value.whole ? undefined : -1);
  if (words.length === 0 || !words.every((word) => /^-?\d+(\.\d+)?$/.test(word))) return value.file.path;
  return [...words.slice(0, NUMBERS_SHOWN), ...words.length > NUMBERS_SHOWN || !value.whole ? ["…"] : []].join(", ");
}

/** The text with the values of the call's inputs in place of their names, or else after it. */
function withInputs(text: string, call: CallNode, isFormula: boolean): string {
  const { inputs } = call.args;
  if (typeof inputs !== "object" || inputs === null) return text;
  const unused = new Set(Object.keys(inputs));
  const valueOf = (name: string): string => (isFormula ? operandText : argumentText)((inputs as Arguments)[name], call);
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

/** How many files a fan-out has started on; 0 for any other call. */
export function fanOutSize({ args, runs }: CallNode): number {
  return args.each === undefined ? 0 : runs.filter(({ replaces }) => replaces === undefined).length;
}

/** The arguments as a person would say them. An ask's leave out its role. */
export function argumentsText(call: CallNode): string {
  const size = fanOutSize(call);
  if (call.tool === "ask" && call.args.each !== undefined && call.args.task !== undefined) {
    const task = withInputs(argumentText(call.args.task, call), call, false);
    if (size === 0) return `${task} ${argumentText(call.args.each, call)}`;
    return `${task} ${size > 1 ? "each of " : ""}${counted(size, "file")}`;
  }
  return Object.entries(call.args).flatMap(([name, argument]) => {
    const text = argumentText(argument, call);
    if (name === "expression" || name === "task") return withInputs(text, call, name === "expression");
    if (name === "inputs" || argument === false || (name === "role" && call.tool === "ask")) return [];
    return BARE_ARGUMENTS.has(name) ? text : argument === true ? name : `${name}: ${text}`;
  }).join(" ");
}

/** Who made an attempt: its role, and its model if that is all that sets it apart from the other. */
export function attemptName({ role, model }: RunNode, other: RunNode): string {
  return role === other.role && model && other.model !== model ? `${role} on ${model}` : role;
}
