import type { Tokenizer } from "../../network/tokenizer.ts";

const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const LONGEST_WORD_IN_TOKENS = 6;
const MOST_CACHED = 100_000;

/** Turns the symbols of a context into tokens. */
export class Encoder {
  readonly #cache = new Map<string, readonly number[]>();
  readonly #ranks: ReadonlyMap<string, number>;

  /** `words` are those that the model was trained on, commonest first. */
  constructor(private readonly tokenizer: Tokenizer, words: readonly string[]) {
    this.#ranks = new Map(words.map((word, rank) => [word, rank]));
  }

  encode(symbol: string): readonly number[] {
    let tokens = this.#cache.get(symbol);
    if (!tokens) {
      if (this.#cache.size >= MOST_CACHED) this.#cache.clear();
      this.#cache.set(symbol, tokens = this.#tokensOf(symbol));
    }
    return tokens;
  }

  #tokensOf(symbol: string): readonly number[] {
    const special = this.tokenizer.symbol(symbol);
    if (special !== undefined) return [special];
    const tokens = this.tokenizer.encode(` ${symbol.toLowerCase().replace(/(?<=.)_/g, " ")}`);
    const meant = tokens.length > 1 && !this.#ranks.has(symbol) ? this.#respell(symbol) : undefined;
    return meant ? this.encode(meant) : tokens.slice(0, LONGEST_WORD_IN_TOKENS);
  }

  /** The commonest known word that is one slip away. Only the model sees it: a copied text is cut from the task. */
  #respell(word: string): string | undefined {
    if (!/^[a-z]{3,20}$/.test(word)) return undefined;
    let best: string | undefined;
    const consider = (candidate: string): void => {
      const rank = this.#ranks.get(candidate);
      if (rank !== undefined && (best === undefined || rank < this.#ranks.get(best)!)) best = candidate;
    };
    const splits = Array.from({ length: word.length + 1 }, (_, at) => [word.slice(0, at), word.slice(at)]);
    // Swapped and dropped letters keep more of the word than wrong and extra ones, so they are tried first.
    for (const [head, tail] of splits) if (tail.length > 1) consider(head + tail[1] + tail[0] + tail.slice(2));
    if (best) return best;
    for (const [head, tail] of splits) for (const letter of LETTERS) consider(head + letter + tail);
    if (best || word.length < 4) return best;
    for (const [head, tail] of splits) {
      consider(head + tail.slice(1));
      if (word.length > 4) { for (const letter of LETTERS) consider(head + letter + tail.slice(1)); }
    }
    return best;
  }
}
