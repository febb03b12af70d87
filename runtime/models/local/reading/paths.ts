import type { EntryKind, Sandbox } from "../../../../sandbox/types.ts";
import type { Claims, Meaning } from "./pieces.ts";
import type { Quote } from "./quotes.ts";

interface Guess {
  readonly start: number;
  readonly end: number;
  readonly path: string;
  /** The entry that must exist for the guess to hold. */
  readonly probe: string;
  readonly soft: boolean;
}

const CHUNK = /(?:(?!->|=>)[^\s\0,;:<>=+→"“”()—–])+/gu;
const EXTENSION = /[^\s.]\.[a-z][a-z\d]{0,7}$/i;
const ABBREVIATION = /^(?:[a-z]\.)[gem]$|\.\.\./i;
const ROOTED = /^(?:\.{1,2}|~)?\/\.*\p{L}|\p{L}.+\/$/u;
const WILDCARD = /^(?=.*[*?])(?=.*[\p{L}.])(?![^.]*[\p{L}\d]\*[\p{L}\d][^.]*$)/u;
/** With nothing after it to multiply by. */
const LONE_STAR = /(?<=\p{L} )\*(?=[.?!]?$| (?:and|to|into)\b)/u;
const ADDRESS = /\b(?:https?:\/\/|www\.)[^\s\0]*[\w/]|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+/g;
const LIKELY_EXTENSIONS = [".txt", ".csv", ".md", ".log"];
const LONGEST_NAME_IN_WORDS = 7;
const LONGEST_BARE_NAME_IN_WORDS = 3;

function looksLikeFile(name: string): boolean {
  return EXTENSION.test(name) && !ABBREVIATION.test(name);
}

function unseenMeaning(text: string): Meaning | undefined {
  if (WILDCARD.test(text) && !text.endsWith("?")) return { kind: "pattern", text };
  if (looksLikeFile(text) || ROOTED.test(text)) return { kind: "new", text };
}

function chunksOf(rest: string): { start: number; end: number }[] {
  return Array.from(rest.matchAll(CHUNK), ({ 0: chunk, index }) => {
    const lead = /^['‘[]*/.exec(chunk)![0].length;
    const tail = /(?:['’]s)?[.!?'’\]]{0,8}$/.exec(chunk.slice(-10))![0].length;
    return { start: index + lead, end: index + chunk.length - tail };
  }).filter(({ start, end }) => end > start);
}

/** Every stretch of words that could be a name in the folder. */
function guessesIn(claims: Claims, chunks: readonly { start: number; end: number }[]): Guess[] {
  const guesses: Guess[] = [];
  chunks.forEach(({ start: lastStart, end }, last) => {
    const tail = claims.task.slice(lastStart, end);
    const isFile = looksLikeFile(tail) || /^\.[a-z]/i.test(tail);
    const longest = isFile ? LONGEST_NAME_IN_WORDS : LONGEST_BARE_NAME_IN_WORDS;
    for (const { start } of chunks.slice(Math.max(0, last + 1 - longest), last + 1)) {
      const path = claims.task.slice(start, end);
      if (!claims.isFree(start, end) || !/\p{L}/u.test(path)) continue;
      guesses.push({ start, end, path, probe: path, soft: !isFile && !path.includes("/") });
      // A new file in a folder whose name has spaces.
      if (start < lastStart && tail.includes("/")) {
        guesses.push({ start, end, path, probe: path.slice(0, path.lastIndexOf("/")), soft: false });
      }
    }
  });
  return guesses.sort((a, b) => b.path.length - a.path.length);
}

/** Claims quotes, and the names of files, folders and patterns, asking the folder which of them exist. */
export async function claimPaths(
  claims: Claims,
  quotes: readonly Quote[],
  folder: Pick<Sandbox, "kinds">,
): Promise<void> {
  const quoteKinds = await folder.kinds(quotes.map(({ text }) => text));
  quotes.forEach(({ start, end, text }, index) => {
    const kind = quoteKinds[index];
    const meaning: Meaning = kind === "missing" ? unseenMeaning(text) ?? { kind: "text", text } : { kind, text };
    claims.claim({ start, end, words: [], meaning, quoted: true });
  });
  for (const { 0: text, index } of claims.rest.matchAll(ADDRESS)) {
    claims.hide(index, index + text.length, { kind: "text", text });
  }
  const chunks = chunksOf(claims.rest);
  const guesses = guessesIn(claims, chunks);
  const kinds = await folder.kinds(guesses.map(({ probe }) => probe));
  guesses.forEach((guess, index) => claimGuess(claims, guess, kinds[index]));
  const star = LONE_STAR.exec(claims.rest);
  if (star) claims.hide(star.index, star.index + 1, { kind: "pattern", text: "*" });
  for (const { start, end } of chunks) {
    const meaning = unseenMeaning(claims.task.slice(start, end));
    if (meaning) claims.hide(start, end, meaning);
  }
}

function claimGuess(claims: Claims, { start, end, path, probe, soft }: Guess, kind: EntryKind): void {
  if (kind === "missing") return;
  const meaning = probe === path ? { kind, text: path } : unseenMeaning(path);
  if (meaning) claims[soft ? "mark" : "hide"](start, end, meaning);
}

/** Marks the words that name one file but for its extension: "week1" for week1.txt. */
export async function claimStems(claims: Claims, folder: Pick<Sandbox, "kinds">): Promise<void> {
  const stems = chunksOf(claims.rest).filter(({ start, end }) => /\p{L}../u.test(claims.task.slice(start, end)));
  const names = stems.map(({ start, end }) =>
    LIKELY_EXTENSIONS.map((ending) => claims.task.slice(start, end) + ending)
  );
  const kinds = await folder.kinds(names.flat());
  stems.forEach(({ start, end }, stem) => {
    const found = names[stem].filter((_, index) => kinds[stem * LIKELY_EXTENSIONS.length + index] === "file");
    if (found.length === 1) claims.mark(start, end, { kind: "file", text: found[0] });
  });
}
