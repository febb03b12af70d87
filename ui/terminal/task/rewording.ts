import { asWord } from "../../../runtime/report/phrases.ts";
import type { Candidates } from "../../../sandbox/mod.ts";

/** A way to put a fault right, and the task as it then reads. */
export interface Rewording {
  readonly label: string;
  readonly task: string;
}

const ADDITIONS: Record<Candidates["of"], (choice: string) => string> = {
  file: (file) => `using the file ${file}`,
  column: (column) => `using the ${column} column`,
  value: (value) => `using the value ${value}`,
  overwrite: (file) => `saving it as ${file}`,
};

/** The word at fault is replaced where the task has it. Otherwise the choice is added in plain words. */
export function rewordings(task: string, { of, given, options }: Candidates): Rewording[] {
  // A file that the task already names is seldom the one that was meant.
  const isNamed = (option: string): number => Number(of === "file" && task.includes(option));
  const choices = [...new Set(options)].sort((a, b) => isNamed(a) - isNamed(b)).map((option) => ({
    label: of === "overwrite" ? `Save as ${option}` : `Use ${of === "column" ? `the ${option} column` : option}`,
    task: replaced(task, { of, given }, option) ?? added(task, ADDITIONS[of](asWord(option))),
  }));
  return of === "overwrite"
    ? [...choices, { label: `Replace ${given}`, task: added(task, "and overwrite it") }]
    : choices;
}

function replaced(task: string, { of, given }: Omit<Candidates, "options">, option: string): string | undefined {
  if (!given) return undefined;
  const edge = String.raw`[\p{L}\p{N}_/-]`;
  const word = new RegExp(String.raw`(["'\x60]?)(?<!${edge}|\.)${RegExp.escape(given)}(?!\.?${edge})\1`, "giu");
  // A task may read the file that it saves to, and a new name is for the saving alone.
  const from = of === "overwrite" ? task.matchAll(word).toArray().at(-1)?.index ?? 0 : 0;
  const result = task.slice(0, from) +
    task.slice(from).replace(word, (_, quote) => quote ? quote + option + quote : asWord(option));
  return result === task ? undefined : result;
}

function added(task: string, words: string): string {
  return task.trimEnd().replace(/[.?!]*$/, (ending) => `, ${words}${ending}`);
}
