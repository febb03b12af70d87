import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const say = (text: string) => ({ content: [{ type: "text" as const, text }] });

export function notesServer() {
  const server = new McpServer({ name: "notes", version: "1" });
  const inputSchema = fromJsonSchema<{ text: string }>({
    type: "object",
    properties: { text: { type: "string" } },
    required: ["text"],
  });
  const annotations = { readOnlyHint: true };
  server.registerTool("shout", { inputSchema, annotations }, ({ text }) => say(text.toUpperCase()));
  server.registerTool("notes.add", { inputSchema }, () => ({ ...say("Added"), structuredContent: { count: 12 } }));
  server.registerTool("fail", { annotations }, () => ({ ...say(`Bad ${Deno.env.get("TOKEN")}`), isError: true }));
  server.registerTool("crash", { annotations }, () => Deno.exit(1));
  return server;
}

if (import.meta.main) serveStdio(notesServer);
