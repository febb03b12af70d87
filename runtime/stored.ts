import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { messageOf, UsageError } from "./faults.ts";

export const Version = v.literal(1, (issue) => `this Bough reads version 1, not ${issue.received}`);

/** The visible entries of a folder, in order; none if it does not exist. */
export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => !name.startsWith(".")).sort().map((name) => join(folder, name));
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as { code: string }).code)) return [];
    throw new UsageError(`Cannot read ${folder}: ${messageOf(error)}`, { cause: error });
  }
}

/** Parses one of Bough's JSON files or lines. An error starts with `source`. */
export function parseStored<Data>(schema: v.GenericSchema<unknown, Data>, text: string, source: string): Data {
  const parsed = v.safeParse(v.pipe(v.string(), v.trim(), v.parseJson(), schema), text);
  if (parsed.success) return parsed.output;
  throw new UsageError(`${source}: ${explainIssue(parsed.issues[0])}`);
}

/** Undefined if the file does not exist. */
export function readStored<Data>(schema: v.GenericSchema<unknown, Data>, file: string): Data | undefined {
  try {
    return parseStored(schema, Deno.readTextFileSync(file), file);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return undefined;
    throw error instanceof UsageError ? error : new UsageError(`Cannot read ${file}: ${messageOf(error)}`);
  }
}

/** One line that names the field at fault. */
export function explainIssue(issue: v.BaseIssue<unknown>): string {
  const field = v.getDotPath(issue);
  if (field === null) return issue.message;
  if (issue.expected === "never") return `unknown field ${field}`;
  return issue.input === undefined ? `the field ${field} is missing` : `${field}: ${issue.message}`;
}
