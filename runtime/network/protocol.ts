import type { SessionOptions } from "./session.ts";

export interface NetworkOptions extends SessionOptions {
  /** Rounds the layers' weights to 8 bits as they load. The default, on the CPU, from 50 million weights up. */
  readonly int8?: boolean;
}

export interface ExtendOptions {
  /** How many of the sequence's tokens stay; the rest are dropped first. All, by default. */
  readonly keep?: number;
  /** After how many of the last tokens the candidates are scored. One, by default. */
  readonly scored?: number;
}

export interface ExtendRequest extends Required<ExtendOptions> {
  readonly kind: "extend";
  readonly sequence: number;
  readonly tokens: readonly number[];
  readonly candidates: readonly number[];
}

/** What the model Worker can be asked. */
export type Request =
  | ExtendRequest
  | { readonly kind: "load"; readonly folder: string; readonly options: NetworkOptions }
  | { readonly kind: "forget"; readonly sequence: number }
  | { readonly kind: "permissions" }
  | { readonly kind: "close" };

/** Messages in both directions are arrays of these, so that what is asked together is computed together. */
export type Numbered<T> = T & { readonly id: number };

export type Reply = { readonly value: unknown } | { readonly error: { name: string; message: string } };
