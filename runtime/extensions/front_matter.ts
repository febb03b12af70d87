import { readFileSync } from "node:fs";
import { load, YAMLException } from "js-yaml";
import * as v from "valibot";
import { UsageError } from "../faults.ts";
import { explainIssue } from "../stored.ts";

const FRONT_MATTER = /^\uFEFF?---[ \t]*\r?\n(?<head>.*?)^---[ \t]*$(?<body>.*)/ms;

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
