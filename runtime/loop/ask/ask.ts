import * as v from "valibot";
import { defineTool, inputsArgument, textArgument, type Tool } from "../../tools/tool.ts";
import { CALL, type CallContext } from "../call.ts";
import { delegate } from "./delegate.ts";

/** One name, or names in arrays: a `{ref}` to a list arrives as an array, wherever it stood. */
type Names = string | readonly Names[];

export const ASK: Tool = defineTool({
  name: "ask",
  description: "Hands a task to a subagent, which starts in a fresh context and gives back its answer alone. " +
    "With `each`, one subagent works on each file, and the answers come back as one list, named by file.",
  args: {
    role: textArgument("The subagent's role", "role"),
    each: v.optional(
      namesArgument("Files, folders or glob patterns. Each file's name is added to the end of the task"),
    ),
    except: v.optional(namesArgument("Files, folders or glob patterns to leave out of `each`")),
    task: textArgument("All that the subagent needs to know", "task"),
    inputs: v.optional(inputsArgument("Earlier results that the subagent needs, by the names that the task uses")),
  },
  run: ({ each, except = [], ...request }, context) =>
    delegate((context as CallContext)[CALL], {
      ...request,
      each: each === undefined ? each : flat(each),
      except: flat(except),
    }),
});

function namesArgument(description: string): v.GenericSchema<Names> {
  return v.pipe(
    v.custom<Names>(isNames, "Expected a list of files, folders or patterns"),
    v.metadata({ description, type: "array", items: { type: "string", format: "path" } }),
  );
}

function isNames(input: unknown): boolean {
  return typeof input === "string" || (Array.isArray(input) && input.every(isNames));
}

function flat(names: Names): string[] {
  return typeof names === "string" ? [names] : names.flatMap(flat);
}
