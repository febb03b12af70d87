import { messageOf } from "../../runtime/faults.ts";
import { bind, type Binding, type Input, isCharacter } from "./keys.ts";
import type { Pane } from "./panes/pane.ts";

export interface Notice {
  readonly text: string;
  readonly kind: "info" | "warning";
}

/** A running task is drawn at this pace, however many events it makes, and an idle screen not at all. */
export const FRAME_MS = 80;
const MOST_NOTICES = 3;

/** What every screen has: views opened over one another, questions that wait their turn, notices, and a way out. */
export class Shell {
  /** Settles when the user leaves, or with the error that ends the UI. */
  readonly closed = Promise.withResolvers<void>();
  notices: readonly Notice[] = [];
  #layers: Pane[] = [];
  #questions: Pane[] = [];
  #listeners = new Set<() => void>();
  #version = 0;

  constructor() {
    // It may fail before the screen is there to wait for it.
    this.closed.promise.catch(() => {});
  }

  readonly version = (): number => this.#version;

  readonly subscribe = (listener: () => void): () => void => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  readonly changed = (): void => {
    this.#version++;
    for (const listener of this.#listeners) listener();
  };

  /** The view that covers the main pane and has the keys, if there is one. */
  get top(): Pane | undefined {
    return this.#questions[0] ?? this.#layers.at(-1);
  }

  open(pane: Pane): void {
    this.#layers.push(pane);
    this.changed();
  }

  back(): void {
    this.#layers.pop();
  }

  closeViews(): void {
    this.#layers = [];
  }

  /** Shows a question until it is answered. It gives undefined if the signal or the UI's end comes first. */
  async ask<Answer>(
    question: (answer: (value?: Answer) => void) => Pane,
    signal?: AbortSignal,
  ): Promise<Answer | undefined> {
    const { promise, resolve } = Promise.withResolvers<Answer | undefined>();
    const withdraw = (): void => resolve(undefined);
    const pane = question(resolve);
    if (signal?.aborted) withdraw();
    signal?.addEventListener("abort", withdraw);
    this.closed.promise.then(withdraw, withdraw);
    this.#questions.push(pane);
    this.changed();
    const answer = await promise;
    signal?.removeEventListener("abort", withdraw);
    this.#questions = this.#questions.filter((other) => other !== pane);
    this.changed();
    return answer;
  }

  /** Stays until the next key. */
  say(text: string, kind: Notice["kind"] = "info"): void {
    this.notices = [...this.notices, { text, kind }].slice(-MOST_NOTICES);
    this.changed();
  }

  /** Does something that may fail or take time. A failure becomes a notice. */
  attempt(action: () => unknown): void {
    Promise.try(action).then(this.changed, (error) => this.say(messageOf(error), "warning"));
  }

  /** Gives the input to the pane that has the keys; `everywhere` gets what the pane does not bind. */
  handle(input: Input, pane: Pane, everywhere: readonly Binding[]): void {
    this.notices = [];
    this.attempt(() => {
      if ("paste" in input) return pane.type?.(input.paste.replace(/\r\n?/g, "\n"));
      const binding = [...pane.bindings(), ...everywhere].find(({ keys }) => keys.includes(input.key));
      if (binding) return binding.run(input.key);
      if (isCharacter(input.key)) pane.type?.(input.key);
    });
  }

  readonly goBack: Binding = bind("escape q", () => this.back(), "esc", "back");
}
