import { homeFolder } from "../../runtime/config.ts";
import type { RunEvent } from "../../runtime/events.ts";
import { readSession } from "../../runtime/saved_sessions.ts";
import { applyEvent, emptyTree } from "../../runtime/tree.ts";
import { GRANTS } from "../grants.ts";
import { type Args, type Options, wordsUpTo } from "../options.ts";
import { print } from "../plain/output.ts";
import { treePrinter } from "../plain/tree.ts";
import { safeText } from "../safe_text.ts";
import { hasScreen } from "../terminal/detect.ts";

export const usage = `replay [ID] [--plain]

Plays a saved session, by default the last, slowly enough to follow. No model runs, and no file is touched.
Space pauses, the left and right arrows step, - and + set the speed, and q quits.`;

export const examples = ["bough replay", "bough replay 3f9a1c20", "bough replay last --plain"];

export const options = {
  plain: { help: "Print the trees and answers as text, as when piped" },
} as const satisfies Options;

export const givesUp = GRANTS;

export async function main({ flags, words }: Args<typeof options>): Promise<number> {
  const [name = "last"] = wordsUpTo(1, words);
  const { id, dir, events } = readSession(homeFolder(), name);
  if (flags.plain || !hasScreen()) printSession(events);
  else {
    const { replayScreen, show } = await import("../terminal/mod.ts");
    await show(replayScreen(`session ${id} in ${dir}`, events));
  }
  return 0;
}

function printSession(events: readonly RunEvent[]): void {
  const tree = emptyTree();
  const printEvent = treePrinter(tree, print);
  for (const event of events) {
    applyEvent(tree, event);
    printEvent(event);
    if (event.type === "run_ended" && !tree.runs.get(event.run)!.parent) print(`\n${safeText(event.answer)}\n`);
  }
  if (tree.roots.at(-1)?.endedAt === undefined) print("The log ends here, before the task did.");
}
