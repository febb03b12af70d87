import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import type { Change, ChangedFile, Sandbox } from "../../sandbox/types.ts";
import { FaultError } from "../faults.ts";
import type { Described } from "../values.ts";

export interface JsonSchema {
  readonly type?: string | readonly string[];
  /** What a text stands for: one of `FORMATS`, or a format of JSON Schema's own. */
  readonly format?: string;
  readonly description?: string;
  readonly enum?: readonly unknown[];
  readonly items?: JsonSchema;
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly required?: readonly string[];
}

/**
 * Before a tool runs, the loop replaces each `{ref}` with its text or number, or a list's with an array. An argument
 * of the format `value` arrives as a `Described` instead, and one of the format `inputs` as names and `Described`s.
 */
export const FORMATS = ["path", "role", "expression", "task", "value", "inputs"] as const;

export interface ToolContext {
  readonly sandbox: Omit<Sandbox, "change" | "rollBack">;
  /** Sends changes through the gate in the calling run's name. */
  change(changes: readonly Change[]): Promise<ChangedFile[]>;
  readonly limits: { readonly expressionLength: number };
  readonly signal: AbortSignal;
}

export interface ToolResult extends Described {
  /** The files that were read. */
  readonly files?: readonly string[];
  /** Rows or files that were left out. */
  readonly warnings?: readonly string[];
}

export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly parameters: JsonSchema;
  /** Whether it changes files; `--read-only` removes such tools. */
  readonly changes: boolean;
  run(args: Readonly<Record<string, unknown>>, context: ToolContext): Promise<ToolResult>;
}

export interface ToolDeclaration<Entries extends v.ObjectEntries> {
  readonly name: string;
  readonly description: string;
  readonly args: Entries;
  readonly changes?: boolean;
  run(
    args: v.InferOutput<v.StrictObjectSchema<Entries, undefined>>,
    context: ToolContext,
  ): ToolResult | Promise<ToolResult>;
}

export function defineTool<Entries extends v.ObjectEntries>(declaration: ToolDeclaration<Entries>): Tool {
  const { name, description, changes = false } = declaration;
  const schema = v.strictObject(declaration.args);
  const { $schema: _, ...parameters } = toJsonSchema(schema, {
    errorMode: "ignore",
    overrideAction: ({ valibotAction: action, jsonSchema }) =>
      action.type === "metadata" && "metadata" in action ? { ...jsonSchema, ...action.metadata as object } : undefined,
  });
  return {
    name,
    description,
    changes,
    parameters: parameters as JsonSchema,
    async run(args: Readonly<Record<string, unknown>>, context: ToolContext): Promise<ToolResult> {
      const parsed = v.safeParse(schema, args);
      if (parsed.success) return await declaration.run(parsed.output, context);
      const [issue] = parsed.issues;
      throw new FaultError("InvalidArgumentsError", `${name}, argument ${v.getDotPath(issue)}: ${issue.message}`);
    },
  };
}

export function textArgument(description: string, format?: typeof FORMATS[number]): v.GenericSchema<string> {
  return v.pipe(v.string(), v.metadata({ description, ...format && { format } }));
}

export function valueArgument(description: string): v.GenericSchema<Described> {
  return v.pipe(v.custom<Described>((input) => input !== undefined), v.metadata({ description, format: "value" }));
}

export function inputsArgument(description: string): v.GenericSchema<Record<string, Described>> {
  return v.pipe(
    v.record(v.string(), v.custom<Described>(() => true)),
    v.metadata({ description, format: "inputs" }),
  );
}
