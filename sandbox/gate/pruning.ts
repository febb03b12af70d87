import { unlessRefused } from "../fault.ts";
import { JOURNAL_LIMITS } from "../limits.ts";
import { historyOf } from "./history.ts";
import { FILES, ifPresent, lineOf, readRecords, readVersion, replaceFile, VERSION } from "./journal_format.ts";
import type { JournalRecord } from "./journal.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

/** The bytes that a journal takes. */
export function sizeOf(directory: string): number {
  const kept = [...Deno.readDirSync(`${directory}/${FILES.kept}`)].map(({ name }) => `${FILES.kept}/${name}`);
  return [FILES.log, ...kept].reduce((sum, name) => sum + fileSize(`${directory}/${name}`), 0);
}

/**
 * Forgets whole tasks, oldest first: those past the age limit, then as many as it takes to fit in `room` bytes. If the
 * spared task alone is too large for that, nothing is forgotten for the sake of room.
 */
export function prune(directory: string, room: number, spared: string): void {
  const records = readRecords(directory);
  const recordsById = Map.groupBy(records, idOf);
  const tasks = [...Map.groupBy(historyOf(records), ({ entry }) => entry.task)].map(([name, history]) => {
    const ids = history.map(({ entry }) => entry.id);
    const logged = ids.flatMap((id) => recordsById.get(id)!).reduce((sum, record) => sum + lineOf(record).length, 0);
    const size = ids.reduce((sum, id) => sum + fileSize(`${directory}/${FILES.kept}/${id}`), logged);
    return { name, ids, size, time: history.at(-1)!.entry.time };
  });

  const canFit = (tasks.find(({ name }) => name === spared)?.size ?? 0) <= room;
  let total = tasks.reduce((sum, { size }) => sum + size, 0);
  const staying = new Set<string>();
  for (const { name, ids, size, time } of tasks) {
    if (name !== spared && (isExpired(time) || (canFit && total > room))) total -= size;
    else for (const id of ids) staying.add(id);
  }

  const remaining = records.filter((record) => staying.has(idOf(record)));
  if (remaining.length < records.length) replaceFile(`${directory}/${FILES.log}`, remaining.map(lineOf).join(""));
  for (const { name } of [...Deno.readDirSync(`${directory}/${FILES.kept}`)]) {
    if (!staying.has(name)) Deno.removeSync(`${directory}/${FILES.kept}/${name}`);
  }
}

/** True once a day for each directory, by the time of a marker file in it. */
export function isPruningDue(directory: string): boolean {
  const marker = `${directory}/pruned`;
  if (Date.now() - (modifiedAt(marker) ?? 0) < DAY_MS) return false;
  Deno.writeTextFileSync(marker, "");
  return true;
}

/** Removes the journals of folders in which nothing has changed within the age limit, such as scratch folders. */
export function removeAbandoned(journals: string): void {
  for (const { name, isDirectory } of [...Deno.readDirSync(journals)]) {
    const directory = `${journals}/${name}`;
    if (!isDirectory || !isExpired(modifiedAt(`${directory}/${FILES.lock}`) ?? Date.now())) continue;
    if (unlessRefused(() => readVersion(directory)) !== VERSION) continue;
    ifPresent(() => {
      using lock = Deno.openSync(`${directory}/${FILES.lock}`, { write: true });
      if (lock.tryLockSync(true)) Deno.removeSync(directory, { recursive: true });
    });
  }
}

function idOf(record: JournalRecord): string {
  return record.kind === "change" ? record.entry.id : record.id;
}

function isExpired(time: number): boolean {
  return Date.now() - time > JOURNAL_LIMITS.days * DAY_MS;
}

function modifiedAt(path: string): number | undefined {
  return ifPresent(() => Deno.statSync(path))?.mtime?.getTime();
}

function fileSize(path: string): number {
  return ifPresent(() => Deno.statSync(path))?.size ?? 0;
}
