import type { JournalEntry, JournalRecord } from "./journal.ts";

export interface Remembered {
  readonly entry: JournalEntry;
  /** The offsets of its kept pieces, by key. */
  readonly offsets: Record<string, number>;
  /** Set while it is undone. `order` grows with each undo. */
  undone?: { readonly batch: string; readonly order: number };
  /** Set by `toUndo`: its files that were changed again by an entry which stays. */
  readonly overtaken?: ReadonlySet<string>;
}

/** Folds the records into the entries that still count, oldest first. */
export function historyOf(records: readonly JournalRecord[]): Remembered[] {
  const history = new Map<string, Remembered>();
  records.forEach((record, order) => {
    if (record.kind === "change") return history.set(record.entry.id, { entry: record.entry, offsets: {} });
    const remembered = history.get(record.id);
    if (!remembered) return;
    if (record.kind === "kept") Object.assign(remembered.offsets, record.offsets);
    else if (record.kind === "dropped") history.delete(record.id);
    else remembered.undone = record.kind === "undone" ? { batch: record.batch, order } : undefined;
  });
  return [...history.values()];
}

/** What these runs and their descendants changed, or else the last task; newest first. */
export function toUndo(history: readonly Remembered[], runs?: readonly string[]): Remembered[] {
  const standing = history.filter(({ undone }) => !undone).reverse();
  const isChosen = ({ task, run }: JournalEntry): boolean =>
    runs ? runs.some((top) => run === top || run.startsWith(`${top}.`)) : task === standing[0].entry.task;
  const staying = new Set<string>();
  const chosen: Remembered[] = [];
  for (const remembered of standing) {
    const paths = remembered.entry.files.map(({ path }) => path);
    if (isChosen(remembered.entry)) chosen.push({ ...remembered, overtaken: new Set(paths).intersection(staying) });
    else for (const path of paths) staying.add(path);
  }
  return chosen;
}

/** What the last undo took back, oldest first. */
export function toRedo(history: readonly Remembered[]): Remembered[] {
  const undone = history.filter((remembered) => remembered.undone);
  const last = undone.toSorted((a, b) => a.undone!.order - b.undone!.order).at(-1);
  return undone.filter((remembered) => remembered.undone!.batch === last!.undone!.batch);
}
