import { homeFolder } from "../../runtime/config.ts";
import { realFolder } from "../../runtime/folder.ts";
import { type ChangedFile, type OpenSandbox, openSandbox } from "../../sandbox/mod.ts";
import { giveUp, GRANTS } from "../grants.ts";
import { type Args, type Command, DIR_OPTION, userPath, wordsUpTo } from "../options.ts";
import { print, warn } from "../plain/output.ts";
import { fileLines } from "../plain/tree.ts";
import { onStopSignal } from "../signals.ts";

export const undo: Command = {
  usage: `undo [RUN_ID] [--dir DIR]

Takes back what the last task changed in the folder, or what one run and its subagents changed. It refuses, and changes
nothing, if one of those files has changed since.`,
  examples: ["bough undo", "bough undo 3f9a1c20.2 --dir ~/reports"],
  options: DIR_OPTION,
  main({ flags, words }: Args<typeof DIR_OPTION>): Promise<number> {
    const [run] = wordsUpTo(1, words);
    const nothing = run ? `The run ${run} has nothing to undo` : "There is nothing to undo";
    return travel(flags.dir, (sandbox) => sandbox.undo(run), { done: "Undone", nothing });
  },
};

export const redo: Command = {
  usage: `redo [--dir DIR]

Puts back what the last undo took back.`,
  examples: ["bough redo", "bough redo --dir ~/reports"],
  options: DIR_OPTION,
  main({ flags, words }: Args<typeof DIR_OPTION>): Promise<number> {
    wordsUpTo(0, words);
    return travel(flags.dir, (sandbox) => sandbox.redo(), { done: "Redone", nothing: "There is nothing to redo" });
  },
};

async function travel(
  path: string | undefined,
  move: (sandbox: OpenSandbox) => Promise<ChangedFile[]>,
  say: { done: string; nothing: string },
): Promise<number> {
  const dir = realFolder(path ?? userPath());
  using _signals = onStopSignal(() => warn("Finishing first, so that no file is left half changed."));
  await using sandbox = await openSandbox({ dir, home: homeFolder() });
  // Not sooner: the sandbox is a child process where BOUGH_HOME lies inside the folder.
  giveUp(GRANTS);
  const files = await move(sandbox);
  if (files.length === 0) {
    warn(`${say.nothing} in ${dir}.`);
    return 1;
  }
  print(`${say.done}:\n${fileLines(files)}`);
  return 0;
}
