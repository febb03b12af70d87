import { asWord } from "../../../runtime/report/phrases.ts";
import { starterFiles, starterTasks } from "../../starter/mod.ts";
import type { Choice } from "../panes/menu.ts";
import { span } from "../text/line.ts";
import type { Workspace } from "../workspace.ts";
import { rewordings } from "./rewording.ts";

/** A short list above the task box, which the arrows and Enter pick from, and typing ignores. */
export interface Offer {
  readonly title: string;
  /** Tab picks too, unless the choice has a way to be completed without being carried out. */
  readonly choices: readonly (Choice & { complete?(): void })[];
}

let starter: { names: string[]; tasks: string[] } | undefined;

/** The starter tasks where their files are, and elsewhere a few tasks that only read. */
export function exampleTasks(paths: readonly string[]): string[] {
  starter ??= { names: Object.keys(starterFiles()), tasks: starterTasks() };
  if (starter.names.every((name) => paths.includes(name))) return starter.tasks;
  const about = (extension: RegExp, task: (name: string) => string): string[] => {
    const path = paths.find((path) => extension.test(path));
    return path === undefined ? [] : [task(asWord(path))];
  };
  return [
    "list the files",
    ...about(/\.[ct]sv$/i, (name) => `how many rows are in ${name}?`),
    ...about(/\.(txt|md)$/i, (name) => `what does ${name} say?`),
    "what is 37 * 24?",
  ];
}

/** The ways to carry on a task that has just failed, if its fault names any. */
export function picks(workspace: Workspace): Offer | undefined {
  const run = workspace.ended;
  const candidates = run?.error?.candidates;
  if (!run || !candidates || workspace.isBusy) return undefined;
  const choices = rewordings(run.task, candidates).map(({ label, task }) => ({
    label: [span(label, "bold"), span(`  ${task}`, "dim")],
    async pick(): Promise<void> {
      workspace.ended = undefined;
      // The task runs again from its start, so what it has already changed must not be done twice.
      if (run.changedWithin.size > 0 && !workspace.isUndone(run)) await workspace.undo(run);
      workspace.submit(task, run.role);
    },
  }));
  return choices.length > 0 ? { title: "Pick one to carry on", choices } : undefined;
}

/** The files that the word could be the start of, by path or by name. */
export function filesStartingWith(word: string, paths: readonly string[]): string[] {
  const start = word.toLowerCase();
  return paths.filter((path) => `/${path.toLowerCase()}`.includes(`/${start}`));
}

export function commonStart(texts: readonly string[]): string {
  return texts.reduce((start, text) => {
    while (!text.startsWith(start)) start = [...start].slice(0, -1).join("");
    return start;
  });
}
