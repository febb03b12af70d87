import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type BoughOptions, giveUp, runJson, scriptedModel } from "../../../runtime/mod.ts";
import type { Arguments } from "../../../runtime/values.ts";
import { workspace } from "../../workspace.ts";

type Space = ReturnType<typeof workspace>;

function withTool(body: string, files: Record<string, string> = {}) {
  return workspace({
    "config/roles/user.md": "---\ndescription: Uses a tool.\ntools: mine\n---\n",
    "config/tools/mine.ts": `export default {\n description: "Mine.", parameters: { type: "object" },\n${body}\n};`,
    ...files,
  });
}

/** Each step is the arguments of its calls. Gives each call's result, or its fault. */
async function outcomes(space: Space, steps: Arguments[][], options: BoughOptions = {}) {
  const moves = steps.map((step) => ({ kind: "calls", calls: step.map((args) => ({ tool: "mine", args })) } as const));
  const model = scriptedModel({ user: [...moves, { kind: "finish", text: "Done." }, giveUp("No more.")] });
  await using bough = await space.open({ model, role: "user", ...options });
  const { calls } = runJson(await bough.start("go").result);
  return calls.map(({ result, error }) => result ?? `${error!.error_type}: ${error!.message}`);
}

Deno.test("a tool's process is reused, and neither its printing nor its exception ends it", async () => {
  using space = withTool(`run({ fail }) { console.log("noise"); if (fail) throw new Error("No."); return Deno.pid; }`);
  const [first, failed, last] = await outcomes(space, [[{ a: 1 }], [{ fail: true }], [{ a: 2 }]]);
  assert.deepEqual([failed, last], ["ToolError: No.", first]);
  assert.notEqual(first, String(Deno.pid));
});

Deno.test("neither NaN nor null passes for a tool that is simply done", async () => {
  using space = withTool(`run: ({ at }) => [{ mean: 0 / 0 }, null, undefined][at]`);
  assert.deepEqual(await outcomes(space, [[{ at: 0 }], [{ at: 1 }], [{ at: 2 }]]), [
    "ToolError: it gave NaN, which is not a number",
    "null",
    "done",
  ]);
});

Deno.test("arguments are checked against the tool's schema", async () => {
  using space = withTool(`parameters: { type: "object", properties: { n: { type: "integer" } } }, run: () => 1`);
  assert.match((await outcomes(space, [[{ n: "x" }]]))[0], /^InvalidArgumentsError: mine, argument n: /);
});

Deno.test("an endless loop is a fault, and the call beside it and the next one still work", async () => {
  using space = withTool(`seconds: 1.5, run({ loop }) { while (loop); return "fine"; }`);
  const [looped, ...others] = await outcomes(space, [[{ loop: true }, { a: 1 }], [{ a: 2 }]]);
  assert.match(looped, /^TimeoutError: .*1\.5 s/);
  assert.deepEqual(others, ["fine", "fine"]);
});

Deno.test("typed arrays count towards the memory limit", async () => {
  using space = withTool(`megabytes: 200, run() {
    const kept = Array.from({ length: 40 }, () => new Uint8Array(1e7).fill(1));
    while (kept.length);
  }`);
  assert.match((await outcomes(space, [[{}]]))[0], /^ToolError: .*more than 200 MB/);
});

Deno.test("a tool reaches files through the sandbox alone", async () => {
  using space = withTool(
    `changes: true, async run({ how, path }, { files }) {
      if (how === "direct") return await Deno.readTextFile(path);
      await files.write("copy.txt", await files.read(path));
      return await files.list();
    }`,
    { "dir/a.txt": "A", "outside.txt": "B" },
  );
  const [direct, own, outside, inside] = await outcomes(space, [
    [{ how: "direct", path: join(space.dir, "a.txt") }],
    [{ how: "direct", path: "mine.ts" }],
    [{ path: "../outside.txt" }],
    [{ path: "a.txt" }],
  ]);
  for (const refused of [direct, own]) assert.match(refused, /^ToolError: Requires read access/);
  assert.match(outside, /^AccessDeniedError/);
  assert.equal(inside, "a.txt, copy.txt");
  assert.equal(readFileSync(join(space.dir, "copy.txt"), "utf8"), "A");
});

Deno.test("a tool that does not declare changes cannot write", async () => {
  using space = withTool(`run: (_, { files }) => files.write("a.txt", "A")`);
  assert.match((await outcomes(space, [[{}]]))[0], /^AccessDeniedError: mine does not declare changes/);
  assert.equal(existsSync(join(space.dir, "a.txt")), false);
});

Deno.test("a tool has the network and environment that it declares, and no more", async () => {
  const serve = () => Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response("hello"));
  await using declared = serve();
  await using other = serve();
  using space = withTool(`net: ["127.0.0.1:${declared.addr.port}"], env: ["PATH"],
    run: async ({ port, name }) => name ? Deno.env.get(name) === ${JSON.stringify(Deno.env.get("PATH"))} && "same"
      : await (await fetch("http://127.0.0.1:" + port)).text()`);
  const steps = [{ port: declared.addr.port }, { name: "PATH" }, { port: other.addr.port }, { name: "HOME" }];
  const [page, path, otherPort, home] = await outcomes(space, steps.map((args) => [args as never]));
  assert.deepEqual([page, path], ["hello", "same"]);
  assert.match(otherPort, /Requires net access/);
  assert.match(home, /Requires env access/);
});

Deno.test("cancelling a task ends its tool's process", async () => {
  using space = withTool(
    `changes: true, async run(_, { files }) { await files.write("pid", String(Deno.pid)); for (;;); }`,
  );
  const model = scriptedModel({ user: [{ kind: "calls", calls: [{ tool: "mine", args: {} }] }] });
  const bough = await space.open({ model, role: "user" });
  const task = bough.start("go");
  for await (const event of task.events) if (event.type === "files_changed") task.cancel();
  assert.equal((await task.result).status, "cancelled");
  await bough.close();
  assert.throws(() => Deno.kill(Number(readFileSync(join(space.dir, "pid"), "utf8")), "SIGCONT"), Deno.errors.NotFound);
});

Deno.test("a malformed tool is named with its line or its field", async () => {
  const cases = [["run( {", /mine\.ts:\d+: /], ["seconds: -1, run() {}", /mine\.ts: seconds: /]] as const;
  for (const [body, message] of cases) {
    using space = withTool(body);
    await using bough = await space.open({ model: scriptedModel({}) });
    await assert.rejects(bough.ready("user"), { name: "UsageError", message });
  }
});
