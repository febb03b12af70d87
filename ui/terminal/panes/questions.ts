import { structuredPatch } from "diff";
import { counted } from "../../../runtime/report/phrases.ts";
import type { Confirmation, Excerpt } from "../../../sandbox/mod.ts";
import { inNaturalOrder } from "../../../sandbox/paths.ts";
import { bind } from "../keys.ts";
import { ACCENT, indented, type Line, span, type Style, wrap } from "../text/line.ts";
import { choiceLines } from "./menu.ts";
import { type Document, Pager } from "./pager.ts";
import type { Pane } from "./pane.ts";

const DIFF_TIMEOUT_MS = 200;
const DIFF_STYLES: Readonly<Record<string, Style[]>> = { "+": ["green"], "-": ["red"], " ": [], "\\": ["dim"] };

/** While the user is typing a task, a stray `y` must not agree to anything: the arrows and Enter still do. */
export function confirmation(asked: Confirmation, answer: (agreed: boolean) => void, isTyping: boolean): Pane {
  const [verb, document] = asked.kind === "overwrite"
    ? ["Replace", overwrite(asked)]
    : ["Delete", deletion(asked.paths)];
  const them = asked.kind === "delete" && asked.paths.length > 1 ? "them" : "it";
  const choices = [{ label: [span(`Keep ${them}`)] }, {
    label: [span(`${verb} ${them}`), span("  /undo takes it back", "dim")],
  }];
  const pager = new Pager(document);
  let selected = 0;
  return {
    draw({ width, height }) {
      const { lines, ...rest } = pager.draw({ width, height: Math.max(1, height - 3) });
      return {
        ...rest,
        tone: "yellow",
        lines: [...lines, [], ...choiceLines(choices, selected, { width, height: 2 })],
      };
    },
    bindings: () => [
      ...isTyping
        ? []
        : [bind("y", () => answer(true), "y", verb.toLowerCase()), bind("n", () => answer(false), "n", "keep")],
      bind("up", () => selected = 0, "↑↓", "choose"),
      bind("down", () => selected = 1),
      bind("enter", () => answer(selected === 1), "enter", "pick"),
      bind("pagedown", () => pager.scroll(10), "pgdn", "scroll"),
      bind("pageup", () => pager.scroll(-10)),
      bind("escape", () => answer(false)),
    ],
  };
}

function overwrite({ path, before, after }: { path: string; before: Excerpt; after: Excerpt }): Document {
  const changes = diffLines(before.text, after.text);
  return {
    title: `Replace ${path}?`,
    *lines(width): Generator<Line> {
      if (!before.whole || !after.whole) yield* wrap("Only the start of the file is compared.", width, "dim");
      if (changes.length === 0) yield* wrap("No line differs.", width, "dim");
      for (const line of changes) {
        const styles = DIFF_STYLES[line[0]];
        if (!styles) yield [span(line, ACCENT)];
        else yield* indented(wrap(`${line.slice(1)}\n`, width - 2, ...styles), span(`${line[0]} `, ...styles));
      }
    },
  };
}

function diffLines(before: string, after: string): string[] {
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, timeout: DIFF_TIMEOUT_MS });
  if (patch) return patch.hunks.flatMap(({ oldStart, lines }) => [`@ line ${oldStart}`, ...lines]);
  // Texts with so little in common are shown as one removed and the other added.
  return [...before.split("\n").map((line) => `-${line}`), ...after.split("\n").map((line) => `+${line}`)];
}

function deletion(paths: readonly string[]): Document {
  return {
    title: `Delete ${counted(paths.length, "file")}?`,
    *lines(width): Generator<Line> {
      for (const path of inNaturalOrder(paths)) {
        yield* indented(wrap(span(path).text, width - 2, "red"), span("- ", "red"));
      }
    },
  };
}

/** Takes an API key without ever drawing it. */
export function secret(variable: string, answer: (key?: string) => void): Pane {
  const explanation = `${variable} is not set. Paste the key to use it until Bough exits. It is not shown or saved.`;
  let key = "";
  return {
    draw({ width }) {
      const dots = "•".repeat(Math.max(0, Math.min(key.length, width - 3)));
      const lines = [...wrap(explanation, width), [], [span("› ", ACCENT), span(dots)]];
      return { title: "API key", tone: "yellow", lines, cursor: { x: 2 + dots.length, y: lines.length - 1 } };
    },
    bindings: () => [
      bind("enter", () => answer(key || undefined), "enter", "use it"),
      bind("escape", () => answer(), "esc", "go without"),
      bind("backspace", () => key = key.slice(0, -1)),
      bind("ctrl+u", () => key = ""),
    ],
    type: (text) => key += text.trim(),
  };
}
