import assert from "node:assert/strict";
import { join } from "node:path";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { type BoughOptions, defineRole, say, scriptedModel, showValue } from "../../../runtime/mod.ts";
import { ROOT, workspace } from "../../workspace.ts";
import { notesServer } from "./notes_server.ts";

const STDIO = {
  command: Deno.execPath(),
  args: ["run", "-A", `--config=${join(ROOT, "deno.json")}`, join(import.meta.dirname!, "notes_server.ts")],
  env: { TOKEN: "${BOUGH_UNSET_TOKEN:-token-0123456789}", DENO_DIR: "${DENO_DIR:-}" },
};

/** Calls the tools whose names hold these words, one after another, and gives what each call came to. */
async function outcomes(notes: object, tools: string[], words: string[], options: BoughOptions = {}) {
  using space = workspace({ "config/config.json": JSON.stringify({ mcpServers: { notes } }) });
  const model = scriptedModel({
    *user({ tools }) {
      for (const word of words) {
        const tool = tools.find(({ name }) => name.includes(word))?.name ?? word;
        yield { kind: "calls", calls: [{ tool, args: { text: "hello" } }] };
      }
      return say("Done.");
    },
  });
  const roles = [defineRole({ name: "user", description: "Uses notes", tools })];
  await using bough = await space.open({ model, roles, role: "user", ...options });
  await bough.ready();
  const { calls } = await bough.start("go").result;
  return calls.map(({ result, error }) =>
    result ? showValue(result.value, 99) : `${error!.error_type}: ${error!.message}`
  );
}

Deno.test("a role uses a server's tools, whose failures are faults that hide the server's secrets", async () => {
  const [shout, add, fail, crash] = await outcomes(STDIO, ["mcp__notes"], ["shout", "notes_add", "fail", "crash"]);
  assert.deepEqual([shout, add, fail], ["HELLO", "count: 12", "ToolError: Bad [hidden]"]);
  assert.match(crash, /^WorkerDiedError: The MCP server notes has stopped/);
});

Deno.test("over HTTP, a role gets only the tools that it names, and none that changes in a dry or read-only run", async () => {
  const handler = createMcpHandler(notesServer);
  const keys = new Set<string | null>();
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    keys.add(request.headers.get("authorization"));
    return handler.fetch(request);
  });
  const notes = { url: `http://127.0.0.1:${server.addr.port}/mcp`, headers: { authorization: "Bearer key" } };
  assert.match((await outcomes(notes, ["mcp__notes__shout"], ["shout", "add"])).join(), /^HELLO,UnknownToolError/);
  assert.match((await outcomes(notes, ["mcp__notes"], ["shout", "add"], { dryRun: true })).join(), /^HELLO,AccessDen/);
  assert.match((await outcomes(notes, ["mcp__notes"], ["shout", "add"], { readOnly: true })).join(), /^HELLO,Unknown/);
  await assert.rejects(outcomes(notes, ["mcp__notes__nope"], []), /has no tool nope. It has shout/);
  assert.deepEqual([...keys], ["Bearer key"]);
  await handler.close();
});

Deno.test("a server that is unknown or cannot start breaks only the roles that name it", async () => {
  const broken = { command: Deno.execPath(), args: ["eval", "console.error('No database'); Deno.exit(1)"] };
  await assert.rejects(outcomes(broken, ["mcp__notes"], []), /notes did not start.*No database/s);
  const echoing = {
    ...broken,
    args: ["eval", "console.error(Deno.args[0])", "${BOUGH_UNSET_TOKEN:-token-0123456789}"],
  };
  await assert.rejects(outcomes(echoing, ["mcp__notes"], []), /It wrote: \[hidden\]/);
  await assert.rejects(outcomes({ command: "bough-no-such-program" }, ["mcp__notes"], []), /did not start/);
  await assert.rejects(outcomes(broken, ["mcp__other"], []), /belongs to no server/);
  assert.deepEqual(await outcomes(broken, ["calc"], []), []);
});
