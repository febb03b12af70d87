import { createHash } from "node:crypto";
import { fileChanged, SandboxError } from "../fault.ts";
import { JOURNAL_LIMITS } from "../limits.ts";
import { type FetchKept, type Piece, READ_BYTES } from "../steps.ts";
import { systemFault, writeAll } from "../system_errors.ts";
import { FILES, ifPresent, lineOf, readFolders, readRecords, readVersion, replaceFile } from "./journal_format.ts";
import { VERSION } from "./journal_format.ts";
import { type Journal, type JournalEntry, type JournalRecord, tooLargeToUndo } from "./journal.ts";
import { isPruningDue, prune, removeAbandoned, sizeOf } from "./pruning.ts";
import { acquire } from "./waiting.ts";

const LINE_FEED = 0x0a;
const encoder = new TextEncoder();

export interface DiskJournalOptions {
  readonly home: string;
  /** The real path of the folder whose changes it records. */
  readonly root: string;
  /** Reads a piece from the folder, which the journal itself never opens. */
  readonly read: FetchKept;
  readonly maxBytes?: number;
}

/** One folder's journal under the home folder. docs/sandbox.md has the format. */
export class DiskJournal implements Journal {
  readonly #directory: string;
  #lock?: Deno.FsFile;
  #announced = false;
  /** What the journal took when its log had this size. Any other size means that another process has written. */
  #usage?: { bytes: number; logSize: number };

  constructor(private readonly options: DiskJournalOptions) {
    this.#directory = `${options.home}/undo/${createHash("sha256").update(options.root).digest("hex").slice(0, 24)}`;
  }

  async lock(signal?: AbortSignal): Promise<readonly string[]> {
    try {
      return await this.#guarded(async () => {
        // It holds copies of the user's files.
        Deno.mkdirSync(this.#path(FILES.kept), { recursive: true, mode: 0o700 });
        const lock = this.#lock = Deno.openSync(this.#path(FILES.lock), { read: true, write: true, create: true });
        await acquire(() => lock.tryLockSync(true), signal);
        this.#checkVersion();
        return readFolders(new TextDecoder().decode(readAt(lock, 0, lock.statSync().size)));
      }, signal);
    } catch (error) {
      this.unlock();
      throw error;
    }
  }

  unlock(): void {
    using lock = this.#lock;
    this.#lock = undefined;
    if (this.#announced) lock?.truncateSync(0);
    this.#announced = false;
  }

  announce(folders: readonly string[]): Promise<void> {
    return this.#guarded(() => {
      this.#announced = true;
      this.#lock!.truncateSync(0);
      this.#lock!.seekSync(0, Deno.SeekMode.Start);
      writeAll(this.#lock!, encoder.encode(JSON.stringify(folders)));
    });
  }

  records(): Promise<readonly JournalRecord[]> {
    return this.#guarded(() => readRecords(this.#directory));
  }

  append(record: JournalRecord): Promise<void> {
    return this.#guarded(async () => {
      using log = Deno.openSync(this.#path(FILES.log), { read: true, write: true, create: true });
      const line = encoder.encode(lineOf(record));
      log.seekSync(dropUnfinishedLine(log), Deno.SeekMode.Start);
      writeAll(log, line);
      await log.syncData();
      if (this.#usage) {
        this.#usage = { bytes: this.#usage.bytes + line.length, logSize: this.#usage.logSize + line.length };
      }
      if (record.kind === "dropped") ifPresent(() => Deno.removeSync(this.#keptPath(record.id)));
    });
  }

  keep(entry: JournalEntry, pieces: readonly Piece[], signal?: AbortSignal): Promise<Record<string, number>> {
    return this.#guarded(async () => {
      using file = Deno.openSync(this.#keptPath(entry.id), { write: true, create: true });
      const start = file.seekSync(0, Deno.SeekMode.End);
      const offsets: Record<string, number> = {};
      let end = start;
      try {
        for (const piece of pieces) {
          offsets[piece.key] = end;
          await this.#copy(piece, file, signal);
          end += piece.size;
        }
        await file.syncData();
      } catch (error) {
        // On a full disk, this makes room for the record that drops the change.
        file.truncateSync(start);
        throw error;
      }
      if (this.#usage) this.#usage.bytes += end - start;
      return offsets;
    }, signal);
  }

  readKept(id: string, offset: number, size: number): Promise<Uint8Array> {
    return this.#guarded(() => {
      using file = ifPresent(() => Deno.openSync(this.#keptPath(id)));
      return file ? readAt(file, offset, Math.min(size, READ_BYTES)) : new Uint8Array();
    });
  }

  makeRoom(bytes: number, task: string): Promise<void> {
    return this.#guarded(() => {
      const { home, maxBytes = JOURNAL_LIMITS.bytes } = this.options;
      const room = maxBytes - bytes;
      if (isPruningDue(`${home}/undo`)) removeAbandoned(`${home}/undo`);
      if (isPruningDue(this.#directory) || this.#used() > room) {
        prune(this.#directory, room, task);
        this.#usage = undefined;
      }
      if (this.#used() > room) throw tooLargeToUndo(bytes);
    });
  }

  async #copy(piece: Piece, file: Deno.FsFile, signal?: AbortSignal): Promise<void> {
    for (let position = 0; position < piece.size;) {
      signal?.throwIfAborted();
      const chunk = await this.options.read(piece, position);
      if (chunk.length === 0) throw fileChanged(piece.path);
      writeAll(file, chunk);
      position += chunk.length;
    }
  }

  #used(): number {
    const logSize = ifPresent(() => Deno.statSync(this.#path(FILES.log)))?.size ?? 0;
    if (this.#usage?.logSize !== logSize) this.#usage = { bytes: sizeOf(this.#directory), logSize };
    return this.#usage.bytes;
  }

  #checkVersion(): void {
    const version = readVersion(this.#directory);
    if (version === undefined) {
      replaceFile(this.#path(FILES.header), JSON.stringify({ version: VERSION, folder: this.options.root }));
    } else if (version !== VERSION) {
      const found = `The undo journal in ${this.#directory} has format ${version}`;
      throw new SandboxError("StorageError", `${found}, and this Bough knows only format ${VERSION}: upgrade Bough`);
    }
  }

  async #guarded<T>(work: () => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (signal?.aborted && error === signal.reason) throw error;
      throw systemFault(error, "write", `the undo journal in ${this.options.home}, which every change needs`);
    }
  }

  #path(name: string): string {
    return `${this.#directory}/${name}`;
  }

  #keptPath(id: string): string {
    return this.#path(`${FILES.kept}/${id}`);
  }
}

function readAt(file: Deno.FsFile, offset: number, size: number): Uint8Array {
  const bytes = new Uint8Array(size);
  file.seekSync(offset, Deno.SeekMode.Start);
  return bytes.subarray(0, file.readSync(bytes) ?? 0);
}

/** Cuts off what a crash or a full disk left of a last line, and gives the log's size. */
function dropUnfinishedLine(log: Deno.FsFile): number {
  const { size } = log.statSync();
  if (size === 0 || readAt(log, size - 1, 1)[0] === LINE_FEED) return size;
  const end = readAt(log, 0, size).lastIndexOf(LINE_FEED) + 1;
  log.truncateSync(end);
  return end;
}
