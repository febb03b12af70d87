import { FaultError } from "../../faults.ts";
import type { Network, Sequence } from "../../network/mod.ts";
import { declineReason } from "./declining.ts";
import type { Encoder } from "./encoder.ts";
import type { Writer } from "./writer.ts";

type Odds = ReadonlyMap<number, number>;

const MOST_REMEMBERED = 4_000;

/** What all the runs of one model share. */
export class Decoder {
  /** Slots make the subagents of a fan-out read the very same tokens, so each prefix is worked out once. */
  readonly #remembered = new Map<string, Promise<Odds>>();

  /** `closed` has the tokens of every symbol that the model was trained to write, other than a task's own words. */
  constructor(
    readonly network: Network,
    readonly encoder: Encoder,
    readonly closed: readonly number[],
    readonly window: number,
  ) {}

  remember(key: string, workOut: () => Promise<Odds>): Promise<Odds> {
    let odds = this.#remembered.get(key);
    if (!odds) {
      if (this.#remembered.size >= MOST_REMEMBERED) this.#remembered.delete(this.#remembered.keys().next().value!);
      this.#remembered.set(key, odds = workOut());
      odds.catch(() => this.#remembered.delete(key));
    }
    return odds;
  }
}

/** Greedy decoding of one run, with a KV cache of its own. Given and forced tokens go in with the next choice's pass. */
export class NetworkWriter implements Writer {
  confidence = 1;
  readonly #tokens: number[] = [];
  #sequence?: Sequence;
  #fed = 0;
  #working?: Promise<unknown>;

  constructor(private readonly decoder: Decoder) {}

  get tokens(): number {
    return this.#tokens.length;
  }

  read(symbols: readonly string[]): void {
    for (const symbol of symbols) this.#tokens.push(...this.decoder.encoder.encode(symbol));
  }

  async choose(options: readonly string[]): Promise<string> {
    let open = options.map((symbol) => ({ symbol, tokens: this.decoder.encoder.encode(symbol) }));
    for (let at = 0;; at++) {
      const ended = open.find(({ tokens }) => tokens.length === at);
      const next = [...new Set(open.filter(({ tokens }) => tokens.length > at).map(({ tokens }) => tokens[at]))];
      if (next.length === 0) return ended!.symbol;
      let [token] = next;
      if (ended || next.length > 1 || at === 0) {
        const odds = await this.#odds(next);
        token = next.reduce((best, other) => odds.get(other)! > odds.get(best)! ? other : best);
        // One option is the start of another: all that does not go on with the longer counts for the shorter.
        const stop = ended ? 1 - next.reduce((sum, other) => sum + odds.get(other)!, 0) : 0;
        this.confidence *= Math.max(stop, odds.get(token)!);
        if (stop > odds.get(token)!) return ended!.symbol;
      }
      this.#tokens.push(token);
      open = open.filter(({ tokens }) => tokens[at] === token);
    }
  }

  /** Odds are taken over all that the model might want to write, so that wanting a forbidden token shows as doubt. */
  #odds(allowed: readonly number[]): Promise<Odds> {
    const { network, closed, window } = this.decoder;
    if (this.#tokens.length >= window) throw new FaultError("DeclinedError", declineReason("long", ""));
    const candidates = [...new Set([...closed, ...this.#tokens, ...allowed])];
    return this.decoder.remember(`${this.#tokens} ${candidates.slice(closed.length)}`, () => {
      const fresh = this.#tokens.slice(this.#fed);
      this.#fed = this.#tokens.length;
      // A word that ends where another goes on leaves the next choice at the same position.
      if (fresh.length === 0) this.#sequence?.close();
      if (fresh.length === 0 || !this.#sequence) this.#sequence = network.open();
      const logits = this.#sequence.extend(fresh.length > 0 ? fresh : [...this.#tokens], candidates);
      this.#working = logits.catch(() => {});
      return logits.then((scores) => softmax(scores, candidates));
    });
  }

  close(): void {
    // A sibling may be waiting on this run's pass.
    this.#working?.then(() => this.#sequence?.close());
  }
}

function softmax(logits: Float32Array, tokens: readonly number[]): Odds {
  const highest = Math.max(...logits);
  const weights = Array.from(logits, (logit) => Math.exp(logit - highest));
  const total = weights.reduce((sum, weight) => sum + weight);
  return new Map(tokens.map((token, index) => [token, weights[index] / total]));
}
