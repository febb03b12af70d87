import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load, YAMLException } from "js-yaml";
import * as v from "valibot";
import { UsageError } from "../faults.ts";

const FRONT_MATTER = /^\uFEFF?---[ \t]*\r?\n(?<head>.*?)^---[ \t]*$(?<body>.*)/ms;

/** The visible entries of a folder, in order; none if it does not exist. */
export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => !name.startsWith(".")).sort().map((name) => join(folder, name));
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as { code: string }).code)) return [];
    throw new UsageError(`Cannot read ${folder}: ${(error as Error).message}`, { cause: error });
  }
}

/** Reads Markdown with YAML front matter. An error starts with `FILE:LINE:`. */
export function readDefinition<Fields>(
  file: string,
  schema: v.GenericSchema<unknown, Fields>,
): { fields: Fields; body: string } {
  const malformed = (line: number, reason: string): UsageError => new UsageError(`${file}:${line}: ${reason}`);
  const match = FRONT_MATTER.exec(readFileSync(file, "utf8"));
  if (match?.index !== 0) throw malformed(1, "the file must start with front matter between two lines of ---");
  const { head, body } = match.groups!;
  let data: unknown;
  try {
    data = load(head);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw malformed((error.mark?.line ?? 0) + 2, error.reason);
  }
  const parsed = v.safeParse(schema, data);
  if (parsed.success) return { fields: parsed.output, body: body.trim() };
  const [issue] = parsed.issues;
  const line = head.split("\n").findIndex((text) => text.startsWith(`${issue.path?.[0].key}:`)) + 2;
  throw malformed(line, explainIssue(issue));
}

/** One line that names the field at fault. */
export function explainIssue(issue: v.BaseIssue<unknown>): string {
  const field = v.getDotPath(issue);
  if (field === null) return issue.message;
  if (issue.expected === "never") return `unknown field ${field}`;
  return issue.input === undefined ? `the field ${field} is missing` : `${field}: ${issue.message}`;
}
