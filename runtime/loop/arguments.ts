import { excerptOf } from "../excerpt.ts";
import { FaultError } from "../faults.ts";
import { listed } from "../report/phrases.ts";
import type { JsonSchema } from "../tools/tool.ts";
import { toValue, valueText } from "../value_text.ts";
import {
  type Argument,
  type Arguments,
  type Described,
  fieldOf,
  isPointer,
  type Item,
  type Pointer,
  type Reference,
  type Value,
} from "../values.ts";
import type { Run } from "./state.ts";

/** The most characters of a file that a `{ref}` may stand for where a tool takes a text. */
const TEXT_LIMIT = 1_000_000;
const FIELDS_NAMED = 10;
const REFERENCE_ID = /^r\d+$/;

/** What went into a call. */
export interface Intake {
  readonly references: Reference[];
  readonly paths: string[];
  /** What the model wrote itself, other than paths and roles. */
  readonly literals: { readonly text: string; readonly format?: string }[];
}

export function newIntake(): Intake {
  return { references: [], paths: [], literals: [] };
}

/** The arguments as the tool takes them (see `FORMATS`). Notes in `intake` what they were made of. */
export async function resolveArguments(
  run: Run,
  args: Arguments,
  schema: JsonSchema | undefined,
  intake: Intake,
): Promise<Record<string, unknown>> {
  const entries: [string, unknown][] = [];
  const errors: unknown[] = [];
  for (const [name, argument] of Object.entries(args)) {
    const expected = schema?.properties?.[name] ?? (name === "path" && !schema ? { format: "path" } : {});
    // Hosted models write null for an optional argument that they do not want.
    if (argument === null && !schema?.required?.includes(name) && !typesOf(expected).includes("null")) continue;
    // One bad argument must not hide the files that the others name.
    await resolve(run, argument, expected, intake).then((value) => entries.push([name, value]), (e) => errors.push(e));
  }
  if (errors.length > 0) throw errors[0];
  return Object.fromEntries(entries);
}

/** The argument as one labelled value. A plain `{ref}` gives the reference itself. */
export function describe(run: Run, argument: Argument, intake: Intake): Described {
  if (isPointer(argument)) return follow(run, argument, intake);
  if (typeof argument !== "object" || argument === null) {
    intake.literals.push({ text: String(argument), format: "value" });
    return { value: toValue(argument), label: typeof argument === "number" ? String(argument) : "the given text" };
  }
  const isList = Array.isArray(argument);
  const items = Object.entries(argument).map(([name, item]): Item => ({
    ...!isList && { name },
    value: describe(run, item, intake).value,
  }));
  return { value: { kind: "list", items }, label: (isList && fieldListLabel(run, argument)) || "the given values" };
}

/** For pointers that all name one field: "the factor values from factor_step(1024)". */
export function fieldListLabel(run: Run, items: readonly Argument[]): string | undefined {
  const [first] = items;
  if (!isPointer(first) || first.field === undefined) return undefined;
  if (!items.every((item) => isPointer(item) && item.field === first.field)) return undefined;
  const label = run.task.session.tree.references.get(first.ref)?.label;
  return `the ${first.field} values${label ? ` from ${label}` : ""}`;
}

function follow(run: Run, { ref, field }: Pointer, intake: Intake): Described {
  const reference = run.task.session.tree.references.get(ref);
  if (!reference) throw new FaultError("InvalidArgumentsError", `There is no result with the reference ${ref}`);
  intake.references.push(reference);
  const value = fieldOf(reference.value, field ?? undefined);
  if (!value) throw missingField(reference, field!);
  if (value.kind === "file") intake.paths.push(value.file.path);
  if (value === reference.value) return reference;
  const ofFanOut = run.task.session.tree.calls.get(ref)?.args.each !== undefined;
  const label = ofFanOut ? reference.label.replace(/each of (?!.*each of ).*/s, () => field!) : undefined;
  return { value, label: label ?? `the ${field}${reference.label && ` of ${reference.label}`}` };
}

function missingField({ id, value }: Reference, field: string): FaultError {
  const names = value.kind === "list" ? value.items.flatMap(({ name }) => name ?? []) : [];
  const has = listed(names, FIELDS_NAMED) || "none";
  return new FaultError("InvalidArgumentsError", `The result ${id} has no field named ${field}. It has ${has}`);
}

async function resolve(run: Run, argument: Argument, schema: JsonSchema, intake: Intake): Promise<unknown> {
  const { format } = schema;
  if (format === "value") return describe(run, argument, intake);
  if (format === "inputs") return describeInputs(run, argument, intake);
  if (isPointer(argument) && !isOwnData(argument, schema)) {
    const { value } = follow(run, argument, intake);
    if ((schema.items ?? schema).format !== "path") return await plain(run, value, schema);
    const paths = pathsIn(value);
    for (const path of paths) intake.paths.push(path);
    return paths.length === 1 && !schema.items ? paths[0] : paths;
  }
  if (Array.isArray(argument)) {
    return await Promise.all(argument.map((item) => resolve(run, item, schema.items ?? {}, intake)));
  }
  if (typeof argument === "object" && argument !== null) {
    return await resolveArguments(run, argument as Arguments, schema, intake);
  }
  if ((schema.items ?? schema).format === "path") intake.paths.push(String(argument));
  else if (format !== "role") intake.literals.push({ text: String(argument), format });
  return argument;
}

/** A tool that takes an object may have a `ref` of its own in it, such as a git branch. */
function isOwnData({ ref, field: _, ...others }: Pointer, schema: JsonSchema): boolean {
  if (schema.properties?.ref) return true;
  const mayBeObject = schema.type === undefined ? schema.format === undefined : typesOf(schema).includes("object");
  return mayBeObject && (!REFERENCE_ID.test(ref) || Object.keys(others).length > 0);
}

function describeInputs(run: Run, inputs: Argument, intake: Intake): Record<string, Described> {
  if (typeof inputs !== "object" || inputs === null || Array.isArray(inputs) || isPointer(inputs)) {
    throw new FaultError("InvalidArgumentsError", 'inputs must give each value a name, as in {"total": {"ref": "r1"}}');
  }
  return Object.fromEntries(Object.entries(inputs).map(([name, input]) => [name, describe(run, input, intake)]));
}

/** A list that is named by file, such as a fan-out's or the largest of one, stands for those files. */
function pathsIn(value: Value): string[] {
  if (value.kind === "list") return value.items.flatMap((item) => item.name ?? pathsIn(item.value));
  return [value.kind === "file" ? value.file.path : valueText(value)];
}

function typesOf({ type = [] }: JsonSchema): readonly string[] {
  return typeof type === "string" ? [type] : type;
}

async function plain(run: Run, value: Value, schema: JsonSchema): Promise<unknown> {
  if (value.kind === "file" || schema.type === "string") {
    const { text, whole } = await excerptOf(value, run.task.session.sandbox, TEXT_LIMIT);
    if (whole) return text;
    const what = value.kind === "file" ? value.file.path : "The result";
    const message = `${what} is too long to use as a text here: the limit is ${TEXT_LIMIT} characters`;
    throw new FaultError("LimitExceededError", message);
  }
  if (value.kind === "list") {
    const items = await Promise.all(value.items.map((item) => plain(run, item.value, schema.items ?? {})));
    if (schema.type !== "object") return items;
    return Object.fromEntries(items.map((item, index) => [value.items[index].name ?? index, item]));
  }
  // A whole number that a double would round stays a text: the tool refuses it, and never works on another number.
  if (value.kind !== "number") return valueText(value);
  const number = Number(value.digits);
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : value.digits;
}
