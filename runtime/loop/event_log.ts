import type { RunEvent } from "../events.ts";

/** A task's events. Each reader gets all of them from the first, however late it starts. */
export class EventLog implements AsyncIterable<RunEvent> {
  readonly #events: RunEvent[] = [];
  #closed = false;
  #news?: PromiseWithResolvers<void>;

  add(event: RunEvent): void {
    this.#events.push(event);
    this.#wakeReaders();
  }

  close(): void {
    this.#closed = true;
    this.#wakeReaders();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<RunEvent> {
    let next = 0;
    while (next < this.#events.length || !this.#closed) {
      if (next < this.#events.length) yield this.#events[next++];
      else await (this.#news ??= Promise.withResolvers()).promise;
    }
  }

  #wakeReaders(): void {
    this.#news?.resolve();
    this.#news = undefined;
  }
}
