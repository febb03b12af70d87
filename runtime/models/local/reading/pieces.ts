import type { SlotKind } from "../symbols.ts";

export interface Meaning {
  readonly kind: SlotKind;
  /** What goes into a call: a number's digits, a column as its header spells it, a text without its quotes. */
  readonly text: string;
  /** The names in a long list of files. */
  readonly items?: readonly string[];
  /** The run's inputs that it names. */
  readonly inputs?: readonly string[];
}

/** A stretch of the task: a word or mark, or something that gets a slot. */
export interface Piece {
  readonly start: number;
  readonly end: number;
  /** What the model sees of the stretch. A slot keeps its words where they could be meant as plain words. */
  readonly words: readonly string[];
  readonly meaning?: Meaning;
  readonly quoted?: boolean;
}

const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['’](?!s\b)\p{L}+)?|(?<=\S)['’]s\b|\S/giu;

function view(word: string): string {
  return word.length === 1 ? word.toLowerCase() : word.toLowerCase().replace(/['’]/, "");
}

export function wordsOf(text: string): string[] {
  return (text.match(WORD) ?? []).map(view);
}

/** A task, as finders claim its stretches one after another. */
export class Claims {
  readonly pieces: Piece[] = [];
  #rest: string;

  constructor(readonly task: string) {
    this.#rest = task;
  }

  /** The task, with a NUL in place of each character that has been claimed. */
  get rest(): string {
    return this.#rest;
  }

  isFree(start: number, end: number): boolean {
    return !this.#rest.slice(start, end).includes("\0");
  }

  claim(piece: Piece): void {
    const { start, end } = piece;
    if (!this.isFree(start, end)) return;
    this.pieces.push(piece);
    this.#rest = this.#rest.slice(0, start) + "\0".repeat(end - start) + this.#rest.slice(end);
  }

  hide(start: number, end: number, meaning: Meaning): void {
    this.claim({ start, end, words: [], meaning });
  }

  mark(start: number, end: number, meaning: Meaning): void {
    this.claim({ start, end, words: wordsOf(this.task.slice(start, end)), meaning });
  }

  freeWords(): Piece[] {
    return Array.from(this.#rest.replaceAll("\0", " ").matchAll(WORD), ({ 0: word, index }) => ({
      start: index,
      end: index + word.length,
      words: [view(word)],
    }));
  }
}
