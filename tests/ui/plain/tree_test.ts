import assert from "node:assert/strict";
import * as fc from "fast-check";
import { call, defineRole, finish, pointTo, say, type Script, scriptedModel } from "../../../runtime/mod.ts";
import { answerText, treePrinter } from "../../../ui/plain/tree.ts";
import { safeJson, safeLine, safeText } from "../../../ui/safe_text.ts";
import { workspace } from "../../workspace.ts";

const files: Script = function* ({ task }) {
  const [read] = yield call("read", { path: /\S+\.txt/.exec(task)![0] });
  return "result" in read ? finish(pointTo(read)) : say("Missing.");
};

async function printed(agent: Script, folder: Record<string, string>) {
  using space = workspace();
  const roles = [defineRole({ name: "agent", description: "Does it all", tools: ["ask", "write", "calc"] })];
  await using bough = await space.open({ model: scriptedModel({ agent, files }), roles, files: folder });
  const lines: string[] = [];
  const print = treePrinter(bough.tree, (text) => lines.push(text));
  const task = bough.start("go");
  for await (const event of task.events) print(event);
  return [...lines, answerText(await task.result, false)].join("\n").replace(/ · .*/g, "");
}

Deno.test("a subagent's calls sit under its ask, and a file's escape sequences are shown as text", async () => {
  const text = await printed(
    [call("ask", { role: "files", task: "read a.txt" }), call("write", { path: "b.txt", content: "x" }), say("Done.")],
    { "a.txt": "\x1b[2Jhi" },
  );
  assert.deepEqual(text.split("\n").slice(0, 4), [
    "agent: go",
    "├─ ask files: read a.txt",
    "│  ├─ read a.txt = \\x1b[2Jhi",
    "│  └─ ✓ \\x1b[2Jhi",
  ]);
  assert.match(text, /├─ write b\.txt content: x = .*\n└─ ✓ done\n[^]*bough undo \w+.*\n {2}created b\.txt$/);
});

Deno.test("a formula shows its inputs' values in place, and a fan-out its task and size", async () => {
  const text = await printed(
    [
      call("ask", { role: "files", task: "read", each: ["a.txt", "b.txt"] }),
      ([read]) => call("calc", { expression: "sum(r7)", inputs: { r7: pointTo(read, "a.txt") } }),
      say("Done."),
    ],
    { "a.txt": "1 2 3\n4 5 6 7\n", "b.txt": "8" },
  );
  assert.match(text, /├─ ask files: read each of 2 files = /);
  assert.match(text, /├─ calc sum\(1, 2, 3, 4, 5, 6, …\) = 28\n/);
});

Deno.test("a large fan-out folds, and keeps its failure in sight", async () => {
  const folder = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`n${index}.txt`, "1"]));
  const text = await printed(
    [call("ask", { role: "files", task: "read", each: ["*.txt", "gone.txt"] }), say("Done.")],
    folder,
  );
  assert.ok(text.split("\n").length < 30, text);
  assert.match(text, /✗ read gone\.txt → FileNotFoundError[^]*197 more subagents \(in all: 200 done, 1 failed\)/);
});

Deno.test("no text puts a control character on the terminal, and JSON keeps its value", () => {
  const texts = fc.string({ unit: fc.constantFrom(..."\x1b\x07\r\n\t\x00\x7f\x9b\u202e[a😀") });
  fc.assert(
    fc.property(texts, (text) => {
      const shown = safeText(text).replace(/[\n\t]/g, "") + safeLine(text, 5) + safeJson(text);
      assert.doesNotMatch(shown, /[\p{Cc}\u202e]/u);
      assert.ok(shown.isWellFormed() && [...safeLine(text, 5)].length <= 5);
      assert.equal(JSON.parse(safeJson(text)), text);
    }),
    { seed: 1 },
  );
});
