const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A time limit that can be paused. Without `seconds`, it never expires. */
export class Countdown {
  #left: number;
  #since = 0;
  #pauses = 1;
  #timer?: ReturnType<typeof setTimeout>;
  readonly #expire: () => void;

  constructor(seconds: number | undefined, expire: () => void) {
    this.#left = (seconds ?? Infinity) * 1000;
    this.#expire = expire;
    this.resume();
  }

  /** Pauses nest: the clock runs again when each has been resumed. */
  pause(): void {
    if (this.#pauses++ > 0) return;
    clearTimeout(this.#timer);
    this.#left -= performance.now() - this.#since;
  }

  resume(): void {
    if (--this.#pauses > 0) return;
    this.#since = performance.now();
    if (this.#left <= LONGEST_TIMER_MS) this.#timer = setTimeout(this.#expire, Math.max(0, this.#left));
  }

  [Symbol.dispose](): void {
    this.pause();
  }
}
