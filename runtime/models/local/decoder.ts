import { FaultError } from "../../faults.ts";
import type { Network, Sequence } from "../../network/mod.ts";
import { declineReason } from "./declining.ts";
import type { Encoder } from "./encoder.ts";
import { Guesser } from "./guesser.ts";
import type { Writer } from "./writer.ts";

/** What one pass says of the token after some prefix. */
interface Scores {
  /** Where each scored token's logit stands. The closed tokens come first. */
  readonly places: ReadonlyMap<number, number>;
  readonly logits: Promise<Float32Array>;
  readonly offset: number;
}

const MOST_REMEMBERED = 8_000;
/** A guessed token costs about a tenth of a pass of its own. In a batch, a pass's overhead is shared and saves less. */
const LEAST_CHANCE = { alone: 0.15, batched: 0.5 };

/** What all the runs of one model share. */
export class Decoder {
  readonly guesser = new Guesser();
  /** Slots make the subagents of a fan-out read the very same tokens, so each prefix is worked out once. */
  readonly remembered = new Map<string, Scores>();
  /** The grammar's words, such as tools' names. Every pass scores them, as a guessed position may need any. */
  readonly offered: Set<number>;
  /** How many passes have been asked for and not yet answered. */
  waiting = 0;

  /** `closed` has the tokens of every symbol that the model was trained to write, other than a task's own words. */
  constructor(
    readonly network: Network,
    readonly encoder: Encoder,
    readonly closed: readonly number[],
    readonly window: number,
  ) {
    this.offered = new Set(closed);
  }

  remember(prefix: string, scores: Scores): void {
    if (this.remembered.size >= MOST_REMEMBERED) this.remembered.delete(this.remembered.keys().next().value!);
    this.remembered.set(prefix, scores);
  }
}

/**
 * Greedy decoding of one run, with a KV cache of its own. Given and forced tokens go in with the next choice's pass.
 * So does a guess at what follows: while the run keeps to it, its choices need no further pass.
 */
export class NetworkWriter implements Writer {
  confidence = 1;
  readonly #tokens: number[] = [];
  /** The tokens again, as the key to what is remembered. */
  #prefix = "";
  #promptLength?: number;
  #sequence?: Sequence;
  /** What the cache holds, with the last guess. */
  #fed: readonly number[] = [];

  constructor(private readonly decoder: Decoder) {}

  get tokens(): number {
    return this.#tokens.length;
  }

  read(symbols: readonly string[]): void {
    for (const symbol of symbols) for (const token of this.decoder.encoder.encode(symbol)) this.#add(token);
  }

  async choose(options: readonly string[]): Promise<string> {
    this.#promptLength ??= this.#tokens.length;
    let open = options.map((symbol) => ({ symbol, tokens: this.decoder.encoder.encode(symbol) }));
    for (let at = 0;; at++) {
      const ended = open.find(({ tokens }) => tokens.length === at);
      const next = [...new Set(open.filter(({ tokens }) => tokens.length > at).map(({ tokens }) => tokens[at]))];
      if (next.length === 0) return ended!.symbol;
      let [token] = next;
      if (ended || next.length > 1 || at === 0) {
        const odds = await this.#odds(next);
        const best = Math.max(...odds);
        token = next[Math.max(0, odds.indexOf(best))];
        // One option is the start of another: all that does not go on with the longer counts for the shorter.
        const stop = ended ? 1 - odds.reduce((sum, chance) => sum + chance) : 0;
        this.confidence *= Math.max(stop, best);
        if (stop > best) return ended!.symbol;
      }
      this.#add(token);
      open = open.filter(({ tokens }) => tokens[at] === token);
    }
  }

  #add(token: number): void {
    this.#tokens.push(token);
    this.#prefix += `${token},`;
  }

  /** Odds are taken over all that the model might want to write, so that wanting a forbidden token shows as doubt. */
  async #odds(allowed: readonly number[]): Promise<number[]> {
    const { remembered, closed, window } = this.decoder;
    if (this.#tokens.length >= window) throw new FaultError("DeclinedError", declineReason("long", ""));
    const known = remembered.get(this.#prefix);
    const scores = known && allowed.every((token) => known.places.has(token)) ? known : this.#pass(allowed);
    const { places, offset } = scores;
    const logits = (await scores.logits).subarray(offset);
    const others = new Set<number>();
    for (const token of [...this.#tokens, ...allowed]) {
      const place = places.get(token)!;
      if (place >= closed.length) others.add(place);
    }
    const rivals = [...closed.keys(), ...others];
    const highest = rivals.reduce((most, place) => Math.max(most, logits[place]), -Infinity);
    const total = rivals.reduce((sum, place) => sum + Math.exp(logits[place] - highest), 0);
    return allowed.map((token) => Math.exp(logits[places.get(token)!] - highest) / total);
  }

  /** Scores the next token, and the one after each token of a guess. */
  #pass(allowed: readonly number[]): Scores {
    const { decoder } = this;
    const { network, guesser, offered, window } = decoder;
    const leastChance = decoder.waiting > 2 ? LEAST_CHANCE.batched : LEAST_CHANCE.alone;
    const guess = guesser.guess(this.#tokens, allowed, leastChance).slice(0, window - this.#tokens.length - 1);
    let keep = 0;
    while (keep < this.#tokens.length - 1 && this.#fed[keep] === this.#tokens[keep]) keep++;
    this.#fed = [...this.#tokens, ...guess];

    for (const token of allowed) if (!offered.has(token) && !this.#tokens.includes(token)) offered.add(token);
    const places = new Map<number, number>();
    for (const token of offered) places.set(token, places.size);
    for (const token of this.#fed) places.getOrInsert(token, places.size);
    this.#sequence ??= network.open();
    const logits = this.#sequence.extend(this.#fed.slice(keep), [...places.keys()], { keep, scored: guess.length + 1 });

    const prefixes = [this.#prefix];
    for (const token of guess) prefixes.push(`${prefixes.at(-1)}${token},`);
    const scores = prefixes.map((_, index) => ({ places, logits, offset: index * places.size }));
    prefixes.forEach((prefix, index) => decoder.remember(prefix, scores[index]));
    decoder.waiting++;
    logits.catch(() => prefixes.forEach((prefix) => decoder.remembered.delete(prefix))).then(() => decoder.waiting--);
    return scores[0];
  }

  close(): void {
    // A run that needed no pass of its own is nothing new.
    if (this.#sequence) this.decoder.guesser.learn(this.#tokens, this.#promptLength!);
    this.#sequence?.close();
  }
}
