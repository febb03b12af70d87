import { ACCENT, type Line, span, wrap } from "../text/line.ts";
import type { Drawing, Size } from "./pane.ts";

const LOGO = ["╷           ╷  ", "├─╮╭─╮╷ ╷╭─╮├─╮", "╰─╯╰─╯╰─╯╰─┤╵ ╵", "         ──╯   "];
const ABOUT = "Give it a task. It hands the parts to subagents, each in a fresh context, and the tree grows here as " +
  "they work. They can touch this folder and nothing else, and every change can be undone.";
const TEXT_WIDTH = 56;

/** What stands in the tree's place before the first task. */
export function welcome({ width, height }: Size): Drawing {
  const textWidth = Math.min(width, TEXT_WIDTH);
  const about = [...wrap(ABOUT, textWidth)];
  const logo = LOGO.map((row): Line => [span(row, ACCENT, "bold")]);
  const block = height >= logo.length + about.length ? [...logo, ...about] : about;
  const margin = span(" ".repeat(Math.floor((width - textWidth) / 2)));
  const above = Array<Line>(Math.max(0, Math.floor((height - block.length) / 2))).fill([]);
  return { title: "Run tree", lines: [...above, ...block.map((line) => [margin, ...line])] };
}
