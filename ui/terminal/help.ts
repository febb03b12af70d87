import type { Document } from "./panes/pager.ts";
import { ACCENT, indented, type Line, span } from "./text/line.ts";

const KEYS: Readonly<Record<string, readonly (readonly [keys: string, action: string])[]>> = {
  "Everywhere": [
    ["tab, shift+tab", "Go round task box, tree and folder"],
    ["esc", "Go back. It never cancels a run"],
    ["ctrl+r", "Replay the last task"],
    ["ctrl+c", "Cancel the task, clear the box, or quit"],
  ],
  "Task box": [
    ["enter", "Run the task, or queue it"],
    ["ctrl+j", "Start a new line"],
    ["tab", "Complete a file name or a command"],
    ["↑ ↓", "Choose from a list, or go through history"],
    ["ctrl+a e w u k y", "Edit as in a shell"],
  ],
  "Tree": [
    ["↑ ↓, j k, g G", "Move"],
    ["← →, space", "Fold and unfold"],
    ["enter", "Open a run or call; trace an answer"],
    ["o", "Open the file that a call read"],
    ["X", "Cancel the selected subagent alone"],
    ["U", "Undo the selected subagent alone"],
  ],
  "Replay": [
    ["space", "Pause and play"],
    ["← →, home, end", "Step, or jump to either end"],
    ["- +", "Slower and faster"],
  ],
};

export function helpDocument(commands: readonly Line[]): Document {
  const sections: [string, readonly Line[]][] = Object.entries(KEYS).map((
    [title, keys],
  ) => [title, keys.map(([key, action]) => [span(key.padEnd(17), ACCENT), span(action)])]);
  const lines = [...sections, ["Commands", commands] as const]
    .flatMap(([title, lines]) => [[], [span(title, "bold")], ...indented(lines)]);
  return { title: "Help", lines: () => lines.slice(1) };
}
