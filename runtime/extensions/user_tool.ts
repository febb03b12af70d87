import { type Schema, Validator } from "@cfworker/json-schema";
import { FaultError } from "../faults.ts";
import { cut } from "../report/phrases.ts";
import type { JsonSchema, Tool, ToolContext, ToolResult } from "../tools/tool.ts";
import { toValue } from "../value_text.ts";

/** The sandbox's operations, as a user's tool sees them. Paths are relative to the folder. */
export interface ToolFiles {
  list(pattern?: string): Promise<string[]>;
  read(path: string): Promise<string>;
  write(path: string, content: string, options?: { readonly overwrite?: boolean }): Promise<void>;
  append(path: string, content: string): Promise<void>;
  delete(path: string): Promise<void>;
}

/** The default export of a tool's module. */
// deno-lint-ignore no-explicit-any
export interface ToolModule<Args = any> {
  readonly description: string;
  readonly parameters: JsonSchema;
  /** Without it, the tool may only list and read. */
  readonly changes?: boolean;
  /** Returns any JSON value. */
  run(args: Args, context: { readonly files: ToolFiles; readonly signal: AbortSignal }): unknown;
}

const LONGEST_READ = 16_000_000;
const LONGEST_LABEL_ARGUMENT = 40;

/** Makes a tool of a plain object, which runs in the caller's own thread, with the caller's permissions. */
export function adaptTool<Args>(name: string, module: ToolModule<Args>): Tool {
  const { description, parameters, changes = false } = module;
  // The validator marks the schema that it is given.
  const validator = new Validator(structuredClone(parameters) as Schema, "2020-12");
  return {
    name,
    description,
    parameters,
    changes,
    async run(args: Readonly<Record<string, unknown>>, context: ToolContext): Promise<ToolResult> {
      const problem = validator.validate(args).errors.at(-1);
      if (problem) {
        const argument = problem.instanceLocation.slice("#/".length);
        throw new FaultError(
          "InvalidArgumentsError",
          `${name}${argument && `, argument ${argument}`}: ${problem.error}`,
        );
      }
      const read = new Set<string>();
      const files = filesFor({ name, changes }, context, read);
      const result = await module.run(args as Args, { files, signal: context.signal });
      return {
        value: toValue(result === undefined ? "done" : result ?? "null"),
        label: labelOf(name, args),
        files: [...read],
      };
    },
  };
}

function labelOf(name: string, args: Readonly<Record<string, unknown>>): string {
  const shown = Object.entries(args).map(([key, value]) =>
    `${key}: ${cut(JSON.stringify(value), LONGEST_LABEL_ARGUMENT)}`
  );
  return `${name}(${shown.join(", ")})`;
}

function filesFor(tool: Pick<Tool, "name" | "changes">, context: ToolContext, read: Set<string>): ToolFiles {
  const { sandbox } = context;
  async function change(change: Parameters<ToolContext["change"]>[0][number]): Promise<void> {
    if (!tool.changes) throw new FaultError("AccessDeniedError", `${tool.name} does not declare changes: true.`);
    await context.change([change]);
  }
  return {
    list: async (pattern) => [...(await sandbox.list(pattern)).paths],
    async read(path): Promise<string> {
      const file = await sandbox.open(path);
      const { text, whole } = await sandbox.text(file, { limit: LONGEST_READ });
      if (!whole) throw new FaultError("LimitExceededError", `${path} is longer than ${LONGEST_READ} characters.`);
      read.add(file.path);
      return text;
    },
    write: (path, content, options) => change({ kind: "write", path, content, overwrite: options?.overwrite === true }),
    append: (path, content) => change({ kind: "append", path, content }),
    delete: (path) => change({ kind: "delete", path }),
  };
}
