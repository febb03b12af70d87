import { listed as joinWithAnd } from "../../sandbox/data/names.ts";
import type { Fault } from "../faults.ts";

/** At most `limit` characters, the last of them "…" if any were dropped. Never splits a surrogate pair. */
export function cut(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, Math.max(0, limit - 1)).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** "1 step", "3 steps". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a", "a and b", "a, b and c"; past `most`, "a, b, c and 7 more". */
export function listed(phrases: readonly string[], most = Infinity): string {
  return joinWithAnd(phrases.length > most ? [...phrases.slice(0, most), `${phrases.length - most} more`] : phrases);
}

/** A name as one word of a task: in quotes, unless it is plain. */
export function asWord(name: string): string {
  return /^[\p{L}\p{N}._/-]+$/u.test(name) ? name : JSON.stringify(name);
}

/** "TimeoutError in files". */
export function faultName({ error_type, subagent }: Fault): string {
  return subagent ? `${error_type} in ${subagent}` : error_type;
}

/** The text with a full stop, unless it has its own ending. */
export function sentence(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}
