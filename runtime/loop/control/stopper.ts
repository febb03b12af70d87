import { type Fault, FaultError } from "../../faults.ts";

/** Stops a run and all below it, whether or not its model and tools heed their signal. */
export class Stopper {
  #fault?: Fault;
  #controller?: AbortController;
  readonly #listeners = new Set<(fault: Fault) => void>();
  readonly #detach?: () => void;

  constructor(parent?: Stopper) {
    this.#fault = parent?.fault;
    this.#detach = parent?.onStop((fault) => this.stop(fault));
  }

  /** Why the run was stopped, if it was. */
  get fault(): Fault | undefined {
    return this.#fault;
  }

  /** Made on demand: aborting a signal is slow, and a fan-out has thousands of runs that have not needed one yet. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#fault) this.#controller.abort(asError(this.#fault));
    return this.#controller.signal;
  }

  stop(fault: Fault): void {
    if (this.#fault) return;
    this.#fault = fault;
    for (const listener of this.#listeners) listener(fault);
    this.#controller?.abort(asError(fault));
  }

  /** Returns a function that removes the listener. */
  onStop(listener: (fault: Fault) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  throwIfStopped(): void {
    if (this.#fault) throw asError(this.#fault);
  }

  /** Settles as `work` does, but rejects as soon as the run is stopped. */
  race<Result>(work: Result | Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#fault) reject(asError(this.#fault));
      const unlisten = this.onStop((fault) => reject(asError(fault)));
      Promise.resolve(work).then(resolve, reject).then(unlisten);
    });
  }

  close(): void {
    this.#detach?.();
  }
}

function asError(fault: Fault): FaultError {
  return new FaultError(fault.error_type, fault.message);
}
