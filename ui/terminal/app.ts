import type { BoughOptions } from "../../runtime/bough.ts";
import { homeFolder } from "../../runtime/config.ts";
import { startsTask } from "../../runtime/events.ts";
import { FaultError, messageOf, UsageError } from "../../runtime/faults.ts";
import type { Confirmation } from "../../sandbox/mod.ts";
import { bind, type Binding } from "./keys.ts";
import type { Pane } from "./panes/pane.ts";
import { Player } from "./replay/player.ts";
import { ReplayPane } from "./replay/replay_pane.ts";
import { Shell } from "./shell.ts";
import { History } from "./task/history.ts";
import { openHelp } from "./task/slash_commands.ts";
import { TaskBox } from "./task/task_box.ts";
import { Workspace } from "./workspace.ts";

export type Focus = "task" | "tree" | "folder";

/** Where the user moves to: a fresh scratch folder with its files, or a saved session. */
export type Place = Pick<BoughOptions, "files" | "resume">;

/** The state of the terminal UI, with no drawing in it: a workspace, the task box, and which pane has the keys. */
export class App {
  readonly shell = new Shell();
  readonly home: string;
  readonly taskBox: TaskBox;
  /** What closing a workspace had to say, such as where a scratch folder was kept. */
  readonly partingWords: string[] = [];
  workspace!: Workspace;
  focus: Focus = "task";
  #options: BoughOptions;
  #switching?: Promise<void>;
  #keys = new Map<string, string>();

  private constructor(options: BoughOptions) {
    this.#options = options;
    this.home = options.home ?? homeFolder();
    this.taskBox = new TaskBox(this, new History(this.home));
  }

  /** Ready for typing. The model goes on loading; if it cannot, the UI ends with the reason. */
  static async open(options: BoughOptions): Promise<App> {
    const app = new App(options);
    app.workspace = await app.#openWorkspace();
    app.workspace.loadModel().catch((error) => {
      if (error instanceof UsageError) app.shell.closed.reject(error);
      else app.shell.say(messageOf(error), "warning");
    });
    return app;
  }

  get focused(): Pane {
    const { treePane, folder } = this.workspace;
    return this.shell.top ?? { task: this.taskBox, tree: treePane, folder }[this.focus];
  }

  /** The keys that the focused pane leaves over. */
  bindings(): Binding[] {
    const { workspace, shell, focus } = this;
    const interrupt = workspace.isBusy
      ? bind("ctrl+c", () => workspace.cancelAll(), "^C", "cancel")
      : this.taskBox.editor.text !== ""
      ? bind("ctrl+c", () => this.taskBox.clear(), "^C", "clear")
      : bind("ctrl+c", () => shell.closed.resolve(), "^C", "quit");
    if (shell.top) return [workspace.isBusy ? interrupt : { ...interrupt, hint: undefined }];

    const hasTasks = workspace.tree.roots.length > 0;
    const next = bind("tab", () => this.#turnFocus(1), "tab", this.#neighbour(1));
    const common = [next, bind("shift+tab", () => this.#turnFocus(-1))];
    const replay = hasTasks ? [bind("ctrl+r", () => this.replay(), "^R", "replay")] : [];
    if (focus === "task") {
      const look = hasTasks ? [bind("pageup", () => this.#turnFocus(1))] : [];
      return [...common, ...replay, ...look, { keys: [], hint: ["/help", "keys"], run: () => {} }, interrupt];
    }
    return [
      ...common,
      bind("escape", () => this.focus = "task", "esc", "back"),
      ...replay,
      bind("?", () => openHelp(this), "?", "help"),
      bind("r", () => this.replay()),
      bind("/", () => {
        this.focus = "task";
        this.taskBox.type("/");
      }),
      interrupt,
    ];
  }

  /** A task typed while another folder is opening is meant for that one. */
  submit(task: string): void {
    const start = (): void => void this.workspace.submit(task);
    if (this.#switching) this.#switching.then(start, () => this.taskBox.type(task));
    else start();
  }

  replay(): void {
    const { shell, workspace } = this;
    const first = workspace.events.findLastIndex(startsTask);
    if (first < 0) return shell.say("There is no task to replay yet.");
    const player = new Player([...workspace.events], first);
    shell.open(new ReplayPane(shell, player, shell.goBack, { openFile: (path) => workspace.folder.open(path) }));
  }

  async useModel(spec: string): Promise<void> {
    const { workspace } = this;
    workspace.modelName = (await workspace.bough.useModel(spec)).name;
    this.#options = { ...this.#options, model: spec };
  }

  /** Switches happen in turn. If the new workspace cannot be opened, the old one stays. */
  switchTo(place: Place): Promise<void> {
    const switching = Promise.allSettled([this.#switching]).then(() => this.#switch(place)).finally(() => {
      if (this.#switching === switching) this.#switching = undefined;
    });
    return this.#switching = switching;
  }

  async close(): Promise<void> {
    this.shell.closed.resolve();
    await this.#switching?.catch(() => {});
    this.partingWords.push(...await this.workspace.close());
  }

  async #switch(place: Place): Promise<void> {
    const old = this.workspace;
    this.workspace = await this.#openWorkspace(place);
    this.focus = "task";
    this.shell.closeViews();
    this.shell.attempt(() => this.workspace.loadModel());
    this.partingWords.push(...await old.close());
  }

  #openWorkspace(place?: Place): Promise<Workspace> {
    return Workspace.open(this.shell, {
      ...this.#options,
      ...place && { dir: undefined, files: undefined, resume: undefined, ...place },
      home: this.home,
      confirm: (asked, signal) => this.#confirm(asked, signal),
      askKey: (variable) => this.#askKey(variable),
    });
  }

  async #confirm(asked: Confirmation, signal?: AbortSignal): Promise<boolean> {
    const { confirmation } = await import("./panes/questions.ts");
    const isTyping = this.taskBox.editor.text !== "";
    return await this.shell.ask<boolean>((answer) => confirmation(asked, answer, isTyping), signal) ?? false;
  }

  async #askKey(variable: string): Promise<string> {
    const { secret } = await import("./panes/questions.ts");
    const key = this.#keys.get(variable) ?? await this.shell.ask<string>((answer) => secret(variable, answer));
    // After a fault, the next task loads the model again, and so asks again.
    if (key === undefined) throw new FaultError("ProviderRejectedError", `No key was given for ${variable}.`);
    this.#keys.set(variable, key);
    return key;
  }

  #neighbour(direction: 1 | -1): Focus {
    const order: Focus[] = this.workspace.tree.roots.length > 0 ? ["task", "tree", "folder"] : ["task", "folder"];
    return order.at((order.indexOf(this.focus) + direction) % order.length)!;
  }

  #turnFocus(direction: 1 | -1): void {
    this.focus = this.#neighbour(direction);
    if (this.focus === "tree") this.workspace.treePane.selectLastTask();
  }
}
