import process from "node:process";
import { createInterface } from "node:readline";
import { aborted } from "node:util";
import { type BoughOptions, openBough } from "../../runtime/bough.ts";
import { UsageError } from "../../runtime/faults.ts";
import type { Task } from "../../runtime/session.ts";
import { giveUp } from "../grants.ts";
import { EXIT_STATUS, printTask } from "../plain/formats.ts";
import { printError, warn } from "../plain/output.ts";
import { safeLine } from "../safe_text.ts";
import { onStopSignal } from "../signals.ts";

/** For a pipe or a dumb terminal: one task a line, in one session, printed as `bough run` prints it. */
export async function lineMode(options: BoughOptions): Promise<number> {
  const stop = new AbortController();
  let task: Task | undefined;
  using _signals = onStopSignal(() => {
    stop.abort();
    task?.cancel();
  });
  await using bough = await openBough(options);
  await Promise.race([bough.ready(), aborted(stop.signal, stop)]);
  if (stop.signal.aborted) return EXIT_STATUS.cancelled;
  giveUp(bough.unneededGrants());

  if (Deno.stdin.isTerminal()) printError(`Bough is in ${safeLine(bough.dir)}. Type one task a line; Ctrl-D ends.`);
  let status = EXIT_STATUS.done;
  for await (const line of createInterface({ input: process.stdin, terminal: false, signal: stop.signal })) {
    if (stop.signal.aborted || line.trim() === "/quit") break;
    if (line.trim() === "") continue;
    try {
      task = bough.start(line.trim());
      status = Math.max(status, await printTask(bough, task, "tree"));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      warn(error.message);
      status = Math.max(status, EXIT_STATUS.failed);
    }
  }
  return stop.signal.aborted ? EXIT_STATUS.cancelled : status;
}
