import { resolve } from "node:path";
import { parseArgs } from "node:util";
import type { BoughOptions, Grant } from "../runtime/bough.ts";
import { UsageError } from "../runtime/faults.ts";
import { anchorModel } from "../runtime/models/choose.ts";
import { warn } from "./plain/output.ts";

export interface Option {
  readonly help: string;
  /** The placeholder in the help, such as DIR. An option without one is a switch. */
  readonly value?: string;
  /** The value is a number above 0; a `count` is a whole number from 0, and a `path` is made absolute. */
  readonly kind?: "number" | "count" | "path";
  readonly choices?: readonly string[];
  readonly multiple?: boolean;
}

export type Options = Readonly<Record<string, Option>>;

type Single<O> = O extends { kind: "number" | "count" } ? number
  : O extends { choices: readonly (infer Choice)[] } ? Choice
  : O extends { value: string } ? string
  : boolean;

export type Flags<O extends Options> = {
  readonly [Name in keyof O]?: O[Name] extends { multiple: true } ? Single<O[Name]>[] : Single<O[Name]>;
};

export interface Args<O extends Options> {
  readonly flags: Flags<O>;
  readonly words: readonly string[];
}

/** What a file in `commands/` exports. */
export interface Command {
  /** The synopsis after `bough`, then a blank line, then a description. */
  readonly usage: string;
  readonly examples: readonly string[];
  readonly options: Options;
  /** Grants that it never needs, revoked before it starts. */
  readonly givesUp?: readonly Grant[];
  /** Gives the exit status. A thrown `UsageError` is one line and status 2. */
  main(args: Args<Record<never, never>>): Promise<number> | number;
}

export const DIR_OPTION = {
  dir: { value: "DIR", kind: "path", help: "The folder to work in (default: the current one)" },
} as const satisfies Options;

export const MODEL_OPTIONS = {
  model: { value: "MODEL", help: "embedded, a PATH, or ollama:, openai:, anthropic: or compatible: and a name" },
  "base-url": { value: "URL", help: "The address of a hosted model's server" },
  device: { value: "DEVICE", help: "Where a local model runs (default: cpu)" },
} as const satisfies Options;

/** The flags of every command that runs tasks; `boughOptions` turns them into the options of `openBough`. */
export const SESSION_OPTIONS = {
  ...DIR_OPTION,
  ...MODEL_OPTIONS,
  "fallback-model": { value: "MODEL", help: "A model that takes over a task which the first declines" },
  role: { value: "ROLE", help: "The role that gets the task (default: agent)" },
  resume: { value: "ID", help: "Go on from a saved session, in its folder: an id, or last" },
  agents: { value: "DIR", kind: "path", multiple: true, help: "More roles, skills and tools, laid out like .agents/" },
  "read-only": { help: "Remove the tools that change files" },
  "dry-run": { help: "Show what would change, and change nothing" },
  overwrite: { help: "Let a write, copy or move replace a file" },
  "allow-private": { value: "NAME", multiple: true, help: "Let tools use a private file or folder, such as .env" },
  limits: { value: "SET", choices: ["standard", "strict"], help: "standard (the default) or strict" },
  depth: { value: "N", kind: "count", help: "Levels of subagents" },
  steps: { value: "N", kind: "count", help: "The most steps for any one run" },
  tokens: { value: "N", kind: "count", help: "The most tokens for any one run" },
  seconds: { value: "N", kind: "number", help: "The most seconds of its own work for any one run" },
  "total-steps": { value: "N", kind: "count", help: "Steps for a task's whole tree" },
  "total-tokens": { value: "N", kind: "count", help: "Tokens for a task's whole tree" },
  "total-seconds": { value: "N", kind: "number", help: "Seconds for a task's whole tree" },
} as const satisfies Options;

/** A path as the user meant it. `deno task` moves to the project's folder, and says in INIT_CWD where the user was. */
export function userPath(path = "."): string {
  const movedByTask = Deno.cwd() === resolve(import.meta.dirname!, "..");
  return resolve(movedByTask && Deno.env.get("INIT_CWD") || ".", path);
}

export function boughOptions(flags: Flags<typeof SESSION_OPTIONS>): BoughOptions {
  return {
    dir: flags.dir ?? (flags.resume ? undefined : userPath()),
    role: flags.role,
    resume: flags.resume,
    save: true,
    onWarning: warn,
    model: flags.model && anchorModel(flags.model, userPath()),
    fallbackModel: flags["fallback-model"] && anchorModel(flags["fallback-model"], userPath()),
    baseUrl: flags["base-url"],
    device: flags.device,
    agents: flags.agents,
    readOnly: flags["read-only"],
    dryRun: flags["dry-run"],
    overwrite: flags.overwrite,
    allowPrivate: flags["allow-private"],
    limits: flags.limits,
    depth: flags.depth,
    budget: { steps: flags.steps, tokens: flags.tokens, seconds: flags.seconds },
    total: { steps: flags["total-steps"], tokens: flags["total-tokens"], seconds: flags["total-seconds"] },
  };
}

/** No argument can hold this character, so it can mark "-5 + 3" as a word and not a flag. */
const WORD_MARK = "\0";

export function parseFlags<O extends Options>(argv: readonly string[], options: O): Args<O> {
  const { tokens } = parseArgs({
    args: argv.map((text) => /^-[\d.( ]/.test(text) ? WORD_MARK + text : text),
    options: Object.fromEntries(
      Object.entries(options).map(([name, { value }]) => [name, { type: value ? "string" : "boolean" } as const]),
    ),
    strict: false,
    tokens: true,
  });
  const flags: Record<string, unknown> = {};
  const words: string[] = [];
  for (const token of tokens) {
    if (token.kind === "positional") words.push(token.value.replace(WORD_MARK, ""));
    if (token.kind !== "option") continue;
    const { name, rawName } = token;
    if (!Object.hasOwn(options, name)) throw new UsageError(`Unknown flag ${rawName}. --help lists the flags.`);
    const value = parseValue(rawName, options[name], token.value?.replace(WORD_MARK, ""));
    flags[name] = options[name].multiple ? [...flags[name] as unknown[] ?? [], value] : value;
  }
  return { flags: flags as Flags<O>, words };
}

function parseValue(flag: string, { value, kind, choices }: Option, text?: string): string | number | boolean {
  if (value === undefined) {
    if (text !== undefined) throw new UsageError(`${flag} takes no value.`);
    return true;
  }
  if (!text || text.startsWith("--")) throw new UsageError(`${flag} needs a value: ${flag} ${value}.`);
  const wrong = (wanted: string): UsageError => new UsageError(`${flag} must be ${wanted}, not ${text}.`);
  if (choices && !choices.includes(text)) throw wrong(choices.join(" or "));
  if (kind === "count" && !/^\d{1,15}$/.test(text)) throw wrong("a whole number");
  if (kind === "number" && !(Number(text) > 0 && Number.isFinite(Number(text)))) throw wrong("a number above 0");
  if (kind === undefined) return text;
  return kind === "path" ? userPath(text) : Number(text);
}

/** Refuses words past the first `count`. */
export function wordsUpTo(count: number, words: readonly string[]): readonly (string | undefined)[] {
  if (words.length > count) throw new UsageError(`Unexpected argument ${words[count]}. --help shows the usage.`);
  return words;
}
