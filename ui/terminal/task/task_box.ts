import { TASK_LIMIT } from "../../../runtime/loop/limits.ts";
import { messageOf, UsageError } from "../../../runtime/faults.ts";
import { asWord } from "../../../runtime/report/phrases.ts";
import type { App } from "../app.ts";
import { bind, type Binding, clamp } from "../keys.ts";
import { choiceLines, position } from "../panes/menu.ts";
import type { Drawing, Pane, Size } from "../panes/pane.ts";
import { scrolledTo } from "../text/format.ts";
import { ACCENT, span } from "../text/line.ts";
import { Editor } from "./editor.ts";
import type { History } from "./history.ts";
import { commonStart, exampleTasks, filesStartingWith, type Offer, picks } from "./offers.ts";
import { commandLabel, isCommand, runCommand, SLASH_COMMANDS } from "./slash_commands.ts";

const MOST_COMPLETIONS = 200;

export class TaskBox implements Pane {
  readonly editor = new Editor();
  #selected = 0;
  /** File names, offered until the text changes. */
  #completions?: Offer & { readonly text: string };

  constructor(private readonly app: App, private readonly history: History) {}

  get #offer(): Offer | undefined {
    const { text } = this.editor;
    const { workspace } = this.app;
    if (this.history.isBrowsing) return undefined;
    if (this.#completions?.text === text) return this.#completions;
    if (/^\/\w*$/.test(text)) return this.#commands(text.slice(1));
    if (text !== "") return undefined;
    return workspace.tree.roots.length === 0 ? this.examples() : picks(workspace);
  }

  examples(): Offer {
    const choices = exampleTasks(this.app.workspace.folder.paths).map((task) => ({
      label: [span(task)],
      pick: () => this.#submit(task),
    }));
    return { title: "Examples", choices };
  }

  draw({ width, height }: Size): Drawing {
    const { lines, cursor } = this.editor.layOut(width - 2);
    const top = scrolledTo(cursor.y, 0, height, lines.length);
    const prompt = this.app.workspace.isBusy
      ? "Type the next task: it waits its turn"
      : "Type a task, or / for commands";
    const shown = this.editor.text === "" ? [[span(prompt, "dim")]] : lines.slice(top, top + height);
    return {
      title: "Task",
      lines: shown.map((line, row) => [span(top + row === 0 ? "› " : "  ", ACCENT, "bold"), ...line]),
      cursor: { x: cursor.x + 2, y: cursor.y - top },
    };
  }

  /** What sits above the box: an offer, or else the tasks that wait. */
  drawAbove(size: Size): Drawing | undefined {
    const offer = this.#offer;
    if (offer) {
      const { title, choices } = offer;
      const selected = clamp(this.#selected, choices.length);
      const footer = choices.length > size.height ? position(selected, choices.length) : undefined;
      return { title, footer, lines: choiceLines(choices, selected, size) };
    }
    const { queue } = this.app.workspace;
    const lines = queue.slice(0, size.height).map(({ text }) => [span("○ ", "dim"), span(text)]);
    return queue.length > 0 ? { title: `Queued (${queue.length})`, lines } : undefined;
  }

  bindings(): Binding[] {
    const offer = this.#offer;
    const isEmpty = this.editor.text === "";
    const pick = (key: string): unknown => {
      const choice = offer!.choices[clamp(this.#selected, offer!.choices.length)];
      this.#selected = 0;
      return key === "tab" && choice.complete ? choice.complete() : choice.pick();
    };
    return [
      offer
        ? bind("enter", pick, "enter", "pick")
        : bind("enter", () => this.#submit(this.editor.text), "enter", "run"),
      bind("up", () => this.#vertical(-1, offer), "↑↓", offer ? "choose" : "history"),
      bind("down", () => this.#vertical(1, offer)),
      ...isEmpty ? [] : [bind("tab", offer ? pick : () => this.#complete(), "tab", "complete")],
      ...isEmpty ? [bind("ctrl+d", () => this.app.shell.closed.resolve())] : [],
      bind("escape", () => this.#completions = undefined),
      ...this.editor.bindings(),
    ];
  }

  type(text: string): void {
    if (this.editor.text.length + text.length > TASK_LIMIT) {
      throw new UsageError(`A task holds at most ${TASK_LIMIT} characters. Put the data in a file.`);
    }
    this.#selected = 0;
    this.history.stopBrowsing();
    this.editor.insert(text);
  }

  clear(): void {
    this.editor.set("");
    this.history.stopBrowsing();
    this.#completions = undefined;
    this.#selected = 0;
  }

  #vertical(direction: 1 | -1, offer: Offer | undefined): void {
    const leavesOffer = this.editor.text === "" && this.#selected + direction < 0;
    if (offer && !leavesOffer) this.#selected = clamp(this.#selected + direction, offer.choices.length);
    else if (!this.editor.moveLine(direction)) {
      const entry = this.history.move(direction, this.editor.text);
      if (entry !== undefined) this.editor.set(entry);
    }
  }

  #submit(typed: string): unknown {
    const text = typed.trim();
    if (text === "") return;
    const started = isCommand(text) ? runCommand(this.app, text) : this.app.submit(text);
    this.clear();
    try {
      this.history.add(text);
    } catch (error) {
      this.app.shell.say(`The history is not being saved: ${messageOf(error)}`, "warning");
    }
    return started;
  }

  #commands(start: string): Offer | undefined {
    const choices = Object.keys(SLASH_COMMANDS).filter((name) => name.startsWith(start)).map((name) => ({
      label: commandLabel(name),
      pick: () => this.#submit(`/${name}`),
      complete: () => this.editor.set(`/${name}${SLASH_COMMANDS[name].argument ? " " : ""}`),
    }));
    return choices.length > 0 ? { title: "Commands", choices } : undefined;
  }

  #complete(): void {
    const { editor } = this;
    const word = /[^\s,"'(]*$/.exec(editor.beforeCursor.slice(-300))![0];
    const files = filesStartingWith(word, this.app.workspace.folder.paths);
    if (files.length === 0) return this.app.shell.say(`No file name starts with ${word}`);
    const isQuoted = /["']$/.test(editor.beforeCursor.slice(0, editor.beforeCursor.length - word.length));
    const put = (path: string, replaced: string): void =>
      editor.insert(isQuoted ? path : asWord(path), replaced.length);
    if (files.length === 1) return put(files[0], word);
    const common = commonStart(files);
    const start = common.length > word.length && asWord(common) === common ? common : word;
    editor.insert(start, word.length);
    const choices = files.slice(0, MOST_COMPLETIONS).map((path) => ({
      label: [span(path)],
      pick: (): void => {
        if (editor.beforeCursor.endsWith(start)) put(path, start);
        this.#completions = undefined;
      },
    }));
    this.#completions = { title: "Files", choices, text: editor.text };
  }
}
