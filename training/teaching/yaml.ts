import { EVENT_ID, getScalarValue, load, parseEvents, YAMLException } from "js-yaml";
import * as v from "valibot";
import { messageOf, UsageError } from "../../runtime/faults.ts";
import { explainIssue } from "../../runtime/stored.ts";

export type Path = readonly unknown[];

export interface Located<Data> {
  readonly data: Data;
  /** `FILE:LINE` of the value at a path, or of the nearest one above it, and then so many lines down. */
  placeOf(path: Path, linesDown?: number): string;
}

/** Where each value starts, by its path as JSON. A mapping or sequence under a key starts at that key. */
function offsetsIn(text: string): Map<string, number> {
  const offsets = new Map<string, number>();
  const events = parseEvents(text, {});
  let at = 1;
  function visit(path: Path, keyOffset?: number): void {
    const event = events[at++];
    if (event.type === EVENT_ID.SCALAR && event.valueStart >= 0) offsets.set(JSON.stringify(path), event.valueStart);
    if (event.type !== EVENT_ID.MAPPING && event.type !== EVENT_ID.SEQUENCE) return;
    offsets.set(JSON.stringify(path), keyOffset ?? event.start);
    for (let index = 0; events[at].type !== EVENT_ID.POP; index++) {
      const key = event.type === EVENT_ID.MAPPING ? events[at++] : undefined;
      if (key?.type === EVENT_ID.SCALAR) visit([...path, getScalarValue(text, key)], key.valueStart);
      else visit([...path, index]);
    }
    at++;
  }
  visit([]);
  return offsets;
}

/** Reads a YAML file. An error starts with `FILE:LINE:`. */
export async function readYaml<Data>(file: string, schema: v.GenericSchema<unknown, Data>): Promise<Located<Data>> {
  let text: string, raw: unknown;
  try {
    raw = load(text = await Deno.readTextFile(file), { maxAliases: 1_000 });
  } catch (cause) {
    if (!(cause instanceof YAMLException)) throw new UsageError(`Cannot read ${file}: ${messageOf(cause)}`, { cause });
    throw new UsageError(`${file}:${(cause.mark?.line ?? 0) + 1}: ${cause.reason}`, { cause });
  }
  const offsets = offsetsIn(text);
  function placeOf(path: Path, linesDown = 0): string {
    const offset = offsets.get(JSON.stringify(path));
    if (offset === undefined && path.length > 0) return placeOf(path.slice(0, -1));
    return `${file}:${text.slice(0, offset ?? 0).split("\n").length + linesDown}`;
  }
  const parsed = v.safeParse(schema, raw);
  if (parsed.success) return { data: parsed.output, placeOf };
  const [issue] = parsed.issues;
  throw new UsageError(`${placeOf(issue.path?.map(({ key }) => key) ?? [])}: ${explainIssue(issue)}`);
}
