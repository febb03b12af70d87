/** Bytes that can be streamed any number of times. */
export type Bytes = () => AsyncIterable<Uint8Array>;

export interface Attributes {
  readonly mode?: number;
  readonly modified?: number;
}

export interface StoredFile extends Attributes {
  readonly kind: "file";
  readonly size: number;
  readonly version: string;
  /** How many names the file has. */
  readonly links: number;
  chunks(start?: number, end?: number): AsyncIterable<Uint8Array>;
}

export type Entry = StoredFile | { readonly kind: "folder" | "link" | "special"; readonly mode?: number };

export interface Child {
  readonly name: string;
  readonly kind: Entry["kind"];
}

/** A file's new bytes, complete but not yet in its place. */
export interface Staged {
  commit(): void;
  discard(): void;
}

/** Raw storage, the disk or an overlay. It checks nothing: only paths that passed the policy may reach it. */
export interface Store {
  /** Does not follow a link. */
  stat(path: string): Entry | undefined;
  children(folder: string): Iterable<Child>;
  /** Bytes that stay readable after the file is replaced or removed. */
  hold(file: StoredFile, start: number): Promise<Bytes>;
  /** Streams `bytes` to its end at least once. */
  stage(path: string, bytes: Bytes, attributes: Attributes & { readonly size: number }): Promise<Staged>;
  rename(from: string, to: string): void;
  remove(path: string): void;
  makeFolder(path: string, mode?: number): void;
  /** Keeps other processes' changes out. False if one of them holds the folder. */
  tryLock(): boolean;
  /** Also discards whatever is still staged. */
  unlock(): void;
}

export const STAGED_NAME = /^\.bough-[0-9a-f-]{36}\.tmp$/;

export function stagedName(): string {
  return `.bough-${crypto.randomUUID()}.tmp`;
}

export async function collect(chunks: AsyncIterable<Uint8Array>, size: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(size);
  let filled = 0;
  for await (const chunk of chunks) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  return bytes;
}

export async function* streamOf(bytes: Uint8Array): AsyncIterable<Uint8Array> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) yield bytes.subarray(start, start + CHUNK_BYTES);
}

export const CHUNK_BYTES = 256 * 1024;
