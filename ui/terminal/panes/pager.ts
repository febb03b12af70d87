import { bind, type Binding, movement } from "../keys.ts";
import { type Line, span } from "../text/line.ts";
import type { Drawing, Pane, Size } from "./pane.ts";

export interface Document {
  readonly title: string;
  lines(width: number): Iterable<Line>;
  /** Changes when the lines do. */
  version?(): unknown;
}

/** Scrolls through a document, laying out no more of it than has been reached. */
export class Pager implements Pane {
  #top = 0;
  #height = 1;
  #layout?: { width: number; version: unknown; lines: Line[]; rest: Iterator<Line> };

  constructor(private readonly document: Document, private readonly more: readonly Binding[] = []) {}

  draw({ width, height }: Size): Drawing {
    const lines = this.#linesUpTo(this.#top + height + 1, width);
    this.#height = height;
    this.#top = Math.max(0, Math.min(this.#top, lines.length - height));
    const end = this.#top + height;
    const arrows = `${this.#top > 0 ? "↑" : ""}${lines.length > end ? "↓" : ""}`;
    return {
      title: this.document.title,
      lines: lines.slice(this.#top, end),
      footer: arrows ? [span(`${arrows} more`, "dim")] : undefined,
    };
  }

  scroll(rows: number): void {
    this.#top = rows === -Infinity ? 0 : Math.max(0, this.#top + rows);
  }

  bindings(): Binding[] {
    const scroll = (rows: number): void => this.scroll(rows);
    return [...movement(scroll, this.#height, "scroll"), bind("space", () => scroll(this.#height)), ...this.more];
  }

  #linesUpTo(count: number, width: number): readonly Line[] {
    const version = this.document.version?.();
    if (this.#layout?.width !== width || this.#layout.version !== version) {
      this.#layout = { width, version, lines: [], rest: this.document.lines(width)[Symbol.iterator]() };
    }
    const { lines, rest } = this.#layout;
    while (lines.length < count) {
      const next = rest.next();
      if (next.done) break;
      lines.push(next.value);
    }
    return lines;
  }
}
