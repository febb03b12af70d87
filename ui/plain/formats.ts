import type { Bough } from "../../runtime/bough.ts";
import type { RunEvent } from "../../runtime/events.ts";
import { runJson } from "../../runtime/report/mod.ts";
import type { RunNode } from "../../runtime/tree.ts";
import { valueText } from "../../runtime/value_text.ts";
import { safeJson, safeText } from "../safe_text.ts";
import { print, printError, warn } from "./output.ts";
import { answerText, treePrinter } from "./tree.ts";

export interface Printer {
  event?(event: RunEvent): void;
  end?(run: RunNode): void | Promise<void>;
}

/** The ways to print a task. */
export const FORMATS = {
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

async function bareResult({ result, answer }: RunNode, { sandbox }: Bough): Promise<string> {
  const value = result?.value;
  if (value === undefined) return answer;
  if (value.kind === "file" && !value.whole) return (await sandbox.text(value.file, { limit: Infinity })).text;
  return valueText(value);
}

function printWarnings({ warnings }: RunNode): void {
  for (const warning of warnings) warn(`warning: ${warning}`);
}
