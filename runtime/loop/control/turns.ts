import { setImmediate } from "node:timers/promises";
import type { Stopper } from "./stopper.ts";

/** Lets a number of holders work at once; the others wait, first come, first served. */
export class Turns {
  #free: number;
  #next = 0;
  /** Each hands a turn to one waiter, and says whether it was still wanted. */
  readonly #waiting: (() => boolean)[] = [];

  constructor(count: number) {
    this.#free = count;
  }

  /** True once the caller holds a turn, which it must release. False if it was stopped first. */
  take(stopper: Stopper): boolean | Promise<boolean> {
    if (stopper.fault) return false;
    if (this.#free > 0) {
      this.#free--;
      return true;
    }
    return new Promise((resolve) => {
      const unlisten = stopper.onStop(() => resolve(false));
      this.#waiting.push(() => {
        unlisten();
        resolve(!stopper.fault);
        return !stopper.fault;
      });
    });
  }

  release(): void {
    while (this.#next < this.#waiting.length) if (this.#waiting[this.#next++]()) return;
    this.#waiting.length = this.#next = 0;
    this.#free++;
  }
}

const BUSY_MS = 10;
let lastBreak = 0;
let currentBreak: Promise<void> | undefined;

/** A chain of settled promises never lets a timer, a key or Ctrl-C in. Awaiting this now and then does. */
export function breakIfBusy(): Promise<void> | undefined {
  if (performance.now() - lastBreak < BUSY_MS) return;
  return currentBreak ??= setImmediate().then(() => {
    lastBreak = performance.now();
    currentBreak = undefined;
  });
}
