import type xterm from "@xterm/headless";

/** A screen, as one piece of SVG for each row, and when it appeared. */
export interface Still {
  readonly at: number;
  readonly rows: readonly string[];
}

const CELL = { width: 9, height: 19 };
const PADDING = 16;
const BACKGROUND = "#1b1d23";
const FOREGROUND = "#dcdfe4";
const PALETTE = [BACKGROUND, "#e06c75", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", FOREGROUND];
const FONTS = "ui-monospace,SFMono-Regular,Menlo,Consolas,DejaVu Sans Mono,monospace";

/** Box-drawing characters as paths from a cell's top left corner, so that they join up in any font. */
const STROKES: Readonly<Record<string, string>> = {
  "│": "m4.5 0v19",
  "├": "m4.5 0v19m0-9.5h4.5",
  "┤": "m4.5 0v19m0-9.5h-4.5",
  "└": "m4.5 0v9.5h4.5",
  "╭": "m4.5 19v-5q0-4.5 4.5-4.5",
  "╮": "m4.5 19v-5q0-4.5-4.5-4.5",
  "╰": "m4.5 0v5q0 4.5 4.5 4.5",
  "╯": "m4.5 0v5q0 4.5-4.5 4.5",
  "╷": "m4.5 9.5v9.5",
  "╵": "m4.5 0v9.5",
};

/** Neighbouring cells that are drawn alike. */
interface Stretch {
  readonly x: number;
  readonly kind: "text" | "stroke" | "rule" | "bar";
  readonly look: string;
  readonly colour: string;
  readonly cell: xterm.IBufferCell;
  characters: string[];
}

export function rowsOf({ buffer: { active }, rows }: xterm.Terminal): string[] {
  return Array.from({ length: rows }, (_, row) => stretchesOf(active.getLine(active.baseY + row)!).map(drawn).join(""));
}

function stretchesOf(line: xterm.IBufferLine): Stretch[] {
  const stretches: Stretch[] = [];
  for (let x = 0; x < line.length; x++) {
    const cell = line.getCell(x)!;
    const character = cell.getChars() || " ";
    const kind = character === "─" ? "rule" : character === "━" ? "bar" : character in STROKES ? "stroke" : "text";
    const colour = cell.isFgPalette() ? PALETTE[cell.getFgColor() % PALETTE.length] : FOREGROUND;
    const look = [kind, colour, cell.isBold(), cell.isDim(), cell.isInverse(), cell.isUnderline()].join();
    if (stretches.at(-1)?.look === look) stretches.at(-1)!.characters.push(character);
    else stretches.push({ x, kind, look, colour, cell, characters: [character] });
  }
  return stretches;
}

function drawn({ x, kind, colour, cell, characters }: Stretch): string {
  const [left, width] = [x * CELL.width, characters.length * CELL.width];
  const ink = cell.isInverse() ? BACKGROUND : colour;
  const dim = cell.isDim() ? ' opacity=".55"' : "";
  const back = cell.isInverse() ? `<rect x="${left}" width="${width}" height="${CELL.height}" fill="${colour}"/>` : "";
  const path = (d: string, more = ""): string => `<path d="${d}" stroke="${ink}"${dim}${more}/>`;
  const across = (y: number): string => `M${left} ${y}h${width}`;
  if (kind === "rule" || kind === "bar") return back + path(across(9.5), kind === "bar" ? ' stroke-width="3"' : "");
  if (kind === "stroke") {
    return back + path(characters.map((stroke, index) => `M${left + index * CELL.width} 0${STROKES[stroke]}`).join(""));
  }
  // Each character has its own position, since fonts differ in width.
  const placed = characters.flatMap((character, index) => character === " " ? [] : { character, index });
  if (placed.length === 0) return back;
  const xs = placed.map(({ index }) => left + index * CELL.width).join(" ");
  const text = placed.map(({ character }) => character.replace(/[<>&]/, (mark) => `&#${mark.charCodeAt(0)};`)).join("");
  const bold = cell.isBold() ? ' class="b"' : "";
  return `${back}<text x="${xs}" y="14.5" fill="${ink}"${bold}${dim}>${text}</text>${
    cell.isUnderline() ? path(across(17)) : ""
  }`;
}

/** A film strip that CSS moves past a window, since GitHub runs no script in an image. */
export function animation(
  stills: readonly Still[],
  { columns, ms, title }: { columns: number; ms: number; title: string },
): string {
  const width = columns * CELL.width + 2 * PADDING;
  const height = stills[0].rows.length * CELL.height + 2 * PADDING;
  const ids = new Map([...new Set(stills.flatMap(({ rows }) => rows))].map((row, index) => [row, `r${index}`]));
  const frames = stills.map(({ rows }, index) => {
    const uses = rows.map((row, y) => `<use href="#${ids.get(row)}" y="${y * CELL.height}"/>`);
    return `<g transform="translate(${index * width + PADDING} ${PADDING})">${uses.join("")}</g>`;
  });
  const steps = stills.map(({ at }, index) =>
    `${(at / ms * 100).toFixed(2)}%{transform:translateX(${-index * width}px)}`
  );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">`,
    `<title>${title}</title>`,
    `<style>text{font-family:${FONTS};font-size:15px}.b{font-weight:bold}path{fill:none}`,
    `#film{animation:play ${Math.round(ms)}ms steps(1,end) infinite}@keyframes play{${steps.join("")}}</style>`,
    `<rect width="${width}" height="${height}" rx="10" fill="${BACKGROUND}"/>`,
    "<defs>",
    ...ids.entries().map(([row, id]) => `<g id="${id}">${row}</g>`),
    `</defs><svg width="${width}" height="${height}"><g id="film">`,
    ...frames,
    "</g></svg></svg>\n",
  ].join("\n");
}
