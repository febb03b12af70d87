import type { JournalEntry, JournalRecord } from "./journal.ts";

export interface Remembered {
  readonly entry: JournalEntry;
  /** The offsets of its kept pieces, by key. */
  readonly offsets: Record<string, number>;
  /** Set while it is undone. `order` grows with each undo. */
  undone?: { readonly batch: string; readonly order: number };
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
  if (!runs) return standing.filter(({ entry }) => entry.task === standing[0].entry.task);
  return standing.filter(({ entry }) => runs.some((run) => entry.run === run || entry.run.startsWith(`${run}.`)));
}

/** What the last undo took back, oldest first. */
export function toRedo(history: readonly Remembered[]): Remembered[] {
  const undone = history.filter((remembered) => remembered.undone);
  const last = undone.toSorted((a, b) => a.undone!.order - b.undone!.order).at(-1);
  return undone.filter((remembered) => remembered.undone!.batch === last!.undone!.batch);
}
