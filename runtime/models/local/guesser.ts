/** How many of the last tokens a guess goes by, longest first. */
const SPANS = [8, 5, 3, 2, 1];
const LONGEST_GUESS = 16;
const MOST_CONTEXTS = 50_000;
/** Counted as if another token had followed this often, so that one sighting is not taken for certainty. */
const DOUBT = 0.5;

/** A clash only spoils a guess. */
function hashOf(tokens: readonly number[], end: number, span: number): number {
  let hash = span;
  for (let at = Math.max(0, end - span); at < end; at++) hash = Math.imul(hash ^ hash >>> 15, 0x2c1b3c6d) + tokens[at];
  return hash & 0x3fffffff;
}

/** Guesses how a run goes on, from how earlier ones did. A guess saves passes, and never decides anything. */
export class Guesser {
  readonly #followers = new Map<number, Map<number, number>>();

  learn(tokens: readonly number[], from: number): void {
    if (this.#followers.size >= MOST_CONTEXTS) this.#followers.clear();
    for (let at = from; at < tokens.length; at++) {
      for (const span of SPANS) {
        const counts = this.#followers.getOrInsertComputed(hashOf(tokens, at, span), () => new Map());
        counts.set(tokens[at], (counts.get(tokens[at]) ?? 0) + 1);
      }
    }
  }

  /** It starts with one of `allowed`, and stops where the chance that all of it is right falls below `leastChance`. */
  guess(tokens: readonly number[], allowed: readonly number[], leastChance: number): number[] {
    const extended = [...tokens];
    for (let chance = 1; extended.length < tokens.length + LONGEST_GUESS;) {
      const next = this.#likeliest(extended, extended.length === tokens.length ? allowed : undefined);
      if (!next || (chance *= next.chance) < leastChance) break;
      extended.push(next.token);
    }
    return extended.slice(tokens.length);
  }

  #likeliest(tokens: readonly number[], allowed?: readonly number[]): { token: number; chance: number } | undefined {
    for (const span of SPANS) {
      let [token, most, total] = [0, 0, 0];
      for (const [follower, count] of this.#followers.get(hashOf(tokens, tokens.length, span)) ?? []) {
        if (allowed && !allowed.includes(follower)) continue;
        total += count;
        if (count > most) [token, most] = [follower, count];
      }
      if (total > 0) return { token, chance: most / (total + DOUBT) };
    }
  }
}
