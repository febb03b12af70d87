import { bind, type Binding } from "../keys.ts";
import type { Drawing, Pane, Size } from "../panes/pane.ts";
import { FRAME_MS, type Shell } from "../shell.ts";
import { progressBar } from "../text/format.ts";
import { span } from "../text/line.ts";
import { type TreeActions, TreePane } from "../tree/tree_pane.ts";
import type { Player } from "./player.ts";

/** The tree of a player, with the keys that drive it. It plays only while it is on top. */
export class ReplayPane implements Pane {
  readonly #tree: TreePane;
  #timer?: ReturnType<typeof setInterval>;

  constructor(
    private readonly shell: Shell,
    private readonly player: Player,
    private readonly leave: Binding,
    actions: TreeActions = {},
  ) {
    this.#tree = new TreePane(shell, player, actions);
    const pause = (): void => this.#pause();
    shell.closed.promise.then(pause, pause);
    this.#play();
  }

  draw(size: Size): Drawing {
    const { ended, slowdown, progress } = this.player;
    const state = ended ? "■ ended" : this.#timer === undefined ? "‖ paused" : "► playing";
    const pace = slowdown === 1 ? "real time" : `${slowdown}× slower`;
    const footer = [span(state, "magenta", "bold"), span(` · ${pace} `), ...progressBar(progress, 16, "magenta")];
    return { ...this.#tree.draw(size, true), title: "Replay", tone: "magenta", footer };
  }

  bindings(): Binding[] {
    const { player } = this;
    const paused = (action: () => void) => (): void => {
      this.#pause();
      action();
    };
    const ofTree = this.#tree.bindings().map((binding) =>
      binding.keys.includes("left") ? { ...binding, hint: undefined } : binding
    );
    return [
      this.#timer === undefined
        ? bind("space", () => this.#play(), "space", player.ended ? "again" : "play")
        : bind("space", () => this.#pause(), "space", "pause"),
      bind("right", paused(() => player.step(1)), "←→", "step"),
      bind("left", paused(() => player.step(-1))),
      bind("- _", () => player.slower(1), "- +", "speed"),
      bind("+ =", () => player.slower(-1)),
      bind("home", paused(() => player.restart())),
      bind("end", paused(() => player.finish())),
      ...ofTree,
      this.leave,
    ];
  }

  #play(): void {
    if (this.player.ended) this.player.restart();
    this.#timer = setInterval(() => {
      if (this.shell.top === this) this.player.advance(FRAME_MS);
      if (this.shell.top !== this || this.player.ended) this.#pause();
      this.shell.changed();
    }, FRAME_MS);
  }

  #pause(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}
