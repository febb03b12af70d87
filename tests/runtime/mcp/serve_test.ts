import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { mcpServer } from "../../../runtime/mcp/serve.ts";
import { type Bough, call, scriptedModel } from "../../../runtime/mod.ts";
import { outputOf, workspace } from "../../workspace.ts";
import { handBack } from "../loop/rig.ts";

async function clientOf(bough: Bough) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await mcpServer(bough).connect(far);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(near);
  return Object.assign(client, { [Symbol.asyncDispose]: () => client.close() });
}

const writer = scriptedModel({
  *agent({ task }) {
    return handBack(yield call("write", { path: task, content: "hello" }));
  },
});

Deno.test("a client runs a task, undoes it, and is told of a failure", async () => {
  using space = workspace();
  await using bough = await space.open({ model: writer });
  await using client = await clientOf(bough);
  const run = (task: string) => client.callTool({ name: "run", arguments: { task } });

  const done = await run("a.txt");
  const { id, status } = done.structuredContent as Record<string, string>;
  assert.deepEqual([status, done.isError, existsSync(join(space.dir, "a.txt"))], ["done", false, true]);
  const undo = () => client.callTool({ name: "undo", arguments: { id } });
  assert.ok(!(await undo()).isError);
  assert.ok(!existsSync(join(space.dir, "a.txt")));
  assert.ok((await undo()).isError);

  const outside = await run("../a.txt");
  assert.ok(outside.isError);
  assert.match(JSON.stringify(outside.content), /AccessDeniedError/);
  assert.match(JSON.stringify(await run(" ")), /task is empty/);
});

Deno.test("a client's cancellation cancels the task", async () => {
  using space = workspace();
  const stop = new AbortController();
  const ended = Promise.withResolvers<string>();
  await using bough = await space.open({
    model: { name: "stuck", open: () => new Promise(() => stop.abort()) },
    onEvent: (event) => event.type === "run_ended" && ended.resolve(event.status),
  });
  await using client = await clientOf(bough);
  await assert.rejects(client.callTool({ name: "run", arguments: { task: "wait" } }, { signal: stop.signal }));
  assert.equal(await ended.promise, "cancelled");
});

Deno.test("bough mcp writes only the protocol, offers no undo when read-only, and ends with its input", async () => {
  using space = workspace();
  // Never asked: no task is run.
  const model = ["--model", "compatible:m", "--base-url", "http://127.0.0.1:9"];
  const child = space.spawn(["mcp", "--read-only", ...model], "piped");
  const input = child.stdin.getWriter();
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  for (const message of [{ id: 1, method: "initialize", params }, { id: 2, method: "tools/list" }]) {
    await input.write(new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`));
  }
  let out = "";
  for await (const bytes of child.stdout.values({ preventCancel: true })) {
    if ((out += new TextDecoder().decode(bytes)).split("\n").length > 2) break;
  }
  await input.close();
  const [, listed] = out.trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(listed.result.tools.map(({ name }: { name: string }) => name), ["run"]);
  assert.deepEqual(await outputOf(child), { code: 0, out: "", err: "" });
});
