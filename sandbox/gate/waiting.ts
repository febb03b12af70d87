import { SandboxError } from "../fault.ts";

const LOCK_WAIT_SECONDS = 60;

/** Tries a lock until it is free. A blocking lock could not be cancelled. */
export async function acquire(tryLock: () => boolean | Promise<boolean>, signal?: AbortSignal): Promise<void> {
  const deadline = Date.now() + LOCK_WAIT_SECONDS * 1000;
  while (!await tryLock()) {
    signal?.throwIfAborted();
    if (Date.now() > deadline) {
      throw new SandboxError("StorageError", `Another process has held this folder for ${LOCK_WAIT_SECONDS} seconds`);
    }
    await new Promise((resolve) => setTimeout(resolve, 1 + Math.random() * 8));
  }
}

export function unlessAborted<T>(promise: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Runs work one at a time, in the order of asking. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();
  #waiting = 0;

  /** The signal ends the wait for a turn. Work that has begun answers to it in its own way. */
  async run<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const previous = this.#last;
    const { promise: finished, resolve: finish } = Promise.withResolvers<void>();
    this.#last = previous.then(() => finished);
    try {
      if (this.#waiting++ > 0) await unlessAborted(previous, signal);
      signal?.throwIfAborted();
      return await work();
    } finally {
      this.#waiting--;
      finish();
    }
  }

  idle(): Promise<unknown> {
    return this.#last;
  }
}

/** Waits for the promise, but no longer than this. */
export async function waitAtMost(ms: number, promise: Promise<unknown>): Promise<void> {
  const { promise: late, resolve } = Promise.withResolvers<void>();
  const timer = setTimeout(resolve, ms);
  await Promise.race([promise, late]);
  clearTimeout(timer);
}
