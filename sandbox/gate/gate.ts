import { fileChanged, SandboxError } from "../fault.ts";
import type { Changing } from "../folder/changing.ts";
import type { Remote } from "../folder/folder.ts";
import { parentOf } from "../paths.ts";
import { lossesOf, type Piece, type Plan, renamedPaths, sameBytes, type Step } from "../steps.ts";
import type { Author, Change, ChangedFile, Confirmation, SandboxOptions } from "../types.ts";
import { historyOf, type Remembered, toRedo, toUndo } from "./history.ts";
import { type Journal, type JournalRecord, memoryJournal } from "./journal.ts";
import { type Direction, pathsOf, replayPlan } from "./replay.ts";
import { acquire, Queue, unlessAborted } from "./waiting.ts";

export interface GateParts {
  folder(): Promise<Changing | Remote<Changing>>;
  /** By default, one in memory. */
  journal?(): Promise<Journal>;
}

interface Turn {
  readonly folder: Changing | Remote<Changing>;
  readonly journal: Journal;
}

/** The one way in for every change: it orders, confirms, journals and applies. */
export class Gate {
  readonly queue = new Queue();
  #memory?: Journal;
  #hasJournalled = false;

  constructor(private readonly parts: GateParts, private readonly options: SandboxOptions) {}

  change(given: readonly Change[], author: Author, signal?: AbortSignal): Promise<ChangedFile[]> {
    return this.queue.run(async () => {
      this.#checkWritable();
      const changes = this.options.overwrite ? given.map((change) => ({ ...change, overwrite: true })) : given;
      // Ask before locking, so that a question left open does not stop another process.
      const confirmed = await this.#confirm(changes, signal);
      return await this.#locked(async (turn) => {
        const plan = await turn.folder.plan(changes);
        for (const { path, before } of confirmed ? destructive(plan) : []) {
          if (!sameBytes(before, confirmed!.get(path)?.before ?? null)) throw fileChanged(path);
        }
        if (plan.steps.length + plan.folders.length > 0) await this.#carryOut(turn, plan, author, signal);
        return effectsOf([{ plan, run: author.run }]);
      }, signal);
    }, signal);
  }

  undo(runs?: readonly string[]): Promise<ChangedFile[]> {
    const batch = crypto.randomUUID();
    return this.#travel("undo", (history) => toUndo(history, runs), (id) => ({ kind: "undone", id, batch }));
  }

  redo(): Promise<ChangedFile[]> {
    return this.#travel("redo", toRedo, (id) => ({ kind: "redone", id }));
  }

  async rollBack(runs: readonly string[]): Promise<ChangedFile[]> {
    await this.queue.idle();
    // A task that only read must end cleanly even where the journal cannot be opened.
    return this.#hasJournalled ? await this.#travel("undo", (history) => toUndo(history, runs), dropped) : [];
  }

  #checkWritable(): void {
    if (this.options.readOnly) throw new SandboxError("AccessDeniedError", "The folder was opened read-only");
  }

  /** Gives the steps that the user agreed to, by path, if there is a user to ask. */
  async #confirm(changes: readonly Change[], signal?: AbortSignal): Promise<Map<string, Step> | undefined> {
    const { confirm, dryRun } = this.options;
    const mayDestroy = changes.some((change) =>
      change.kind === "delete" || ("overwrite" in change && change.overwrite)
    );
    if (!confirm || dryRun || !mayDestroy) return undefined;
    const ask = async (confirmation: Confirmation, action: string): Promise<void> => {
      if (await unlessAborted(confirm(confirmation, signal), signal)) return;
      throw new SandboxError("ChangeRejectedError", `The user chose not to ${action}`);
    };
    const folder = await this.parts.folder();
    const steps = destructive(await folder.plan(changes));
    for (const step of steps) if (step.after) await ask(await folder.preview(step), `replace ${step.path}`);
    const paths = steps.filter(({ after }) => !after).map(({ path }) => path);
    if (paths.length > 0) {
      await ask({ kind: "delete", paths }, `delete ${paths.length === 1 ? paths[0] : `${paths.length} files`}`);
    }
    return new Map(steps.map((step) => [step.path, step]));
  }

  async #locked<T>(work: (turn: Turn) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const folder = await this.parts.folder();
    const journal = await this.parts.journal?.() ?? (this.#memory ??= memoryJournal((pieces) => folder.retain(pieces)));
    const interrupted = await journal.lock(signal);
    try {
      await acquire(() => folder.tryLock(), signal);
      if (interrupted.length > 0) await folder.sweep(interrupted);
      return await work({ folder, journal });
    } finally {
      // If the Worker has died, its lock went with it.
      await Promise.try(() => folder.unlock()).catch(() => {});
      journal.unlock();
    }
  }

  async #carryOut(turn: Turn, plan: Plan, { task, run }: Author, signal?: AbortSignal): Promise<void> {
    const files = plan.steps.map(({ source: _, ...transition }) => transition);
    const entry = { id: crypto.randomUUID(), time: Date.now(), task, run, files, folders: plan.folders };
    const remembered = { entry, offsets: {} };
    const losses = unkeptLosses(remembered, plan);
    await turn.journal.makeRoom(losses.reduce((sum, { size }) => sum + size, 0), task);
    await turn.journal.append({ kind: "change", entry });
    this.#hasJournalled = true;
    try {
      await this.#apply(turn, remembered, plan, signal);
    } catch (error) {
      // Take back any part that went through. Should that fail too, the entry stays for `undo`.
      await Promise.try(async () => {
        await turn.folder.sweep(foldersOf(plan));
        await this.#replay(turn, "undo", [remembered], dropped);
      }).catch(() => {});
      throw error;
    }
  }

  async #apply({ folder, journal }: Turn, remembered: Remembered, plan: Plan, signal?: AbortSignal): Promise<void> {
    const { entry, offsets } = remembered;
    const losses = unkeptLosses(remembered, plan);
    if (losses.length > 0) {
      const kept = await journal.keep(entry, losses, signal);
      await journal.append({ kind: "kept", id: entry.id, offsets: kept });
      Object.assign(offsets, kept);
    }
    signal?.throwIfAborted();
    if (plan.steps.length > 0) await journal.announce(foldersOf(plan));
    await folder.apply(plan, ({ key, size }, position) => {
      return journal.readKept(entry.id, offsets[key] + position, size - position);
    });
  }

  #travel(
    direction: Direction,
    choose: (history: Remembered[]) => Remembered[],
    mark: (id: string) => JournalRecord,
  ): Promise<ChangedFile[]> {
    return this.queue.run(async () => {
      this.#checkWritable();
      return await this.#locked(async (turn) => {
        return await this.#replay(turn, direction, choose(historyOf(await turn.journal.records())), mark);
      });
    });
  }

  async #replay(
    turn: Turn,
    direction: Direction,
    entries: readonly Remembered[],
    mark: (id: string) => JournalRecord,
  ): Promise<ChangedFile[]> {
    const paths = pathsOf(entries);
    const states = await turn.folder.states(paths);
    const present = new Map(paths.map((path, index) => [path, states[index]]));
    // Every entry is checked before the first is touched.
    const plans = entries.map((remembered) => replayPlan(remembered, direction, present));
    for (const [index, remembered] of entries.entries()) {
      await this.#apply(turn, remembered, plans[index]);
      await turn.journal.append(mark(remembered.entry.id));
    }
    return effectsOf(plans.map((plan, index) => ({ plan, run: entries[index].entry.run })));
  }
}

