import type { Key } from "ink";

/** A key by its name, such as `up`, `ctrl+r` or `x`, or text that arrived all at once. */
export type Input = { readonly key: string } | { readonly paste: string };

export interface Binding {
  readonly keys: readonly string[];
  /** The key as it is shown, and what it does. A binding without one stays out of the line of hints. */
  readonly hint?: readonly [label: string, action: string];
  run(key: string): unknown;
}

const NAMES = {
  upArrow: "up",
  downArrow: "down",
  leftArrow: "left",
  rightArrow: "right",
  pageUp: "pageup",
  pageDown: "pagedown",
  home: "home",
  end: "end",
  return: "enter",
  tab: "tab",
  backspace: "backspace",
  delete: "delete",
} as const;

const CONTROLS: Readonly<Record<string, string>> = { "\r": "enter", "\n": "ctrl+j", "\t": "tab" };

/** Ink hands over all that one read gave as one event: fast typing, or a paste that the terminal did not bracket. */
export function inputsOf(text: string, key: Key): Input[] {
  if (key.escape) return [{ key: "escape" }];
  const name = Object.entries(NAMES).find(([flag]) => key[flag as keyof Key])?.[1];
  const modifier = key.ctrl ? "ctrl+" : key.meta ? "alt+" : key.shift && name ? "shift+" : "";
  if (name || modifier) return [{ key: modifier + (name ?? text) }];
  if (/[\r\n][^]/.test(text)) return [{ paste: text }];
  return Array.from(text, (character) => ({
    key: CONTROLS[character] ??
      (character < " " ? `ctrl+${String.fromCharCode(character.charCodeAt(0) + 96)}` : character),
  }));
}

export function isCharacter(key: string): boolean {
  return [...key].length === 1;
}

export function bind(keys: string, run: Binding["run"], ...hint: [] | [string, string]): Binding {
  return { keys: keys.split(" ").map((key) => key === "space" ? " " : key), run, ...hint.length === 2 && { hint } };
}

/** The usual keys for going through a list. `move` gets a number of rows, infinite for either end. */
export function movement(move: (rows: number) => void, page: number, action = "move"): Binding[] {
  return [
    bind("up k", () => move(-1), "↑↓", action),
    bind("down j", () => move(1)),
    bind("pageup", () => move(-page)),
    bind("pagedown", () => move(page)),
    bind("home g", () => move(-Infinity)),
    bind("end G", () => move(Infinity)),
  ];
}

export function clamp(index: number, count: number): number {
  return Math.max(0, Math.min(index, count - 1));
}
