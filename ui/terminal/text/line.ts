import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { safeText } from "../../safe_text.ts";

/** Only the terminal's own palette is used, so that its theme, light or dark, decides the shades. */
const COLOURS = { red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 } as const;
const CODES = { bold: 1, dim: 2, italic: 3, underline: 4, inverse: 7, ...COLOURS } as const;

export type Style = keyof typeof CODES;

export interface Span {
  readonly text: string;
  readonly styles: readonly Style[];
}

export type Line = readonly Span[];

export const ACCENT: Style = "cyan";

/** More than any terminal shows on a line. Nothing longer is ever measured. */
const LONGEST_LINE = 2000;
/** Most of a frame is ASCII and borders, which need no measuring. */
const ONE_COLUMN_EACH = /^[ -~─-╿]*$/;
const TAB = "    ";
const segmenter = new Intl.Segmenter();

/** All text reaches the screen through here, so none of it can carry an escape sequence. */
export function span(text: string, ...styles: Style[]): Span {
  return { text: safeText(text.slice(0, LONGEST_LINE)).replaceAll("\n", " ↵ ").replaceAll("\t", TAB), styles };
}

export function graphemes(text: string): string[] {
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

export function widthOf(line: Line): number {
  return line.reduce((sum, { text }) => sum + (ONE_COLUMN_EACH.test(text) ? text.length : stringWidth(text)), 0);
}

function within(characters: readonly string[], width: number): string[] {
  let used = 0;
  const end = characters.findIndex((character) => (used += stringWidth(character)) > width);
  return characters.slice(0, end < 0 ? undefined : end);
}

/** At most `width` columns, ending in an ellipsis if anything was dropped. */
export function clip(line: Line, width: number): Line {
  if (widthOf(line) <= width) return line;
  const kept: Span[] = [];
  let room = width - 1;
  for (const part of room < 0 ? [] : line) {
    const needed = widthOf([part]);
    if (needed > room) return [...kept, { ...part, text: `${within(graphemes(part.text), room).join("")}…` }];
    kept.push(part);
    room -= needed;
  }
  return kept;
}

/** Drops the middle: a task or a path often differs from its neighbours only at its end. */
export function clipMiddle(part: Span, width: number): Span {
  if (widthOf([part]) <= width) return part;
  if (width < 1) return span("");
  const characters = graphemes(part.text);
  const end = within(characters.toReversed(), Math.ceil((width - 1) * 0.6)).reverse().join("");
  return { ...part, text: `${within(characters, width - 1 - stringWidth(end)).join("")}…${end}` };
}

/** Exactly `width` columns, with `right` against the right edge. */
export function fit(left: Line, width: number, right: Line = [], filler = span(" ")): Line {
  const end = clip(right, width);
  const room = width - widthOf(end);
  const start = clip(left, room);
  return [...start, { ...filler, text: filler.text.repeat(Math.max(0, room - widthOf(start))) }, ...end];
}

export function highlighted(line: Line, width: number): Line {
  return [{ text: fit(line, width).map(({ text }) => text).join(""), styles: [ACCENT, "inverse"] }];
}

/** Lazy, so that a long text costs only as much as is read of it. */
export function* wrap(text: string, width: number, ...styles: Style[]): Generator<Line> {
  const columns = Math.max(2, width);
  for (const [piece] of text.replaceAll("\r\n", "\n").matchAll(/[^\n]{1,2000}\n?|\n/gu)) {
    const line = safeText(piece).replace("\n", "").replaceAll("\t", TAB);
    for (const row of stringWidth(line) <= columns ? [line] : broken(line, columns)) yield [span(row, ...styles)];
  }
}

/** Every row keeps the line's indent. */
function broken(line: string, width: number): string[] {
  const indent = /^ */.exec(line)![0].slice(0, Math.floor(width / 3));
  return wrapAnsi(line, width - indent.length, { hard: true }).split("\n").map((row) => indent + row);
}

export function* indented(lines: Iterable<Line>, margin: Span = span("  ")): Generator<Line> {
  for (const line of lines) yield [margin, ...line];
}

/** The lines with `mark` before the first, and the others lined up under it. */
export function* hanging(mark: Span, lines: Iterable<Line>): Generator<Line> {
  let margin = mark;
  for (const line of lines) {
    yield [margin, ...line];
    margin = span(" ".repeat(widthOf([mark])));
  }
}

/** The line as the terminal takes it. */
export function paint(line: Line, colour: boolean): string {
  return line.map(({ text, styles }) => {
    const codes = styles.filter((style) => colour || !(style in COLOURS)).map((style) => `\x1b[${CODES[style]}m`);
    return codes.length === 0 || text === "" ? text : `${codes.join("")}${text}\x1b[0m`;
  }).join("");
}
