import { messageOf, UsageError } from "../../../runtime/faults.ts";
import { anchorModel } from "../../../runtime/models/choose.ts";
import { readSession, sessionIds, summarise } from "../../../runtime/saved_sessions.ts";
import { userPath } from "../../options.ts";
import { starterFiles } from "../../starter/mod.ts";
import type { App } from "../app.ts";
import { helpDocument } from "../help.ts";
import { type Choice, Menu } from "../panes/menu.ts";
import { Pager } from "../panes/pager.ts";
import { ACCENT, type Line, span } from "../text/line.ts";

interface SlashCommand {
  readonly argument?: string;
  readonly help: string;
  /** It would pull the ground from under a running task. */
  readonly needsRest?: boolean;
  run(app: App, argument: string): unknown;
}

const SESSIONS_SHOWN = 20;

export const SLASH_COMMANDS: Readonly<Record<string, SlashCommand>> = {
  help: { help: "Show the keys and commands", run: openHelp },
  examples: { help: "Pick a task to try", run: (app) => openMenu(app, "Examples", app.taskBox.examples().choices) },
  role: { argument: "[NAME]", help: "Choose the role that gets your tasks", run: chooseRole },
  model: { argument: "[MODEL]", help: "Show the model, or load another", run: chooseModel },
  undo: { help: "Take back the last task's changes", needsRest: true, run: ({ workspace }) => workspace.undo() },
  redo: { help: "Put back what was undone", needsRest: true, run: ({ workspace }) => workspace.redo() },
  replay: { help: "Play the last task again, slowly", run: (app) => app.replay() },
  new: {
    help: "Start again in a fresh scratch folder",
    needsRest: true,
    run: (app) => app.switchTo({ files: starterFiles() }),
  },
  sessions: { argument: "[ID]", help: "Resume a saved session", needsRest: true, run: chooseSession },
  quit: { help: "Leave Bough", run: ({ shell }) => shell.closed.resolve() },
};

/** A task may start with a path, such as `/tmp/a.txt`. */
export function isCommand(text: string): boolean {
  return /^\/\w*(\s|$)/.test(text);
}

export function commandLabel(name: string): Line {
  const { argument = "", help } = SLASH_COMMANDS[name];
  return [span(`/${name} ${argument}`.padEnd(17), ACCENT), span(help)];
}

export function runCommand(app: App, text: string): unknown {
  const [, name, argument] = /^\/(\w*)\s*([^]*)$/.exec(text)!;
  if (!Object.hasOwn(SLASH_COMMANDS, name)) throw new UsageError(`There is no command /${name}. /help lists them.`);
  const command = SLASH_COMMANDS[name];
  if (argument && !command.argument) throw new UsageError(`/${name} takes no argument.`);
  if (command.needsRest && app.workspace.isBusy) throw new UsageError(`/${name} must wait: a task is running.`);
  return command.run(app, argument);
}

export function openHelp({ shell }: App): void {
  shell.open(new Pager(helpDocument(Object.keys(SLASH_COMMANDS).map(commandLabel)), [shell.goBack]));
}

function openMenu({ shell }: App, title: string, choices: readonly Choice[]): void {
  const closing = choices.map(({ label, pick }) => ({
    label,
    pick(): unknown {
      shell.back();
      return pick();
    },
  }));
  shell.open(new Menu(shell, title, closing));
}

async function chooseRole(app: App, name: string): Promise<void> {
  const { workspace } = app;
  if (name) {
    await workspace.bough.ready(name);
    workspace.role = name;
    return app.shell.say(`Tasks now go to ${name}.`);
  }
  const roles = [...workspace.bough.roles];
  const width = Math.max(...roles.map(([name]) => name.length)) + 2;
  const choices = roles.map(([name, role]) => ({
    label: [
      span(name.padEnd(width), "bold"),
      role instanceof Error ? span(role.message, "red") : span(role.description),
    ],
    pick: () => chooseRole(app, name),
  }));
  openMenu(app, "Roles", choices);
}

async function chooseModel(app: App, spec: string): Promise<void> {
  if (spec) {
    app.shell.say(`Loading ${spec}…`);
    await app.useModel(anchorModel(spec, userPath()));
    app.shell.notices = [];
  }
  const others = spec
    ? ""
    : " /model takes embedded, a path, or ollama:, openai:, anthropic: or compatible: and a name.";
  app.shell.say(`The model is ${app.workspace.modelName ?? "loading"}.${others}`);
}

async function chooseSession(app: App, id: string): Promise<void> {
  const { sessionId } = app.workspace.bough;
  // Closing this session could remove the scratch folder from under its own resumption.
  if (id && readSession(app.home, id).id === sessionId) return app.shell.say(`This is the session ${sessionId}.`);
  if (id) return await app.switchTo({ resume: id });
  const others = sessionIds(app.home).filter((id) => id !== sessionId);
  const choices = others.slice(0, SESSIONS_SHOWN).map((id) => ({
    label: [span(`${id}  `, "dim"), ...sessionLabel(app.home, id)],
    pick: () => app.switchTo({ resume: id }),
  }));
  if (choices.length === 0) app.shell.say("No other session has been saved yet.");
  else openMenu(app, "Resume a session", choices);
}

function sessionLabel(home: string, id: string): Line {
  try {
    const { dir, at, tasks: [first = ""] } = summarise(readSession(home, id));
    const day = new Date(at).toLocaleDateString("en", { month: "short", day: "2-digit" });
    return [span(`${day}  `, "dim"), span(first), span(`  ${dir}`, "dim")];
  } catch (error) {
    return [span(messageOf(error), "red")];
  }
}
