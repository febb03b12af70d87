import type { RunNode, RunTree } from "../../../runtime/tree.ts";
import { bind, type Binding, clamp, movement } from "../keys.ts";
import { Menu, position } from "../panes/menu.ts";
import { type Document, Pager } from "../panes/pager.ts";
import type { Drawing, Pane, Size } from "../panes/pane.ts";
import type { Shell } from "../shell.ts";
import { scrolledTo } from "../text/format.ts";
import { highlighted, type Line, span } from "../text/line.ts";
import { details, detailsTitle } from "./details.ts";
import type { Moment } from "./row_text.ts";
import { isRun, keyOf, type Node, parentOf, type Row, treeRows } from "./rows.ts";
import { sourcesOf } from "./sources.ts";

/** A tree that is live, or one that is being replayed. */
export interface TreeSource extends Moment {
  readonly tree: RunTree;
  /** Changes when the tree does. */
  readonly version: number;
}

export interface TreeActions {
  /** More keys for a run. */
  forRun?(run: RunNode): Binding[];
  openFile?(path: string): unknown;
}

/** Shows the end of the tree as it grows, until the user selects a row. */
export class TreePane implements Pane {
  #folds = new Map<string, boolean>();
  #layout?: { version: number; width: number; rows: Row[] };
  #size: Size = { width: 80, height: 1 };
  #key?: string;
  #top = 0;

  constructor(
    private readonly shell: Shell,
    private readonly source: TreeSource,
    private readonly actions: TreeActions,
  ) {}

  get #rows(): readonly Row[] {
    const { version, tree } = this.source;
    const { width } = this.#size;
    if (this.#layout?.version !== version || this.#layout.width !== width) {
      this.#layout = { version, width, rows: treeRows(tree, this.#folds, width) };
    }
    return this.#layout.rows;
  }

  /** If the selected row has gone, as streamed text does, its node's row takes its place. */
  get #selected(): number {
    if (this.#key === undefined) return -1;
    const index = this.#rows.findIndex(({ key }) => key === this.#key);
    const [id] = this.#key.split(" ");
    return index >= 0 ? index : this.#rows.findIndex(({ key, node }) => key === id || node?.id === id);
  }

  get selectedDetails(): Document | undefined {
    const node = this.#rows[this.#selected]?.node;
    return node && this.#details(node);
  }

  selectLastTask(): void {
    const last = this.source.tree.roots.at(-1);
    this.#key = this.#rows.find(({ node, isAnswer }) => node === last && isAnswer)?.key ?? last?.id;
  }

  draw(size: Size, focused: boolean): Drawing {
    this.#size = size;
    const rows = this.#rows;
    const selected = focused ? this.#selected : -1;
    this.#top = scrolledTo(selected < 0 ? rows.length - 1 : selected, this.#top, size.height, rows.length);
    const lines = rows.slice(this.#top, this.#top + size.height).map((row, index): Line => {
      const guide = row.folded ? row.guide.replace(/─ $/, "▸ ") : row.guide;
      const line = [span(guide, "dim"), ...row.text(size.width - guide.length, this.source)];
      return this.#top + index === selected ? highlighted(line, size.width) : line;
    });
    const above = this.#top > 0 ? [span(`↑ ${this.#top} more`, "dim")] : undefined;
    return { title: "Run tree", lines, footer: selected < 0 ? above : position(selected, rows.length) };
  }

  bindings(): Binding[] {
    const moves = movement((rows) => this.#move(rows), this.#size.height);
    const row: Row | undefined = this.#rows[this.#selected];
    if (!row?.node) return moves;
    const { node, isAnswer } = row;
    const hasFigures = isAnswer && isRun(node) && node.figures.length > 0;
    return [
      ...moves,
      hasFigures
        ? bind("enter", () => this.#openSources(node), "enter", "sources")
        : bind("enter", () => this.#open(node), "enter", "open"),
      bind("left h", () => row.folded === false ? this.#fold(node, true) : this.#selectParent(row, node), "←→", "fold"),
      bind("right l", () => this.#fold(node, false)),
      bind("space", () => this.#fold(node, row.folded === false)),
      ...this.#nodeBindings(node),
    ];
  }

  #nodeBindings(node: Node): Binding[] {
    const { forRun, openFile } = this.actions;
    const file = isRun(node) ? undefined : node.result?.files[0];
    return [
      ...forRun?.(isRun(node) ? node : node.run) ?? [],
      ...openFile && file !== undefined ? [bind("o", () => openFile(file), "o", "file")] : [],
    ];
  }

  #move(by: number): void {
    const rows = this.#rows;
    const index = clamp((this.#selected < 0 ? rows.length : this.#selected) + by, rows.length);
    this.#key = (rows[index]?.node ? rows[index] : rows[index + Math.sign(by)])?.key;
  }

  #fold(node: Node, folded: boolean): void {
    this.#folds.set(keyOf(node), folded);
    this.#layout = undefined;
  }

  #selectParent({ key }: Row, node: Node): void {
    let above: Node | undefined = node;
    while (above && keyOf(above) === key) above = parentOf(above);
    if (above) this.#key = keyOf(above);
  }

  #details(node: Node): Document {
    const { source } = this;
    return {
      title: detailsTitle(node),
      lines: (width) => details(node, source.now, width),
      version: () => source.version,
    };
  }

  #open(node: Node): void {
    const pager = new Pager(this.#details(node));
    this.shell.open({
      draw: (size) => pager.draw(size),
      bindings: () => [...pager.bindings(), ...this.#nodeBindings(node), this.shell.goBack],
    });
  }

  #reveal(node: Node): void {
    for (let above = parentOf(node); above; above = parentOf(above)) this.#fold(above, false);
    this.#key = keyOf(node);
    this.#open(node);
  }

  #openSources(run: RunNode): void {
    const choices = sourcesOf(run).map(({ label, call, file }) => ({
      label,
      pick: () => call ? this.#reveal(call) : file === undefined ? this.#open(run) : this.actions.openFile?.(file),
    }));
    this.shell.open(new Menu(this.shell, "Where the figures come from", choices));
  }
}
