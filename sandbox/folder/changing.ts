import { fileChanged, SandboxError, unlessRefused } from "../fault.ts";
import { LIMITS } from "../limits.ts";
import { childOf, parentOf } from "../paths.ts";
import { type FetchKept, type FileState, type Piece, type Plan, renamedPaths, sameBytes } from "../steps.ts";
import { READ_BYTES, type Source, type Step } from "../steps.ts";
import type { Change, Confirmation, Excerpt } from "../types.ts";
import { bytesOf, States, verified } from "./content.ts";
import { openFile } from "./files.ts";
import { plan } from "./planning.ts";
import { Policy } from "./policy.ts";
import { excerpt } from "./reading.ts";
import { type Bytes, collect, type Staged, STAGED_NAME } from "./store.ts";

const PREVIEW_CHARACTERS = 2000;

/** The folder's side of a change. The gate calls it, one change at a time. */
export class Changing {
  readonly #states: States;
  /**
   * For paths that come from a plan or the journal. Links are still refused, but names are not judged again: a change
   * to a private file that was allowed then must be undoable now.
   */
  readonly #vetted: Policy;
  /** What undo needs, where there is no journal on disk to keep it. */
  readonly #retained = new Map<string, Bytes>();

  constructor(private readonly policy: Policy) {
    const { store, rules } = policy;
    this.#states = new States(rules.limits);
    this.#vetted = new Policy(store, { ...rules, limits: LIMITS.standard, allowPrivate: [""] });
  }

  tryLock(): boolean {
    return this.policy.store.tryLock();
  }

  unlock(): void {
    this.#states.forget();
    this.policy.store.unlock();
  }

  plan(changes: readonly Change[]): Promise<Plan> {
    return plan(this.policy, this.#states, changes);
  }

  /** What is at each path: a file, nothing, or something else. */
  async states(paths: readonly string[]): Promise<(FileState | null | "other")[]> {
    const states: (FileState | null | "other")[] = [];
    for (const path of paths) {
      const { entry } = this.#vetted.locate(path);
      states.push(entry?.kind === "file" ? await this.#states.of(path, entry) : entry ? "other" : null);
    }
    return states;
  }

  async preview({ path, source, after }: Step): Promise<Confirmation> {
    const bytes = source?.kind === "change"
      ? await bytesOf(this.policy, source.change)
      : openFile(this.#vetted, source?.kind === "rename" ? source.from : path).chunks;
    const current = openFile(this.#vetted, path);
    return {
      kind: "overwrite",
      path,
      before: await previewOf(path, current.size, current.chunks),
      after: await previewOf(path, after?.size ?? 0, bytes),
    };
  }

  /** Some of a piece's bytes, from a position within it. */
  read(piece: Piece, position: number): Promise<Uint8Array> {
    const size = Math.min(READ_BYTES, piece.size - position);
    const start = piece.start + position;
    return collect(openFile(this.#vetted, piece.path).chunks(start, start + size), size);
  }

  async retain(pieces: readonly Piece[]): Promise<void> {
    for (const { key, path, start } of pieces) {
      this.#retained.set(key, await this.policy.store.hold(openFile(this.#vetted, path), start));
    }
  }

  /** Writes every new file beside its place, and only then, without a pause, puts them all in. */
  async apply({ steps, folders }: Plan, fetch: FetchKept): Promise<void> {
    const { store } = this.policy;
    for (const { path, effect, mode } of folders) if (effect === "created") this.#makeFolder(path, mode);
    const staged = new Map<string, Staged>();
    const versions = new Map<string, string | undefined>();
    try {
      for (const step of steps) {
        const { path, before, after, source } = step;
        versions.set(path, this.#versionOf(path));
        const [state] = await this.states([path]);
        if (state === "other" || !sameBytes(state, before)) throw fileChanged(path);
        if (!after || !source) continue;
        this.#makeFolder(parentOf(path));
        if (source.kind === "rename") continue;
        const fault = source.kind === "change" ? () => fileChanged(`The source of ${path}`) : () => damaged(path);
        staged.set(
          path,
          await store.stage(path, verified(await this.#bytes(path, source, fetch), after, fault), after),
        );
      }
      for (const [path, version] of versions) if (this.#versionOf(path) !== version) throw fileChanged(path);
      this.#commit(steps, staged);
    } finally {
      for (const file of staged.values()) file.discard();
      this.#states.forget();
    }
    const emptied = folders.filter(({ effect }) => effect === "removed").map(({ path }) => path);
    for (const path of emptied.sort().reverse()) this.#removeIfEmpty(path);
  }

  /** Removes the staged files that a killed process left in these folders. */
  sweep(folders: readonly string[]): void {
    for (const folder of folders) {
      unlessRefused(() => {
        const { path, entry } = this.#vetted.locate(folder);
        if (entry?.kind !== "folder") return;
        for (const { name } of [...this.policy.store.children(path)]) {
          if (STAGED_NAME.test(name)) this.policy.store.remove(childOf(path, name));
        }
      });
    }
  }

  #commit(steps: readonly Step[], staged: ReadonlyMap<string, Staged>): void {
    for (const { path, source } of steps) {
      if (source?.kind === "rename") this.policy.store.rename(source.from, path);
      else staged.get(path)?.commit();
    }
    const renamed = renamedPaths(steps);
    for (const { path, after } of steps) if (!after && !renamed.has(path)) this.policy.store.remove(path);
  }

  async #bytes(path: string, source: Exclude<Source, { kind: "rename" }>, fetch: FetchKept): Promise<Bytes> {
    if (source.kind === "change") return await bytesOf(this.policy, source.change);
    const { head, kept } = source;
    const current = head > 0 ? openFile(this.#vetted, path) : undefined;
    const retained = kept && this.#retained.get(kept.key);
    return async function* (): AsyncIterable<Uint8Array> {
      if (current) yield* current.chunks(0, head);
      if (retained) return yield* retained();
      for (let position = 0; kept && position < kept.size;) {
        const chunk = await fetch(kept, position);
        if (chunk.length === 0) throw damaged(path);
        position += chunk.length;
        yield chunk;
      }
    };
  }

  #versionOf(path: string): string | undefined {
    const { entry } = this.#vetted.locate(path);
    return entry?.kind === "file" ? entry.version : entry?.kind;
  }

  #makeFolder(path: string, mode?: number): void {
    const { entry } = this.#vetted.locate(path);
    if (entry?.kind === "folder") return;
    if (entry) throw fileChanged(path);
    this.#makeFolder(parentOf(path));
    this.policy.store.makeFolder(path, mode);
  }

  #removeIfEmpty(path: string): void {
    if (this.#vetted.locate(path).entry?.kind !== "folder") return;
    const [child] = this.policy.store.children(path);
    if (!child) this.policy.store.remove(path);
  }
}

async function previewOf(path: string, size: number, chunks: Bytes): Promise<Excerpt> {
  try {
    return await excerpt({ path, size, chunks }, { limit: PREVIEW_CHARACTERS });
  } catch (error) {
    if (!(error instanceof SandboxError) || error.name !== "UnreadableFileError") throw error;
    return { text: `(${size} bytes that are not text)`, whole: false };
  }
}

function damaged(path: string): SandboxError {
  return new SandboxError("StorageError", `The undo journal's copy of ${path} is damaged`);
}
