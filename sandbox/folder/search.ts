import { type ByteSource, countLineEnds, decodeText } from "../data/mod.ts";
import { blurred } from "../data/names.ts";
import { SandboxError } from "../fault.ts";
import { SEARCH_LIMITS } from "../limits.ts";
import type { Match } from "../types.ts";
import { openFile } from "./files.ts";
import { list } from "./listing.ts";
import type { Policy } from "./policy.ts";

/** How much more a search may quote. Past it, matches are only counted. */
interface Allowance {
  lines: number;
  characters: number;
}

export async function search(
  policy: Policy,
  text: string,
  pattern: string,
): Promise<{ matches: Match[]; skipped: string[] }> {
  if (!/^[^\r\n]+$/.test(text) || text.length > SEARCH_LIMITS.lineLength) {
    const rule = `one line of 1 to ${SEARCH_LIMITS.lineLength} characters`;
    throw new SandboxError("InvalidArgumentsError", `The text to search for must be ${rule}`);
  }
  const listing = await list(policy, pattern, {});
  const allowance: Allowance = { ...SEARCH_LIMITS };
  const matches: Match[] = [];
  const unread: string[] = [];
  for (const path of listing.paths) {
    try {
      const match = await searchFile(openFile(policy, path), fold(text), allowance);
      if (match.count > 0) matches.push(match);
    } catch (error) {
      // With nothing else to search, "no match" would be untrue.
      if (!(error instanceof SandboxError) || listing.paths.length === 1) throw error;
      unread.push(path);
    }
  }
  return { matches, skipped: [...unread, ...listing.skipped] };
}

async function searchFile(file: ByteSource, needle: string, allowance: Allowance): Promise<Match> {
  const lines: { number: number; text: string }[] = [];
  let count = 0;
  let number = 1;
  let lastCounted = 0;
  const visit = (line: string): void => {
    if (number === lastCounted || !holds(line, needle)) return;
    count++;
    lastCounted = number;
    if (line.length > SEARCH_LIMITS.lineLength || allowance.lines === 0 || allowance.characters < line.length) return;
    allowance.lines--;
    allowance.characters -= line.length;
    // A slice would keep its whole chunk in memory.
    lines.push({ number, text: structuredClone(line.replace(/\r$/, "")) });
  };

  let unfinished = "";
  for await (const chunk of decodeText(file)) {
    const text = unfinished + chunk;
    const finished = text.slice(0, text.lastIndexOf("\n") + 1);
    if (holds(finished, needle)) {
      for (const line of finished.slice(0, -1).split("\n")) {
        visit(line);
        number++;
      }
    } else {
      number += countLineEnds(finished);
    }
    unfinished = text.slice(finished.length);
    // Of an endless line, keep enough to find a match across chunks, and too much to be quoted.
    if (unfinished.length > SEARCH_LIMITS.lineLength) {
      visit(unfinished);
      unfinished = unfinished.slice(-SEARCH_LIMITS.lineLength - 1);
    }
  }
  visit(unfinished);
  return { path: file.path, count, lines };
}

function holds(text: string, needle: string): boolean {
  return text.includes("\uFFFD") ? blurred(fold(text)).includes(blurred(needle)) : fold(text).includes(needle);
}

function fold(text: string): string {
  return text.toLowerCase().normalize();
}
