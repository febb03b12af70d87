import { homeFolder } from "../../runtime/config.ts";
import { messageOf } from "../../runtime/faults.ts";
import { readSession, sessionIds, type SessionSummary, summarise } from "../../runtime/saved_sessions.ts";
import { GRANTS } from "../grants.ts";
import { type Args, type Options, wordsUpTo } from "../options.ts";
import { columns, print, warn } from "../plain/output.ts";
import { safeJson, safeLine } from "../safe_text.ts";

export const usage = `sessions [--all] [--json]

Lists the saved sessions, newest first, each with its first task and how its last one ended.`;

export const examples = ["bough sessions", 'bough run "double that" --resume last'];

export const givesUp = GRANTS;

const SHOWN = 20;

export const options = {
  all: { help: `List them all, not just the last ${SHOWN}` },
  json: { help: "Print a JSON array" },
} as const satisfies Options;

export function main({ flags, words }: Args<typeof options>): number {
  wordsUpTo(0, words);
  const home = homeFolder();
  const ids = sessionIds(home);
  const summaries = ids.slice(0, flags.all ? undefined : SHOWN).flatMap((id) => {
    try {
      return [summarise(readSession(home, id))];
    } catch (error) {
      warn(messageOf(error));
      return [];
    }
  });
  if (flags.json) print(safeJson(summaries));
  else if (ids.length === 0) print("No session has been saved yet.");
  else {
    print(columns([["ID", "WHEN", "STATUS", "TASKS", "FOLDER", "FIRST TASK"], ...summaries.map(row)]));
    if (!flags.all && ids.length > SHOWN) print(`and ${ids.length - SHOWN} older (--all)`);
  }
  return 0;
}

function row({ id, dir, at, tasks, status }: SessionSummary): string[] {
  // Swedish dates are ISO dates in local time.
  const when = new Date(at).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });
  return [id, when, safeLine(status), String(tasks.length), safeLine(dir), safeLine(tasks[0] ?? "", 60)];
}
