import { closeSync, mkdirSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { type Ending, type RunEvent, startsTask } from "./events.ts";
import { messageOf, UsageError } from "./faults.ts";
import { Files, type Folder } from "./folder.ts";
import { entriesOf, parseStored, Version } from "./stored.ts";

export interface SavedSession {
  readonly id: string;
  readonly dir: string;
  /** If that was a scratch folder, the files that it started with. */
  readonly scratch?: Files;
  readonly events: readonly RunEvent[];
}

export interface SessionSummary {
  readonly id: string;
  readonly dir: string;
  /** The time of its last event. */
  readonly at: number;
  readonly tasks: readonly string[];
  /** Of its last task. */
  readonly status: Ending | "unfinished";
}

export interface SessionLog {
  readonly id: string;
  add(event: RunEvent): void;
  close(): void;
}

/** The oldest sessions are removed to stay within these. */
const KEPT = { sessions: 500, bytes: 200_000_000 };
const LARGEST_SESSION = KEPT.bytes / 2;
const FLUSH_MS = 50;
const EXTENSION = ".jsonl";

const Header = v.object({
  format: v.literal("bough-session"),
  version: Version,
  dir: v.string(),
  scratch: v.optional(Files),
});
const Event = v.looseObject({ type: v.string(), run: v.string(), at: v.number() });

/**
 * Saves a header line, then an event a line. The file is made at the first event, and starts with `earlier`, so a
 * resumed session stands alone. A log that cannot be written costs one warning, and never a task.
 */
export function createSessionLog(
  options: { home: string; folder: Folder; earlier: readonly RunEvent[]; onWarning(message: string): void },
): SessionLog {
  const { home, folder, earlier, onWarning } = options;
  const id = crypto.randomUUID().slice(0, 8);
  let pending: unknown[] = [...earlier];
  let timer: ReturnType<typeof setTimeout> | undefined;
  let descriptor: number | undefined;
  let bytes = 0;
  let stopped = false;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (bytes === 0) pending.unshift({ format: "bough-session", version: 1, dir: folder.dir, scratch: folder.scratch });
    const lines = new TextEncoder().encode(pending.map((line) => `${JSON.stringify(line)}\n`).join(""));
    pending = [];
    try {
      bytes += lines.length;
      if (bytes > LARGEST_SESSION) throw new Error(`it has reached ${LARGEST_SESSION / 1e6} MB`);
      if (descriptor === undefined) {
        mkdirSync(sessionsFolder(home), { recursive: true, mode: 0o700 });
        descriptor = openSync(join(sessionsFolder(home), id + EXTENSION), "wx", 0o600);
      }
      writeFileSync(descriptor, lines);
    } catch (error) {
      stopped = true;
      onWarning(`This session is not being saved: ${messageOf(error)}`);
    }
  }

  return {
    id,
    add(event: RunEvent): void {
      if (stopped) return;
      pending.push(event);
      timer ??= setTimeout(flush, FLUSH_MS);
    },
    close(): void {
      if (timer !== undefined) flush();
      stopped = true;
      if (descriptor === undefined) return;
      closeSync(descriptor);
      descriptor = undefined;
      pruneSessions(home);
    },
  };
}

/** The ids of the saved sessions, newest first. */
export function sessionIds(home: string): string[] {
  return sessionFiles(home).map(({ file }) => basename(file, EXTENSION));
}

/** `name` is an id, the start of one, or `last`. A log that a crash cut short opens up to its last whole event. */
export function readSession(home: string, name: string): SavedSession {
  const ids = sessionIds(home);
  const [id, other] = name === "last" ? ids.slice(0, 1) : ids.filter((id) => id.startsWith(name));
  if (id === undefined) throw new UsageError(`There is no saved session ${name}. bough sessions lists them.`);
  if (other !== undefined) throw new UsageError(`More than one session starts with ${name}: ${id}, ${other}.`);
  const file = join(sessionsFolder(home), id + EXTENSION);
  const [header = "", ...lines] = readFileSync(file, "utf8").split("\n").slice(0, -1);
  const { dir, scratch } = parseStored(Header, header, `${file}:1`);
  const events = lines.map((line, index) => parseStored(Event, line, `${file}:${index + 2}`) as RunEvent);
  return { id, dir, scratch, events };
}

export function summarise({ id, dir, events }: SavedSession): SessionSummary {
  const created = events.filter((event) => event.type === "run_created");
  const last = created.findLast(({ call }) => call === undefined);
  const ending = events.filter((event) => event.type === "run_ended").findLast(({ run }) => run === last?.run);
  const tasks = created.filter(startsTask).map(({ task }) => task);
  return { id, dir, at: events.at(-1)?.at ?? 0, tasks, status: ending?.status ?? "unfinished" };
}

export function pruneSessions(home: string, kept = KEPT): void {
  let bytes = 0;
  for (const [index, { file, size }] of sessionFiles(home).entries()) {
    bytes += size;
    if (index >= kept.sessions || bytes > kept.bytes) rmSync(file, { force: true });
  }
}

function sessionsFolder(home: string): string {
  return join(home, "sessions");
}

function sessionFiles(home: string): { file: string; size: number; time: number }[] {
  return entriesOf(sessionsFolder(home)).filter((file) => file.endsWith(EXTENSION)).flatMap((file) => {
    // Another instance may have pruned it since the listing.
    const info = statSync(file, { throwIfNoEntry: false });
    return info ? [{ file, size: info.size, time: info.mtimeMs }] : [];
  }).sort((a, b) => b.time - a.time);
}
