import type { JSONSchema7 } from "@ai-sdk/provider";
import { FORMATS, type JsonSchema } from "../../../tools/tool.ts";
import type { Brief } from "../../model.ts";
import type { OfferedTool } from "../protocol.ts";

export const FINISH: OfferedTool = {
  type: "function",
  name: "finish",
  description: "Ends the task, once it is done.",
  inputSchema: {
    type: "object",
    properties: {
      text: { type: "string", description: "The answer, in a sentence or two" },
      value: {
        type: "object",
        description: "The result that was asked for, if there is one",
        properties: { ref: { type: "string" }, field: { type: "string" } },
        required: ["ref"],
      },
    },
    required: ["text"],
  },
};

export const GIVE_UP: OfferedTool = {
  type: "function",
  name: "give_up",
  description: "Ends a task that cannot be done, and takes back its changes.",
  inputSchema: { type: "object", properties: { reason: { type: "string" } }, required: ["reason"] },
};

/** The role's tools, and the two ways to end. */
export function offeredTools({ tools, subagents }: Brief): OfferedTool[] {
  const roles = subagents.map(({ name }) => name);
  const own = tools.map(({ name, description, parameters }): OfferedTool => ({
    type: "function",
    name,
    description,
    inputSchema: { properties: {}, ...widened(parameters, roles), type: "object" } as JSONSchema7,
  }));
  return [...own, FINISH, GIVE_UP];
}

/**
 * Lets each argument be a `{ref}` too, since some servers hold the model to the schema. The instructions describe a
 * reference once: spelling it out for every argument would double the prompt.
 */
function widened({ format, ...schema }: JsonSchema, roles: readonly string[]): JsonSchema {
  if (format === "role") return roles.length > 0 ? { ...schema, enum: roles } : schema;
  if (format === "value") return { ...schema, type: ["string", "number", "object", "array"], items: {} };
  if (format === "inputs") return { type: "object", description: schema.description };
  const types = [schema.type ?? []].flat();
  const takesReference = !schema.enum && !types.includes("object") &&
    types.some((type) => type !== "boolean" && type !== "null");
  const properties = Object.entries(schema.properties ?? {}).map(([name, inner]) => [name, widened(inner, roles)]);
  return {
    ...schema,
    ...format && !FORMATS.some((own) => own === format) && { format },
    ...takesReference && { type: [...types, "object"] },
    ...schema.items && !Array.isArray(schema.items) && { items: widened(schema.items, roles) },
    ...schema.properties && { properties: Object.fromEntries(properties) },
  };
}
