import { type Bough, openBough } from "../../runtime/bough.ts";
import { type PermissionStates, statesOf } from "../../runtime/permissions.ts";
import { queryPermissions } from "../../sandbox/host/permissions.ts";
import { giveUp } from "../grants.ts";
import { type Args, boughOptions, type Options, SESSION_OPTIONS, wordsUpTo } from "../options.ts";
import { columns, print } from "../plain/output.ts";
import { safeJson, safeLine } from "../safe_text.ts";

export const usage = `permissions [flags]

Starts a session as bough run does with the same flags, and prints what Deno.permissions.query answers in each part.`;

export const examples = ["bough permissions", "bough permissions --read-only --agents examples/factoring"];

export const options = { json: { help: "Print a JSON object" }, ...SESSION_OPTIONS } as const satisfies Options;

export async function main({ flags, words }: Args<typeof options>): Promise<number> {
  wordsUpTo(0, words);
  await using bough = await openBough(boughOptions(flags));
  await bough.ready();
  giveUp(bough.unneededGrants());
  const parts = await partsOf(bough);
  if (flags.json) print(safeJson(parts));
  else print(Object.entries(parts).map(([part, states]) => `${safeLine(part)}\n${describe(states)}`).join("\n\n"));
  return 0;
}

async function partsOf(bough: Bough): Promise<Record<string, PermissionStates>> {
  const model = await bough.model();
  const parts: Record<string, PermissionStates> = {
    supervisor: statesOf(queryPermissions([])),
    "sandbox Worker": statesOf(await bough.sandbox.permissions()),
    ...model.permissions && { "model Worker": await model.permissions() },
  };
  for (const other of await bough.hostedModels()) {
    if (other !== model && other.permissions) parts[`model Worker for ${other.name}`] = await other.permissions();
  }
  const tools = Object.entries(await bough.toolPermissions()).map(([name, states]) => [`tool ${name}`, states]);
  return { ...parts, ...Object.fromEntries(tools) };
}

function describe(states: PermissionStates): string {
  const names = (granted: boolean): string =>
    Object.keys(states).filter((name) => (states[name] === "granted") === granted).map((name) => safeLine(name))
      .join(", ") || "nothing";
  return columns([["granted", names(true)], ["not granted", names(false)]], "  ");
}
