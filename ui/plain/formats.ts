import type { Bough } from "../../runtime/bough.ts";
import type { Ending, RunEvent } from "../../runtime/events.ts";
import { excerptOf } from "../../runtime/excerpt.ts";
import { runJson } from "../../runtime/report/mod.ts";
import type { Task } from "../../runtime/session.ts";
import type { RunNode } from "../../runtime/tree.ts";
import { safeJson, safeText } from "../safe_text.ts";
import { print, printError, warn } from "./output.ts";
import { answerText, treePrinter } from "./tree.ts";

interface Printer {
  event?(event: RunEvent): void;
  end?(run: RunNode): void | Promise<void>;
}

/** The ways to print a task. */
const FORMATS = {
  tree: ({ tree, sandbox }: Bough): Printer => ({
    event: treePrinter(tree, print),
    end(run): void {
      print(`\n${answerText(run, sandbox.dryRun)}`);
      printWarnings(run);
    },
  }),
  json: ({ dir, sessionId, sandbox }: Bough): Printer => ({
    end: (run) => print(safeJson({ ...runJson(run), dir, session: sessionId, dry_run: sandbox.dryRun })),
  }),
  events: (): Printer => ({ event: (event) => print(safeJson(event)) }),
  value: (bough: Bough): Printer => ({
    async end(run): Promise<void> {
      if (run.status === "done") {
        const text = (await bareResult(run, bough)).replace(/\n$/, "");
        // A script gets the exact text.
        print(Deno.stdout.isTerminal() ? safeText(text) : text);
      } else printError(safeText(run.answer));
      printWarnings(run);
    },
  }),
};

export const EXIT_STATUS: Readonly<Record<Ending, number>> = { done: 0, failed: 1, cancelled: 130 };

/** Prints a task as it runs, and gives its exit status. */
export async function printTask(bough: Bough, task: Task, format: keyof typeof FORMATS): Promise<number> {
  const printer = FORMATS[format](bough);
  for await (const event of task.events) printer.event?.(event);
  const run = await task.result;
  await printer.end?.(run);
  return EXIT_STATUS[run.status as Ending];
}

async function bareResult({ result, answer }: RunNode, { sandbox }: Bough): Promise<string> {
  return result ? (await excerptOf(result.value, sandbox, Infinity)).text : answer;
}

function printWarnings({ warnings }: RunNode): void {
  for (const warning of warnings) warn(`warning: ${warning}`);
}
