import { fileChanged } from "../fault.ts";
import { childOf, parentOf } from "../paths.ts";
import { codeOf, isMissing, systemFault, writeAll } from "../system_errors.ts";
import { pace } from "./pace.ts";
import { type Attributes, type Bytes, type Child, CHUNK_BYTES, collect, type Entry, type Staged } from "./store.ts";
import { stagedName, type Store, type StoredFile, streamOf } from "./store.ts";

const HAS_MODES = Deno.build.os !== "windows";

/** A real folder. */
export class Disk implements Store {
  readonly #staged = new Set<string>();
  #lock?: Deno.FsFile;

  constructor(private readonly root: string) {}

  stat(path: string): Entry | undefined {
    const info = this.#info(path);
    if (!info) return undefined;
    const kind = kindOf(info);
    const mode = info.mode === null ? undefined : info.mode & 0o7777;
    if (kind !== "file") return { kind, mode };
    const { size } = info;
    const version = versionOf(info);
    const chunks = (start = 0, end = size): AsyncIterable<Uint8Array> => this.#read(path, version, start, end);
    return { kind, size, mode, modified: info.mtime?.getTime(), version, links: info.nlink ?? 1, chunks };
  }

  *children(folder: string): Iterable<Child> {
    try {
      for (const entry of Deno.readDirSync(this.#absolute(folder))) yield { name: entry.name, kind: kindOf(entry) };
    } catch (error) {
      if (!isMissing(error)) throw systemFault(error, "read", folder);
    }
  }

  async hold(file: StoredFile, start: number): Promise<Bytes> {
    const bytes = await collect(file.chunks(start), file.size - start);
    return () => streamOf(bytes);
  }

  async stage(path: string, bytes: Bytes, { mode, modified }: Attributes): Promise<Staged> {
    const staged = this.#stagingPlace(path);
    try {
      const replaced = this.#info(path);
      using file = Deno.openSync(staged, { write: true, createNew: true, mode });
      for await (const chunk of bytes()) {
        writeAll(file, chunk);
        await pace();
      }
      if (replaced) keepOwner(staged, file.statSync(), replaced);
      if (HAS_MODES && mode !== undefined) ifPermitted(() => Deno.chmodSync(staged, mode));
      if (modified !== undefined) ifPermitted(() => file.utimeSync(new Date(), new Date(modified)));
      // After a power cut, the name must not lead to bytes that never reached the disk.
      if (replaced) await file.syncData();
    } catch (error) {
      this.#discard(staged);
      throw systemFault(error, "write", path);
    }
    return { commit: () => this.#commit(staged, path), discard: () => this.#discard(staged) };
  }

  rename(from: string, to: string): void {
    writing(to, () => {
      try {
        Deno.renameSync(this.#absolute(from), this.#absolute(to));
      } catch (error) {
        if (codeOf(error) !== "EXDEV") throw error;
        // A sub-folder can be another disk.
        const staged = this.#stagingPlace(to);
        Deno.copyFileSync(this.#absolute(from), staged);
        this.#commit(staged, to);
        this.remove(from);
      }
    });
  }

  remove(path: string): void {
    writing(path, () => Deno.removeSync(this.#absolute(path)));
  }

  makeFolder(path: string, mode?: number): void {
    writing(path, () => {
      Deno.mkdirSync(this.#absolute(path));
      // Its files have yet to be put in.
      if (HAS_MODES && mode !== undefined) ifPermitted(() => Deno.chmodSync(this.#absolute(path), mode | 0o700));
    });
  }

  /** Orders processes whose journals differ. Windows and some network disks cannot lock a folder. */
  tryLock(): boolean {
    try {
      this.#lock ??= Deno.openSync(this.root);
      return this.#lock.tryLockSync(true);
    } catch {
      return true;
    }
  }

  unlock(): void {
    for (const staged of this.#staged) this.#discard(staged);
    this.#lock?.close();
    this.#lock = undefined;
  }

  async *#read(path: string, version: string, start: number, end: number): AsyncIterable<Uint8Array> {
    try {
      // The first check keeps from opening a pipe, which would hang; the second catches a swap in between.
      const info = this.#info(path);
      if (!info || versionOf(info) !== version) throw fileChanged(path);
      using file = Deno.openSync(this.#absolute(path));
      if (versionOf(file.statSync()) !== version) throw fileChanged(path);
      file.seekSync(start, Deno.SeekMode.Start);
      for (let position = start; position < end;) {
        await pace();
        const chunk = new Uint8Array(Math.min(CHUNK_BYTES, end - position));
        const length = file.readSync(chunk);
        if (!length) throw fileChanged(path);
        position += length;
        yield chunk.subarray(0, length);
      }
    } catch (error) {
      throw systemFault(error, "read", path);
    }
  }

  #info(path: string): Deno.FileInfo | undefined {
    try {
      return Deno.lstatSync(this.#absolute(path));
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw systemFault(error, "read", path);
    }
  }

  #stagingPlace(path: string): string {
    const staged = this.#absolute(childOf(parentOf(path), stagedName()));
    this.#staged.add(staged);
    return staged;
  }

  #commit(staged: string, path: string): void {
    writing(path, () => Deno.renameSync(staged, this.#absolute(path)));
    this.#staged.delete(staged);
  }

  #discard(staged: string): void {
    if (!this.#staged.delete(staged)) return;
    try {
      Deno.removeSync(staged);
    } catch {
      // It may never have been made, and the fault that led here matters more.
    }
  }

  #absolute(path: string): string {
    return path === "" ? this.root : `${this.root}/${path}`;
  }
}

function kindOf(entry: Pick<Deno.DirEntry, "isFile" | "isDirectory" | "isSymlink">): Entry["kind"] {
  return entry.isSymlink ? "link" : entry.isFile ? "file" : entry.isDirectory ? "folder" : "special";
}

function versionOf({ dev, ino, size, mtime, ctime }: Deno.FileInfo): string {
  return [dev, ino, size, mtime?.getTime(), ctime?.getTime()].join(":");
}

function writing(path: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    throw systemFault(error, "write", path);
  }
}

function keepOwner(path: string, made: Deno.FileInfo, { uid, gid }: Deno.FileInfo): void {
  if (made.uid !== uid || made.gid !== gid) ifPermitted(() => Deno.chownSync(path, uid, gid));
}

/** Not every user may give a file away, and not every disk has owners, modes or times. */
function ifPermitted(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof Deno.errors.PermissionDenied || error instanceof Deno.errors.NotSupported)) throw error;
  }
}
