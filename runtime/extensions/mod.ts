import { basename, extname, join } from "node:path";
import { messageOf, UsageError } from "../faults.ts";
import { isMcpName, McpServers, type ServerConfigs } from "../mcp/servers.ts";
import { PAGE } from "../models/hosted/page.ts";
import type { PermissionStates } from "../permissions.ts";
import { loadRoles } from "../roles/load.ts";
import type { Role } from "../roles/role.ts";
import { BUILT_IN_TOOLS, toolsFor } from "../roles/toolbox.ts";
import { entriesOf } from "../stored.ts";
import type { Tool } from "../tools/tool.ts";
import { loadSkills, skillTool, withSkills } from "./skills.ts";
import type { ToolPool } from "./tool_pool.ts";

/** The roles, skills and tools of a session. */
export interface Extensions {
  readonly roles: ReadonlyMap<string, Role | Error>;
  /** Whether some role holds a tool that runs in a child process. */
  readonly startsProcesses: boolean;
  /** Whether some role holds a tool of an MCP server that is reached by its URL. */
  readonly usesNetwork: boolean;
  /** What is wrong with the skills and tools that were left out. */
  readonly warnings: readonly string[];
  /** Starts the processes of the role's user tools and MCP servers, if they have not started yet. */
  tools(role: Role): Promise<Tool[]>;
  /** By tool, what `Deno.permissions.query` says in its process. */
  permissions(): Promise<Record<string, PermissionStates>>;
  close(): Promise<void>;
}

const TOOL_FILE = /^[a-z][\w-]{0,63}\.(ts|js|mjs)$/i;
const RESERVED = ["ask", "skill", "finish", "give_up", PAGE.name, ...BUILT_IN_TOOLS.map(({ name }) => name)];

/** A later folder's definition replaces an earlier one's of the same name, and a program's own replace them all. */
export function loadExtensions(
  folders: readonly string[],
  own: { readonly roles?: readonly Role[]; readonly tools?: readonly Tool[] } = {},
  mcpServers: ServerConfigs = {},
): Extensions {
  const skills = loadSkills(folders);
  const roles = loadRoles(folders, skills);
  for (const role of own.roles ?? []) roles.set(role.name, withSkills(role, skills));
  const warnings = [...skills].flatMap(([name, skill]) =>
    skill instanceof Error ? [`The skill ${name} is left out: ${messageOf(skill)}`] : []
  );

  const ready = [...own.tools ?? [], skillTool(skills)];
  const taken = own.tools?.find(({ name }) => RESERVED.includes(name));
  if (taken) throw new UsageError(`A tool cannot be named ${taken.name}: a built-in one is.`);
  const held = new Set(roles.values().flatMap((role) => role instanceof Error ? [] : role.tools));
  const toolFiles = new Map<string, string>();
  for (const file of folders.flatMap((folder) => entriesOf(join(folder, "tools")))) {
    const name = basename(file, extname(file));
    if (!TOOL_FILE.test(basename(file)) || ready.some((tool) => tool.name === name)) continue;
    if (RESERVED.includes(name)) warnings.push(`${file} is left out: a built-in tool has that name.`);
    else if (held.has(name)) toolFiles.set(name, file);
  }

  const servers = new McpServers(mcpServers);
  const { run, net } = servers.needs([...held]);
  const pools: ToolPool[] = [];
  const loaded = new Map<string, Promise<Tool>>();
  let closed = false;
  async function load(name: string): Promise<Tool> {
    const { ToolPool } = await import("./tool_pool.ts");
    if (closed) throw new UsageError("The session has closed.");
    const pool = new ToolPool(name, toolFiles.get(name)!);
    pools.push(pool);
    return await pool.load();
  }
  function loadOnce(name: string): Promise<Tool> {
    if (!loaded.has(name)) loaded.set(name, load(name));
    return loaded.get(name)!;
  }

  return {
    roles,
    startsProcesses: toolFiles.size > 0 || run,
    usesNetwork: net,
    warnings,
    async tools(role: Role): Promise<Tool[]> {
      const names = role.tools.filter((name) => toolFiles.has(name));
      const [users, served] = await Promise.all([
        Promise.all(names.map(loadOnce)),
        servers.tools(role.tools.filter(isMcpName)),
      ]);
      const others = role.tools.filter((name) => !isMcpName(name));
      return [...toolsFor({ ...role, tools: others }, [...ready, ...users]), ...served];
    },
    async permissions(): Promise<Record<string, PermissionStates>> {
      await Promise.all(toolFiles.keys().map(loadOnce));
      return Object.fromEntries(await Promise.all(pools.map(async (pool) => [pool.name, await pool.permissions()])));
    },
    async close(): Promise<void> {
      closed = true;
      await Promise.all([servers.close(), ...pools.map((pool) => pool.close())]);
    },
  };
}
