import manifest from "./package.json" with { type: "json" };
import { messageOf, UsageError } from "./runtime/faults.ts";
import { giveUp } from "./ui/grants.ts";
import { helpText } from "./ui/help.ts";
import { type Command, parseFlags } from "./ui/options.ts";
import { print, warn } from "./ui/plain/output.ts";

type Entry = readonly [summary: string, load: () => Promise<Command>];

/** The entry without a name is what `bough` alone starts. */
const COMMANDS: Readonly<Record<string, Entry>> = {
  run: ["Run one task, and print its tree and answer", () => import("./ui/commands/run.ts")],
  undo: ["Take back the last change, or one run's", async () => (await import("./ui/commands/undo.ts")).undo],
  redo: ["Put back what was undone", async () => (await import("./ui/commands/undo.ts")).redo],
  eval: ["Score a model on sets of tasks", () => import("./ui/commands/eval.ts")],
  data: ["Make training traces", () => import("./ui/commands/data.ts")],
  train: ["Train a model", () => import("./ui/commands/train.ts")],
  export: ["Write a model for other engines", () => import("./ui/commands/export.ts")],
  bench: ["Time Bough beside its peers", () => import("./ui/commands/bench.ts")],
  sessions: ["List the saved sessions", () => import("./ui/commands/sessions.ts")],
  replay: ["Play a saved session", () => import("./ui/commands/replay.ts")],
  trust: ["Allow a folder's own roles, skills and tools", () => import("./ui/commands/trust.ts")],
  permissions: ["Show what each part of Bough may do", () => import("./ui/commands/permissions.ts")],
  mcp: ["Serve Bough to another agent, over MCP", () => import("./ui/commands/mcp.ts")],
  "": ["Open the terminal UI", () => import("./ui/commands/interactive.ts")],
};

async function dispatch(argv: readonly string[]): Promise<number> {
  const [first = "-", ...rest] = argv[0] === "help" ? [...argv.slice(1), "--help"] : argv;
  const [name, args] = first.startsWith("-") ? ["", argv[0] === "help" ? ["--help"] : argv] : [first, rest];
  const flags = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
  if (flags.includes("--version")) {
    print(`bough ${manifest.version}`);
    return 0;
  }
  if (!Object.hasOwn(COMMANDS, name)) {
    throw new UsageError(`Unknown command ${name}. Give a task as bough run "TASK", or see bough --help.`);
  }
  const command = await COMMANDS[name][1]();
  if (flags.includes("--help") || flags.includes("-h")) {
    const others = Object.entries(COMMANDS).filter(([other]) => name === "" && other !== "");
    print(helpText(command, others.map(([other, [summary]]) => [other, summary])));
    return 0;
  }
  giveUp(command.givesUp ?? []);
  return await command.main(parseFlags(args, command.options));
}

try {
  Deno.exit(await dispatch(Deno.args));
} catch (error) {
  if (Deno.env.get("BOUGH_DEBUG")) throw error;
  warn(messageOf(error));
  Deno.exit(error instanceof UsageError ? 2 : 1);
}
