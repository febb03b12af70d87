import { posix } from "node:path";
import { type RunNode, runsWithin } from "../../tree.ts";
import { fileNamesIn } from "./mentions.ts";

const CHANGED = /\b(?:saved|wrote|written|created|appended|stored|copied|moved|renamed|deleted|removed|updated)\b/i;
const DENIED = /\b(?:not|no|never|nothing|unable|cannot|failed)\b|n['’]t\b/i;
const SAVED_A_FILE = /\b(?:saved|wrote|written)\b.*\bfile\b|\bfile\b.*\b(?:saved|written)\b/i;
const SENTENCE_LIMIT = 1000;

/** Warns where a model's text says that a file was changed, and none of these runs changed it. */
export function unfoundedClaims(text: string, runs: readonly RunNode[]): string[] {
  const claims = text.split(/(?<=[.!?;])\s+|\n/).map((sentence) => sentence.slice(0, SENTENCE_LIMIT))
    .filter((sentence) => CHANGED.test(sentence) && !DENIED.test(sentence));
  if (claims.length === 0) return [];

  const changed = new Set(runs.flatMap((run) => [...run.changedWithin].map(({ path }) => lastWord(path))));
  const calls = runs.flatMap((run) => [...runsWithin(run)]).flatMap(({ calls }) => calls);
  const read = new Set(calls.flatMap(({ result }) => result?.files ?? []).map(lastWord));
  return claims.flatMap((claim) => {
    const names = fileNamesIn(claim).filter((name) => !name.includes("*"));
    if (names.length === 0) {
      return changed.size === 0 && SAVED_A_FILE.test(claim)
        ? ["The answer says that a file was saved, but none changed"]
        : [];
    }
    const unchanged = names.filter((name) => !changed.has(lastWord(name)));
    // In "saved the sum of a.txt to b.txt", a file that was read is no claim, unless nothing else is named as changed.
    const unread = unchanged.filter((name) => !read.has(lastWord(name)));
    const unfounded = unread.length === 0 && unchanged.length === names.length ? names.slice(-1) : unread;
    return unfounded.map((name) => `The answer says that ${name} was saved or changed, but it did not change`);
  });
}

/** Prose gives no sign of where a name with spaces starts, and often leaves out the folder. */
function lastWord(path: string): string {
  return posix.basename(path).split(" ").at(-1)!.toLowerCase();
}
