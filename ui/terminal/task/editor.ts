import { createInterface, type Key } from "node:readline";
import { PassThrough } from "node:stream";
import { bind, type Binding } from "../keys.ts";
import { graphemes, type Line, span, widthOf } from "../text/line.ts";

/** The keys that Node's readline edits with: by word, to either end, kill and yank. */
const READLINE_KEYS = "home end ctrl+a ctrl+e ctrl+k ctrl+u ctrl+w ctrl+y ctrl+left ctrl+right " +
  "alt+b alt+f alt+d alt+backspace";
/** How much text on each side of the cursor is laid out. */
const WINDOW = 1500;
const LONGEST_GRAPHEME = 32;

export interface EditorLayout {
  readonly lines: Line[];
  readonly cursor: { readonly x: number; readonly y: number };
}

/** The text of the task box. Readline knows neither line ends nor graphemes, so those keys are handled here. */
export class Editor {
  readonly #readline = Object.assign(
    createInterface({ input: new PassThrough(), terminal: true, historySize: 0 }),
    { line: "", cursor: 0 },
  );

  get text(): string {
    return this.#readline.line;
  }

  get beforeCursor(): string {
    return this.text.slice(0, this.#readline.cursor);
  }

  get #afterCursor(): string {
    return this.text.slice(this.#readline.cursor);
  }

  set(before: string, after = ""): void {
    Object.assign(this.#readline, { line: before + after, cursor: before.length });
  }

  /** Puts the text in place of the `replaced` characters before the cursor. */
  insert(text: string, replaced = 0): void {
    this.set(this.beforeCursor.slice(0, this.#readline.cursor - replaced) + text, this.#afterCursor);
  }

  /** To the line above or below. False if there is none. */
  moveLine(direction: 1 | -1): boolean {
    const lines = this.text.split("\n");
    const before = this.beforeCursor.split("\n");
    const row = before.length - 1 + direction;
    if (lines[row] === undefined) return false;
    const start = graphemes(lines[row]).slice(0, graphemes(before.at(-1)!).length).join("");
    this.#readline.cursor = [...lines.slice(0, row), start].join("\n").length;
    return true;
  }

  bindings(): Binding[] {
    const previous = (): number => graphemes(this.beforeCursor.slice(-LONGEST_GRAPHEME)).at(-1)?.length ?? 0;
    const next = (): number => graphemes(this.#afterCursor.slice(0, LONGEST_GRAPHEME))[0]?.length ?? 0;
    return [
      bind("left ctrl+b", () => this.#readline.cursor -= previous()),
      bind("right ctrl+f", () => this.#readline.cursor += next()),
      bind("backspace", () => this.insert("", previous())),
      bind("delete ctrl+d", () => this.set(this.beforeCursor, this.#afterCursor.slice(next()))),
      bind("alt+left alt+right", (key) => this.#press(key.replace("alt", "ctrl"))),
      bind("ctrl+j alt+enter shift+enter", () => this.insert("\n")),
      bind(READLINE_KEYS, (key) => this.#press(key)),
    ];
  }

  layOut(width: number): EditorLayout {
    const rows = [""];
    let x = 0;
    const add = (text: string): void => {
      for (const character of graphemes(text)) {
        const shown = character === "\n" ? span("") : span(character);
        if (character === "\n" || x + widthOf([shown]) > width - 1) [x, rows[rows.length]] = [0, ""];
        rows[rows.length - 1] += shown.text;
        x += widthOf([shown]);
      }
    };
    add(this.beforeCursor.slice(-WINDOW));
    const cursor = { x, y: rows.length - 1 };
    add(this.#afterCursor.slice(0, WINDOW));
    return { lines: rows.map((row) => [span(row)]), cursor };
  }

  #press(key: string): void {
    const press: Key = { name: key.split("+").at(-1), ctrl: key.startsWith("ctrl+"), meta: key.startsWith("alt+") };
    this.#readline.write(null, press);
  }
}