function dropped(id: string): JournalRecord {
  return { kind: "dropped", id };
}

function foldersOf({ steps }: Plan): string[] {
  return [...new Set(steps.map(({ path }) => parentOf(path)))];
}

function unkeptLosses({ offsets }: Remembered, { steps }: Plan): Piece[] {
  const unkept = lossesOf(steps).filter(({ key }) => !(key in offsets));
  return [...new Map(unkept.map((piece) => [piece.key, piece])).values()];
}

/** The steps that replace or delete a file, as against those that create, rename, edit or append. */
function destructive({ steps }: Plan): Step[] {
  const renamed = renamedPaths(steps);
  return steps.filter(({ path, before, source }) => {
    const amends = source?.kind === "change" && (source.change.kind === "edit" || source.change.kind === "append");
    return before && !amends && !renamed.has(path);
  });
}

/** The net effect on each file of plans carried out in turn. */
function effectsOf(done: readonly { plan: Plan; run: string }[]): ChangedFile[] {
  const files = new Map<string, { existed: boolean; exists: boolean; run: string }>();
  for (const { plan, run } of done) {
    for (const { path, before, after } of plan.steps) {
      files.set(path, { existed: files.get(path)?.existed ?? !!before, exists: !!after, run });
    }
  }
  return [...files].filter(([, { existed, exists }]) => existed || exists).map(([path, { existed, exists, run }]) => {
    return { path, effect: !exists ? "removed" : existed ? "changed" : "created", run };
  });
}
