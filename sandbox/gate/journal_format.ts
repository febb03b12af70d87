import * as v from "valibot";
import { SandboxError } from "../fault.ts";
import { isMissing } from "../system_errors.ts";
import type { JournalRecord } from "./journal.ts";

export const VERSION = 1;

/** The files of one folder's journal. */
export const FILES = { header: "folder.json", log: "log.jsonl", kept: "kept", lock: "lock" } as const;

const Header = v.object({ version: v.number() });

const Id = v.pipe(v.string(), v.uuid());
const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const State = v.nullable(
  v.object({ hash: v.string(), size: Count, mode: v.optional(Count), modified: v.optional(v.number()) }),
);

const Record: v.GenericSchema<JournalRecord> = v.variant("kind", [
  v.object({
    kind: v.literal("change"),
    entry: v.object({
      id: Id,
      time: Count,
      task: v.string(),
      run: v.string(),
      files: v.array(
        v.object({
          path: v.string(),
          before: State,
          after: State,
          appended: v.optional(v.boolean()),
          partner: v.optional(v.string()),
        }),
      ),
      folders: v.array(
        v.object({ path: v.string(), effect: v.picklist(["created", "removed"]), mode: v.optional(Count) }),
      ),
    }),
  }),
  v.object({ kind: v.literal("kept"), id: Id, offsets: v.record(v.string(), Count) }),
  v.object({ kind: v.literal("undone"), id: Id, batch: v.string() }),
  v.object({ kind: v.picklist(["redone", "dropped"]), id: Id }),
]);

/** Undefined if the journal has not been started. */
export function readVersion(directory: string): number | undefined {
  const text = readIfPresent(`${directory}/${FILES.header}`);
  return text === undefined ? undefined : parse(Header, text, `${directory}/${FILES.header}`).version;
}

export function readRecords(directory: string): JournalRecord[] {
  const path = `${directory}/${FILES.log}`;
  // A last line without its end was cut short by a crash, before anything was done on its word.
  const lines = (readIfPresent(path) ?? "").split("\n").slice(0, -1);
  return lines.map((line, index) => parse(Record, line, `${path}, line ${index + 1}`));
}

export function readFolders(text: string): string[] {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), v.array(v.string())), text);
  return parsed.success ? parsed.output : [];
}

export function lineOf(record: JournalRecord): string {
  return `${JSON.stringify(record)}\n`;
}

/** Replaces a file whole or not at all. The journal's lock makes one spare name enough. */
export function replaceFile(path: string, text: string): void {
  Deno.writeTextFileSync(`${path}.new`, text);
  {
    using file = Deno.openSync(`${path}.new`, { write: true });
    file.syncDataSync();
  }
  Deno.renameSync(`${path}.new`, path);
}

export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

function readIfPresent(path: string): string | undefined {
  return ifPresent(() => Deno.readTextFileSync(path));
}

function parse<T>(schema: v.GenericSchema<T>, text: string, place: string): T {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema as v.GenericSchema<unknown, T>), text);
  if (parsed.success) return parsed.output;
  throw new SandboxError("StorageError", `The undo journal is damaged at ${place}. Remove its folder to start anew`);
}
