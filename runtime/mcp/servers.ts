import type { Config } from "../config.ts";
import { UsageError } from "../faults.ts";
import { listed } from "../report/phrases.ts";
import type { Tool } from "../tools/tool.ts";
import type { McpConnection } from "./client.ts";

export type ServerConfigs = Config["mcpServers"];

/** A role names all of a server's tools as `mcp__SERVER`, and one as `mcp__SERVER__TOOL`. */
export function isMcpName(name: string): boolean {
  return name.startsWith("mcp__");
}

/** The user's MCP servers. Each starts when a role that names it is first built. */
export class McpServers {
  readonly #connections = new Map<string, Promise<McpConnection>>();
  readonly #closing = new AbortController();

  constructor(private readonly configs: ServerConfigs) {}

  /** The grants that the servers behind these tools take. */
  needs(names: readonly string[]): { run: boolean; net: boolean } {
    const used = names.flatMap((name) => this.#serverOf(name) ?? []).map((server) => this.configs[server]);
    return { run: used.some((config) => "command" in config), net: used.some((config) => "url" in config) };
  }

  async tools(names: readonly string[]): Promise<Tool[]> {
    return [...new Set((await Promise.all(names.map((name) => this.#toolsNamed(name)))).flat())];
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#connections.values().map(async (connection) => await (await connection).close()));
  }

  async #toolsNamed(name: string): Promise<Tool[]> {
    const server = this.#serverOf(name);
    if (server === undefined) throw new UsageError(`${name} belongs to no server in the config's mcpServers.`);
    const { tools } = await this.#connect(server);
    const own = name.slice(`mcp__${server}__`.length);
    if (own === "" || own === "*") return [...tools.values()];
    if (tools.has(own)) return [tools.get(own)!];
    throw new UsageError(`The MCP server ${server} has no tool ${own}. It has ${listed([...tools.keys()]) || "none"}.`);
  }

  #serverOf(name: string): string | undefined {
    return Object.keys(this.configs).filter((server) => `${name}__`.startsWith(`mcp__${server}__`))
      .sort((a, b) => b.length - a.length)[0];
  }

  #connect(server: string): Promise<McpConnection> {
    let connection = this.#connections.get(server);
    if (!connection) {
      connection = import("./client.ts")
        .then(({ connectTo }) => connectTo(server, this.configs[server], this.#closing.signal));
      this.#connections.set(server, connection);
      connection.catch(() => this.#connections.delete(server));
    }
    return connection;
  }
}
