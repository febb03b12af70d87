import { createHash } from "node:crypto";
import {
  type CallToolResult,
  Client,
  StreamableHTTPClientTransport,
  type Tool as Listed,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import manifest from "../../package.json" with { type: "json" };
import { adaptTool } from "../extensions/user_tool.ts";
import { FaultError, messageOf, UsageError } from "../faults.ts";
import type { JsonSchema, Tool } from "../tools/tool.ts";
import type { ServerConfigs } from "./servers.ts";

export interface McpConnection {
  /** By the server's own names for them. */
  readonly tools: ReadonlyMap<string, Tool>;
  close(): Promise<void>;
}

type Call = (name: string, args: Record<string, unknown>, signal: AbortSignal) => Promise<unknown>;

const START_MS = 60_000;
/** A run's own time limit stops a call long before this. */
const CALL_MS = 86_400_000;
const LOG_LENGTH = 300;
/** The most that OpenAI and Anthropic take. */
const NAME_LENGTH = 64;
const SHORTEST_SECRET = 8;

export async function connectTo(
  server: string,
  config: ServerConfigs[string],
  signal: AbortSignal,
): Promise<McpConnection> {
  signal.throwIfAborted();
  const client = new Client({ name: manifest.name, version: manifest.version });
  const { transport, explain } = open(server, config);
  let stopped = false;
  client.onclose = (): void => void (stopped = true);

  const call: Call = async (name, args, signal) => {
    try {
      return contentOf(await client.callTool({ name, arguments: args }, { signal, timeout: CALL_MS }));
    } catch (error) {
      if (!stopped) throw new FaultError("ToolError", explain(error));
      throw new FaultError("WorkerDiedError", `The MCP server ${server} has stopped: ${explain(error, true)}`);
    }
  };
  try {
    await client.connect(transport, { signal, timeout: START_MS });
    const { tools } = await client.listTools(undefined, { signal, timeout: START_MS });
    return {
      tools: new Map(tools.map((tool) => [tool.name, toTool(server, tool, call)])),
      close: () => client.close(),
    };
  } catch (error) {
    await client.close();
    throw new UsageError(`The MCP server ${server} did not start: ${explain(error, true)}`);
  }
}

/** `explain` words an error without the values that were given to the server, which are often keys. */
function open(
  server: string,
  config: ServerConfigs[string],
): { transport: Transport; explain(error: unknown, withLog?: boolean): string } {
  const secrets = new Set<string>();
  const keep = (value: string): string => {
    for (const word of value.split(" ")) if (word.length >= SHORTEST_SECRET) secrets.add(word);
    return value;
  };
  const given = Object.entries("url" in config ? config.headers : config.env)
    .map(([name, value]) => [name, keep(expanded(value, server, keep))]);
  const hidden = (text: string): string =>
    secrets.values().reduce((text, secret) => text.replaceAll(secret, "[hidden]"), text);
  let log = "";
  const explain = (error: unknown, withLog = false): string =>
    hidden(messageOf(error)) + (withLog && log.trim() ? `. It wrote: ${log.trim()}` : "");

  const values = Object.fromEntries(given);
  if ("url" in config) {
    const url = new URL(config.url);
    for (const part of [url.search, ...url.searchParams.values()]) keep(part);
    return { transport: new StreamableHTTPClientTransport(url, { requestInit: { headers: values } }), explain };
  }
  // The SDK passes on a few variables of its own choosing, such as PATH, and no provider's key.
  const args = config.args.map((argument) => expanded(argument, server, keep));
  const transport = new StdioClientTransport({ command: config.command, args, env: values, stderr: "pipe" });
  transport.stderr?.on("data", (chunk) => log = hidden(log + chunk).slice(-LOG_LENGTH));
  return { transport, explain };
}

/** Fills in `${NAME}` and `${NAME:-default}` from the environment, so that a key need not be in the config. */
function expanded(text: string, server: string, keep: (value: string) => string): string {
  return text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, variable: string, otherwise?: string) => {
    const value = Deno.env.get(variable) || otherwise;
    if (value === undefined) throw new UsageError(`The MCP server ${server} needs ${variable}, which is not set.`);
    return keep(value);
  });
}

function toTool(server: string, listed: Listed, call: Call): Tool {
  const { $schema: _, ...parameters } = listed.inputSchema;
  const tool = adaptTool<Record<string, unknown>>(toolName(server, listed.name), {
    description: listed.description ?? listed.title ?? listed.name,
    parameters: parameters as JsonSchema,
    changes: listed.annotations?.readOnlyHint !== true,
    run: (args, { signal }) => call(listed.name, args, signal),
  });
  return {
    ...tool,
    async run(args, context) {
      if (tool.changes && context.sandbox.dryRun) {
        throw new FaultError("AccessDeniedError", `${tool.name} may make real changes, and this is a dry run`);
      }
      return await tool.run(args, context);
    },
  };
}

/** A name that providers would refuse is made to fit, and a hash keeps it apart from the others. */
function toolName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`;
  const fitted = name.replace(/[^\w-]/g, "_");
  if (fitted === name && name.length <= NAME_LENGTH) return name;
  const mark = `_${createHash("sha256").update(name).digest("hex").slice(0, 6)}`;
  return fitted.slice(0, NAME_LENGTH - mark.length) + mark;
}

function contentOf({ content, structuredContent, isError }: CallToolResult): unknown {
  const text = content.map((block) => {
    if (block.type === "text") return block.text;
    if (block.type === "resource_link") return `${block.name}: ${block.uri}`;
    if (block.type === "resource" && "text" in block.resource) return block.resource.text;
    return `[${block.type}, which Bough cannot read]`;
  }).join("\n");
  if (isError) throw new Error(text || "The tool failed, and gave no reason");
  return structuredContent ?? text;
}
