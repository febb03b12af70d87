import { type Candidates, SandboxError } from "../../fault.ts";
import { listed, nearest, quoted } from "../names.ts";

export const MOST_OPTIONS = 12;

/** What a query has to say about one file: its notes, and its faults. */
export class Report {
  readonly #notes = new Map<string, { readonly text: string; more: number }>();

  constructor(readonly path: string) {}

  /** Only the first note of a kind is spelled out; the others are counted. */
  note(kind: string, line: number | undefined, text: string): void {
    const earlier = this.#notes.get(kind);
    if (earlier) earlier.more++;
    else this.#notes.set(kind, { text: this.#placed(line, text), more: 0 });
  }

  notes(): string[] {
    return [...this.#notes.values()].map(({ text, more }) => more ? `${text} (and ${more} more like it)` : text);
  }

  clear(): void {
    this.#notes.clear();
  }

  /** Gives a function that drops the notes of kinds which are new since now. */
  bookmark(): () => void {
    const kinds = new Set(this.#notes.keys());
    return () => new Set(this.#notes.keys()).difference(kinds).forEach((kind) => this.#notes.delete(kind));
  }

  ambiguous(line: number | undefined, cause: string, candidates?: Candidates): SandboxError {
    return new SandboxError("AmbiguousDataError", this.#placed(line, cause), candidates);
  }

  /** "a.csv has no `what`" */
  lacks(what: string): SandboxError {
    return new SandboxError("NoMatchError", `${this.path} has no ${what}`);
  }

  /** The same for a word that may be a slip: lists the nearest options, or else the first few. */
  unknown(what: string, of: Candidates["of"], given: string, all: readonly string[]): SandboxError {
    const near = nearest(given, all);
    const distinct = [...new Set(all)].filter((option) => option !== "");
    const options = near.length ? near : distinct.slice(0, MOST_OPTIONS);
    const shown = options.map(quoted);
    if (!near.length && distinct.length > options.length) shown.push("more");
    const hint = near.length ? `; the nearest: ${shown.join(", ")}` : shown.length ? `; it has ${listed(shown)}` : "";
    const candidates = options.length ? { of, given, options } : undefined;
    return new SandboxError("NoMatchError", `${this.path} has no ${what}${hint}`, candidates);
  }

  overLimit(limit: number, what: string): SandboxError {
    return new SandboxError("LimitExceededError", `${this.path}: the query needs more than ${limit} ${what}`);
  }

  #placed(line: number | undefined, text: string): string {
    return line === undefined ? `${this.path}: ${text}` : `${this.path}, line ${line}: ${text}`;
  }
}
