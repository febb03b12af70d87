import * as v from "valibot";
import { UsageError } from "../faults.ts";
import { explainIssue } from "../stored.ts";
import type { Role } from "./role.ts";

/** A role as a program writes it: the fields of a role file, with its body as `instructions`. */
export interface RoleDeclaration {
  readonly name: string;
  readonly description: string;
  readonly instructions?: string;
  readonly tools?: readonly string[];
  readonly asks?: readonly string[];
  readonly skills?: readonly string[];
  readonly model?: string;
  readonly steps?: number;
  readonly tokens?: number;
  readonly seconds?: number;
  readonly retries?: number;
  readonly fallback?: string;
}

const DEFAULT_TOOLS = ["read", "write", "append", "edit", "copy", "move", "delete", "list", "search", "query", "calc"];

/** Claude Code's tools that have a counterpart here. Its others, such as Bash, are left out of the role. */
const CLAUDE_TOOLS = new Map([
  ["Read", "read"],
  ["Write", "write"],
  ["Edit", "edit"],
  ["MultiEdit", "edit"],
  ["Glob", "list"],
  ["LS", "list"],
  ["Grep", "search"],
  ["Task", "ask"],
  ["Agent", "ask"],
]);
const CLAUDE_ONLY_TOOL =
  /^(Bash\w*|Kill\w+|Web\w+|Notebook\w+|Todo\w+|\w+PlanMode|Skill|SlashCommand|AskUserQuestion)$/;
const CLAUDE_MODELS = ["inherit", "sonnet", "opus", "haiku"];
const CLAUDE_ONLY_FIELDS = [
  "color",
  "permissionMode",
  "hooks",
  "mcpServers",
  "memory",
  "background",
  "effort",
  "isolation",
];

const Name = v.pipe(v.string(), v.regex(/^\p{L}[\p{L}\d_-]{0,63}$/u, "use up to 64 letters, digits, _ and -"));
const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(1));
const Names = v.union([
  v.array(v.string()),
  v.pipe(v.string(), v.transform((text): string[] => text.match(/[^\s,(]+(\([^)]*\))?/g) ?? [])),
], "give names, as a list or separated by commas");

export const RoleFields = v.strictObject({
  ...v.entriesFromList(CLAUDE_ONLY_FIELDS, v.optional(v.unknown())) as Record<never, never>,
  name: v.optional(Name),
  description: v.pipe(v.string(), v.trim(), v.nonEmpty("it must not be empty")),
  tools: v.optional(Names, DEFAULT_TOOLS),
  disallowedTools: v.optional(Names, []),
  asks: v.optional(Names),
  skills: v.optional(Names, []),
  model: v.optional(v.string()),
  steps: v.optional(Count),
  maxTurns: v.optional(Count),
  tokens: v.optional(Count),
  seconds: v.optional(v.pipe(v.number(), v.gtValue(0))),
  retries: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(10)), 0),
  fallback: v.optional(Name),
});

export function defineRole({ instructions = "", ...fields }: RoleDeclaration): Role {
  const parsed = v.safeParse(RoleFields, fields);
  if (!parsed.success) throw new UsageError(`Role ${fields.name}: ${explainIssue(parsed.issues[0])}`);
  return toRole(fields.name, parsed.output, instructions);
}

export function toRole(name: string, fields: v.InferOutput<typeof RoleFields>, instructions: string): Role {
  const { description, skills, retries, fallback, model, steps = fields.maxTurns, tokens, seconds } = fields;
  const disallowed = ownNames(fields.disallowedTools);
  const tools = ownNames(fields.asks?.length ? [...fields.tools, "ask"] : fields.tools)
    .filter((tool) => !disallowed.includes(tool));
  const bracketed = fields.tools.flatMap((tool) => /^(?:Task|Agent)\((.*)\)$/.exec(tool)?.[1].match(/[^\s,]+/g) ?? []);
  return {
    name,
    description,
    instructions,
    tools,
    asks: tools.includes("ask") ? fields.asks ?? (bracketed.length > 0 ? bracketed : ["*"]) : [],
    skills,
    budget: { ...steps && { steps }, ...tokens && { tokens }, ...seconds && { seconds } },
    retries,
    ...fallback && { fallback },
    ...model && !CLAUDE_MODELS.includes(model) && { model },
  };
}

function ownNames(tools: readonly string[]): string[] {
  const names = tools.map((tool) => tool.replace(/\(.*/, "")).filter((name) => !CLAUDE_ONLY_TOOL.test(name));
  return [...new Set(names.map((name) => CLAUDE_TOOLS.get(name) ?? name))];
}
