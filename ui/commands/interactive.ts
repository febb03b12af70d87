import type { BoughOptions } from "../../runtime/bough.ts";
import { UsageError } from "../../runtime/faults.ts";
import { type Args, boughOptions, type Options, SESSION_OPTIONS, wordsUpTo } from "../options.ts";
import { print, warn } from "../plain/output.ts";
import { safeLine, safeText } from "../safe_text.ts";
import { onStopSignal } from "../signals.ts";
import { hasScreen } from "../terminal/detect.ts";

export const usage = `[--dir DIR | --scratch] [flags]

Opens the terminal UI in a folder: type a task, and watch subagents carry it out. /help lists the keys.
Without a terminal, or with TERM=dumb, it reads one task a line and prints plain text.`;

export const examples = ["bough --scratch", "bough --dir ~/reports --read-only", "bough --resume last"];

export const options = {
  scratch: { help: "Work in a new scratch folder, with starter files" },
  ...SESSION_OPTIONS,
} as const satisfies Options;

export async function main({ flags, words }: Args<typeof options>): Promise<number> {
  wordsUpTo(0, words);
  const other = (["dir", "resume"] as const).find((name) => flags[name] !== undefined);
  if (flags.scratch && other) throw new UsageError(`Give --scratch or --${other}, not both.`);
  const files = flags.scratch ? (await import("../starter/mod.ts")).starterFiles() : undefined;
  const settings = { ...boughOptions(flags), ...files && { dir: undefined, files } };
  return hasScreen() ? await onScreen(settings) : await (await import("../terminal/line_mode.ts")).lineMode(settings);
}

async function onScreen(settings: BoughOptions): Promise<number> {
  const { App } = await import("../terminal/app.ts");
  // The Workers start first, and load while Ink does.
  const [app, { appScreen, show }] = await Promise.all([
    App.open(settings),
    import("../terminal/mod.ts").then(async (terminal) => (await terminal.loadInk(), terminal)),
  ]);
  // A closing terminal may signal more than once, and the folder must still be tidied.
  using _signals = onStopSignal(() => app.shell.closed.resolve());
  try {
    await show(appScreen(app));
  } finally {
    await app.close();
    for (const message of app.partingWords) warn(message);
  }
  // The screen is gone, so leave the last answer in the scrollback.
  const { ended, bough } = app.workspace;
  if (ended) {
    print(`› ${safeLine(ended.task, 200)}\n${safeText(ended.answer)}\nPlay it again: bough replay ${bough.sessionId}`);
  }
  return 0;
}
