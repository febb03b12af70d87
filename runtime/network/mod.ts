import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
// In a project that links Bough, `import.meta.resolve` gives a path only for a package that has been imported.
import "onnxruntime-node/package.json" with { type: "json" };
import { DeviceError, ModelFileError } from "./errors.ts";
import type { ExtendOptions, NetworkOptions, Numbered, Reply, Request } from "./protocol.ts";
import type { Shape } from "./shape.ts";

export { DeviceError, ModelFileError };
export type { NetworkOptions, Shape };

/** One context, with its own key-value cache. */
export interface Sequence {
  /** Appends the tokens, and gives each candidate's logit as the token after them: [scored, candidates]. */
  extend(tokens: readonly number[], candidates: readonly number[], options?: ExtendOptions): Promise<Float32Array>;
  close(): void;
}

export interface Network {
  readonly shape: Shape;
  open(): Sequence;
  /** What `Deno.permissions.query` says inside the Worker. */
  permissions(): Promise<Record<string, string>>;
  /** Lets the work in hand finish. Await it before the process exits: onnxruntime crashes if it is cut off. */
  close(): Promise<void>;
}

const ERRORS: Record<string, ErrorConstructor | typeof ModelFileError | typeof DeviceError> = {
  ModelFileError,
  DeviceError,
};

/** The supervisor's end of the model Worker. */
class Connection {
  readonly #worker: Worker;
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  readonly #outbox: Numbered<Request>[] = [];
  #nextId = 0;
  #refusal?: Error;
  #closed?: Promise<void>;

  constructor(folder: string) {
    const onnxruntime = join(dirname(fileURLToPath(import.meta.resolve("onnxruntime-node"))), "..");
    const permissions = { read: [folder, onnxruntime], ffi: [onnxruntime], env: ["ORT_DISABLE_TELEMETRY"] };
    this.#worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module", deno: { permissions } });
    this.#worker.onmessage = ({ data }: MessageEvent<Numbered<Reply>[]>) =>
      data.forEach((reply) => this.#settle(reply));
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.#stop(new Error(`The model's Worker stopped: ${event.message}`));
    };
  }

  ask<T>(request: Request): Promise<T> {
    if (this.#refusal) return Promise.reject(this.#refusal);
    const [id, reply] = [this.#nextId++, Promise.withResolvers<unknown>()];
    this.#pending.set(id, reply);
    if (this.#outbox.push({ ...request, id }) === 1) {
      queueMicrotask(() => this.#worker.postMessage(this.#outbox.splice(0)));
    }
    return reply.promise as Promise<T>;
  }

  close(): Promise<void> {
    const closed = new Error("The network is closed");
    const stop = (): void => this.#stop(closed);
    this.#closed ??= this.ask({ kind: "close" }).then(stop, stop);
    this.#refusal ??= closed;
    return this.#closed;
  }

  #settle(reply: Numbered<Reply>): void {
    const pending = this.#pending.get(reply.id);
    this.#pending.delete(reply.id);
    if ("error" in reply) pending?.reject(new (ERRORS[reply.error.name] ?? Error)(reply.error.message));
    else pending?.resolve(reply.value);
  }

  #stop(reason: Error): void {
    this.#refusal ??= reason;
    this.#worker.terminate();
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
  }
}

function openSequence(connection: Connection, shape: Shape, sequence: number): Sequence {
  let length = 0;
  let closed = false;
  const unknown = (token: number): boolean => !Number.isInteger(token) || token < 0 || token >= shape.vocabulary;
  return {
    async extend(tokens, candidates, { keep = length, scored = 1 } = {}): Promise<Float32Array> {
      if (closed) throw new Error("The sequence is closed");
      if (tokens.length === 0) throw new RangeError("A sequence must be extended by at least one token");
      if (tokens.some(unknown) || candidates.some(unknown)) {
        throw new RangeError(`A token must be a whole number below the vocabulary's size, ${shape.vocabulary}`);
      }
      if (!(keep >= 0 && keep <= length && scored >= 1 && scored <= tokens.length)) {
        throw new RangeError(`Cannot keep ${keep} tokens of ${length}, and score ${scored} of ${tokens.length} more`);
      }
      if (keep + tokens.length > shape.context) {
        throw new RangeError(`The model reads at most ${shape.context} tokens, and this makes ${keep + tokens.length}`);
      }
      length = keep + tokens.length;
      return await connection.ask({
        kind: "extend",
        sequence,
        tokens: [...tokens],
        candidates: [...candidates],
        keep,
        scored,
      });
    },
    close(): void {
      // If the Worker is gone, so is the cache.
      if (!closed) connection.ask({ kind: "forget", sequence }).catch(() => {});
      closed = true;
    },
  };
}

/** Loads a model's folder in a Worker that may read that folder and load onnxruntime, and do nothing else. */
export async function loadNetwork(folder: string, options: NetworkOptions = {}): Promise<Network> {
  const connection = new Connection(resolve(folder));
  let shape: Shape;
  try {
    shape = await connection.ask({ kind: "load", folder: resolve(folder), options });
  } catch (error) {
    await connection.close();
    throw error;
  }
  let sequences = 0;
  return {
    shape,
    open: () => openSequence(connection, shape, sequences++),
    permissions: () => connection.ask({ kind: "permissions" }),
    close: () => connection.close(),
  };
}
