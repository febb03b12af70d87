/** What a drawn wording means: its rule, with the flags and values that it picked up. */
export interface Request {
  readonly rule: string;
  readonly flags: ReadonlySet<string>;
  /** Each variable's value, in the wording's order: a number's digits, a name without its quotes. */
  readonly values: Record<string, string>;
  /** The members of `$files` and `$numbers`. */
  readonly lists: Record<string, readonly string[]>;
  /** The requests that this one wraps. */
  readonly parts: Record<string, Request>;
  readonly formula?: string;
  /** False where `$col` only says what a plain file's numbers are. */
  namesColumn: boolean;
}

/** A draw that makes no sense, or that the text form cannot express. It is drawn again. */
export class Unusable extends Error {}
