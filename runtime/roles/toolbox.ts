import { UsageError } from "../faults.ts";
import { CALC } from "../tools/calc.ts";
import { FILE_TOOLS } from "../tools/files.ts";
import { QUERY } from "../tools/query.ts";
import type { Tool } from "../tools/tool.ts";
import type { Role } from "./role.ts";

export const BUILT_IN_TOOLS: readonly Tool[] = [...FILE_TOOLS, QUERY, CALC];

/** The role's tools, from the built-in ones and `more`. `ask` is left out: the session makes it for each run. */
export function toolsFor(role: Role, more: readonly Tool[] = []): Tool[] {
  const known = [...BUILT_IN_TOOLS, ...more];
  return role.tools.filter((name) => name !== "ask").map((name) => {
    const tool = known.find((tool) => tool.name === name);
    if (tool === undefined) throw new UsageError(`The role ${role.name} names the tool ${name}, which does not exist.`);
    return tool;
  });
}
