import type { Writer } from "../../runtime/models/local/writer.ts";
import { Unusable } from "../tasks/request.ts";

/** One run as the model should have gone through it. */
export interface Trace {
  readonly role: string;
  /** The rule of the task, or `asked` for a subagent's run. */
  readonly kind: string;
  /** Symbols with spaces between: first some that are given, then some that the model writes, and so on in turn. */
  readonly turns: readonly string[];
}

/** A trace on one line, with the given parts in square brackets. */
export function showTrace({ turns }: Trace): string {
  return turns.map((turn, index) => index % 2 === 0 ? `[${turn}]` : turn).join(" ");
}

/** Writes what it has been told to, checks that the grammar allows it, and keeps the record. */
export class Recorder implements Writer {
  readonly confidence = 1;
  readonly turns: string[] = [];
  tokens = 0;
  #due: string[] = [];

  dictate(symbols: readonly string[]): void {
    this.#due = symbols.toReversed();
  }

  read(symbols: readonly string[]): void {
    // While a move is being written, only a symbol that the grammar forces is read.
    if (this.#due.length > 0) this.#take(symbols);
    this.#record(symbols, 0);
  }

  choose(options: readonly string[]): string {
    const symbol = this.#take(options);
    this.#record([symbol], 1);
    return symbol;
  }

  #take(options: readonly string[]): string {
    const symbol = this.#due.pop();
    if (symbol !== undefined && options.includes(symbol)) return symbol;
    throw new Unusable(`the grammar does not allow ${JSON.stringify(symbol)} after ${this.turns.join(" ")}`);
  }

  #record(symbols: readonly string[], side: 0 | 1): void {
    this.tokens += symbols.length;
    if (this.turns.length % 2 === side) this.turns.push(symbols.join(" "));
    else this.turns[this.turns.length - 1] += ` ${symbols.join(" ")}`;
  }

  close(): void {}
}
