import { dirname, join } from "node:path";
import { messageOf } from "../../../runtime/faults.ts";
import { counted } from "../../../runtime/report/phrases.ts";
import type { ChangedFile, Sandbox } from "../../../sandbox/mod.ts";
import { bind, type Binding, clamp, movement } from "../keys.ts";
import type { Shell } from "../shell.ts";
import { scrolledTo } from "../text/format.ts";
import { clipMiddle, hanging, highlighted, type Line, span, type Style, wrap } from "../text/line.ts";
import { position } from "./menu.ts";
import { type Document, Pager } from "./pager.ts";
import type { Drawing, Pane, Size } from "./pane.ts";

const MARKS: Record<ChangedFile["effect"], [string, Style]> = {
  created: ["+", "green"],
  changed: ["~", "blue"],
  removed: ["-", "red"],
};
const PREVIEW_CHARACTERS = 200_000;
const WATCHED_FOLDERS = 64;
const SETTLE_MS = 200;

interface Entry {
  readonly path: string;
  readonly effect?: ChangedFile["effect"];
}

/** The folder's files, as the sandbox lists them, with those that the last task changed on top. */
export class FolderPane implements Pane, Disposable {
  paths: readonly string[] = [];
  /** Of the selected file. */
  preview?: Pager;
  #entries: readonly Entry[] = [];
  #chosen?: string;
  #top = 0;
  #height = 1;
  #problem?: string;
  #tooLarge = false;
  #closed = false;
  #isWatching = true;
  #timer?: ReturnType<typeof setTimeout>;
  #watchers = new Map<string, Deno.FsWatcher>();

  constructor(
    private readonly shell: Shell,
    private readonly folder: { readonly dir: string; readonly sandbox: Sandbox },
    private readonly changes: () => readonly ChangedFile[],
  ) {}

  get #selected(): number {
    return Math.max(0, this.#entries.findIndex(({ path }) => path === this.#chosen));
  }

  /** Never rejects: a folder that cannot be listed says so in the pane. */
  async refresh(): Promise<void> {
    try {
      this.paths = await this.#list();
      this.#problem = undefined;
    } catch (error) {
      this.paths = [];
      this.#problem = messageOf(error);
    }
    if (this.#closed) return;
    const changes = this.changes();
    const changed = new Set(changes.map(({ path }) => path));
    this.#entries = [...changes, ...this.paths.filter((path) => !changed.has(path)).map((path) => ({ path }))];
    this.#watch();
    this.shell.changed();
    await this.#loadPreview();
  }

  /** One refresh for a burst of changes. */
  refreshSoon(): void {
    if (this.#closed) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.refresh();
    }, SETTLE_MS);
  }

  /** A watch hears of every read too, which would slow a task over many files. */
  watchOutsideChanges(isOn: boolean): void {
    this.#isWatching = isOn && !this.#closed;
    this.#watch();
  }

  async open(path: string): Promise<void> {
    this.shell.open(new Pager(await this.#document(path), [this.shell.goBack]));
  }

  draw({ width, height }: Size, focused: boolean): Drawing {
    const entries = this.#entries;
    const selected = focused ? this.#selected : 0;
    this.#height = height;
    this.#top = scrolledTo(selected, this.#top, height, entries.length);
    const lines = entries.slice(this.#top, this.#top + height).map(({ path, effect }, row): Line => {
      const [mark, ...styles] = effect ? MARKS[effect] : [" "];
      const line = [span(`${mark} `, ...styles), clipMiddle(span(path, ...styles), width - 2)];
      return focused && this.#top + row === selected ? highlighted(line, width) : line;
    });
    if (entries.length === 0) return { title: "Folder", lines: [...wrap(this.#problem ?? "No files", width, "dim")] };
    const footer = focused ? position(selected, entries.length) : [span(counted(this.paths.length, "file"), "dim")];
    return { title: "Folder", lines, footer };
  }

  bindings(): Binding[] {
    const entry = this.#entries.at(this.#selected);
    const move = (rows: number): void => {
      this.#chosen = this.#entries[clamp(this.#selected + rows, this.#entries.length)].path;
      this.#loadPreview();
    };
    return entry ? [...movement(move, this.#height), bind("enter", () => this.open(entry.path), "enter", "open")] : [];
  }

  [Symbol.dispose](): void {
    this.#closed = true;
    clearTimeout(this.#timer);
    this.watchOutsideChanges(false);
  }

  async #list(): Promise<readonly string[]> {
    try {
      return (await this.folder.sandbox.list(this.#tooLarge ? "*" : undefined, { exact: true })).paths;
    } catch (error) {
      if (this.#tooLarge || (error as Error).name !== "LimitExceededError") throw error;
      this.#tooLarge = true;
      return await this.#list();
    }
  }

  async #loadPreview(): Promise<void> {
    const path = this.#entries.at(this.#selected)?.path;
    const document = path === undefined ? undefined : await this.#document(path);
    if (path !== this.#entries.at(this.#selected)?.path) return;
    this.preview = document && new Pager(document);
    this.shell.changed();
  }

  async #document(path: string): Promise<Document> {
    const { sandbox } = this.folder;
    try {
      const file = await sandbox.open(path);
      const { text, whole } = await sandbox.text(file, { limit: PREVIEW_CHARACTERS });
      const note = whole ? "" : `This is the start of ${counted(file.size, "byte")}.`;
      return { title: path, lines: (width) => numbered(text, text === "" ? "The file is empty." : note, width) };
    } catch (error) {
      return { title: path, lines: (width) => wrap(messageOf(error), width, "dim") };
    }
  }

  /** Each folder by itself: a recursive watch would walk all of `node_modules` and `.git`. */
  #watch(): void {
    const folders = this.#isWatching ? [".", ...this.paths.map((path) => dirname(path))] : [];
    const wanted = new Set(new Set(folders).values().take(WATCHED_FOLDERS));
    for (const [folder, watcher] of this.#watchers) {
      if (!wanted.has(folder) && this.#watchers.delete(folder)) watcher.close();
    }
    // Where the system refuses a watch, the pane still refreshes after each change that Bough makes.
    for (const folder of wanted) if (!this.#watchers.has(folder)) this.#follow(folder).catch(() => {});
  }

  async #follow(folder: string): Promise<void> {
    const watcher = Deno.watchFs(join(this.folder.dir, folder), { recursive: false });
    this.#watchers.set(folder, watcher);
    for await (const { kind } of watcher) if (kind !== "access") this.refreshSoon();
  }
}

function* numbered(text: string, note: string, width: number): Generator<Line> {
  const lines = text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
  const digits = String(lines.length).length;
  for (const [index, line] of lines.entries()) {
    yield* hanging(span(`${String(index + 1).padStart(digits)}  `, "dim"), wrap(`${line}\n`, width - digits - 2));
  }
  yield* wrap(note, width, "dim");
}
