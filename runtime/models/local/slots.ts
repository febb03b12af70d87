import type { Item, Reference } from "../../values.ts";
import type { Outcome } from "../model.ts";
import type { Meaning, Piece } from "./reading/mod.ts";
import { wordsOf } from "./reading/pieces.ts";
import { MARKS, slotSymbol } from "./symbols.ts";

export interface Slot extends Meaning {
  readonly symbol: string;
  /** Set if the slot stands for a result, and not for a part of the task. */
  readonly result?: Reference;
  /** The names of a record's items. */
  readonly fields?: readonly string[];
}

const MOST_FIELDS = 8;
/** "To the nearest 100" needs the number's value. */
const ROUND_NUMBERS = new Map([["10", "ten"], ["100", "hundred"], ["1000", "thousand"]]);

/** The reversible rewrite around the model: each name, number and result of a run gets a numbered symbol. */
export class Slots {
  readonly bySymbol = new Map<string, Slot>();
  readonly #byMeaning = new Map<string, Slot>();
  #next: number;

  /** Training starts the numbers anywhere, so that the high ones are learned as well as the low. */
  constructor(first: number) {
    this.#next = first;
  }

  #add(slot: Omit<Slot, "symbol">): Slot {
    const added = { ...slot, symbol: slotSymbol(this.#next++) };
    this.bySymbol.set(added.symbol, added);
    return added;
  }

  /** A name or number that a task repeats keeps its slot. */
  of(meaning: Meaning): Slot {
    const key = `${meaning.kind} ${meaning.text}`;
    if (!this.#byMeaning.has(key)) this.#byMeaning.set(key, this.#add(meaning));
    return this.#byMeaning.get(key)!;
  }

  /** Slots hide how large the numbers are, which often tells what is taken from what. So the largest is marked. */
  showTask(pieces: readonly Piece[]): string[] {
    const sizes = pieces.map(({ meaning }) => meaning?.kind === "number" ? Math.abs(Number(meaning.text)) : -1);
    const largest = sizes.filter((size) => size >= 0).length > 1 ? Math.max(...sizes) : undefined;
    return pieces.flatMap(({ meaning, words }, index) => [
      ...sizes[index] === largest ? [MARKS.largest] : [],
      ...meaning ? [`<${meaning.kind}>`, this.of(meaning).symbol] : [],
      ...meaning?.kind === "number" && ROUND_NUMBERS.has(meaning.text) ? [ROUND_NUMBERS.get(meaning.text)!] : words,
    ]);
  }

  /** A file's content never reaches the model, so nothing in a file can steer it. */
  showResult(result: Reference, { withFields }: { withFields: boolean }): string[] {
    const { value } = result;
    const items = withFields && value.kind === "list" && value.items.length <= MOST_FIELDS ? value.items : [];
    const fields = items.filter((item): item is Required<Item> => item.name !== undefined);
    const { symbol } = this.#add({ kind: value.kind, text: result.id, result, fields: fields.map(({ name }) => name) });
    return [`<${value.kind}>`, symbol, ...fields.flatMap(({ name, value }) => [name, showField(value)])];
  }

  showOutcome(outcome: Outcome, options: { withFields: boolean }): string[] {
    if ("result" in outcome) return this.showResult(outcome.result, options);
    return [MARKS.fault, ...wordsOf(outcome.fault.error_type.replace(/Error$/, "").replace(/\B[A-Z]/g, " $&"))];
  }
}

/** 0 and 1 are shown as they are, since a tool's loop ends on them. */
function showField(value: Item["value"]): string {
  return value.kind === "number" && ["0", "1"].includes(value.digits) ? value.digits : `<${value.kind}>`;
}
