import type { RunEvent } from "../../../runtime/events.ts";
import { applyEvent, emptyTree, type RunTree } from "../../../runtime/tree.ts";
import { clamp } from "../keys.ts";

/** How many times slower than life. */
const SLOWDOWNS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000];
/** A replay starts at the pace that makes a task last about this long. */
const WATCHABLE_MS = 4000;
/** No wait between two events takes longer than this on screen. */
const LONGEST_WAIT_MS = 1000;
const UNSEEN: ReadonlySet<RunEvent["type"]> = new Set([
  "reference_made",
  "files_changed",
  "file_marked",
  "rolled_back",
]);

/** Folds recorded events into a tree of its own. Only the pace changes: its clock shows the times as they were. */
export class Player {
  tree: RunTree = emptyTree();
  now = 0;
  version = 0;
  #next = 0;
  #pace: number;

  /** The events before `first` are in the tree from the start. */
  constructor(private readonly events: readonly RunEvent[], private readonly first = 0) {
    const { roots } = events.reduce(applyEvent, emptyTree());
    const played = roots.filter(({ startedAt = 0 }) => startedAt >= events[first]?.at);
    const longest = Math.max(...played.map(({ startedAt, endedAt = events.at(-1)!.at }) => endedAt - startedAt!));
    const pace = SLOWDOWNS.findIndex((slowdown) => slowdown * longest >= WATCHABLE_MS);
    this.#pace = pace < 0 ? SLOWDOWNS.length - 1 : pace;
    this.restart();
  }

  get slowdown(): number {
    return SLOWDOWNS[this.#pace];
  }

  get ended(): boolean {
    return this.#next >= this.events.length;
  }

  get progress(): number {
    return (this.#next - this.first) / Math.max(1, this.events.length - this.first);
  }

  /** A replay shows what happened, whatever was undone later. */
  isUndone(): boolean {
    return false;
  }

  slower(notches: number): void {
    this.#pace = clamp(this.#pace + notches, SLOWDOWNS.length);
  }

  restart(): void {
    this.#seek(0);
  }

  finish(): void {
    this.#seek(this.events.length);
  }

  /** To the next or the previous event that changes the screen. */
  step(direction: 1 | -1): void {
    let next = this.#next + direction;
    while (UNSEEN.has(this.events[next - 1]?.type)) next += direction;
    this.#seek(next);
  }

  /** Lets this much of the viewer's time pass. */
  advance(ms: number): void {
    if (this.ended) return;
    const now = Math.max(this.now, this.events[this.#next].at - LONGEST_WAIT_MS / this.slowdown) + ms / this.slowdown;
    let next = this.#next;
    while (this.events[next]?.at <= now) next++;
    this.#seek(next);
    if (!this.ended) this.now = now;
  }

  #seek(wanted: number): void {
    const next = Math.min(Math.max(wanted, this.first + 1), this.events.length);
    if (next !== this.#next) this.version++;
    if (next < this.#next) [this.tree, this.#next] = [emptyTree(), 0];
    while (this.#next < next) applyEvent(this.tree, this.events[this.#next++]);
    this.now = this.events[next - 1]?.at ?? 0;
  }
}
