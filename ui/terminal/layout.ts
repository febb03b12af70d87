import { homedir } from "node:os";
import { sep } from "node:path";
import type { App } from "./app.ts";
import type { Binding } from "./keys.ts";
import { Pager } from "./panes/pager.ts";
import type { Drawing, Pane, Size } from "./panes/pane.ts";
import { welcome } from "./panes/welcome.ts";
import type { Shell } from "./shell.ts";
import { ACCENT, clipMiddle, fit, hanging, type Line, span, widthOf, wrap } from "./text/line.ts";

/** A drawing, with the size of its border. */
export interface Placed extends Size {
  readonly drawing: Drawing;
  readonly focused?: boolean;
}

/** The whole screen, top to bottom. The parts' heights add up to the terminal's. */
export interface Frame {
  readonly header: Line;
  readonly main: Placed;
  readonly side: readonly Placed[];
  readonly below: readonly Placed[];
  readonly footer: readonly Line[];
}

/** What a border and its padding take. */
export const BORDER: Size = { width: 4, height: 2 };
export const SMALLEST: Size = { width: 30, height: 10 };
const SIDEBAR_FROM = 76;
const PEEK_FROM = 110;
const TASK_ROWS = 6;
const OFFER_ROWS = 10;
const NOTICE_ROWS = 3;
/** The main pane never gives up these rows. */
const MAIN_ROWS = 5;

type Draw = (inner: Size, focused: boolean) => Drawing;

function place(draw: Draw, { width, height }: Size, focused = false): Placed {
  const inner = { width: width - BORDER.width, height: Math.max(1, height - BORDER.height) };
  return { width, height, focused, drawing: draw(inner, focused) };
}

function snug(placed: Placed): Placed {
  return { ...placed, height: placed.drawing.lines.length + BORDER.height };
}

export function appFrame(app: App, { width, height }: Size): Frame {
  const { shell, taskBox } = app;
  const focus = shell.top ? undefined : app.focus;
  const footer = footerLines(shell, app.focused, app.bindings(), { width, height });
  let rows = height - 1 - footer.length;

  const spare = (most: number): number => Math.min(most + BORDER.height, rows - MAIN_ROWS);
  const box = snug(place((size) => taskBox.draw(size), { width, height: spare(TASK_ROWS) }, focus === "task"));
  rows -= box.height;
  const room = { width: width - BORDER.width, height: spare(OFFER_ROWS) - BORDER.height };
  const offer = focus === "task" && room.height > 0 ? taskBox.drawAbove(room) : undefined;
  const above = offer ? [snug({ width, height: 0, drawing: offer })] : [];
  rows -= above[0]?.height ?? 0;

  const sideWidth = sidebarWidth(app.workspace.folder.paths, width);
  const isFocused = focus === undefined || focus === "tree" || (focus === "folder" && sideWidth === 0);
  const main = place(mainOf(app, sideWidth > 0), { width: width - sideWidth, height: rows }, isFocused);
  const side = sideWidth > 0 ? sidebar(app, { width: sideWidth, height: rows }, width >= PEEK_FROM) : [];
  return { header: appHeader(app, width), main, side, below: [...above, box], footer };
}

/** The frame of a screen that has only views: `bough replay`. */
export function viewFrame(shell: Shell, title: string, everywhere: readonly Binding[], size: Size): Frame {
  const pane = shell.top!;
  const footer = footerLines(shell, pane, everywhere, size);
  const main = place((inner) => pane.draw(inner, true), { ...size, height: size.height - 1 - footer.length }, true);
  return { header: header(title, [], size.width), main, side: [], below: [], footer };
}

function mainOf({ shell, focus, workspace: { tree, treePane, folder } }: App, hasSidebar: boolean): Draw {
  const inFolder = focus === "folder" ? (hasSidebar ? folder.preview : folder) : undefined;
  const pane = shell.top ?? inFolder ?? (tree.roots.length > 0 ? treePane : undefined);
  return pane ? (size, focused) => pane.draw(size, focused) : welcome;
}

function sidebarWidth(paths: readonly string[], width: number): number {
  if (width < SIDEBAR_FROM) return 0;
  if (width >= PEEK_FROM) return Math.floor(width * 0.32);
  const names = Math.max(10, ...paths.slice(0, 100).map(({ length }) => length));
  return Math.min(names + 2 + BORDER.width, Math.floor(width * 0.28));
}

/** The folder, and on a wide screen a look into the selected node or file below it. */
function sidebar({ shell, focus, workspace: { treePane, folder } }: App, size: Size, isWide: boolean): Placed[] {
  const drawFolder: Draw = (inner, focused) => folder.draw(inner, focused);
  const details = focus === "tree" && !shell.top ? treePane.selectedDetails : undefined;
  const peek = details ? new Pager(details) : focus === "folder" ? undefined : folder.preview;
  if (!isWide || !peek || size.height < 12) return [place(drawFolder, size, focus === "folder" && !shell.top)];
  const files = snug(place(drawFolder, { ...size, height: Math.floor(size.height * (details ? 0.3 : 0.55)) }));
  return [files, place((inner) => peek.draw(inner), { ...size, height: size.height - files.height })];
}

function appHeader({ workspace: { bough, role, modelName } }: App, width: number): Line {
  const mode = bough.sandbox.readOnly ? "read-only · " : bough.sandbox.dryRun ? "dry run · " : "";
  const model = clipMiddle(span(modelName ?? "loading the model…", "dim"), Math.floor(width / 3));
  const dir = `${bough.dir}${sep}`.startsWith(homedir() + sep) ? `~${bough.dir.slice(homedir().length)}` : bough.dir;
  return header(dir, [span(mode, "yellow"), span(role), span(" · ", "dim"), model, span(" ")], width);
}

function header(title: string, right: Line, width: number): Line {
  const name = [span(" "), span(" bough ", ACCENT, "inverse", "bold"), span(" ")];
  return fit([...name, clipMiddle(span(title), width - widthOf([...name, ...right]) - 2)], width, right);
}

function footerLines(shell: Shell, pane: Pane, everywhere: readonly Binding[], { width, height }: Size): Line[] {
  const notices = shell.notices.flatMap(({ text, kind }) => {
    const mark = kind === "warning" ? span(" ! ", "red", "bold") : span(" • ", ACCENT);
    return [...hanging(mark, wrap(text, width - 4).take(NOTICE_ROWS))];
  });
  const most = Math.min(2 * NOTICE_ROWS, height - SMALLEST.height + 1);
  return [...notices.slice(-most), hints([...pane.bindings(), ...everywhere], width)];
}

/** As many whole hints as fit, less those whose key an earlier binding has taken. */
function hints(bindings: readonly Binding[], width: number): Line {
  let line: Line = [];
  for (const [index, { hint, keys }] of bindings.entries()) {
    if (!hint || bindings.slice(0, index).some((earlier) => earlier.keys.includes(keys[0]))) continue;
    const longer = [...line, span(` ${hint[0]} `, ACCENT), span(`${hint[1]} `, "dim")];
    if (widthOf(longer) <= width) line = longer;
  }
  return line;
}
