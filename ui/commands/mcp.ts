import { openBough } from "../../runtime/bough.ts";
import { serveOverStdio } from "../../runtime/mcp/serve.ts";
import { giveUp } from "../grants.ts";
import { type Args, boughOptions, SESSION_OPTIONS, wordsUpTo } from "../options.ts";
import { onStopSignal } from "../signals.ts";

export const usage = `mcp [--dir DIR] [flags]

Serves Bough as an MCP server on standard input and output, so that another agent can hand it file and number work.
Its tools are run and undo. The flags set the folder, the model and the limits, and the client cannot change them.`;

export const examples = ["bough mcp --dir ~/reports", "bough mcp --dir ~/reports --read-only"];

export const options = SESSION_OPTIONS;

export async function main({ flags, words }: Args<typeof options>): Promise<number> {
  wordsUpTo(0, words);
  const stop = Promise.withResolvers<void>();
  using _signals = onStopSignal(stop.resolve);
  await using bough = await openBough(boughOptions(flags));
  await Promise.race([stop.promise, bough.ready()]);
  giveUp(bough.unneededGrants());
  await serveOverStdio(bough, stop.promise);
  return 0;
}
