import type { Bough, BoughOptions } from "../../runtime/bough.ts";
import type { RunEvent } from "../../runtime/events.ts";
import { messageOf } from "../../runtime/faults.ts";
import { changedFiles } from "../../runtime/report/mod.ts";
import { listed } from "../../runtime/report/phrases.ts";
import type { Task } from "../../runtime/session.ts";
import { type RunNode, runsWithin, type RunTree } from "../../runtime/tree.ts";
import { waitAtMost } from "../../sandbox/gate/waiting.ts";
import type { ChangedFile } from "../../sandbox/mod.ts";
import { bind, type Binding } from "./keys.ts";
import { type Opened, openForScreen } from "./opening.ts";
import { FolderPane } from "./panes/folder.ts";
import { FRAME_MS, type Shell } from "./shell.ts";
import { TreePane } from "./tree/tree_pane.ts";

const FILES_NAMED = 4;
const FLOOD = { events: 100, ticksPerFrame: 3 };
/** The first frame waits this long for the folder's files, which choose the examples. */
const FIRST_LISTING_MS = 60;

/** One session in one folder: its tasks, which run in turn, and the panes that show it. */
export class Workspace {
  readonly bough: Bough;
  readonly events: readonly RunEvent[];
  readonly treePane: TreePane;
  readonly folder: FolderPane;
  readonly queue: { readonly text: string; readonly role: string }[] = [];
  /** Undefined while the model loads. */
  modelName?: string;
  /** The last task, if it ended in this workspace. */
  ended?: RunNode;
  #task?: Task;
  #working?: Promise<void>;
  /** The runs that each undo took back, for redo to restore. */
  #undone: Set<string>[] = [];

  private constructor(private readonly shell: Shell, private readonly opened: Opened, public role: string) {
    this.bough = opened.bough;
    this.events = opened.events;
    this.folder = new FolderPane(shell, this.bough, () => this.#changes());
    this.treePane = new TreePane(shell, this, {
      forRun: (run) => this.#runBindings(run),
      openFile: (path) => this.folder.open(path),
    });
  }

  static async open(shell: Shell, options: BoughOptions & { readonly home: string }): Promise<Workspace> {
    const opened = await openForScreen({
      ...options,
      onWarning: (message) => shell.say(message, "warning"),
      onEvent: ({ type }) => type === "files_changed" && workspace.folder.refreshSoon(),
    });
    const workspace: Workspace = new Workspace(shell, opened, options.role ?? "agent");
    await waitAtMost(FIRST_LISTING_MS, workspace.folder.refresh());
    return workspace;
  }

  get tree(): RunTree {
    return this.bough.tree;
  }

  get version(): number {
    return this.events.length;
  }

  /** A session that a crash cut short has runs that never end: their clocks stop at its last event. */
  get now(): number {
    return this.isBusy ? performance.timeOrigin + performance.now() : this.events.at(-1)?.at ?? 0;
  }

  get isBusy(): boolean {
    return this.#working !== undefined;
  }

  isUndone(run: RunNode): boolean {
    return run.changedWithin.size > 0 && this.#undone.length > 0 &&
      run.changedWithin.values().every((change) => this.#isUndone(change));
  }

  async loadModel(): Promise<void> {
    const [ready, model] = [this.bough.ready(this.role), this.bough.model()];
    // Both wait for the same load. If it fails, the role's error is the one that explains it.
    await Promise.allSettled([ready, model]);
    await ready;
    this.modelName = (await model).name;
    this.shell.changed();
  }

  /** Settles when no task is left waiting. Never rejects. */
  submit(text: string, role = this.role): Promise<void> {
    this.queue.push({ text, role });
    return this.#working ??= this.#work().finally(() => {
      this.#working = undefined;
      this.shell.changed();
    });
  }

  /** Cancels the running task, and drops those that wait. */
  cancelAll(): void {
    this.queue.length = 0;
    this.#task?.cancel();
  }

  /** Takes back what a run and its subagents changed; by default, the last task that changed anything. */
  async undo(run?: RunNode): Promise<void> {
    const files = await this.bough.sandbox.undo(run?.id);
    if (files.length === 0) return this.shell.say("There is nothing to undo.");
    const top = run ?? this.tree.runs.get(files[0].run.split(".")[0]);
    this.#undone.push(new Set(top && Array.from(runsWithin(top), ({ id }) => id)));
    await this.#report("Undone", files);
  }

  async redo(): Promise<void> {
    const files = await this.bough.sandbox.redo();
    if (files.length === 0) return this.shell.say("There is nothing to redo.");
    this.#undone.pop();
    await this.#report("Redone", files);
  }

  /** Gives what the user must still be told, such as where a scratch folder was kept. */
  async close(): Promise<string[]> {
    this.cancelAll();
    this.folder[Symbol.dispose]();
    await this.#working;
    return await this.opened.close();
  }

  async #work(): Promise<void> {
    const frames = this.#startFrames();
    this.folder.watchOutsideChanges(false);
    for (let next; (next = this.queue.shift());) {
      this.ended = undefined;
      try {
        this.#task = this.bough.start(next.text, { role: next.role });
        this.ended = await this.#task.result;
        this.modelName ??= this.ended.model;
        this.folder.refresh();
      } catch (error) {
        this.shell.say(messageOf(error), "warning");
      }
    }
    clearInterval(frames);
    this.folder.watchOutsideChanges(true);
  }

  /** While events pour in, frames are fewer: nobody could read them, and the task needs the processor. */
  #startFrames(): ReturnType<typeof setInterval> {
    let [drawn, ticks] = [this.version, 0];
    return setInterval(() => {
      if (this.version - drawn > FLOOD.events && ++ticks < FLOOD.ticksPerFrame) return;
      [drawn, ticks] = [this.version, 0];
      this.shell.changed();
    }, FRAME_MS);
  }

  /** Capitals, so that a task typed into the wrong pane neither cancels nor undoes anything. */
  #runBindings(run: RunNode): Binding[] {
    if (run.endedAt === undefined && this.isBusy) {
      return [bind("X", () => this.#task?.cancel(run.id), "X", `cancel ${run.role}`)];
    }
    return run.changedWithin.size > 0 && !this.isUndone(run) ? [bind("U", () => this.undo(run), "U", "undo")] : [];
  }

  #isUndone({ run }: ChangedFile): boolean {
    return this.#undone.some((runs) => runs.has(run));
  }

  #changes(): ChangedFile[] {
    const last = this.tree.roots.at(-1);
    return last ? changedFiles(last).filter((change) => !this.#isUndone(change)) : [];
  }

  async #report(verb: string, files: readonly ChangedFile[]): Promise<void> {
    await this.folder.refresh();
    this.shell.say(`${verb}: ${listed(files.map(({ path, effect }) => `${effect} ${path}`), FILES_NAMED)}.`);
  }
}
