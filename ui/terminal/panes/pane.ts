import type { Binding } from "../keys.ts";
import type { Line, Style } from "../text/line.ts";

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Drawing {
  readonly title: string;
  readonly lines: readonly Line[];
  /** Set into the bottom border. */
  readonly footer?: Line;
  /** The border's colour, if it is to stand out. */
  readonly tone?: Style;
  readonly cursor?: { readonly x: number; readonly y: number };
}

/** One bordered part of the screen: what it shows in the room that it is given, and what its keys do. */
export interface Pane {
  draw(size: Size, focused: boolean): Drawing;
  /** The first that has the key wins. */
  bindings(): readonly Binding[];
  /** Takes pasted text, and the characters that no binding has. */
  type?(text: string): void;
}
