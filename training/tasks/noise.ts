import { numberWords } from "../../runtime/number_words.ts";
import type { Random } from "./random.ts";
import type { Scene } from "./scene.ts";
import { type Frame, knownWords } from "./wordings.ts";

/** Losing one of these would change what a task means. */
const VITAL = /^(?:not?|don'?t|never|without|except|only|but|less|more|fewer|from|to|into|by|than|off|of)$/i;

/** The commonest words carry a sentence's construction. */
const COMMON_WORDS = 1000;
const RENAMED = 0.4;

let vocabulary: { common: ReadonlySet<string>; rare: readonly string[] } | undefined;

export interface Noise {
  readonly typos: number;
  /** The chance for each word to be dropped, or swapped for a stranger. */
  readonly strangers: number;
}

function mistype(word: string, { random }: Scene): string {
  const at = random.integer(1, word.length - 2);
  const [head, letter, next, tail] = [word.slice(0, at), word[at], word[at + 1], word.slice(at + 2)];
  const stray = String.fromCharCode(random.integer(97, 122));
  return head + random.pick([next + letter, next + letter, next, next, letter + letter + next, stray + next]) + tail;
}

/** Roughens a wording's own words, so that the model leans on the whole sentence and not on one word of it. */
export function roughen(text: string, { typos, strangers }: Noise, scene: Scene): string {
  if (typos === 0 && strangers === 0) return text;
  const { random, wordings } = scene;
  return text.replace(/[a-z']+/gi, (word) => {
    if (word.length >= 4 && random.chance(typos)) return mistype(word, scene);
    if (VITAL.test(word) || !random.chance(strangers)) return word;
    const stranger = wordings.word("stem", random);
    return random.pick(["", "", stranger]);
  });
}

/** A story with some of its rarer words swapped throughout, so that its subject does not give its formula away. */
export function retold(frame: Frame, random: Random): Frame {
  if (!vocabulary) {
    const words = knownWords().filter((word) => /^[a-z]{3,}$/.test(word));
    vocabulary = { common: new Set(words.slice(0, COMMON_WORDS)), rare: words.slice(COMMON_WORDS) };
  }
  const { common, rare } = vocabulary;
  const swaps = new Map<string, string>();
  const swap = (word: string): string =>
    common.has(word) || numberWords(word).length > 0
      ? word
      : swaps.getOrInsertComputed(word, () => random.chance(RENAMED) ? random.pick(rare) : word);
  const parts = frame.parts.map((part) =>
    typeof part === "string" ? part.replace(/(?<![\w'])[a-z]{3,}(?![\w'])/gi, (word) => swap(word.toLowerCase())) : part
  );
  return { ...frame, parts };
}
