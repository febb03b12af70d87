import { childOf, foldersAbove, nameOf, parentOf } from "../paths.ts";
import { type Attributes, type Bytes, type Child, collect, type Entry, type Staged, type Store } from "./store.ts";
import { type StoredFile, streamOf } from "./store.ts";

/** Over a real folder, a larger file is not held in memory, but made again from its sources when it is read. */
const HELD_BYTES = 1024 * 1024;

/** Changes kept in memory, over a store that is only read, or over nothing. */
export class Overlay implements Store {
  /** By folder, then by name. `null` hides what lies beneath. */
  readonly #folders = new Map<string, Map<string, Entry & { bytes?: Uint8Array } | null>>();
  #versions = 0;

  constructor(private readonly beneath?: Store) {}

  stat(path: string): Entry | undefined {
    if (path === "") return { kind: "folder" };
    const own = this.#folders.get(parentOf(path))?.get(nameOf(path));
    return own === undefined ? this.beneath?.stat(path) : own ?? undefined;
  }

  *children(folder: string): Iterable<Child> {
    const own = this.#folders.get(folder);
    for (const [name, entry] of own ?? []) if (entry) yield { name, kind: entry.kind };
    if (this.beneath?.stat(folder)?.kind !== "folder") return;
    for (const child of this.beneath.children(folder)) if (!own?.has(child.name)) yield child;
  }

  hold(file: StoredFile, start: number): Promise<Bytes> {
    return Promise.resolve(() => file.chunks(start));
  }

  async stage(path: string, bytes: Bytes, attributes: Attributes & { readonly size: number }): Promise<Staged> {
    let file: StoredFile;
    if (this.beneath && attributes.size > HELD_BYTES) {
      for await (const _ of bytes());
      file = this.#file(attributes, (start = 0, end = attributes.size) => slice(bytes(), start, end));
    } else {
      file = this.#heldFile(await collect(bytes(), attributes.size), attributes);
    }
    return { commit: () => this.#set(path, file), discard(): void {} };
  }

  rename(from: string, to: string): void {
    this.#set(to, this.stat(from) ?? null);
    this.remove(from);
  }

  remove(path: string): void {
    this.#set(path, null);
  }

  makeFolder(path: string, mode?: number): void {
    this.#set(path, { kind: "folder", mode });
  }

  tryLock(): boolean {
    return true;
  }

  unlock(): void {}

  /** Adds a file, and the folders above it. */
  put(path: string, bytes: Uint8Array): void {
    for (const folder of foldersAbove(path)) this.makeFolder(folder);
    this.#set(path, this.#heldFile(bytes, {}));
  }

  *heldFiles(): Iterable<[path: string, bytes: Uint8Array]> {
    for (const [folder, entries] of this.#folders) {
      for (const [name, entry] of entries) if (entry?.bytes) yield [childOf(folder, name), entry.bytes];
    }
  }

  #heldFile(bytes: Uint8Array, attributes: Attributes): StoredFile & { bytes: Uint8Array } {
    const file = this.#file(
      { ...attributes, size: bytes.length },
      (start, end) => streamOf(bytes.subarray(start, end)),
    );
    return Object.assign(file, { bytes });
  }

  #file({ size, mode, modified }: Attributes & { size: number }, chunks: StoredFile["chunks"]): StoredFile {
    return { kind: "file", size, mode, modified, version: `overlay:${++this.#versions}`, links: 1, chunks };
  }

  #set(path: string, entry: Entry | null): void {
    const folder = parentOf(path);
    this.#folders.set(folder, (this.#folders.get(folder) ?? new Map()).set(nameOf(path), entry));
  }
}

async function* slice(chunks: AsyncIterable<Uint8Array>, start: number, end: number): AsyncIterable<Uint8Array> {
  let position = 0;
  for await (const chunk of chunks) {
    if (position + chunk.length > start) yield chunk.subarray(Math.max(0, start - position), end - position);
    position += chunk.length;
    if (position >= end) return;
  }
}
