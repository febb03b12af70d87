import process from "node:process";
import { createInterface } from "node:readline";
import { type BoughOptions, openBough } from "../../runtime/bough.ts";
import type { Task } from "../../runtime/session.ts";
import { FORMATS } from "../plain/formats.ts";
import { printError } from "../plain/output.ts";
import { onStopSignal } from "../signals.ts";

/** For a pipe or a dumb terminal: one task a line, in one session, printed as `bough run` prints it. */
export async function lineMode(options: BoughOptions): Promise<number> {
  await using bough = await openBough(options);
  await bough.ready();
  const lines = createInterface({ input: process.stdin, terminal: false });
  let task: Task | undefined;
  let status = 0;
  using _signals = onStopSignal(() => {
    status = 130;
    task?.cancel();
    lines.close();
  });
  if (Deno.stdin.isTerminal()) printError(`Bough is in ${bough.dir}. Type one task a line; Ctrl-D ends.`);
  for await (const line of lines) {
    if (status === 130 || line.trim() === "/quit") break;
    if (line.trim() === "") continue;
    const printer = FORMATS.tree(bough);
    task = bough.start(line.trim());
    for await (const event of task.events) printer.event?.(event);
    const run = await task.result;
    await printer.end?.(run);
    if (run.status !== "done") status ||= 1;
  }
  return status;
}
