import type { FileHandle } from "../sandbox/types.ts";

/** Plain data, so that an event that holds one can be saved as JSON. A record is a list whose items have names. */
export type Value =
  | { readonly kind: "number"; readonly digits: string }
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "list"; readonly items: readonly Item[] }
  | { readonly kind: "table"; readonly columns: readonly string[]; readonly rows: readonly (readonly string[])[] }
  | { readonly kind: "file"; readonly file: FileHandle; readonly start: string; readonly whole: boolean };

export interface Item {
  readonly name?: string;
  readonly value: Value;
}

/** A value, and what it is. */
export interface Described {
  readonly value: Value;
  /** A noun phrase made by the tool that computed it: "the sum of nights in bookings.csv". */
  readonly label: string;
}

/** A call's result. Its id is the call's id. */
export interface Reference extends Described {
  readonly id: string;
  /** The references that the call took. */
  readonly sources: readonly string[];
  /** The files that the call read. */
  readonly files: readonly string[];
  /** Figures behind this value that came from neither the user's task nor a result. */
  readonly unsupported: readonly string[];
}

/** How an argument names a result, or one named item of it. */
export interface Pointer {
  readonly ref: string;
  readonly field?: string;
}

export type Argument = string | number | boolean | null | Pointer | readonly Argument[] | Arguments;
export interface Arguments {
  readonly [name: string]: Argument;
}

export function isPointer(argument: unknown): argument is Pointer {
  return typeof argument === "object" && argument !== null && typeof (argument as Pointer).ref === "string";
}

/** The argument with each pointer in it, at any depth, replaced. */
export function mapPointers(argument: Argument, replace: (pointer: Pointer) => Argument): Argument {
  if (typeof argument !== "object" || argument === null) return argument;
  if (isPointer(argument)) return replace(argument);
  if (Array.isArray(argument)) return argument.map((item) => mapPointers(item, replace));
  return Object.fromEntries(Object.entries(argument).map(([name, item]) => [name, mapPointers(item, replace)]));
}

/** The value itself, or its item of that name. */
export function fieldOf(value: Value, field: string | undefined): Value | undefined {
  if (field === undefined) return value;
  return value.kind === "list" ? value.items.find((item) => item.name === field)?.value : undefined;
}
