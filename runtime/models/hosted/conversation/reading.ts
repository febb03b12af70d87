import * as v from "valibot";
import { cut } from "../../../report/phrases.ts";
import { explainIssue } from "../../../stored.ts";
import type { Arguments } from "../../../values.ts";
import type { CallRequest, Move } from "../../model.ts";
import { FINISH, GIVE_UP } from "./offer.ts";

const QUOTED_LENGTH = 200;

const ArgumentsText = v.pipe(
  v.string(),
  v.transform((text) => text.trim() || "{}"),
  v.parseJson(),
  v.check((json) => typeof json === "object" && json !== null && !Array.isArray(json)),
);

const Pointer = v.object({ ref: v.string(), field: v.pipe(v.nullish(v.string()), v.transform((f) => f || undefined)) });
const Finish = v.object({
  text: v.nullish(v.string()),
  value: v.nullish(v.union([Pointer, v.array(Pointer), v.number()], 'give {"ref": "ID"}, or leave it out')),
});

export function readCall(tool: string, input: unknown): CallRequest {
  const parsed = v.safeParse(ArgumentsText, input);
  if (parsed.success) return { tool, args: parsed.output as Arguments };
  const written = cut(String(input), QUOTED_LENGTH);
  return refused({ tool, args: {} }, `The arguments of ${tool} are not a JSON object: ${written}`);
}

export function isEnding({ tool }: CallRequest): boolean {
  return tool === FINISH.name || tool === GIVE_UP.name;
}

/** The end that a call of `finish` or `give_up` asks for, or else the call with a fault that the model can correct. */
export function readEnding(call: CallRequest, text: string, known: ReadonlySet<string>): Move | CallRequest {
  if (call.fault) return call;
  if (call.tool === GIVE_UP.name) {
    return { kind: "give_up", reason: typeof call.args.reason === "string" ? call.args.reason : text };
  }
  const parsed = v.safeParse(Finish, call.args);
  if (!parsed.success) return refused(call, `finish, ${explainIssue(parsed.issues[0])}`);
  const value = parsed.output.value ?? undefined;
  const unknown = typeof value === "object" && [value].flat().find(({ ref }) => !known.has(ref));
  if (unknown) return refused(call, `There is no result with the reference ${unknown.ref}`);
  return { kind: "finish", text: parsed.output.text || text, value };
}

/**
 * A call that the model wrote into its text, which is no answer. Nor is it run: the model may only be repeating a
 * file that holds such a text.
 */
export function callInText(text: string, tools: readonly string[]): CallRequest | undefined {
  const inJson = /"(arguments|parameters|input|args)"\s*:/.test(text) ? text.matchAll(/"name"\s*:\s*"([\w-]+)"/g) : [];
  const names = [...inJson, ...text.matchAll(/(?:<function=|\[TOOL_CALLS\]\s*)([\w-]+)/g)].map(([, name]) => name);
  const isBareCall = /^(<tool_call>|\{\s*"name"\s*:\s*"[\w-]+"\s*,\s*"arguments"\s*:)/.test(text);
  const tool = names.find((name) => tools.includes(name)) ?? (isBareCall ? names[0] ?? "unknown" : undefined);
  if (tool === undefined) return undefined;
  const remedy = "Make it as a native tool call; if this text is the answer, pass it to finish";
  return refused({ tool, args: {} }, `A call of ${tool} was written as text, so it was not run. ${remedy}`);
}

export function refused(call: CallRequest, message: string): CallRequest {
  return { ...call, fault: { error_type: "InvalidArgumentsError", message } };
}
